"""Match the lines of a typed board against the shapes of its game's layout.

The labels Waste: and Stock: say where the tableau ends, so it may be partly gone. Without them,
its lines must be whole. Lines that fit no shape are read in the order of the deal line, with a
note, unless they are likelier to be a shape mistyped.
"""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.grid import MARGIN, grid_of
from tripeaks_cli.game.layout import Layout, bitboard
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.typed.board import TypedBoard
from tripeaks_cli.typed.games import Expected
from tripeaks_cli.typed.lex import GAP, UNSEEN, Pile, Token, Tokens
from tripeaks_cli.typed.shapes import (
    Lengths,
    Shape,
    counts,
    follows_rows,
    is_folded,
    nearly,
    piles_of,
    rows_of,
    shapes_of,
)
from tripeaks_cli.wording import capitalised

_USE_LABELS = "put Waste: and Stock: in front of those cards"
_USE_MARKS = "type -- for each card that is gone, and ?? for each that is hidden"
# A smaller shape, or one of two lines, is near too many ways of breaking a deal line.
_TELLING_SPOTS = 20


class Arranged(NamedTuple):
    """A board's cards by where they lie."""

    variant: Variant
    tableau: Tokens  # in spot order
    waste: Tokens  # one card or none
    stock: Tokens  # the next card first
    notes: list[str]
    shows_game: bool = True


class _Match(NamedTuple):
    shape: Shape
    lines: list[Tokens]
    note: str = ""


def arrange(board: TypedBoard, expected: Expected) -> Arranged:
    if board.is_labelled:
        return _labelled(board, expected)
    return _shape_then_stock(board, expected) or _deal_line(board, expected)


# --- With labels


def _labelled(board: TypedBoard, expected: Expected) -> Arranged:
    """Any game's whole shape counts for more than another's partial one."""
    games = (expected.variant, *expected.rivals)
    for matcher, variants in (
        (_whole_shapes, games),
        (_drawn_with_gaps, expected.variants),
        (_piles_with_blank_lines, sorted(games, key=_pile_count, reverse=True)),
        (_partial_shapes, games),
    ):
        for variant in variants:
            rows, piles = _labelled_piles(board, variant, expected)
            if matches := list(matcher(board, rows, variant, expected)):
                tableau, notes = _tableau_of(matches, board, expected)
                return piles._replace(tableau=tableau, notes=piles.notes + notes)
    for variant in expected.variants:
        rows, piles = _labelled_piles(board, variant, expected)
        if sum(map(len, rows)) == variant.layout.size:
            notes = _check_tableau_lines(board, tuple(map(len, rows)), variant, expected)
            tableau = _in_spot_order(list(chain(*rows)), variant, expected)
            return piles._replace(tableau=tableau, notes=piles.notes + notes)
    _check_other_peaks(board.lengths, expected.variant)
    raise TripeaksError(f"{pile_sizes(board, expected)}: {_USE_MARKS}")


def _labelled_piles(
    board: TypedBoard, variant: Variant, expected: Expected
) -> tuple[list[Tokens], Arranged]:
    """The tableau's lines, and all but the tableau, if the board is of this game."""
    rows, waste, stock, notes = board.rows, board.pile(Pile.WASTE), _labelled_stock(board), []
    if expected.options.stock_reversed:
        stock = stock[::-1]
    if not waste and variant.has_first_waste:
        whole_stocks = (variant.stock_size, variant.deck.left_for_stock(variant.layout))
        if rows and len(rows[-1]) == 1 and sum(board.lengths) == variant.layout.size + 1:
            rows, waste = rows[:-1], rows[-1]
        elif len(stock) - 1 in whole_stocks:
            waste, stock = stock[:1], stock[1:]
            notes.append(
                f"there is no waste card, so {waste[0].name} was turned first. To begin with "
                'an empty waste, use a game file with first_waste = "none"'
            )
    return rows, Arranged(variant, [], waste, stock, notes)


