"""Some boards on their way through the program."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.game.observation import Observation
from tripeaks_cli.rows.columns import (
    COLUMNS,
    CONSTANTS,
    MAX_STORED_NUMBER,
    NULL,
    OBSERVED,
    Columns,
    json_number,
)
from tripeaks_cli.rows.origin import Origin
from tripeaks_cli.rows.spelling import spell_deals


class Fault(NamedTuple):
    number: int | None
    problem: str

    def to_json(self) -> dict[str, Any]:
        return {"number": json_number(self.number), "problem": self.problem}


@dataclass
class Batch:
    """Always the boards' `number`, and whatever else is already known of them."""

    origin: Origin
    columns: Columns
    unreadable: list[Fault] = field(default_factory=list)  # stored rows left out of `columns`

    def __len__(self) -> int:
        return len(self.columns["number"])

    def rows(self, which: slice | NDArray[Any]) -> "Batch":
        return Batch(self.origin, {name: column[which] for name, column in self.columns.items()})

    def without(self, names: Collection[str]) -> "Batch":
        return Batch(self.origin, {n: c for n, c in self.columns.items() if n not in names})

    def values(self, name: str) -> list[Any]:
        """A column as plain Python values, with None for null."""
        if name in CONSTANTS:
            return [self.origin.constants[name]] * len(self)
        column, kind = self.columns[name], COLUMNS[name].kind
        if name == "deal":
            return spell_deals(column)
        values: list[Any] = (column.astype(bool) if kind is bool else column).tolist()
        if kind in (int, bool):
            for row in np.flatnonzero(column == NULL).tolist():
                values[row] = None
        return values

    def observations(self) -> list[Observation]:
        """Each row as all that is known of it, whether it is a whole deal or a position."""
        variant = self.origin.variant
        typed = self.columns.get(OBSERVED, [None] * len(self))
        return [
            position or Observation(variant, variant.deal(line.tobytes()))
            for position, line in zip(typed, self.columns["deal"], strict=True)
        ]

    @classmethod
    def joined(cls, batches: list["Batch"]) -> "Batch":
        names = batches[0].columns
        columns = {name: np.concatenate([b.columns[name] for b in batches]) for name in names}
        return cls(batches[0].origin, columns)

    @classmethod
    def packed(cls, batches: Iterable["Batch"]) -> Iterator["Batch"]:
        """The same rows in order, with neighbours joined where they are of one kind."""
        kinds = groupby(batches, lambda batch: (batch.origin.constants, batch.columns.keys()))
        return (cls.joined(list(alike)) for _, alike in kinds)


def column_of(name: str, values: list[Any]) -> NDArray[Any]:
    """The reverse of `Batch.values`, for any column but `deal`."""
    kind = COLUMNS[name].kind
    if kind is str or (name == "number" and max(values, default=0) > MAX_STORED_NUMBER):
        return np.array(values, object)
    if kind is float:
        return np.array(values, float)
    return np.array([NULL if value is None else value for value in values], np.int64)
