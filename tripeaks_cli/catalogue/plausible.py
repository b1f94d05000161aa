"""Stored facts that cannot be true of any board. Quick enough to run on all that is read."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.game.variant import Variant
from tripeaks_cli.quoting import printable
from tripeaks_cli.rows.batch import Batch
from tripeaks_cli.rows.columns import NULL, Columns, json_word

_PLAIN = bytes(range(ord(" "), ord("~") + 1))
_MARKED_SOLVABLE = "but the board is marked as solvable"
_NOT_MARKED_SOLVABLE = "but the board is not marked as solvable"

# A column, its impossible rows, and why they are.
_Finding = tuple[str, NDArray[np.bool_], str]


def impossible_facts(batch: Batch) -> dict[int, str]:
    """The first problem of each row that has one."""
    problems: dict[int, str] = {}
    columns, origin = batch.columns, batch.origin
    verdicts = _verdicts(columns, all_proved=not origin.may_be_undecided)
    for name, wrong, why in (*_bounds(columns, origin.variant), *verdicts, *_texts(columns)):
        if wrong.any():
            values = batch.values(name)
            for row in np.flatnonzero(wrong).tolist():
                shown = printable(json_word(values[row]), 40)
                problems.setdefault(row, f"{name} is {shown}, {why}")
    return problems


def _bounds(columns: Columns, variant: Variant) -> Iterator[_Finding]:
    layout = variant.layout
    most = {
        "min_draws": variant.stock_size,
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


def _verdicts(columns: Columns, *, all_proved: bool) -> Iterator[_Finding]:
    for name in ("solvable", "min_left") if all_proved else ():
        if name in columns:
            yield name, columns[name] == NULL, "but nothing is left undecided in this game"
    if "solvable" not in columns:
        return
    solvable = columns["solvable"] == 1
    if (draws := columns.get("min_draws")) is not None:
        yield "min_draws", solvable & (draws == NULL) & all_proved, _MARKED_SOLVABLE
        yield "min_draws", ~solvable & (draws != NULL), _NOT_MARKED_SOLVABLE
    if (left := columns.get("min_left")) is not None:
        yield "min_left", solvable & (left != 0), _MARKED_SOLVABLE
        yield "min_left", ~solvable & (left == 0), _NOT_MARKED_SOLVABLE


def _texts(columns: Columns) -> Iterator[_Finding]:
    for name in ("solution", "difficulty"):
        texts = columns[name].tolist() if name in columns else []
        # One pass over all the text clears nearly every batch.
        if "".join(filter(None, texts)).encode(errors="surrogatepass").translate(None, _PLAIN):
            wrong = np.array([not (text or "").isprintable() for text in texts])
            yield name, wrong, "which is not printable text"