def _labelled_stock(board: TypedBoard) -> Tokens:
    cards, count = board.pile(Pile.STOCK), board.stock_count
    if count is None or count == len(cards):
        return cards
    if cards:
        raise TripeaksError(f"the stock is said to have {count} cards, but {len(cards)} follow")
    return [Token(UNSEEN, board.lines[-1].number, UNSEEN)] * count


def _whole_shapes(
    board: TypedBoard, rows: list[Tokens], variant: Variant, expected: Expected
) -> Iterator[_Match]:
    for shape in _meant_shapes(board, variant.layout):
        if tuple(map(len, rows)) == shape.lengths:
            yield _Match(shape, rows)


def _partial_shapes(
    board: TypedBoard, rows: list[Tokens], variant: Variant, expected: Expected
) -> Iterator[_Match]:
    """Two or more whole rows from the top; or every pile, without the cards taken from it."""
    lengths = tuple(map(len, rows))
    for shape in () if board.whole_deck else _meant_shapes(board, variant.layout):
        if shape.is_piles:
            fits = len(rows) == len(shape.lines) and all(map(int.__le__, lengths, shape.lengths))
            is_meant = not board.picture and (expected.could_be(variant) or board.has_marked_piles)
        else:
            fits = len(rows) > 1 and lengths == shape.lengths[: len(rows)]
            is_meant = expected.could_be(variant) and variant in expected.variants
        if fits and is_meant and not shape.is_upside_down:
            yield _Match(shape, rows)


def _piles_with_blank_lines(
    board: TypedBoard, rows: list[Tokens], variant: Variant, expected: Expected
) -> Iterator[_Match]:
    """PySolFC writes a blank line for an empty pile."""
    shape = piles_of(variant.layout)
    if not (shape and board.is_exported and expected.could_be(variant)) or board.has_marked_piles:
        return
    if board.whole_deck or (board.pile(Pile.STOCK) and not variant.stock_size):
        return
    by_line = {row[0].line: row for row in rows}
    first = max(line.number for line in board.lines if line.labels) + 1
    numbers = range(first, first + len(shape.lines))
    if len(rows) == len(by_line) < len(numbers) and by_line.keys() <= set(numbers):
        piles = [by_line.get(number, []) for number in numbers]
        if numbers[-1] <= board.last_line and all(map(int.__le__, map(len, piles), shape.lengths)):
            yield _Match(
                shape, piles, f"each blank line was read as an empty pile of {variant.title}"
            )


def _pile_count(variant: Variant) -> int:
    return len(variant.layout.piles)


def _drawn_with_gaps(
    board: TypedBoard, rows: list[Tokens], variant: Variant, expected: Expected
) -> Iterator[_Match]:
    """A picture of a game under way, where only their columns tell which spots the cards are at."""
    layout, grid = variant.layout, grid_of(variant.layout)
    if not grid or len(board.picture) != len(rows) or board.whole_deck or board.has_gaps:
        return
    # The picture may have been indented or unindented, but then so have its labels.
    label = next(line.text for line in board.lines if {Pile.WASTE, Pile.STOCK} & {*line.labels})
    shift = len(label) - len(label.lstrip()) - MARGIN
    spot_at = [{cell.column + shift: cell.spot for cell in row} for row in grid]
    found = set()
    for numbering in _row_numberings(board, len(grid)):
        drawn = zip(numbering, board.picture, strict=True)
        spots = [spot_at[row].get(at, -1) for row, line in drawn for at in line.picture_columns]
        if len(spots) == sum(map(len, rows)) and min(spots) >= 0 and _can_be_left(layout, spots):
            found.add(tuple(spots))
    for held in found if len(found) == 1 else ():
        gone = tuple(spot for spot in range(layout.size) if spot not in held)
        yield _Match(Shape((held + gone,)), [list(chain(*rows))])


