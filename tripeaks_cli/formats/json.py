"""JSON and JSON Lines: our exports and states of play, lists of deals, and Solvitaire's boards."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.formats.stream import numbered_lines
from tripeaks_cli.game.cards import MAX_STOCK, NUMBERED_RANKS
from tripeaks_cli.store.cells import column_name, parse_record
from tripeaks_cli.store.columns import CONSTANTS
from tripeaks_cli.typed.games import Games
from tripeaks_cli.typed.lex import GAP, MAX_TYPED, UNSEEN, has_suit, names_in, split_words
from tripeaks_cli.typed.resolve import Entry, read_deal
from tripeaks_cli.typed.split import MAX_LINE
from tripeaks_cli.wording import listed

# --- Values one at a time, so that memory does not grow with the text


MAX_VALUE = 2_000_000  # characters. Decoded, a value can take eighty times its length.
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


class TooLongError(TripeaksError):
    """A value is over MAX_VALUE. Nothing has been consumed."""


class JsonText:
    """A window on the text, which is `start` and then whatever `rest` holds."""

    def __init__(self, line: int, start: str, rest: TextIO | None = None) -> None:
        self.length = len(start)  # read so far
        self._text, self._rest, self._at = start, rest, 0
        self._line, self._counted = line, 0  # the line that `_text[_counted]` is on
        self._column = 0  # of `_text[0]`

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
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
        self.peek()
        try:
            value, end = _DECODER.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            is_cut_off = error.pos - self._at > MAX_VALUE or error.msg.startswith("Unterminated")
            if not (is_cut_off and self._rest):
                raise self._invalid(error.msg, error.pos) from None
            end = len(self._text)
        except (ValueError, RecursionError):
            raise TripeaksError(f"line {self.line}: this JSON holds no board") from None
        if end - self._at > MAX_VALUE:
            raise TooLongError(f"line {self.line}: this JSON value is over 2 MB, so it is no board")
        self._at = end
        return value

    def items(self) -> Iterator[int]:
        """Step through a list. The caller reads each item as its count is given."""
        return self._elements("[", "]")

    def keys(self) -> Iterator[str]:
        """Step through an object. The caller reads each value as its key is given."""
        for _ in self._elements("{", "}"):
            if self.peek() != '"':
                raise self._invalid("Expecting a name in double quotes", self._at)
            key = self.value()
            self._take(":")
            yield key

    def _elements(self, opening: str, closing: str) -> Iterator[int]:
        self._take(opening)
        count, more = 0, self.peek() != closing or not self._take(closing)
        while more:
            yield (count := count + 1)
            more = self._take(",", closing) == ","

    def _take(self, *allowed: str) -> str:
        if (character := self.peek()) not in allowed:
            raise self._invalid(f"Expecting {' or '.join(map(repr, allowed))}", self._at)
        self._at += 1
        return character

    def _fill(self) -> None:
        """Keep more than MAX_VALUE ahead, until the end."""
        while self._rest is not None and len(self._text) - self._at <= MAX_VALUE + 100:
            more = self._rest.read(MAX_VALUE // 2)
            self._column, self._line = self._column_of(self._at), self.line
            self._text, self._at, self._counted = self._text[self._at :] + more, 0, 0
            self.length += len(more)
            if len(more) < MAX_VALUE // 2:
                self._rest = None

    def _column_of(self, at: int) -> int:
        line_start = self._text.rfind("\n", 0, at) + 1
        return at - line_start + (0 if line_start else self._column)

    def _invalid(self, why: str, at: int) -> TripeaksError:
        line = self.line + self._text.count("\n", self._at, at)
        place = f"line {line}, column {self._column_of(at) + 1}"
        return TripeaksError(f"{place}: this is not valid JSON ({why})")


# --- One object, as the text that a person would type for the same board


_LONGEST_CARD = 12  # characters: more is a deal
_COUNT = re.compile(r"\d{1,3}(\.0)?", re.ASCII)  # as other programs may save one again
_PILES = ("tableau", "waste", "stock", "gone", "remembered")
_CARD_IS_TEXT = 'where a card is text such as "7H"'


def is_card_list(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(map(_is_card, value))


def _is_card(value: Any) -> bool:
    return value is None or (isinstance(value, str) and len(value) <= _LONGEST_CARD)


def typed_form(members: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The board as text, and the members that are columns."""
    if "tableau piles" in members:
        return _solvitaire(members), {}
    record = {name: cell for key, cell in members.items() if (name := column_name(key))}
    deal = record.pop("deal", None)
    if isinstance(deal, str) and "gone" not in members:
        return deal, record
    piles = {key.lower(): value for key, value in members.items() if key.lower() in _PILES}
    if isinstance(deal, str) or is_card_list(deal):
        return _with_gone(_spelt("deal", deal), piles), record
    if deal is None and "tableau" in piles:
        # The rest, such as `solvable` after a hint, speaks of one moment of play.
        kept = {n: v for n, v in record.items() if n in CONSTANTS or (n == "number" and v)}
        return _labelled(piles), kept
    raise TripeaksError(
        'expected a deal, or an object with a "deal" or with "tableau", "waste" and "stock", '
        + _CARD_IS_TEXT
    )


