"""Read the plays (attempts at a board) that `replay` checks, from CSV, JSON Lines or a DataFrame.

The text is untrusted, so a fault in one row is reported for that row and must not affect others.
The input may be a pipe that another program is still writing to, so the reader passes on the
complete rows that it has before it waits for more.
"""

import codecs
import io
import json
import logging
import math
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from tripeaks_cli.decoding import encoding_of
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.spreadsheets import HEADER_WITHIN, Header, as_header, cells_in, plain, unguarded
from tripeaks_cli.wording import quoted

if TYPE_CHECKING:
    import pandas as pd

MOVES = "moves"
BOARD_KEYS = ("number", "deal", "level")  # the columns that can say which board was played
MAX_ROW = 100_000  # characters
MAX_NESTING = 20
READ_BYTES = 1 << 18
_BATCH_ROWS = 4096
_TOO_LONG = f"the row is longer than {MAX_ROW:,} characters"
_NEEDED = "the header needs a column named moves, and a column named number, deal or level"
# Matches the first line of JSON that is not JSON Lines: `[{...`, or a lone `[` or `{`.
_WHOLE_JSON = re.compile(r"\s*(\[\s*{|[\[{]\s*$)")
# Matches a byte that could not be decoded, as the `surrogateescape` error handler represents it.
_UNDECODED = re.compile("[\udc80-\udcff]")

_log = logging.getLogger(__name__)


class Submitted(NamedTuple):
    """One row of the input, which describes one play."""

    place: str  # such as "line 7"
    cells: dict[str, Any]
    problem: str = ""  # why the row cannot be read, if it cannot


def known_key(heading: str) -> str | None:
    """Return the column that a heading names, if it is MOVES or in BOARD_KEYS, or else None."""
    return name if (name := plain(heading)) in (MOVES, *BOARD_KEYS) else None


# --- Lines


class _Line(NamedTuple):
    number: int
    text: str
    problem: str = ""


# A marker that `_lines` yields before each read that might block. When `_json_rows` and `_csv_rows`
# receive it, they yield None, which tells `read_submitted` to end its batch.
_WAITING = _Line(0, "")


def _encoding_sample(content: bytes) -> bytes:
    """Return the bytes from which to detect the encoding: the first line and one non-ASCII line.

    The sample is kept small so that a later malformed row cannot change how other rows are read.
    """
    first, *rest = content.split(b"\n")
    if b"\0" in first:  # UTF-16
        return content
    non_ascii = next((row for row in rest if not row.isascii()), b"")
    return first + b"\n" + non_ascii.replace(b"\0", b"")


def _lines(stream: io.BufferedIOBase, name: str, code_page: str | None) -> Iterator[_Line]:
    """Yield the decoded lines of a stream as they arrive, and _WAITING before each further read."""
    content = stream.read1(READ_BYTES)
    encoding = encoding_of(_encoding_sample(content), name, code_page, flag_wins=True)
    errors = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)
    line_number = 0
    unfinished = ""
    while True:
        at_end = not content
        text = unfinished + decoder.decode(content, final=at_end)
        if at_end:
            text += "\n"
        *complete, unfinished = text.split("\n")
        for line in complete:
            line_number += 1
            if len(line) > MAX_ROW:
                yield _Line(line_number, line, _TOO_LONG)
            elif not line.isascii() and _UNDECODED.search(line):
                yield _Line(line_number, line, f"the row is not {encoding} text (see --encoding)")
            else:
                yield _Line(line_number, line.strip("\ufeff\x1a"))
        if at_end:
            return
        # Drop the excess of a line that is too long. The CSV reader still needs to know whether
        # the line leaves a quote open, so keep one quote if an odd number of them is dropped.
        dropped_quotes = unfinished.count('"', MAX_ROW + 1)
        unfinished = unfinished[: MAX_ROW + 1]
        if dropped_quotes % 2:
            unfinished += '"'
        yield _WAITING
        content = stream.read1(READ_BYTES)


def read_submitted(
    stream: io.BufferedIOBase, name: str, code_page: str | None
) -> Iterator[list[Submitted]]:
    """Yield the rows of a stream in batches. A batch ends early if reading more might block."""
    with located(name):
        batch: list[Submitted] = []
        for row in chain(_rows(_lines(stream, name, code_page)), [None]):
            if row:
                batch.append(row)
            if batch and (row is None or len(batch) == _BATCH_ROWS):
                yield batch
                batch = []


def _rows(lines: Iterator[_Line]) -> Iterator[Submitted | None]:
    """Detect the format from the first CSV header or JSON object, and return the rows.

    Lines above a CSV header are skipped as titles. Lines above a JSON object count as bad rows.
    """
    above: list[_Line] = []
    for line in islice((line for line in lines if line.text.strip()), HEADER_WITHIN):
        if not above and _WHOLE_JSON.match(line.text):
            raise TripeaksError(
                "this is one JSON document, but JSON Lines are needed: put one object on each "
                "line, as jq -c '.[]' does"
            )
        if line.text.lstrip().startswith("{"):
            return _json_rows(chain(above, [line], lines))
        header = as_header(line.text, lambda cell: known_key(cell) is not None)
        if _has_our_columns(header.cells):
            if line.problem:
                raise TripeaksError(f"line {line.number}: {line.problem}")
            return _csv_rows(header, lines)
        above.append(line)
    if above:
        raise TripeaksError(f"this is not JSON Lines, and no header was found: {_NEEDED}")
    return iter(())


def _has_our_columns(headings: list[str]) -> bool:
    ours = set(map(known_key, headings))
    return MOVES in ours and not ours.isdisjoint(BOARD_KEYS)


# --- JSON Lines


