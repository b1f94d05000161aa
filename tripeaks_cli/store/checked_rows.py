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

import numpy as np

from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.files import PathLike, check_target, published
from tripeaks_cli.store.columns import MAX_STORED_NUMBER
from tripeaks_cli.store.tables import Kinds, table_file
from tripeaks_cli.wording import quoted

Rows = list[dict[str, Any]]

MAX_COLUMNS = 200  # not counting the answer's own columns
_ALWAYS_KEPT = ("number", "deal", "level", "moves")
_MOST_CANDIDATES = 20_000  # the most keys that `_WaitingRows` counts votes for
_LARGEST_EXACT_FLOAT = 2**53

_log = logging.getLogger(__name__)


@contextmanager
def rows_file(path: PathLike, answer: Kinds, *, force: bool) -> Iterator[Callable[[Rows], object]]:
    """Yield a function that writes rows. Every row has the keys of `answer`, which come last."""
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
                types[key] |= _types_in([row.get(key) for row in rows])
        kinds = {key: _column_type(types[key]) for key in keys} | dict(self._answer)
        headings = _headings(list(kinds))
        with table_file(path, {headings[key]: kinds[key] for key in kinds}, force=force) as write:
            for rows in self._batches():
                write({headings[key]: _column(rows, key, kinds[key]) for key in kinds})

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


class _LongInteger:
    """A marker type for integers that fit in 64 bits, but that a float would round."""


def _types_in(values: list[Any]) -> set[type]:
    """Return the types of the values. An integer that does not fit in 64 bits counts as text."""
    types = set(map(type, values)) - {type(None)}
    if int in types:
        largest = max(abs(value) for value in values if type(value) is int)
        if largest > MAX_STORED_NUMBER:
            types.add(str)
        elif largest > _LARGEST_EXACT_FLOAT:
            types.add(_LongInteger)
    return types


def _column_type(types: set[type]) -> type:
    """Return the type of a column that can hold values of all these types without loss."""
    if types in ({int}, {int, _LongInteger}):
        return int
    if types in ({float}, {int, float}):  # JavaScript writes 12.0 as 12.
        return float
    return bool if types == {bool} else str


def _headings(keys: list[str]) -> dict[str, str]:
    """Return a different heading for each key. Only a key that UTF-8 cannot hold is changed."""
    headings = {}
    taken = set(keys)
    for key in keys:
        heading = _as_text(key)
        while heading != key and heading in taken:
            heading += "_"
        taken.add(heading)
        headings[key] = heading
    return headings


def _column(rows: Rows, key: str, kind: type) -> Any:
    values = [row.get(key) for row in rows]
    return np.fromiter(map(_as_text, values) if kind is str else values, object)


def _as_text(value: Any) -> Any:
    """Return a value as text that UTF-8 can hold.

    None stays None, and any other value that is not a string is written as JSON.
    """
    if value is None or (isinstance(value, str) and value.isascii()):
        return value
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # JSON can spell a lone surrogate, which UTF-8 cannot hold.
    return text.encode(errors="backslashreplace").decode()