def _row_numberings(board: TypedBoard, rows: int) -> Iterator[list[int]]:
    """A cleared row is a blank line, which may have been kept, dropped or doubled."""
    as_typed = [line.number - board.picture[0].number for line in board.picture]
    for offsets in (as_typed, range(len(board.picture))):
        for first in range(rows - offsets[-1]):
            yield [first + offset for offset in offsets]


def _can_be_left(layout: Layout, spots: list[int]) -> bool:
    held = bitboard(spots)
    return all(not layout.covers[spot] & ~held for spot in spots)


# --- Without labels


def _shape_then_stock(board: TypedBoard, expected: Expected) -> Arranged | None:
    """A whole shape, or the tableau on one line; then the waste card and the stock."""
    lengths = board.lengths
    for variant in expected.variants:
        matches = []
        for shape in _meant_shapes(board, variant.layout):
            height = len(shape.lines)
            if lengths[:height] != shape.lengths:
                _check_tableau_is_first(lengths, shape)
            elif not _is_folded_by_chance(lengths, shape, variant):
                matches.append(_Match(shape, board.rows[:height]))
        if matches:
            same_height = [m for m in matches if len(m.lines) == len(matches[0].lines)]
            tableau, notes = _tableau_of(same_height, board, expected)
            rest = board.rows[len(matches[0].lines) :]
            return Arranged(
                variant, tableau, *_waste_and_stock(rest, board, variant, expected), notes
            )
    is_folded_twice = len(lengths) == 3 and lengths[0] == lengths[1] and is_folded(lengths)
    if len(lengths) not in (2, 3) or is_folded_twice:
        return None
    for variant in expected.variants:
        size, is_whole = variant.layout.size, board.size == expected.longest
        if lengths[0] != size:
            if not is_folded(lengths):
                _check_tableau_is_first(lengths, Shape((tuple(range(size)),)))
        elif (is_whole or expected.could_be(variant)) and (len(lengths) == 2 or 1 in lengths):
            tableau = _in_spot_order(board.rows[0], variant, expected)
            piles = _waste_and_stock(board.rows[1:], board, variant, expected)
            return Arranged(variant, tableau, *piles, [])
    return None


def _deal_line(board: TypedBoard, expected: Expected) -> Arranged:
    """The cards in the order of the deal line, wherever its lines break."""
    variant, lengths, cards = expected.variant, board.lengths, list(chain(*board.rows))
    _check_other_peaks(lengths, variant)
    doubt = _check_near_misses(lengths, expected) or _other_game_of_piles(lengths, expected)
    if board.size not in (expected.longest, variant.line_length) and not variant.specials:
        _check_half_played(board, expected)
    size, notes = variant.layout.size, []
    if lengths[1:] and not _are_rows_in_order(lengths, variant.layout):
        notes.append(
            f"the lines have no shape of {variant.title}, so they were read as one deal line{doubt}"
        )
    tableau = _in_spot_order(cards[:size], variant, expected)
    piles = _waste_and_stock([cards[size:]], board, variant, expected)
    return Arranged(variant, tableau, *piles, notes, shows_game=False)


def _waste_and_stock(
    rows: list[Tokens], board: TypedBoard, variant: Variant, expected: Expected
) -> tuple[Tokens, Tokens]:
    """From the unlabelled lines that follow the tableau."""
    cards, backwards = list(chain(*rows)), expected.options.stock_reversed
    if any(token.name == GAP for token in cards):
        raise TripeaksError(
            f"-- comes after the {variant.layout.size} spots of {variant.title}: "
            "is this another game (see --game)? Leave out the stock cards already drawn"
        )
    is_opening = board.size == variant.line_length and not board.has_gaps
    has_waste = variant.has_first_waste or not is_opening
    waste_is_first = len(rows) > 1 and len(rows[0]) == 1
    waste_may_be_last = len(rows) > 1 and len(rows[-1]) == 1 and not waste_is_first
    if has_waste and waste_may_be_last and not backwards:
        raise TripeaksError(f"the last card may be the waste or end the stock: {_USE_LABELS}")
    if backwards:
        cards = [cards[0], *cards[:0:-1]] if waste_is_first and len(rows[1]) > 1 else cards[::-1]
    return (cards[:1], cards[1:]) if has_waste else ([], cards)


