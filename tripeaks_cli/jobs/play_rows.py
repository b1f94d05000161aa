"""The file of `simulate -o`: a row for each board and strategy."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.analysis.players.games import Outcomes
from tripeaks_cli.boards.text.tables import guarded
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike, published
from tripeaks_cli.rows.columns import MAX_STORED_NUMBER, Columns

_KINDS = {
    "number": int,
    "strategy": str,
    "plays": int,
    "wins": int,
    "near_misses": int,
    "mean_score": float,
    "mean_left": float,
    "mean_spare": float,  # NaN, written as null, with no win
}
_ROW_GROUP = 131_072

Write = Callable[[Columns], None]


def rows_of(
    numbers: NDArray[Any], names: Sequence[str], outcomes: Sequence[Outcomes], plays: int
) -> Columns:
    by_player = [[o.wins, o.near_misses, o.score, o.cards_left, o.spare] for o in outcomes]
    wins, near_misses, score, left, spare = np.stack(by_player, axis=2).reshape(5, -1)
    return {
        "number": numbers.repeat(len(names)),
        "strategy": np.tile(np.array(names, object), len(numbers)),
        "plays": np.full(len(wins), plays),
        "wins": wins,
        "near_misses": near_misses,
        "mean_score": score / plays,
        "mean_left": left / plays,
        "mean_spare": spare / np.where(wins, wins, np.nan),
    }


@contextmanager
def rows_file(path: PathLike, *, force: bool) -> Iterator[Write]:
    """The file appears only if the block succeeds."""
    writer = {".csv": _csv, ".parquet": _parquet}.get(Path(path).suffix.lower())
    if writer is None:
        raise TripeaksError(f"cannot write rows to {path}: its name must end in .parquet or .csv")
    with published(path, force=force) as stream, writer(stream) as write:
        yield write


@contextmanager
def _csv(stream: BinaryIO) -> Iterator[Write]:
    def write(columns: Columns) -> None:
        text = io.StringIO()
        cells = {name: column.tolist() for name, column in columns.items()}
        cells["strategy"] = map(guarded, cells["strategy"])
        cells["mean_spare"] = np.where(columns["wins"], columns["mean_spare"].astype(object), "")
        csv.writer(text).writerows(zip(*(cells[name] for name in _KINDS), strict=True))
        stream.write(text.getvalue().encode())

    stream.write(f"{','.join(_KINDS)}\r\n".encode())
    yield write


@contextmanager
def _parquet(stream: BinaryIO) -> Iterator[Write]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from tripeaks_cli.catalogue.writing import ARROW_TYPES

    schema = pa.schema([(name, ARROW_TYPES[kind]) for name, kind in _KINDS.items()])
    parquet = pq.ParquetWriter(stream, schema, compression="zstd", write_page_checksum=True)
    waiting: list[pa.Table] = []

    def flush() -> None:
        parquet.write_table(pa.concat_tables(waiting))
        waiting.clear()

    def write(columns: Columns) -> None:
        if (largest := columns["number"].max()) > MAX_STORED_NUMBER:
            raise TripeaksError(f"number {largest} is too large for Parquet: write .csv instead")
        if sum(map(len, waiting)) >= _ROW_GROUP:
            flush()
        arrays = [pa.array(columns[f.name], f.type, from_pandas=True) for f in schema]
        waiting.append(pa.table(arrays, schema=schema))

    try:
        yield write
        flush()
        parquet.close()
    finally:
        # Left open, pyarrow would write its footer to a closed stream when collected.
        with suppress(OSError, pa.ArrowException):
            parquet.close()
        parquet.is_open = False
