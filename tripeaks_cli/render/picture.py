"""Boards as a picture, for `show --plot`. Lengths are in card widths, with y growing downwards."""

import math
import textwrap
import warnings
from collections.abc import Sequence
from functools import cache
from typing import BinaryIO, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, Transform

from tripeaks_cli.game.cards import CARD_NAMES, NO_CARD, TILE, UNKNOWN, WILD, Card
from tripeaks_cli.game.geometry import Rectangle
from tripeaks_cli.game.placement import PITCH, STRIP, bottom_up, card_rectangles
from tripeaks_cli.game.position import Position
from tripeaks_cli.render.labels import Label, labels_for
from tripeaks_cli.render.specials import legend, marks_at, tile_name
from tripeaks_cli.render.text import Style
from tripeaks_cli.wording import wrapped

_STOCK_PITCH = 0.72
_MIN_STOCK_ROW = 12  # a row of the stock has room for at least this many cards
_BORDER = 0.45
_CORNER = 0.09  # the radius of a card's corners
_FRAME = 0.045  # the width of a special card's frame, as a share of the card's width
_TINY = 1e-9
_WIDEST_NAME = 1.5  # the greatest width of a name with marks, as a multiple of its label's height

_PANEL_INCHES = 6.0  # the width of a panel
_TITLE_INCHES = 0.5
_LINE_INCHES = 0.14  # the height of a line of the legend
_LINE_LENGTH = 90  # the most characters in a line of the legend

_FELT = "#2e6b4f"
_RED = "#c0182a"
_INK = "#1a1a1a"
_PURPLE = "#6a2c91"
_FACE_UP = "#ffffff"
_FACE_DOWN = "#c9d2da"
_PLAYABLE = "#ffe27a"
_BACK = "#41699b"
_TILE = "#e3c9f2"


class Placed(NamedTuple):
    """A card, with its place and its look in the picture."""

    card: Card
    body: Rectangle
    colour: str = _FACE_UP
    marks: str = ""  # a special card's marks, or a tile's name


def write_sheet(boards: Sequence[tuple[str, Position]], stream: BinaryIO, kind: str) -> None:
    """Write one picture of all the titled positions. `kind` is the file format, such as "png"."""
    with warnings.catch_warnings():
        # A game's name may be written in an alphabet that the font does not have.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        _sheet(boards).savefig(stream, format=kind)


def _sheet(boards: Sequence[tuple[str, Position]]) -> Figure:
    """Return a figure with a panel for each pair of title and position."""
    card_lists = [laid_out(position) for _, position in boards]
    bounds = [_bounds(cards) for cards in card_lists]
    aspect = max((bottom - top) / (right - left) for left, right, top, bottom in bounds)
    columns = min(math.ceil(math.sqrt(len(boards))), 4)
    rows = math.ceil(len(boards) / columns)
    height = _PANEL_INCHES * min(max(aspect, 0.3), 1.6) + _TITLE_INCHES
    height += _LINE_INCHES * max(len(_legend(position)) for _, position in boards)
    figure = Figure((_PANEL_INCHES * columns, height * rows), dpi=150, layout="constrained")
    for index, ((title, position), cards) in enumerate(zip(boards, card_lists, strict=True)):
        axes = figure.add_subplot(rows, columns, index + 1, facecolor=_FELT, xticks=[], yticks=[])
        left, right, top, bottom = bounds[index]
        axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        axes.set_title(textwrap.fill(title, 72), fontsize=9, parse_math=False)
        if rules := _legend(position):
            axes.set_xlabel("\n".join(rules), fontsize=8, loc="left", parse_math=False)
        for placed in cards:
            _draw_body(axes, placed)
        for placed, label in zip(cards, labels_for([card.body for card in cards]), strict=True):
            if placed.card != NO_CARD:
                _draw_name(axes, placed, label)
    return figure


def _legend(position: Position) -> list[str]:
    """Return the rules of the special cards, in lines that fit under a panel."""
    rules = legend(position, Style(symbols=True).name, all_face_up=True)
    return wrapped("\n".join(rules), _LINE_LENGTH)


