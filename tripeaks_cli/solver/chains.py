"""The longest chain that any line makes, for many deals of a swept game.

A chain can begin wherever its first card can be taken after a draw, and to arrive in fewer draws
is never worse. So a take needs two numbers: its fewest draws, and the longest chain that it ends.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import MAX_SPOTS, MAX_STOCK, RANK_CODES
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, without_lowest
from tripeaks_cli.jit.kernel import inlined, kernel
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.solver.graph import Graph, graph_of
from tripeaks_cli.solver.interface import RuleTable, Starts, rule_table

_NEVER = MAX_STOCK + 1  # as a count of draws


class _Arrivals(NamedTuple):
    draws: Array
    chain: Array

    @classmethod
    def blank(cls, size: int) -> "_Arrivals":
        return cls(np.zeros(size, np.uint8), np.zeros(size, np.uint8))


def chain_counts(variant: Variant, deals: Array) -> Array:
    """`[deal, n]`: how many takes, each from its own tableau, end a chain of n and none longer."""
    graph, counts = graph_of(variant.layout), np.zeros((len(deals), MAX_SPOTS + 1), np.int64)
    by_slot, by_rank = _Arrivals.blank(graph.slots), _Arrivals.blank(RANK_CODES)
    turns = np.zeros((_NEVER + 1, RANK_CODES), np.uint8)
    starts = Starts.openings(variant, deals)
    _count_chains(graph, rule_table(variant), starts, turns, by_slot, by_rank, counts)
    return counts


def longest_of(counts: Array) -> Array:
    return np.asarray(((counts > 0) * np.arange(MAX_SPOTS + 1)).max(axis=1))


@kernel
def _count_chains(
    graph: Graph,
    table: RuleTable,
    starts: Starts,
    turns: Array,
    by_slot: _Arrivals,
    by_rank: _Arrivals,
    counts: Array,
) -> None:
    for row in range(len(counts)):
        cards = starts.ranks[row]
        _find_turns(table, starts.stock[row], turns)
        for node in range(len(graph.tableau)):
            fewest, arrived = _gather(graph, node, cards, by_slot, by_rank)
            if node == 0:
                waste = starts.waste[row]
                fewest, arrived = 0, 1 << waste
                by_rank.draws[waste] = by_rank.chain[waste] = 0
            for take in range(graph.first_out[node], graph.first_out[node + 1]):
                rank = cards[graph.out_spot[take]]
                draws, before = np.int64(turns[fewest, rank]), np.int64(0)
                sources = table.goes_on[rank] & arrived
                while sources:
                    draws = min(draws, np.int64(by_rank.draws[lowest(sources)]))
                    before = max(before, np.int64(by_rank.chain[lowest(sources)]))
                    sources = without_lowest(sources)
                slot = graph.out_slot[take]
                by_slot.draws[slot], by_slot.chain[slot] = draws, before + 1
                counts[row, before + 1] += draws != _NEVER


@inlined
def _find_turns(table: RuleTable, stock: Array, turns: Array) -> None:
    """`turns[draws, rank]`: the first later draw that the rank goes on."""
    for draws in range(_NEVER, -1, -1):
        for rank in range(RANK_CODES):
            if draws >= len(stock):
                turns[draws, rank] = _NEVER
            elif table.goes_on[rank] >> np.int64(stock[draws]) & 1:
                turns[draws, rank] = draws + 1
            else:
                turns[draws, rank] = turns[draws + 1, rank]


@inlined
def _gather(
    graph: Graph, node: int, cards: Array, by_slot: _Arrivals, by_rank: _Arrivals
) -> tuple[int, int]:
    """Merge the takes into a node by rank. Gives their fewest draws, and the bit set of ranks."""
    fewest, arrived = _NEVER, 0
    for take in range(graph.first_in[node], graph.first_in[node + 1]):
        draws, chain = by_slot.draws[graph.in_slot[take]], by_slot.chain[graph.in_slot[take]]
        if draws == _NEVER:
            continue
        rank = int(np.int64(cards[graph.in_spot[take]]))
        if arrived >> rank & 1:
            draws, chain = min(draws, by_rank.draws[rank]), max(chain, by_rank.chain[rank])
        by_rank.draws[rank], by_rank.chain[rank] = draws, chain
        fewest, arrived = min(fewest, int(np.int64(draws))), arrived | 1 << rank
    return fewest, arrived
