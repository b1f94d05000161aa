"""The results file of `replay`, in which each row may have different keys and types.

The rows are untrusted input. The columns are therefore chosen only after all rows have been seen,
in a way that gives one unusual row as little influence as possible.

In this module, the "answer" is the set of keys that `replay` adds to every row, such as `legal`.
"""

import json
import logging
import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from heapq import nlargest
from pathlib import Path
from typing import IO, Any

from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.files import PathLike, check_target, published
from tripeaks_cli.store.columns import MAX_STORED_NUMBER
from tripeaks_cli.store.own import Kinds, as_texts, kind_for, types_in
from tripeaks_cli.store.results import table_file
from tripeaks_cli.tables.cells import text_of
from tripeaks_cli.wording import quoted

Rows = list[dict[str, Any]]

MAX_COLUMNS = 200  # not counting the answer's own columns
_ALWAYS_KEPT = ("number", "deal", "level", "moves")
_MOST_CANDIDATES = 20_000  # the most keys that `_WaitingRows` counts votes for

_log = logging.getLogger(__name__)


@contextmanager
def rows_file(path: PathLike, answer: Kinds, *, force: bool) -> Iterator[Callable[[Rows], object]]:
    """Yield a function that writes rows. Every row has the keys of `answer`, which come last."""
    suffix = Path(path).suffix.lower()
    if suffix in (".jsonl", ".ndjson"):
        with published(path, force=force) as stream:
            encode = json.JSONEncoder(default=text_of).encode
            yield lambda rows: stream.writelines(f"{encode(row)}\n".encode() for row in rows)
        return
    if suffix not in (".csv", ".parquet"):
        raise TripeaksError(
            f"cannot write rows to {path}: its name must end in .csv, .jsonl or .parquet"
        )
    check_target(path, force=force)
    # CSV and Parquet need their columns before the first row, but even the last row may add a key.
    # So the rows are kept in a temporary file until all of them have been seen.
    with file_errors("write", path), tempfile.TemporaryFile(dir=Path(path).parent) as file:
        waiting = _WaitingRows(file, answer, is_typed=suffix == ".parquet")
        yield waiting.add
        waiting.write(path, force)


class _WaitingRows:
    """Rows that are kept in a temporary file until their columns are known."""

    def __init__(self, file: IO[bytes], answer: Kinds, *, is_typed: bool) -> None:
        self._file = file
        self._answer = answer
        self._is_typed = is_typed
        self._batch_count = 0
        # The keys with the most votes become columns. Each row has one vote, which is divided among
        # its keys, apart from those of the answer. The keys are kept in order of first appearance.
        self._votes: dict[str, float] = {}

    def add(self, rows: Rows) -> None:
        for keys, count in Counter(map(tuple, rows)).items():
            own_keys = [key for key in keys if key not in self._answer]
            for key in own_keys:
                self._votes[key] = self._votes.get(key, 0) + count / len(own_keys)
            if len(self._votes) > _MOST_CANDIDATES:
                self._votes = self._leading(_MOST_CANDIDATES // 2)
        if self._is_typed:
            rows = [row if row["status"] else _with_storable_number(row) for row in rows]
        pickle.dump(rows, self._file)
        self._batch_count += 1

    def write(self, path: PathLike, force: bool) -> None:
        keys = self._leading(MAX_COLUMNS)
        if left_out := [key for key in self._votes if key not in keys]:
            _log.warning(
                "Only the %d most used columns are copied to the output, which leaves out %s. To "
                "keep every column, write a .jsonl file.",
                MAX_COLUMNS,
                quoted(left_out[0]) + (" and others" if len(left_out) > 1 else ""),
            )
        types: dict[str, set[type]] = {key: set() for key in keys}
        for rows in self._batches():
            for key in keys:
                types[key] |= types_in([row.get(key) for row in rows])
        kinds = {key: kind_for(types[key]) for key in keys} | dict(self._answer)
        with table_file(path, kinds, force=force) as write:
            for rows in self._batches():
                write({key: _column(rows, key, kind) for key, kind in kinds.items()})

    def _leading(self, count: int) -> dict[str, float]:
        """Return the `count` keys with the most votes, in order of first appearance.

        The keys in _ALWAYS_KEPT rank above all others, whatever their votes.
        """
        votes = self._votes
        best = set(nlargest(count, votes, key=lambda key: (key in _ALWAYS_KEPT, votes[key])))
        return {key: votes[key] for key in votes if key in best}

    def _batches(self) -> Iterator[Rows]:
        self._file.seek(0)
        for _ in range(self._batch_count):
            yield pickle.load(self._file)


def _with_storable_number(row: dict[str, Any]) -> dict[str, Any]:
    """Return the row with an integer or null as its `number`. This is for rows with an error.

    Any other value would turn the whole column into text. If the number is invalid, the row's
    error message quotes it, so it is not lost.
    """
    if "number" not in row:
        return row
    digits = str(row["number"]).strip()
    is_storable = digits.isdecimal() and len(digits) < len(str(MAX_STORED_NUMBER))
    return row | {"number": int(digits) if is_storable else None}


def _column(rows: Rows, key: str, kind: type) -> Any:
    values = [row.get(key) for row in rows]
    return as_texts(values) if kind is str else values
