"""Read one Parquet file, as we wrote it or as another tool saved it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tripeaks_cli.catalogue.columns import (
    COLUMN_TYPES,
    CONSTANTS,
    NULL,
    NULLABLE,
    Batch,
    Columns,
    Fault,
    Origin,
    json_word,
    parse_rows,
)
from tripeaks_cli.catalogue.metadata import METADATA_KEY, Metadata
from tripeaks_cli.catalogue.writing import ARROW_TYPES
from tripeaks_cli.errors import TripeaksError, file_errors

_CHUNK_ROWS = 8192
_DAMAGE = (OSError, ValueError, pa.ArrowException)


class CatalogueFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as parquet:
            self.rows: int = parquet.metadata.num_rows
            stored = (parquet.metadata.metadata or {}).get(METADATA_KEY)
            present = parquet.schema_arrow.names
        self.metadata = Metadata.decode(stored, path)
        self.names = [name for name in COLUMN_TYPES if name in present]
        if "deal" not in self.names:
            raise TripeaksError(f"{path} is a Parquet file but no catalogue: it has no deal column")
        if doubled := [name for name in self.names if present.count(name) > 1]:
            raise TripeaksError(f"{path} has more than one {doubled[0]} column")

    @contextmanager
    def _opened(self) -> Iterator[pq.ParquetFile]:
        with file_errors("read", self.path):
            stream = open(self.path, "rb")  # noqa: SIM115 (closed below)
        with stream:
            try:
                parquet = pq.ParquetFile(
                    stream, page_checksum_verification=True, buffer_size=1 << 20, pre_buffer=False
                )
                parquet.schema_arrow  # noqa: B018 (damage to the schema shows on first use)
            except _DAMAGE:
                raise TripeaksError(
                    f"{self.path} is truncated or damaged: its Parquet footer cannot be read"
                ) from None
            yield parquet

    def constants(self) -> dict[str, Any]:
        """Game, rules and numbering, as far as the first row or else the metadata gives them."""
        names = [name for name in CONSTANTS if name in self.names]
        stated = {n: value for n, value in self.metadata.settings.items() if n in CONSTANTS}
        with self._opened() as parquet:
            try:
                first = next(parquet.iter_batches(1, columns=names, use_threads=False))
                first.validate(full=True)
            except (*_DAMAGE, StopIteration):
                return stated
        found = {name: self._typed(first, name)[0].as_py() for name in names}
        return stated | {name: value for name, value in found.items() if value is not None}

    def chunks(
        self, origin: Origin, constants: dict[str, Any], rows_before: int
    ) -> Iterator[Batch]:
        """The rows in order. Those that cannot be read are named in `unreadable`."""
        row = 0
        with self._opened() as parquet:
            for group in range(parquet.num_row_groups):
                end = row + parquet.metadata.row_group(group).num_rows
                try:
                    for records in parquet.iter_batches(
                        _CHUNK_ROWS, [group], self.names, use_threads=False
                    ):
                        records.validate(full=True)
                        yield self._to_batch(records, origin, constants, rows_before + row)
                        row += len(records)
                except _DAMAGE as error:
                    why = str(error).strip().partition("\n")[0]
                    problem = f"a page is damaged in rows {row + 1}-{end} of {self.path} ({why})"
                    yield Batch(origin, {"number": np.empty(0, np.int64)}, [Fault(None, problem)])
                row = end

    def _typed(self, records: pa.RecordBatch, name: str) -> pa.Array:
        column = records.column(name)
        try:
            if pa.types.is_dictionary(column.type):
                column = column.dictionary_decode()
            if pa.types.is_floating(column.type):
                column = pc.if_else(pc.is_nan(column), None, column)
            return column.cast(ARROW_TYPES[COLUMN_TYPES[name]])
        except pa.ArrowException as error:
            raise TripeaksError(f"{self.path}: cannot read column {name}: {error}") from None

    def _to_batch(
        self, records: pa.RecordBatch, origin: Origin, constants: dict[str, Any], rows_before: int
    ) -> Batch:
        counted = np.arange(rows_before + 1, rows_before + len(records) + 1)
        columns: Columns = {"number": counted}
        problems: dict[int, str] = {}

        def reject(rows: Any, problem: str) -> None:
            for row in np.flatnonzero(np.asarray(rows)).tolist():
                problems.setdefault(row, problem)

        for name in self.names:
            column, kind = self._typed(records, name), COLUMN_TYPES[name]
            if name not in NULLABLE and column.null_count:
                reject(column.is_null(), f"{name} is missing")
            if name in CONSTANTS:
                expected = constants.get(name)
                differs = pc.not_equal(column, pa.scalar(expected, column.type)).fill_null(False)
                reject(differs, f"{name} is not {json_word(expected)}, as in the first row")
            elif name == "deal":
                columns[name], valid = parse_rows(column.to_numpy(zero_copy_only=False).tolist())
                reject(~valid, "the deal is not a line of 52 different cards")
            elif kind in (int, bool):
                column = column.cast(pa.int64())
                reject(pc.less(column, 0).fill_null(False), f"{name} is negative")
                columns[name] = column.fill_null(NULL).to_numpy()
            else:
                columns[name] = column.to_numpy(zero_copy_only=False)

        batch = Batch(origin, columns)
        if problems:
            batch = batch.rows(np.delete(np.arange(len(records)), list(problems)))
            for row, problem in sorted(problems.items()):
                number = int(columns["number"][row])
                known = number != NULL
                place = "" if known else f"row {counted[row]}: "
                batch.unreadable.append(Fault(number if known else None, place + problem))
        return batch
