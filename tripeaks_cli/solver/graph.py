"""A layout compiled into the list of every tableau it can come to, with the takes between them.

None of this depends on a deal or on the rules, so it is built once for each layout.
"""

from statistics import fmean
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.layout import Bitboard, Layout, bitboard, spots_in
from tripeaks_cli.jit.bits import highest, lowest, popcount, without_lowest
from tripeaks_cli.jit.kernel import kernel
from tripeaks_cli.jit.memory import shared
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.solver.interface import words


class Graph(NamedTuple):
    """Nodes are tableaux, full first and empty last, and every take leads to a later node.

    The takes into node `t` are `first_in[t]` to `first_in[t + 1] - 1`; likewise those out of it.
    A take's *slot* holds its value from its source's turn to its target's, and is then reused.
    """

    tableau: Array
    cards_left: Array
    first_in: Array
    in_spot: Array
    in_slot: Array
    in_source: Array
    first_out: Array
    out_spot: Array
    out_slot: Array
    slots: int


def graph_of(layout: Layout) -> Graph:
    """Call this only for a layout whose tableaux are known to be few enough."""
    return shared(("graph", layout.covered_by), lambda: _linked(layout, _all_tableaux(layout)))


def thin_graph(layout: Layout, share: float) -> Graph:
    """That share of the nodes which most orders of taking pass through."""

    def build() -> Graph:
        whole = graph_of(layout)
        orders_to, orders_from = np.zeros((2, len(whole.tableau)))
        _count_orders(whole, orders_to, orders_from)
        traffic = orders_to * orders_from
        # The first and last nodes have all the traffic, so they are always kept.
        return _linked(layout, whole.tableau[traffic >= np.quantile(traffic, 1 - share)])

    return shared(("graph", layout.covered_by, share), build)


def nodes_of(graph: Graph, tableaux: Array) -> Array:
    """The node of each bitboard."""
    nodes = np.zeros(len(tableaux), np.int64)
    for tableau in set(tableaux[tableaux != graph.tableau[0]].tolist()):
        nodes[tableaux == tableau] = np.flatnonzero(graph.tableau == tableau)[0]
    return nodes


def _all_tableaux(layout: Layout) -> Array:
    tableaux, covers = np.zeros(1, np.int64), words(layout.covers)
    for spot in reversed(layout.open_first):
        # A card can still be there only if every card beneath it is.
        supported = tableaux[tableaux & covers[spot] == covers[spot]]
        tableaux = np.concatenate([tableaux, supported | words([1 << spot])])
    return tableaux


def _weights(layout: Layout) -> Array:
    """A power of two for each spot. Nodes go in falling order of their cards' total weight.

    Any weights would do, as a take lowers the total. Weighing from left to right keeps neighbours
    close in the order, so that most slots are reused while still cached. "Left" is worked out from
    what covers what, so that how a game is drawn changes no result.
    """
    across: dict[int, float] = {}
    open_so_far = 0

    def place(spot: int) -> float:
        nonlocal open_so_far
        if spot not in across:
            above = [place(other) for other in spots_in(layout.covered_by[spot])]
            across[spot] = fmean(above) if above else open_so_far
            open_so_far += not above
        return across[spot]

    for peak in spots_in(layout.peaks):
        place(peak)
    order = sorted(across, key=lambda s: (across[s], -layout.buried_by[s].bit_count(), s))
    weights: list[Bitboard] = [bitboard([order.index(spot)]) for spot in range(layout.size)]
    return np.array(weights, np.uint64)


