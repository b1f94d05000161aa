"""Write results files, as CSV or Parquet. Unlike catalogues, they are never read back."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, get_origin

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike, published
from tripeaks_cli.store.columns import RULE_KINDS
from tripeaks_cli.store.own import Kinds
from tripeaks_cli.tables.write import csv_header, csv_text

Write = Callable[[Mapping[str, Any]], None]  # writes a sequence for each column. None is null.

# The columns that say what `stats` or `compare` counted.
RUN_KINDS = {
    **RULE_KINDS,
    "game_key": str,
    "effort": int,
    "numbering": str,
    "first": int,
    "last": int,
    "version": str,
}


def table_file(path: PathLike, kinds: Kinds, *, force: bool) -> AbstractContextManager[Write]:
    """Return a context manager that yields a function for writing rows.

    The file appears only if the `with` block succeeds.
    """
    suffix = Path(path).suffix.lower()
    if suffix == ".csv":
        return _csv_file(path, kinds, force)
    if suffix == ".parquet":
        return _parquet_file(path, kinds, force)
    raise TripeaksError(f"cannot write rows to {path}: its name must end in .parquet or .csv")


@contextmanager
def _csv_file(path: PathLike, kinds: Kinds, force: bool) -> Iterator[Write]:
    def write(columns: Mapping[str, Any]) -> None:
        cells = (_cells(columns[name], kind) for name, kind in kinds.items())
        stream.write(csv_text(cells).encode())

    with published(path, force=force) as stream:
        stream.write(csv_header(kinds).encode())
        yield write


def _cells(values: list[Any], kind: Any) -> list[Any]:
    """Return a column's values as CSV cells. The items of a list are joined with semicolons."""
    if get_origin(kind) is not list:
        return values
    return ["; ".join(map(str, items or ())) for items in values]


@contextmanager
def _parquet_file(path: PathLike, kinds: Kinds, force: bool) -> Iterator[Write]:
    import pyarrow as pa

    from tripeaks_cli.store.parquet import ARROW_TYPES, check_storable, parquet_file

    def write(columns: Mapping[str, Any]) -> None:
        if kinds.get("number") is int:
            check_storable(max(filter(None, columns["number"]), default=0))
        writer.write(pa.table([pa.array(columns[f.name], f.type) for f in schema], schema=schema))

    types = ARROW_TYPES | {list[str]: pa.list_(pa.string()), list[float]: pa.list_(pa.float64())}
    schema = pa.schema([(name, types[kind]) for name, kind in kinds.items()])
    with parquet_file(path, schema, force=force) as writer:
        yield write
