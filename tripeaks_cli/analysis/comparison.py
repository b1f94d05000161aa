"""The results of `compare`: one rate for each of several variants, on the same first shuffles."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tripeaks_cli.analysis.intervals import paired_interval, win_interval
from tripeaks_cli.boards.numbers import NumberRuns
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.options import Strategy
from tripeaks_cli.store.batch import Origins
from tripeaks_cli.store.columns import json_number
from tripeaks_cli.version import __version__
from tripeaks_cli.wording import counted


class Measure(NamedTuple):
    """What is counted as a win. Without a strategy, it is a deal that is solvable."""

    strategy: Strategy | None = None
    plays: int = 1
    seed: int = 0


class Wins(NamedTuple):
    """Counts of wins, in arrays with a row for each variant and a column for each board."""

    proved: Array
    possible: Array  # `proved`, plus 1 if the deal is undecided

    def boards(self, start: int, stop: int) -> "Wins":
        return Wins(self.proved[:, start:stop], self.possible[:, start:stop])


class _Sums(NamedTuple):
    """For each variant, the sum over the boards of a count, and of its square."""

    total: Array
    squares: Array

    @classmethod
    def of(cls, counts: Array) -> "_Sums":
        counts = counts.astype(np.int64)
        # The sums become Python integers, which cannot overflow when more are added.
        return cls(counts.sum(axis=1).astype(object), (counts * counts).sum(axis=1).astype(object))

    def plus(self, other: "_Sums") -> "_Sums":
        return _Sums(self.total + other.total, self.squares + other.squares)

    def at(self, variant: int) -> tuple[int, int]:
        return self.total[variant], self.squares[variant]


class PairedTotals(NamedTuple):
    """The sums from which every rate, difference and interval is computed."""

    boards: int
    proved: _Sums
    possible: _Sums
    # A variant's wins minus the baseline's. Each undecided deal is counted in the way that makes
    # this difference least, and then in the way that makes it greatest.
    least_difference: _Sums
    greatest_difference: _Sums

    @classmethod
    def of(cls, wins: Wins) -> "PairedTotals":
        proved, possible = wins
        return cls(
            boards=proved.shape[1],
            proved=_Sums.of(proved),
            possible=_Sums.of(possible),
            least_difference=_Sums.of(proved - possible[0]),
            greatest_difference=_Sums.of(possible - proved[0]),
        )

    def plus(self, other: "PairedTotals") -> "PairedTotals":
        return PairedTotals(
            self.boards + other.boards,
            self.proved.plus(other.proved),
            self.possible.plus(other.possible),
            self.least_difference.plus(other.least_difference),
            self.greatest_difference.plus(other.greatest_difference),
        )


class Result(NamedTuple):
    """One variant's figures. The last two are None for the baseline."""

    boards: int
    wins: int
    undecided: int
    rate: float
    ci95: list[float]
    difference: float | None
    difference_ci95: list[float] | None

    @property
    def margin(self) -> float:
        """Return how far the interval reaches from the rate, on its wider side."""
        low, high = self.ci95
        return max(self.rate - low, high - self.rate)


@dataclass(frozen=True)
class Comparison:
    origins: Origins  # one for each variant, with the baseline first
    measure: Measure
    asked: NumberRuns  # the boards that could be used, of which the first `totals.boards` were
    totals: PairedTotals
    partial: bool = False  # whether the run was interrupted

    @cached_property
    def results(self) -> list[Result]:
        return [self._result(variant) for variant in range(len(self.origins))]

    def _result(self, variant: int) -> Result:
        totals = self.totals
        boards, plays = totals.boards, self.measure.plays
        wins = totals.proved.total[variant]
        low, _ = win_interval(boards, plays, *totals.proved.at(variant))
        _, high = win_interval(boards, plays, *totals.possible.at(variant))
        difference, difference_ci95 = None, None
        if variant > 0:
            difference = (wins - totals.proved.total[0]) / (boards * plays)
            least, _ = paired_interval(boards, plays, *totals.least_difference.at(variant))
            _, greatest = paired_interval(boards, plays, *totals.greatest_difference.at(variant))
            difference_ci95 = [least, greatest]
        return Result(
            boards=boards,
            wins=wins,
            undecided=totals.possible.total[variant] - wins,
            rate=wins / (boards * plays),
            ci95=[low, high],
            difference=difference,
            difference_ci95=difference_ci95,
        )

    @cached_property
    def numbers(self) -> NumberRuns:
        """Return the numbers of the boards that were counted."""
        return self.asked.head(self.totals.boards)

    @property
    def span(self) -> tuple[int, int]:
        """Return the lowest and the highest number that was counted."""
        runs = self.numbers.runs
        return min(run[0] for run in runs), max(run[-1] for run in runs)

    @property
    def rate_name(self) -> str:
        strategy = self.measure.strategy
        return "Solvable" if strategy is None else f"Win rate of {strategy.label}"

    @property
    def subject(self) -> str:
        """Return a heading with the boards, and the settings that all the variants share."""
        baseline = _settings(self.origins[0].variant)
        shared = [text for name, text in baseline.items() if name not in self.varied]
        text = f"First shuffles of {self.origins[0].name_boards(*self.span, self.totals.boards)}"
        if shared:
            text += f" ({', '.join(shared)})"
        if self.measure.strategy is not None:
            text += f", {counted(self.measure.plays, 'play')} each, seed {self.measure.seed}"
        return text

    @cached_property
    def varied(self) -> list[str]:
        """Return the names of the settings in which the variants differ."""
        each = [_settings(origin.variant) for origin in self.origins]
        return [name for name in each[0] if len({settings[name] for settings in each}) > 1]

    def label(self, variant: Variant, *, with_stock: bool = True) -> str:
        """Name a variant by the settings that set it apart from the others."""
        names = [name for name in self.varied if with_stock or name != "Stock"]
        return ", ".join(_settings(variant)[name] for name in names or ["Game"])

    def to_json(self) -> list[dict[str, Any]]:
        """Return one JSON object for each variant."""
        strategy, plays, seed = self.measure
        first, last = self.span
        run = {
            "numbering": self.origins[0].numbering.value,
            "first": json_number(first),
            "last": json_number(last),
            "version": __version__,
            "partial": self.partial,
            "strategy": None if strategy is None else strategy.label,
            "plays": None if strategy is None else plays,
            "seed": None if strategy is None else seed,
        }
        rows = zip(self.origins, self.results, strict=True)
        return [origin.game_json() | run | result._asdict() for origin, result in rows]


def _settings(variant: Variant) -> dict[str, str]:
    """Describe each setting that `compare` can vary."""
    if variant.wrap:
        rules = "wrap"
    elif variant.queens_on_kings:
        rules = "no wrap"
    else:
        rules = "nothing on a King"
    return {"Game": variant.title, "Stock": f"stock of {variant.stock_size}", "Rules": rules}
