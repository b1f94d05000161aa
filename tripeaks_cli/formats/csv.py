"""CSV and its kin: a header that names a deal column, then one board a row."""

import csv
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.store.cells import column_name, parse_record
from tripeaks_cli.typed.games import Games, Stated
from tripeaks_cli.typed.resolve import Entry, read_deal
from tripeaks_cli.typed.split import MAX_LINE, NumberedLine

_DELIMITERS = ",;\t|"
# Apostrophes count too, so that text which begins with its own comes back with them.
_FORMULA = re.compile(r"'*\s*[=+@-]")
_REMARKS = ("#", "```", "---", ":--")  # the last three come with Markdown


class Header(NamedTuple):
    delimiter: str
    names: list[str | None]  # None for the columns that are not ours


def find_header(number: int, line: str) -> Header | None:
    if line.lstrip().startswith("#") and not line.lstrip("# ").startswith(tuple(_DELIMITERS)):
        return None
    for delimiter in _DELIMITERS:
        if delimiter not in line or len(line) > csv.field_size_limit():
            continue
        names = [column_name(cell) for cell in next(_reader([line], delimiter))]
        ours = [name for name in names if name]
        if "deal" in ours:
            if doubled := [name for name in ours if ours.count(name) > 1]:
                raise TripeaksError(f"line {number}: there are two {doubled[0]} columns")
            return Header(delimiter, names)
        if len(ours) > 1:
            raise TripeaksError(f"line {number}: this table has no deal column")
    return None


def read_table(
    header: Header, lines: Iterator[NumberedLine], stated: Stated, games: Games
) -> Iterator[Entry]:
    number = row_length = 0

    def text() -> Iterator[str]:
        nonlocal number, row_length
        for number, line in lines:  # noqa: B007 (read by the loop below)
            row_length += len(line)
            if row_length > MAX_LINE:
                raise csv.Error
            yield line + "\n"

    try:
        for cells in _reader(text(), header.delimiter):
            row_length = 0
            filled = [cell.strip() for cell in cells if cell.strip()]
            if filled and not (filled[0].startswith(_REMARKS) and len(filled) < len(header.names)):
                yield from _read_row(header, number, cells, stated, games)
    except csv.Error:
        raise TripeaksError(f"line {number}: a cell is too long: is a quote left open?") from None


def _read_row(
    header: Header, number: int, cells: list[str], stated: Stated, games: Games
) -> Iterator[Entry]:
    cells = cells + [""] * (len(header.names) - len(cells))
    record = {name: cell for name, cell in zip(header.names, cells, strict=False) if name}
    if all(column_name(cell) == name for name, cell in record.items()):
        return  # the header again, where two files were joined
    if any(cell.strip() for cell in cells[len(header.names) :]):
        raise TripeaksError(
            f"line {number} has more cells than the header: "
            f"put quotes around a value that holds {header.delimiter!r}"
        )
    deal = _unguarded(record.pop("deal"))
    with located(f"line {number}"):
        constants, fields = parse_record({n: _unguarded(cell) for n, cell in record.items()})
    yield read_deal(number, deal, {**stated, **constants}, games)._replace(fields=fields)


def guarded(text: str) -> str:
    """With an apostrophe in front if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _reader(lines: Any, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
