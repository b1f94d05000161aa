"""Tell the waste card from the stock, with labels or without."""

from itertools import chain

from tripeaks_cli.boards.text.board import Row, TypedBoard
from tripeaks_cli.boards.text.games import Expected
from tripeaks_cli.boards.text.lines import Pile
from tripeaks_cli.boards.text.tokens import GAP, UNSEEN, Token
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.variant import Variant

USE_LABELS = "put Waste: and Stock: in front of those cards"


def labelled_piles(
    board: TypedBoard, variant: Variant, expected: Expected
) -> tuple[list[Row], Row, Row]:
    """The tableau's rows, the waste card and the stock, if the board is of this game."""
    rows, waste, stock = board.rows, board.pile(Pile.WASTE), _stock(board)
    if expected.options.stock_reversed:
        stock = stock[::-1]
    if not waste and variant.has_first_waste:
        whole_stocks = (variant.stock_size, variant.pack.left_for_stock(variant.layout))
        if rows and len(rows[-1]) == 1 and sum(board.lengths) == variant.layout.size + 1:
            rows, waste = rows[:-1], rows[-1]
        elif len(stock) - 1 in whole_stocks:
            waste, stock = stock[:1], stock[1:]
    return rows, waste, stock


def _stock(board: TypedBoard) -> Row:
    cards, count = board.pile(Pile.STOCK), board.stock_count
    if count is None or count == len(cards):
        return cards
    if cards:
        raise TripeaksError(f"the stock is said to have {count} cards, but {len(cards)} follow")
    return [Token(UNSEEN, board.lines[-1].number, UNSEEN)] * count


def split_pile(
    rows: list[Row], board: TypedBoard, variant: Variant, expected: Expected
) -> tuple[Row, Row]:
    """The waste card and the stock, from the unlabelled lines that follow the tableau."""
    cards, backwards = list(chain(*rows)), expected.options.stock_reversed
    if any(token.name == GAP for token in cards):
        raise TripeaksError(
            f"-- comes after the {variant.layout.size} spots of {variant.title}: "
            "is this another game (see --game)? Leave out the stock cards already drawn"
        )
    waste_is_first = len(rows) > 1 and len(rows[0]) == 1
    waste_may_be_last = len(rows) > 1 and len(rows[-1]) == 1 and not waste_is_first
    if waste_may_be_last and expected.guessing and not backwards:
        raise TripeaksError(f"the last card may be the waste or end the stock: {USE_LABELS}")
    if backwards:
        cards = [cards[0], *cards[:0:-1]] if waste_is_first and len(rows[1]) > 1 else cards[::-1]
    is_opening = board.size == variant.line_length and not board.has_gaps
    return ([], cards) if is_opening and not variant.has_first_waste else (cards[:1], cards[1:])
