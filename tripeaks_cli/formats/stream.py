"""From bytes to numbered lines of text, refusing what is plainly not text."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO, TextIO

from tripeaks_cli.decoding import encoding_of
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.typed.split import MAX_LINE, NumberedLine

_HEAD = 1 << 16  # bytes that tell what a stream holds


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back, as a pipe cannot be rewound."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = head, rest
        # A short read is the end. Reading on would make a terminal wait for a second Ctrl+D.
        self._ended = len(head) < _HEAD

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._head = self._head[: len(buffer)], self._head[len(buffer) :]
        if not data and not self._ended:
            data = self._rest.read(len(buffer))
            self._ended = len(data) < len(buffer)
        buffer[: len(data)] = data
        return len(data)


def decoded(stream: BinaryIO, name: str, code_page: str | None) -> tuple[str, io.TextIOWrapper]:
    """How the text begins, and the whole of it."""
    head = stream.read(_HEAD)
    if head.startswith(b"PAR1"):  # A catalogue that is given by its path never comes here.
        raise TripeaksError("this is a Parquet catalogue: give its path instead of piping it")
    encoding = encoding_of(head, name, code_page)
    start = head.decode(encoding, "ignore")
    controls = {c for c in start if c < " "} - set("\t\n\v\f\r\x1a")
    if controls == {"\x1b"}:
        line = start.count("\n", 0, start.index("\x1b")) + 1
        raise TripeaksError(f"line {line} holds terminal colour codes: save it without them")
    if controls:
        raise TripeaksError("this is a binary file, not text or a Parquet catalogue")
    # A bad byte in a title is no reason to fail; a card with one still does.
    return start, io.TextIOWrapper(io.BufferedReader(_Rejoined(head, stream)), encoding, "replace")


def numbered_lines(text: TextIO, first: int = 1) -> Iterator[NumberedLine]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), first):
        yield number, checked_line(number, line)


def checked_line(number: int, line: str) -> str:
    if len(line) > MAX_LINE:
        raise TripeaksError(f"line {number} is longer than 1 MB: put each board on its own line")
    # Files joined with `cat` keep their byte-order marks, and DOS ends a file with Ctrl+Z.
    return line.strip("\ufeff\x1a\n")
