"""The figures that `stats` and `generate` report, made from a tally."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from tripeaks_cli.analysis.intervals import percent_with_interval, wilson
from tripeaks_cli.analysis.tally import Tally
from tripeaks_cli.analysis.wording import counted
from tripeaks_cli.options import GRADES, Numbering
from tripeaks_cli.rows.columns import json_number
from tripeaks_cli.rows.origin import Origin
from tripeaks_cli.version import __version__


@dataclass(frozen=True)
class Figures:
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
