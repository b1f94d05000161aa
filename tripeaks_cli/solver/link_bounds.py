"""Bounds on what can still happen after a take, with which `links.py` skips most move lists.

One backward pass over the graph finds three numbers for each node and each rank of the waste card:

    links      An upper bound on the links to come, if the waste card was a chain's first take.
    run        The most takes that can follow the waste card without a draw.
    deadline   The board can be cleared if and only if fewer draws than this have been made.

`links` ignores the stock, as if a new chain could begin on any card at any time. Each earlier take
in the waste card's chain adds one link to at most `run` later takes. So after a chain of `length`
takes, the links to come are at most `links + (length - 1) * run`.

These numbers of one node fill one vector, which is read both as 16-bit lanes and as 8-bit lanes:

    | links of ranks 0 to 15, 16 bits each | run of each rank, 8 bits | deadline of each, 8 bits |
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import RANK_CODES, rank_of
from tripeaks_cli.game.position import Position
from tripeaks_cli.jit.kernel import inlined, kernel
from tripeaks_cli.jit.memory import per_thread, shared
from tripeaks_cli.jit.simd import Array, Vec, Vectors, filled, load, maximum, store, vector_array
from tripeaks_cli.solver.graph import Graph, graph_of, nodes_of
from tripeaks_cli.solver.interface import rule_arrays, words

# The lanes of rank 0. `_LINKS` counts 16-bit lanes, and the other two count 8-bit lanes.
_LINKS = 0
_RUN = 2 * RANK_CODES
_DEADLINE = 3 * RANK_CODES
_EVERY_RANK = RANK_CODES  # an extra row of the masks, which selects the lanes of every rank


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
            out_target=shared(("targets", layout.covered_by), lambda: _out_targets(graph)),
            ranks=np.frombuffer(start.deal.tableau, np.uint8) >> 2,
            goes_on=goes_on,
            fits_draw=goes_on[:, None] >> drawn & 1,
        )


def _out_targets(graph: Graph) -> Array:
    out_target = np.empty(len(graph.out_slot), np.uint32)
    _fill_targets(graph, np.empty(graph.slots, np.uint32), out_target)
    return out_target


@kernel
def _fill_targets(graph: Graph, by_slot: Array, out_target: Array) -> None:
    """Pass each take's target back to its source, through the take's slot."""
    for node in range(len(graph.tableau) - 1, -1, -1):
        for take in range(graph.first_out[node], graph.first_out[node + 1]):
            out_target[take] = by_slot[graph.out_slot[take]]
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            by_slot[graph.in_slot[take]] = node


class Bounds(NamedTuple):
    wide: Vectors  # [node, 16-bit lane]
    narrow: Vectors  # [node, 8-bit lane]: the same memory as `wide`
    # [node]: the longest chain that begins here or later, if a chain could begin on any card
    longest_chain: Array

    @classmethod
    def blank(cls, nodes: int) -> "Bounds":
        wide = vector_array(nodes, np.int16)
        return cls(wide, wide.view(np.uint8), np.zeros(nodes, np.uint8))


@inlined
def links_to_come(bounds: Bounds, node: int, rank: int, length: int) -> int:
    """Return an upper bound on the links after a chain of `length` takes that ends in `rank`."""
    return int(bounds.wide[node, _LINKS + rank] + (length - 1) * run(bounds, node, rank))


@inlined
def run(bounds: Bounds, node: int, rank: int) -> int:
    """Return the most takes that can follow a waste card of `rank` without a draw."""
    return int(np.int64(bounds.narrow[node, _RUN + rank]))


@inlined
def deadline(bounds: Bounds, node: int, rank: int) -> int:
    """Return the fewest draws after which no win is possible, with `rank` on the waste."""
    return int(np.int64(bounds.narrow[node, _DEADLINE + rank]))


class _Masks(NamedTuple):
    """Row `rank` of each array has all ones in the lanes of the ranks that `rank` goes on."""

    links: Vectors
    run: Vectors
    deadline: Vectors


def bounds_of(graph: Graph, deal: GraphDeal) -> tuple[Bounds, int, bool]:
    """Return the bounds, an upper bound on the start's links, and whether the start can be won.

    The bounds cover the nodes from the start's on. The thread's next call overwrites them.
    """
    nodes = len(graph.tableau)
    bounds = per_thread(("link bounds", nodes), lambda: Bounds.blank(nodes))
    bit_sets = np.append(deal.goes_on, -1)  # -1 is the row `_EVERY_RANK`
    goes_on = bit_sets[:, None] >> np.arange(RANK_CODES) & 1

    def masks(first_lane: int, dtype: type) -> Vectors:
        vectors = vector_array(len(goes_on), dtype)
        vectors[:, first_lane : first_lane + RANK_CODES] = -goes_on
        return vectors

    draws = np.arange(deal.fits_draw.shape[1])
    last_match = np.zeros((RANK_CODES, len(draws) + 1), np.uint8)
    last_match[:, 1:] = np.maximum.accumulate(deal.fits_draw * draws, axis=1)
    all_masks = _Masks(masks(_LINKS, np.int16), masks(_RUN, np.uint8), masks(_DEADLINE, np.uint8))
    most_links, start_deadline = _fill_bounds(graph, deal, all_masks, last_match, bounds)
    return bounds, most_links, start_deadline > 0


@kernel
def _fill_bounds(
    graph: Graph, deal: GraphDeal, masks: _Masks, last_match: Array, bounds: Bounds
) -> tuple[int, int]:
    """Make the backward pass. Return the start's upper bound on links, and its deadline.

    `last_match[rank, d]` is the last draw before draw d whose card `rank` goes on, or 0 if none.
    """
    empty_tableau = len(graph.tableau) - 1
    for node in range(empty_tableau, deal.start_node - 1, -1):
        wide = filled(bounds.wide, 0)
        narrow = filled(bounds.narrow, 0)
        new_links = longest_chain = 0
        new_deadline = deal.fits_draw.shape[1] if node == empty_tableau else 0
        for take in range(graph.first_out[node], graph.first_out[node + 1]):
            target = deal.out_target[take]
            rank = deal.ranks[graph.out_spot[take]]
            takes = 1 + run(bounds, target, rank)
            links = links_to_come(bounds, target, rank, 1)
            draws = deadline(bounds, target, rank)
            # The take can begin a new chain after a draw, whatever the waste card is.
            new_links = max(new_links, links)
            new_deadline = max(new_deadline, last_match[rank, draws])
            longest_chain = max(longest_chain, takes, bounds.longest_chain[target])
            # It can also follow a waste card that it goes on, which adds a link to each take.
            wide = _raised(wide, masks.links, rank, links + takes)
            narrow = _raised(narrow, masks.run, rank, takes)
            narrow = _raised(narrow, masks.deadline, rank, draws)
        wide = _raised(wide, masks.links, _EVERY_RANK, new_links)
        narrow = _raised(narrow, masks.deadline, _EVERY_RANK, new_deadline)
        # Join the two vectors, each of which is 0 in the half that the other uses.
        store(bounds.narrow, node, narrow)
        store(bounds.wide, node, wide + load(bounds.wide, node))
        bounds.longest_chain[node] = longest_chain
    most_links = links_to_come(bounds, deal.start_node, deal.waste_rank, max(deal.start_chain, 1))
    return most_links, deadline(bounds, deal.start_node, deal.waste_rank)


@inlined
def _raised(vector: Vec, masks: Vectors, rank: int, value: int) -> Vec:
    """Return `vector`, with at least `value` in the lanes that `masks[rank]` selects."""
    return maximum(vector, filled(masks, value) & load(masks, rank))
