"""The results of `compare`: one rate for each of several variants, on the same first shuffles."""

import operator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from tripeaks_cli.analysis.sums import Sums
from tripeaks_cli.boards.numbers import NumberRuns
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.options import Numbering, Strategy
from tripeaks_cli.store.batch import Origins
from tripeaks_cli.store.columns import json_number
from tripeaks_cli.version import __version__
from tripeaks_cli.wording import capitalised, counted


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


class PairedTotals(NamedTuple):
    """The sums from which every rate, difference and interval is computed."""

    boards: int
    proved: Sums
    possible: Sums
    # A variant's wins minus the baseline's. Each undecided deal is counted in the way that makes
    # this difference least, and then in the way that makes it greatest.
    least_difference: Sums
    greatest_difference: Sums

    @classmethod
    def of(cls, wins: Wins) -> "PairedTotals":
        proved, possible = wins
        return cls(
            boards=proved.shape[1],
            proved=Sums.of(proved),
            possible=Sums.of(possible),
            least_difference=Sums.of(proved - possible[0]),
            greatest_difference=Sums.of(possible - proved[0]),
        )

    def plus(self, other: "PairedTotals") -> "PairedTotals":
        return PairedTotals._make(map(operator.add, self, other))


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
        low, _ = totals.proved.rate_interval(variant, plays)
        _, high = totals.possible.rate_interval(variant, plays)
        difference, difference_ci95 = None, None
        if variant > 0:
            difference = (wins - totals.proved.total[0]) / (boards * plays)
            least, _ = totals.least_difference.difference_interval(variant, plays)
            _, greatest = totals.greatest_difference.difference_interval(variant, plays)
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
    def is_imported(self) -> bool:
        return self.origins[0].numbering is Numbering.IMPORTED

    @property
    def rate_name(self) -> str:
        strategy = self.measure.strategy
        return "Solvable" if strategy is None else f"Win rate of {strategy.label}"

    @property
    def subject(self) -> str:
        """Return a heading with the boards, and the settings that all the variants share."""
        shared = [text for name, text in self._settings[0].items() if name not in self.varied]
        boards = self.origins[0].name_boards(*self.span, self.totals.boards)
        text = capitalised(boards) if self.is_imported else f"First shuffles of {boards}"
        if shared:
            text += f" ({', '.join(shared)})"
        if self.measure.strategy is not None:
            text += f", {counted(self.measure.plays, 'play')} each, seed {self.measure.seed}"
        return text

    @cached_property
    def _settings(self) -> list[dict[str, str]]:
        """Describe, for each variant, the settings that `compare` can vary."""
        variants = [origin.variant for origin in self.origins]
        return [
            {"Game": game, "Stock": f"stock of {variant.stock_size}", "Rules": _switches(variant)}
            for variant, game in zip(variants, _game_labels(variants), strict=True)
        ]

    @cached_property
    def varied(self) -> list[str]:
        """Return the names of the settings in which the variants differ."""
        each = self._settings
        return [name for name in each[0] if len({settings[name] for settings in each}) > 1]

    def label(self, variant: int, *, with_stock: bool = True) -> str:
        """Name a variant by the settings that set it apart from the others."""
        names = [name for name in self.varied if with_stock or name != "Stock"]
        return ", ".join(self._settings[variant][name] for name in names or ["Game"])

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


def _switches(variant: Variant) -> str:
    if variant.wrap:
        return "wrap"
    return "no wrap" if variant.queens_on_kings else "nothing on a King"


def _game_labels(variants: list[Variant]) -> list[str]:
    """Name each variant's game. Games with one title are told apart by their files, or counted."""
    games = [(variant.title, _file_of(variant), _content_of(variant)) for variant in variants]
    distinct = list(dict.fromkeys(games))
    labels = []
    for game in games:
        title, file, _ = game
        namesakes = [other for other in distinct if other[0] == title]
        if len(namesakes) == 1:
            labels.append(title)
        else:
            labels.append(file or f"{title} {namesakes.index(game) + 1}")
    return labels


def _file_of(variant: Variant) -> str | None:
    """Return the word that --game was given, unless the game is built in or came from a dict."""
    return variant.flags[1] if variant.flags and not variant.built_in else None


def _content_of(variant: Variant) -> str:
    """Return a digest of a variant without the stock and the switches, which have own labels."""
    return replace(variant, stock_size=0, wrap=False, queens_on_kings=True).key
