"""The graph of a layout: its nodes are the tableaux that can occur, and its edges are the takes.

The graph does not depend on a deal or on the rules, so it is built once for each layout. See
docs/internals/sweep.md.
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

LEVEL_BLOCK = 12  # Much larger blocks are slower, because the processor stops prefetching.


class Graph(NamedTuple):
    """A directed acyclic graph of tableaux, in compressed sparse row form.

    The full tableau is the first node, the empty one is the last, and every take leads to a later
    node. Each take is listed twice. The takes into node `t` are at indices `first_in[t]` to
    `first_in[t + 1] - 1` of the `in_` arrays, and `first_out` indexes the `out_` arrays likewise.

    A pass over the graph computes a value for each take at its source node, and reads it at its
    target node. In between, the value is kept in the take's *slot*, which later takes then reuse.
    """

    tableau: Array  # [node]: a bitboard
    cards_left: Array  # [node]
    first_in: Array
    in_spot: Array  # the spot whose card is taken
    in_slot: Array
    in_source: Array  # the node that the take comes from
    first_out: Array
    out_spot: Array
    out_slot: Array
    slots: int  # the number of slots that a pass needs


def graph_of(layout: Layout) -> Graph:
    """Return the layout's graph. The caller must know that its tableaux fit in memory."""
    return shared(("graph", layout.covered_by), lambda: _build_graph(layout, slice(None)))


def thin_graph(layout: Layout, share: float) -> Graph:
    """Return the subgraph of the busiest nodes. `share` is the fraction of the nodes to keep.

    The busiest nodes are those with the most *traffic*, which is the number of paths from the full
    tableau to the empty one that pass through the node.
    """

    def build() -> Graph:
        whole = graph_of(layout)
        paths_to, paths_from = np.zeros((2, len(whole.tableau)))
        _count_paths(whole, paths_to, paths_from)
        traffic = paths_to * paths_from
        # Every path includes the first and last nodes, so they are always kept.
        return _build_graph(layout, traffic >= np.quantile(traffic, 1 - share))

    return shared(("graph", layout.covered_by, share), build)


def out_targets(layout: Layout) -> Array:
    """Return the node that each take leads to, in the order of the graph's `out_` arrays."""

    def build() -> Array:
        graph = graph_of(layout)
        targets = np.empty(len(graph.out_slot), np.uint32)
        _fill_targets(graph, np.empty(graph.slots, np.uint32), targets)
        return targets

    return shared(("targets", layout.covered_by), build)


@kernel
def _fill_targets(graph: Graph, by_slot: Array, targets: Array) -> None:
    """Pass each take's target back to its source, through the take's slot."""
    for node in range(len(graph.tableau) - 1, -1, -1):
        for take in range(graph.first_out[node], graph.first_out[node + 1]):
            targets[take] = by_slot[graph.out_slot[take]]
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            by_slot[graph.in_slot[take]] = node


def in_levels(graph: Graph) -> Array:
    """Return the nodes in another order in which every take leads forwards.

    In the graph's own order, most nodes must wait for the one before. Here each block of
    LEVEL_BLOCK nodes is sorted by its cards left, so the processor can work on several at once.
    """
    blocks = np.arange(len(graph.tableau)) // LEVEL_BLOCK
    return np.lexsort((~graph.cards_left, blocks)).astype(np.uint32)


def nodes_of(graph: Graph, tableaux: Array) -> Array:
    """Return the node of each bitboard in `tableaux`."""
    nodes = np.zeros(len(tableaux), np.int64)
    for tableau in set(tableaux[tableaux != graph.tableau[0]].tolist()):
        nodes[tableaux == tableau] = np.flatnonzero(graph.tableau == tableau)[0]
    return nodes


def _all_tableaux(layout: Layout, weights: Array) -> tuple[Array, Array]:
    """Return every tableau that can occur, and its key, in descending order of key.

    This starts from the empty tableau, and adds the spots in ascending order of weight. Each spot
    outweighs all the earlier ones together, so the tableaux that have it go before all the others.
    """
    tableaux, keys = np.zeros((2, 1), np.uint64)
    added = 0
    for spot in np.argsort(weights).tolist():
        # A card can be on the tableau only if every card that it buries is there too.
        beneath = layout.buries[spot] & added
        may_have = tableaux & beneath == beneath
        may_lack = tableaux & layout.buried_by[spot] == 0
        tableaux = np.concatenate([tableaux[may_have] | 1 << spot, tableaux[may_lack]])
        keys = np.concatenate([keys[may_have] + weights[spot], keys[may_lack]])
        added |= 1 << spot
    return tableaux.view(np.int64), keys


