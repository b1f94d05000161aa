"""How several players did on the same boards."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tripeaks_cli.analysis.intervals import difference_interval, win_interval
from tripeaks_cli.game.cards import MAX_SPOTS
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.players.state import Outcomes
from tripeaks_cli.store.batch import Origins
from tripeaks_cli.wording import counted


class Totals(NamedTuple):
    """Whole numbers, so that batches can be added in any grouping. A row is a player."""

    boards: int
    wins: Array
    near_misses: Array
    score: Array
    cards_left: Array
    spare: Array
    win_products: Array  # [player, player]: the sum over boards of their wins multiplied
    boards_by_left: Array  # [player, mean cards left, rounded up]

    @classmethod
    def of(cls, outcomes: Sequence[Outcomes], plays: int) -> "Totals":
        wins = np.array([outcome.wins for outcome in outcomes])
        by_board = [[o.wins, o.near_misses, o.score, o.cards_left, o.spare] for o in outcomes]
        sums = np.array(by_board).sum(axis=2).T.astype(object)
        left = [np.bincount(-(-o.cards_left // plays), minlength=MAX_SPOTS + 1) for o in outcomes]
        return cls._make([wins.shape[1], *sums, (wins @ wins.T).astype(object), np.array(left)])

    def plus(self, other: "Totals") -> "Totals":
        return Totals._make(map(operator.add, self, other))


class Versus(NamedTuple):
    difference: float
    ci95: list[float]


class Standing(NamedTuple):
    """One player's results."""

    strategy: str
    wins: int
    win_rate: float
    ci95: list[float]
    mean_score: float
    mean_left: float
    near_misses: int
    near_miss_rate: float
    mean_spare: float | None  # over its wins; None if it has none
    versus: dict[str, Versus]


@dataclass(frozen=True)
class Simulation:
    names: list[str]
    origins: Origins
    plays: int
    seed: int
    totals: Totals

    @property
    def games(self) -> int:
        return self.totals.boards * self.plays

    @property
    def subject(self) -> str:
        kinds = {origin.kind_of_board for origin in self.origins}
        boards = counted(self.totals.boards, kinds.pop() if len(kinds) == 1 else "mixed board")
        return (
            f"{self.origins.games}: {boards}, {counted(self.plays, 'play')} each, seed {self.seed}"
        )

    @property
    def standings(self) -> list[Standing]:
        return [self._standing(player) for player in range(len(self.names))]

    def _standing(self, player: int) -> Standing:
        totals, games, wins = self.totals, self.games, self.totals.wins[player]
        others = [(other, name) for other, name in enumerate(self.names) if other != player]
        return Standing(
            strategy=self.names[player],
            wins=wins,
            win_rate=wins / games,
            ci95=win_interval(totals.boards, self.plays, wins, totals.win_products[player, player]),
            mean_score=totals.score[player] / games,
            mean_left=totals.cards_left[player] / games,
            near_misses=totals.near_misses[player],
            near_miss_rate=totals.near_misses[player] / games,
            mean_spare=totals.spare[player] / wins if wins else None,
            versus={name: self._versus(player, other) for other, name in others},
        )

    def _versus(self, one: int, other: int) -> Versus:
        wins, products = self.totals.wins, self.totals.win_products
        total = wins[one] - wins[other]
        squares = products[one, one] - 2 * products[one, other] + products[other, other]
        interval = difference_interval(self.totals.boards, self.plays, total, squares)
        return Versus(total / self.games, interval)

    def to_json(self) -> list[dict[str, Any]]:
        """An object for each player."""
        dealing = [{"numbering": o.numbering.value, "raw": o.raw} for o in self.origins]
        covered = self._rules_json() | _shared(dealing) | {"seed": self.seed, "plays": self.plays}
        covered |= {"boards": self.totals.boards, "games": self.games}
        return [
            {"strategy": standing.strategy, **covered, **standing._asdict()}
            | {"versus": {name: versus._asdict() for name, versus in standing.versus.items()}}
            for standing in self.standings
        ]

    def _rules_json(self) -> dict[str, Any]:
        """For mixed games, a rule that differs is null, and `mixed_games` lists them."""
        games = [variant.to_json() for variant in self.origins.variants]
        return _shared(games) | ({"mixed_games": games} if games[1:] else {})


def _shared(tables: list[dict[str, Any]]) -> dict[str, Any]:
    """With null for each value on which they differ."""
    return {
        key: value if all(other.get(key) == value for other in tables) else None
        for key, value in tables[0].items()
    }
