"""The counts behind `stats`, which add up over batches."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tripeaks_cli.rows.batch import Batch
from tripeaks_cli.rows.columns import NULL
from tripeaks_cli.stored_files import is_count


@dataclass
class Tally:
    boards: int = 0
    first: int | None = None
    last: int | None = None
    # The solvable boards by their fewest draws, or under NULL: first shuffles only, then as stored.
    first_shuffles: Counter[int] = field(default_factory=Counter)
    stored: Counter[int] = field(default_factory=Counter)
    grades: Counter[str] = field(default_factory=Counter)
    undecided_first_shuffles: int = 0
    undecided_stored: int = 0

    @classmethod
    def of(cls, batch: Batch) -> "Tally":
        columns = batch.columns
        solvable, undecided = columns["solvable"] == 1, columns["solvable"] == NULL
        is_first = columns["redeals"] == 0
        min_draws = columns.get("min_draws", np.full(len(batch), NULL))
        grades = columns["difficulty"].tolist() if "difficulty" in columns else []

        def histogram(rows: Any) -> Counter[int]:
            draws, counts = np.unique(min_draws[rows], return_counts=True)
            return Counter(dict(zip(draws.tolist(), counts.tolist(), strict=True)))

        return cls(
            boards=len(batch),
            first=int(columns["number"].min()),
            last=int(columns["number"].max()),
            first_shuffles=histogram(solvable & is_first),
            stored=histogram(solvable),
            grades=Counter(filter(None, grades)),
            undecided_first_shuffles=int((undecided & is_first).sum()),
            undecided_stored=int(undecided.sum()),
        )

    def __add__(self, other: "Tally") -> "Tally":
        ends = [n for n in (self.first, self.last, other.first, other.last) if n is not None]
        return Tally(
            self.boards + other.boards,
            min(ends, default=None),
            max(ends, default=None),
            self.first_shuffles + other.first_shuffles,
            self.stored + other.stored,
            self.grades + other.grades,
            self.undecided_first_shuffles + other.undecided_first_shuffles,
            self.undecided_stored + other.undecided_stored,
        )

    @classmethod
    def from_json(cls, saved: dict[str, Any], draws: range) -> "Tally":
        """The reverse of `vars`, after a trip through JSON. A ValueError says what cannot be."""
        boards, first, last = (saved.get(name) for name in ("boards", "first", "last"))
        if not is_count(boards):
            raise ValueError("boards is not a count")
        if boards and not (is_count(first) and is_count(last) and boards <= last - first + 1):
            raise ValueError("first and last do not span its boards")
        first_shuffles, stored = (
            _by_draws(_counter(saved, name), draws) for name in ("first_shuffles", "stored")
        )
        grades = _counter(saved, "grades")
        undecided = [saved.get(f"undecided_{which}", 0) for which in ("first_shuffles", "stored")]
        if (
            not all(map(is_count, undecided))
            or undecided != sorted(undecided)
            or max(stored.total() + undecided[1], grades.total()) > boards
            or not first_shuffles <= stored
        ):
            raise ValueError("its counts do not add up")
        if not boards:
            return cls()
        return cls(boards, first, last, first_shuffles, stored, grades, *undecided)


def _counter(saved: dict[str, Any], name: str) -> Counter[str]:
    counts = saved.get(name)
    if not isinstance(counts, dict) or not all(map(is_count, counts.values())):
        raise ValueError(f"{name} is not a table of counts")
    return Counter(counts)


def _by_draws(counts: Counter[str], draws: range) -> Counter[int]:
    if not counts.keys() <= set(map(str, draws)):
        raise ValueError(f"it counts draws that are not from 0 to {draws[-1]}")
    return Counter({int(key): count for key, count in counts.items()})
