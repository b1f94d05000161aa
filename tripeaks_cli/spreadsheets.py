"""Read and write CSV and its cells as spreadsheets do. Plans and files of boards both use this."""

import csv
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from tripeaks_cli.errors import TripeaksError

HEADER_WITHIN = 30  # A header must be within this many lines of the start.
# A file with a single column is read with the first of these delimiters. That is the semicolon, so
# that a number with a decimal comma is not split in two.
DELIMITERS = ";,\t|"
_LONGEST_ROW = 1_000_000  # characters
_MOST_HEADINGS = 200  # Only this many cells of a line count when detecting a header.

# A spreadsheet runs a cell as a formula if it begins with one of these signs, in its ASCII or its
# full-width form. We guard against that by writing an apostrophe in front of the sign.
_SIGN = "[-=+@\uff0d\uff1d\uff0b\uff20]"
# Text that already has apostrophes in front of the sign gets one more, so that `unguarded` can
# always remove exactly one.
_FORMULA = rf"(?=['\s]*{_SIGN})"
# In many countries, spreadsheets split rows at semicolons instead of commas, and so do not
# recognise the quotes around our cells. They may then start a new cell after any of these
# characters, so a sign that follows one needs an apostrophe too.
_BREAKS = ";\t\r\n"
_INNER_FORMULA = rf"""(?=(?:['"]|[^\S\t\r\n])*{_SIGN})"""
_HAS_SIGN = re.compile(_SIGN)
_NEEDS_GUARD = re.compile(rf"^{_FORMULA}|(?<=[{_BREAKS}]){_INNER_FORMULA}")
_GUARD = re.compile(rf"^'{_FORMULA}|(?<=[{_BREAKS}])'{_INNER_FORMULA}")

_DECIMAL = re.compile(r"(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.ASCII)
_SIGNED_NUMBER = re.compile(rf"[-+]{_DECIMAL.pattern}", re.ASCII | re.IGNORECASE)
_WHOLE = re.compile(r"(\d{1,20})(?:[.,](?:0{0,2}|0{4,}))?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '\u2019])\d{3}(?:\1\d{3}){0,5}", re.ASCII)
_EXPONENT = re.compile(r"(\d)(?:[.,](\d+))?e\+?(\d{1,2})", re.ASCII)
_ROUNDED_FROM = 11  # From 1E+11 upwards, spreadsheets round whole numbers to a few digits.


class Header(NamedTuple):
    likeness: int  # how much the cells resemble the names of known columns
    delimiter: str
    cells: list[str]


class Row(NamedTuple):
    line_number: int  # A cell may hold line breaks, and this is then the row's last line.
    cells: list[str]


def as_header(line: str, likeness: Callable[[str], int]) -> Header:
    """Split a line with the delimiter that makes its cells look most like column names.

    `likeness` gives the score of one cell.
    """

    def split(delimiter: str) -> Header:
        cells = next(_reader([line[: csv.field_size_limit()]], delimiter), [])
        return Header(sum(map(likeness, cells[:_MOST_HEADINGS])), delimiter, cells)

    return max(map(split, DELIMITERS), key=lambda header: header.likeness)


def read_rows(lines: Iterable[tuple[int, str]], delimiter: str) -> Iterator[Row]:
    """Parse CSV and yield its rows. `lines` holds (line number, line without its ending) pairs."""
    row_lines: list[str] = []
    line_number = length = 0

    def texts() -> Iterator[str]:
        nonlocal line_number, length
        for line_number, line in lines:  # noqa: B007 (The loop below reads line_number.)
            row_lines.append(f"{line}\n")
            length += len(line) + 1
            if length > _LONGEST_ROW + 1:
                raise csv.Error
            yield row_lines[-1]

    try:
        for cells in _reader(texts(), delimiter):
            # The reader is lenient, because a stray space after a quote is harmless. But an
            # unclosed quote swallows the rows below, so a row of several lines is checked strictly.
            if len(row_lines) > 1:
                next(_reader(row_lines, delimiter, strict=True))
            row_lines = []
            length = 0
            yield Row(line_number, cells)
    except csv.Error:
        first = line_number - len(row_lines) + 1
        raise TripeaksError(f"line {first}: a quote is left open, or a cell is too long") from None


def cells_in(row: str, delimiter: str, *, strict: bool = False) -> list[str] | None:
    """Return the cells of one CSV row, or None if the text cannot be parsed as a single row."""
    if '"' not in row and f"{delimiter} " not in row:
        # This gives the same result as the CSV reader, and is several times faster.
        return row.lstrip(" ").split(delimiter)
    try:
        return next(_reader([row], delimiter, strict=strict), [])
    except csv.Error:
        return None


def _reader(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def csv_header(names: Iterable[str]) -> str:
    return csv_text([name] for name in names)


def csv_text(columns: Iterable[Sequence[Any]]) -> str:
    """Return the rows of these columns as CSV, with an apostrophe in front of any formula."""
    cells: list[Iterable[Any]] = []
    for column in columns:
        needs_no_change = {str, bool}.isdisjoint(map(type, column))
        cells.append(column if needs_no_change else map(_cell_for_csv, column))
    lines: list[str] = []
    # The writer puts quotes around any cell that holds a character of its line terminator.
    writer = csv.writer(SimpleNamespace(write=lines.append), lineterminator=_BREAKS)
    writer.writerows(zip(*cells, strict=True))
    return "".join([line.removesuffix(_BREAKS) + "\r\n" for line in lines])


def _cell_for_csv(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and _HAS_SIGN.search(value) and not _SIGNED_NUMBER.fullmatch(value):
        return _NEEDS_GUARD.sub("'", value)
    return value


def unguarded(cell: str) -> str:
    """Remove the apostrophes that `csv_text` puts in front of formulas."""
    return _GUARD.sub("", cell) if "'" in cell else cell


def plain(cell: str) -> str:
    """Strip a cell, put it in lower case, and turn full-width digits and spaces into ASCII."""
    return unicodedata.normalize("NFKC", cell[:200]).strip().lower()


def decimal_in(cell: str) -> float | None:
    """Parse a non-negative number, which may have a decimal point or a decimal comma.

    Return None if the cell does not hold such a number.
    """
    word = plain(cell).removeprefix("+")
    value = float(word.replace(",", ".")) if _DECIMAL.fullmatch(word) else math.nan
    return value if math.isfinite(value) else None


def whole_number_in(cell: str, name: str) -> int | None:
    """Parse a non-negative whole number. Return None if the cell does not hold one.

    Raise an error if the spelling is ambiguous, or if a spreadsheet has rounded the number. `name`
    is the column's name for that message.
    """
    word = plain(cell).removeprefix("'").removeprefix("+")
    if match := _EXPONENT.fullmatch(word):
        first_digit = match[1]
        fraction = match[2] or ""
        exponent = int(match[3])
        # R writes 100000 as 1e+05.
        if len(fraction) == exponent or (not fraction and exponent < _ROUNDED_FROM):
            return int(first_digit + fraction.ljust(exponent, "0"))
        raise TripeaksError(
            f"{name} is {word.upper()}: a spreadsheet has rounded it. Format that column as text"
        )
    if re.fullmatch(r"\d{1,3}\.000", word):
        raise TripeaksError(f"{name} is {word}, which can be read in two ways: write plain digits")
    if match := _WHOLE.fullmatch(word):
        return int(match[1])
    return int(re.sub(r"\D", "", word)) if _GROUPED.fullmatch(word) else None
