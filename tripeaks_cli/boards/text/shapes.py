"""From the lines of one typed board to deal-line order, by their labels and their lengths."""

from dataclasses import dataclass, field
from itertools import accumulate, chain

from tripeaks_cli.boards.text.entry import Entry
from tripeaks_cli.boards.text.tokens import Token, check_one_notation, to_deck
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.cards import DECK_SIZE

Rows = list[list[Token]]

_PEAKS_FIRST, _BASE_FIRST, _GOLF_ROWS, _GOLF_COLUMNS = (
    (3, 6, 9, 10),
    (10, 9, 6, 3),
    (7,) * 5,
    (5,) * 7,
)
_SHAPES = (_PEAKS_FIRST, _BASE_FIRST, _GOLF_ROWS, _GOLF_COLUMNS)
_GAME_BY_SIZE = {28: "tripeaks", 35: "golf"}
_STOCK_SIZES = [23, 16]
_LONGEST_ROW = max(_PEAKS_FIRST)
_ADVICE = "put Waste: and Stock: in front of those cards"


@dataclass
class TypedBoard:
    """The cards of one board, gathered a line at a time."""

    rows: Rows = field(default_factory=list)  # the lines with no label
    labelled: dict[str, list[Token]] = field(default_factory=dict)  # "waste" and "stock"
    tokens: list[Token] = field(default_factory=list)  # all of them, as typed
    row_numbers: list[int] = field(default_factory=list)  # of headings such as "Row 2:"
    _label: str | None = None

    def add(self, label: str | None, tokens: list[Token]) -> None:
        self.tokens += tokens
        self._label = label or self._continued_label()
        if self._label in ("waste", "stock"):
            self.labelled.setdefault(self._label, []).extend(tokens)
        elif tokens:
            self.rows.append(tokens)

    def _continued_label(self) -> str | None:
        """The part that a line with no label of its own belongs to."""
        if self._label not in self.labelled or self._label is None:
            return None
        count = len(self.labelled[self._label])
        if self._label == "waste":
            if not count:
                return "waste"
            return "stock" if self.rows and "stock" not in self.labelled else None
        return "stock" if self.rows or count not in _STOCK_SIZES else None

    def entry(self) -> Entry:
        check_one_notation(self.tokens)
        first, last = self.tokens[0].line, self.tokens[-1].line
        with located(f"line {first}" if first == last else f"lines {first}-{last}"):
            # Checked as typed, so that a message counts the cards as the typist would.
            deck, made_up, note = to_deck([token.name for token in self.tokens])
            game, ordered = self._by_labels() if self.labelled else _by_lengths(self.rows)
            if game == "golf" and self.row_numbers != sorted(self.row_numbers):
                raise TripeaksError(
                    "the rows are not numbered in order: type the most buried first, as row 1"
                )
            if not game and not _reads_in_order(self.rows):
                note = note or "the lines have no board's shape, so they were read as one deal line"
            if ordered != self.tokens:
                deck = to_deck([token.name for token in ordered])[0]
        return Entry(first, deck, {"game": game} if game else {}, {}, made_up, note)

    def _by_labels(self) -> tuple[str, list[Token]]:
        rows, waste, stock = self.rows, self.labelled.get("waste"), self.labelled.get("stock", [])
        if not waste and rows and len(rows[-1]) == 1 and len(stock) in _STOCK_SIZES:
            rows, waste = rows[:-1], rows[-1]
        elif not waste and len(stock) - 1 in _STOCK_SIZES:
            waste, stock = stock[:1], stock[1:]
        size = sum(map(len, rows))
        if not waste or len(waste) != 1 or size not in _GAME_BY_SIZE:
            raise TripeaksError(
                f"tableau, waste and stock have {size}, {len(waste or ())} and {len(stock)} cards, "
                "but TriPeaks has 28, 1 and 23, and Golf 35, 1 and 16"
            )
        _refuse_near_miss(rows)
        if _lengths(rows) not in _SHAPES and not _reads_in_order(rows):
            raise TripeaksError(
                f"the tableau's lines have {_counts(_lengths(rows))} cards: type TriPeaks in rows "
                f"of {_counts(_PEAKS_FIRST)}, and Golf in 5 rows of 7 or 7 columns of 5"
            )
        return _GAME_BY_SIZE[size], _tableau(rows) + waste + stock


def _lengths(rows: Rows) -> tuple[int, ...]:
    return tuple(map(len, rows))


def _tableau(rows: Rows) -> list[Token]:
    if _lengths(rows) == _BASE_FIRST:
        return list(chain(*reversed(rows)))
    if _lengths(rows) == _GOLF_COLUMNS:
        return list(chain(*zip(*rows, strict=True)))
    return list(chain(*rows))


def _by_lengths(rows: Rows) -> tuple[str | None, list[Token]]:
    lengths = _lengths(rows)
    for shape in (*_SHAPES, *((size,) for size in _GAME_BY_SIZE)):
        stock_size = DECK_SIZE - sum(shape) - 1
        rest = lengths[len(shape) :]
        if lengths[: len(shape)] == shape:
            # One long line, folded every so many cards, has the same lengths by chance.
            folded = len(rest) > 1 and len(set(lengths[:-1])) == 1
            if folded and shape == _GOLF_COLUMNS:
                raise TripeaksError(
                    "these lines of 5 may be Golf's columns or one deal line folded: "
                    f"{_ADVICE}, or join the lines"
                )
            if not folded and rest[0] > 1 and rest[-1] == 1:
                raise TripeaksError(f"the last card may be the waste or end the stock: {_ADVICE}")
            if not folded and (len(shape) > 1 or rest in ((1, stock_size), (stock_size + 1,))):
                tableau = _tableau(rows[: len(shape)])
                return _GAME_BY_SIZE[sum(shape)], tableau + list(chain(*rows[len(shape) :]))
        elif (len(shape) > 1 or len(lengths) <= 3) and any(
            lengths[at : at + len(shape)] == shape for at in range(1, len(lengths))
        ):
            raise TripeaksError(f"the waste or stock seems to come before the tableau: {_ADVICE}")
    _refuse_near_miss(rows)
    return None, list(chain(*rows))


def _reads_in_order(rows: Rows) -> bool:
    """Whether these are one line folded, or TriPeaks' rows from the top, joined or broken."""
    *full, last = _lengths(rows)
    if not full or last <= max(full) <= min(full) + (min(full) > _LONGEST_ROW):
        return True
    ends, row_ends = set(accumulate(_lengths(rows))), set(accumulate(_PEAKS_FIRST))
    return ends <= row_ends or ends >= row_ends


def _refuse_near_miss(rows: Rows) -> None:
    """A slipped card or a broken line must not turn a board into another, valid deal."""
    lengths = _lengths(rows)
    ends = list(accumulate(lengths))
    for shape in (_BASE_FIRST, _GOLF_COLUMNS):
        wanted = list(accumulate(shape))
        slipped = len(ends) >= len(shape) and all(
            abs(end - right) <= 1 for end, right in zip(ends, wanted, strict=False)
        )
        broken = set(wanted) <= set(ends) and max(lengths) > 1
        if lengths[: len(shape)] != shape and (slipped or broken):
            raise TripeaksError(
                f"the lines have {_counts(lengths)} cards, which is nearly {_counts(shape)}: "
                "is a card on the wrong line?"
            )


def _counts(lengths: tuple[int, ...]) -> str:
    return ", ".join(map(str, lengths))
