"""Write Parquet files, and convert batches to the tables that a catalogue stores."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import MAX_SMALL_FILE, PathLike, published
from tripeaks_cli.store.arrow import from_letters, scalar, to_arrow
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.columns import COLUMNS, CONSTANTS, MAX_STORED_NUMBER
from tripeaks_cli.store.metadata import METADATA_KEY, Metadata
from tripeaks_cli.store.own import Kinds, as_texts
from tripeaks_cli.store.spelling import deal_letters

_ROW_GROUP = 32_768  # small enough that memory use stops growing early in a run
ARROW_TYPES = {int: pa.int64(), bool: pa.bool_(), float: pa.float64(), str: pa.string()}
_UNIQUE = ("number", "deal", "solution")  # dictionary encoding would not shrink these columns
_LONG = ("deal", "solution", "definition")  # columns of long text, which get no statistics


def check_storable(largest_number: int) -> None:
    if largest_number > MAX_STORED_NUMBER:
        raise TripeaksError(
            f"number {largest_number} is too large for Parquet, whose numbers are 64-bit "
            f"(up to {MAX_STORED_NUMBER}): write CSV or JSON Lines instead"
        )


def own_kind(kind: pa.DataType) -> Any:
    """Return the kind with which to carry a user's column that has this Arrow type."""
    kind = getattr(kind, "value_type", kind) if pa.types.is_dictionary(kind) else kind
    if pa.types.is_null(kind) or isinstance(kind, pa.BaseExtensionType):
        return str
    return next((plain for plain, arrow in ARROW_TYPES.items() if arrow == kind), kind)


def _schema(names: Sequence[str], own: Kinds) -> pa.Schema:
    def arrow_type(name: str) -> pa.DataType:
        if name == "definition":  # Every row has the same, and a dictionary stores it only once.
            return pa.dictionary(pa.int32(), pa.string())
        kind = COLUMNS[name].kind if name in COLUMNS else own.get(name, str)
        return ARROW_TYPES.get(kind, kind)

    return pa.schema([(name, arrow_type(name)) for name in names])


def to_table(batch: Batch, names: Sequence[str], own: Kinds) -> pa.Table:
    """Return columns of a batch. `own` gives the kinds of the user's own columns."""
    check_storable(batch.columns["number"].max(initial=0))

    def array(name: str, kind: pa.DataType) -> pa.Array:
        if name == "definition":
            rows = to_arrow(np.zeros(len(batch), np.int32))
            text = pa.repeat(scalar(batch.origin.constants[name]), 1)
            return pa.DictionaryArray.from_arrays(rows, text)
        if name in CONSTANTS:
            return pa.repeat(scalar(batch.origin.constants[name]), len(batch)).cast(kind)
        if name == "deal":
            return from_letters(deal_letters(batch.columns[name]))
        if name not in COLUMNS:
            values = batch.cells(name)
            return pa.array(as_texts(values) if kind == pa.string() else values, kind)
        if name == "number":  # This column may hold objects, even if each fits in int64.
            return to_arrow(batch.columns[name].astype(np.int64))
        return to_arrow(batch.columns[name]).cast(kind)

    schema = _schema(names, own)
    return pa.Table.from_arrays(list(map(array, schema.names, schema.types)), schema=schema)


class ParquetWriter:
    """A writer that collects tables into row groups. Set `metadata` any time before `finish`."""

    def __init__(self, stream: BinaryIO, schema: pa.Schema) -> None:
        self.metadata: Metadata | None = None
        self.rows = 0
        self._waiting: list[pa.Table] = []
        self._parquet = pq.ParquetWriter(
            stream,
            schema,
            compression="zstd",
            use_dictionary=[name for name in schema.names if name not in _UNIQUE],
            write_statistics=[name for name in schema.names if name not in _LONG],
            dictionary_pagesize_limit=2 * MAX_SMALL_FILE,
            write_page_checksum=True,
            # With an embedded Arrow schema, pyarrow would hide the metadata that `finish` adds.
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
        if self.metadata:
            self._parquet.add_key_value_metadata({METADATA_KEY: self.metadata.encode()})
        self._parquet.close()

    def abandon(self) -> None:
        # If pyarrow's writer were left open, it would write a footer to the closed stream when it
        # is garbage collected.
        with suppress(OSError, pa.ArrowException):
            self._parquet.close()
        self._parquet.is_open = False


def catalogue_file(
    path: PathLike, names: Sequence[str], own: Kinds, *, force: bool
) -> AbstractContextManager[ParquetWriter]:
    return parquet_file(path, _schema(names, own), force=force)


@contextmanager
def parquet_file(path: PathLike, schema: pa.Schema, *, force: bool) -> Iterator[ParquetWriter]:
    """Yield a writer whose file appears at `path` only if the block succeeds."""
    with published(path, force=force) as stream:
        writer = ParquetWriter(stream, schema)
        try:
            yield writer
            writer.finish()
        except BaseException:
            writer.abandon()
            raise
