"""The player of imagined games where the whole tableau is known.

The expert would plan again and again, which is too dear for thousands of games. This player
follows one plan, made for the position asked about, and plays as the expert once few cards remain.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.analysis.players.dealer import begin, choose
from tripeaks_cli.analysis.players.planner import Plan, Planner, follow, make_plan
from tripeaks_cli.analysis.players.routes import walk_to
from tripeaks_cli.analysis.players.view import Turn, View
from tripeaks_cli.game.cards import Move
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.solver.bits import popcount
from tripeaks_cli.solver.compiling import kernel
from tripeaks_cli.solver.inputs import Table
from tripeaks_cli.solver.vectors import Array

_FEW_CARDS = 12
_STEPS_A_NODE = 2  # the work that planning one counts as


class Follower(NamedTuple):
    plan: Plan
    expert: Planner
    node: Array  # one number: where the game stands

    @classmethod
    def of(cls, known: Observation) -> tuple["Follower", dict[Move, int]]:
        """The player, and what its plan makes of each legal move."""
        plan, expert = Plan.blank(known.variant, "first plan"), Planner.of(known.variant, True)
        _plan_from(plan, View.of(known), Turn.of(known), expert.values)
        values = {move: int(expert.values[move]) for move in known.position.legal_moves()}
        return cls(plan, expert, np.zeros(1, np.int64)), values

    def steps(self) -> int:
        return _STEPS_A_NODE * int(self.expert.plan.work[0])

    def begin(self) -> None:
        self.node[0] = 0
        begin(self.expert)

    def choose(self, table: Table, view: View, turn: Turn, takes: Bitboard, dice: Array) -> Move:
        if popcount(turn.tableau) <= _FEW_CARDS:
            return int(choose(self.expert, table, view, turn, takes, dice))
        node = self.node[0] = walk_to(self.plan.routes, self.node[0], turn.tableau)
        return follow(self.plan, view, node, takes, turn.stock_count > 0, self.expert.values)


@kernel
def _plan_from(plan: Plan, view: View, turn: Turn, values: Array) -> None:
    node = walk_to(plan.routes, 0, turn.tableau)
    make_plan(plan, view, node, turn.stock_count, True)
    takes = turn.open_cards & view.fitting[turn.waste_rank]
    follow(plan, view, node, takes, turn.stock_count > 0, values)
