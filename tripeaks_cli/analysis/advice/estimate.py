"""Choose a move and measure moves, in imagined games. Work is counted in steps, never in time."""

import math

import numpy as np

from tripeaks_cli.analysis.advice.follower import Follower
from tripeaks_cli.analysis.advice.scout import Scout
from tripeaks_cli.analysis.advice.trials import Trials
from tripeaks_cli.analysis.players.experts import can_plan
from tripeaks_cli.game.cards import UNKNOWN, Move
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.solver.vectors import Array

_STEPS_TO_CHOOSE, _STEPS_TO_MEASURE = 2_500_000, 4_000_000
_PILOT_DEALS = 8  # they show what a game costs
_FEWEST_DEALS, _MOST_DEALS = 30, 16_000
_FIRST_ROUND = 100  # deals; each later round has as many as all before it
_BEATEN = 2.5  # a move leaves the race once it is this many standard errors behind
_HALVINGS = 22


class Estimator:
    def __init__(self, known: Observation, seed: int) -> None:
        deal = known.deal
        self._planned: dict[Move, int] = {}
        if UNKNOWN not in deal.tableau and can_plan(known.variant):
            follower, values = Follower.of(known)
            # The plan pays no heed to the order of the stock: a race does.
            if deal.stock.count(UNKNOWN) == len(deal.stock):
                self._planned = values
            self._trials = Trials(known, follower, seed)
        else:
            self._trials = Trials(known, Scout.of(known.variant), seed)

    def choose(self, moves: list[Move]) -> Move:
        if self._planned:
            return max(moves, key=self._planned.__getitem__)
        return self._race(moves) if len(moves) > 1 else moves[0]

    def measure(self, moves: list[Move]) -> tuple[int, dict[Move, int]]:
        """A count of fresh deals, and each move's wins in them."""
        deals = self._affordable(moves, _STEPS_TO_MEASURE)
        wins = np.count_nonzero(self._trials.cards_left(moves, deals) == 0, axis=1)
        return deals, dict(zip(moves, wins.tolist(), strict=True))

    def _affordable(self, moves: list[Move], steps: int) -> int:
        """How many deals these moves can be tried on."""
        if not self._trials.games:
            self._trials.cards_left(moves, _PILOT_DEALS)
        deals = steps * self._trials.games // (self._trials.steps * len(moves))
        return min(max(deals, _FEWEST_DEALS), _MOST_DEALS)

    def _race(self, moves: list[Move]) -> Move:
        """Try the moves on more and more deals, and drop those that fall clearly behind."""
        merits = np.zeros((len(moves), 0), np.int64)
        while True:
            done = merits.shape[1]
            affordable = self._affordable(moves, _STEPS_TO_CHOOSE - self._trials.steps)
            deals = min(max(done, _FIRST_ROUND), affordable)
            merits = np.hstack([merits, _merit(self._trials.cards_left(moves, deals))])
            leader = int(merits.sum(axis=1).argmax())
            racing = [i for i, row in enumerate(merits) if not _beats(merits[leader], row)]
            if len(racing) == 1 or deals == affordable or done + deals > _MOST_DEALS // 2:
                return moves[leader]
            moves, merits = [moves[i] for i in racing], merits[racing]


def _merit(cards_left: Array) -> Array:
    """Near misses count a little, so that moves can be told apart where wins are rare."""
    halvings = np.minimum(cards_left + (cards_left > 0), _HALVINGS)
    return (1 << _HALVINGS - halvings) - cards_left  # type: ignore[no-any-return]


def _beats(one: Array, other: Array) -> bool:
    """On the same deals. In whole numbers as far as it can be, so that all machines agree."""
    lead = one - other
    return int(lead.sum()) > _BEATEN * math.sqrt(int(lead @ lead))
