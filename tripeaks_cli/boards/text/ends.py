"""Where one board ends and the next begins, when counting to 52 does not tell."""

from tripeaks_cli.boards.text.board import TypedBoard
from tripeaks_cli.boards.text.games import Expected
from tripeaks_cli.boards.text.lines import BOARD_MARKER, Pile, TypedLine
from tripeaks_cli.boards.text.settings import is_heading
from tripeaks_cli.boards.text.shapes import shapes_of
from tripeaks_cli.boards.text.tokens import GAP
from tripeaks_cli.game.variant import Variant


def begins_another(line: TypedLine, board: TypedBoard, expected: Expected) -> bool:
    """Whether `line` cannot be more of `board`."""
    if BOARD_MARKER.match(line.text) or is_heading(line.text):
        return True
    if not line.groups:
        return False
    if label := line.groups[0].label:
        is_continued = board.labels[-1:] == [label] and label is not Pile.WASTE
        return label in board.labels and not is_continued
    above = board.lines[-1]
    if above.labels and not above.words and above.stock_count is None:
        return False  # the cards of that label
    variant = _likely_game(board, expected)
    if _has_no_room(board, len(line.tokens), variant, expected):
        return True
    return _is_past_tableau(board, variant) and _looks_like_first_row(line, board)


def _has_no_room(board: TypedBoard, count: int, variant: Variant, expected: Expected) -> bool:
    size = variant.layout.size
    if board.labels[-1:] == [Pile.GONE]:
        gaps = sum(token.name == GAP for token in board.tokens)
        named = board.size - gaps + len(board.pile(Pile.GONE))
        return count > size and named + count > variant.cards.total()
    if board.size >= expected.longest or board.size == variant.line_length:
        # A game that begins with no waste card has one more place once it is under way.
        return variant.has_first_waste or not board.has_gaps or count > 1
    # A board a little too long has extra cards, and is not two boards.
    return count > size and board.size > size // 2 and board.size + count > expected.longest + 2


def _is_past_tableau(board: TypedBoard, variant: Variant) -> bool:
    began_with_tableau = board.lines[0].labels[:1] in ([], [Pile.TABLEAU])
    if board.is_labelled and began_with_tableau:
        return True
    return sum(board.lengths) >= variant.layout.size + (not board.is_labelled)


def _looks_like_first_row(line: TypedLine, board: TypedBoard) -> bool:
    if line.is_column:
        return False
    if line.picture_columns or any(token.name == GAP for token in line.tokens):
        return True
    after_a_blank = line.number > board.lines[-1].number + 1
    return after_a_blank and len(line.tokens) == len(board.lines[0].tokens) > 1


def _likely_game(board: TypedBoard, expected: Expected) -> Variant:
    """The game whose shape the lines so far begin, or have."""
    lengths = board.lengths
    for variant in expected.variants:
        for shape in [*(shape.lengths for shape in shapes_of(variant)), (variant.layout.size,)]:
            if lengths[: len(shape)] == shape[: len(lengths)] and expected.could_be(variant):
                return variant
    return expected.variant
