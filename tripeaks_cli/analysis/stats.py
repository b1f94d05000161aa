"""The counts that `stats` and `generate` collect, and the figures derived from them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np

from tripeaks_cli.analysis.intervals import percent_with_interval, share_interval
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import GRADES, Numbering
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import FIRST_LEFT, NULL, json_number
from tripeaks_cli.stored_json import typed
from tripeaks_cli.version import __version__
from tripeaks_cli.wording import counted


@dataclass
class Tally:
    """Counts of the verdicts on a set of boards. The tallies of batches can be added together."""

    boards: int = 0
    first: int | None = None  # the lowest board number
    last: int | None = None  # the highest board number
    # These two count solvable boards by their fewest draws, or under NULL if that is not known.
    # `first_shuffles` leaves out the boards that were shuffled again, and `stored` includes them.
    first_shuffles: Counter[int] = field(default_factory=Counter)
    stored: Counter[int] = field(default_factory=Counter)
    grades: Counter[str] = field(default_factory=Counter)
    undecided_first_shuffles: int = 0
    undecided_stored: int = 0
    # This counts first shuffles by the fewest cards left. An old checkpoint lacks these counts.
    min_left: Counter[int] = field(default_factory=Counter, compare=False)

    @classmethod
    def of(cls, batch: Batch) -> "Tally":
        columns = batch.columns
        solvable = columns["solvable"] == 1
        undecided = columns["solvable"] == NULL
        is_first = (columns["redeals"] == 0) | (batch.origin.numbering is not Numbering.NATIVE)
        min_draws = columns.get("min_draws", np.full(len(batch), NULL))
        grades = columns["difficulty"].tolist() if "difficulty" in columns else []

        left = columns.get(FIRST_LEFT, np.full(len(batch), NULL))

        def histogram(values: Any) -> Counter[int]:
            distinct, counts = np.unique(values, return_counts=True)
            return Counter(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))

        return cls(
            boards=len(batch),
            first=int(columns["number"].min()),
            last=int(columns["number"].max()),
            first_shuffles=histogram(min_draws[solvable & is_first]),
            stored=histogram(min_draws[solvable]),
            grades=Counter(filter(None, grades)),
            undecided_first_shuffles=int((undecided & is_first).sum()),
            undecided_stored=int(undecided.sum()),
            min_left=histogram(left[left != NULL]),
        )

    def __add__(self, other: "Tally") -> "Tally":
        ends = [n for n in (self.first, self.last, other.first, other.last) if n is not None]
        return Tally(
            boards=self.boards + other.boards,
            first=min(ends, default=None),
            last=max(ends, default=None),
            first_shuffles=self.first_shuffles + other.first_shuffles,
            stored=self.stored + other.stored,
            grades=self.grades + other.grades,
            undecided_first_shuffles=self.undecided_first_shuffles + other.undecided_first_shuffles,
            undecided_stored=self.undecided_stored + other.undecided_stored,
            min_left=self.min_left + other.min_left,
        )

    @classmethod
    def from_json(cls, saved: dict[str, Any], draws: range) -> "Tally":
        """Rebuild a tally from `vars(tally)` as it was saved in JSON.

        `draws` holds the possible values of a board's fewest draws. Raise an error if the counts
        are impossible.
        """
        fields: dict[str, Any] = {
            name: Counter(value) if isinstance(value, dict) else value
            for name, value in asdict(typed(saved, _SavedTally)).items()
        }
        tally = cls(**fields)
        tally._check(draws)
        return tally if tally.boards else cls()

    def _check(self, draws: range) -> None:
        first, last = self.first, self.last
        if self.boards and (first is None or last is None or self.boards > last - first + 1):
            raise TripeaksError(
                "the range from first to last is missing, or too short for its boards"
            )
        if not {*self.first_shuffles, *self.stored} <= set(draws):
            raise TripeaksError(f"it counts draws that are not from 0 to {draws[-1]}")
        counts = [*self.first_shuffles.values(), *self.grades.values(), first or 0]
        counts += [*self.min_left, *self.min_left.values()]
        if (
            min(counts) < 0
            or not 0 <= self.undecided_first_shuffles <= self.undecided_stored
            or max(self.stored.total() + self.undecided_stored, self.grades.total()) > self.boards
            or not self.first_shuffles <= self.stored
            or self.min_left.total() > self.boards
        ):
            raise TripeaksError("its counts do not add up")


@dataclass
class _SavedTally:
    """The fields and types that a tally must have in a checkpoint."""

    boards: int
    first: int | None
    last: int | None
    first_shuffles: dict[int, int]
    stored: dict[int, int]
    grades: dict[str, int]
    undecided_first_shuffles: int = 0  # checkpoints before format 2 lack these two fields
    undecided_stored: int = 0
    min_left: dict[int, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Stats:
    """The figures that are reported for a tally.

    Most of them describe first shuffles. But `grades`, and the figures with `stored` in their name,
    describe the boards as stored, after any unsolvable shuffles were replaced.
    """

    origin: Origin
    tally: Tally
    with_stored: bool = False  # whether to report on the boards as stored too
    rate_only: bool = False  # whether only verdicts were asked for, and not the fewest draws
    partial: bool = False  # whether the run stopped before its last board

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
        """Return the 95% interval of the unsolvable rate.

        Undecided boards count as solvable for the lower end, and as unsolvable for the upper end.
        """
        boards = self.tally.boards
        low, _ = share_interval(self.unsolvable, boards)
        _, high = share_interval(self.unsolvable + self.undecided, boards)
        return [low, high]

    @property
    def has_draws(self) -> bool:
        """Return whether the fewest draws of every solvable board were proved."""
        return not self.rate_only and not self.origin.may_be_undecided

    @property
    def min_draws(self) -> dict[int, int]:
        """Return the number of solvable boards for each value of the fewest draws."""
        return dict(sorted(self.tally.first_shuffles.items()))

    @property
    def min_left(self) -> dict[int, int] | None:
        """Return the number of boards for each value of the fewest cards left, if all are known."""
        counts = self.tally.min_left
        is_known = self.has_draws and counts.total() == self.tally.boards
        return dict(sorted(counts.items())) if is_known else None

    @property
    def solvable_by_stock(self) -> dict[int, float]:
        """Return the share of boards that are solvable with each size of stock."""
        return {size: count / self.tally.boards for size, count in self._solvable_within.items()}

    @property
    def _solvable_within(self) -> dict[int, int]:
        sizes = range(self.origin.variant.stock_size + 1)
        return dict(enumerate(accumulate(self.tally.first_shuffles[draws] for draws in sizes)))

    @property
    def grades(self) -> dict[str, int]:
        counts: Counter[str] = self.tally.grades
        return {grade: counts[grade] for grade in GRADES} if counts and self.with_stored else {}

    @property
    def subject(self) -> str:
        """Return a heading that names the game, the rules and the boards."""
        tally = self.tally
        boards = self.origin.name_boards(tally.first or 0, tally.last or 0, tally.boards)
        return f"{self.origin.variant}, {boards}"

    @property
    def unit(self) -> str:
        """Return the noun for the things that were counted."""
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
                f"\nAnother {self.undecided:,} stayed undecided with --effort "
                f"{self.origin.effort}. The interval holds whether they are solvable or not."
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
            **self._draw_figures(
                min_draws=self.min_draws,
                solvable_by_stock=self.solvable_by_stock,
                min_left=self.min_left,
            ),
        }
        if self.with_stored:
            stored = {
                "boards": tally.boards,
                "unsolvable": self.stored_unsolvable,
                "undecided": tally.undecided_stored,
                **self._draw_figures(min_draws=dict(sorted(tally.stored.items()))),
            }
            if self.grades:
                stored["difficulty"] = self.grades
            figures["stored"] = stored
        return figures

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a row for each count, with its share of the boards and that share's interval."""
        tally = self.tally
        counts: dict[str, Mapping[Any, int]] = {
            "unsolvable": {None: self.unsolvable},
            "undecided": {None: self.undecided},
            "min_draws": self.min_draws if self.has_draws else {},
            "solvable_by_stock": self._solvable_within if self.has_draws else {},
            "min_left": self.min_left or {},
            **{grade: {None: count} for grade, count in self.grades.items()},
        }
        run = self.to_json() | {"first": tally.first, "last": tally.last}
        rows = []
        for figure, histogram in counts.items():
            for value, count in histogram.items():
                is_headline = figure == "unsolvable"
                low, high = self.interval if is_headline else share_interval(count, tally.boards)
                row = {"figure": figure, "value": value, "count": count}
                row |= {"share": count / tally.boards, "ci95_low": low, "ci95_high": high}
                rows.append(run | row)
        return rows

    def _draw_figures(self, **figures: object) -> dict[str, object]:
        """Return `figures`, which are about the fewest draws, for the JSON output.

        With `rate_only`, none are returned. If the fewest draws are not proved, each is None.
        """
        if self.rate_only:
            return {}
        return figures if self.has_draws else dict.fromkeys(figures)
