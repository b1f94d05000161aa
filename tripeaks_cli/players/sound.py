"""The player `sound` in a game whose tableau cards are all known. Elsewhere it is `skilled`.

It makes the expert's plan once for each deal, and so is quick enough to play a board many times. It
varies its moves, so that a board on which only one exact path wins does not count as fair.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, Move
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, without_lowest
from tripeaks_cli.jit.kernel import inlined
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.players.expert import Plan, best_planned_move, find_node, make_plan
from tripeaks_cli.players.state import Turn, View, random_below
from tripeaks_cli.solver.interface import RuleArrays

# Each move's value is multiplied by a random number from 3/4 to 1, in steps of 1/1024.
_LEAST_FACTOR, _FACTORS = 768, 256


class SoundPlayer(NamedTuple):
    plan: Plan
    move_values: Array  # [move]
    # These are arrays of one element, so that a kernel can change them.
    node: Array  # the node of the tableau at the latest choice
    has_plan: Array

    @classmethod
    def of(cls, variant: Variant) -> "SoundPlayer":
        node, has_plan = np.zeros((2, 1), np.int64)
        return cls(
            Plan.blank(variant, "expert's plan"), np.zeros(DRAW + 1, np.int64), node, has_plan
        )

    def begin(self, rng: Array, same_deal: bool) -> None:
        self.node[0] = 0
        # Every play of a deal has its first choice in the same position, and so has the same plan.
        if not same_deal:
            self.has_plan[0] = 0

    def choose(
        self, rules: RuleArrays, view: View, turn: Turn, takes: Bitboard, rng: Array
    ) -> Move:
        node = find_node(self.plan.graph, self.node[0], turn.tableau)
        self.node[0] = node
        if not self.has_plan[0]:
            make_plan(self.plan, view, node, turn.stock_count, True)
            self.has_plan[0] = 1
        best_planned_move(self.plan, view, node, takes, turn.stock_count > 0, self.move_values)
        best, best_value = DRAW, _varied(self.move_values[DRAW], rng)
        while takes:
            spot, takes = lowest(takes), without_lowest(takes)
            value = _varied(self.move_values[spot], rng)
            if value >= best_value:  # A draw from an empty stock has the value 0, and so loses.
                best, best_value = spot, value
        return best


@inlined
def _varied(value: int, rng: Array) -> int:
    return value * (_LEAST_FACTOR + random_below(rng, _FACTORS + 1))
