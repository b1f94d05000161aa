"""Finds the longest chain that any move list can make, for many deals of a swept game.

A chain can begin at any tableau where its first card can be taken after a draw, and reaching a
tableau in fewer draws is never worse. So one pass over the graph needs only two numbers for each
take: the fewest draws with which the take can be made, and the length of the longest chain that
can end with the take.

docs/internals/sweep.md describes the graph.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import MAX_SPOTS, MAX_STOCK, RANK_CODES
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, without_lowest
from tripeaks_cli.jit.kernel import inlined, kernel
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.solver.graph import Graph, graph_of
from tripeaks_cli.solver.interface import RuleArrays, Starts, rule_arrays

_NEVER = MAX_STOCK + 1  # stored in place of a number of draws if a take is impossible


class _Arrivals(NamedTuple):
    """The fewest draws and the longest chain of each take.

    In `by_slot`, the index is the take's storage slot (see `graph.py`). In `by_rank`, which merges
    the takes that lead to one node, the index is the rank of the card taken.
    """

    draws: Array  # the fewest draws with which the take can be made
    chain: Array  # the length of the longest chain that can end with the take

    @classmethod
    def blank(cls, size: int) -> "_Arrivals":
        return cls(np.zeros(size, np.uint8), np.zeros(size, np.uint8))


def chain_counts(variant: Variant, deals: Array) -> Array:
    """Return a histogram of chain lengths for each deal.

    Each take is measured by the length of the longest chain that can end with it, and element
    `[deal, n]` counts the takes that measure n. A take is an edge of the graph, so a card counts
    once for each tableau that it can be taken from.
    """
    graph = graph_of(variant.layout)
    counts = np.zeros((len(deals), MAX_SPOTS + 1), np.int64)
    by_slot = _Arrivals.blank(graph.slots)
    by_rank = _Arrivals.blank(RANK_CODES)
    next_fit = np.zeros((_NEVER + 1, RANK_CODES), np.uint8)
    starts = Starts.openings(variant, deals)
    _count_chains(graph, rule_arrays(variant), starts, next_fit, by_slot, by_rank, counts)
    return counts


def longest_of(counts: Array) -> Array:
    """Return each deal's longest chain, given the result of `chain_counts`."""
    lengths = np.where(counts > 0, np.arange(MAX_SPOTS + 1), 0)
    return np.asarray(lengths.max(axis=1))


@kernel
def _count_chains(
    graph: Graph,
    rules: RuleArrays,
    starts: Starts,
    next_fit: Array,
    by_slot: _Arrivals,
    by_rank: _Arrivals,
    counts: Array,
) -> None:
    for row in range(len(counts)):
        ranks = starts.ranks[row]
        _find_next_fits(rules, starts.stock[row], next_fit)
        for node in range(len(graph.tableau)):
            fewest, arrived_ranks = _gather(graph, node, ranks, by_slot, by_rank)
            if node == 0:  # no take leads to the full tableau, so use the first waste card
                waste = starts.waste[row]
                fewest = 0
                arrived_ranks = 1 << waste
                by_rank.draws[waste] = by_rank.chain[waste] = 0
            for take in range(graph.first_out[node], graph.first_out[node + 1]):
                rank = ranks[graph.out_spot[take]]
                draws = np.int64(next_fit[fewest, rank])
                chain_before = np.int64(0)
                fitting_ranks = rules.goes_on[rank] & arrived_ranks
                while fitting_ranks:
                    draws = min(draws, np.int64(by_rank.draws[lowest(fitting_ranks)]))
                    chain_before = max(chain_before, np.int64(by_rank.chain[lowest(fitting_ranks)]))
                    fitting_ranks = without_lowest(fitting_ranks)
                slot = graph.out_slot[take]
                by_slot.draws[slot] = draws
                by_slot.chain[slot] = chain_before + 1
                counts[row, chain_before + 1] += draws != _NEVER  # adds 0 or 1, to avoid a branch


@inlined
def _find_next_fits(rules: RuleArrays, stock: Array, next_fit: Array) -> None:
    """Fill `next_fit[draws, rank]` with the number of the next draw that lets `rank` be taken.

    `draws` is the number of draws already made. The value is _NEVER if there is no such card.
    """
    for draws in range(_NEVER, -1, -1):
        for rank in range(RANK_CODES):
            if draws >= len(stock):
                next_fit[draws, rank] = _NEVER
            elif rules.goes_on[rank] >> np.int64(stock[draws]) & 1:
                next_fit[draws, rank] = draws + 1
            else:
                next_fit[draws, rank] = next_fit[draws + 1, rank]


@inlined
def _gather(
    graph: Graph, node: int, ranks: Array, by_slot: _Arrivals, by_rank: _Arrivals
) -> tuple[int, int]:
    """Merge the takes that lead to `node` into `by_rank`.

    Return the fewest draws of any of them, and the bit set of their ranks.
    """
    fewest = _NEVER
    arrived_ranks = 0
    for take in range(graph.first_in[node], graph.first_in[node + 1]):
        draws, chain = by_slot.draws[graph.in_slot[take]], by_slot.chain[graph.in_slot[take]]
        if draws == _NEVER:
            continue
        rank = int(np.int64(ranks[graph.in_spot[take]]))
        if arrived_ranks >> rank & 1:
            draws, chain = min(draws, by_rank.draws[rank]), max(chain, by_rank.chain[rank])
        by_rank.draws[rank], by_rank.chain[rank] = draws, chain
        fewest = min(fewest, int(np.int64(draws)))
        arrived_ranks |= 1 << rank
    return fewest, arrived_ranks
