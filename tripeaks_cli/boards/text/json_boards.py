"""JSON and JSON Lines: our exports, lists of deals, and Solvitaire's Golf boards."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from tripeaks_cli.boards.text.decoding import MAX_LINE, numbered_lines
from tripeaks_cli.boards.text.entry import Entry, column_name
from tripeaks_cli.boards.text.typed import read_deal
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.cards import DECK_SIZE

MAX_DOCUMENT = 100_000_000
_START = re.compile(r'\s*(\{|\[\s*($|[\[{"\]]))')
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()
_SOLVITAIRE_RANKS = {"1": "A", "11": "J", "12": "Q", "13": "K"}

Values = Iterator[tuple[int, Any]]


def starts_json(line: str) -> bool:
    return bool(_START.match(line))


def read_json(number: int, first_line: str, text: TextIO, size: int | None) -> Iterator[Entry]:
    """`first_line` has been read from `text`, whose `size` is known unless it is a pipe."""
    if len(first_line) <= MAX_LINE and _is_whole_board(first_line):
        values = _json_lines(number, first_line, text)
    else:
        document = "" if (size or 0) > MAX_DOCUMENT else first_line + text.read(MAX_DOCUMENT)
        if not document or len(document) > MAX_DOCUMENT:
            raise TripeaksError(
                "a single JSON document over 100 MB is not read: "
                "use JSON Lines, with one board a line (export --format jsonl)"
            )
        values = _document(number, document)
    for line, value in values:
        yield from _entries(line, value)


def _is_whole_board(line: str) -> bool:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict) or _is_card_list(value)


def _json_lines(first_number: int, first_line: str, text: TextIO) -> Values:
    yield from _document(first_number, first_line)
    for number, line in numbered_lines(text, first_number + 1):
        yield from _document(number, line)


def _document(line: int, text: str) -> Values:
    """Each value with its line. A list of objects is decoded one object at a time."""
    at = counted = _skip(text, 0)
    first_line, line = line, line + text.count("\n", 0, at)
    in_list = False
    try:
        while at < len(text) or in_list:
            if not in_list and text[at] == "[" and text.startswith("{", _skip(text, at + 1)):
                in_list, at = True, _skip(text, at + 1)
            line, counted = line + text.count("\n", counted, at), at
            value, at = _DECODER.raw_decode(text, at)
            yield line, value
            at = _skip(text, at)
            if in_list:
                if not text.startswith((",", "]"), at):
                    raise json.JSONDecodeError("Expecting ',' or ']'", text, at)
                in_list, at = text[at] == ",", _skip(text, at + 1)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise TripeaksError(f"{place}: this is not valid JSON ({error.msg})") from None
    except (ValueError, RecursionError):
        raise TripeaksError(f"line {line}: this JSON holds no board") from None


def _skip(text: str, at: int) -> int:
    spaces = _SPACE.match(text, at)
    return spaces.end() if spaces else at


def _is_card_list(value: Any) -> bool:
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(card, str) and len(card) < DECK_SIZE // 4 for card in value)


def _entries(line: int, value: Any) -> Iterator[Entry]:
    if isinstance(value, dict) and isinstance(value.get("boards"), list):
        if shared := [key for key in value if column_name(key)]:
            raise TripeaksError(f"line {line}: put {shared[0]} in each board, not beside the list")
        value = value["boards"]
    if not isinstance(value, list) or _is_card_list(value):
        yield _entry(line, value)
        return
    for count, item in enumerate(value, 1):
        with located(f"item {count} of the list"):
            entry = _entry(line, item)
        yield entry


def _entry(line: int, value: Any) -> Entry:
    if isinstance(value, dict) and "tableau piles" in value:
        return _solvitaire(line, value)
    members = value if isinstance(value, dict) else {"deal": value}
    record = {name: cell for key, cell in members.items() if (name := column_name(key))}
    deal: Any = record.get("deal")
    if not (isinstance(deal, str) or _is_card_list(deal)):
        raise TripeaksError(f'line {line}: expected a deal, or an object with a "deal"')
    entry = read_deal(line, deal if isinstance(deal, str) else " ".join(deal))
    with located(f"line {line}"):
        return entry.with_record(record)


def _solvitaire(line: int, board: dict[str, Any]) -> Entry:
    piles, stock, hole = board["tableau piles"], board.get("stock"), [board.get("hole")]
    if not (
        isinstance(piles, list)
        and all(map(_is_card_list, [*piles, stock, hole]))
        and [len(pile) for pile in piles] == [5] * 7
    ):
        raise TripeaksError(
            f'line {line}: a Solvitaire Golf board has 7 "tableau piles" of 5 cards, '
            'a "hole" card and a "stock"'
        )

    def spelled(cards: Any) -> str:
        return " ".join(_SOLVITAIRE_RANKS.get(card[:-1], card[:-1]) + card[-1:] for card in cards)

    drawing_order = reversed(board["stock"])
    typed = [*map(spelled, piles), f"Waste: {spelled(hole)}", f"Stock: {spelled(drawing_order)}"]
    return read_deal(line, "\n".join(typed))