# --- From the lines of a shape to spots


def _meant_shapes(board: TypedBoard, layout: Layout) -> list[Shape]:
    shapes = shapes_of(layout)
    if board.has_marked_piles and piles_of(layout):
        return [shape for shape in shapes if shape.is_piles]
    if Pile.TABLEAU in board.labels and not rows_of(layout).in_spot_order:
        return []  # the label says spot order, wherever the lines break
    return shapes


def _tableau_of(
    matches: list[_Match], board: TypedBoard, expected: Expected
) -> tuple[Tokens, list[str]]:
    """By the likeliest match, with a note if another reads the lines differently."""
    (shape, lines, note), *others = matches
    tableau = shape.arranged(lines)
    if any(other.shape.arranged(other.lines) != tableau for other in others):
        note = "the lines were read as rows. If they are piles, begin each with a colon"
    notes = [note] if note else []
    if not expected.options.open_row_first:
        return tableau, notes
    turned = _with_open_cards_first(shape, lines)
    if turned is None:
        notes.append(
            f"--open-row-first has no effect, because lines of {counts(board.lengths)} cards "
            "begin at the top row"
        )
    return turned or tableau, notes


def _with_open_cards_first(shape: Shape, lines: list[Tokens]) -> Tokens | None:
    """Return the tableau read with its open cards first, or None if the lines rule that out."""
    if shape.is_piles:
        return shape.arranged([pile[::-1] for pile in lines])
    if shape.is_upside_down:  # the lengths of the lines have shown it already
        return shape.arranged(lines)
    lengths = tuple(map(len, lines))
    if lines[1:] and lengths == lengths[::-1]:
        return shape.arranged(lines[::-1])
    return None


def _in_spot_order(cards: Tokens, variant: Variant, expected: Expected) -> Tokens:
    """Of a tableau that is typed as one run of cards."""
    if not expected.options.open_row_first:
        return cards
    shape = rows_of(variant.layout).upside_down()
    return shape.arranged(shape.cut(cards))


# --- Ambiguity checks: lines that would make a valid board, but are likelier to mean another


def _is_telling(shape: Shape) -> bool:
    return len(shape.lines) != 2 and sum(shape.lengths) >= _TELLING_SPOTS


def _are_rows_in_order(lengths: Lengths, layout: Layout) -> bool:
    return rows_of(layout).in_spot_order and follows_rows(lengths, layout)


def _check_tableau_is_first(lengths: Lengths, shape: Shape) -> None:
    later = (lengths[at : at + len(shape.lines)] for at in range(1, len(lengths)))
    if _is_telling(shape) and shape.lengths in later:
        raise TripeaksError(f"the waste or stock seems to come before the tableau: {_USE_LABELS}")


def _is_folded_by_chance(lengths: Lengths, shape: Shape, variant: Variant) -> bool:
    """One long line, folded every so many cards, begins like a shape whose lines are all alike."""
    goes_on_alike = len(lengths) > len(shape.lines) + 1 and len(set(lengths[:-1])) == 1
    if goes_on_alike and not shape.in_spot_order:
        raise TripeaksError(
            f"these lines of {lengths[0]} may be the {shape.name} of {variant.title}, or one deal "
            f"line folded: {_USE_LABELS}, or join the lines"
        )
    return goes_on_alike


def _other_game_of_piles(lengths: Lengths, expected: Expected) -> str:
    """Return words to add to a note if the lines may be the piles of a game that was not named."""
    for variant in expected.rivals:
        piles = piles_of(variant.layout)
        if piles and not expected.named and lengths[: len(piles.lines)] == piles.lengths:
            return f". If they are the piles of {variant.title}, give --game {variant.name}"
    return ""


