"""Stored facts that cannot be true of any board. Quick enough to run on all that is read."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.catalogue.columns import NULL, Batch, Columns, json_word
from tripeaks_cli.game.layouts import Layout
from tripeaks_cli.quoting import printable

_PLAIN = bytes(range(ord(" "), ord("~") + 1))

# A column, its impossible rows, and why they are.
_Finding = tuple[str, NDArray[np.bool_], str]


def impossible_facts(batch: Batch) -> dict[int, str]:
    """The first problem of each row that has one."""
    problems: dict[int, str] = {}
    columns, layout = batch.columns, batch.origin.rules.layout
    for name, wrong, why in (*_bounds(columns, layout), *_verdicts(columns), *_texts(columns)):
        if wrong.any():
            values = batch.values(name)
            for row in np.flatnonzero(wrong).tolist():
                shown = printable(json_word(values[row]), 40)
                problems.setdefault(row, f"{name} is {shown}, {why}")
    return problems


def _bounds(columns: Columns, layout: Layout) -> Iterator[_Finding]:
    most = {
        "min_draws": layout.stock_size,
        "min_left": layout.size,
        "best_chain": layout.size,
        "win_rate": 1,
        "mean_left": layout.size,
    }
    for name, limit in most.items():
        if (column := columns.get(name)) is not None:
            lowest = 0 if column.dtype.kind == "f" else NULL
            within = (column >= lowest) & (column <= limit)
            yield name, ~within, f"but must be from 0 to {limit}"
    if "grader" in columns:
        yield "grader", columns["grader"] < 1, "but versions start at 1"


def _verdicts(columns: Columns) -> Iterator[_Finding]:
    if "solvable" not in columns:
        return
    solvable, unsolvable = columns["solvable"] == 1, columns["solvable"] == 0
    if (draws := columns.get("min_draws")) is not None:
        yield "min_draws", solvable & (draws == NULL), "but the board is marked as solvable"
        yield "min_draws", unsolvable & (draws != NULL), "but the board is marked as unsolvable"
    if (left := columns.get("min_left")) is not None:
        yield "min_left", solvable & (left != 0), "but the board is marked as solvable"
        yield "min_left", unsolvable & (left == 0), "but the board is marked as unsolvable"


def _texts(columns: Columns) -> Iterator[_Finding]:
    for name in ("solution", "difficulty"):
        texts = columns[name].tolist() if name in columns else []
        # One pass over all the text clears nearly every batch.
        if "".join(filter(None, texts)).encode(errors="surrogatepass").translate(None, _PLAIN):
            wrong = np.array([not (text or "").isprintable() for text in texts])
            yield name, wrong, "which is not printable text"
