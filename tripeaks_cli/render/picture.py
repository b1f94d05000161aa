"""Boards as a picture, for `show --plot`. Lengths are in card widths, with y growing downwards."""

import math
import textwrap
import warnings
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from functools import cache
from typing import BinaryIO, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from tripeaks_cli.game.cards import CARD_NAMES, NO_CARD, UNKNOWN, WILD, Card
from tripeaks_cli.game.grid import neighbour_distance, row_distance
from tripeaks_cli.game.layout import Layout, Spot
from tripeaks_cli.game.position import Position
from tripeaks_cli.render.text import Style

_HEIGHT = 1.4
_PITCH = 1.08  # from a card to the one beside it
_STRIP = 0.5  # so much of a card must show for its name to be read
_STOCK_PITCH, _LEAST_STOCK_ROW = 0.72, 12
_BORDER = 1.0  # around the cards' centres: enough for one at any angle
_TINY = 1e-9
_PANEL_INCHES, _TITLE_INCHES = 6.0, 0.5
_FELT, _RED, _INK, _PURPLE = "#2e6b4f", "#c0182a", "#1a1a1a", "#6a2c91"
_FACE_UP, _FACE_DOWN, _PLAYABLE, _BACK = "#ffffff", "#c9d2da", "#ffe27a", "#41699b"


class Edge(Enum):
    """Where a card's name is written: the start of its baseline, and its turn in degrees."""

    HEAD = (-0.45, 0.37 - _HEIGHT / 2, 0)
    FOOT = (-0.45, _HEIGHT / 2 - 0.1, 0)
    LEFT = (-0.42, 0.06 - _HEIGHT / 2, 90)
    RIGHT = (0.16, 0.06 - _HEIGHT / 2, 90)


class Placed(NamedTuple):
    card: Card
    x: float
    y: float
    degrees: float = 0  # clockwise
    colour: str = _FACE_UP
    named_at: Edge = Edge.HEAD


def write_sheet(boards: Sequence[tuple[str, Position]], stream: BinaryIO, kind: str) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a game may be named in any script
        _sheet(boards).savefig(stream, format=kind)


def _sheet(boards: Sequence[tuple[str, Position]]) -> Figure:
    """A panel for each title and position."""
    tables = [laid_out(position) for _, position in boards]
    bounds = [_bounds(cards) for cards in tables]
    shape = max((bottom - top) / (right - left) for left, right, top, bottom in bounds)
    columns = min(math.ceil(math.sqrt(len(boards))), 4)
    rows = math.ceil(len(boards) / columns)
    height = _PANEL_INCHES * min(max(shape, 0.3), 1.6) + _TITLE_INCHES
    figure = Figure((_PANEL_INCHES * columns, height * rows), dpi=150, layout="constrained")
    for index, ((title, _), cards) in enumerate(zip(boards, tables, strict=True)):
        axes = figure.add_subplot(rows, columns, index + 1, facecolor=_FELT, xticks=[], yticks=[])
        left, right, top, bottom = bounds[index]
        axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        axes.set_title(textwrap.fill(title, 72), fontsize=9, parse_math=False)
        for placed in cards:
            _draw_card(axes, placed)
    return figure


def laid_out(position: Position) -> list[Placed]:
    """Every card, each after those that it lies on: the tableau, then the waste and the stock."""
    layout, playable = position.variant.layout, position.playable()
    centres, cards = _centres(layout), []
    for spot in filter(position.holds, reversed(layout.open_first)):
        colour = _FACE_UP if position.is_face_up(spot) else _FACE_DOWN
        colour = _PLAYABLE if spot in playable else colour
        (x, y), here = centres[spot], layout.spots[spot]
        edge = _free_edge([(centres[s][0] - x, centres[s][1] - y) for s in here.covered_by])
        cards.append(Placed(position.deal.tableau[spot], x, y, _degrees(here), colour, edge))
    xs, ys = zip(*centres, strict=True)
    left, top = min(xs), max(ys) + _HEIGHT + _STRIP
    cards.append(Placed(position.waste, left, top))
    left += 1 + _STRIP
    to_a_row = max(_LEAST_STOCK_ROW, int((max(xs) - left) / _STOCK_PITCH) + 1)
    for index, card in enumerate(position.stock):
        row, place = divmod(index, to_a_row)
        cards.append(Placed(card, left + place * _STOCK_PITCH, top + row * _STRIP, 0, _FACE_DOWN))
    return cards


