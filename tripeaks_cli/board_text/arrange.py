"""Match the lines of a typed board against the shapes of its game's layout.

A "shape" is one way to type a tableau on several lines, with one row or one pile on each line. It
is recognised by the number of cards on each line, such as 3, 6, 9 and 10 for the rows of TriPeaks.

If the labels Waste: and Stock: show where the tableau ends, cleared rows and taken cards may be
left out. Without labels, every line of the tableau must be complete. Lines that fit no shape are
read in the order of the deal line, with a note, unless they look like a shape with a mistake in it.

A deal line is "folded" if it has been broken into several lines of text at a fixed width.
"""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from tripeaks_cli.board_text.board import TypedBoard
from tripeaks_cli.board_text.games import Expected
from tripeaks_cli.board_text.lex import GAP, UNSEEN, Pile, Token, Tokens
from tripeaks_cli.board_text.shapes import (
    Lengths,
    Shape,
    follows_rows,
    is_folded,
    is_near_miss,
    piles_of,
    rows_of,
    shapes_of,
    spell_lengths,
)
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.grid import MARGIN, grid_of
from tripeaks_cli.game.layout import Layout, bitboard
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.wording import capitalised

_USE_LABELS = "put Waste: before the waste card, and Stock: before the stock"
_USE_MARKS = "type -- for each card that is gone, and ?? for each card that is hidden"
# `_is_distinctive` is false for a shape with fewer spots than this.
_DISTINCTIVE_SPOTS = 20


class Arranged(NamedTuple):
    """A board's cards, sorted into the tableau, waste and stock of a particular game."""

    variant: Variant
    tableau: Tokens  # in spot order
    waste: Tokens  # one card or none
    stock: Tokens  # the next card first
    notes: list[str]
    shows_game: bool = True  # false if the cards were simply read as a deal line


class _Match(NamedTuple):
    """A shape that fits the tableau, and the cards that are on each of its lines."""

    shape: Shape
    lines: list[Tokens]
    note: str = ""


def arrange(board: TypedBoard, expected: Expected) -> Arranged:
    """Decide which game a board belongs to, and where each of its cards lies."""
    if board.is_labelled:
        return _with_labels(board, expected)
    return _shape_then_stock(board, expected) or _as_deal_line(board, expected)


# --- Boards with labels
#
# A "matcher" is a function that takes the board, the lines of its tableau, a game to try and an
# `Expected`. It yields the ways in which the lines fit that game's layout, likeliest first.


def _with_labels(board: TypedBoard, expected: Expected) -> Arranged:
    """Arrange a board whose waste or stock is labelled.

    Each matcher is tried with all of its games before the next matcher is tried, so that a complete
    shape of one game is preferred to a partial shape of another.
    """
    games = (expected.variant, *expected.rivals)
    for matcher, variants in (
        (_whole_shapes, games),
        (_drawn_with_gaps, expected.variants),
        (_piles_with_blank_lines, sorted(games, key=_pile_count, reverse=True)),
        (_partial_shapes, games),
    ):
        for variant in variants:
            rows, piles = _rows_and_piles(board, variant, expected)
            if matches := list(matcher(board, rows, variant, expected)):
                tableau, notes = _tableau_of(matches, board, expected)
                return piles._replace(tableau=tableau, notes=piles.notes + notes)
    # No shape fits, but the lines may still hold a whole tableau in spot order.
    for variant in expected.variants:
        rows, piles = _rows_and_piles(board, variant, expected)
        if sum(map(len, rows)) == variant.layout.size:
            notes = _check_tableau_lines(board, tuple(map(len, rows)), variant, expected)
            tableau = _in_spot_order(list(chain(*rows)), variant, expected)
            return piles._replace(tableau=tableau, notes=piles.notes + notes)
    _check_other_peaks(board.lengths, expected.variant)
    raise TripeaksError(f"{pile_sizes(board, expected)}: {_USE_MARKS}")


