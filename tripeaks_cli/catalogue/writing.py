"""Write batches to one Parquet file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tripeaks_cli.catalogue.limits import MAX_DEFINITION
from tripeaks_cli.catalogue.metadata import METADATA_KEY, Metadata
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike, published
from tripeaks_cli.rows.batch import Batch
from tripeaks_cli.rows.columns import COLUMNS, CONSTANTS, MAX_STORED_NUMBER, NULL

_ROW_GROUP = 32_768  # small enough that memory reaches its plateau early in a run
ARROW_TYPES = {int: pa.int64(), bool: pa.bool_(), float: pa.float64(), str: pa.string()}
_UNIQUE = ("number", "deal", "solution")
_LONG = ("deal", "solution", "definition")


def check_storable(largest_number: int) -> None:
    if largest_number > MAX_STORED_NUMBER:
        raise TripeaksError(
            f"number {largest_number} is too large for a catalogue, whose numbers are 64-bit "
            f"(up to {MAX_STORED_NUMBER}): export to jsonl instead"
        )


def _arrow_type(name: str) -> pa.DataType:
    kind = ARROW_TYPES[COLUMNS[name].kind]
    # In memory too, the long text that every row has is held once.
    return pa.dictionary(pa.int32(), kind) if name == "definition" else kind


def to_table(batch: Batch, names: Sequence[str]) -> pa.Table:
    check_storable(batch.columns["number"].max(initial=0))

    def array(name: str) -> pa.Array:
        kind = _arrow_type(name)
        if name == "definition":
            rows = np.zeros(len(batch), np.int32)
            return pa.DictionaryArray.from_arrays(rows, [batch.origin.constants[name]])
        if name in CONSTANTS:
            return pa.repeat(pa.scalar(batch.origin.constants[name], kind), len(batch))
        if name == "deal":
            return pa.array(batch.values(name), kind)
        column = batch.columns[name]
        nulls = column == NULL if column.dtype.kind == "i" else None
        return pa.array(column, mask=nulls).cast(kind)

    return pa.table({name: array(name) for name in names})


class CatalogueWriter:
    """Collects tables into row groups. Set `metadata` at any time before the file is closed."""

    def __init__(self, stream: BinaryIO, names: Sequence[str]) -> None:
        self.metadata = Metadata()
        self.rows = 0
        self._waiting: list[pa.Table] = []
        self._parquet = pq.ParquetWriter(
            stream,
            pa.schema([(name, _arrow_type(name)) for name in names]),
            compression="zstd",
            use_dictionary=[name for name in names if name not in _UNIQUE],
            write_statistics=[name for name in names if name not in _LONG],
            dictionary_pagesize_limit=2 * MAX_DEFINITION,
            write_page_checksum=True,
            # With an embedded Arrow schema, pyarrow would not show metadata added at the end.
            store_schema=False,
        )

    def write(self, table: pa.Table) -> None:
        self.rows += len(table)
        self._waiting.append(table)
        if sum(map(len, self._waiting)) >= _ROW_GROUP:
            self._flush()

    def _flush(self) -> None:
        if any(map(len, self._waiting)):
            self._parquet.write_table(pa.concat_tables(self._waiting))
        self._waiting = []

    def finish(self) -> None:
        self._flush()
        self._parquet.add_key_value_metadata({METADATA_KEY: self.metadata.encode()})
        self._parquet.close()

    def abandon(self) -> None:
        # Left open, pyarrow would write its footer to a closed stream when collected.
        with suppress(OSError, pa.ArrowException):
            self._parquet.close()
        self._parquet.is_open = False


@contextmanager
def catalogue_file(
    path: PathLike, names: Sequence[str], *, force: bool
) -> Iterator[CatalogueWriter]:
    """A writer whose file appears at `path` only if the block succeeds."""
    with published(path, force=force) as stream:
        writer = CatalogueWriter(stream, names)
        try:
            yield writer
            writer.finish()
        except BaseException:
            writer.abandon()
            raise
