"""JSON and JSON Lines: our exports and states of play, lists of deals, and Solvitaire's boards."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from tripeaks_cli.boards.text.decoding import MAX_LINE, numbered_lines
from tripeaks_cli.boards.text.entry import Entry, column_name, parse_record
from tripeaks_cli.boards.text.games import Games
from tripeaks_cli.boards.text.json_piles import is_card_list, typed_form
from tripeaks_cli.boards.text.json_values import JsonText, TooLongError
from tripeaks_cli.boards.text.one_board import read_deal
from tripeaks_cli.errors import TripeaksError, located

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
        with located(f"line {line}"):
            typed, record = typed_form(members)
            stated, fields = parse_record(record)
        return read_deal(line, typed, stated, self._games)._replace(fields=fields)


def _check_not_shared(line: int, keys: list[str]) -> None:
    if shared := [name for key in keys if (name := column_name(key))]:
        raise TripeaksError(f"line {line}: put {shared[0]} in each board, not beside the list")