def _rows_and_piles(
    board: TypedBoard, variant: Variant, expected: Expected
) -> tuple[list[Tokens], Arranged]:
    """Separate the tableau from the waste and stock, supposing that the board is of `variant`.

    Return the lines of the tableau, and an `Arranged` that lacks only its tableau. If the waste
    card has no label, it may be alone on the line after the tableau, or at the front of the stock.
    """
    rows = board.rows
    waste = board.pile(Pile.WASTE)
    stock = _labelled_stock(board)
    notes = []
    if expected.options.stock_reversed:
        stock = stock[::-1]
    if not waste and variant.has_first_waste:
        whole_stocks = (variant.stock_size, variant.deck.left_for_stock(variant.layout))
        if rows and len(rows[-1]) == 1 and sum(board.lengths) == variant.layout.size + 1:
            rows, waste = rows[:-1], rows[-1]
        elif len(stock) - 1 in whole_stocks:
            waste, stock = stock[:1], stock[1:]
            notes.append(
                f"there is no waste card, so {waste[0].name} was drawn first. To begin with "
                'an empty waste, use a game file with first_waste = "none"'
            )
    return rows, Arranged(variant, tableau=[], waste=waste, stock=stock, notes=notes)


def _labelled_stock(board: TypedBoard) -> Tokens:
    """Return the cards after `Stock:`, or unknown cards if only their number is given."""
    cards, count = board.pile(Pile.STOCK), board.stock_count
    if count is None or count == len(cards):
        return cards
    if cards:
        raise TripeaksError(f"the stock is said to have {count} cards, but {len(cards)} follow")
    return [Token(UNSEEN, board.lines[-1].number, UNSEEN)] * count


def _whole_shapes(
    board: TypedBoard, rows: list[Tokens], variant: Variant, expected: Expected
) -> Iterator[_Match]:
    """Yield the shapes whose lines have exactly the lengths of `rows`."""
    for shape in _candidate_shapes(board, variant.layout):
        if tuple(map(len, rows)) == shape.lengths:
            yield _Match(shape, rows)


def _partial_shapes(
    board: TypedBoard, rows: list[Tokens], variant: Variant, expected: Expected
) -> Iterator[_Match]:
    """Yield the shapes that fit if cards that are gone were left out.

    For a shape of rows, the lines must be two or more complete rows, starting with the top row. For
    a shape of piles, every pile must have a line, but a pile may have lost some of its cards.
    """
    if board.whole_deck:
        return
    lengths = tuple(map(len, rows))
    for shape in _candidate_shapes(board, variant.layout):
        if shape.is_piles:
            fits = len(rows) == len(shape.lines) and _none_too_long(rows, shape)
            is_meant = not board.picture and (expected.could_be(variant) or board.has_marked_piles)
        else:
            fits = len(rows) > 1 and lengths == shape.lengths[: len(rows)]
            is_meant = expected.could_be(variant) and variant in expected.variants
        if fits and is_meant and not shape.is_upside_down:
            yield _Match(shape, rows)


def _none_too_long(lines: list[Tokens], shape: Shape) -> bool:
    return all(len(line) <= length for line, length in zip(lines, shape.lengths, strict=True))


def _piles_with_blank_lines(
    board: TypedBoard, rows: list[Tokens], variant: Variant, expected: Expected
) -> Iterator[_Match]:
    """Yield a match if blank lines stand for empty piles, as they do in PySolFC's exports."""
    shape = piles_of(variant.layout)
    if not (shape and board.is_exported and expected.could_be(variant)) or board.has_marked_piles:
        return
    if board.whole_deck or (board.pile(Pile.STOCK) and not variant.stock_size):
        return
    row_by_line_number = {row[0].line_number: row for row in rows}
    first = max(line.number for line in board.lines if line.labels) + 1
    line_numbers = range(first, first + len(shape.lines))
    # The piles are expected on `line_numbers`. Each item of `rows` must be alone on one of those
    # lines, and at least one of the lines must be blank.
    has_blank_lines = len(rows) == len(row_by_line_number) < len(line_numbers)
    if has_blank_lines and row_by_line_number.keys() <= set(line_numbers):
        piles = [row_by_line_number.get(line_number, []) for line_number in line_numbers]
        if line_numbers[-1] <= board.last_line_number and _none_too_long(piles, shape):
            yield _Match(
                shape, piles, f"each blank line was read as an empty pile of {variant.title}"
            )


def _pile_count(variant: Variant) -> int:
    return len(variant.layout.piles)


