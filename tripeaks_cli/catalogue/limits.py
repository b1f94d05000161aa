"""Refuse overlong values before they fill memory.

Compression, dictionaries and shared prefixes each let a tiny Parquet file hold gigabytes of text.
"""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tripeaks_cli.errors import TripeaksError

MAX_TEXT = 2000  # bytes in one value
CHUNK_ROWS = 8192
_READ_BYTES = 32_000_000  # what one read of a column may unpack to
_PAGE_OVERHEAD = 1 << 21  # headers, and the part of a dictionary that no row uses
_FEW_ROWS, _FEWEST_ROWS = 512, 32


class BoundedReader:
    """Reads some columns of a Parquet file in chunks that stay small."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self._stream, self._name = stream, name
        self.parquet = self._parquet()

    def _parquet(self, **options: object) -> pq.ParquetFile:
        return pq.ParquetFile(
            self._stream,
            page_checksum_verification=True,
            buffer_size=1 << 20,
            pre_buffer=False,
            **options,
        )

    def chunks(
        self, group: int, names: Sequence[str], rows: int = CHUNK_ROWS
    ) -> Iterator[pa.Table]:
        """A row group in tables of about `rows` rows."""
        described = self.parquet.metadata.row_group(group)
        stored = [described.column(index) for index in range(described.num_columns)]
        texts = [c for c in stored if c.path_in_schema in names and "BYTE_ARRAY" in c.physical_type]
        at_once = min([rows, *(self._rows_at_once(group, column) for column in texts)])
        waiting: list[pa.RecordBatch] = []
        for records in self.parquet.iter_batches(at_once, [group], names, use_threads=False):
            records.validate(full=True)
            for column in texts:
                self._check_values(column.path_in_schema, records.column(column.path_in_schema))
            waiting.append(records)
            if len(waiting) * at_once >= rows:
                yield pa.Table.from_batches(waiting)
                waiting = []
        if waiting:
            yield pa.Table.from_batches(waiting)

    def _rows_at_once(self, group: int, column: pq.ColumnChunkMetaData) -> int:
        """How many rows of a text column can be read before their lengths are known."""
        name, size = column.path_in_schema, column.total_uncompressed_size
        if size * CHUNK_ROWS <= _READ_BYTES:
            return CHUNK_ROWS
        if size > column.num_values * MAX_TEXT + _PAGE_OVERHEAD:
            raise self._too_long(name)
        if column.physical_type == "FIXED_LEN_BYTE_ARRAY":
            self._check_values(name, self._first_row(self.parquet, group, name))
        elif any("DICTIONARY" in encoding for encoding in column.encodings):
            # Read as a dictionary, one row brings all the entries, each only once.
            coded = self._parquet(metadata=self.parquet.metadata, read_dictionary=[name])
            self._check_values(name, self._first_row(coded, group, name))
        if "DELTA_BYTE_ARRAY" in column.encodings:
            # Each value may repeat the one before it, at no cost in the file.
            return max(_FEWEST_ROWS, _READ_BYTES // size)
        return CHUNK_ROWS if size <= _READ_BYTES else _FEW_ROWS

    @staticmethod
    def _first_row(parquet: pq.ParquetFile, group: int, name: str) -> pa.Array:
        first = next(parquet.iter_batches(1, [group], [name], use_threads=False), None)
        return pa.nulls(0) if first is None else first.column(0)

    def _check_values(self, name: str, values: pa.Array) -> None:
        if pa.types.is_dictionary(values.type):
            values = values.dictionary
        if pa.types.is_fixed_size_binary(values.type):
            longest = values.type.byte_width
        elif values.nbytes <= MAX_TEXT or not _is_text(values.type):
            return
        else:
            if values.type != pa.string():
                values = values.cast(pa.large_binary())
            longest = pc.max(pc.binary_length(values)).as_py() or 0
        if longest > MAX_TEXT:
            raise self._too_long(name)

    def _too_long(self, name: str) -> TripeaksError:
        return TripeaksError(
            f"{self._name}: column {name} holds a value of over {MAX_TEXT:,} bytes, "
            "which is the limit for a catalogue"
        )


def _is_text(kind: pa.DataType) -> bool:
    return not (pa.types.is_decimal(kind) or pa.types.is_floating(kind))
