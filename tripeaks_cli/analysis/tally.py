"""The counts behind `stats`, which add up over batches, and the figures made from them."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np

from tripeaks_cli.analysis.intervals import wilson
from tripeaks_cli.catalogue.columns import Batch, Origin, json_number
from tripeaks_cli.options import GRADES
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
    def from_json(cls, saved: dict[str, Any]) -> "Tally":
        """The reverse of `vars`, after a trip through JSON."""
        first_shuffles, stored = (
            Counter({int(draws): int(count) for draws, count in saved[name].items()})
            for name in ("first_shuffles", "stored")
        )
        first, last = (saved[name] and int(saved[name]) for name in ("first", "last"))
        return cls(
            int(saved["boards"]), first, last, first_shuffles, stored, Counter(saved["grades"])
        )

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
