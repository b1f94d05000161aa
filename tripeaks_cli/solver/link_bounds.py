"""Bounds on what can still happen after a take, with which `links.py` skips most move lists.

One backward pass over the graph finds three numbers for each node and each rank of the waste card:

    links      An upper bound on the links to come, if the waste card was a chain's first take.
    run        The most takes that can follow the waste card without a draw.
    deadline   The board can be cleared if and only if fewer draws than this have been made.

`links` ignores the stock, as if a new chain could begin on any card at any time. Each earlier take
in the waste card's chain adds one link to at most `run` later takes. So after a chain of `length`
takes, the links to come are at most `links + (length - 1) * run`.

The three numbers share a word of 32 bits, and a node's words for the 16 ranks fill one vector:

    | deadline, 8 bits | run, 8 bits | links, 16 bits |
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import RANK_CODES, rank_of
from tripeaks_cli.game.position import Position
from tripeaks_cli.jit.kernel import inlined, kernel
from tripeaks_cli.jit.memory import per_thread
from tripeaks_cli.jit.simd import (
    Array,
    Vectors,
    as_lanes_of,
    filled,
    load,
    maximum,
    store,
    vector_array,
)
from tripeaks_cli.solver.graph import Graph, graph_of, nodes_of, out_targets
from tripeaks_cli.solver.interface import rule_arrays, words

_RUN_SHIFT, _DEADLINE_SHIFT = 16, 24
_LINKS_BITS = (1 << _RUN_SHIFT) - 1


class GraphDeal(NamedTuple):
    """A position's cards, in the form that the passes over its graph read."""

    start_node: int
    start_chain: int  # the length of the chain that is under way
    waste_rank: int
    out_target: Array  # [take]: the node that it leads to, in the order of the `out_` arrays
    ranks: Array  # [spot]
    goes_on: Array  # [rank]: the bit set of the ranks that it goes on
    # [rank, d]: 1 if the rank goes on the card of draw d. Draw 0 stands for the start's waste card.
    fits_draw: Array

    @classmethod
    def of(cls, start: Position) -> "GraphDeal":
        layout = start.variant.layout
        graph = graph_of(layout)
        goes_on = rule_arrays(start.variant).goes_on
        drawn = np.frombuffer(bytes([start.waste]) + start.stock, np.uint8) >> 2
        return cls(
            start_node=int(nodes_of(graph, words([start.tableau]))[0]),
            start_chain=start.chain,
            waste_rank=rank_of(start.waste),
            out_target=out_targets(layout),
            ranks=np.frombuffer(start.deal.tableau, np.uint8) >> 2,
            goes_on=goes_on,
            fits_draw=goes_on[:, None] >> drawn & 1,
        )


class Bounds(NamedTuple):
    by_rank: Vectors  # [node, rank]: a word
    # [node]: the longest chain that begins here or later, if a chain could begin on any card
    longest_chain: Array

    @classmethod
    def blank(cls, nodes: int) -> "Bounds":
        return cls(vector_array(nodes, np.uint32), np.zeros(nodes, np.uint8))


@inlined
def _word(bounds: Bounds, node: int, rank: int) -> int:
    return int(np.int64(bounds.by_rank[node, rank]))


@inlined
def links_to_come(bounds: Bounds, node: int, rank: int, length: int) -> int:
    """Return an upper bound on the links after a chain of `length` takes that ends in `rank`."""
    return (_word(bounds, node, rank) & _LINKS_BITS) + (length - 1) * run(bounds, node, rank)


@inlined
def run(bounds: Bounds, node: int, rank: int) -> int:
    """Return the most takes that can follow a waste card of `rank` without a draw."""
    return _word(bounds, node, rank) >> _RUN_SHIFT & 255


@inlined
def deadline(bounds: Bounds, node: int, rank: int) -> int:
    """Return the fewest draws after which no win is possible, with `rank` on the waste."""
    return _word(bounds, node, rank) >> _DEADLINE_SHIFT


