"""The player of imagined games: quick enough to play thousands, and it uses the cards it knows.

It follows each line of play through the known cards, and through the next stock card if that is
known. It weighs where each line ends, and makes the first move of the best.

It passes over no take, but for a wild that covers nothing. To allow more won no more games, and
weights that valued a draw above a take in some layout would lose nearly every game there.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.analysis.advice.merit import (
    STUCK,
    Scales,
    end_merit,
    set_scales,
    take_merit,
)
from tripeaks_cli.analysis.players.view import Turn, View, after_draw, after_take
from tripeaks_cli.game.cards import DRAW, MAX_SPOTS, UNKNOWN_RANK, Move
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.bits import lowest, without_lowest
from tripeaks_cli.solver.inputs import Table, words
from tripeaks_cli.solver.vectors import Array

_HORIZON = 1  # known draws in a line; more won no more games, as cards turn up on the way
_MOST_MOVES = 150  # weighed for one choice
_STEPS_A_MOVE = 3  # the work that each counts as


class _Forks(NamedTuple):
    """Where the line being followed could have gone another way, by its takes so far."""

    tableau: Array
    open_cards: Array
    waste_rank: Array
    stock_count: Array
    untried: Array
    merit: Array


class Scout(NamedTuple):
    scales: Scales
    peaks: Bitboard
    forks: _Forks
    work: Array  # one number: the moves weighed in all its games

    @classmethod
    def of(cls, variant: Variant) -> "Scout":
        forks = np.zeros((len(_Forks._fields), MAX_SPOTS), np.int64)
        peaks = int(words([variant.layout.peaks])[0])
        return cls(Scales.of(variant), peaks, _Forks(*forks), np.zeros(1, np.int64))

    def steps(self) -> int:
        return _STEPS_A_MOVE * int(self.work[0])

    def begin(self) -> None:
        pass

    def choose(self, table: Table, view: View, start: Turn, takes: Bitboard, dice: Array) -> Move:
        # Only a wild goes on an unknown card.
        may_keep = view.fitting[UNKNOWN_RANK] & self.peaks
        if not (without_lowest(takes) or takes & may_keep):
            return int(lowest(takes))
        forks, horizon = self.forks, max(start.stock_count - _HORIZON, 0)
        set_scales(self.scales, table, view, start)
        best, best_merit = lowest(takes), 2 * STUCK
        turn, untried, first, depth, merit = start, takes, DRAW, 0, 0
        for _ in range(_MOST_MOVES):
            self.work[0] += 1
            if not depth and turn.stock_count == start.stock_count:
                first = lowest(untried) if untried else DRAW
            if untried:
                spot = lowest(untried)
                forks.tableau[depth], forks.open_cards[depth] = turn.tableau, turn.open_cards
                forks.stock_count[depth], forks.merit[depth] = turn.stock_count, merit
                forks.waste_rank[depth] = turn.waste_rank
                forks.untried[depth] = without_lowest(untried)
                depth += 1
                before, turn = turn, after_take(table, turn, spot, view.ranks[spot])
                merit += take_merit(self.scales, view, before, spot, turn)
                if not turn.tableau:
                    return first
                untried = turn.open_cards & view.fitting[turn.waste_rank]
                continue
            may_stop = not turn.open_cards & view.fitting[turn.waste_rank] & ~may_keep
            sees_next = (
                turn.stock_count > horizon and view.stock[turn.stock_count - 1] != UNKNOWN_RANK
            )
            if may_stop and sees_next:
                turn = after_draw(turn, view.stock[turn.stock_count - 1])
                untried = turn.open_cards & view.fitting[turn.waste_rank]
            else:
                if may_stop and (first != DRAW or start.stock_count):
                    merit += end_merit(self.scales, table, view, turn)
                    if merit > best_merit:
                        best, best_merit = first, merit
                if not depth:
                    break
                depth -= 1
                tableau, open_cards = forks.tableau[depth], forks.open_cards[depth]
                turn = Turn(tableau, open_cards, forks.waste_rank[depth], forks.stock_count[depth])
                untried, merit = forks.untried[depth], forks.merit[depth]
        return int(best)
