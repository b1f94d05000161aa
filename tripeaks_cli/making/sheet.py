"""Text cells under a header, from a DataFrame or a CSV file as a spreadsheet saves it."""

import csv
import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from datetime import datetime, time
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from tripeaks_cli.decoding import decode
from tripeaks_cli.errors import TripeaksError, file_errors, located
from tripeaks_cli.stored_files import MAX_SMALL_FILE, check_size

if TYPE_CHECKING:
    import pandas as pd

_DELIMITERS = ";,\t|"  # a lone column is read with the first, so it may hold decimal commas
_HEADER_WITHIN = 30  # rows


class Row(NamedTuple):
    place: str  # such as "row 7"
    cells: list[str]


class Sheet(NamedTuple):
    header: Row
    rows: list[Row]  # none is empty


def read_sheet(path: str, name: str, encoding: str | None, likeness: Callable[[str], int]) -> Sheet:
    """The header is the row whose cells have most `likeness` to the names of columns."""
    if path == "-" and sys.stdin is None:
        raise TripeaksError("standard input is closed")
    with (
        file_errors("read", name),
        nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as stream,
    ):
        encoded = stream.read(MAX_SMALL_FILE + 1)
    check_size(encoded, name)
    with located(name):
        text = _without_fence(decode(encoded, name, encoding))
        delimiter, above = _find_header(text, likeness)
        header, *rows = islice(_rows(text, delimiter), above, None)
    return Sheet(header, [row for row in rows if any(row.cells)])


def _without_fence(text: str) -> str:
    """A pasted table may keep its Markdown fence."""
    if "\0" in text:
        raise TripeaksError("this is a binary file: save the plan as CSV")
    return re.sub(r"(?m)^```\w*(?=\r?$)", "", text)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    strict = csv.reader(io.StringIO(text, newline=None), reader.dialect, strict=True)
    for number in range(1, len(text) + 1):
        try:
            cells = next(reader, None)
        except csv.Error as error:
            raise TripeaksError(f"row {number}: {error}: is a quote left open?") from None
        if cells is None:
            return
        try:
            next(strict, None)
        except csv.Error:
            # A stray space after a quote is harmless, but an open quote swallows the rows below.
            if any("\n" in cell for cell in cells):
                raise TripeaksError(f"row {number}: a quote is left open") from None
        yield Row(f"row {number}", [cell.strip().strip("\ufeff\u200b") for cell in cells])


def _find_header(text: str, likeness: Callable[[str], int]) -> tuple[str, int]:
    """The delimiter, and how many rows lie above the header."""
    best, found = 0, None
    for delimiter in _DELIMITERS:
        with suppress(TripeaksError):  # said again when the rows are read with the right one
            for above, row in enumerate(islice(_rows(text, delimiter), _HEADER_WITHIN)):
                if (score := sum(map(likeness, row.cells[:200]))) > best:
                    best, found = score, (delimiter, above)
    if found is None:
        raise TripeaksError(
            "no header found: a plan is a CSV file with a row of column names, "
            "such as level,game,stock,win_rate"
        )
    return found


def frame_sheet(frame: "pd.DataFrame") -> Sheet:
    """Each value as the text that a CSV file would hold, so that both give the same levels."""
    places = [f"index {label}" for label in frame.index]
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = [
        ["" if absent else _text(value) for value, absent in zip(c.array, c.isna(), strict=True)]
        for _, c in frame.items()
    ]
    rows = [Row(place, cells) for place, *cells in zip(places, *columns, strict=True)]
    header = Row("the columns", [str(name).strip() for name in frame.columns])
    return Sheet(header, [row for row in rows if any(row.cells)])


def _text(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    text = str(value).strip()
    # One empty cell turns a column of whole numbers into floats.
    return text if isinstance(value, str) else re.sub(r"^(\d+)\.0$", r"\1", text)