class _Masks(NamedTuple):
    """Row `rank` has all ones in the words of the ranks that it goes on, in two views."""

    halves: Vectors  # in lanes of 16 bits
    quarters: Vectors  # in lanes of 8 bits


def bounds_of(graph: Graph, deal: GraphDeal, reachable: Array) -> tuple[Bounds, int, bool]:
    """Return the bounds, an upper bound on the start's links, and whether the start can be won.

    The bounds cover the nodes from the start's on. The thread's next call overwrites them.
    `reachable` may be false for any node that no move list reaches, which saves the work there.
    """
    nodes = len(graph.tableau)
    bounds = per_thread(("link bounds", nodes), lambda: Bounds.blank(nodes))
    masks = vector_array(RANK_CODES, np.int32)
    masks[:] = -(deal.goes_on[:, None] >> np.arange(RANK_CODES) & 1)
    draws = np.arange(deal.fits_draw.shape[1])
    last_match = np.zeros((RANK_CODES, len(draws) + 1), np.uint8)
    last_match[:, 1:] = np.maximum.accumulate(deal.fits_draw * draws, axis=1)
    both = _Masks(masks.view(np.uint16), masks.view(np.uint8))
    most_links, start_deadline = _fill_bounds(graph, deal, reachable, both, last_match, bounds)
    return bounds, most_links, start_deadline > 0


@kernel
def _fill_bounds(
    graph: Graph,
    deal: GraphDeal,
    reachable: Array,
    masks: _Masks,
    last_match: Array,
    bounds: Bounds,
) -> tuple[int, int]:
    """Make the backward pass. Return the start's upper bound on links, and its deadline.

    `last_match[rank, d]` is the last draw before draw d whose card `rank` goes on, or 0 if none.
    """
    empty_tableau = len(graph.tableau) - 1
    by_rank = bounds.by_rank
    for node in range(empty_tableau, deal.start_node - 1, -1):
        # One maximum is right for the links of each word, and the other for its two bytes.
        by_halves, by_quarters = filled(masks.halves, 0), filled(masks.quarters, 0)
        new_links = longest_chain = 0
        new_deadline = deal.fits_draw.shape[1] if node == empty_tableau else 0
        first_take = graph.first_out[node]
        for take in range(first_take, graph.first_out[node + 1] if reachable[node] else first_take):
            target = deal.out_target[take]
            rank = deal.ranks[graph.out_spot[take]]
            word = _word(bounds, target, rank)
            takes = 1 + run(bounds, target, rank)
            # The take can begin a new chain after a draw, whatever the waste card is.
            new_links = max(new_links, word & _LINKS_BITS)
            new_deadline = max(new_deadline, last_match[rank, np.uint8(word >> _DEADLINE_SHIFT)])
            longest_chain = max(longest_chain, takes, bounds.longest_chain[target])
            # It can also follow a waste card that it goes on, which adds a link to each take.
            following = filled(by_rank, word + (1 << _RUN_SHIFT) + takes)
            following = as_lanes_of(masks.halves, following) & load(masks.halves, rank)
            by_halves = maximum(by_halves, following)
            by_quarters = maximum(by_quarters, as_lanes_of(masks.quarters, following))
        after_draw = filled(by_rank, new_deadline << _DEADLINE_SHIFT | new_links)
        by_halves = maximum(by_halves, as_lanes_of(masks.halves, after_draw))
        by_quarters = maximum(by_quarters, as_lanes_of(masks.quarters, after_draw))
        links = as_lanes_of(by_rank, by_halves) & filled(by_rank, _LINKS_BITS)
        store(
            by_rank,
            node,
            links + (as_lanes_of(by_rank, by_quarters) & filled(by_rank, ~_LINKS_BITS)),
        )
        bounds.longest_chain[node] = longest_chain
    most_links = links_to_come(bounds, deal.start_node, deal.waste_rank, max(deal.start_chain, 1))
    return most_links, deadline(bounds, deal.start_node, deal.waste_rank)
