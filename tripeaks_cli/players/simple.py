"""Players that follow one rule of thumb, and break ties at random.

`reference` defines the difficulty grades. A change to what it does, or to its use of the dice,
changes stored results: see GRADER in `difficulty.py` and PLAYER_VERSION in `run.py`.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, MAX_SPOTS, Move
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, popcount, without_lowest
from tripeaks_cli.jit.kernel import inlined
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.options import Strategy
from tripeaks_cli.players.state import Turn, View, after_take, any_of, most_pressing, roll, takes_in
from tripeaks_cli.solver.interface import RuleTable, words

_LAPSE = 5  # the reference player takes any card, without looking, one time in this many
_MAX_RUN_STEPS = 10_000  # with one deck and no wilds, only a stacked deal comes near it
_NO_MERIT = -MAX_SPOTS - 1


class Run(NamedTuple):
    """A chain being followed. Each array is indexed by the takes so far."""

    tableau: Array
    open_cards: Array
    untried: Array

    @classmethod
    def blank(cls) -> "Run":
        return cls(*np.zeros((3, MAX_SPOTS + 1), np.int64))


class SimplePlayer(NamedTuple):
    strategy: int
    piles: Array
    run: Run

    @classmethod
    def of(cls, strategy: Strategy, variant: Variant) -> "SimplePlayer":
        return cls(int(strategy), words(variant.layout.piles), Run.blank())

    def begin(self, dice: Array, same_deal: bool) -> None:
        pass

    def choose(
        self, table: RuleTable, view: View, turn: Turn, takes: Bitboard, dice: Array
    ) -> Move:
        strategy = self.strategy
        if strategy == Strategy.RANDOM and turn.stock_count and not roll(dice, popcount(takes) + 1):
            return DRAW
        if not without_lowest(takes):
            return int(lowest(takes))
        if strategy == Strategy.REFERENCE:
            strategy = Strategy.LONGEST_RUN.value if roll(dice, _LAPSE) else Strategy.GREEDY.value
            takes = most_pressing(table, takes) if strategy == Strategy.LONGEST_RUN else takes
        best, best_merit = 0, _NO_MERIT
        while takes:
            spot = lowest(takes)
            takes = without_lowest(takes)
            merit = _merit(strategy, self, table, view, turn, spot)
            best = (best if merit <= best_merit else 0) | (merit >= best_merit) << spot
            best_merit = max(best_merit, merit)
        return any_of(dice, best)


@inlined
def _merit(
    strategy: int, player: SimplePlayer, table: RuleTable, view: View, turn: Turn, spot: int
) -> int:
    if strategy == Strategy.LONGEST_RUN:
        return longest_run(player.run, table, view, turn, spot, MAX_SPOTS)
    if strategy == Strategy.UNCOVER:
        return cards_opened(table, view, turn, spot)
    if strategy in (Strategy.EVEN.value, Strategy.DIG.value):
        sign, merit = 1 if strategy == Strategy.EVEN else -1, _NO_MERIT
        for pile in player.piles:
            if pile >> spot & 1:
                merit = max(merit, sign * popcount(pile & turn.tableau))
        return merit
    return 0


@inlined
def cards_opened(table: RuleTable, view: View, turn: Turn, spot: int) -> int:
    after = after_take(table, turn, spot, view.ranks[spot])
    return int(popcount(after.open_cards & ~turn.open_cards))


@inlined
def longest_run(run: Run, table: RuleTable, view: View, turn: Turn, first: int, most: int) -> int:
    """The longest chain of known cards that begins with `first`, or `most` if that is less."""
    tableau, open_cards, untried = turn.tableau, turn.open_cards, 1 << first
    depth = longest = 0
    for _ in range(_MAX_RUN_STEPS):
        spot = lowest(untried)
        untried = without_lowest(untried)
        before = Turn(tableau, open_cards, turn.waste_rank, turn.stock_count, depth)
        after = after_take(table, before, spot, view.ranks[spot])
        further = takes_in(table, view, after)
        longest = max(longest, depth + 1)
        if longest == most:
            break
        if further:
            run.tableau[depth], run.open_cards[depth] = tableau, open_cards
            run.untried[depth] = untried
            tableau, open_cards, untried = after.tableau, after.open_cards, further
            depth += 1
        while not untried:
            if not depth:
                return longest
            depth -= 1
            tableau, open_cards = run.tableau[depth], run.open_cards[depth]
            untried = run.untried[depth]
    return longest
