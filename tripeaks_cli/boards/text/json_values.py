"""The values of a JSON text, one at a time, so that memory does not grow with its length."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from tripeaks_cli.errors import TripeaksError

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
