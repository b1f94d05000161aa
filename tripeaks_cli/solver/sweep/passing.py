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
from tripeaks_cli.solver.sweep.steps import HEAD_WORDS, TAKE_WORDS
from tripeaks_cli.solver.vectors import (
    Array,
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
def sweep(steps: Array, lanes: Lanes, turns: int, reaches: Reaches, keep_nodes: bool) -> None:
    cards, slots, nothing = lanes.cards, reaches.slots, filled(reaches.slots, 0)
    for cards_left in range(MAX_SPOTS + 1):
        store(reaches.by_cards_left, cards_left, nothing)
    at, entry, entry_node = 0, 0, lanes.entry_nodes[0]
    for node in range(len(reaches.nodes)):
        arrivals, left = _word(steps, at), _word(steps, at + 2)
        usual = arrivals if node != entry_node and turns <= _USUAL_TURNS else 0
        # The same call each time: given constants, LLVM unrolls its loops, at twice the speed.
        if usual == 6:
            here, at = _visit(steps, at, cards, slots, 6, turns, _USUAL_TURNS, nothing)
        elif usual == 5:
            here, at = _visit(steps, at, cards, slots, 5, turns, _USUAL_TURNS, nothing)
        elif usual == 7:
            here, at = _visit(steps, at, cards, slots, 7, turns, _USUAL_TURNS, nothing)
        elif usual == 4:
            here, at = _visit(steps, at, cards, slots, 4, turns, _USUAL_TURNS, nothing)
        elif usual == 3:
            here, at = _visit(steps, at, cards, slots, 3, turns, _USUAL_TURNS, nothing)
        elif usual == 8:
            here, at = _visit(steps, at, cards, slots, 8, turns, _USUAL_TURNS, nothing)
        else:
            entering = nothing
            if node == entry_node:
                entering = load(lanes.entries, entry)
                entry += 1
                entry_node = lanes.entry_nodes[entry]
            here, at = _visit(steps, at, cards, slots, arrivals, turns, turns, entering)
        store(reaches.by_cards_left, left, maximum(load(reaches.by_cards_left, left), here))
        if keep_nodes:
            store(reaches.nodes, node, here)


@inlined
def _word(steps: Array, at: int) -> int:
    # An unsigned index, so that numba adds no check for a negative one.
    return int(np.int64(steps[np.uint64(at)]))


@inlined
def _visit(
    steps: Array,
    at: int,
    cards: Vectors,
    slots: Vectors,
    arrivals: int,
    turns: int,
    most_turns: int,
    entering: Vec,
) -> tuple[Vec, int]:
    """Turn the reaches of the takes into a node into those of the takes out of it.

    Returns the node's own reach, and where the next node's steps begin.
    """
    arrived, columns = registers(slots), registers(steps)
    here, takes = entering, _word(steps, at + 1)
    at += HEAD_WORDS
    for arrival in range(arrivals):
        reach = load(moved_on(slots, _word(steps, at)), 0)
        store(arrived, arrival, reach)
        columns[arrival] = _word(steps, at + 1)
        here = maximum(here, reach)
        at += TAKE_WORDS
    stock = clamped_minus(here, filled(slots, 1))

    end = at + takes * TAKE_WORDS
    while at != end:
        card = moved_on(cards, _word(steps, at))
        reach = _reach_by_drawing(card, stock, turns, most_turns)
        for arrival in range(arrivals):
            fits = load(moved_on(card, columns[arrival]), 0)
            reach = maximum(reach, load(arrived, arrival) & fits)
        reach = maximum(reach, entering & load(card, WASTE))
        store(moved_on(slots, _word(steps, at + 1)), 0, reach)
        at += TAKE_WORDS
    return here, at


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