def _drawn_with_gaps(
    board: TypedBoard, rows: list[Tokens], variant: Variant, expected: Expected
) -> Iterator[_Match]:
    """Yield a match for a picture of a game in progress, which is blank where cards are gone.

    A card's spot has to be worked out from the column of text in which the card appears. The
    picture matches only if there is exactly one way to assign the spots.
    """
    layout, grid = variant.layout, grid_of(variant.layout)
    is_picture = bool(rows) and len(board.picture) == len(rows)
    if not grid or not is_picture or board.whole_deck or board.has_gaps:
        return
    # The whole picture may have been shifted left or right. The indentation of the line with the
    # waste or stock label shows by how much.
    label = next(line.text for line in board.lines if {Pile.WASTE, Pile.STOCK} & {*line.labels})
    shift = len(label) - len(label.lstrip()) - MARGIN
    spot_at = [{cell.column + shift: cell.spot for cell in row} for row in grid]
    readings = set()
    for numbering in _row_numberings(board, len(grid)):
        spots = [
            spot_at[row].get(column, -1)
            for row, line in zip(numbering, board.picture, strict=True)
            for column in line.picture_columns
        ]
        if len(spots) == sum(map(len, rows)) and min(spots) >= 0 and _can_be_left(layout, spots):
            readings.add(tuple(spots))
    if len(readings) == 1:
        held = readings.pop()
        gone = tuple(spot for spot in range(layout.size) if spot not in held)
        # Make a shape of one line that lists the empty spots last. The cards run out before those
        # spots, so `Shape.arranged` fills them with gaps.
        yield _Match(Shape((held + gone,)), [list(chain(*rows))])


def _row_numberings(board: TypedBoard, row_count: int) -> Iterator[list[int]]:
    """Yield each way to assign the lines of a picture to rows of the layout.

    A cleared row is drawn as a blank line, and copying may have dropped or doubled blank lines.
    So the lines are tried in two ways: with each blank line between them counted as a cleared row,
    and with the blank lines ignored.
    """
    as_typed = [line.number - board.picture[0].number for line in board.picture]
    for offsets in (as_typed, range(len(board.picture))):
        for first in range(row_count - offsets[-1]):
            yield [first + offset for offset in offsets]


def _can_be_left(layout: Layout, spots: list[int]) -> bool:
    """Return whether play could leave cards on just these spots.

    A covered card cannot be taken, so every spot that one of `spots` covers must be in `spots` too.
    """
    held = bitboard(spots)
    return all(not layout.covers[spot] & ~held for spot in spots)


# --- Boards without labels


def _shape_then_stock(board: TypedBoard, expected: Expected) -> Arranged | None:
    """Arrange a board that begins with its whole tableau, typed in a shape or on one line.

    The remaining lines are the waste card and the stock. Return None for any other board.
    """
    lengths = board.lengths
    for variant in expected.variants:
        matches = []
        for shape in _candidate_shapes(board, variant.layout):
            height = len(shape.lines)
            if lengths[:height] != shape.lengths:
                _check_tableau_is_first(lengths, shape)
            elif not _is_folded_by_chance(lengths, shape, variant):
                matches.append(_Match(shape, board.rows[:height]))
        if matches:
            height = len(matches[0].lines)
            same_height = [match for match in matches if len(match.lines) == height]
            tableau, notes = _tableau_of(same_height, board, expected)
            waste, stock = _waste_and_stock(board.rows[height:], board, variant, expected)
            return Arranged(variant, tableau, waste, stock, notes)

    # The tableau may be on one line, with the waste card and the stock on one or two more lines.
    is_folded_twice = len(lengths) == 3 and lengths[0] == lengths[1] and is_folded(lengths)
    if len(lengths) not in (2, 3) or is_folded_twice:
        return None
    is_whole = board.size == expected.longest
    for variant in expected.variants:
        size = variant.layout.size
        if lengths[0] != size:
            if not is_folded(lengths):
                one_line = Shape((tuple(range(size)),))
                _check_tableau_is_first(lengths, one_line)
        elif (is_whole or expected.could_be(variant)) and (len(lengths) == 2 or 1 in lengths):
            tableau = _in_spot_order(board.rows[0], variant, expected)
            waste, stock = _waste_and_stock(board.rows[1:], board, variant, expected)
            return Arranged(variant, tableau, waste, stock, notes=[])
    return None


