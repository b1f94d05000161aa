"""The pass that finds, for one deal, the most *links* with which each tableau can be reached.

A take has as many links as there were takes before it in its chain. Under any scoring, lines to
the same tableau in as many draws differ only by their links, so no points enter here.

Lane p of a vector holds the most links after exactly p draws, or a negative number where there is
no way. What a take adds depends on its chain, so it keeps a vector for each length of chain that
it can extend. A longer stock takes a pass for each block of 32 counts of draws.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import MAX_SPOTS, RANK_CODES
from tripeaks_cli.solver.bits import lowest, popcount, without_lowest
from tripeaks_cli.solver.compiling import inlined, kernel
from tripeaks_cli.solver.graph import Graph
from tripeaks_cli.solver.vectors import (
    VECTOR_BYTES,
    Array,
    Vec,
    Vectors,
    best_before,
    filled,
    largest,
    load,
    maximum,
    minimum,
    not_negative,
    store,
    vector_array,
)

BLOCK = VECTOR_BYTES // 2
NO_WAY, UNLIMITED = -10_000, 10_000  # a game has 2,016 links at most
COUNTS = MAX_SPOTS + 1  # of cards, peaks or takes, from 0
OUT_OF_ROOM = -2
_NO_SOURCE = RANK_CODES  # a rank with which nothing ever arrives


class Block(NamedTuple):
    """One pass: a deal, and a block of its draws."""

    ranks: Array  # [spot]
    goes_on: Array  # [rank]: the bit set of the ranks that it goes on
    gates: Vectors  # [rank]: UNLIMITED in the lanes of the draws that it goes on, else NO_WAY
    peaks: int
    start_node: int  # -1 after the first block
    waste_rank: int
    start_chain: int
    is_last: bool


class Memory(NamedTuple):
    lengths: Array  # [slot]: the bit set of the lengths of the chains that this take extends
    # A take's first vector is at its slot's own place, which keeps the graph's locality. Any
    # others are in places past those, handed out from a list of the free ones.
    pool: Vectors
    following: Array  # [place]: the same take's next vector, or the next free place
    arrived_lengths: Array  # [rank]: for the takes into one node, the chains that they end
    arrived: Vectors  # [rank * COUNTS + length]
    earlier: Array  # [node]: the most links in the blocks before this one

    @classmethod
    def blank(cls, graph: Graph, room: int) -> "Memory":
        return cls(
            lengths=np.zeros(graph.slots, np.int64),
            pool=vector_array(room, np.int16),
            following=np.zeros(room, np.uint32),
            arrived_lengths=np.zeros(_NO_SOURCE + 1, np.int64),
            arrived=vector_array(_NO_SOURCE * COUNTS + 1, np.int16),
            earlier=np.zeros(len(graph.tableau), np.int16),
        )


@kernel
def count_links(
    graph: Graph, memory: Memory, block: Block, by_cards: Vectors, by_node: Vectors
) -> tuple[int, int, int]:
    """Fill `by_cards[cards left * COUNTS + peaks left]`, and `by_node` unless it is empty.

    Returns the longest chain, with the node and lane where it ends; or OUT_OF_ROOM.
    """
    no_place = len(memory.following) - 1  # ends the list of free places, and leads to itself
    for place in range(graph.slots, no_place + 1):
        memory.following[place] = min(place + 1, no_place)
    store(memory.arrived, _NO_SOURCE * COUNTS, filled(memory.pool, NO_WAY))
    free, longest = np.uint32(graph.slots), (-1, 0, 0)
    for node in range(len(graph.tableau)):
        here, ranks = filled(memory.pool, NO_WAY), 0
        if node == block.start_node:
            here, ranks = _enter(memory, block), 1 << block.waste_rank
            longest = (block.start_chain, node, 0)
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            slot = graph.in_slot[take]
            lengths = memory.lengths[slot]
            if not lengths:
                continue
            rank = block.ranks[graph.in_spot[take]]
            known = memory.arrived_lengths[rank] if ranks >> rank & 1 else 0
            ranks |= 1 << rank
            memory.arrived_lengths[rank] = known | lengths << 1
            place = last = slot
            while lengths:
                length, links = lowest(lengths) + 1, load(memory.pool, place)
                if length > longest[0]:
                    longest = (length, node, lowest(not_negative(links)))
                here = maximum(here, links)
                if known >> 1 >> length - 1 & 1:
                    links = maximum(links, load(memory.arrived, rank * COUNTS + length))
                store(memory.arrived, rank * COUNTS + length, links)
                lengths, last, place = without_lowest(lengths), place, memory.following[place]
            if last != slot:
                memory.following[last], free = free, memory.following[slot]
        if len(by_node):
            store(by_node, node, here)

        earlier = NO_WAY if block.start_node >= 0 else memory.earlier[node]
        if not block.is_last:
            memory.earlier[node] = max(earlier, largest(here))
        if not ranks and earlier < 0:
            for take in range(graph.first_out[node], graph.first_out[node + 1]):
                memory.lengths[graph.out_slot[take]] = 0
            continue
        kind = graph.cards_left[node] * COUNTS + popcount(graph.tableau[node] & block.peaks)
        store(by_cards, kind, maximum(load(by_cards, kind), here))
        after_a_draw = maximum(best_before(here), filled(memory.pool, earlier))
        for take in range(graph.first_out[node], graph.first_out[node + 1]):
            rank = block.ranks[graph.out_spot[take]]
            fresh = minimum(after_a_draw, load(block.gates, rank))
            free = _extend(memory, free, graph.out_slot[take], fresh, block.goes_on[rank] & ranks)
        if free == no_place:
            return OUT_OF_ROOM, 0, 0
    return longest


@inlined
def _enter(memory: Memory, block: Block) -> Vec:
    """The start is an arrival of the waste card, with no links and no draws."""
    index = block.waste_rank * COUNTS + block.start_chain
    store(memory.arrived, index, filled(memory.pool, NO_WAY))
    memory.arrived[index, 0] = 0
    memory.arrived_lengths[block.waste_rank] = 1 << min(block.start_chain, MAX_SPOTS - 1)
    return load(memory.arrived, index)


@inlined
def _extend(memory: Memory, free: np.uint32, slot: int, fresh: Vec, sources: int) -> np.uint32:
    """Write a take: it may begin a chain after a draw, or follow the arrivals of these ranks.

    Returns the first place that is still free.
    """
    # Without wilds there are two sources at most. Reading two every time spares many branches.
    one, rest = lowest(sources | 1 << _NO_SOURCE), without_lowest(sources)
    other, rest = lowest(rest | 1 << _NO_SOURCE), without_lowest(rest)
    lengths = memory.arrived_lengths[one] | memory.arrived_lengths[other]
    lengths, more = lengths | (not_negative(fresh) != 0), rest
    while more:
        lengths, more = lengths | memory.arrived_lengths[lowest(more)], without_lowest(more)
    memory.lengths[slot] = lengths
    if not lengths:
        return free
    memory.following[slot], place = free, np.uint32(slot)
    while lengths:
        length, more = lowest(lengths), rest
        links = maximum(_arrived(memory, one, length), _arrived(memory, other, length))
        while more:
            links = maximum(links, _arrived(memory, lowest(more), length))
            more = without_lowest(more)
        links = links + filled(memory.pool, length) if length else maximum(links, fresh)
        store(memory.pool, place, links)
        lengths, place = without_lowest(lengths), memory.following[place]
    return place


@inlined
def _arrived(memory: Memory, rank: int, length: int) -> Vec:
    """The links of the chains of that length that came to this node with that rank."""
    has_come = memory.arrived_lengths[rank] >> length & 1
    return load(memory.arrived, rank * COUNTS + length if has_come else _NO_SOURCE * COUNTS)
