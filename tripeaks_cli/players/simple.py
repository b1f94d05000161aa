"""Players that follow one rule of thumb, and break ties at random.

The `reference` player defines the difficulty grades. Any change to its moves, or to the random
numbers that it uses, makes stored results out of date. After such a change, raise GRADER in
`analysis/difficulty.py` and PLAYER_VERSION in `run.py`, and change `reference.py` to match.

docs/internals/strategies.md describes the players.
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
from tripeaks_cli.players.state import (
    AnyRules,
    Turn,
    View,
    after_take,
    most_urgent,
    random_below,
    random_spot,
    takes_in,
)
from tripeaks_cli.solver.interface import words

LAPSE_ONE_IN = 5  # the reference player picks a take at random, on average once in five choices
# The most takes that one call of `longest_chain` may try. With one deck and no wilds, a deal comes
# near this limit only if its cards were arranged to allow very many chains.
_MAX_CHAIN_STEPS = 10_000
_NO_MERIT = -MAX_SPOTS - 1  # lower than the merit of any take


class ChainStack(NamedTuple):
    """The stack of the depth-first search in `longest_chain`. Each array is indexed by depth."""

    tableau: Array
    open_cards: Array
    untried: Array  # the takes that have not been tried yet at this depth

    @classmethod
    def blank(cls) -> "ChainStack":
        return cls(*np.zeros((3, MAX_SPOTS + 1), np.int64))


class SimplePlayer(NamedTuple):
    strategy: int
    # A bitboard for each peak, together with the spots that must be cleared to open it.
    piles: Array
    stack: ChainStack

    @classmethod
    def of(cls, strategy: Strategy, variant: Variant) -> "SimplePlayer":
        return cls(int(strategy), words(variant.layout.piles), ChainStack.blank())

    def begin(self, rng: Array, same_deal: bool) -> None:
        pass

    def choose(self, rules: AnyRules, view: View, turn: Turn, takes: Bitboard, rng: Array) -> Move:
        strategy = self.strategy
        # For the random player, a draw is as likely as each take.
        may_draw = strategy == Strategy.RANDOM and turn.stock_count > 0
        if may_draw and random_below(rng, popcount(takes) + 1) == 0:
            return DRAW
        if not without_lowest(takes):  # there is only one take
            return int(lowest(takes))
        if strategy == Strategy.REFERENCE:
            if random_below(rng, LAPSE_ONE_IN) == 0:
                strategy = Strategy.GREEDY.value
            else:
                strategy = Strategy.LONGEST_RUN.value
                takes = most_urgent(rules, takes)
        best_takes, best_merit = 0, _NO_MERIT
        while takes:
            spot = lowest(takes)
            takes = without_lowest(takes)
            merit = _merit(strategy, self, rules, view, turn, spot)
            # A take with a higher merit replaces `best_takes`, and a take with an equal merit is
            # added to it. The code avoids branches, because the processor could not predict them.
            best_takes = best_takes if merit <= best_merit else 0
            best_takes |= (merit >= best_merit) << spot
            best_merit = max(best_merit, merit)
        return random_spot(rng, best_takes)


@inlined
def _merit(
    strategy: int, player: SimplePlayer, rules: AnyRules, view: View, turn: Turn, spot: int
) -> int:
    """Return the strategy's merit for taking `spot`. It is always 0 for `greedy` and `random`."""
    if strategy == Strategy.LONGEST_RUN:
        return longest_chain(player.stack, rules, view, turn, spot, MAX_SPOTS)
    if strategy == Strategy.UNCOVER:
        return cards_opened(rules, view, turn, spot)
    if strategy in (Strategy.EVEN.value, Strategy.DIG.value):
        # `even` prefers the fullest pile, and `dig` the emptiest.
        sign = 1 if strategy == Strategy.EVEN else -1
        merit = _NO_MERIT
        for pile in player.piles:
            if pile >> spot & 1:
                merit = max(merit, sign * popcount(pile & turn.tableau))
        return merit
    return 0


@inlined
def cards_opened(rules: AnyRules, view: View, turn: Turn, spot: int) -> int:
    """Return the number of cards that become open when `spot` is taken."""
    after = after_take(rules, turn, spot, view.ranks[spot])
    return int(popcount(after.open_cards & ~turn.open_cards))


@inlined
def longest_chain(
    stack: ChainStack, rules: AnyRules, view: View, turn: Turn, first: int, most: int
) -> int:
    """Return the length of the longest chain of known cards that starts at the spot `first`.

    The result is at most `most`.
    """
    tableau, open_cards, untried = turn.tableau, turn.open_cards, 1 << first
    depth = longest = 0
    for _ in range(_MAX_CHAIN_STEPS):
        spot = lowest(untried)
        untried = without_lowest(untried)
        before = Turn(tableau, open_cards, turn.waste_rank, turn.stock_count, depth)
        after = after_take(rules, before, spot, view.ranks[spot])
        further = takes_in(rules, view, after)
        longest = max(longest, depth + 1)
        if longest == most:
            break
        if further:  # go one take deeper
            stack.tableau[depth], stack.open_cards[depth] = tableau, open_cards
            stack.untried[depth] = untried
            tableau, open_cards, untried = after.tableau, after.open_cards, further
            depth += 1
        while not untried:  # backtrack
            if not depth:
                return longest
            depth -= 1
            tableau, open_cards = stack.tableau[depth], stack.open_cards[depth]
            untried = stack.untried[depth]
    return longest
