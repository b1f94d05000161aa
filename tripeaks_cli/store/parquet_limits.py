"""A Parquet reader that refuses overlong values before they fill memory.

Compression, dictionaries and shared prefixes each let a tiny Parquet file hold gigabytes of text.
"""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tripeaks_cli.errors import TripeaksError

MAX_TEXT = 2000  # the most bytes in one value
MAX_DEFINITION = 8_000_000  # the most bytes in `definition`, which is held once for all rows
CHUNK_ROWS = 8192
_READ_BYTES = 32_000_000  # the most bytes that one read of a column may unpack to
_PAGE_OVERHEAD = 1 << 21  # allows for headers, and the part of a dictionary that no row uses
# The sizes of small reads are powers of two, so that a whole number of them makes a chunk.
_FEW_ROWS = 512
_FEWEST_ROWS = 64


class BoundedReader:
    """A reader of Parquet columns whose chunks take a bounded amount of memory."""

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
    ) -> Iterator[pa.RecordBatch]:
        """Yield the named columns of a row group, `rows` rows at a time (a power of two)."""
        texts = self._text_columns(group, names)
        definition = texts.pop("definition", None)
        at_once = {name: self._rows_at_once(group, name, column) for name, column in texts.items()}
        # Only the columns that need it pay for being read a little at a time.
        piecewise = {
            name: self._batches(group, [name], size)
            for name, size in at_once.items()
            if size < rows
        }
        others = [name for name in names if name not in piecewise]
        definitions = None
        if definition:
            definitions = self._definitions(group, definition, rows)
            others = [name for name in others if name != "definition"]
        for records in self._batches(group, others, rows):
            columns = dict(zip(records.column_names, records.columns, strict=True))
            for name, pieces in piecewise.items():
                columns[name] = self._gather(name, pieces, len(records))
            if definitions:
                columns["definition"] = self._gather_definitions(definitions, len(records))
            chunk = pa.record_batch(columns)
            chunk.validate(full=True)
            for name in at_once:
                self._check_values(name, columns[name])
            yield chunk

    def _definitions(
        self, group: int, column: pq.ColumnChunkMetaData, rows: int
    ) -> Iterator[pa.DictionaryArray]:
        """Yield the `definition` column in pieces, each of which holds a repeated text once."""
        as_dictionary = not any("DELTA" in encoding for encoding in column.encodings)
        if not as_dictionary or column.total_uncompressed_size > _READ_BYTES:
            rows = min(rows, _READ_BYTES // MAX_DEFINITION)
        for piece in self._batches(group, ["definition"], rows, as_dictionary=as_dictionary):
            yield piece.column(0).dictionary_encode()

    def _gather_definitions(self, pieces: Iterator[pa.DictionaryArray], rows: int) -> pa.Array:
        """Return the next `rows` definitions. Raise an error if their text passes the limit."""
        gathered = next(pieces)
        while gathered.dictionary.nbytes <= MAX_DEFINITION:
            if len(gathered) >= rows:
                return gathered
            gathered = pa.concat_arrays([gathered, next(pieces)])
        raise TripeaksError(
            f"{self._name}: column definition holds over {MAX_DEFINITION // 10**6} MB of text, "
            "which is the limit for a catalogue"
        )

    def _text_columns(self, group: int, names: Sequence[str]) -> dict[str, pq.ColumnChunkMetaData]:
        """Return the metadata, within one row group, of the named columns that hold bytes."""
        places = {
            column.path: place
            for place, column in enumerate(self.parquet.schema)
            if column.path in names and "BYTE_ARRAY" in column.physical_type
        }
        if places:
            # If this metadata is damaged, `column()` aborts the process. So first read zero rows,
            # which raises an exception instead.
            next(self.parquet.reader.iter_batches(0, [group], [*places.values()], False), None)
        described = self.parquet.metadata.row_group(group)
        return {name: described.column(place) for name, place in places.items()}

    def _batches(
        self, group: int, names: Sequence[str], rows: int, *, as_dictionary: bool = False
    ) -> Iterator[pa.RecordBatch]:
        # Each call needs a new reader, because all the batches of one reader have the same size.
        parquet = self._parquet(
            metadata=self.parquet.metadata, read_dictionary=names if as_dictionary else None
        )
        yield from parquet.iter_batches(rows, [group], names, use_threads=False)

    def _gather(self, name: str, pieces: Iterator[pa.RecordBatch], rows: int) -> pa.Array:
        """Return the next `rows` values of a column. Raise an error if they exceed _READ_BYTES."""
        arrays = []
        count = size = 0
        for piece in pieces:
            values = piece.column(0)
            if pa.types.is_dictionary(values.type):
                self._check_values(name, values)
                values = values.dictionary_decode()
            arrays.append(values)
            count += len(values)
            size += values.get_total_buffer_size()
            if size > _READ_BYTES:
                raise self._too_long(name)
            if count >= rows:
                break
        return pa.concat_arrays(arrays)

    def _rows_at_once(self, group: int, name: str, column: pq.ColumnChunkMetaData) -> int:
        """Return how many rows of a text column are safe to read without knowing their lengths."""
        size = column.total_uncompressed_size
        if size * CHUNK_ROWS <= _READ_BYTES:
            return CHUNK_ROWS
        if size > column.num_values * MAX_TEXT + _PAGE_OVERHEAD:
            raise self._too_long(name)
        fixed = column.physical_type == "FIXED_LEN_BYTE_ARRAY"
        if fixed or any("DICTIONARY" in encoding for encoding in column.encodings):
            # Checking one row is enough. Fixed-width values all have the same length, and reading
            # one row of a dictionary column loads the whole dictionary.
            first = next(self._batches(group, [name], 1, as_dictionary=not fixed), None)
            if first is not None:
                self._check_values(name, first.column(0))
        if "DELTA_BYTE_ARRAY" in column.encodings:
            # Each value may repeat the one before it, at no cost in the file.
            safe_rows = _READ_BYTES // size
            power_of_two = (1 << safe_rows.bit_length()) >> 1  # rounded down
            return max(_FEWEST_ROWS, power_of_two)
        return CHUNK_ROWS if size <= _READ_BYTES else _FEW_ROWS

    def _check_values(self, name: str, values: pa.Array) -> None:
        """Raise an error if any of the values is longer than MAX_TEXT."""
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
    """Return whether a column that is stored as bytes holds text, as opposed to numbers."""
    return not (pa.types.is_decimal(kind) or pa.types.is_floating(kind))
