"""Read boards from JSON and JSON Lines.

The input may be our own exports, the states that `play --json` prints, lists of deals, or the
boards of the solver Solvitaire.

Each board is converted to the text that a person would type for it, and is then read by the parser
for typed boards, so that both kinds of input get the same checks.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.formats.stream import numbered_lines
from tripeaks_cli.game.cards import MAX_STOCK, NUMBERED_RANKS
from tripeaks_cli.store.cells import column_name, parse_record
from tripeaks_cli.store.columns import CONSTANTS, DATE
from tripeaks_cli.typed.games import Games
from tripeaks_cli.typed.lex import GAP, MAX_TYPED, UNSEEN, has_suit, names_in, split_words
from tripeaks_cli.typed.resolve import Entry, read_deal
from tripeaks_cli.typed.split import MAX_LINE
from tripeaks_cli.wording import listed, quoted

# --- Decoding one value at a time, so that memory use does not grow with the text


# The most characters in one JSON value. Decoding can take 80 bytes of memory for each character.
MAX_VALUE = 2_000_000
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


class TooLongError(TripeaksError):
    """A value is longer than MAX_VALUE. It has not been consumed, so it can be read in parts."""


class JsonText:
    """An incremental JSON reader that keeps only a sliding window of its text in memory.

    The text is `start`, which begins on line `line_number`, followed by whatever `rest` holds.
    """

    def __init__(self, line_number: int, start: str, rest: TextIO | None = None) -> None:
        self.length = len(start)  # the number of characters read so far
        self._text = start  # the window
        self._rest = rest  # None once all the text has been read
        self._at = 0  # the index in the window of the next character to consume
        self._counted_to = 0  # the index up to which line breaks have been counted
        self._line_number = line_number  # the line that `_text[_counted_to]` is on
        self._column = 0  # the column that `_text[0]` is in

    @property
    def line_number(self) -> int:
        """Return the number of the line that the next character is on."""
        self._line_number += self._text.count("\n", self._counted_to, self._at)
        self._counted_to = self._at
        return self._line_number

    def peek(self) -> str:
        """Skip white space, and return the next character without consuming it ("" at the end)."""
        while True:
            self._fill()
            spaces = _SPACE.match(self._text, self._at)
            self._at = spaces.end() if spaces else self._at
            if self._at < len(self._text) or self._rest is None:
                self._fill()
                return self._text[self._at : self._at + 1]

    def starts_with(self, pattern: re.Pattern[str]) -> bool:
        return bool(self.peek() and pattern.match(self._text, self._at))

    def value(self) -> Any:
        """Decode and consume the next value."""
        self.peek()
        try:
            value, end = _DECODER.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            # The error may only mean that the value runs past the end of the window.
            is_cut_off = error.pos - self._at > MAX_VALUE or error.msg.startswith("Unterminated")
            if not (is_cut_off and self._rest):
                raise self._invalid(error.msg, error.pos) from None
            end = len(self._text)
        except (ValueError, RecursionError):
            raise TripeaksError(f"line {self.line_number}: this JSON holds no board") from None
        if end - self._at > MAX_VALUE:
            raise TooLongError(
                f"line {self.line_number}: this JSON value is over 2 MB, so it cannot be a board"
            )
        self._at = end
        return value

    def items(self) -> Iterator[int]:
        """Yield 1, 2, 3 and so on for the items of a list. The caller must consume each item."""
        return self._elements("[", "]")

    def keys(self) -> Iterator[str]:
        """Yield the keys of an object. The caller must consume the value of each key."""
        for _ in self._elements("{", "}"):
            if self.peek() != '"':
                raise self._invalid("Expecting a name in double quotes", self._at)
            key = self.value()
            self._take(":")
            yield key

    def _elements(self, opening: str, closing: str) -> Iterator[int]:
        self._take(opening)
        if self.peek() == closing:
            self._take(closing)
            return
        count = 0
        while True:
            count += 1
            yield count
            if self._take(",", closing) == closing:
                return

    def _take(self, *allowed: str) -> str:
        """Consume and return the next character, which must be one of `allowed`."""
        if (character := self.peek()) not in allowed:
            raise self._invalid(f"Expecting {' or '.join(map(repr, allowed))}", self._at)
        self._at += 1
        return character

    def _fill(self) -> None:
        """Slide the window until more than MAX_VALUE characters lie ahead, or the text ends."""
        while self._rest is not None and len(self._text) - self._at <= MAX_VALUE + 100:
            more = self._rest.read(MAX_VALUE // 2)
            # Record the line and column before dropping the text that has been consumed.
            self._column = self._column_of(self._at)
            self._line_number = self.line_number
            self._text = self._text[self._at :] + more
            self._at = self._counted_to = 0
            self.length += len(more)
            if len(more) < MAX_VALUE // 2:
                self._rest = None

    def _column_of(self, at: int) -> int:
        line_start = self._text.rfind("\n", 0, at) + 1
        return at - line_start + (0 if line_start else self._column)

    def _invalid(self, why: str, at: int) -> TripeaksError:
        line_number = self.line_number + self._text.count("\n", self._at, at)
        place = f"line {line_number}, column {self._column_of(at) + 1}"
        return TripeaksError(f"{place}: this is not valid JSON ({why})")


# --- Converting one object to the text that a person would type for the same board


_LONGEST_CARD = 12  # in characters; a longer string is read as a whole deal
# Matches the size of a stock: `23`, or `23.0` after another program has saved it as a float.
_COUNT = re.compile(r"\d{1,3}(\.0)?", re.ASCII)
_PILES = ("tableau", "waste", "stock", "gone", "remembered")
_CARD_IS_TEXT = 'where a card is text such as "7H"'


def is_card_list(value: Any) -> bool:
    """Return whether a value is a non-empty list whose items are each null or a short string."""
    return bool(value) and isinstance(value, list) and all(map(_is_card, value))


def _is_card(value: Any) -> bool:
    return value is None or (isinstance(value, str) and len(value) <= _LONGEST_CARD)


def typed_form(members: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Return an object's board as typed text, and those of its members that are known columns."""
    if "tableau piles" in members:
        return _solvitaire_text(members), {}
    record = {name: cell for key, cell in members.items() if (name := column_name(key))}
    deal = record.pop("deal", None)
    if isinstance(deal, str) and "gone" not in members:
        return deal, record
    piles = {key.lower(): value for key, value in members.items() if key.lower() in _PILES}
    if isinstance(deal, str) or is_card_list(deal):
        return _with_gone(_as_text("deal", deal), piles), record
    if deal is None and "tableau" in piles:
        # Keep only the board's number and settings, such as its game. Other columns, such as the
        # `solvable` that a hint adds, describe one moment of play and not the board.
        kept = {
            name: value
            for name, value in record.items()
            if name in CONSTANTS or (name == "number" and value)
        }
        return _labelled_text(piles), kept
    raise TripeaksError(
        'expected a deal, or an object with a "deal" or with "tableau", "waste" and "stock", '
        + _CARD_IS_TEXT
    )


