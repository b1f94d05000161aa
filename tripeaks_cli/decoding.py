"""Turn the bytes of any text input into lines."""

import codecs
import io
import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.wording import quoted

MAX_LINE = 1_000_000  # characters
HEAD_BYTES = 4_000_000  # how much of a file is used to find its encoding and its format
BLOCK_BYTES = 1 << 18

# The first bytes of some formats that are not plain text, and how a message describes each.
_NOT_TEXT = {
    b"PAR1": "a Parquet file, which is read only as a table and only by its path",
    b"PK\3\4": "a zip archive or a workbook: unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Office document or workbook: save it as CSV or plain text",
    b"\x1f\x8b": "compressed with gzip: unpack it, or pipe it through zcat",
    b"%PDF": "a PDF: save it as plain text",
    b"{\\rtf": "rich text: save it as plain text",
}
_CODE_PAGE_NOTE = (
    "The input is not Unicode, and was read as Windows-1252. If its letters come out wrong, give "
    "its --encoding, such as cp1251."
)
_log = logging.getLogger(__name__)

# Bytes that cannot be decoded become this lone surrogate, which decoded text never holds. A fault
# can then be confined to its line.
_UNDECODED = "\udcff"
codecs.register_error("tripeaks-mark", lambda error: (_UNDECODED, error.end))


def check_encoding(encoding: str) -> None:
    try:
        b"    ".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise TripeaksError(
            f"unknown encoding {quoted(encoding)}: give a name such as cp1251 or shift_jis"
        ) from None


def _detected(head: bytes) -> str:
    from charset_normalizer import from_bytes

    # A table is not prose, so the library's test of how natural a text looks is turned off. With
    # that test, it takes a UTF-8 file with a euro sign for Windows-1252.
    encodings = ["utf_8", "utf_16", "utf_32", "cp1252"]
    match = from_bytes(head, cp_isolation=encodings, threshold=100, steps=1, chunk_size=1).best()
    return match.encoding if match else "utf-8"


class Line(NamedTuple):
    number: int
    text: str
    problem: str = ""  # why the line cannot be read, if it cannot


class Text:
    """A stream of text that can be read once. `start` shows its beginning without consuming it.

    `encoding` is the value of --encoding. A `live` stream comes from a program that waits for
    answers, so nothing is read ahead.
    """

    def __init__(self, stream: Any, encoding: str | None, *, live: bool = False) -> None:
        self.is_live = live
        self._read = stream.read1 if live else stream.read
        head = self._read(BLOCK_BYTES if live else HEAD_BYTES)
        # A terminal that is read again after its end would wait for a second Ctrl+D.
        self._has_ended = not head if live else len(head) < HEAD_BYTES
        for signature, what in _NOT_TEXT.items():
            if head.startswith(signature):
                raise TripeaksError(f"this is {what}")
        if not (live or self._has_ended or head[-1:].isascii()):
            head += b"".join(_rest_of_character(stream))
        self._encoding = codecs.lookup(encoding or ("utf-8" if live else _detected(head))).name
        if self._encoding == "cp1252" and not encoding:
            _log.warning("%s", _CODE_PAGE_NOTE)
        decoder = codecs.getincrementaldecoder(self._encoding)("tripeaks-mark")
        self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self.start = self._decoded(head).lstrip("\ufeff")

    def _decoded(self, data: bytes) -> str:
        try:
            return self._decoder.decode(data, final=self._has_ended)
        except UnicodeError as error:  # as for UTF-16 without a byte-order mark
            raise TripeaksError(f"this is not {self._encoding} text: {error}") from None

    def _blocks(self) -> Iterator[str]:
        yield self.start
        while not self._has_ended:
            data = self._read(BLOCK_BYTES)
            self._has_ended = not data if self.is_live else len(data) < BLOCK_BYTES
            yield self._decoded(data)

    @property
    def _undecoded(self) -> str:
        return f"this is not {self._encoding} text: save the file as UTF-8, or give its --encoding"

    def read(self, limit: int) -> str:
        """Return the whole text. If it is over `limit` characters, return only a little more."""
        blocks = []
        length = 0
        for block in self._blocks():
            blocks.append(block)
            length += len(block)
            if length > limit:
                break
        text = "".join(blocks)
        if _UNDECODED in text:
            line_number = text.count("\n", 0, text.index(_UNDECODED)) + 1
            raise TripeaksError(f"line {line_number}: {self._undecoded}")
        return text.rstrip("\x1a")

    def lines(self, longest: int = MAX_LINE) -> Iterator[Line | None]:
        """Yield each line. In a live stream, also yield None before each read that might wait."""
        number = 0
        unfinished = ""
        for block in self._blocks():
            *complete, unfinished = (unfinished + block).split("\n")
            for text in complete:
                number += 1
                yield self._line(number, text, longest)
            # Drop the excess of a line that is too long. The CSV reader still needs to know whether
            # the line leaves a quote open, so keep one quote if an odd number of them is dropped.
            dropped_quotes = unfinished.count('"', longest + 1)
            unfinished = unfinished[: longest + 1] + '"' * (dropped_quotes % 2)
            if self.is_live:
                yield None
        if unfinished:
            yield self._line(number + 1, unfinished, longest)

    def _line(self, number: int, text: str, longest: int) -> Line:
        if len(text) > longest:
            return Line(number, text, f"this is longer than {longest:,} characters")
        if _UNDECODED in text:
            return Line(number, text, self._undecoded)
        # Files joined with `cat` keep their byte-order marks, and DOS ends a file with Ctrl+Z.
        return Line(number, text.strip("\ufeff\x1a"))

    def sound_lines(self) -> Iterator[tuple[int, str]]:
        """Yield the number and the text of each line. Raise an error at one that cannot be read."""
        for number, text, problem in filter(None, self.lines()):
            if problem:
                raise TripeaksError(f"line {number}: {problem}")
            yield number, text

    def refuse_binary(self) -> None:
        """Raise an error if the text begins with control characters among its others."""
        start = self.start[: 1 << 16]
        controls = {c for c in set(start) if c < " "} - set("\t\n\v\f\x1a")
        if controls == {"\x1b"}:
            line_number = start.count("\n", 0, start.index("\x1b")) + 1
            raise TripeaksError(f"line {line_number} holds terminal colour codes: remove them")
        if controls:
            raise TripeaksError(
                "this is a binary file. If it is text after all, give its --encoding, such as "
                "utf-16-le"
            )


def _rest_of_character(stream: Any) -> Iterator[bytes]:
    """Read up to an ASCII byte, two bytes at a time so that UTF-16 stays whole too."""
    for _ in range(BLOCK_BYTES):
        pair = stream.read(2)
        yield pair
        if pair[-1:].isascii():
            return
