"""Stored facts that cannot be true of any board. Quick enough to run on all that is read."""

import re
from collections.abc import Iterator
from string import ascii_letters, digits
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.catalogue.columns import NULL, Batch, Columns, json_word
from tripeaks_cli.game.layouts import Layout
from tripeaks_cli.quoting import printable

# Neither lets a control character through, or begins as a spreadsheet's formula does.
_GRADE = re.compile(r"(\w[\w .'-]*)?")
_LINE = re.compile(r" *(\w[\w @♣♦♥♠♧♢♡♤\ufe0e\ufe0f]*)?")
_PLAIN_LINE = f"{ascii_letters}{digits} ".encode()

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
    if (grades := columns.get("difficulty")) is not None:
        yield "difficulty", _unlike(_GRADE, grades), "which is not a grade"
    if (lines := columns.get("solution")) is not None:
        # One pass over all the lines clears nearly every batch.
        joined = "".join(filter(None, lines.tolist())).encode(errors="replace")
        if joined.translate(None, _PLAIN_LINE):
            yield "solution", _unlike(_LINE, lines), "which is not a line of play"


def _unlike(pattern: re.Pattern[str], column: NDArray[Any]) -> NDArray[np.bool_]:
    texts = column.tolist()
    wrong = {text for text in set(texts) if text and not pattern.fullmatch(text)}
    return np.array([text in wrong for text in texts] if wrong else [], bool)