def _unread_piles(members: dict[str, Any]) -> str:
    """Return a message if a needed key is missing and an unknown key holds cards, or else ""."""
    if "deal" in members:
        return ""
    if "tableau piles" in members:
        needed = ["tableau piles", "hole", "stock"]
    else:
        needed = ["tableau", "waste", "stock"]
    keys = {key.lower() for key in members}
    if "deal" in keys or keys.issuperset(needed):
        return ""
    unread = [
        json.dumps(key[:40], ensure_ascii=False)
        for key, value in members.items()
        if key.lower() not in (*needed, *_PILES) and _has_cards(value)
    ]
    if not unread:
        return ""
    known = listed(list(map(json.dumps, needed)))
    return f"the cards under {listed(unread)} are not read, because the keys for cards are {known}"


def _has_cards(value: Any) -> bool:
    """Return whether a value is one card or several, as text or in lists."""
    try:
        words = split_words(_as_text("", value)[:MAX_TYPED])
    except (TripeaksError, RecursionError):
        return False
    return bool(words) and all(any(map(has_suit, names_in(word))) for word in words)


def _as_text(key: str, value: Any) -> str:
    """Return a card, a list of cards or a list of rows as text. Null is a card that is gone."""
    if value is None:
        return GAP
    if isinstance(value, str) and (key == "deal" or "\n" not in value):
        return value or GAP
    if type(value) is int:
        return str(value)
    if isinstance(value, list):
        is_rows = all(isinstance(row, list) for row in value)
        cards = [card for row in value for card in row] if is_rows else value
        separator = "\n" if is_rows else " "
        if all(_is_card(card) or type(card) is int for card in cards):
            return separator.join(_as_text(key, part) for part in value)
    raise TripeaksError(f'"{key}" must be a card or a list of cards, {_CARD_IS_TEXT}')


def _with_gone(deal: str, piles: dict[str, Any]) -> str:
    """Return the text of a deal, with a `Gone:` line if the object's `gone` applies to it.

    `gone` belongs with `tableau`, `waste` and `stock`, which may show a later point in play than
    `deal` does. So it is added only if those piles are absent, or hold the same cards as the deal.
    """
    if not is_card_list(piles.get("gone")):
        return deal
    shown = [_as_text(key, piles[key]) for key in ("tableau", "waste", "stock") if piles.get(key)]
    matches_deal = not shown or " ".join(shown).split() == deal.split()
    return f"{deal}\nGone: {_as_text('gone', piles['gone'])}" if matches_deal else deal


