"""Games that other people played, as CSV or JSON Lines.

Their text is not to be trusted, so whatever is wrong with a row stays in that row. Nothing waits
for more input while a whole row is in hand.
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

MOVES, BOARD_KEYS = "moves", ("number", "deal", "level")
MAX_ROW = 100_000  # characters
MAX_NESTING = 20
READ_BYTES = 1 << 18
_BATCH_ROWS = 4096
_TOO_LONG = f"the row is longer than {MAX_ROW:,} characters"
_NEEDED = "it needs a column moves, and one of number, deal or level"
_WHOLE_JSON = re.compile(r"\s*(\[\s*{|[\[{]\s*$)")  # how a list begins, or an indented object
_UNDECODED = re.compile("[\udc80-\udcff]")

_log = logging.getLogger(__name__)


class Submitted(NamedTuple):
    place: str  # such as "line 7"
    cells: dict[str, Any]
    problem: str = ""  # why it cannot be read


def own_key(heading: str) -> str | None:
    """The key of ours that a heading stands for."""
    return name if (name := plain(heading)) in (MOVES, *BOARD_KEYS) else None


# --- Lines


class _Line(NamedTuple):
    number: int
    text: str
    problem: str = ""


_WAITING = _Line(0, "")  # comes between lines when the next has yet to be read


def _telling(content: bytes) -> bytes:
    """As little as tells the encoding, so that one odd row cannot change how others are read."""
    first, *rest = content.split(b"\n")
    if b"\0" in first:  # UTF-16
        return content
    return first + b"\n" + next((row for row in rest if not row.isascii()), b"").replace(b"\0", b"")


def _lines(stream: io.BufferedIOBase, name: str, code_page: str | None) -> Iterator[_Line]:
    content = stream.read1(READ_BYTES)
    encoding = encoding_of(_telling(content), name, code_page, flag_wins=True)
    errors = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)
    number, unfinished = 0, ""
    while True:
        text = unfinished + decoder.decode(content, final=not content) + "\n" * (not content)
        *whole, unfinished = text.split("\n")
        for number, line in enumerate(whole, number + 1):  # noqa: B020 (it counts on)
            if len(line) > MAX_ROW:
                yield _Line(number, line, _TOO_LONG)
            elif not line.isascii() and _UNDECODED.search(line):
                yield _Line(number, line, f"the row is not {encoding} text (see --encoding)")
            else:
                yield _Line(number, line.strip("\ufeff\x1a"))
        if not content:
            return
        # Of a line that is too long, CSV needs to know only whether it leaves a quote open.
        unfinished = unfinished[: MAX_ROW + 1] + '"' * (unfinished.count('"', MAX_ROW + 1) % 2)
        yield _WAITING
        content = stream.read1(READ_BYTES)


def read_submitted(
    stream: io.BufferedIOBase, name: str, code_page: str | None
) -> Iterator[list[Submitted]]:
    """In batches, each of which ends where reading on might have to wait."""
    with located(name):
        batch: list[Submitted] = []
        for row in chain(_rows(_lines(stream, name, code_page)), [None]):
            if row:
                batch.append(row)
            if batch and (row is None or len(batch) == _BATCH_ROWS):
                yield batch
                batch = []


def _rows(lines: Iterator[_Line]) -> Iterator[Submitted | None]:
    """The first header or JSON object tells the format. Above it are titles, or else bad rows."""
    above: list[_Line] = []
    for line in islice((line for line in lines if line.text.strip()), HEADER_WITHIN):
        if not above and _WHOLE_JSON.match(line.text):
            raise TripeaksError("give JSON Lines, one object on each line, as jq -c '.[]' does")
        if line.text.lstrip().startswith("{"):
            return _json_rows(chain(above, [line], lines))
        header = as_header(line.text, lambda cell: own_key(cell) is not None)
        if _has_our_columns(header.cells):
            if line.problem:
                raise TripeaksError(f"line {line.number}: {line.problem}")
            return _csv_rows(header, lines)
        above.append(line)
    if above:
        raise TripeaksError(f"this is no JSON Lines, and no header was found: {_NEEDED}")
    return iter(())


def _has_our_columns(headings: list[str]) -> bool:
    ours = set(map(own_key, headings))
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
    """Programs differ on which of two values counts, so a cheat could show each another."""
    if len(members := dict(pairs)) < len(pairs):
        raise TripeaksError("the row has a key twice")
    return members


def _finite(digits: str) -> float | None:
    """JSON cannot pass on any other."""
    return value if math.isfinite(value := float(digits)) else None


_DECODER = json.JSONDecoder(
    object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite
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
    level: list[Any] = [row]
    for _ in range(MAX_NESTING):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [value for value in chain(*inside) if isinstance(value, dict | list)]
    return bool(level)


# --- CSV


def _csv_rows(header: Header, lines: Iterator[_Line]) -> Iterator[Submitted | None]:
    names = _names(header.cells)
    again: deque[_Line] = deque()  # lines that a stray quote had taken for its own

    def next_line() -> _Line | None:
        return again.popleft() if again else next(lines, None)

    for line in iter(next_line, None):
        if line is _WAITING:
            yield None
            continue
        cells = None if line.problem else cells_in(line.text, header.delimiter, strict=True)
        if cells is None and line.text.count('"') % 2:
            line, cells = _over_several_lines(line, iter(next_line, None), again, header.delimiter)
        elif cells is None and not line.problem:
            cells = cells_in(line.text, header.delimiter)
        place, text = f"line {line.number}", line.text
        if cells is None:
            yield Submitted(place, {}, line.problem or "a quote is left open")
        elif cells == header.cells:
            yield Submitted(place, {}, "the row repeats the header")
        elif any(map(str.strip, cells)):
            row = dict(zip(names, map(unguarded, cells) if "'" in text else cells, strict=False))
            extra = len(cells) > len(names) and any(map(str.strip, cells[len(names) :]))
            yield Submitted(place, row, "the row has more cells than the header" * extra)


def _names(headings: list[str]) -> list[str]:
    names = [heading.strip() or f"column_{count}" for count, heading in enumerate(headings, 1)]
    meant = [own_key(name) or name for name in names]
    if len(set(meant)) < len(meant):
        raise TripeaksError(f"there are two columns named {quoted(max(meant, key=meant.count))}")
    return names


def _over_several_lines(
    first: _Line, below: Iterator[_Line], again: deque[_Line], delimiter: str
) -> tuple[_Line, list[str] | None]:
    """The row that `first` begins, up to the quote that closes it, and its cells if it is sound."""
    taken, length, last = [first], len(first.text), first
    for last in (line for line in below if line is not _WAITING):
        if (length := length + 1 + len(last.text)) <= MAX_ROW:
            taken.append(last)
        if last.text.count('"') % 2:
            break
    if length > MAX_ROW:
        # It may be one cell, whose lines must never pass for rows of their own.
        problem = f"{_TOO_LONG}, or a quote is left open: it runs to line {last.number}"
        return first._replace(problem=problem), None
    text = "\n".join(line.text for line in taken)
    cells = cells_in(text, delimiter, strict=True)
    if cells is None:
        again.extendleft(reversed(taken[1:]))
        return first, None
    problem = max(line.problem for line in taken)
    return _Line(first.number, text, problem), None if problem else cells


# --- A DataFrame


def frame_submitted(frame: "pd.DataFrame") -> Iterator[list[Submitted]]:
    with located("the DataFrame"):
        names = _names(list(map(str, frame.columns)))
        if not _has_our_columns(names):
            raise TripeaksError(_NEEDED)
    rows = frame.astype(object).where(frame.notna(), None).itertuples(name=None)
    while batch := list(islice(rows, _BATCH_ROWS)):
        yield [Submitted(f"index {at}", dict(zip(names, row, strict=True))) for at, *row in batch]
