"""CSV and its kin: a header that names a deal column, then one board a row."""

from collections.abc import Iterator
from itertools import zip_longest

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.spreadsheets import DELIMITERS, Header, as_header, read_rows, unguarded
from tripeaks_cli.store.cells import column_name, parse_record
from tripeaks_cli.typed.games import Games, Stated
from tripeaks_cli.typed.resolve import Entry, read_deal
from tripeaks_cli.typed.split import NumberedLine
from tripeaks_cli.wording import quoted

_REMARKS = ("#", "```", "---", ":--")  # the last three come with Markdown


def find_header(number: int, line: str) -> Header | None:
    if line.lstrip().startswith("#") and not line.lstrip("# ").startswith(tuple(DELIMITERS)):
        return None
    header = as_header(line, lambda cell: column_name(cell) is not None)
    ours = [name for cell in header.cells if (name := column_name(cell))]
    if "deal" not in ours and ours[1:]:
        raise TripeaksError(f"line {number}: this table has no deal column")
    if "deal" not in ours or not header.cells[1:]:
        return None
    if doubled := [name for name in ours if ours.count(name) > 1]:
        raise TripeaksError(f"line {number}: there are two {doubled[0]} columns")
    return header


def read_table(
    header: Header, lines: Iterator[NumberedLine], stated: Stated, games: Games
) -> Iterator[Entry]:
    names = list(map(column_name, header.cells))  # None for the columns that are not ours
    for number, cells in read_rows(lines, header.delimiter):
        filled = [cell.strip() for cell in cells if cell.strip()]
        if not filled or (filled[0].startswith(_REMARKS) and len(filled) < len(names)):
            continue
        record = {
            name: unguarded(cell) for name, cell in zip_longest(names, cells, fillvalue="") if name
        }
        if all(column_name(cell) == name for name, cell in record.items()):
            continue  # the header again, where two files were joined
        if any(cell.strip() for cell in cells[len(names) :]):
            raise TripeaksError(
                f"line {number} has more cells than the header: "
                f"put quotes around a value that holds {quoted(header.delimiter)}"
            )
        deal = record.pop("deal")
        with located(f"line {number}"):
            constants, fields = parse_record(record)
        yield read_deal(number, deal, {**stated, **constants}, games)._replace(fields=fields)
