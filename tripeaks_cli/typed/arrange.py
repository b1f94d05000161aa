"""From typed lines to the spots, waste card and stock that they stand for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, chain
from typing import NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import DECK_SIZE
from tripeaks_cli.game.layout import Layout, bitboard
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.typed.games import GUESSED, IN_COLUMNS, Expected, is_one_of, usual
from tripeaks_cli.typed.lex import GAP, UNSEEN, Pile, Segment, Token, Tokens, TypedLine
from tripeaks_cli.typed.shapes import (
    Lengths,
    Shape,
    columns,
    counts,
    follows_rows,
    is_folded,
    nearly,
    open_row_first,
    shapes_of,
    top_row_first,
)

# --- The cards of one typed board, gathered a line at a time into rows and labelled piles.


# The stocks of TriPeaks and Golf, and that of TriPeaks with its waste card.
_WHOLE_STOCKS = (23, 16, 24)


class Piles(NamedTuple):
    """A board's cards by where they lie: what a recogniser makes of a TypedBoard."""

    game: str | None  # the built-in game that the shape shows
    tableau: Tokens  # in spot order
    waste: Tokens  # one card or none
    stock: Tokens  # the next card first
    note: str = ""


@dataclass
class TypedBoard:
    whole_deck: bool = False  # whether all 52 cards are expected, which tells where a stock ends
    lines: list[TypedLine] = field(default_factory=list)
    rows: list[Tokens] = field(default_factory=list)  # the tableau, and whatever has no label
    piles: dict[Pile, Tokens] = field(
        default_factory=dict
    )  # the waste, stock and gone, if labelled
    labels: list[Pile] = field(default_factory=list)  # as they came
    picture: list[TypedLine] = field(default_factory=list)  # the rows that are drawn, not typed
    illustration: Tokens = field(default_factory=list)  # a picture's cards, above `Tableau:`
    stock_count: int | None = None
    _filling: Pile | None = None

    @property
    def lengths(self) -> tuple[int, ...]:
        return tuple(map(len, self.rows))

    @property
    def tokens(self) -> Tokens:
        """The cards and gaps on the table, in the order typed."""
        on_table = [*self.rows, self.pile(Pile.WASTE), self.pile(Pile.STOCK)]
        return sorted((token for row in on_table for token in row), key=lambda token: token.line)

    @property
    def size(self) -> int:
        return sum(self.lengths) + len(self.pile(Pile.WASTE)) + len(self.pile(Pile.STOCK))

    @property
    def has_gaps(self) -> bool:
        return any(token.name == GAP for row in self.rows for token in row)

    @property
    def is_labelled(self) -> bool:
        return Pile.WASTE in self.piles or Pile.STOCK in self.piles

    def pile(self, pile: Pile) -> Tokens:
        """The cards after a label. A gap there only says that no card is."""
        return [token for token in self.piles.get(pile, ()) if token.name != GAP]

    def add(self, line: TypedLine) -> None:
        self.lines.append(line)
        if line.stock_count is not None:
            self.stock_count = line.stock_count
        if line.is_column and not self.whole_deck:
            self._filling = None
            if not line.groups:
                self.rows.append([])
        for group in line.groups:
            self._add_group(group)
        if line.picture_columns and self._filling is None:
            self.picture.append(line)

    def _add_group(self, group: Segment) -> None:
        if group.label is Pile.TABLEAU and Pile.TABLEAU not in self.labels and not self.whole_deck:
            self._begin_tableau()
        self.labels += [group.label] if group.label else []
        self._filling = group.label or self._continued_pile(group)
        if self._filling not in (None, Pile.TABLEAU):
            self.piles.setdefault(self._filling, []).extend(group.tokens)
        elif group.tokens:
            self.rows.append(group.tokens)

    def _begin_tableau(self) -> None:
        """The label settles what the rows above it were."""
        if self.picture and len(self.picture) == len(self.rows):
            # The same cards follow, in spot order.
            self.illustration = [token for row in self.rows for token in row]
            self.rows, self.picture = [], []
        elif self.labels and self.labels[-1] in (Pile.STOCK, Pile.GONE):
            self.piles[self.labels[-1]] += [token for row in self.rows for token in row]
            self.rows = []

    def _continued_pile(self, group: Segment) -> Pile | None:
        """The pile that cards with no label of their own belong to; None for the rows."""
        if self._filling is None or self._filling is Pile.TABLEAU:
            return None
        count = len(self.piles[self._filling])
        if self._filling is Pile.WASTE:
            if not count:
                return Pile.WASTE if len(group.tokens) == 1 else None
            return Pile.STOCK if self.rows and Pile.STOCK not in self.piles else None
        if self.rows:
            return self._filling
        if self.whole_deck:
            return None if count in _WHOLE_STOCKS else self._filling
        is_counted = self._filling is Pile.STOCK and self.stock_count is not None
        return None if count or is_counted else self._filling