def _labelled_text(piles: dict[str, Any]) -> str:
    """Return the piles of an object as lines labelled `Tableau:`, `Waste:` and so on."""
    tableau, stock = piles["tableau"], piles.get("stock")
    # A string such as "7" could be a rank, so it is a count only in a state from `play --json`.
    is_state = "remembered" in piles or "gone" in piles
    if _COUNT.fullmatch(str(stock)) and (is_state or not isinstance(stock, str)):
        stock = int(float(str(stock)))
    is_counted = type(stock) is int
    if type(stock) is int:
        if not 0 <= stock <= MAX_STOCK:
            raise TripeaksError(f'"stock" must be a list of cards, or a count up to {MAX_STOCK}')
        stock = [UNSEEN] * stock
        if isinstance(tableau, list) and isinstance(piles.get("remembered"), dict):
            tableau, stock = _with_remembered(tableau, stock, piles["remembered"])
    lines = [f"Tableau: {_as_text('tableau', tableau)}"]
    if "waste" in piles:
        lines.append(f"Waste: {_as_text('waste', piles['waste']) or GAP}")
    if "stock" in piles:
        # A stock of one card is given an explicit size, because `Stock: 7` could mean seven cards.
        count = "1 cards: " if isinstance(stock, list) and len(stock) == 1 else ""
        lines.append(f"Stock: {count}{_as_text('stock', stock) or GAP}")
    if is_counted or "gone" in piles:
        lines.append(f"Gone: {_as_text('gone', piles.get('gone'))}")
    return "\n".join(lines)


def _with_remembered(
    tableau: list[Any], stock: list[Any], remembered: dict[str, Any]
) -> tuple[list[Any], list[Any]]:
    """Return the tableau and the stock, with the cards in `remembered` filled in.

    `remembered` comes from `play --json`. It holds the cards that were seen during play, and that
    an undo has hidden again. Its keys are their indexes in the deal line. Any of these cards that
    belong to the stock are the next ones to be drawn.
    """
    if not all(key.isdecimal() and len(key) <= 3 for key in remembered):
        raise TripeaksError('the keys of "remembered" must be indexes in the deal line')
    cards = {int(place): card for place, card in remembered.items()}
    drawn_next = [cards[place] for place in sorted(cards) if place >= len(tableau)]
    tableau = [cards.get(spot, card) for spot, card in enumerate(tableau)]
    return tableau, (drawn_next + stock)[: len(stock)]


def _solvitaire_text(board: dict[str, Any]) -> str:
    """Return a Solvitaire board as typed text. Solvitaire draws from the end of its stock list."""
    piles = board["tableau piles"]
    stock = board.get("stock", [])
    hole = board.get("hole")
    waste = [hole] if hole else []
    if not isinstance(piles, list) or not all(
        cards == [] or (is_card_list(cards) and all(cards)) for cards in [*piles, stock, waste]
    ):
        raise TripeaksError(
            'a Solvitaire board has "tableau piles" and "stock" as lists, and a "hole" card, '
            + _CARD_IS_TEXT
        )

    def spelt(cards: list[str]) -> str:
        return " ".join(NUMBERED_RANKS.get(card[:-1], card[:-1]) + card[-1:] for card in cards)

    lines = [f"Waste: {spelt(waste) or GAP}", *(f": {spelt(pile)}" for pile in piles)]
    if "stock" in board:
        lines.append(f"Stock: {spelt(stock[::-1]) or GAP}")
    return "\n".join(lines)


# --- Finding the boards in a document


MAX_DOCUMENT = 100_000_000  # characters
_MAX_EMPTY_LISTS = 10_000
# Matches the start of JSON, such as `{`, `[{` or `["7H"`, but not a typed row such as `[7H] [8S]`.
_START = re.compile(r'\s*(\{|\[\s*($|[\[{"\]]|null\b))')
# Matches the start of a list of single cards, such as `["7H"` or `[null`, which is one board.
_LIST_OF_CARDS = re.compile(r'\[\s*(?:"[^"]{0,12}"|null)')


def starts_json(line: str) -> bool:
    return bool(_START.match(line))


def read_json(
    line_number: int, first_line: str, text: TextIO, size: int | None, games: Games
) -> Iterator[Entry]:
    """Yield an entry for each board in JSON or JSON Lines.

    `first_line` has already been read from `text`, where it is line `line_number`. `size` is
    the approximate length of the text in characters, or None for a pipe.
    """
    boards = _JsonBoards(games)
    if len(first_line) <= MAX_LINE and _is_whole_board(first_line):
        yield from boards.in_line(line_number, first_line)
        for later_number, line in numbered_lines(text, line_number + 1):
            yield from boards.in_line(later_number, line)
        return
    document = JsonText(line_number, first_line, text)
    _check_length(size or 0)
    for entry in boards.in_text(document):
        _check_length(document.length)
        yield entry


