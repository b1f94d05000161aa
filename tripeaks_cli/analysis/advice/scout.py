"""The player of imagined games: quick enough to play thousands, and it uses the cards it knows.

It follows each line of play through the known cards, and through the next stock card if that is
known. It weighs where each line ends, and makes the first move of the best.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.analysis.players.view import Turn, View, after_draw, after_take, count_to_come
from tripeaks_cli.game.cards import DRAW, MAX_SPOTS, RANK_CODES, UNKNOWN_RANK, WILD_RANK, Move
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.bits import lowest, popcount, without_lowest
from tripeaks_cli.solver.compiling import inlined
from tripeaks_cli.solver.inputs import Table
from tripeaks_cli.solver.vectors import Array

_HORIZON = 1  # known draws in a line; more won no more games, as cards turn up on the way
_MAX_STEPS = 400  # for one choice
# Weights, found by hill climbing on TriPeaks shuffles from number 1,000,000,000 on. For a take:
_TAKE, _BURIES, _PEAK = 400, 75, 30
_FORERUNNER = -30  # each card to come that it could go on later
_RIVAL = 20  # each card to come of its rank
_FOLLOWER = -80  # each card in the tableau that could have gone on it
# And for where a line ends:
_OPEN, _OPEN_UNKNOWN = 300, 165
_WANTED = 20  # each rank that an open card goes on
_SURE_DRAW = 200  # times the chance of drawing such a rank
_STUCK = -(1 << 40)


class _Forks(NamedTuple):
    """Where the line being followed could have gone another way, by its takes so far."""

    tableau: Array
    open_cards: Array
    stock_count: Array
    untried: Array
    merit: Array


class Scout(NamedTuple):
    spot_merit: Array
    to_come: Array  # [rank]: how many are unseen or in the stock
    forks: _Forks
    work: Array  # one number: the steps of all its games

    @classmethod
    def of(cls, variant: Variant) -> "Scout":
        buried = np.array([cards.bit_count() for cards in variant.layout.buries], np.int64)
        spot_merit = _TAKE + _BURIES * buried + _PEAK * (buried == 0)
        to_come, forks = np.zeros(RANK_CODES, np.int64), np.zeros((5, MAX_SPOTS), np.int64)
        return cls(spot_merit, to_come, _Forks(*forks), np.zeros(1, np.int64))

    def steps(self) -> int:
        return int(self.work[0])

    def begin(self) -> None:
        pass

    def choose(self, table: Table, view: View, start: Turn, takes: Bitboard, dice: Array) -> Move:
        forks, horizon = self.forks, max(start.stock_count - _HORIZON, 0)
        count_to_come(view, start.stock_count, self.to_come)
        best, best_merit = lowest(takes), _STUCK
        turn, untried, first, depth, merit = start, takes, DRAW, 0, 0
        for _ in range(_MAX_STEPS):
            self.work[0] += 1
            if not depth and turn.stock_count == start.stock_count:
                first = lowest(untried) if untried else DRAW
            if untried:
                spot = lowest(untried)
                forks.tableau[depth], forks.open_cards[depth] = turn.tableau, turn.open_cards
                forks.stock_count[depth], forks.merit[depth] = turn.stock_count, merit
                forks.untried[depth] = without_lowest(untried)
                depth += 1
                merit += self.spot_merit[spot] + _rank_merit(table, view, turn, spot, self.to_come)
                turn = after_take(table, turn, spot, view.ranks[spot])
                if not turn.tableau:
                    return first
                untried = turn.open_cards & view.fitting[turn.waste_rank]
            elif turn.stock_count > horizon and view.stock[turn.stock_count - 1] != UNKNOWN_RANK:
                turn = after_draw(turn, view.stock[turn.stock_count - 1])
                untried = turn.open_cards & view.fitting[turn.waste_rank]
            else:
                merit += _end_merit(table, view, turn)
                if merit > best_merit and (first != DRAW or start.stock_count):
                    best, best_merit = first, merit
                if not depth:
                    break
                depth -= 1
                tableau, open_cards = forks.tableau[depth], forks.open_cards[depth]
                turn = Turn(tableau, open_cards, turn.waste_rank, forks.stock_count[depth])
                untried, merit = forks.untried[depth], forks.merit[depth]
        return int(best)


@inlined
def _rank_merit(table: Table, view: View, turn: Turn, spot: int, to_come: Array) -> int:
    """A card is best taken if it will be hard to take later, and is not needed as a link."""
    rank = view.ranks[spot]
    if rank == WILD_RANK:
        return -_TAKE
    forerunners, ranks = 0, table.goes_on[rank] & (1 << WILD_RANK) - 1
    while ranks:
        forerunners += to_come[lowest(ranks)]
        ranks = without_lowest(ranks)
    followers = popcount(view.fitting[rank] & turn.tableau)
    return int(_FORERUNNER * forerunners + _RIVAL * to_come[rank] + _FOLLOWER * followers)


@inlined
def _end_merit(table: Table, view: View, turn: Turn) -> int:
    cards, wanted, unknown = turn.open_cards, 0, 0
    while cards:
        rank = view.ranks[lowest(cards)]
        cards = without_lowest(cards)
        wanted |= table.goes_on[rank]
        unknown += rank == UNKNOWN_RANK
    if not (turn.stock_count or unknown):
        return _STUCK // 2
    hits = unseen = 0
    for rank in range(RANK_CODES):
        unseen += view.unseen[rank]
        hits += view.unseen[rank] & -(wanted >> rank & 1)
    merit = _OPEN * (popcount(turn.open_cards) - unknown) + _OPEN_UNKNOWN * unknown
    return int(merit + _WANTED * popcount(wanted) + _SURE_DRAW * hits // max(unseen, 1))
