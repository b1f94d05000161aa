"""Lines that could be read as a valid board, but are likelier to mean another."""

from itertools import accumulate

from tripeaks_cli.boards.text.board import TypedBoard
from tripeaks_cli.boards.text.games import GUESSED, Expected, usual
from tripeaks_cli.boards.text.lines import Pile
from tripeaks_cli.boards.text.piles import USE_LABELS
from tripeaks_cli.boards.text.shapes import (
    Lengths,
    Shape,
    counts,
    follows_rows,
    is_folded,
    nearly,
    shapes_of,
    top_row_first,
)
from tripeaks_cli.boards.text.tokens import UNSEEN
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.variant import Variant

_USE_MARKS = "type -- for each card that is gone, and ?? for each that is hidden"


def check_tableau_is_first(lengths: Lengths, shape: Lengths, expected: Expected) -> None:
    later = (lengths[at : at + len(shape)] for at in range(1, len(lengths)))
    if expected.guessing and shape in later:
        raise TripeaksError(f"the waste or stock seems to come before the tableau: {USE_LABELS}")


def is_folded_by_chance(board: TypedBoard, shape: Shape, expected: Expected) -> bool:
    """One long line, folded every so many cards, begins like a shape whose lines are all alike."""
    lengths = board.lengths
    folded = len(lengths) > len(shape.lines) + 1 and len(set(lengths[:-1])) == 1
    if folded and not shape.in_spot_order:
        raise TripeaksError(
            f"these lines of {lengths[0]} may be Golf's columns or one deal line folded: "
            f"{USE_LABELS}, or join the lines"
        )
    return folded


def check_tableau_lines(board: TypedBoard, lengths: Lengths, expected: Expected) -> None:
    """For a labelled tableau of the right size and no known shape."""
    _check_near_misses(lengths, expected)
    if Pile.TABLEAU not in board.labels and not board.picture:
        _check_drawn_order(lengths, expected.variant)
    if expected.guessing and not _reads_in_order(lengths):
        raise TripeaksError(
            f"the tableau's lines have {counts(lengths)} cards: type TriPeaks in rows "
            "of 3, 6, 9, 10, and Golf in 5 rows of 7 or 7 columns of 5"
        )


def check_deal_lines(board: TypedBoard, expected: Expected) -> str:
    """For unlabelled lines of no known shape. Gives a note if they may not be one line broken."""
    lengths, variant = board.lengths, expected.variant
    _check_other_peaks(lengths, expected)
    _check_near_misses(lengths, expected)
    if Pile.TABLEAU not in board.labels:
        _check_drawn_order(lengths, variant)
    if board.size not in (expected.longest, variant.line_length):
        _check_half_played(board, expected)
    if expected.guessing and not _reads_in_order(lengths):
        return "the lines have no board's shape, so they were read as one deal line"
    return ""


def wrong_piles(board: TypedBoard, expected: Expected) -> TripeaksError:
    """For a labelled tableau of no game's size."""
    _check_other_peaks(board.lengths, expected)
    return TripeaksError(f"{pile_sizes(board, expected)}: {_USE_MARKS}")


def pile_sizes(board: TypedBoard, expected: Expected) -> str:
    waste, stock = (len(board.pile(pile)) for pile in (Pile.WASTE, Pile.STOCK))
    first, *others = expected.variants
    return (
        f"tableau, waste and stock have {sum(board.lengths)}, {waste} and "
        f"{board.stock_count or stock} cards, but {first.title} has {_sizes(first)}"
        + "".join(f", and {other.title} {_sizes(other)}" for other in others)
    )


def _sizes(variant: Variant) -> str:
    return f"{variant.layout.size}, {int(variant.has_first_waste)} and {variant.stock_size}"


def _reads_in_order(lengths: Lengths) -> bool:
    return is_folded(lengths) or follows_rows(lengths, usual(GUESSED[0]).layout)


def _check_other_peaks(lengths: Lengths, expected: Expected) -> None:
    """Rows of Pyramid, of other peaks, or of TriPeaks with the cards taken left out."""
    own = top_row_first(expected.variant.layout).lengths
    is_peaks = lengths[:3] == (1, 2, 3) or (lengths[:2] == (3, 6) and sum(lengths[2:3]) <= 9)
    if len(lengths) >= 4 and is_peaks and lengths[: len(own)] != own:
        raise TripeaksError(
            f"lines of {counts(lengths)} cards are not the rows of {expected.variant.title} "
            f"({counts(own)}): type -- for each card already taken, give another layout as a "
            "game file with --game, or type the deal on one line"
        )


def _check_near_misses(lengths: Lengths, expected: Expected) -> None:
    """A slipped card or a broken line must not turn a board into another, valid deal."""
    for variant in expected.variants:
        for shape in shapes_of(variant):
            # A small layout's rows are near too many ways of breaking a line.
            is_telling = expected.guessing or len(shape.lines) > 7
            if is_telling and not shape.in_spot_order and nearly(lengths, shape.lengths):
                raise TripeaksError(
                    f"the lines have {counts(lengths)} cards, which is nearly "
                    f"{counts(shape.lengths)}: is a card on the wrong line?"
                )


def _check_drawn_order(lengths: Lengths, variant: Variant) -> None:
    rows = top_row_first(variant.layout)
    if (
        not rows.in_spot_order
        and len(rows.lines) > 1
        and rows.lengths == lengths[: len(rows.lines)]
    ):
        raise TripeaksError(
            f"these lines look like the rows of {variant.title}, whose spots are in another "
            "order: type the cards in spot order, after Tableau:"
        )


def _check_half_played(board: TypedBoard, expected: Expected) -> None:
    """With no labels and no shape, a position must plainly begin with its whole tableau."""
    variant, lengths = expected.variant, board.lengths
    size = variant.layout.size
    is_marked = board.has_gaps or any(token.name == UNSEEN for token in board.tokens)
    wrong_count = f"{board.size} cards instead of {variant.line_length}"
    if board.size <= size or board.size > variant.line_length + (not variant.has_first_waste):
        raise TripeaksError(
            f"{wrong_count}: the tableau, waste and stock of {variant.title} have "
            f"{_sizes(variant)}" + f". In a position, {_USE_MARKS}" * (board.size <= size)
        )
    hidden = size - variant.layout.face_up.bit_count()
    if not is_marked and board.size == expected.longest - hidden:
        raise TripeaksError(
            f"{wrong_count}: type ?? for each of the {hidden} hidden cards. "
            f"If the others have been drawn, {USE_LABELS}"
        )
    ends_tableau = size in accumulate(lengths) and follows_rows(lengths, variant.layout)
    if len(lengths) > 1 and not ends_tableau and not (is_marked and is_folded(lengths)):
        raise TripeaksError(
            f"{wrong_count}, on lines of {counts(lengths)}, which are not the rows of "
            f"{variant.title}. In a position, {_USE_MARKS}"
        )
