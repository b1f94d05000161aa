"""The sweep: every line of play of 64 positions at once, with no branch that depends on a deal.

A take fixes the tableau and the waste card, and making it after fewer draws is never worse. So its
best reach (see `lanes.py`) is all that there is to know of it.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import MAX_SPOTS
from tripeaks_cli.solver.compiling import helper, inlined
from tripeaks_cli.solver.graph import Graph
from tripeaks_cli.solver.sweep.lanes import FEWEST_TURNS, ROW, TURNS, WASTE, Lanes
from tripeaks_cli.solver.vectors import (
    Vec,
    Vectors,
    clamped_minus,
    filled,
    load,
    maximum,
    minimum,
    registers,
    store,
    vector_array,
)

_UNROLLED_TURNS = 8


class Reaches(NamedTuple):
    slots: Vectors  # of the takes in flight
    nodes: Vectors  # [node]: the best of the takes into it, kept only to trace lines
    by_cards_left: Vectors  # the best of the nodes with so many cards

    @classmethod
    def blank(cls, graph: Graph) -> "Reaches":
        return cls(
            vector_array(graph.slots, np.uint8),
            vector_array(len(graph.tableau), np.uint8),
            vector_array(MAX_SPOTS + 1, np.uint8),
        )


@helper
def sweep(graph: Graph, lanes: Lanes, turns: int, reaches: Reaches, keep_nodes: bool) -> None:
    nothing = filled(reaches.slots, 0)
    for cards_left in range(MAX_SPOTS + 1):
        store(reaches.by_cards_left, cards_left, nothing)
    entry, entry_node = 0, lanes.entry_nodes[0]
    for node in range(len(graph.tableau)):
        arrivals = np.int64(graph.first_in[node + 1]) - graph.first_in[node]
        if node == entry_node:
            entering = load(lanes.entries, entry)
            here = _visit(graph, lanes, turns, reaches.slots, node, arrivals, entering)
            entry += 1
            entry_node = lanes.entry_nodes[entry]
        # The same call each time: given a constant, LLVM unrolls its loops, at twice the speed.
        elif arrivals == 6:
            here = _visit(graph, lanes, turns, reaches.slots, node, 6, nothing)
        elif arrivals == 5:
            here = _visit(graph, lanes, turns, reaches.slots, node, 5, nothing)
        elif arrivals == 7:
            here = _visit(graph, lanes, turns, reaches.slots, node, 7, nothing)
        elif arrivals == 4:
            here = _visit(graph, lanes, turns, reaches.slots, node, 4, nothing)
        elif arrivals == 3:
            here = _visit(graph, lanes, turns, reaches.slots, node, 3, nothing)
        else:
            here = _visit(graph, lanes, turns, reaches.slots, node, arrivals, nothing)
        left = graph.cards_left[node]
        store(reaches.by_cards_left, left, maximum(load(reaches.by_cards_left, left), here))
        if keep_nodes:
            store(reaches.nodes, node, here)


@inlined
def _visit(
    graph: Graph, lanes: Lanes, turns: int, slots: Vectors, node: int, arrivals: int, entering: Vec
) -> Vec:
    """Turn the reaches of the takes into `node` into those of the takes out of it."""
    arrived, last_taken = registers(slots), registers(lanes.entry_nodes)
    here = entering
    for arrival in range(arrivals):
        take = graph.first_in[node] + arrival
        reach = load(slots, graph.in_slot[take])
        store(arrived, arrival, reach)
        last_taken[arrival] = graph.in_spot[take]
        here = maximum(here, reach)
    stock = clamped_minus(here, filled(slots, 1))

    for take in range(graph.first_out[node], graph.first_out[node + 1]):
        card = graph.out_spot[take] * ROW
        reach = _reach_by_drawing(lanes.cards, card + TURNS, turns, stock)
        for arrival in range(arrivals):
            fits = load(lanes.cards, card + last_taken[arrival])
            reach = maximum(reach, load(arrived, arrival) & fits)
        reach = maximum(reach, entering & load(lanes.cards, card + WASTE))
        store(slots, graph.out_slot[take], reach)
    return here


@inlined
def _reach_by_drawing(cards: Vectors, first_turn: int, turns: int, stock: Vec) -> Vec:
    """The best of a card's turns that is still to come."""
    # A turn that is already past wraps round to more than the stock, and so comes to 0.
    wait = stock - load(cards, first_turn)
    # Two loops, as one of a constant length is unrolled.
    for turn in range(1, _UNROLLED_TURNS):
        if turn >= FEWEST_TURNS and turn == turns:
            break
        wait = minimum(wait, stock - load(cards, first_turn + turn))
    else:
        for turn in range(_UNROLLED_TURNS, turns):
            wait = minimum(wait, stock - load(cards, first_turn + turn))
    return clamped_minus(stock, wait)
