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
    variant, count = _likely_game(board, expected), len(line.tokens)
    size = variant.layout.size
    after_a_blank = line.number > board.lines[-1].number + 1
    is_like_first = after_a_blank and count == len(board.lines[0].tokens)
    looks_like_tableau = bool(line.picture_columns) or any(t.name == GAP for t in line.tokens)
    if board.labels[-1:] == [Pile.GONE] and board.rows:
        return looks_like_tableau or is_like_first or count > size
    if board.labels and not board.lines[-1].words and board.lines[-1].stock_count is None:
        return False  # the cards of the label above
    if board.size >= expected.longest or board.size == variant.line_length:
        # A game that begins with no waste card has one more place once it is under way.
        return variant.has_first_waste or not board.has_gaps or count > 1
    if count > size and board.size + count > expected.longest + 2 and board.size > size // 2:
        return True
    tableau_came_first = bool(board.rows) and not board.lines[0].is_column
    tableau_came_first &= board.lines[0].labels[:1] in ([], [Pile.TABLEAU])
    is_past_tableau = (board.is_labelled and tableau_came_first) or sum(board.lengths) > size
    return is_past_tableau and (looks_like_tableau or (is_like_first and count > 1))


def _likely_game(board: TypedBoard, expected: Expected) -> Variant:
    """The game whose shape the lines so far begin, or have."""
    lengths = board.lengths
    for variant in expected.variants:
        for shape in [*(shape.lengths for shape in shapes_of(variant)), (variant.layout.size,)]:
            if lengths[: len(shape)] == shape[: len(lengths)] and expected.could_be(variant):
                return variant
    return expected.variant