def _as_deal_line(board: TypedBoard, expected: Expected) -> Arranged:
    """Arrange the cards in the order of the deal line, ignoring the line breaks."""
    variant = expected.variant
    lengths = board.lengths
    cards = list(chain(*board.rows))
    _check_other_peaks(lengths, variant)
    doubt = _check_near_misses(lengths, expected) or _other_game_of_piles(lengths, expected)
    if board.size not in (expected.longest, variant.deal_line_length) and not variant.specials:
        _check_half_played(board, expected)
    size = variant.layout.size
    notes = []
    if len(lengths) > 1 and not _are_rows_in_order(lengths, variant.layout):
        notes.append(
            f"the lines do not match the rows or piles of {variant.title}, so their cards were "
            f"read as one deal line{doubt}"
        )
    tableau = _in_spot_order(cards[:size], variant, expected)
    waste, stock = _waste_and_stock([cards[size:]], board, variant, expected)
    return Arranged(variant, tableau, waste, stock, notes, shows_game=False)


def _waste_and_stock(
    rows: list[Tokens], board: TypedBoard, variant: Variant, expected: Expected
) -> tuple[Tokens, Tokens]:
    """Return the waste card and the stock, from the unlabelled lines that follow the tableau."""
    cards = list(chain(*rows))
    backwards = expected.options.stock_reversed
    if any(token.name == GAP for token in cards):
        raise TripeaksError(
            f"the mark -- is only for the tableau, but one comes after the {variant.layout.size} "
            f"tableau cards of {variant.title}. If it stands for a stock card that was already "
            "drawn, leave it out. If this is another game, give --game"
        )
    is_opening = board.size == variant.deal_line_length and not board.has_gaps
    has_waste = variant.has_first_waste or not is_opening
    waste_is_first = len(rows) > 1 and len(rows[0]) == 1
    waste_may_be_last = len(rows) > 1 and len(rows[-1]) == 1 and not waste_is_first
    if has_waste and waste_may_be_last and not backwards:
        raise TripeaksError(f"the last card could be the waste card or a stock card: {_USE_LABELS}")
    if backwards and waste_is_first and len(rows[1]) > 1:
        # The waste card has a line of its own, so only the stock is reversed.
        cards = [cards[0], *reversed(cards[1:])]
    elif backwards:
        cards = cards[::-1]
    return (cards[:1], cards[1:]) if has_waste else ([], cards)


# --- From the lines of a shape to spots


def _candidate_shapes(board: TypedBoard, layout: Layout) -> list[Shape]:
    """Return the shapes of a layout, except those that the board's colons or labels rule out."""
    shapes = shapes_of(layout)
    if board.has_marked_piles and piles_of(layout):
        return [shape for shape in shapes if shape.is_piles]
    if Pile.TABLEAU in board.labels and not rows_of(layout).in_spot_order:
        return []  # `Tableau:` means spot order, wherever the lines break.
    return shapes


def _tableau_of(
    matches: list[_Match], board: TypedBoard, expected: Expected
) -> tuple[Tokens, list[str]]:
    """Return the tableau in spot order according to the first match, and any notes.

    There is a note if another match would read the lines differently.
    """
    (shape, lines, note), *others = matches
    tableau = shape.arranged(lines)
    if any(other.shape.arranged(other.lines) != tableau for other in others):
        note = "the lines were read as rows. If they are piles, begin each line with a colon"
    notes = [note] if note else []
    if not expected.options.open_row_first:
        return tableau, notes
    turned = _with_open_cards_first(shape, lines)
    if turned is None:
        notes.append(
            "the flag --open-row-first has no effect, because lines of "
            f"{spell_lengths(board.lengths)} cards can only begin with the top row"
        )
    return turned or tableau, notes


def _with_open_cards_first(shape: Shape, lines: list[Tokens]) -> Tokens | None:
    """Return the tableau as --open-row-first reads it, or None if the lines rule that order out."""
    if shape.is_piles:
        return shape.arranged([pile[::-1] for pile in lines])
    if shape.is_upside_down:  # The lengths of the lines have already shown the order.
        return shape.arranged(lines)
    lengths = tuple(map(len, lines))
    if len(lines) > 1 and lengths == lengths[::-1]:
        return shape.arranged(lines[::-1])
    return None


def _in_spot_order(cards: Tokens, variant: Variant, expected: Expected) -> Tokens:
    """Put a flat list of tableau cards in spot order. Only a flag changes the order."""
    options = expected.options
    if options.by_columns:
        shape = piles_of(variant.layout)
        if shape is None:
            raise TripeaksError(
                f"--by-columns is for a layout of piles, which {variant.title} is not. For another "
                "game, give --game"
            )
        piles = shape.cut(cards)
        return shape.arranged([pile[::-1] for pile in piles] if options.open_row_first else piles)
    if not options.open_row_first:
        return cards
    shape = rows_of(variant.layout).upside_down()
    return shape.arranged(shape.cut(cards))


