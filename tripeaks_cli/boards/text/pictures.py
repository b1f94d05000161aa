"""Find the spots of a half-played picture from where its cards are drawn."""

from collections.abc import Iterator

from tripeaks_cli.boards.text.board import Row, TypedBoard
from tripeaks_cli.boards.text.lines import Pile
from tripeaks_cli.boards.text.shapes import top_row_first
from tripeaks_cli.boards.text.tokens import GAP, Token
from tripeaks_cli.game.layout import Layout, bitboard

_HALF_CARD = 3  # columns, in TriPeaks and Golf


def pictured_tableaux(board: TypedBoard, layout: Layout) -> list[Row]:
    """Every tableau that play can leave and that would be drawn so."""
    rows, found = _spots_by_column(layout), {}
    # The picture may have been indented or unindented, but then so have its labels.
    label = next(line.text for line in board.lines if {Pile.WASTE, Pile.STOCK} & {*line.labels})
    margin = len(label) - len(label.lstrip())
    for row_numbers in _row_numberings(board, len(rows)):
        spots = [
            rows[row].get(column - margin)
            for row, line in zip(row_numbers, board.picture, strict=True)
            for column in line.picture_columns
        ]
        held = [spot for spot in spots if spot is not None]
        if len(held) == len(spots) == sum(board.lengths) and _can_be_left(layout, held):
            cards = dict(zip(held, (token for row in board.rows for token in row), strict=True))
            gap = Token(GAP, board.picture[0].number, GAP)
            found[tuple(held)] = [cards.get(spot, gap) for spot in range(layout.size)]
    return list(found.values())


def _spots_by_column(layout: Layout) -> list[dict[float, int]]:
    rows = top_row_first(layout).lines
    return [{layout.spots[spot].x * _HALF_CARD: spot for spot in row} for row in rows]


def _row_numberings(board: TypedBoard, rows: int) -> Iterator[list[int]]:
    """A cleared row is a blank line, which may have been kept, dropped or doubled."""
    as_typed = [line.number - board.picture[0].number for line in board.picture]
    for offsets in (as_typed, range(len(board.picture))):
        for first in range(rows - offsets[-1]):
            yield [first + offset for offset in offsets]


def _can_be_left(layout: Layout, spots: list[int]) -> bool:
    held = bitboard(spots)
    return all(not layout.covers[spot] & ~held for spot in spots)