# --- Tell the waste card from the stock, with labels or without.


USE_LABELS = "put Waste: and Stock: in front of those cards"


def labelled_piles(
    board: TypedBoard, variant: Variant, expected: Expected
) -> tuple[list[Tokens], Tokens, Tokens]:
    """The tableau's rows, the waste card and the stock, if the board is of this game."""
    rows, waste, stock = board.rows, board.pile(Pile.WASTE), _stock(board)
    if expected.options.stock_reversed:
        stock = stock[::-1]
    if not waste and variant.has_first_waste:
        whole_stocks = (variant.stock_size, variant.deck.left_for_stock(variant.layout))
        if rows and len(rows[-1]) == 1 and sum(board.lengths) == variant.layout.size + 1:
            rows, waste = rows[:-1], rows[-1]
        elif len(stock) - 1 in whole_stocks:
            waste, stock = stock[:1], stock[1:]
    return rows, waste, stock


def _stock(board: TypedBoard) -> Tokens:
    cards, count = board.pile(Pile.STOCK), board.stock_count
    if count is None or count == len(cards):
        return cards
    if cards:
        raise TripeaksError(f"the stock is said to have {count} cards, but {len(cards)} follow")
    return [Token(UNSEEN, board.lines[-1].number, UNSEEN)] * count


def split_pile(
    rows: list[Tokens], board: TypedBoard, variant: Variant, expected: Expected
) -> tuple[Tokens, Tokens]:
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


# --- Find the spots of a half-played picture from where its cards are drawn.


_HALF_CARD = 3  # columns, in TriPeaks and Golf


def pictured_tableaux(board: TypedBoard, layout: Layout) -> list[Tokens]:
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


# --- Lines that could be read as a valid board, but are likelier to mean another.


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


# --- The forms that a board is typed in. To read another, write a recogniser and list it in FORMS.
#
# A recogniser gives the board's Piles, or None if the board is not in its form. It raises an error
# if the board is in its form but wrong, or could be read in two ways.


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
            check_tableau_lines(board, tuple(map(len, rows)), expected)
            tableau = _tableau(_joined(rows), variant, expected)
            return Piles(_shown(variant, expected), tableau, waste, stock)
    raise wrong_piles(board, expected)


def shape_then_pile(board: TypedBoard, expected: Expected) -> Piles | None:
    """A row or a column to a line, then the waste card and the stock, with no labels."""
    lengths = board.lengths
    for variant, shape in ((v, shape) for v in expected.variants for shape in shapes_of(v)):
        height = len(shape.lines)
        if lengths[:height] != shape.lengths:
            check_tableau_is_first(lengths, shape.lengths, expected)
        elif not is_folded_by_chance(board, shape, expected):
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
                check_tableau_is_first(lengths, (variant.layout.size,), expected)
        elif len(lengths) > 1 and (board.size == DECK_SIZE or expected.could_be(variant)):
            waste, stock = split_pile(board.rows[1:], board, variant, expected)
            if len(lengths) == 2 or (len(lengths) == 3 and 1 in lengths):
                tableau = _tableau(board.rows[0], variant, expected)
                return Piles(variant.name, tableau, waste, stock)
    return None


def deal_line(board: TypedBoard, expected: Expected) -> Piles:
    """The cards in the order of the deal line, wherever its lines break."""
    variant, cards = expected.variant, _joined(board.rows)
    note = check_deal_lines(board, expected)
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


def _joined(rows: list[Tokens]) -> Tokens:
    return list(chain(*rows))


def _shown(variant: Variant, expected: Expected) -> str | None:
    return variant.name if expected.guessing else None


def _padded(rows: list[Tokens], shape: Shape) -> Tokens:
    """With gaps at the ends of short lines, and for lines left out."""
    gap, lines = Token(GAP, 0, GAP), zip(chain(rows, [[]] * len(shape.lines)), shape.lengths)  # noqa: B905
    return _joined([row + [gap] * (length - len(row)) for row, length in lines])


def _tableau(
    cards: Tokens, variant: Variant, expected: Expected, shape: Shape | None = None
) -> Tokens:
    """In spot order. The flag speaks only where the lengths of the lines do not."""
    upside_down = open_row_first(variant.layout)
    if expected.options.open_row_first and (not shape or shape.lengths == upside_down.lengths):
        shape = upside_down
    return shape.arranged(cards) if shape else cards
