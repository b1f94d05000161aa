"""Decode a stream of bytes into numbered lines of text, and refuse binary files."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO, TextIO

from tripeaks_cli.decoding import encoding_of
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.typed.split import MAX_LINE, NumberedLine

_HEAD = 1 << 16  # the number of bytes that are examined to find a stream's encoding and format


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back, because a pipe cannot be rewound."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head = head
        self._rest = rest
        # If a read returns fewer bytes than were requested, the input has ended. Reading again
        # would make a terminal wait for a second Ctrl+D.
        self._ended = len(head) < _HEAD

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head[: len(buffer)]
        self._head = self._head[len(buffer) :]
        if not data and not self._ended:
            data = self._rest.read(len(buffer))
            self._ended = len(data) < len(buffer)
        buffer[: len(data)] = data
        return len(data)


def decoded(stream: BinaryIO, name: str, code_page: str | None) -> tuple[str, io.TextIOWrapper]:
    """Return the beginning of a stream as a string, and a text stream that reads all of it.

    `name` names the stream in messages, and `code_page` is the value of --encoding.
    """
    head = stream.read(_HEAD)
    if head.startswith(b"PAR1"):  # A catalogue that is given by its path never comes here.
        raise TripeaksError("this is a Parquet catalogue: give its path instead of piping it")
    encoding = encoding_of(head, name, code_page)
    start = head.decode(encoding, "ignore")
    controls = {c for c in start if c < " "} - set("\t\n\v\f\r\x1a")
    if controls == {"\x1b"}:
        line_number = start.count("\n", 0, start.index("\x1b")) + 1
        raise TripeaksError(f"line {line_number} holds terminal colour codes: save it without them")
    if controls:
        raise TripeaksError("this is a binary file, not text or a Parquet catalogue")
    # Bytes that cannot be decoded are replaced, because they are harmless in a title. If one is in
    # a card, the parser still reports that card as an error.
    return start, io.TextIOWrapper(io.BufferedReader(_Rejoined(head, stream)), encoding, "replace")


def numbered_lines(text: TextIO, first: int = 1) -> Iterator[NumberedLine]:
    """Yield the remaining lines of a text, numbered from `first`, without their line ends."""
    for line_number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), first):
        yield line_number, checked_line(line_number, line)


def checked_line(line_number: int, line: str) -> str:
    """Strip the line end, byte-order marks and Ctrl+Z from a line. Refuse a line over 1 MB."""
    if len(line) > MAX_LINE:
        raise TripeaksError(
            f"line {line_number} is longer than 1 MB: put each board on its own line"
        )
    # Files joined with `cat` keep their byte-order marks, and DOS ends a file with Ctrl+Z.
    return line.strip("\ufeff\x1a\n")
