"""The counts behind `stats` and `generate`, and the figures made from them."""

from collections import Counter
from dataclasses import astuple, dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np

from tripeaks_cli.analysis.intervals import percent_with_interval, wilson
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import typed
from tripeaks_cli.options import GRADES, Numbering
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import NULL, json_number
from tripeaks_cli.version import __version__
from tripeaks_cli.wording import counted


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
        """The reverse of `vars`, after a trip through JSON. Counts that cannot be are refused."""
        values: list[Any] = [
            Counter(value) if isinstance(value, dict) else value
            for value in astuple(typed(saved, _SavedTally))
        ]
        tally = cls(*values)
        tally._check(draws)
        return tally if tally.boards else cls()

    def _check(self, draws: range) -> None:
        first, last = self.first, self.last
        if self.boards and (first is None or last is None or self.boards > last - first + 1):
            raise TripeaksError("first and last do not span its boards")
        if not {*self.first_shuffles, *self.stored} <= set(draws):
            raise TripeaksError(f"it counts draws that are not from 0 to {draws[-1]}")
        counts = [*self.first_shuffles.values(), *self.grades.values(), first or 0]
        if (
            min(counts) < 0
            or not 0 <= self.undecided_first_shuffles <= self.undecided_stored
            or max(self.stored.total() + self.undecided_stored, self.grades.total()) > self.boards
            or not self.first_shuffles <= self.stored
        ):
            raise TripeaksError("its counts do not add up")


@dataclass
class _SavedTally:
    boards: int
    first: int | None
    last: int | None
    first_shuffles: dict[int, int]
    stored: dict[int, int]
    grades: dict[str, int]
    undecided_first_shuffles: int = 0  # these two came with format 2
    undecided_stored: int = 0


@dataclass(frozen=True)
class Stats:
    """Of first shuffles, but for those named as stored."""

    origin: Origin
    tally: Tally
    with_stored: bool = False
    rate_only: bool = False
    partial: bool = False

    @property
    def undecided(self) -> int:
        return self.tally.undecided_first_shuffles

    @property
    def unsolvable(self) -> int:
        return self.tally.boards - self.tally.first_shuffles.total() - self.undecided

    @property
    def stored_unsolvable(self) -> int:
        return self.tally.boards - self.tally.stored.total() - self.tally.undecided_stored

    @property
    def unsolvable_rate(self) -> float:
        return self.unsolvable / self.tally.boards

    @property
    def interval(self) -> list[float]:
        """The undecided may go either way."""
        boards = self.tally.boards
        at_most = (self.unsolvable + self.undecided) / boards
        return [wilson(self.unsolvable_rate, boards)[0], wilson(at_most, boards)[1]]

    @property
    def has_draws(self) -> bool:
        """Whether every solvable board's fewest draws were proved."""
        return not self.rate_only and not self.origin.may_be_undecided

    @property
    def min_draws(self) -> dict[int, int]:
        return dict(sorted(self.tally.first_shuffles.items()))

    @property
    def solvable_by_stock(self) -> dict[int, float]:
        sizes = range(self.origin.variant.stock_size + 1)
        within = accumulate(self.tally.first_shuffles[draws] for draws in sizes)
        return {size: count / self.tally.boards for size, count in enumerate(within)}

    @property
    def grades(self) -> dict[str, int]:
        counts: Counter[str] = self.tally.grades
        return {grade: counts[grade] for grade in GRADES} if counts and self.with_stored else {}

    @property
    def subject(self) -> str:
        """Which game, rules and boards the figures are for."""
        first, last = self.tally.first, self.tally.last
        nouns = {Numbering.NATIVE: "board", Numbering.PYSOLFC: "PySolFC deal"}
        noun = nouns.get(self.origin.numbering, "deal")
        numbers = f"{noun} {first}" if first == last else f"{noun}s {first}-{last}"
        if first is not None and last is not None and self.tally.boards != last - first + 1:
            numbers = f"{self.tally.boards:,} of {numbers}"
        return f"{self.origin.variant}, {numbers}"

    @property
    def unit(self) -> str:
        return "deal" if self.origin.numbering is Numbering.IMPORTED else "first shuffle"

    @property
    def headline(self) -> str:
        rate, low, high = percent_with_interval(self.unsolvable_rate, self.interval)
        boards = self.tally.boards
        verb = "was" if boards == 1 else "were"
        text = (
            f"{self.unsolvable:,} of {counted(boards, self.unit)} {verb} "
            f"unsolvable: {rate} (95% interval {low} to {high})."
        )
        if self.undecided:
            text += (
                f"\n{self.undecided:,} more stayed undecided with --effort {self.origin.effort}; "
                "the interval allows for either outcome."
            )
        return text

    def to_json(self) -> dict[str, Any]:
        tally = self.tally
        figures = {
            **self.origin.game_json(),
            "numbering": self.origin.numbering.value,
            "first": json_number(tally.first),
            "last": json_number(tally.last),
            "version": __version__,
            "partial": self.partial,
            "boards": tally.boards,
            "unsolvable": self.unsolvable,
            "undecided": self.undecided,
            "unsolvable_rate": self.unsolvable_rate,
            "ci95": self.interval,
            **self._of_draws(min_draws=self.min_draws, solvable_by_stock=self.solvable_by_stock),
        }
        if self.with_stored:
            figures["stored"] = {
                "boards": tally.boards,
                "unsolvable": self.stored_unsolvable,
                "undecided": tally.undecided_stored,
                **self._of_draws(min_draws=dict(sorted(tally.stored.items()))),
                **({"difficulty": self.grades} if self.grades else {}),
            }
        return figures

    def _of_draws(self, **figures: object) -> dict[str, object]:
        """Left out if they were not asked for, and null if they were not proved."""
        return {} if self.rate_only else figures if self.has_draws else dict.fromkeys(figures)