# --- Checks for lines that would make a valid board, but probably not the one that was meant


def _is_distinctive(shape: Shape) -> bool:
    """Return whether lines that resemble this shape are unlikely to do so by chance.

    A deal line that is broken at arbitrary points often resembles a small shape, or a shape of two
    lines, so those shapes are not distinctive.
    """
    return len(shape.lines) != 2 and sum(shape.lengths) >= _DISTINCTIVE_SPOTS


def _are_rows_in_order(lengths: Lengths, layout: Layout) -> bool:
    """Return whether the lines follow the layout's rows, and its spots are numbered row by row."""
    return rows_of(layout).in_spot_order and follows_rows(lengths, layout)


def _check_tableau_is_first(lengths: Lengths, shape: Shape) -> None:
    """Raise an error if the tableau's shape appears, but only after some other lines."""
    later = (lengths[start : start + len(shape.lines)] for start in range(1, len(lengths)))
    if _is_distinctive(shape) and shape.lengths in later:
        raise TripeaksError(f"the waste or stock seems to come before the tableau: {_USE_LABELS}")


def _is_folded_by_chance(lengths: Lengths, shape: Shape, variant: Variant) -> bool:
    """Return whether lines that begin with `shape` may be just one folded deal line.

    For example, a deal line that is folded after every five cards begins just like seven piles of
    five. Raise an error if reading the lines as `shape` and as a deal line gives different deals.
    """
    goes_on_alike = len(lengths) > len(shape.lines) + 1 and len(set(lengths[:-1])) == 1
    if goes_on_alike and not shape.in_spot_order:
        raise TripeaksError(
            f"these lines of {lengths[0]} cards may be the {shape.name} of {variant.title}, or one "
            f"deal line that was broken into several lines. If they are the {shape.name}, "
            f"{_USE_LABELS}. If they are one deal line, join them"
        )
    return goes_on_alike


def _other_game_of_piles(lengths: Lengths, expected: Expected) -> str:
    """Return advice to add to a note, if the lines may be the piles of another game.

    Return an empty string if they cannot be, or if the board's game has been named.
    """
    for variant in expected.rivals:
        piles = piles_of(variant.layout)
        if piles and not expected.named and lengths[: len(piles.lines)] == piles.lengths:
            return f". If the lines are the piles of {variant.title}, give --game {variant.name}"
    return ""


def _check_tableau_lines(
    board: TypedBoard, lengths: Lengths, variant: Variant, expected: Expected
) -> list[str]:
    """Check the lines of a labelled board whose tableau has the right size, but fits no shape.

    If the lines can be read in spot order, return any notes to print. Otherwise raise an error.
    """
    says_spot_order = Pile.TABLEAU in board.labels and not expected.rivals
    doubt = ""
    if not says_spot_order or rows_of(variant.layout).in_spot_order:
        doubt = _check_near_misses(lengths, expected)
    if len(lengths) <= 1 or _are_rows_in_order(lengths, variant.layout):
        return []
    if says_spot_order or is_folded(lengths):
        return [
            f"the tableau's lines do not match the rows or piles of {variant.title}, so their "
            "cards were read in the order of the spot numbers, which `tripeaks games GAME` "
            f"shows{doubt}"
        ]
    shapes = [
        f"{shape.name} of {spell_lengths(shape.lengths)}" for shape in shapes_of(variant.layout)
    ]
    raise TripeaksError(
        f"the tableau's lines have {spell_lengths(lengths)} cards: "
        f"type the tableau of {variant.title} on one line"
        + "".join(f", or in {shape}" for shape in shapes)
    )


def _check_other_peaks(lengths: Lengths, variant: Variant) -> None:
    """Raise an error if the lines widen like the rows of peaks, but are not this game's rows.

    Such lines either belong to another layout, or leave out the cards that were already taken.
    """
    own = rows_of(variant.layout).lengths
    if len(lengths) < 4:
        return
    like_one_peak = lengths[:3] == (1, 2, 3)
    like_three_peaks = lengths[:2] == (3, 6) and lengths[2] <= 9
    if (like_one_peak or like_three_peaks) and lengths[: len(own)] != own:
        raise TripeaksError(
            f"lines of {spell_lengths(lengths)} cards are not the rows of {variant.title} "
            f"({spell_lengths(own)}). If cards were already taken, type -- for each of them. If "
            "this is another layout, give its game file with --game. Otherwise, type the deal on "
            "one line"
        )