def laid_out(position: Position) -> list[Placed]:
    """Return every card, in the order in which the cards are painted.

    The tableau comes first, with each card after those that it covers. The waste card is next, and
    the stock is last.
    """
    layout, playable = position.variant.layout, position.playable()
    bodies = card_rectangles(layout)
    cards = []
    for spot in filter(position.holds, bottom_up(layout)):
        if spot in playable:
            colour = _PLAYABLE
        elif position.is_face_up(spot):
            colour = _FACE_UP
        else:
            colour = _FACE_DOWN
        card = position.deal.tableau[spot]
        marks = tile_name(position, spot) if card == TILE else marks_at(position, spot)
        cards.append(Placed(card, bodies[spot], colour, marks))

    # The waste goes below the tableau, with the stock in rows to its right.
    height = bodies[0].height
    xs = [body.x for body in bodies]
    left = min(xs)
    top = max(body.y + body.reach(90) for body in bodies) + STRIP + height / 2
    cards.append(Placed(position.waste, Rectangle(left, top, 1, height)))
    left += 1 + STRIP
    per_row = max(_MIN_STOCK_ROW, int((max(xs) - left) / _STOCK_PITCH) + 1)
    for index, card in enumerate(position.stock):
        row, place = divmod(index, per_row)
        body = Rectangle(left + place * _STOCK_PITCH, top + row * height * PITCH, 1, height)
        cards.append(Placed(card, body, _FACE_DOWN))
    return cards


def _bounds(cards: list[Placed]) -> tuple[float, float, float, float]:
    """Return the left, right, top and bottom edges of a panel that holds the cards."""
    bodies = [card.body for card in cards]
    xs = [body.x + side * (body.reach(0) + _BORDER) for body in bodies for side in (-1, 1)]
    ys = [body.y + side * (body.reach(90) + _BORDER) for body in bodies for side in (-1, 1)]
    return min(xs), max(xs), min(ys), max(ys)


def _transform_to(axes: Axes, shape: Rectangle) -> Transform:
    """Return the transform that moves a drawing from the origin to the shape's place and angle."""
    return Affine2D().rotate_deg(shape.degrees).translate(shape.x, shape.y) + axes.transData


def _draw_body(axes: Axes, placed: Placed, layer: int = 1) -> None:
    card, shape, colour, marks = placed
    colour = {NO_CARD: "none", UNKNOWN: _BACK, TILE: _TILE}.get(card, colour)

    def draw(inset: float, fill: str, line_width: float) -> None:
        width, height = shape.width - 2 * inset, shape.height - 2 * inset
        style = f"round,pad=0,rounding_size={_CORNER - inset}"
        patch = FancyBboxPatch((-width / 2, -height / 2), width, height, style)
        patch.set(facecolor=fill, edgecolor=_INK, linewidth=line_width, zorder=layer)
        patch.set_transform(_transform_to(axes, shape))
        axes.add_artist(patch)

    # A special card's frame lies wholly inside the card, so a card on top of it hides the frame.
    draw(0, _PURPLE if marks else colour, 0.5)
    if marks:
        draw(_FRAME * shape.width, colour, 0)


def _draw_name(axes: Axes, placed: Placed, label: Label) -> None:
    card, body, _, marks = placed
    if label.is_tag:
        xs, ys = (body.x, label.box.x), (body.y, label.box.y)
        axes.plot(xs, ys, "o-", color=_INK, linewidth=0.5, markersize=1.5, zorder=2)
        _draw_body(axes, placed._replace(body=label.box), 3)
    ink = _RED if CARD_NAMES[card][1] in "DH" else _INK
    ink = {WILD: _PURPLE, UNKNOWN: _FACE_UP}.get(card, ink)
    to_label = Affine2D().scale(label.box.height) + _transform_to(axes, label.box)
    axes.add_artist(PathPatch(_name(card, marks), fc=ink, lw=0, transform=to_label, zorder=4))


@cache
def _name(card: Card, marks: str) -> Path:
    """Return the card's name as an outline, which can be scaled and rotated with its label.

    It is centred on the origin, and sized for a label of height 1.
    """
    name = {WILD: "W", TILE: ""}.get(card, Style(symbols=True).name(card))
    text = TextPath((0, 0), name + marks, 1, FontProperties(family="DejaVu Sans", weight="bold"))
    box = text.get_extents()
    centred = Affine2D().translate(-(box.x0 + box.x1) / 2, -0.36)
    squeeze = min(_WIDEST_NAME / box.width, 1) if marks else 1
    return text.transformed(centred.scale(squeeze, -1))  # flipped, because y grows downwards
