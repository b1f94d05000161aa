"""The expert where the whole tableau shows: it plans over every bitboard that can follow.

Only the order of the stock is unknown. The plan takes each draw as a fresh pick from the unseen
ranks, and makes a win worth less for every draw before it. One pass back from the empty tableau
then gives the worth of each bitboard under each waste rank.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.analysis.players.view import RANK_COUNT, Turn, View
from tripeaks_cli.game.cards import DECK_SIZE, DRAW
from tripeaks_cli.game.rules import Rules
from tripeaks_cli.solver.compiling import helper, inlined
from tripeaks_cli.solver.graph import Graph, graph_of
from tripeaks_cli.solver.vectors import (
    Array,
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
_LANES = 16
_DRAWING = _LANES - 1  # the spare lane, which no card goes on
# A plan for many cards is dear, and is kept until this many are gone; a small one, until a draw.
_SMALL, _KEPT_FOR = 20, 5
_NODE, _PLANNED_CARDS, _PLANNED_STOCK = range(3)


class Plan(NamedTuple):
    graph: Graph
    worth: Vectors  # [node]: a lane for each waste rank
    goes_on: Vectors  # [rank]: all ones in the lanes of the ranks that it goes on
    weights: Array
    notes: Array

    @classmethod
    def blank(cls, rules: Rules) -> "Plan":
        graph, goes_on = graph_of(rules.layout), vector_array(RANK_COUNT, np.int32)
        goes_on[0][:, :RANK_COUNT] = -np.array(rules.fits, np.int32).T
        worth = vector_array(len(graph.tableau), np.int32)
        return cls(graph, worth, goes_on, np.zeros(_LANES, np.int32), np.zeros(3, np.int64))


@inlined
def forget(plan: Plan) -> None:
    plan.notes[_NODE], plan.notes[_PLANNED_CARDS], plan.notes[_PLANNED_STOCK] = 0, DECK_SIZE, -1


@helper
def choose_by_plan(plan: Plan, view: View, turn: Turn, takes: int, may_draw: bool) -> int:
    """A position among `takes`, which is not empty, or DRAW."""
    graph, notes, worth = plan.graph, plan.notes, plan.worth[0]
    node = notes[_NODE]
    cards = graph.cards_left[node]
    due = cards <= _SMALL or cards <= notes[_PLANNED_CARDS] - _KEPT_FOR
    if due and turn.stock_count != notes[_PLANNED_STOCK]:
        _make_plan(plan, view, node, turn.stock_count, may_draw)
        notes[_PLANNED_CARDS], notes[_PLANNED_STOCK] = cards, turn.stock_count
    move, best = DRAW, worth[node, _DRAWING] if may_draw and turn.stock_count else 0
    for take in range(graph.first_out[node], graph.first_out[node + 1]):
        position, target = graph.out_position[take], graph.out_target[take]
        if takes >> position & 1 and worth[target, view.ranks[position]] >= best:
            move, best, notes[_NODE] = position, worth[target, view.ranks[position]], target
    return move


@inlined
def _make_plan(plan: Plan, view: View, start: int, stock: int, may_draw: bool) -> None:
    graph, worth, last = plan.graph, plan.worth, len(plan.graph.tableau) - 1
    for rank in range(RANK_COUNT):
        plan.weights[rank] = _A_CARD * view.unseen[rank] + 1
    store(worth, last, filled(worth, _WIN))
    for node in range(last - 1, start - 1, -1):
        if graph.tableau[node] & ~graph.tableau[start]:
            continue
        taking = filled(worth, 0)
        for take in range(graph.first_out[node], graph.first_out[node + 1]):
            rank = view.ranks[graph.out_position[take]]
            after = filled(worth, worth[0][graph.out_target[take], rank])
            taking = maximum(taking, after & load(plan.goes_on, rank))
        store(worth, node, taking)
        drawing = _worth_of_drawing(plan, node, stock, 0)
        if may_draw:
            drawing = _worth_of_drawing(plan, node, stock, drawing)
            store(worth, node, maximum(taking, filled(worth, drawing)))
        else:
            for lane in range(_LANES):
                worth[0][node, lane] = worth[0][node, lane] or drawing


@inlined
def _worth_of_drawing(plan: Plan, node: int, stock: int, floor: int) -> int:
    """Of drawing until a take worth more than `floor` comes up. `worth` holds the takes'."""
    gain = hits = total = np.int32(0)
    for lane in range(_LANES):
        taking, weight = plan.worth[0][node, lane], plan.weights[lane]
        hit = np.int32(weight if taking > floor else 0)
        gain, hits, total = np.int32(gain + hit * taking), np.int32(hits + hit), total + weight
    return int(stock * gain // (_HASTE * total + stock * hits))
