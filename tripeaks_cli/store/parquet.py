"""Write and read a catalogue's Parquet files, including those that another tool has rewritten."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike, check_size, open_ordinary, published
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.store.arrow import from_letters, scalar, to_arrow, to_letters, to_numpy
from tripeaks_cli.store.batch import Batch, Fault, Origin
from tripeaks_cli.store.columns import COLUMNS, CONSTANTS, LEVEL, MAX_STORED_NUMBER, Columns
from tripeaks_cli.store.metadata import METADATA_KEY, Metadata
from tripeaks_cli.store.parquet_limits import MAX_DEFINITION, BoundedReader
from tripeaks_cli.store.spelling import deal_letters, parse_deals
from tripeaks_cli.wording import as_word, printable

# --- Writing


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


def _arrow_type(name: str) -> pa.DataType:
    kind = ARROW_TYPES[str if name == LEVEL else COLUMNS[name].kind]
    # Every row has the same long definition, and an Arrow dictionary stores it only once.
    return pa.dictionary(pa.int32(), kind) if name == "definition" else kind


def to_table(batch: Batch, names: Sequence[str]) -> pa.Table:
    check_storable(batch.columns["number"].max(initial=0))

    def array(name: str) -> pa.Array:
        kind = _arrow_type(name)
        if name == "definition":
            rows = to_arrow(np.zeros(len(batch), np.int32))
            text = pa.repeat(scalar(batch.origin.constants[name]), 1)
            return pa.DictionaryArray.from_arrays(rows, text)
        if name in CONSTANTS:
            return pa.repeat(scalar(batch.origin.constants[name]), len(batch)).cast(kind)
        if name == "deal":
            return from_letters(deal_letters(batch.columns[name]))
        if name == LEVEL:
            return to_arrow(np.array(batch.values(name), object))
        if name == "number":  # This column may hold objects, even if each fits in int64.
            return to_arrow(batch.columns[name].astype(np.int64))
        return to_arrow(batch.columns[name]).cast(kind)

    return pa.Table.from_arrays(list(map(array, names)), list(names))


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
            dictionary_pagesize_limit=2 * MAX_DEFINITION,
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
    path: PathLike, names: Sequence[str], *, force: bool
) -> AbstractContextManager[ParquetWriter]:
    return parquet_file(path, pa.schema([(name, _arrow_type(name)) for name in names]), force=force)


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


# --- Columns that pandas saved as an index
#
# If an index is evenly spaced whole numbers, as after `set_index("number")`, pandas may store it
# only as a range in its metadata, and not as a column.


PANDAS_KEY = b"pandas"


def range_columns(
    encoded: bytes | None, wanted: Collection[str], rows: int, name: str
) -> dict[str, range]:
    """Return the values of each column in `wanted` that pandas' metadata holds as a range."""
    if encoded is None or not wanted:
        return {}
    check_size(encoded, f"the pandas metadata of {name}")
    try:
        found = {
            index["name"]: range(index["start"], index["stop"], index["step"])
            for index in json.loads(encoded).get("index_columns", ())
            if isinstance(index, dict) and index.get("name") in wanted
        }
        fits = all(
            len(values) == rows and all(abs(n) <= MAX_STORED_NUMBER for n in _ends(values))
            for values in found.values()
        )
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise TripeaksError(f"the pandas metadata of {name} is damaged") from None
    if not fits:
        raise TripeaksError(
            f"{name} keeps {min(found)} as a pandas index that does not fit its {rows:,} rows: "
            "save it again from pandas, after reset_index()"
        )
    return found


def _ends(values: range) -> list[int]:
    """Return the first and last values of a range, or nothing if it is empty."""
    return [*values[:1], *values[-1:]]


# --- Reading


_DAMAGE = (OSError, ValueError, pa.ArrowException)


