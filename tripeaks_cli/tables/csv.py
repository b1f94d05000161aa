"""Read the rows of CSV and other delimited text. A fault in one row never affects another."""

import csv
import logging
import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from tripeaks_cli.decoding import Line
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.tables.rows import Header, Row, Schema
from tripeaks_cli.tables.write import unguarded
from tripeaks_cli.wording import quoted

# A file with a single column is read with the first of these delimiters. That is the semicolon, so
# that a number with a decimal comma is not split in two.
_DELIMITERS = ";,\t|"
_MOST_HEADINGS = 200  # Only this many cells of a line count when looking for a header.
# Matches a comment, but not a name such as `#1` or a first column that is headed `#`.
_COMMENT = re.compile(rf"\s*#(?!\d|\s*[{_DELIMITERS}])")
# Matches a Markdown code fence, or the line beneath the header of a Markdown table.
_MARKDOWN = re.compile(rf"\s*```\w*\s*|(?=.*---)[-:\s{_DELIMITERS}]+")
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d]")

_log = logging.getLogger(__name__)


class Candidate(NamedTuple):
    """A line as it would read if it were the header."""

    line: Line
    delimiter: str
    headings: list[str]
    known: set[str]  # the known columns among its headings


def as_header(line: Line, schema: Schema) -> Candidate:
    """Split a line with the delimiter that gives the most known columns."""

    def split(delimiter: str) -> Candidate:
        headings = [] if _COMMENT.match(line.text) else _cells_in(line.text, delimiter) or []
        return Candidate(line, delimiter, headings, schema.known_in(headings[:_MOST_HEADINGS]))

    return max(map(split, _DELIMITERS), key=lambda candidate: len(candidate.known))


def csv_rows(top: Candidate, lines: Iterator[Line | None], schema: Schema) -> Iterator[Row | None]:
    """Yield the rows below a header, and pass on each None of a live stream."""
    with located(f"line {top.line.number}"):
        if top.line.problem:
            raise TripeaksError(top.line.problem)
        header = Header(top.headings, schema)
    delimiter, width = top.delimiter, len(top.headings)
    # Lines that were read while looking for a closing quote. The opening quote turned out to be a
    # mistake, so they must be read again as rows of their own.
    put_back: deque[Line] = deque()

    def remaining() -> Iterator[Line | None]:
        while True:
            while put_back:
                yield put_back.popleft()
            try:
                yield next(lines)
            except StopIteration:
                return

    for line in remaining():
        if line is None:
            yield None
            continue
        if not line.text[:1].isalnum() and _is_remark(line.text, delimiter, width):
            continue
        values = None if line.problem else _cells_in(line.text, delimiter, strict=True)
        if values is None and line.text.count('"') % 2:
            below = filter(None, remaining())
            line, values = _over_several_lines(line, below, put_back, delimiter, schema.longest_row)
        elif values is None and not line.problem:
            values = _cells_in(line.text, delimiter)  # A stray space after a quote is harmless.
        place = f"line {line.number}"
        if values is None:
            yield Row(place, line.number, {}, line.problem or "a quote is left open")
            continue
        values = list(map(str.strip, map(unguarded, values) if "'" in line.text else values))
        problem = ""
        if len(values) != width:
            values += [""] * (width - len(values))
            if beyond := next(filter(None, values[width:]), None):
                problem = (
                    f"{quoted(beyond)} lies beyond the last column: put quotes around a cell that "
                    f"holds {quoted(delimiter)}"
                )
        if "" in values and _TOTAL.fullmatch(values[0]) and not _LETTER.search("".join(values[1:])):
            _log.warning("Line %s was skipped as a row of totals.", line.number)
            continue
        if (cells := header.cells(values)) is not None:
            yield Row(place, line.number, cells, problem, is_text=True)


def _is_remark(text: str, delimiter: str, width: int) -> bool:
    """Return whether a line is Markdown, or a comment that does not have the cells of a row."""
    if _COMMENT.match(text):
        return text.rstrip(delimiter).count(delimiter) == 0 or text.count(delimiter) < width - 1
    return bool(_MARKDOWN.fullmatch(text))


def _cells_in(text: str, delimiter: str, *, strict: bool = False) -> list[str] | None:
    """Return the cells of one row, or None if the text cannot be parsed as a single row."""
    if '"' not in text:
        return text.split(delimiter)  # This is several times as fast as the CSV reader.
    try:
        reader = csv.reader([text], delimiter=delimiter, skipinitialspace=True, strict=strict)
        return next(reader, [])
    except csv.Error:
        return None


def _over_several_lines(
    first: Line, below: Iterator[Line], put_back: deque[Line], delimiter: str, longest: int
) -> tuple[Line, list[str] | None]:
    """Read a row whose `first` line leaves a quote open, up to the line that closes the quote.

    Return the row as one `Line`, and its cells. The cells are None if the row cannot be read. If
    the lines do not form one valid row, the opening quote was a mistake, so the lines after `first`
    are added to `put_back` to be read again.
    """
    taken = [first]
    length = len(first.text)
    last = first
    for last in below:
        length += 1 + len(last.text)
        if length <= longest:
            taken.append(last)
        if last.text.count('"') % 2:
            break
    if length > longest:
        # The lines are not put back. They may all be the text of one quoted cell, and text inside a
        # cell must never be read as rows.
        problem = (
            f"this is longer than {longest:,} characters, or a quote is left open: it runs to "
            f"line {last.number}"
        )
        return first._replace(problem=problem), None
    text = "\n".join(line.text for line in taken)
    cells = _cells_in(text, delimiter, strict=True)
    if cells is None:
        put_back.extendleft(reversed(taken[1:]))
        return first, None
    problem = max(line.problem for line in taken)  # This is "" only if no line has a problem.
    return Line(first.number, text, problem), None if problem else cells