def _json_rows(lines: Iterator[_Line]) -> Iterator[Submitted | None]:
    for line in lines:
        if line is _WAITING:
            yield None
        elif line.problem:
            yield Submitted(f"line {line.number}", {}, line.problem)
        elif line.text.strip():
            try:
                yield Submitted(f"line {line.number}", _json_object(line.text))
            except TripeaksError as error:
                yield Submitted(f"line {line.number}", {}, str(error))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, and refuse one that has a key twice.

    JSON parsers differ on which of the two values they keep. Someone could cheat by having `replay`
    check one value, while the program that relies on the check reads the other.
    """
    if len(members := dict(pairs)) < len(pairs):
        raise TripeaksError("the row has a key twice")
    return members


def _finite_or_none(digits: str) -> float | None:
    """Parse a float. NaN and infinities become None, because JSON output could not hold them."""
    return value if math.isfinite(value := float(digits)) else None


_DECODER = json.JSONDecoder(
    object_pairs_hook=_without_repeats, parse_float=_finite_or_none, parse_constant=_finite_or_none
)


def _json_object(text: str) -> dict[str, Any]:
    try:
        row = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        why = error.msg.removesuffix(" at")
        raise TripeaksError(f"the row is not JSON: {why} at column {error.colno}") from None
    except (ValueError, RecursionError):
        raise TripeaksError("the row has a number too long, or is nested too deep") from None
    if not isinstance(row, dict):
        raise TripeaksError("the row is not a JSON object")
    if text.count("[") + text.count("{") > MAX_NESTING and _is_too_deep(row):
        raise TripeaksError(f"the row is nested more than {MAX_NESTING} deep")
    return row


def _is_too_deep(row: dict[str, Any]) -> bool:
    """Return whether a row has lists or objects nested more than MAX_NESTING deep."""
    level: list[Any] = [row]
    for _ in range(MAX_NESTING):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [value for value in chain(*inside) if isinstance(value, dict | list)]
    return bool(level)


# --- CSV


def _csv_rows(header: Header, lines: Iterator[_Line]) -> Iterator[Submitted | None]:
    """Yield the rows below a CSV header, and None wherever reading more might block."""
    names = _column_names(header.cells)
    # Lines that were read while looking for a closing quote. The opening quote turned out to be a
    # mistake, so they must be read again as rows of their own.
    put_back: deque[_Line] = deque()

    def next_line() -> _Line | None:
        return put_back.popleft() if put_back else next(lines, None)

    for line in iter(next_line, None):
        if line is _WAITING:
            yield None
            continue
        cells = None if line.problem else cells_in(line.text, header.delimiter, strict=True)
        if cells is None and line.text.count('"') % 2:
            below = iter(next_line, None)
            line, cells = _over_several_lines(line, below, put_back, header.delimiter)
        elif cells is None and not line.problem:
            cells = cells_in(line.text, header.delimiter)
        place = f"line {line.number}"
        if cells is None:
            yield Submitted(place, {}, line.problem or "a quote is left open")
        elif cells == header.cells:
            yield Submitted(place, {}, "the row repeats the header")
        elif any(map(str.strip, cells)):
            values = map(unguarded, cells) if "'" in line.text else cells
            row = dict(zip(names, values, strict=False))
            has_extra = len(cells) > len(names) and any(map(str.strip, cells[len(names) :]))
            problem = "the row has more cells than the header" if has_extra else ""
            yield Submitted(place, row, problem)


def _column_names(headings: list[str]) -> list[str]:
    """Return a name for each column, inventing one for a blank heading. Refuse a repeated name."""
    names = [heading.strip() or f"column_{count}" for count, heading in enumerate(headings, 1)]
    meant = [known_key(name) or name for name in names]
    if len(set(meant)) < len(meant):
        raise TripeaksError(f"there are two columns named {quoted(max(meant, key=meant.count))}")
    return names


def _over_several_lines(
    first: _Line, below: Iterator[_Line], put_back: deque[_Line], delimiter: str
) -> tuple[_Line, list[str] | None]:
    """Read a row whose `first` line leaves a quote open, up to the line that closes the quote.

    Return the row as one `_Line`, and its cells. The cells are None if the row cannot be read. If
    the lines do not form one valid row, the opening quote was a mistake, so the lines after `first`
    are added to `put_back` to be read again.
    """
    taken = [first]
    length = len(first.text)
    last = first
    for last in (line for line in below if line is not _WAITING):
        length += 1 + len(last.text)
        if length <= MAX_ROW:
            taken.append(last)
        if last.text.count('"') % 2:
            break
    if length > MAX_ROW:
        # The lines are not put back. They may all be the text of one quoted cell, and text inside a
        # cell must never be read as rows.
        problem = f"{_TOO_LONG}, or a quote is left open: it runs to line {last.number}"
        return first._replace(problem=problem), None
    text = "\n".join(line.text for line in taken)
    cells = cells_in(text, delimiter, strict=True)
    if cells is None:
        put_back.extendleft(reversed(taken[1:]))
        return first, None
    problem = max(line.problem for line in taken)  # This is "" only if no line has a problem.
    return _Line(first.number, text, problem), None if problem else cells


# --- A DataFrame


def frame_submitted(frame: "pd.DataFrame") -> Iterator[list[Submitted]]:
    """Yield the rows of a DataFrame in batches. Missing values become None."""
    with located("the DataFrame"):
        names = _column_names(list(map(str, frame.columns)))
        if not _has_our_columns(names):
            raise TripeaksError(_NEEDED)
    rows = frame.astype(object).where(frame.notna(), None).itertuples(name=None)
    while batch := list(islice(rows, _BATCH_ROWS)):
        yield [Submitted(f"index {at}", dict(zip(names, row, strict=True))) for at, *row in batch]