class CatalogueFile:
    """One Parquet file of a catalogue. The constructor reads and checks only its footer."""

    def __init__(self, path: Path, name: str = "") -> None:
        self.path = path
        self.name = name or printable(path)
        with self._opened() as reader:
            self.rows: int = reader.parquet.metadata.num_rows
            stored = reader.parquet.metadata.metadata or {}
            schema = reader.parquet.schema_arrow
        self.metadata = Metadata.decode(stored.get(METADATA_KEY), self.name)
        present = schema.names
        absent = [n for n, column in COLUMNS.items() if column.kind is int and n not in present]
        self._ranges = range_columns(stored.get(PANDAS_KEY), absent, self.rows, self.name)
        self.numbered_by_index = "number" in self._ranges
        self.names = [name for name in COLUMNS if name in present or name in self._ranges]
        if "deal" not in self.names:
            raise TripeaksError(
                f"{self.name} is a Parquet file but not a catalogue: it has no deal column"
            )
        if doubled := [name for name in self.names if present.count(name) > 1]:
            raise TripeaksError(f"{self.name} has more than one {doubled[0]} column")
        for column in schema:
            if column.name in self.names and not _is_flat(column.type):
                raise TripeaksError(
                    f"{self.name}: cannot read column {column.name}: it must hold one value per row"
                )

    @contextmanager
    def _opened(self) -> Iterator[BoundedReader]:
        with open_ordinary(self.path) as stream:
            try:
                reader = BoundedReader(stream, self.name)
                reader.parquet.schema_arrow.names  # noqa: B018 (raises if it is damaged)
            except _DAMAGE:
                raise TripeaksError(
                    f"{self.name} is truncated or damaged: its Parquet footer cannot be read"
                ) from None
            yield reader

    def constants(self) -> dict[str, Any]:
        """Return each constant column's value, from the first row or else from the metadata."""
        names = [name for name in CONSTANTS if name in self.names]
        with self._opened() as reader:
            groups = range(reader.parquet.num_row_groups)
            try:
                first = next(row for group in groups for row in reader.chunks(group, names, 1))
            except (*_DAMAGE, StopIteration):
                return self.metadata.constants
        found = {name: self._typed(first.column(name), name)[0].as_py() for name in names}
        return self.metadata.constants | {n: v for n, v in found.items() if v is not None}

    def chunks(
        self,
        origin: Origin,
        constants: dict[str, Any],
        rows_before: int,
        names: Sequence[str] | None = None,
    ) -> Iterator[Batch]:
        """Yield the rows in order. A row that cannot be read becomes a fault in `unreadable`.

        Every row must have the values in `constants`. If the file has no numbers, its boards are
        numbered from `rows_before + 1`. `names` are the columns to read, by default all.
        """
        names = names or self.names
        row = 0
        # At least one column must be read to get any rows, and every catalogue has `deal`.
        in_pages = [name for name in names if name not in self._ranges] or ["deal"]
        with self._opened() as reader:
            for group in range(reader.parquet.num_row_groups):
                end = row + reader.parquet.metadata.row_group(group).num_rows
                try:
                    for records in reader.chunks(group, in_pages):
                        for name, values in self._ranges.items():
                            index = pa.array(values[row : row + len(records)], pa.int64())
                            records = records.append_column(name, index)
                        yield self._to_batch(
                            records.select(names), origin, constants, rows_before + row
                        )
                        row += len(records)
                except _DAMAGE as error:
                    why = printable(str(error).strip().partition("\n")[0])
                    problem = f"a page is damaged in rows {row + 1}-{end} of {self.name} ({why})"
                    yield Batch(origin, {"number": np.empty(0, np.int64)}, [Fault(None, problem)])
                row = end

    def _typed(self, column: pa.Array, name: str) -> pa.Array:
        """Cast a column to the type that we write, and turn NaN into null."""
        try:
            if pa.types.is_dictionary(column.type):
                column = column.dictionary_decode()
            if pa.types.is_floating(column.type):
                column = pc.if_else(pc.is_nan(column), pa.nulls(len(column), column.type), column)
            return column.cast(ARROW_TYPES[COLUMNS[name].kind])
        except pa.ArrowException as error:
            raise TripeaksError(
                f"{self.name}: cannot read column {name}: {printable(error, 200)}"
            ) from None

    def _differs(self, column: pa.Array, name: str, expected: object) -> NDArray[np.bool_]:
        """Return a mask of the values that are neither null nor `expected`."""
        if not pa.types.is_dictionary(column.type):
            column = self._typed(column, name).dictionary_encode()
        entries = self._typed(column.dictionary, name).to_pylist()
        by_entry = [expected is not None and entry not in (None, expected) for entry in entries]
        # The index of a null is -1, which picks the extra last entry.
        return np.array([*by_entry, False]).take(to_numpy(column.indices))

    def _to_batch(
        self, records: pa.RecordBatch, origin: Origin, constants: dict[str, Any], rows_before: int
    ) -> Batch:
        """Convert and check some rows. Each bad row is left out, and its first problem is noted."""
        counted = np.arange(rows_before + 1, rows_before + len(records) + 1)
        columns: Columns = {"number": counted}
        problems: dict[int, str] = {}

        def reject(rows: NDArray[Any], problem: str) -> None:
            for row in np.flatnonzero(rows).tolist():
                problems.setdefault(row, problem)

        for name in records.column_names:
            if name in CONSTANTS:
                column = records.column(name)
                expected = constants.get(name)
                reject(to_numpy(column.is_null(nan_is_null=True)), f"{name} is missing")
                shown = as_word(expected)
                reject(
                    self._differs(column, name, expected),
                    f"{name} is not {shown}, as in the first row",
                )
                continue
            column = self._typed(records.column(name), name)
            if column.null_count and not origin.may_be_null(name):
                reject(to_numpy(column.is_null()), f"{name} is missing")
            if name == "deal":
                letters = to_letters(column, 3 * origin.variant.deal_line_length - 1)
                columns[name], valid = parse_deals(origin.variant, letters)
                reject(~valid, f"the deal is not {_describe_valid_deal(origin.variant)}")
                continue
            columns[name] = to_numpy(column)
            if COLUMNS[name].kind is int:
                reject(to_numpy(pc.less(column, scalar(0))) == 1, f"{name} is negative")

        batch = Batch(origin, columns)
        if problems:
            batch = batch.rows(np.delete(np.arange(len(records)), list(problems)))
            for row, problem in sorted(problems.items()):
                number = int(columns["number"][row])
                if number >= 0:
                    batch.unreadable.append(Fault(number, problem))
                else:  # the number itself is missing or negative
                    batch.unreadable.append(Fault(None, f"row {counted[row]}: {problem}"))
        return batch


def _describe_valid_deal(variant: Variant) -> str:
    if max(variant.cards.values()) == 1 and not variant.deck.named_waste:
        return f"a line of {variant.deal_line_length} different cards"
    return f"a line of {variant.deal_line_length} cards that {variant.title} can deal"


def _is_flat(kind: pa.DataType) -> bool:
    return not pa.types.is_nested(getattr(kind, "storage_type", kind))