def _weights(layout: Layout) -> Array:
    """Return a different power of two for each spot, as its weight.

    A tableau's *key* is the total weight of its cards, and nodes are sorted by descending key. Any
    assignment of weights would give a valid order, since a take lowers the key. Here the weights
    rise from the leftmost spot to the rightmost. That keeps the source and target nodes of most
    takes close together in the order, so that most slots are reused while they are still in the
    CPU cache. Left and right are derived from which spots cover which, and not from the spots'
    coordinates, so that moving a spot on the screen changes no result.
    """
    x_of: dict[int, float] = {}
    open_so_far = 0

    def locate(spot: int) -> float:
        """Return a spot's place from left to right, called its x.

        Spots that nothing covers get 0, 1, 2 and so on, in the order in which they are visited.
        Any other spot gets the mean x of the spots that cover it.
        """
        nonlocal open_so_far
        if spot not in x_of:
            above = [locate(other) for other in spots_in(layout.covered_by[spot])]
            if above:
                x_of[spot] = fmean(above)
            else:
                x_of[spot] = open_so_far
                open_so_far += 1
        return x_of[spot]

    for peak in spots_in(layout.peaks):
        locate(peak)
    order = sorted(x_of, key=lambda s: (x_of[s], -layout.buried_by[s].bit_count(), s))
    weights: list[Bitboard] = [bitboard([order.index(spot)]) for spot in range(layout.size)]
    return np.array(weights, np.uint64)


def _build_graph(layout: Layout, kept: slice | Array) -> Graph:
    """Return the graph of the `kept` nodes, with every take that leads from one to another."""
    weights = _weights(layout)
    tableaux, keys = _all_tableaux(layout, weights)
    tableaux, keys = tableaux[kept], keys[kept]

    takeable = np.zeros(len(keys), np.int64)
    arrivals = np.zeros(len(keys), np.uint8)
    cursors = np.zeros(layout.size, np.int64)
    _find_takes(tableaux, keys, weights, words(layout.covered_by), cursors, takeable, arrivals)
    first_in = _running_total(arrivals)
    first_out = _running_total(count_cards(takeable))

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
    free = _FreeSlots(first=np.full(64, -1, np.int64), next_slot=per_take(np.int32))
    slots = _fill_takes(
        graph, takeable, keys, weights, np.zeros_like(cursors), first_in.copy(), free
    )
    return graph._replace(slots=slots)


def count_cards(bitboards: Array) -> Array:
    return np.bitwise_count(bitboards.view(np.uint64))


def _running_total(counts: Array) -> Array:
    totals = np.zeros(len(counts) + 1, np.uint32)
    np.cumsum(counts, dtype=np.uint32, out=totals[1:])
    return totals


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
    """Fill in each node's bitboard of `takeable` spots, and its count of `arrivals`.

    An arrival is a take into the node. A take counts only if it leads to one of `tableaux`. This
    matters for a thin graph, from which some tableaux are missing.
    """
    for node in range(len(keys)):
        cards = tableaux[node]
        open_cards = 0
        for spot in range(len(covered_by)):
            open_cards |= ((cards & covered_by[spot]) == 0) << spot
        open_cards &= cards
        while open_cards:
            spot = lowest(open_cards)
            open_cards = without_lowest(open_cards)
            # For a given spot, a later node always has a later target. So the search for the
            # target resumes from `cursors[spot]`, where the previous search stopped.
            target = cursors[spot]
            wanted = keys[node] - weights[spot]
            while keys[target] > wanted:
                target += 1
            cursors[spot] = target
            if keys[target] == wanted:
                takeable[node] |= 1 << spot
                arrivals[target] += 1


class _FreeSlots(NamedTuple):
    """The slots that are free for reuse, in a separate stack for each range of lifetimes.

    A take's lifetime is the number of nodes from its source to its target. Giving long-lived takes
    their own stacks lets the short-lived takes share a few slots, which stay in the CPU cache.
    """

    first: Array  # [floor(log2(lifetime))]: the slot on top of the stack, or -1
    next_slot: Array  # [slot]: the next slot on its stack


@kernel
def _fill_takes(
    graph: Graph,
    takeable: Array,
    keys: Array,
    weights: Array,
    cursors: Array,
    next_in: Array,
    free: _FreeSlots,
) -> int:
    """Fill in the graph's arrays of takes, and return how many slots the takes need.

    A node's outgoing takes may reuse the slots of its incoming takes. So a pass over the graph
    must read all of a node's incoming values before it writes an outgoing one.
    """
    slots = 0
    for node in range(len(keys)):
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            lifetime = highest(node - graph.in_source[take])
            free.next_slot[graph.in_slot[take]] = free.first[lifetime]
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
                free.first[lifetime] = free.next_slot[slot]
            arrival = next_in[target]
            next_in[target] += 1
            graph.out_spot[take] = graph.in_spot[arrival] = spot
            graph.out_slot[take] = graph.in_slot[arrival] = slot
            graph.in_source[arrival] = node
    return slots


@kernel
def _count_paths(graph: Graph, paths_to: Array, paths_from: Array) -> None:
    """Count the paths from the first node to each node, and from each node to the last."""
    nodes = len(graph.tableau)
    paths_to[0] = paths_from[nodes - 1] = 1
    for node in range(nodes):
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            paths_to[node] += paths_to[graph.in_source[take]]
    for node in range(nodes - 1, -1, -1):
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            paths_from[graph.in_source[take]] += paths_from[node]
