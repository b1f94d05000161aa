"""The counts behind `stats`, which add up over batches, and the figures made from them."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np

from tripeaks_cli.analysis.intervals import wilson
from tripeaks_cli.catalogue.columns import Batch, Origin, json_number
from tripeaks_cli.options import GRADES
from tripeaks_cli.stored_files import is_count
from tripeaks_cli.version import __version__


@dataclass
class Tally:
    boards: int = 0
    first: int | None = None
    last: int | None = None
    # The solvable boards by their fewest draws: first shuffles only, then as stored.
    first_shuffles: Counter[int] = field(default_factory=Counter)
    stored: Counter[int] = field(default_factory=Counter)
    grades: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, batch: Batch) -> "Tally":
        columns = batch.columns
        solvable = columns["solvable"] != 0

        def histogram(rows: Any) -> Counter[int]:
            draws, counts = np.unique(columns["min_draws"][rows], return_counts=True)
            return Counter(dict(zip(draws.tolist(), counts.tolist(), strict=True)))

        return cls(
            len(batch),
            int(columns["number"].min()),
            int(columns["number"].max()),
            histogram(solvable & (columns["redeals"] == 0)),
            histogram(solvable),
            Counter(
                filter(None, columns["difficulty"].tolist() if "difficulty" in columns else ())
            ),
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
        )

    @classmethod
    def from_json(cls, saved: dict[str, Any], stock_size: int) -> "Tally":
        """The reverse of `vars`, after a trip through JSON. A ValueError says what cannot be."""
        boards, first, last = (saved.get(name) for name in ("boards", "first", "last"))
        if not is_count(boards):
            raise ValueError("boards is not a count")
        if boards and not (is_count(first) and is_count(last) and boards <= last - first + 1):
            raise ValueError("first and last do not span its boards")
        first_shuffles, stored = (
            _by_draws(_counter(saved, name), stock_size) for name in ("first_shuffles", "stored")
        )
        grades = _counter(saved, "grades")
        if max(stored.total(), grades.total()) > boards or not first_shuffles <= stored:
            raise ValueError("its counts do not add up")
        return cls(boards, first, last, first_shuffles, stored, grades) if boards else cls()

    def figures(self, origin: Origin, *, with_stored: bool = False) -> dict[str, Any]:
        """The object that `stats --json` prints."""
        unsolvable = self.boards - self.first_shuffles.total()
        stock_sizes = range(origin.rules.layout.stock_size + 1)
        solvable_within = accumulate(self.first_shuffles[draws] for draws in stock_sizes)
        figures = {
            **origin.rules.as_dict(),
            "numbering": origin.numbering,
            "first": json_number(self.first),
            "last": json_number(self.last),
            "version": __version__,
            "partial": False,
            "boards": self.boards,
            "unsolvable": unsolvable,
            "unsolvable_rate": unsolvable / self.boards,
            "ci95": wilson(unsolvable / self.boards, self.boards),
            "min_draws": dict(sorted(self.first_shuffles.items())),
            "solvable_by_stock": {
                n: count / self.boards for n, count in enumerate(solvable_within)
            },
        }
        if with_stored:
            figures["stored"] = {
                "boards": self.boards,
                "unsolvable": self.boards - self.stored.total(),
                "min_draws": dict(sorted(self.stored.items())),
            }
            if self.grades:
                figures["stored"]["difficulty"] = {grade: self.grades[grade] for grade in GRADES}
        return figures


def _counter(saved: dict[str, Any], name: str) -> Counter[str]:
    counts = saved.get(name)
    if not isinstance(counts, dict) or not all(map(is_count, counts.values())):
        raise ValueError(f"{name} is not a table of counts")
    return Counter(counts)


def _by_draws(counts: Counter[str], stock_size: int) -> Counter[int]:
    if not counts.keys() <= {str(draws) for draws in range(stock_size + 1)}:
        raise ValueError(f"it counts draws that are not from 0 to {stock_size}")
    return Counter({int(draws): count for draws, count in counts.items()})