def _check_tableau_lines(
    board: TypedBoard, lengths: Lengths, variant: Variant, expected: Expected
) -> list[str]:
    """For a labelled tableau of the right size and no shape. Gives any note."""
    is_said = Pile.TABLEAU in board.labels and not expected.rivals
    doubt = ""
    if not is_said or rows_of(variant.layout).in_spot_order:
        doubt = _check_near_misses(lengths, expected)
    if not lengths[1:] or _are_rows_in_order(lengths, variant.layout):
        return []
    if is_said or is_folded(lengths):
        return [
            f"the tableau's lines have no shape of {variant.title}, "
            f"so they were read in spot order{doubt}"
        ]
    shapes = [f"{s.name} of {counts(s.lengths)}" for s in shapes_of(variant.layout)]
    raise TripeaksError(
        f"the tableau's lines have {counts(lengths)} cards: type {variant.title} on one line"
        + "".join(f", or in {shape}" for shape in shapes)
    )


def _check_other_peaks(lengths: Lengths, variant: Variant) -> None:
    """Rows that grow as peaks do: of another layout, or with the cards taken left out."""
    own = rows_of(variant.layout).lengths
    grows = lengths[:3] == (1, 2, 3) or (lengths[:2] == (3, 6) and sum(lengths[2:3]) <= 9)
    if len(lengths) >= 4 and grows and lengths[: len(own)] != own:
        raise TripeaksError(
            f"lines of {counts(lengths)} cards are not the rows of {variant.title} "
            f"({counts(own)}): type -- for each card already taken, give another layout as a "
            "game file with --game, or type the deal on one line"
        )


def _check_near_misses(lengths: Lengths, expected: Expected) -> str:
    """Refuse lines that are nearly a shape, so that a misplaced card cannot make another deal.

    Lines of even length may just be one deal line that was folded, so they are accepted. For
    those, return the words to add to the note on how they were read.
    """
    for variant in expected.variants:
        for shape in filter(_is_telling, shapes_of(variant.layout)):
            if shape.in_spot_order or not nearly(lengths, shape):
                continue
            meant = f"the {shape.name} of {variant.title}"
            advice = "give each a line of its own, or put | between them"
            if is_folded(lengths):
                return f". If they are {meant}, {advice}"
            raise TripeaksError(
                f"the lines have {counts(lengths)} cards, which is nearly "
                f"{counts(shape.lengths)}, {meant}: is a card on the wrong line? "
                f"{capitalised(advice)}"
            )
    return ""


def _check_half_played(board: TypedBoard, expected: Expected) -> None:
    """With no labels and no shape, a position must plainly begin with its whole tableau."""
    variant, lengths = expected.variant, board.lengths
    layout, wrong_count = variant.layout, f"{board.size} cards instead of {variant.line_length}"
    if not layout.size < board.size <= variant.line_length + (not variant.has_first_waste):
        raise TripeaksError(
            f"{wrong_count}: the tableau, waste and stock of {variant.title} have "
            f"{_sizes(variant)}" + f". In a position, {_USE_MARKS}" * (board.size <= layout.size)
        )
    if lengths[1:] and _are_rows_in_order(lengths, layout):
        return
    if not is_folded(lengths):
        raise TripeaksError(
            f"{wrong_count}, on lines of {counts(lengths)}, which are not the rows of "
            f"{variant.title}. In a position, {_USE_MARKS}"
        )
    # Cards left out at the front would shift all the others up, unless marks show their places.
    unseen = bitboard(i for i, token in enumerate(board.tokens) if token.name == UNSEEN)
    hidden = layout.full & ~(layout.face_up | layout.wild)
    if not (board.has_gaps or Pile.GONE in board.piles or (unseen and not hidden & ~unseen)):
        lacks_all = board.size == expected.longest - hidden.bit_count()
        which = f"of the {hidden.bit_count()} hidden cards" if lacks_all else "card not seen"
        raise TripeaksError(
            f"{wrong_count}: type ?? for each {which}. If the others have been drawn, {_USE_LABELS}"
        )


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
