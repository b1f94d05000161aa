"""The sweep: every line of play of 64 positions at once, with no branch that depends on a deal.

A take fixes the tableau and the waste card, and making it after fewer draws is never worse. So its
best reach (see `lanes.py`) is all that there is to know of it.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import MAX_SPOTS
from tripeaks_cli.solver.compiling import helper, inlined
from tripeaks_cli.solver.graph import Graph
from tripeaks_cli.solver.sweep.lanes import FEWEST_TURNS, TURNS, WASTE, Lanes
from tripeaks_cli.solver.vectors import (
    Vec,
    Vectors,
    clamped_minus,
    filled,
    load,
    maximum,
    minimum,
    moved_on,
    registers,
    store,
    vector_array,
)

_USUAL_TURNS = 8  # the most that one deck without wilds can have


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
    slots, nothing = reaches.slots, filled(reaches.slots, 0)
    for cards_left in range(MAX_SPOTS + 1):
        store(reaches.by_cards_left, cards_left, nothing)
    entry, entry_node = 0, lanes.entry_nodes[0]
    for node in range(len(graph.tableau)):
        arrivals = np.int64(graph.first_in[node + 1]) - graph.first_in[node]
        usual = arrivals if node != entry_node and turns <= _USUAL_TURNS else 0
        # The same call each time: given constants, LLVM unrolls its loops, at twice the speed.
        if usual == 6:
            here = _visit(graph, lanes, slots, node, 6, turns, _USUAL_TURNS, nothing)
        elif usual == 5:
            here = _visit(graph, lanes, slots, node, 5, turns, _USUAL_TURNS, nothing)
        elif usual == 7:
            here = _visit(graph, lanes, slots, node, 7, turns, _USUAL_TURNS, nothing)
        elif usual == 4:
            here = _visit(graph, lanes, slots, node, 4, turns, _USUAL_TURNS, nothing)
        elif usual == 3:
            here = _visit(graph, lanes, slots, node, 3, turns, _USUAL_TURNS, nothing)
        elif usual == 8:
            here = _visit(graph, lanes, slots, node, 8, turns, _USUAL_TURNS, nothing)
        else:
            entering = nothing
            if node == entry_node:
                entering = load(lanes.entries, entry)
                entry += 1
                entry_node = lanes.entry_nodes[entry]
            here = _visit(graph, lanes, slots, node, arrivals, turns, turns, entering)
        left = graph.cards_left[node]
        store(reaches.by_cards_left, left, maximum(load(reaches.by_cards_left, left), here))
        if keep_nodes:
            store(reaches.nodes, node, here)


@inlined
def _visit(
    graph: Graph,
    lanes: Lanes,
    slots: Vectors,
    node: int,
    arrivals: int,
    turns: int,
    most_turns: int,
    entering: Vec,
) -> Vec:
    """Turn the reaches of the takes into `node` into those of the takes out of it."""
    arrived, columns = registers(slots), registers(lanes.column_bytes)
    here = entering
    for arrival in range(arrivals):
        # Unsigned, so that numba adds no check for a negative index.
        take_in = np.uint64(graph.first_in[node]) + np.uint64(arrival)
        reach = load(slots, graph.in_slot[take_in])
        store(arrived, arrival, reach)
        columns[arrival] = lanes.column_bytes[graph.in_spot[take_in]]
        here = maximum(here, reach)
    stock = clamped_minus(here, filled(slots, 1))

    for take in range(graph.first_out[node], graph.first_out[node + 1]):
        card = moved_on(lanes.cards, lanes.row_bytes[graph.out_spot[take]])
        reach = _reach_by_drawing(card, stock, turns, most_turns)
        for arrival in range(arrivals):
            fits = load(moved_on(card, columns[arrival]), 0)
            reach = maximum(reach, load(arrived, arrival) & fits)
        store(slots, graph.out_slot[take], maximum(reach, entering & load(card, WASTE)))
    return here


@inlined
def _reach_by_drawing(card: Vectors, stock: Vec, turns: int, most_turns: int) -> Vec:
    """The best of a card's turns that is still to come."""
    # A turn that is already past wraps round to more than the stock, and so comes to 0.
    wait = stock - load(card, TURNS)
    for turn in range(1, most_turns):
        if turn >= FEWEST_TURNS and turn == turns:
            break
        wait = minimum(wait, stock - load(card, TURNS + turn))
    return clamped_minus(stock, wait)