def _check_near_misses(lengths: Lengths, expected: Expected) -> str:
    """Refuse lines that are nearly a shape, so that a misplaced card cannot make another deal.

    Lines of equal length may just be one deal line that was folded, so they are accepted even if
    they are nearly a shape. In that case, return advice to add to the note that says how they were
    read. Return an empty string if the lines are not nearly a shape.
    """
    for variant in expected.variants:
        for shape in filter(_is_distinctive, shapes_of(variant.layout)):
            if shape.in_spot_order or not is_near_miss(lengths, shape):
                continue
            meant = f"the {shape.name} of {variant.title}"
            part = "pile" if shape.is_piles else "row"
            advice = f"put each {part} on a line of its own, or put | between the {part}s"
            if is_folded(lengths):
                return f". If the lines are meant as {meant}, {advice}"
            raise TripeaksError(
                f"the lines have {spell_lengths(lengths)} cards, but {meant} have "
                f"{spell_lengths(shape.lengths)}. Is a card on the wrong line? "
                f"{capitalised(advice)}"
            )
    return ""


def _check_half_played(board: TypedBoard, expected: Expected) -> None:
    """Check a board that has no labels, no shape, and the wrong number of cards for a deal.

    Such a board can only be a position. Raise an error unless it clearly begins with a card or a
    mark for every spot of the tableau.
    """
    variant = expected.variant
    layout = variant.layout
    lengths = board.lengths
    wrong_count = f"there are {board.size} cards instead of {variant.deal_line_length}"
    # If a game begins with no waste card, a position can be one card longer than the deal line,
    # because it has a waste card as well as a card or a gap for every spot.
    most_cards = (
        variant.deal_line_length if variant.has_first_waste else variant.deal_line_length + 1
    )
    if not layout.size < board.size <= most_cards:
        advice = f". If the game has begun, {_USE_MARKS}" if board.size <= layout.size else ""
        raise TripeaksError(
            f"{wrong_count}: the tableau, waste and stock of {variant.title} have "
            f"{_sizes(variant)}{advice}"
        )
    if len(lengths) > 1 and _are_rows_in_order(lengths, layout):
        return
    if not is_folded(lengths):
        raise TripeaksError(
            f"{wrong_count}, on lines of {spell_lengths(lengths)} cards, which are not the rows of "
            f"{variant.title}. If the game has begun, {_USE_MARKS}"
        )
    # If cards were left out of the tableau, all later cards would shift into the wrong spots. So
    # the text must show that none was left out: it must have a -- or a Gone: label, or a ?? at
    # every spot that starts face down.
    unseen = bitboard(i for i, token in enumerate(board.tokens) if token.name == UNSEEN)
    hidden = layout.full & ~(layout.face_up | layout.wild)
    marks_all_hidden = unseen and not hidden & ~unseen
    if not (board.has_gaps or Pile.GONE in board.piles or marks_all_hidden):
        lacks_all = board.size == expected.longest - hidden.bit_count()
        which = (
            f"of the {hidden.bit_count()} hidden cards"
            if lacks_all
            else "card that you have not seen"
        )
        raise TripeaksError(
            f"{wrong_count}. Type ?? for each {which}. If cards are missing because they were "
            f"drawn from the stock, {_USE_LABELS}"
        )


def pile_sizes(board: TypedBoard, expected: Expected) -> str:
    """Return a message that compares a board's tableau, waste and stock sizes with each game's."""
    waste, stock = (len(board.pile(pile)) for pile in (Pile.WASTE, Pile.STOCK))
    first, *others = expected.variants
    return (
        f"the tableau, waste and stock have {sum(board.lengths)}, {waste} and "
        f"{board.stock_count or stock} cards, but {first.title} has {_sizes(first)}"
        + "".join(f", and {other.title} has {_sizes(other)}" for other in others)
    )


def _sizes(variant: Variant) -> str:
    """Return the sizes of a game's tableau, waste and stock, such as `28, 1 and 23`."""
    return f"{variant.layout.size}, {int(variant.has_first_waste)} and {variant.stock_size}"
