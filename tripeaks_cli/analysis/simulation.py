"""The results of `simulate`: how several players did on the same boards."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tripeaks_cli.analysis.sums import Sums
from tripeaks_cli.game.cards import MAX_SPOTS
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.players.state import Outcomes
from tripeaks_cli.store.batch import Origins
from tripeaks_cli.wording import counted


class Totals(NamedTuple):
    """Sums over the boards, with one row for each player.

    They are integers, so batches can be added in any grouping and give the same result.
    """

    boards: int
    wins: Sums
    near_misses: Array
    score: Array
    cards_left: Array
    spare: Array  # the stock cards left at the end of the plays that were won
    leads: Sums  # at [a, b], player a's wins minus player b's
    # At [a, n], this counts the boards on which player a left a mean of n cards, rounded up.
    boards_by_left: Array

    @classmethod
    def of(cls, outcomes: Sequence[Outcomes], plays: int) -> "Totals":
        """Add up the outcomes of one batch, given one `Outcomes` for each player."""

        def summed(by_player: list[Array]) -> Array:
            """Sum over the boards, and return Python integers, which cannot overflow later."""
            return np.asarray(np.sum(by_player, axis=1), object)

        wins = np.array([outcome.wins for outcome in outcomes])
        mean_left = [(outcome.cards_left + plays - 1) // plays for outcome in outcomes]
        histograms = [np.bincount(left, minlength=MAX_SPOTS + 1) for left in mean_left]
        return cls(
            boards=wins.shape[1],
            wins=Sums.of(wins),
            near_misses=summed([outcome.near_misses for outcome in outcomes]),
            score=summed([outcome.score for outcome in outcomes]),
            cards_left=summed([outcome.cards_left for outcome in outcomes]),
            spare=summed([outcome.spare for outcome in outcomes]),
            leads=Sums.of(wins[:, None] - wins),
            boards_by_left=np.array(histograms),
        )

    def plus(self, other: "Totals") -> "Totals":
        return Totals._make(map(operator.add, self, other))


class Versus(NamedTuple):
    """One player's win rate minus another's on the same boards, with its 95% interval."""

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
    mean_spare: float | None  # the mean stock cards left after a win, or None with no wins
    versus: dict[str, Versus]  # keyed by the name of the other player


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
        """Return a heading that names the games, the boards, the plays and the seed."""
        kinds = {origin.kind_of_board for origin in self.origins}
        boards = counted(self.totals.boards, kinds.pop() if len(kinds) == 1 else "mixed board")
        return (
            f"{self.origins.games}: {boards}, {counted(self.plays, 'play')} each, seed {self.seed}"
        )

    @property
    def standings(self) -> list[Standing]:
        return [self._standing(player) for player in range(len(self.names))]

    def _standing(self, player: int) -> Standing:
        totals, games = self.totals, self.games
        wins = totals.wins.total[player]
        others = [(other, name) for other, name in enumerate(self.names) if other != player]
        return Standing(
            strategy=self.names[player],
            wins=wins,
            win_rate=wins / games,
            ci95=totals.wins.rate_interval(player, self.plays),
            mean_score=totals.score[player] / games,
            mean_left=totals.cards_left[player] / games,
            near_misses=totals.near_misses[player],
            near_miss_rate=totals.near_misses[player] / games,
            mean_spare=totals.spare[player] / wins if wins else None,
            versus={name: self._versus(player, other) for other, name in others},
        )

    def _versus(self, one: int, other: int) -> Versus:
        leads = self.totals.leads
        interval = leads.difference_interval((one, other), self.plays)
        return Versus(leads.total[one, other] / self.games, interval)

    def to_json(self) -> list[dict[str, Any]]:
        """Return one JSON object for each player."""
        dealing = [
            {"numbering": origin.numbering.value, "raw": origin.raw} for origin in self.origins
        ]
        run = {
            **self._rules_json(),
            **_shared(dealing),
            "seed": self.seed,
            "plays": self.plays,
            "boards": self.totals.boards,
            "games": self.games,
        }
        players = []
        for standing in self.standings:
            player = {"strategy": standing.strategy, **run, **standing._asdict()}
            player["versus"] = {name: versus._asdict() for name, versus in standing.versus.items()}
            players.append(player)
        return players

    def _rules_json(self) -> dict[str, Any]:
        """Return the rules as JSON.

        If the boards come from several games, each rule that differs is null, and `mixed_games`
        lists the games.
        """
        games = [variant.to_json() for variant in self.origins.variants]
        rules = _shared(games)
        if len(games) > 1:
            rules["mixed_games"] = games
        return rules


def _shared(objects: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the first object, with None for each key on which the objects disagree."""
    return {
        key: value if all(other.get(key) == value for other in objects) else None
        for key, value in objects[0].items()
    }
