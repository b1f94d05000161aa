"""Draw the cards of the terminal's screen, with their keys, as large as the window allows."""

from collections.abc import Mapping
from typing import NamedTuple

import click

from tripeaks_cli.game.cards import NO_CARD, TILE, Move
from tripeaks_cli.game.grid import CARD_WIDTH, WIDTH, Cell, Grid, grid_of
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.position import Position, Status
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.render.text import (
    Face,
    Style,
    beneath_waste,
    draw_grid,
    draw_list,
    draw_piles,
    faces_of,
    ink,
    keys_of,
    stock_face,
)


class CardSize(NamedTuple):
    """The columns and lines that one card takes, with its key.

    A card of one line has its key on its left. Any other card has its key on the last line, and a
    card of more than two lines is drawn as a box.
    """

    width: int
    height: int

    @property
    def is_box(self) -> bool:
        return self.height > 2

    @property
    def key_is_beside(self) -> bool:
        return self.height == 1


_BOXES = (CardSize(10, 8), CardSize(8, 6), CardSize(8, 4))
_MARKED_WIDTH = CARD_WIDTH + 1  # the width of [7H~]
_KEY_BESIDE = CardSize(1 + _MARKED_WIDTH, 1)
_UNLIMITED_WIDTH = 10_000
_PILE_WIDTH = 16  # the columns for the stock or the waste, when they are drawn as boxes
_TO_ASCII = str.maketrans("┌┐└┘─│░", "++++-|#")


class Drawing(NamedTuple):
    """A way to draw a game's cards."""

    size: CardSize
    grid: Grid | None  # None if the open cards are listed instead


OPEN_CARD_LIST = Drawing(_KEY_BESIDE, None)


def largest_drawing(variant: Variant, width: int, height: int) -> Drawing | None:
    """Return the drawing with the largest cards that fits in this many columns and lines."""
    key_below = CardSize(_MARKED_WIDTH if variant.specials else CARD_WIDTH, 2)
    for size in (*_BOXES, key_below, _KEY_BESIDE):
        # Small cards are pushed together if need be, but boxes keep the layout's true shape.
        grid = grid_of(variant.layout, size.width, _UNLIMITED_WIDTH if size.is_box else width, 0)
        pile_lines = 1 + size.height if size.is_box else 1
        if grid and _width(grid, size) <= width and len(grid) * size.height + pile_lines <= height:
            return Drawing(size, grid)
    return None


def draw_cards(
    position: Position,
    drawing: Drawing,
    style: Style,
    width: int,
    *,
    remembered: Bitboard,
    hint: Move | None,
) -> list[str]:
    """Draw the tableau, and below it the stock and the waste, in the middle of `width` columns."""
    size, grid = drawing
    faces = faces_of(position, style, remembered=remembered, hint=hint)
    keys = _keys_to_offer(position)
    cards = {spot: _card(face, keys.get(spot, " "), size, style) for spot, face in faces.items()}
    if grid:
        tableau = _draw_centred(grid, cards, size, width)
    else:
        listed = draw_list([cards[spot][0] for spot in position.open_spots()], size.width)
        tableau = indented(listed, WIDTH, width)
    if size.is_box:
        return [*tableau, "", *_boxed_piles(position, size, style, width, hint)]
    return [*tableau, centred(draw_piles(position, style, hint), width)]


def centred(line: str, width: int) -> str:
    """Return a line, which may have colour codes, in the middle of `width` columns."""
    return " " * ((width - len(click.unstyle(line))) // 2) + line


def indented(block: list[str], block_width: int, width: int) -> list[str]:
    """Move a block of lines to the middle of `width` columns, keeping their left edges in line."""
    return [" " * ((width - block_width) // 2) + line for line in block]


def _keys_to_offer(position: Position) -> dict[int, str]:
    """Return the key of each open card. A tile has no key, and nor has a finished game."""
    if position.status is not Status.PLAYING:
        return {}
    keys, cards = keys_of(position.variant.layout), position.deal.tableau
    return {spot: keys[spot] for spot in position.open_spots() if cards[spot] != TILE}


def _card(face: Face, key: str, size: CardSize, style: Style) -> list[str]:
    """Return the lines of one card and its key. Each line is `size.width` columns wide."""
    if size.is_box:
        return [*_box(face, size, style), key.center(size.width)]
    text = style.paint(face.text, **face.look)
    spare_columns = size.width - len(face.text)
    if size.key_is_beside:
        return [key + text + " " * (spare_columns - 1)]
    return [text + " " * spare_columns, f" {key}".ljust(size.width)]


def _box(face: Face, size: CardSize, style: Style) -> list[str]:
    """Return a card as a box, which is one line shorter than `size` to leave room for the key."""
    inside = size.width - 2
    is_face_down = face.name == "##"
    fill = "░" if is_face_down else " "
    if face.frame != "[]":  # Any other frame has a meaning, so it is shown inside the box.
        label = face.text
    elif is_face_down:
        label = f" {face.mark} " if face.mark else ""
    else:
        label = face.name + face.mark
    padding = [f"│{fill * inside}│"] * ((size.height - 4) // 2)
    middle = f"│{label.center(inside, fill)}│"
    lines = [f"┌{'─' * inside}┐", *padding, middle, *padding, f"└{'─' * inside}┘"]
    if not style.symbols:
        lines = [line.translate(_TO_ASCII) for line in lines]
    return [style.paint(line, **face.look) for line in lines]


def _boxed_piles(
    position: Position, size: CardSize, style: Style, width: int, hint: Move | None
) -> list[str]:
    """Draw the stock and the waste as boxes, each with its name beneath it."""
    waste = position.waste
    waste_face = Face("" if waste == NO_CARD else style.name(waste), "[]", ink(waste))
    piles = [(waste_face, f"Waste{beneath_waste(position, style)}")]
    if position.variant.has_stock:
        piles.insert(0, (stock_face(position, hint), f"Stock {len(position.stock)}"))
    # A name may be wider than its box, so each pile is drawn in a wider cell.
    cell = size._replace(width=_PILE_WIDTH)
    side = " " * ((cell.width - size.width) // 2)
    cells = {
        index: [*(side + line + side for line in _box(face, size, style)), name.center(cell.width)]
        for index, (face, name) in enumerate(piles)
    }
    row = tuple(Cell(index, index * cell.width) for index in cells)
    return _draw_centred((row,), cells, cell, width)


def _draw_centred(
    grid: Grid, cards: Mapping[int, list[str]], size: CardSize, width: int
) -> list[str]:
    """Draw cards of several lines each, with the whole grid in the middle of `width` columns."""
    lines = []
    for row in grid:
        for index in range(size.height):
            slices = {spot: card[index] for spot, card in cards.items()}
            lines += draw_grid((row,), slices, size.width)
    return indented(lines, _width(grid, size), width)


def _width(grid: Grid, size: CardSize) -> int:
    return max(row[-1].column for row in grid) + size.width
