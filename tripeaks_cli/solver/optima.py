"""Exact best scores and longest chains, from another kind of pass over the graph."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, MAX_SPOTS, RANK_CODES, Move, rank_of
from tripeaks_cli.game.position import Position
from tripeaks_cli.jit.bits import lowest, popcount, without_lowest
from tripeaks_cli.jit.kernel import inlined, kernel
from tripeaks_cli.jit.memory import per_thread, replace_per_thread
from tripeaks_cli.jit.simd import (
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
from tripeaks_cli.options import Goal
from tripeaks_cli.solver.graph import Graph, count_cards, graph_of, nodes_of
from tripeaks_cli.solver.interface import rule_table, words

# --- The pass: the most *links* with which each tableau can be reached
#
# A take has as many links as there were takes before it in its chain. Under any scoring, lines to
# the same tableau in as many draws differ only by their links, so no points enter here.
#
# Lane p of a vector holds the most links after exactly p draws, or a negative number where there is
# no way. What a take adds depends on its chain, so it keeps a vector for each length of chain that
# it can extend. A longer stock takes a pass for each block of 32 counts of draws.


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


class LinkMemory(NamedTuple):
    lengths: Array  # [slot]: the bit set of the lengths of the chains that this take extends
    # A take's first vector is at its slot's own place, which keeps the graph's locality. Any
    # others are in places past those, handed out from a list of the free ones.
    pool: Vectors
    following: Array  # [place]: the same take's next vector, or the next free place
    arrived_lengths: Array  # [rank]: for the takes into one node, the chains that they end
    arrived: Vectors  # [rank * COUNTS + length]
    earlier: Array  # [node]: the most links in the blocks before this one

    @classmethod
    def blank(cls, graph: Graph, room: int) -> "LinkMemory":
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
    graph: Graph, memory: LinkMemory, block: Block, by_cards: Vectors, by_node: Vectors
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
def _enter(memory: LinkMemory, block: Block) -> Vec:
    """The start is an arrival of the waste card, with no links and no draws."""
    index = block.waste_rank * COUNTS + block.start_chain
    store(memory.arrived, index, filled(memory.pool, NO_WAY))
    memory.arrived[index, 0] = 0
    memory.arrived_lengths[block.waste_rank] = 1 << min(block.start_chain, MAX_SPOTS - 1)
    return load(memory.arrived, index)


@inlined
def _extend(memory: LinkMemory, free: np.uint32, slot: int, fresh: Vec, sources: int) -> np.uint32:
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
def _arrived(memory: LinkMemory, rank: int, length: int) -> Vec:
    """The links of the chains of that length that came to this node with that rank."""
    has_come = memory.arrived_lengths[rank] >> length & 1
    return load(memory.arrived, rank * COUNTS + length if has_come else _NO_SOURCE * COUNTS)


# --- From links to points


class Optima(NamedTuple):
    """Points still to be won, and the longest chain that ends now or later."""

    score: int
    winning_score: int | None  # None where no line clears the board
    chain: int


class Chain(NamedTuple):
    length: int
    node: int  # where it ends
    draws: int


class Links(NamedTuple):
    """The most links after each count of draws; negative where there is no way."""

    by_cards: Array  # [cards left, peaks left, draws]
    by_node: Array  # [block, node, lane], if kept. To join the blocks would take as much again.
    longest: Chain

    def at(self, node: int) -> Array:
        """[draws]"""
        return self.by_node[:, node].ravel()


def optima(start: Position) -> Optima:
    links = links_from(start)
    best = links.by_cards.max(axis=2)
    cards_left, peaks_left = np.nonzero(best >= 0)
    score = int(points(start, cards_left, peaks_left, best[cards_left, peaks_left]).max())
    winning = int(winning_points(start, links.by_cards[0, 0]).max())
    return Optima(max(score, winning), None if winning < 0 else winning, links.longest.length)


def points(start: Position, cards_left: Array, peaks_left: Array, links: Array) -> Array:
    """Of lines that end so, leaving out what a win adds; -1 where there is none."""
    scoring, peaks = start.variant.scoring, start.variant.layout.peaks
    to_come = range((peaks & ~start.tableau).bit_count(), peaks.bit_count())
    for_peaks = np.array([0, *accumulate(map(scoring.for_peak, to_come))])
    takes = start.cards_left - cards_left.astype(np.int64)
    peaks_taken = np.maximum(len(to_come) - peaks_left.astype(np.int64), 0)
    total = scoring.for_takes(takes, links.astype(np.int64)) + for_peaks[peaks_taken]
    return np.where(links >= 0, total, -1)


def winning_points(start: Position, links: Array) -> Array:
    """Of the best win after each count of draws, from the links at the empty tableau."""
    nothing, stock_left = np.zeros(len(links), np.int64), len(start.stock) - np.arange(len(links))
    # A game that is already won has had its bonus.
    bonus = start.variant.scoring.for_win(stock_left) if start.tableau else 0
    return np.where(links >= 0, points(start, nothing, nothing, links) + bonus, -1)


def links_from(start: Position, *, keep_nodes: bool = False) -> Links:
    graph = graph_of(start.variant.layout)
    blocks, nodes = _blocks(graph, start), len(graph.tableau) * keep_nodes
    by_node = vector_array(len(blocks) * nodes, np.int16).reshape(len(blocks), nodes, BLOCK)
    by_cards, longest = [], Chain(-1, 0, 0)
    for index, block in enumerate(blocks):
        by_cards.append(vector_array((start.cards_left + 1) * COUNTS, np.int16))
        by_cards[-1][:] = NO_WAY
        chain = _run(graph, block, by_cards[-1], by_node[index])
        if chain.length > longest.length:
            longest = chain._replace(draws=index * BLOCK + chain.draws)
    joined = np.hstack(by_cards).reshape(start.cards_left + 1, COUNTS, -1)
    peaks = start.variant.layout.peaks.bit_count()
    return Links(joined[:, : peaks + 1], by_node, longest)


def _blocks(graph: Graph, start: Position) -> list[Block]:
    variant, table = start.variant, rule_table(start.variant)
    stock = np.frombuffer(start.stock, np.uint8) >> 2
    count = len(stock) // BLOCK + 1
    open_gates = np.zeros((RANK_CODES, count * BLOCK), bool)
    open_gates[:, 1 : len(stock) + 1] = table.goes_on[:, None] >> stock & 1
    start_node = int(nodes_of(graph, words([start.tableau]))[0])
    blocks = []
    for index in range(count):
        gates = vector_array(RANK_CODES, np.int16)
        gates[:] = np.where(open_gates[:, index * BLOCK : (index + 1) * BLOCK], UNLIMITED, NO_WAY)
        blocks.append(
            Block(
                ranks=np.frombuffer(start.deal.tableau, np.uint8) >> 2,
                goes_on=table.goes_on,
                gates=gates,
                peaks=int(words([variant.layout.peaks])[0]),
                start_node=-1 if index else start_node,
                waste_rank=rank_of(start.waste),
                start_chain=start.chain,
                is_last=index == count - 1,
            )
        )
    return blocks


def _run(graph: Graph, block: Block, by_cards: Array, by_node: Array) -> Chain:
    """One pass. The room that it needs depends on the deal, so it may start again with more."""
    shape = ("optima", graph.slots, len(graph.tableau))
    memory = per_thread(shape, lambda: LinkMemory.blank(graph, 2 * graph.slots + 2 * COUNTS**2))
    earlier = memory.earlier.copy() if block.start_node < 0 else None
    while (chain := Chain(*count_links(graph, memory, block, by_cards, by_node)))[0] == OUT_OF_ROOM:
        memory = replace_per_thread(shape, LinkMemory.blank(graph, 2 * len(memory.pool)))
        if earlier is not None:
            memory.earlier[:] = earlier
    return chain


# --- The lines of play behind the optima


def optimal_line(start: Position, goal: Goal) -> list[Move] | None:
    """For the goals of score and chain. None if a win is wanted and there is none."""
    links = links_from(start, keep_nodes=True)
    tracer = _Tracer(start, links)
    if goal is Goal.CHAIN:
        return tracer.line(links.longest.node, links.longest.draws, links.longest.length)
    wins = winning_points(start, links.at(-1))
    if goal is Goal.SCORE:
        graph = tracer.graph
        peaks_left = count_cards(graph.tableau & words([start.variant.layout.peaks]))
        scores = points(start, graph.cards_left, peaks_left, links.by_node.max(axis=(0, 2)))
        if scores.max() > wins.max():
            node = int(scores.argmax())
            return tracer.line(node, int(links.at(node).argmax()))
    empty_tableau = len(tracer.graph.tableau) - 1
    return None if wins.max() < 0 else tracer.line(empty_tableau, int(wins.argmax()))


class _Tracer:
    """Goes back a chain at a time, through the most links of each node and count of draws."""

    def __init__(self, start: Position, links: Links) -> None:
        self.start, self.links = start, links
        self.graph = graph_of(start.variant.layout)
        self.start_node = int(nodes_of(self.graph, words([start.tableau]))[0])

    def line(self, node: int, draws: int, last_chain: int | None = None) -> list[Move]:
        """The best line to `node` in `draws` draws; or any that ends in a chain of `last_chain`."""
        line: list[Move] = []
        while node != self.start_node:
            carried = 0 if draws else self.start.chain
            for source, chain in self._chains(node, draws, [], set()):
                earlier = int(np.argmax(self.links.at(source)[:draws])) if draws else 0
                before = self.links.at(source)[earlier]
                if before < 0 or (not draws and source != self.start_node):
                    continue
                length = carried + len(chain)
                after = before + sum(range(carried, length))
                if length == last_chain if last_chain else after == self.links.at(node)[draws]:
                    break
            else:
                raise AssertionError("the links have no line behind them")
            line = [DRAW] * (draws - earlier) + chain + line
            node, draws, last_chain = source, earlier, None
        return line

    def _chains(
        self, node: int, draws: int, tail: list[Move], seen: set[tuple[int, int]]
    ) -> Iterator[tuple[int, list[Move]]]:
        """Chains on the card of that draw which go through `node` and then `tail`, with sources."""
        graph, fits, cards = self.graph, self.start.variant.fits, self.start.deal.tableau
        base = self.start.stock[draws - 1] if draws else self.start.waste
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            spot, source = int(graph.in_spot[take]), int(graph.in_source[take])
            rank = rank_of(cards[spot])
            if (source, rank) in seen or (tail and not fits[rank][rank_of(cards[tail[0]])]):
                continue
            seen.add((source, rank))
            if fits[rank_of(base)][rank]:
                yield source, [spot, *tail]
            if self.links.at(source)[draws] >= 0:
                yield from self._chains(source, draws, [spot, *tail], seen)