def _linked(layout: Layout, tableaux: Array) -> Graph:
    """These tableaux, with every take that leads from one of them to another."""
    weights, keys = _weights(layout), np.zeros(len(tableaux), np.uint64)
    _weigh(tableaux, weights, keys)
    order = np.argsort(keys)[::-1]
    tableaux, keys = tableaux[order], keys[order]

    takeable, arrivals = np.zeros(len(keys), np.int64), np.zeros(len(keys), np.uint8)
    cursors = np.zeros(layout.size, np.int64)
    _find_takes(tableaux, keys, weights, words(layout.covered_by), cursors, takeable, arrivals)
    first_in, first_out = _running_total(arrivals), _running_total(count_cards(takeable))

    def per_take(dtype: type) -> Array:
        return np.empty(first_out[-1], dtype)

    graph = Graph(
        tableau=tableaux,
        cards_left=count_cards(tableaux),
        first_in=first_in,
        in_spot=per_take(np.uint8),
        in_slot=per_take(np.uint32),
        in_source=per_take(np.uint32),
        first_out=first_out,
        out_spot=per_take(np.uint8),
        out_slot=per_take(np.uint32),
        slots=0,
    )
    free = _FreeSlots(first=np.full(64, -1, np.int64), following=per_take(np.int32))
    slots = _link(graph, takeable, keys, weights, np.zeros_like(cursors), first_in.copy(), free)
    return graph._replace(slots=slots)


def count_cards(bitboards: Array) -> Array:
    return np.bitwise_count(bitboards.view(np.uint64))


def _running_total(counts: Array) -> Array:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)]).astype(np.uint32)


@kernel
def _weigh(tableaux: Array, weights: Array, keys: Array) -> None:
    for node in range(len(tableaux)):
        cards = tableaux[node]
        while cards:
            keys[node] += weights[lowest(cards)]
            cards = without_lowest(cards)


@kernel
def _find_takes(
    tableaux: Array,
    keys: Array,
    weights: Array,
    covered_by: Array,
    cursors: Array,
    takeable: Array,
    arrivals: Array,
) -> None:
    for node in range(len(keys)):
        cards, open_cards = tableaux[node], 0
        for spot in range(len(covered_by)):
            open_cards |= ((cards & covered_by[spot]) == 0) << spot
        open_cards &= cards
        while open_cards:
            spot = lowest(open_cards)
            open_cards = without_lowest(open_cards)
            # The takes of one card reach their targets in order, so its cursor only moves on.
            target, wanted = cursors[spot], keys[node] - weights[spot]
            while keys[target] > wanted:
                target += 1
            cursors[spot] = target
            if keys[target] == wanted:
                takeable[node] |= 1 << spot
                arrivals[target] += 1


class _FreeSlots(NamedTuple):
    """A stack for each lifetime, so that long waits do not scatter the busy slots."""

    first: Array  # [the logarithm of a lifetime]: a slot, or -1
    following: Array  # [slot]: the next on its stack


@kernel
def _link(
    graph: Graph,
    takeable: Array,
    keys: Array,
    weights: Array,
    cursors: Array,
    next_in: Array,
    free: _FreeSlots,
) -> int:
    """Fill in each take, and return how many slots they need.

    A node's outgoing takes may get the slots of its incoming ones: read those first.
    """
    slots = 0
    for node in range(len(keys)):
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            lifetime = highest(node - graph.in_source[take])
            free.following[graph.in_slot[take]] = free.first[lifetime]
            free.first[lifetime] = graph.in_slot[take]
        cards = takeable[node]
        for take in range(graph.first_out[node], graph.first_out[node] + popcount(cards)):
            spot = lowest(cards)
            cards = without_lowest(cards)
            target = cursors[spot]
            while keys[target] != keys[node] - weights[spot]:
                target += 1
            cursors[spot] = target
            lifetime = highest(target - node)
            slot = free.first[lifetime]
            if slot < 0:
                slot = slots
                slots += 1
            else:
                free.first[lifetime] = free.following[slot]
            arrival = next_in[target]
            next_in[target] += 1
            graph.out_spot[take] = graph.in_spot[arrival] = spot
            graph.out_slot[take] = graph.in_slot[arrival] = slot
            graph.in_source[arrival] = node
    return slots


@kernel
def _count_orders(graph: Graph, orders_to: Array, orders_from: Array) -> None:
    """In how many orders the cards can be taken up to each node, and from it on."""
    nodes = len(graph.tableau)
    orders_to[0] = orders_from[nodes - 1] = 1
    for node in range(nodes):
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            orders_to[node] += orders_to[graph.in_source[take]]
    for node in range(nodes - 1, -1, -1):
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            orders_from[graph.in_source[take]] += orders_from[node]
