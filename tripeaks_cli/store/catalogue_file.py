"""Read one Parquet file of a catalogue, even if another tool has rewritten it."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.store.arrow import scalar, to_letters, to_numpy
from tripeaks_cli.store.batch import Batch, Fault, Origin
from tripeaks_cli.store.columns import BOARD_TABLE, COLUMNS, CONSTANTS, Columns
from tripeaks_cli.store.metadata import METADATA_KEY, Metadata
from tripeaks_cli.store.own import objects
from tripeaks_cli.store.parquet import ARROW_TYPES, own_kind
from tripeaks_cli.store.spelling import parse_deals
from tripeaks_cli.tables.parquet import DAMAGE, ParquetTable, damage_in, values_of
from tripeaks_cli.wording import as_word, printable


class CatalogueFile:
    """One Parquet file of a catalogue. The constructor reads and checks only its footer."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = printable(path)
        with located(self.name):
            self.table = table = ParquetTable(path, BOARD_TABLE)
        self.rows = table.row_count
        self.metadata = Metadata.decode(table.metadata.get(METADATA_KEY), self.name)
        self.numbered_by_index = "number" in table.ranges
        self.names = [name for name in COLUMNS if name in table.types]
        self.own = {n: own_kind(kind) for n, kind in table.types.items() if n not in COLUMNS}

    @property
    def is_ours(self) -> bool:
        """Return whether the rows came from tripeaks, even if another tool has saved them."""
        return METADATA_KEY in self.table.metadata or "redeals" in self.names

    def check_columns(self) -> None:
        if "deal" not in self.names:
            raise TripeaksError(f"{self.name} is not a catalogue: it has no deal column")
        for name in self.names:
            if not _is_flat(self.table.types[name]):
                raise TripeaksError(
                    f"{self.name}: cannot read column {name}: it must hold one value per row"
                )

    def constants(self) -> dict[str, Any]:
        """Return each constant column's value, from the first row or else from the metadata."""
        names = [name for name in CONSTANTS if name in self.names]
        groups = (self.table.batches(g, rows.start, names, 1) for g, rows in self.table.groups())
        try:
            with located(self.name):
                first = next(chain.from_iterable(groups))
                found = {name: _typed(first[name], name)[0].as_py() for name in names}
        except (*DAMAGE, StopIteration):
            return self.metadata.constants
        return self.metadata.constants | {n: v for n, v in found.items() if v is not None}

    def chunks(
        self, origin: Origin, constants: dict[str, Any], rows_before: int, names: Sequence[str]
    ) -> Iterator[Batch]:
        """Yield the named columns. A row that cannot be read becomes a fault in `unreadable`.

        Every row must have the values in `constants`. If the file has no numbers, its boards are
        numbered from `rows_before + 1`.
        """
        names = [name for name in names if name in self.table.types]
        for group, rows in self.table.groups():
            row = rows.start
            try:
                with located(self.name):
                    for columns in self.table.batches(group, row, names):
                        yield _to_batch(columns, origin, constants, rows_before + row)
                        row += len(columns[names[0]])
            except DAMAGE as error:
                problem = f"{self.name}: {damage_in(range(row, rows.stop), error)}"
                yield Batch(origin, {"number": np.empty(0, np.int64)}, [Fault(None, problem)])


def _typed(column: pa.Array, name: str) -> pa.Array:
    """Cast a column to the type that we write, and turn NaN into null."""
    try:
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        if pa.types.is_floating(column.type):
            column = pc.if_else(pc.is_nan(column), pa.nulls(len(column), column.type), column)
        return column.cast(ARROW_TYPES[COLUMNS[name].kind])
    except pa.ArrowException as error:
        raise TripeaksError(f"cannot read column {name}: {printable(error, 200)}") from None


def _differs(column: pa.Array, name: str, expected: object) -> NDArray[np.bool_]:
    """Return a mask of the values that are neither null nor `expected`."""
    if not pa.types.is_dictionary(column.type):
        column = _typed(column, name).dictionary_encode()
    entries = _typed(column.dictionary, name).to_pylist()
    by_entry = [expected is not None and entry not in (None, expected) for entry in entries]
    # The index of a null is -1, which picks the extra last entry.
    return np.array([*by_entry, False]).take(to_numpy(column.indices))


def _to_batch(
    records: dict[str, pa.Array],
    origin: Origin,
    constants: dict[str, Any],
    rows_before: int,
) -> Batch:
    """Convert and check some rows. Each bad row is left out, and its first problem is noted."""
    size = len(next(iter(records.values())))
    counted = np.arange(rows_before + 1, rows_before + size + 1)
    own = {name: objects(values_of(records[name])) for name in records if name not in COLUMNS}
    columns: Columns = {"number": counted}
    problems: dict[int, str] = {}

    def reject(rows: NDArray[Any], problem: str) -> None:
        for row in np.flatnonzero(rows).tolist():
            problems.setdefault(row, problem)

    for name in (name for name in records if name in COLUMNS):
        if name in CONSTANTS:
            column = records[name]
            expected = constants.get(name)
            reject(to_numpy(column.is_null(nan_is_null=True)), f"{name} is missing")
            shown = as_word(expected)
            reject(
                _differs(column, name, expected),
                f"{name} is not {shown}, as in the first row",
            )
            continue
        column = _typed(records[name], name)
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

    batch = Batch(origin, columns, own=own)
    if problems:
        batch = batch.rows(np.delete(np.arange(size), list(problems)))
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
