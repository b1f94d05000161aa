"""Read a Parquet file as Arrow batches or as rows, and refuse long values before they fill memory.

Compression, dictionaries and shared prefixes each let a tiny file hold gigabytes of text.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import MAX_SMALL_FILE, check_size, open_ordinary
from tripeaks_cli.tables.rows import Header, Row, Schema, column_names
from tripeaks_cli.wording import printable

CHUNK_ROWS = 8192
DAMAGE = (OSError, ValueError, pa.ArrowException)  # what pyarrow raises for a damaged file
MAX_TEXT = 2000  # the most bytes in one value of a known column
_DEFINITION = "definition"  # This column may be as long as a game, but every row has the same one.
_READ_BYTES = 32_000_000  # the most bytes that one read of a column should unpack to
_PAGE_OVERHEAD = 1 << 21  # allows for headers, and the part of a dictionary that no row uses


class ParquetTable:
    """One Parquet file. The constructor reads only its footer. Columns go by our names for them."""

    def __init__(self, path: Path, schema: Schema) -> None:
        self._path, self._schema = path, schema
        try:
            with self._opened() as parquet:
                self._footer = parquet.metadata
                fields = [f for f in parquet.schema_arrow if not f.name.startswith("__index_level")]
        except DAMAGE:
            raise TripeaksError(
                "this is truncated or damaged: its Parquet footer cannot be read"
            ) from None
        self.row_count: int = self._footer.num_rows
        self.metadata: dict[bytes, bytes] = self._footer.metadata or {}
        ranges = _index_ranges(self.metadata.get(b"pandas"), self.row_count)
        stored = [field.name for field in fields]
        self._headings = [*(name for name in ranges if name not in stored), *stored]
        names = column_names(tuple(self._headings), schema)
        self._heading_of = dict(zip(names, self._headings, strict=True))
        # If an index is evenly spaced whole numbers, pandas may store it only in its metadata.
        self.ranges = {n: ranges[h] for n, h in self._heading_of.items() if h not in stored}
        types = {field.name: field.type for field in fields}
        self.types = {name: types.get(h, pa.int64()) for name, h in self._heading_of.items()}

    @contextmanager
    def _opened(self, **options: Any) -> Iterator[pq.ParquetFile]:
        with open_ordinary(self._path) as stream:
            yield pq.ParquetFile(
                stream,
                page_checksum_verification=True,
                buffer_size=1 << 20,
                pre_buffer=False,
                **options,
            )

    def groups(self) -> Iterator[tuple[int, range]]:
        """Yield the index of each row group, and the rows that it holds."""
        start = 0
        for group in range(self._footer.num_row_groups):
            stop = start + self._footer.row_group(group).num_rows
            yield group, range(start, stop)
            start = stop

    def batches(
        self, group: int, first_row: int, names: Sequence[str], most: int = CHUNK_ROWS
    ) -> Iterator[dict[str, pa.Array]]:
        """Yield columns of a row group, up to `most` rows at a time. Damage raises DAMAGE."""
        # At least one column must be read to get any rows.
        stored = [name for name in names if name not in self.ranges] or list(self.types)[-1:]
        headings = [self._heading_of[name] for name in stored]
        as_dictionary = []
        for name, column in self._text_columns(group, stored).items():
            if name == _DEFINITION and not any("DELTA" in each for each in column.encodings):
                as_dictionary.append(column.path_in_schema)
            else:
                most = min(most, self._rows_at_once(group, name, column))
        with self._opened(metadata=self._footer, read_dictionary=as_dictionary) as parquet:
            for records in parquet.iter_batches(most, [group], headings, use_threads=False):
                records.validate(full=True)
                columns = {name: records.column(self._heading_of[name]) for name in stored}
                for name in self._schema.names.intersection(stored):
                    _check_lengths(name, columns[name])
                for name, values in self.ranges.items():
                    columns[name] = pa.array(values[first_row:][: len(records)], pa.int64())
                first_row += len(records)
                yield {name: columns[name] for name in names}

    def _text_columns(self, group: int, names: Sequence[str]) -> dict[str, Any]:
        """Return the metadata, within one row group, of the known columns that hold bytes."""
        name_of = {self._heading_of[name]: name for name in names if name in self._schema.names}
        with self._opened(metadata=self._footer) as parquet:
            places = {
                name_of[column.path]: place
                for place, column in enumerate(parquet.schema)
                if column.path in name_of and "BYTE_ARRAY" in column.physical_type
            }
            if places:
                # If this metadata is damaged, `column()` aborts the process. So first read zero
                # rows, which raises an exception instead.
                next(parquet.reader.iter_batches(0, [group], [*places.values()], False), None)
        return {name: self._footer.row_group(group).column(place) for name, place in places.items()}

    def _rows_at_once(self, group: int, name: str, column: Any) -> int:
        """Return how many rows of a text column are safe to read without knowing their lengths."""
        size = max(1, column.total_uncompressed_size)
        if size * CHUNK_ROWS <= _READ_BYTES:
            return CHUNK_ROWS
        if size > column.num_values * _limit(name) + _PAGE_OVERHEAD:
            raise _too_long(name)
        if "DELTA_BYTE_ARRAY" in column.encodings:  # Each value may repeat the one before it.
            return max(1 if name == _DEFINITION else 64, _READ_BYTES // size)
        # Reading one row loads the whole dictionary, if the column has one.
        heading = [column.path_in_schema]
        with self._opened(metadata=self._footer, read_dictionary=heading) as parquet:
            for first in parquet.iter_batches(1, [group], heading):
                _check_lengths(name, first.column(0))
                break
        return CHUNK_ROWS

    def rows(self) -> Iterator[Row]:
        header = Header(self._headings, self._schema)
        for group, rows in self.groups():
            positions = iter(rows)
            try:
                for columns in self.batches(group, rows.start, header.names):
                    for values in zip(*map(values_of, columns.values()), strict=True):
                        position = next(positions)
                        if (cells := header.cells(values)) is not None:
                            yield Row(f"row {position + 1}", position, cells)
            except DAMAGE as error:
                raise TripeaksError(damage_in(rows, error)) from None


def values_of(column: pa.Array) -> list[Any]:
    """Return a column as Python values, with None for null and for NaN."""
    values: list[Any] = column.to_pylist()
    if pa.types.is_floating(column.type):
        return [None if value != value else value for value in values]
    return values


def damage_in(rows: range, error: Exception) -> str:
    why = printable(str(error).strip().partition("\n")[0])
    return f"a page is damaged in rows {rows.start + 1}-{rows.stop} ({why})"


def _limit(name: str) -> int:
    return MAX_SMALL_FILE if name == _DEFINITION else MAX_TEXT


def _too_long(name: str) -> TripeaksError:
    return TripeaksError(f"column {name} holds a value of over {_limit(name):,} bytes, its limit")


def _check_lengths(name: str, values: pa.Array) -> None:
    if pa.types.is_dictionary(values.type):
        values = values.dictionary
    is_text = "string" in str(values.type) or "binary" in str(values.type)
    if values.nbytes <= _limit(name) or not is_text or pa.types.is_nested(values.type):
        return
    if name == _DEFINITION and pc.unique(values).nbytes > _limit(name):
        raise _too_long(name)
    lengths = pc.binary_length(
        values if values.type == pa.string() else values.cast("large_binary")
    )
    if (pc.max(lengths).as_py() or 0) > _limit(name):
        raise _too_long(name)


def _index_ranges(encoded: bytes | None, rows: int) -> dict[str, range]:
    """Return the values of each named index that pandas' metadata holds as a range."""
    if encoded is None:
        return {}
    check_size(encoded, "its pandas metadata")
    try:
        found = {
            str(index["name"]): range(index["start"], index["stop"], index["step"])
            for index in json.loads(encoded).get("index_columns", ())
            if isinstance(index, dict) and index.get("name")
        }
        misfits = [
            name
            for name, values in found.items()
            if len(values) != rows or max(abs(values.start), abs(values.stop)) >= 2**63
        ]
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise TripeaksError("its pandas metadata is damaged") from None
    if misfits:
        raise TripeaksError(
            f"it keeps {printable(misfits[0], 60)} as a pandas index that does not fit its "
            f"{rows:,} rows: save it again from pandas, after reset_index()"
        )
    return found
