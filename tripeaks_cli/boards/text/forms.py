"""The forms that a board is typed in. To read another, write a recogniser and list it in FORMS.

A recogniser gives the board's Piles, or None if the board is not in its form. It raises an error
if the board is in its form but wrong, or could be read in two ways.
"""

from collections.abc import Callable
from itertools import chain

from tripeaks_cli.boards.text import doubts
from tripeaks_cli.boards.text.board import Piles, Row, TypedBoard
from tripeaks_cli.boards.text.games import IN_COLUMNS, Expected, is_one_of
from tripeaks_cli.boards.text.pictures import pictured_tableaux
from tripeaks_cli.boards.text.piles import labelled_piles, split_pile
from tripeaks_cli.boards.text.shapes import (
    Shape,
    columns,
    open_row_first,
    shapes_of,
    top_row_first,
)
from tripeaks_cli.boards.text.tokens import GAP, Token
from tripeaks_cli.game.cards import DECK_SIZE
from tripeaks_cli.game.variant import Variant

Recogniser = Callable[[TypedBoard, Expected], Piles | None]


def recognise(board: TypedBoard, expected: Expected) -> Piles:
    for form in FORMS:
        if piles := form(board, expected):
            return piles
    return deal_line(board, expected)


def labelled_shape(board: TypedBoard, expected: Expected) -> Piles | None:
    """A row or a column to a line, with `Waste:` or `Stock:`."""
    for variant in (expected.variant, *expected.rivals) if board.is_labelled else ():
        rows, waste, stock = labelled_piles(board, variant, expected)
        for shape in shapes_of(variant):
            if tuple(map(len, rows)) == shape.lengths:
                tableau = _tableau(_joined(rows), variant, expected, shape)
                return Piles(_shown(variant, expected), tableau, waste, stock)
    return None


def picture_with_gaps(board: TypedBoard, expected: Expected) -> Piles | None:
    """TriPeaks or Golf drawn in mid-game, where only their columns tell where the cards lie."""
    is_drawn = board.picture and len(board.picture) == len(board.rows) and board.is_labelled
    if not (is_drawn and expected.guessing) or board.whole_deck or board.has_gaps:
        return None
    found = [(v, cards) for v in expected.variants for cards in pictured_tableaux(board, v.layout)]
    if len(found) != 1:
        return None
    variant, tableau = found[0]
    return Piles(_shown(variant, expected), tableau, *labelled_piles(board, variant, expected)[1:])


def shortened_columns(board: TypedBoard, expected: Expected) -> Piles | None:
    """black-hole-solver's boards in mid-game: a column to a line, without the cards taken."""
    if not board.is_labelled or board.whole_deck:
        return None
    for variant in (expected.variant, *expected.rivals):
        is_plausible = expected.could_be(variant) or any(line.is_column for line in board.lines)
        if is_one_of(variant, IN_COLUMNS) and is_plausible:
            shape = columns(variant.layout)
            if len(board.rows) == len(shape.lines) and max(board.lengths) <= shape.lengths[0]:
                _, waste, stock = labelled_piles(board, variant, expected)
                tableau = shape.arranged(_padded(board.rows, shape))
                return Piles(_shown(variant, expected), tableau, waste, stock)
    return None


def top_rows(board: TypedBoard, expected: Expected) -> Piles | None:
    """Two or more whole rows from the top, with labels. The rows below have been cleared."""
    if not board.is_labelled or board.whole_deck or len(board.rows) < 2:
        return None
    for variant in filter(expected.could_be, expected.variants):
        shape = top_row_first(variant.layout)
        if shape.in_spot_order and board.lengths == shape.lengths[: len(board.rows)]:
            _, waste, stock = labelled_piles(board, variant, expected)
            return Piles(_shown(variant, expected), _padded(board.rows, shape), waste, stock)
    return None


def labelled_tableau(board: TypedBoard, expected: Expected) -> Piles | None:
    """The tableau in spot order, on any lines, with `Waste:` or `Stock:`."""
    if not board.is_labelled:
        return None
    for variant in expected.variants:
        rows, waste, stock = labelled_piles(board, variant, expected)
        if sum(map(len, rows)) == variant.layout.size:
            doubts.check_tableau_lines(board, tuple(map(len, rows)), expected)
            tableau = _tableau(_joined(rows), variant, expected)
            return Piles(_shown(variant, expected), tableau, waste, stock)
    raise doubts.wrong_piles(board, expected)


def shape_then_pile(board: TypedBoard, expected: Expected) -> Piles | None:
    """A row or a column to a line, then the waste card and the stock, with no labels."""
    lengths = board.lengths
    for variant, shape in ((v, shape) for v in expected.variants for shape in shapes_of(v)):
        height = len(shape.lines)
        if lengths[:height] != shape.lengths:
            doubts.check_tableau_is_first(lengths, shape.lengths, expected)
        elif not doubts.is_folded_by_chance(board, shape, expected):
            tableau = _tableau(_joined(board.rows[:height]), variant, expected, shape)
            waste, stock = split_pile(board.rows[height:], board, variant, expected)
            return Piles(_shown(variant, expected), tableau, waste, stock)
    return None


def tableau_line_then_pile(board: TypedBoard, expected: Expected) -> Piles | None:
    """The tableau on one line, the waste card and the stock on one or two more."""
    lengths = board.lengths
    for variant in expected.variants if expected.guessing else ():
        if lengths[0] != variant.layout.size:
            if len(lengths) <= 3:
                doubts.check_tableau_is_first(lengths, (variant.layout.size,), expected)
        elif len(lengths) > 1 and (board.size == DECK_SIZE or expected.could_be(variant)):
            waste, stock = split_pile(board.rows[1:], board, variant, expected)
            if len(lengths) == 2 or (len(lengths) == 3 and 1 in lengths):
                tableau = _tableau(board.rows[0], variant, expected)
                return Piles(variant.name, tableau, waste, stock)
    return None


def deal_line(board: TypedBoard, expected: Expected) -> Piles:
    """The cards in the order of the deal line, wherever its lines break."""
    variant, cards = expected.variant, _joined(board.rows)
    note = doubts.check_deal_lines(board, expected)
    size = variant.layout.size
    waste, stock = split_pile([cards[size:]], board, variant, expected)
    return Piles(None, _tableau(cards[:size], variant, expected), waste, stock, note)


# In the order tried. The first five need labels, and `deal_line` takes whatever is left.
FORMS: tuple[Recogniser, ...] = (
    labelled_shape,
    picture_with_gaps,
    shortened_columns,
    top_rows,
    labelled_tableau,
    shape_then_pile,
    tableau_line_then_pile,
)


def _joined(rows: list[Row]) -> Row:
    return list(chain(*rows))


def _shown(variant: Variant, expected: Expected) -> str | None:
    return variant.name if expected.guessing else None


def _padded(rows: list[Row], shape: Shape) -> Row:
    """With gaps at the ends of short lines, and for lines left out."""
    gap, lines = Token(GAP, 0, GAP), zip(chain(rows, [[]] * len(shape.lines)), shape.lengths)  # noqa: B905
    return _joined([row + [gap] * (length - len(row)) for row, length in lines])


def _tableau(cards: Row, variant: Variant, expected: Expected, shape: Shape | None = None) -> Row:
    """In spot order. The flag speaks only where the lengths of the lines do not."""
    upside_down = open_row_first(variant.layout)
    if expected.options.open_row_first and (not shape or shape.lengths == upside_down.lengths):
        shape = upside_down
    return shape.arranged(cards) if shape else cards