def _check_length(length: int) -> None:
    if length > MAX_DOCUMENT:
        raise TripeaksError(
            "a single JSON document over 100 MB is not read: "
            "use JSON Lines, with one board a line (export --format jsonl)"
        )


def _is_whole_board(line: str) -> bool:
    """Return whether a line is a complete object or list of cards, as in JSON Lines."""
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict) or is_card_list(value)


class _JsonBoards:
    """Finds the boards in JSON: single boards, lists of them, and lists under the key `boards`."""

    def __init__(self, games: Games) -> None:
        self._games = games
        self._empty_lists = 0

    def in_line(self, line_number: int, line: str) -> Iterator[Entry]:
        """Return the boards in one line of JSON Lines."""
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            # The line may hold several values, which `JsonText` can read. If the line is invalid,
            # `JsonText` reports the column of the mistake.
            return self.in_text(JsonText(line_number, line))
        return self._in_value(line_number, value)

    def in_text(self, text: JsonText) -> Iterator[Entry]:
        """Yield the boards in all the values of a text."""
        while first := text.peek():
            if first == "[" and not text.starts_with(_LIST_OF_CARDS):
                yield from self._in_list(text)
                continue
            line_number = text.line_number
            try:
                value = text.value()
            except TooLongError as error:
                if first != "{":
                    raise
                yield from self._in_long_object(text, error)
            else:
                yield from self._in_value(line_number, value)

    def _in_list(self, text: JsonText) -> Iterator[Entry]:
        """Yield the boards in a list, decoding one item at a time."""
        count = 0
        for count in text.items():
            if text.peek() == "{":
                yield from self._in_value(text.line_number, text.value())
            else:
                yield self._item(count, text.line_number, text.value())
        if not count:
            self._skip_empty_list(text.line_number)

    def _in_long_object(self, text: JsonText, too_long: TooLongError) -> Iterator[Entry]:
        """Yield the boards listed under `boards` in an object that is too long to decode at once.

        Raise `too_long` if the object has no such list, or looks like a single board.
        """
        line_number = text.line_number
        has_boards = False
        for count, key in enumerate(text.keys()):
            if key == "boards" and text.peek() == "[" and not has_boards:
                has_boards = True
                yield from self._in_list(text)
            elif count > 100 or (column_name(key) and not has_boards):
                raise too_long
            else:
                _check_not_shared(line_number, [key])
                text.value()
        if not has_boards:
            raise too_long

    def _in_value(self, line_number: int, value: Any) -> Iterator[Entry]:
        """Yield the boards in a value that has already been decoded."""
        if isinstance(value, dict) and isinstance(value.get("boards"), list):
            _check_not_shared(line_number, list(value))
            value = value["boards"]
        if not isinstance(value, list) or is_card_list(value):
            yield self._entry(line_number, value)
        elif value:
            for count, item in enumerate(value, 1):
                yield self._item(count, line_number, item)
        else:
            self._skip_empty_list(line_number)

    def _skip_empty_list(self, line_number: int) -> None:
        """Count an empty list, and raise an error once there have been too many."""
        self._empty_lists += 1
        if self._empty_lists > _MAX_EMPTY_LISTS:
            raise TripeaksError(
                f"line {line_number}: there are over {_MAX_EMPTY_LISTS:,} empty lists"
            )

    def _item(self, count: int, line_number: int, value: Any) -> Entry:
        with located(f"item {count} of the list"):
            return self._entry(line_number, value)

    def _entry(self, line_number: int, value: Any) -> Entry:
        members = value if isinstance(value, dict) else {"deal": value}
        unread = _unread_piles(members)
        try:
            with located(f"line {line_number}"):
                typed, record = typed_form(members)
                stated, fields = parse_record(record)
            if DATE in members:
                fields[DATE] = _as_date_text(members[DATE])
            entry = read_deal(line_number, typed, stated, self._games)._replace(fields=fields)
        except TripeaksError:
            if unread:  # The cards that were not read are the likely cause of the error.
                raise TripeaksError(f"line {line_number}: {unread}") from None
            raise
        return entry.with_note(unread) if unread else entry


def _as_date_text(value: Any) -> str:
    """Return the value of `date` as text. It is checked only where it is used."""
    return value if isinstance(value, str) else quoted(value)


def _check_not_shared(line_number: int, keys: list[str]) -> None:
    """Refuse a key such as `game` next to the key `boards`, because it would be ignored."""
    if shared := [name for key in keys if (name := column_name(key))]:
        raise TripeaksError(
            f"line {line_number}: {shared[0]} is given beside the list of boards, where it would "
            "be ignored. Put it in each board instead"
        )