def _unread_piles(members: dict[str, Any]) -> str:
    """Return a message if a pile is missing while an unknown key holds cards, or else ""."""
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
        words = split_words(_spelt("", value)[:MAX_TYPED])
    except (TripeaksError, RecursionError):
        return False
    return bool(words) and all(any(map(has_suit, names_in(word))) for word in words)


def _spelt(key: str, value: Any) -> str:
    """A card, a list of them, or a list of rows. Null is a card that is gone."""
    if value is None:
        return GAP
    if isinstance(value, str) and (key == "deal" or "\n" not in value):
        return value or GAP
    if type(value) is int:
        return str(value)
    if isinstance(value, list):
        between = "\n" if all(isinstance(row, list) for row in value) else " "
        cards = [card for row in value for card in row] if between == "\n" else value
        if all(_is_card(card) or type(card) is int for card in cards):
            return between.join(_spelt(key, part) for part in value)
    raise TripeaksError(f'"{key}" must be a card or a list of cards, {_CARD_IS_TEXT}')


def _with_gone(deal: str, piles: dict[str, Any]) -> str:
    """`gone` goes with the piles, which may be further on in play than the deal is."""
    if not is_card_list(piles.get("gone")):
        return deal
    on_table = [_spelt(key, piles[key]) for key in ("tableau", "waste", "stock") if piles.get(key)]
    is_of_deal = not on_table or " ".join(on_table).split() == deal.split()
    return f"{deal}\nGone: {_spelt('gone', piles['gone'])}" if is_of_deal else deal


def _labelled(piles: dict[str, Any]) -> str:
    tableau, stock = piles["tableau"], piles.get("stock")
    is_state = "remembered" in piles or "gone" in piles
    if _COUNT.fullmatch(str(stock)) and (is_state or not isinstance(stock, str)):
        stock = int(float(str(stock)))
    if is_counted := type(stock) is int:
        if not 0 <= stock <= MAX_STOCK:
            raise TripeaksError(f'"stock" must be a list of cards, or a count up to {MAX_STOCK}')
        stock = [UNSEEN] * stock
        if isinstance(tableau, list) and isinstance(piles.get("remembered"), dict):
            tableau, stock = _with_remembered(tableau, stock, piles["remembered"])
    lines = [f"Tableau: {_spelt('tableau', tableau)}"]
    if "waste" in piles:
        lines.append(f"Waste: {_spelt('waste', piles['waste']) or GAP}")
    count = f"{len(stock)} cards: " if isinstance(stock, list) and len(stock) == 1 else ""
    if "stock" in piles:
        lines.append(f"Stock: {count}{_spelt('stock', stock) or GAP}")
    if is_counted or "gone" in piles:
        lines.append(f"Gone: {_spelt('gone', piles.get('gone'))}")
    return "\n".join(lines)


def _with_remembered(
    tableau: list[Any], stock: list[Any], remembered: dict[str, Any]
) -> tuple[list[Any], list[Any]]:
    """Cards seen before an undo, by their place in the deal line. Those of the stock come next."""
    if not all(key.isdecimal() and len(key) <= 3 for key in remembered):
        raise TripeaksError('"remembered" must give cards by their places')
    cards = {int(place): card for place, card in remembered.items()}
    drawn_next = [cards[place] for place in sorted(cards) if place >= len(tableau)]
    tableau = [cards.get(spot, card) for spot, card in enumerate(tableau)]
    return tableau, (drawn_next + stock)[: len(stock)]


