"""From bytes to numbered lines of text, refusing what is plainly not text."""

import codecs
import io
from collections.abc import Iterator
from typing import Any, BinaryIO, TextIO

from tripeaks_cli.errors import TripeaksError

MAX_LINE = 1_000_000
_HEAD = 4096
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SIGNATURES = {
    b"PAR1": "a Parquet catalogue: give its path instead of piping it",
    b"PK\3\4": "a zip archive or a workbook: unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Office document: save it as CSV or plain text",
    b"\x1f\x8b": "compressed with gzip: unpack it, or pipe it through zcat",
    b"%PDF": "a PDF: save the boards as plain text",
    b"{\\rtf": "rich text: save it as plain text",
}

NumberedLine = tuple[int, str]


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


def peeked(stream: BinaryIO) -> tuple[bytes, BinaryIO]:
    """The first bytes of a stream, and a stream that still begins with them."""
    head = stream.read(_HEAD)
    return head, io.BufferedReader(_Rejoined(head, stream))


def decoded(stream: BinaryIO) -> TextIO:
    head, stream = peeked(stream)
    for signature, what in _SIGNATURES.items():
        if head.startswith(signature):
            raise TripeaksError(f"this is {what}")
    encoding = _encoding(head)
    controls = {c for c in head.decode(encoding, "ignore") if c < " "} - set("\t\n\v\f\r\x1a")
    if controls == {"\x1b"}:
        raise TripeaksError("this text holds terminal colour codes: save it without them")
    if controls:
        raise TripeaksError("this is a binary file, not text or a Parquet catalogue")
    # A title in a legacy code page is no reason to fail; a card with a bad byte still does.
    return io.TextIOWrapper(stream, encoding, "replace")


def _encoding(head: bytes) -> str:
    for bom, encoding in _BOMS.items():
        if head.startswith(bom):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) // 4 and not min(even, odd):
        return "utf-16-be" if even else "utf-16-le"
    return "utf-8-sig"


def numbered_lines(text: TextIO, first: int = 1) -> Iterator[NumberedLine]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), first):
        yield number, checked_line(number, line)


def checked_line(number: int, line: str) -> str:
    if len(line) > MAX_LINE:
        raise TripeaksError(f"line {number} is longer than 1 MB: put each board on its own line")
    # Files joined with `cat` keep their byte-order marks, and DOS ends a file with Ctrl+Z.
    return line.strip("\ufeff\x1a\n")
