"""The expert where the whole tableau shows: it plans over every tableau that can follow.

Only the order of the stock is unknown. The plan takes each draw as a fresh pick from the unseen
ranks, and makes a win worth less for every draw before it. One pass back from the empty tableau
then gives the worth of each tableau under each waste rank.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.analysis.players.lanes import lane_sum, times, where_above
from tripeaks_cli.analysis.players.routes import Routes, routes_of, walk_to
from tripeaks_cli.analysis.players.view import CARD_RANKS, Turn, View, count_to_come
from tripeaks_cli.game.cards import DRAW, MAX_SPOTS, RANK_CODES, UNKNOWN_RANK, WILD_RANK, Move
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.bits import lowest, popcount, without_lowest
from tripeaks_cli.solver.compiling import helper, inlined
from tripeaks_cli.solver.inputs import Table
from tripeaks_cli.solver.keeping import per_thread
from tripeaks_cli.solver.vectors import (
    Array,
    Vec,
    Vectors,
    filled,
    load,
    maximum,
    store,
    vector_array,
)

# Whole numbers throughout, so that every processor makes the same choices.
_WIN = 1 << 22
_HASTE = 3  # a draw costs a win this many parts in (stock + this many) of its worth
_A_CARD = 16  # a rank's weight for each unseen card; each has 1 more, so that no plan is hopeless
_MOST_WEIGHT = 2**31 // _WIN - RANK_CODES  # for all unseen cards, so that sums fit in 32 bits
_DRAWING = UNKNOWN_RANK  # the spare lane, which no card goes on
# A plan for many cards is dear, and is kept until this many are gone; a small one, until a draw.
_SMALL, _KEPT_FOR = 20, 5
_TRACED = 15  # from more cards, it is quicker to test every node than to trace the takes


class Plan(NamedTuple):
    routes: Routes
    goes_on: Vectors  # [rank]: all ones in the lanes of the ranks that it goes on
    worth: Vectors  # [node]: a lane for each waste rank
    weights: Array  # [rank]: how likely a draw is to bring it; also one vector
    reached: Array  # a bit for each node; all clear between plans
    nodes: Array  # those that the plan covers, in order
    work: Array  # one number: the nodes of all its plans

    @classmethod
    def blank(cls, variant: Variant, purpose: str) -> "Plan":
        """A thread's plans for one purpose share their memory."""
        routes, goes_on = routes_of(variant.layout), vector_array(RANK_CODES, np.int32)
        goes_on[:, :_DRAWING] = -np.array(variant.fits, np.int32).T[:, :_DRAWING]
        count = len(routes.tableau)
        worth = per_thread((purpose, count), lambda: vector_array(count, np.int32))
        reached, nodes = np.zeros(count // 64 + 1, np.int64), np.empty(count, np.uint32)
        weights, work = vector_array(1, np.int32)[0], np.zeros(1, np.int64)
        return cls(routes, goes_on, worth, weights, reached, nodes, work)


class Planner(NamedTuple):
    plan: Plan
    may_draw: bool
    values: Array  # [move]: its worth, at the latest choice
    # One number each, in arrays so that a kernel can change them.
    node: Array  # where the game stands
    planned_cards: Array  # the size of the tableau when the plan was made
    planned_stock: Array  # and that of the stock

    @classmethod
    def of(cls, variant: Variant, may_draw: bool) -> "Planner":
        plan, values = Plan.blank(variant, "expert's plan"), np.zeros(DRAW + 1, np.int64)
        return cls(plan, may_draw, values, *np.zeros((3, 1), np.int64))

    def begin(self) -> None:
        self.node[0], self.planned_cards[0], self.planned_stock[0] = 0, MAX_SPOTS + _KEPT_FOR, -1

    def choose(self, table: Table, view: View, turn: Turn, takes: Bitboard, dice: Array) -> Move:
        node = self.node[0] = walk_to(self.plan.routes, self.node[0], turn.tableau)
        cards = popcount(turn.tableau)
        due = cards <= _SMALL or cards <= self.planned_cards[0] - _KEPT_FOR
        if due and turn.stock_count != self.planned_stock[0]:
            make_plan(self.plan, view, node, turn.stock_count, self.may_draw)
            self.planned_cards[0], self.planned_stock[0] = cards, turn.stock_count
        may_draw = self.may_draw and turn.stock_count > 0
        return follow(self.plan, view, node, takes, may_draw, self.values)


@inlined
def follow(
    plan: Plan, view: View, node: int, takes: Bitboard, may_draw: bool, values: Array
) -> Move:
    """Fill in the worth of each move, and give the best. A tie favours the last take."""
    routes, worth, best = plan.routes, plan.worth, DRAW
    values[DRAW] = worth[node, _DRAWING] if may_draw else 0
    for take in range(routes.first[node], routes.first[node + 1]):
        spot = int(np.int64(routes.spot[take]))
        if takes >> spot & 1:
            values[spot] = worth[routes.target[take], view.ranks[spot]]
            if values[spot] >= values[best]:
                best = spot
    return best


@helper
def make_plan(plan: Plan, view: View, start: int, stock: int, may_draw: bool) -> None:
    routes, worth = plan.routes, plan.worth
    total, count = _weigh_ranks(plan, view, stock), _list_nodes(plan, start)
    plan.work[0] += count
    store(worth, len(routes.tableau) - 1, filled(worth, _WIN))
    for index in range(count - 2, -1, -1):
        node = plan.nodes[index]
        taking = filled(worth, 0)
        for take in range(routes.first[node], routes.first[node + 1]):
            rank = np.uint8(view.ranks[routes.spot[take]])  # an unsigned index is quicker
            after = filled(worth, worth[routes.target[take], rank])
            taking = maximum(taking, after & load(plan.goes_on, rank))
        drawing = _worth_of_drawing(plan, taking, stock, total, filled(worth, 0))
        if may_draw:
            drawing = _worth_of_drawing(plan, taking, stock, total, drawing)
            store(worth, node, maximum(taking, drawing))
        else:
            store(worth, node, taking + where_above(filled(worth, 1), taking, drawing))


@inlined
def _weigh_ranks(plan: Plan, view: View, stock: int) -> int:
    """Fill in the weights, and give their sum."""
    count_to_come(view, stock, plan.weights)
    cards = total = 0
    for rank in range(CARD_RANKS):
        cards += plan.weights[rank]
    a_card = min(_A_CARD, _MOST_WEIGHT // max(cards, 1))
    for rank in range(CARD_RANKS):
        plan.weights[rank] = a_card * plan.weights[rank] + (rank != WILD_RANK)
        total += plan.weights[rank]
    return total


@inlined
def _list_nodes(plan: Plan, start: int) -> int:
    """List the nodes that `start` leads to, itself first and the empty tableau last."""
    routes, reached, count = plan.routes, plan.reached, 0
    if popcount(routes.tableau[start]) > _TRACED:
        gone = ~routes.tableau[start]
        for node in range(start, len(routes.tableau)):
            if not routes.tableau[np.uint64(node)] & gone:
                plan.nodes[count] = node
                count += 1
        return count
    reached[start >> 6] = 1 << (start & 63)
    for word in range(start >> 6, len(reached)):
        while reached[word]:
            node = 64 * word + lowest(reached[word])
            reached[word] = without_lowest(reached[word])
            plan.nodes[count] = node
            count += 1
            for take in range(routes.first[node], routes.first[node + 1]):
                target = np.int64(routes.target[take])
                reached[target >> 6] |= 1 << (target & 63)
    return count


@inlined
def _worth_of_drawing(plan: Plan, taking: Vec, stock: int, total: int, floor: Vec) -> Vec:
    """In every lane, that of drawing until a take worth more than `floor` comes up."""
    hits = where_above(taking, floor, load(plan.weights, 0))
    gain = lane_sum(times(hits, taking))
    return filled(plan.worth, stock * gain // (_HASTE * total + stock * lane_sum(hits)))