def _solvitaire(board: dict[str, Any]) -> str:
    """Its stock is drawn from the end of the list."""
    piles, stock, hole = board["tableau piles"], board.get("stock", []), board.get("hole")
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
    return "\n".join(lines + [f"Stock: {spelt(stock[::-1]) or GAP}"] * ("stock" in board))


# --- Finding the boards in a document


MAX_DOCUMENT = 100_000_000
_MAX_EMPTY_LISTS = 10_000
_START = re.compile(r'\s*(\{|\[\s*($|[\[{"\]]|null\b))')
_LIST_OF_CARDS = re.compile(r'\[\s*(?:"[^"]{0,12}"|null)')


def starts_json(line: str) -> bool:
    return bool(_START.match(line))


def read_json(
    number: int, first_line: str, text: TextIO, size: int | None, games: Games
) -> Iterator[Entry]:
    """`first_line` has been read from `text`, whose `size` is known unless it is a pipe."""
    boards = _JsonBoards(games)
    if len(first_line) <= MAX_LINE and _is_whole_board(first_line):
        yield from boards.in_line(number, first_line)
        for later, line in numbered_lines(text, number + 1):
            yield from boards.in_line(later, line)
        return
    document = JsonText(number, first_line, text)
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
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict) or is_card_list(value)


class _JsonBoards:
    def __init__(self, games: Games) -> None:
        self._games = games
        self._empty_lists = 0

    def in_line(self, number: int, line: str) -> Iterator[Entry]:
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            return self.in_text(JsonText(number, line))
        return self._in_value(number, value)

    def in_text(self, text: JsonText) -> Iterator[Entry]:
        while first := text.peek():
            if first == "[" and not text.starts_with(_LIST_OF_CARDS):
                yield from self._in_list(text)
                continue
            line = text.line
            try:
                value = text.value()
            except TooLongError as error:
                if first != "{":
                    raise
                yield from self._in_long_object(text, error)
            else:
                yield from self._in_value(line, value)

    def _in_list(self, text: JsonText) -> Iterator[Entry]:
        count = 0
        for count in text.items():
            if text.peek() == "{":
                yield from self._in_value(text.line, text.value())
            else:
                yield self._item(count, text.line, text.value())
        if not count:
            self._pass_empty_list(text.line)

    def _in_long_object(self, text: JsonText, too_long: TooLongError) -> Iterator[Entry]:
        line, has_boards = text.line, False
        for count, key in enumerate(text.keys()):
            if key == "boards" and text.peek() == "[" and not has_boards:
                has_boards = True
                yield from self._in_list(text)
            elif count > 100 or (column_name(key) and not has_boards):
                raise too_long
            else:
                _check_not_shared(line, [key])
                text.value()
        if not has_boards:
            raise too_long

    def _in_value(self, line: int, value: Any) -> Iterator[Entry]:
        if isinstance(value, dict) and isinstance(value.get("boards"), list):
            _check_not_shared(line, list(value))
            value = value["boards"]
        if not isinstance(value, list) or is_card_list(value):
            yield self._entry(line, value)
        elif value:
            yield from (self._item(count, line, item) for count, item in enumerate(value, 1))
        else:
            self._pass_empty_list(line)

    def _pass_empty_list(self, line: int) -> None:
        self._empty_lists += 1
        if self._empty_lists > _MAX_EMPTY_LISTS:
            raise TripeaksError(f"line {line}: over {_MAX_EMPTY_LISTS:,} lists hold no board")

    def _item(self, count: int, line: int, value: Any) -> Entry:
        with located(f"item {count} of the list"):
            return self._entry(line, value)

    def _entry(self, line: int, value: Any) -> Entry:
        members = value if isinstance(value, dict) else {"deal": value}
        unread = _unread_piles(members)
        try:
            with located(f"line {line}"):
                typed, record = typed_form(members)
                stated, fields = parse_record(record)
            entry = read_deal(line, typed, stated, self._games)._replace(fields=fields)
        except TripeaksError:
            if unread:  # This is the likely cause of whatever else is wrong.
                raise TripeaksError(f"line {line}: {unread}") from None
            raise
        return entry.with_note(unread) if unread else entry


def _check_not_shared(line: int, keys: list[str]) -> None:
    if shared := [name for key in keys if (name := column_name(key))]:
        raise TripeaksError(f"line {line}: put {shared[0]} in each board, not beside the list")
