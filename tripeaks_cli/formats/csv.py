"""Read CSV and other delimited text: a header with a deal column, then one board per row."""

from collections.abc import Iterator
from itertools import zip_longest

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.spreadsheets import DELIMITERS, Header, as_header, plain, read_rows, unguarded
from tripeaks_cli.store.cells import column_name, parse_record
from tripeaks_cli.store.columns import DATE
from tripeaks_cli.typed.games import Games, Stated
from tripeaks_cli.typed.resolve import Entry, read_deal
from tripeaks_cli.typed.split import NumberedLine
from tripeaks_cli.wording import quoted

# A row is skipped if it begins with one of these and fills fewer cells than the header has. It is a
# comment, or a Markdown code fence or dividing line.
_REMARKS = ("#", "```", "---", ":--")


def find_header(line_number: int, line: str) -> Header | None:
    """Return the line as a header if it has several columns and one is `deal`, or else None."""
    # A line that begins with # is a comment, unless the # is the name of its first column.
    if line.lstrip().startswith("#") and not line.lstrip("# ").startswith(tuple(DELIMITERS)):
        return None
    header = as_header(line, lambda cell: column_name(cell) is not None)
    known = [name for cell in header.cells if (name := column_name(cell))]
    if "deal" not in known and len(known) > 1:
        raise TripeaksError(f"line {line_number}: this table has no deal column")
    if "deal" not in known or len(header.cells) < 2:
        return None
    if doubled := [name for name in known if known.count(name) > 1]:
        raise TripeaksError(f"line {line_number}: there are two {doubled[0]} columns")
    return header


def read_table(
    header: Header, lines: Iterator[NumberedLine], stated: Stated, games: Games
) -> Iterator[Entry]:
    """Yield an entry for each row below `header`. A row's own settings override `stated`."""
    names = list(map(column_name, header.cells))  # None for a column that we do not know
    headings = list(map(plain, header.cells))
    date_index = headings.index(DATE) if DATE in headings else None
    for line_number, cells in read_rows(lines, header.delimiter):
        filled = [cell.strip() for cell in cells if cell.strip()]
        if not filled or (filled[0].startswith(_REMARKS) and len(filled) < len(names)):
            continue
        record = {
            name: unguarded(cell) for name, cell in zip_longest(names, cells, fillvalue="") if name
        }
        if all(column_name(cell) == name for name, cell in record.items()):
            continue  # This is the header again, where two files were joined.
        if any(cell.strip() for cell in cells[len(names) :]):
            raise TripeaksError(
                f"line {line_number} has more cells than the header: "
                f"put quotes around a value that holds {quoted(header.delimiter)}"
            )
        deal = record.pop("deal")
        with located(f"line {line_number}"):
            constants, fields = parse_record(record)
        if date_index is not None:
            fields[DATE] = cells[date_index] if date_index < len(cells) else ""
        entry = read_deal(line_number, deal, {**stated, **constants}, games)
        yield entry._replace(fields=fields)