def _free_edge(covers: list[tuple[float, float]]) -> Edge:
    """The edge that shows most, under cards at these offsets."""
    right, down = sum(x for x, _ in covers), sum(y for _, y in covers)
    if abs(down) < _STRIP / 2 and right:
        return Edge.LEFT if right > 0 else Edge.RIGHT
    return Edge.FOOT if down < 0 else Edge.HEAD


def _centres(layout: Layout) -> list[tuple[float, float]]:
    across = _PITCH / max(_side_by_side(layout), _TINY)
    # Rows are drawn apart to show their names, unless the cards are meant to lie in a heap.
    down = min(max(across, _STRIP / row_distance(layout)), 3 * across)
    centres: dict[int, tuple[float, float]] = {}
    for index in layout.open_first:
        spot = layout.spots[index]
        x, y = spot.x * across, spot.y * down
        is_below = sum(spot.y - layout.spots[other].y for other in spot.covered_by) > 0
        for _ in range(4 * len(centres) + 4):  # enough to pass every card placed so far
            if not any(_hides(placed, (x, y)) for placed in centres.values()):
                break
            y += _STRIP / 2 if is_below else -_STRIP / 2
        centres[index] = x, y
    return [centres[index] for index in range(layout.size)]


def _hides(one: tuple[float, float], other: tuple[float, float]) -> bool:
    return abs(one[0] - other[0]) < _STRIP / 4 and abs(one[1] - other[1]) < 0.8 * _STRIP


def _side_by_side(layout: Layout) -> float:
    """The pitch in the layout's own unit, from cards that do not lie on one another."""
    nearest = []
    for index, spot in enumerate(layout.spots):
        tied = layout.buried_by[index] | layout.buries[index]
        others = (other for i, other in enumerate(layout.spots) if not tied >> i & 1)
        gaps = (max(abs(other.x - spot.x), abs(other.y - spot.y) / _HEIGHT) for other in others)
        nearest += sorted(gap for gap in gaps if gap > _TINY)[:1]
    return sorted(nearest)[len(nearest) // 4] if nearest else 2 * neighbour_distance(layout)


def _degrees(spot: Spot) -> float:
    rotation = dict(spot.extra).get("rotation")
    with suppress(TypeError, ValueError, OverflowError):  # a level pack keeps it as text
        if math.isfinite(degrees := float(rotation or 0)):
            return degrees % 360
    return 0


def _bounds(cards: list[Placed]) -> tuple[float, float, float, float]:
    xs, ys = [card.x for card in cards], [card.y for card in cards]
    return min(xs) - _BORDER, max(xs) + _BORDER, min(ys) - _BORDER, max(ys) + _BORDER


def _draw_card(axes: Axes, placed: Placed) -> None:
    card, x, y, degrees, colour, edge = placed
    on_table = Affine2D().rotate_deg(degrees).translate(x, y) + axes.transData
    body = FancyBboxPatch((-0.5, -_HEIGHT / 2), 1, _HEIGHT, "round,pad=0,rounding_size=0.09")
    colour = {NO_CARD: "none", UNKNOWN: _BACK}.get(card, colour)
    body.set(facecolor=colour, edgecolor=_INK, linewidth=0.5, transform=on_table)
    axes.add_artist(body)
    if card != NO_CARD:
        ink = _RED if CARD_NAMES[card][1] in "DH" else _INK
        ink = {WILD: _PURPLE, UNKNOWN: _FACE_UP}.get(card, ink)
        name = _name(card, edge)
        axes.add_artist(PathPatch(name, facecolor=ink, linewidth=0, transform=on_table))


@cache
def _name(card: Card, edge: Edge) -> Path:
    """As an outline, so that it scales and turns with its card."""
    name = "W" if card == WILD else Style(symbols=True).name(card)
    text = TextPath((0, 0), name, 0.36, FontProperties(family="DejaVu Sans", weight="bold"))
    x, y, degrees = edge.value
    return text.transformed(Affine2D().scale(1, -1).rotate_deg(degrees).translate(x, y))
