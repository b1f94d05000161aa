"""Tables of results, as CSV, Parquet or JSON Lines. Unlike catalogues, they are never read back."""

import json
import logging
import pickle
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, get_origin

import numpy as np

from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.files import PathLike, check_target, published
from tripeaks_cli.spreadsheets import csv_header, csv_text
from tripeaks_cli.store.columns import MAX_STORED_NUMBER, Columns
from tripeaks_cli.wording import quoted

Kinds = Mapping[str, Any]  # each column's type, in order
Write = Callable[[Columns], None]  # None is null
Rows = list[dict[str, Any]]

MAX_COLUMNS = 200

_log = logging.getLogger(__name__)


def table_file(path: PathLike, kinds: Kinds, *, force: bool) -> AbstractContextManager[Write]:
    """The file appears only if the block succeeds."""
    writer = {".csv": _csv_file, ".parquet": _parquet_file}.get(Path(path).suffix.lower())
    if writer is None:
        raise TripeaksError(f"cannot write rows to {path}: its name must end in .parquet or .csv")
    return writer(path, kinds, force)


@contextmanager
def _csv_file(path: PathLike, kinds: Kinds, force: bool) -> Iterator[Write]:
    def write(columns: Columns) -> None:
        cells = (_cells(columns[name].tolist(), kind) for name, kind in kinds.items())
        stream.write(csv_text(cells).encode())

    with published(path, force=force) as stream:
        stream.write(csv_header(kinds).encode())
        yield write


def _cells(values: list[Any], kind: Any) -> list[Any]:
    if get_origin(kind) is not list:
        return values
    return ["; ".join(map(str, items or ())) for items in values]


@contextmanager
def _parquet_file(path: PathLike, kinds: Kinds, force: bool) -> Iterator[Write]:
    import pyarrow as pa

    from tripeaks_cli.store.parquet import ARROW_TYPES, check_storable, parquet_file

    def write(columns: Columns) -> None:
        if kinds.get("number") is int:
            check_storable(max(filter(None, columns["number"].tolist()), default=0))
        writer.write(pa.table([pa.array(columns[f.name], f.type) for f in schema], schema=schema))

    types = ARROW_TYPES | {list[str]: pa.list_(pa.string()), list[float]: pa.list_(pa.float64())}
    schema = pa.schema([(name, types[kind]) for name, kind in kinds.items()])
    with parquet_file(path, schema, force=force) as writer:
        yield write


# --- Rows whose keys and types are not known beforehand


@contextmanager
def rows_file(path: PathLike, last: Kinds, *, force: bool) -> Iterator[Callable[[Rows], object]]:
    """Every row has the keys of `last`, which end a table."""
    suffix = Path(path).suffix.lower()
    if suffix in (".jsonl", ".ndjson"):
        with published(path, force=force) as stream:
            yield lambda rows: stream.writelines(f"{json.dumps(row)}\n".encode() for row in rows)
        return
    if suffix not in (".csv", ".parquet"):
        raise TripeaksError(
            f"cannot write rows to {path}: its name must end in .csv, .jsonl or .parquet"
        )
    check_target(path, force=force)
    # A table's columns come first, and the last row may bring another. So the rows wait on disk.
    with file_errors("write", path), tempfile.TemporaryFile(dir=Path(path).parent) as waiting:
        table = _Waiting(waiting, last)
        yield table.add
        table.write(path, force)


class _Waiting:
    def __init__(self, file: IO[bytes], last: Kinds) -> None:
        self._file, self._last, self._batches = file, last, 0
        self._types: dict[str, set[type]] = {}  # of the values in each other column
        self._left_out: str | None = None

    def add(self, rows: Rows) -> None:
        for name in dict.fromkeys(chain.from_iterable(rows)):
            if name in self._last or name in self._types:
                continue
            if len(self._types) < MAX_COLUMNS:
                self._types[name] = set()
            else:
                self._left_out = name
        columns = {name: [row.get(name) for row in rows] for name in [*self._types, *self._last]}
        for name, types in self._types.items():
            types |= _types_in(columns[name])
        pickle.dump((len(rows), columns), self._file)
        self._batches += 1

    def write(self, path: PathLike, force: bool) -> None:
        if self._left_out is not None:
            name = quoted(self._left_out)
            _log.warning("Only %d columns are passed on, and not %s.", MAX_COLUMNS, name)
        kinds = {name: _kind_for(types) for name, types in self._types.items()}
        self._file.seek(0)
        headings = {_as_text(name): kind for name, kind in kinds.items()}
        with table_file(path, {**headings, **self._last}, force=force) as write:
            for count, columns in (pickle.load(self._file) for _ in range(self._batches)):
                for name, kind in kinds.items():
                    values = columns.get(name, [None] * count)
                    columns[_as_text(name)] = map(_as_text, values) if kind is str else values
                write({name: np.fromiter(values, object) for name, values in columns.items()})


def _types_in(values: list[Any]) -> set[type]:
    types = set(map(type, values)) - {type(None)}
    too_large = int in types and any(type(v) is int and abs(v) > MAX_STORED_NUMBER for v in values)
    return types | {str} if too_large else types


def _kind_for(types: set[type]) -> type:
    """A column of mixed values is text."""
    return next((kind for kind in (int, float, bool) if types == {kind}), str)


def _as_text(value: Any) -> Any:
    if value is None or (isinstance(value, str) and value.isascii()):
        return value
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="backslashreplace").decode()  # JSON can spell half a character
