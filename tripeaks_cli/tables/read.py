"""Open a table of any format, and yield its rows."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from tripeaks_cli.decoding import Line, Text
from tripeaks_cli.errors import TripeaksError, file_errors, located
from tripeaks_cli.files import PathLike, input_file, input_name
from tripeaks_cli.tables.csv import Candidate, as_header, csv_rows
from tripeaks_cli.tables.json import document_rows, is_document, json_line_rows
from tripeaks_cli.tables.rows import Header, Row, Schema

if TYPE_CHECKING:
    import pandas as pd

    from tripeaks_cli.tables.parquet import ParquetTable

Opened: TypeAlias = "Text | ParquetTable | pd.DataFrame"

FRAME_NAME = "the DataFrame"
_HEADER_WITHIN = 30  # A header must be among this many lines that are not blank.
_BATCH_ROWS = 4096


def is_frame(given: object) -> bool:
    """Return whether `given` is a DataFrame, without importing pandas."""
    return hasattr(given, "columns") and hasattr(given, "reset_index")


def is_parquet(path: PathLike) -> bool:
    if not os.path.isfile(path):
        return False
    with file_errors("read", path), open(path, "rb") as stream:
        return stream.read(4) == b"PAR1" or Path(path).suffix == ".parquet"


def name_of(given: Any) -> str:
    return FRAME_NAME if is_frame(given) else input_name(given)


@contextmanager
def opened(
    given: Any, schema: Schema, encoding: str | None, *, may_be_live: bool = False
) -> Iterator[Opened]:
    """Open a table. The name of the input is put in front of any error that the block raises.

    With `may_be_live`, the rows of a pipe are passed on as they arrive.
    """
    if is_frame(given):
        with located(FRAME_NAME):
            yield given
    elif given != "-" and is_parquet(given):
        from tripeaks_cli.tables.parquet import ParquetTable

        with located(input_name(given)):
            yield ParquetTable(Path(given), schema)
    else:
        with input_file(given) as stream, located(input_name(given)):
            yield Text(stream, encoding, live=may_be_live and not stream.seekable())


def rows_of(table: Opened, schema: Schema) -> Iterator[Row]:
    return filter(None, _rows(table, schema))


def batches_of(table: Opened, schema: Schema) -> Iterator[list[Row]]:
    """Yield the rows in batches. In a live stream, a batch ends before any read that might wait."""
    batch: list[Row] = []
    for row in chain(_rows(table, schema), [None]):
        if row:
            batch.append(row)
        if batch and (row is None or len(batch) == _BATCH_ROWS):
            yield batch
            batch = []


def _rows(table: Any, schema: Schema) -> Iterator[Row | None]:
    if is_frame(table):
        yield from _frame_rows(table, schema)
    elif not isinstance(table, Text):
        yield from table.rows()
    elif is_document(table.start, schema):
        yield from document_rows(table, schema)
    else:
        lines = table.lines(schema.longest_row)
        top = _top_of(filter(None, lines), schema)
        if top.is_json:
            yield from json_line_rows(chain(top.lines, lines), schema)
        elif top.header:
            below = top.lines[top.lines.index(top.header.line) + 1 :]
            yield from csv_rows(top.header, chain(below, lines), schema)
        elif any(line.text.strip() for line in top.lines):
            table.refuse_binary()
            raise TripeaksError(f"no header was found: {schema.wanted}")


class Top(NamedTuple):
    """The first lines of a text, and what they show about its format."""

    lines: list[Line]
    is_json: bool = False
    header: Candidate | None = None
    known: frozenset[str] = frozenset()  # without a header, the most known columns in one line


def top_of(text: Text, schema: Schema) -> Top:
    """Look for a table at the start of a text, without consuming the text."""
    if is_document(text.start, schema):
        return Top([], is_json=True)
    first_lines = text.start.split("\n", 10 * _HEADER_WITHIN)[: 10 * _HEADER_WITHIN]
    return _top_of((Line(*numbered) for numbered in enumerate(first_lines, 1)), schema)


def _top_of(lines: Iterable[Line], schema: Schema) -> Top:
    """Read up to the first JSON object or CSV header. The lines above a header are titles."""
    read: list[Line] = []
    candidates = []
    for line in lines:
        read.append(line)
        if not line.text.strip():
            continue
        if line.text.lstrip("[ \t").startswith("{"):
            return Top(read, is_json=True)
        candidate = as_header(line, schema)
        is_wide_enough = len(candidate.headings) >= schema.fewest_cells
        if schema.needed and schema.accepts(candidate.known) and is_wide_enough:
            return Top(read, header=candidate)
        candidates.append(candidate)
        if len(candidates) == _HEADER_WITHIN:
            break
    best = max(candidates, key=lambda candidate: len(candidate.known), default=None)
    # Where no column is needed, a title such as "Level" could pass for a header. So the header is
    # the line with the most known columns.
    if best and best.known and not schema.needed:
        return Top(read, header=best)
    return Top(read, known=frozenset(best.known if best else ()))


def _frame_rows(frame: "pd.DataFrame", schema: Schema) -> Iterator[Row]:
    labels = frame.index
    # A named index, such as `number`, counts as a column.
    named = [name for name in labels.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    header = Header(list(map(str, frame.columns)), schema)
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    for position, (label, values) in enumerate(zip(labels, rows, strict=True)):
        if (cells := header.cells(values)) is not None:
            yield Row(f"index {label}", position, cells)
