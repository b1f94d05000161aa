"""A layout compiled into the list of every bitboard it can reach, with the takes between them.

None of this depends on a deal or on the rules, so it is built once for each layout.
"""

import threading
from functools import cache
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.layouts import Layout
from tripeaks_cli.solver.bits import highest, lowest, popcount
from tripeaks_cli.solver.compiling import kernel
from tripeaks_cli.solver.vectors import REGISTERS, Array


class Graph(NamedTuple):
    """Nodes are bitboards, full first and empty last, and every take leads to a later node.

    The takes into node `t` are `first_in[t]` to `first_in[t + 1] - 1`; likewise those out of it.
    A take's *slot* holds its value from its source's turn to its target's, and is then reused.
    """

    tableau: Array
    cards_left: Array
    first_in: Array
    in_position: Array
    in_slot: Array
    in_source: Array
    first_out: Array
    out_position: Array
    out_slot: Array
    out_target: Array
    by_cards_left: Array  # the nodes, emptiest first
    first_with_left: Array  # where each count of cards starts in `by_cards_left`
    slots: int


_building = threading.Lock()


def graph_of(layout: Layout) -> Graph:
    with _building:
        return _build(layout)


def nodes_of(graph: Graph, tableaux: Array) -> Array:
    """The node of each bitboard."""
    nodes = np.zeros(len(tableaux), np.int64)
    for tableau in np.unique(tableaux[tableaux != graph.tableau[0]]):
        nodes[tableaux == tableau] = np.flatnonzero(graph.tableau == tableau)[0]
    return nodes


@cache
def _build(layout: Layout) -> Graph:
    # Any weights give a valid order, as a take lowers the sum. Weighing the cards from left to
    # right keeps neighbours close in the order, so that most slots are reused while still cached.
    weights = np.zeros(layout.size, np.int64)
    by_x = sorted(range(layout.size), key=lambda position: layout.spots[position][::-1])
    weights[by_x] = 1 << np.arange(layout.size, dtype=np.int64)

    tableau = keys = np.zeros(1, np.int64)
    for position, beneath in enumerate(layout.covers):
        # A card can still be there only if every card beneath it is.
        supported = (tableau & beneath) == beneath
        tableau = np.concatenate([tableau, tableau[supported] | (1 << position)])
        keys = np.concatenate([keys, keys[supported] + weights[position]])
    order = np.argsort(-keys)
    tableau, keys, nodes = tableau[order], keys[order], len(order)

    open_cards, cards_left = np.zeros(nodes, np.int64), np.zeros(nodes, np.uint8)
    first_in, first_out = np.zeros(nodes + 1, np.uint32), np.zeros(nodes + 1, np.uint32)
    covered_by, covers = np.array(layout.covered_by, np.int64), np.array(layout.covers, np.int64)
    _count_takes(tableau, covered_by, covers, open_cards, cards_left, first_in, first_out)
    if np.diff(first_in).max() > REGISTERS:
        raise ValueError(f"{layout.title} has more takes into one bitboard than the sweep holds")

    def per_take(dtype: type) -> Array:
        return np.empty(first_out[-1], dtype)

    graph = Graph(
        tableau,
        cards_left,
        first_in,
        in_position=per_take(np.uint8),
        in_slot=per_take(np.uint32),
        in_source=per_take(np.uint32),
        first_out=first_out,
        out_position=per_take(np.uint8),
        out_slot=per_take(np.uint32),
        out_target=per_take(np.uint32),
        by_cards_left=np.argsort(cards_left, kind="stable"),
        first_with_left=np.concatenate([[0], np.cumsum(np.bincount(cards_left))]),
        slots=0,
    )
    _link(graph, open_cards, keys, weights, np.zeros_like(weights), first_in.copy())
    slots = _assign_slots(graph, first_in.copy(), np.full(64, -1, np.int64), per_take(np.int32))
    return graph._replace(slots=slots)


@kernel
def _count_takes(
    tableau: Array,
    covered_by: Array,
    covers: Array,
    open_cards: Array,
    cards_left: Array,
    first_in: Array,
    first_out: Array,
) -> None:
    for node in range(len(tableau)):
        cards, takeable, returnable = tableau[node], 0, 0
        for position in range(len(covers)):
            takeable |= ((cards & covered_by[position]) == 0) << position
            returnable |= ((cards & covers[position]) == covers[position]) << position
        open_cards[node] = takeable & cards
        cards_left[node] = popcount(cards)
        first_out[node + 1] = first_out[node] + popcount(takeable & cards)
        first_in[node + 1] = first_in[node] + popcount(returnable & ~cards)


@kernel
def _link(
    graph: Graph, open_cards: Array, keys: Array, weights: Array, cursors: Array, next_in: Array
) -> None:
    take = 0
    for node in range(len(keys)):
        cards = open_cards[node]
        while cards:
            position = lowest(cards)
            cards &= cards - 1
            # The takes of one card reach their targets in order, so its cursor only moves on.
            target = cursors[position]
            while keys[target] != keys[node] - weights[position]:
                target += 1
            cursors[position] = target
            graph.out_position[take] = graph.in_position[next_in[target]] = position
            graph.out_target[take] = target
            graph.in_source[next_in[target]] = node
            next_in[target] += 1
            take += 1


@kernel
def _assign_slots(graph: Graph, next_in: Array, free: Array, next_free: Array) -> int:
    """Give each take a slot, and return how many there are.

    A node's outgoing takes may get the slots of its incoming ones: read those first. There is a
    stack of free slots for each lifetime, so that long waits do not scatter the busy slots.
    """
    slots = 0
    for node in range(len(graph.tableau)):
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            lifetime = highest(node - graph.in_source[take])
            next_free[graph.in_slot[take]] = free[lifetime]
            free[lifetime] = graph.in_slot[take]
        for take in range(graph.first_out[node], graph.first_out[node + 1]):
            target = graph.out_target[take]
            lifetime = highest(target - node)
            slot = free[lifetime]
            if slot < 0:
                slot = slots
                slots += 1
            else:
                free[lifetime] = next_free[slot]
            graph.out_slot[take] = graph.in_slot[next_in[target]] = slot
            next_in[target] += 1
    return slots
