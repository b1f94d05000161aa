"""Exact best scores and longest chains of a swept game, by dynamic programming over its graph.

A take has one *link* for each earlier take in its chain, so a chain of four takes has
0 + 1 + 2 + 3 = 6 links. A move list's score depends only on the tableau at which it ends, its
number of draws and its total of links, and more links never score less. So it is enough to know
the most links with which each tableau can be reached after each number of draws.

The work has three stages, each with a section of this file:

1. Count links. `links_from` visits the nodes of the graph (the tableaux) in order, and finds the
   most links for each node and number of draws. It also finds the longest chain.
2. Convert links to points. `optima` applies the game's scoring, and takes the maximum.
3. Recover the moves, if they are wanted. `optimal_moves` walks back from the best node, one chain
   at a time.

See "Optima" in docs/internals/sweep.md.
"""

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
from tripeaks_cli.solver.interface import rule_arrays, words

# --- Stage 1: count links
#
# Links are kept in vectors of 32 signed 16-bit lanes. Lane d holds the most links of any move list
# that has drawn exactly d times before its last take. It is negative if there is no such list:
#
#     lane (draws)   0        1   2        3   ...  31
#     most links     NO_WAY   6   NO_WAY   10  ...  NO_WAY
#
# A longer stock is split into *blocks* of 32 draw counts, and each block gets its own pass over
# the graph.
#
# One vector for each take would not be enough, because a move list with fewer links but a longer
# current chain may end up with more links. So a take has a vector for each length of chain that it
# can extend, and a bit set says which lengths those are:
#
#     lengths[slot] = 0b1001    bit 0: the take can begin a chain    -> its first vector
#                               bit 3: it can follow a chain of 3    -> its second vector
#
# The pass does three things at each node:
#
#     gather   The takes that lead to the node are its *arrivals*. Merge those that have the same
#              rank and chain length, since nothing else about an arrival affects what can follow.
#     record   Keep the best of all arrivals as the node's result.
#     extend   Work out the vectors of each take out of the node. The take either continues the
#              chain of an arrival that it fits, or begins a new chain after one or more draws.


BLOCK = VECTOR_BYTES // 2  # the number of draw counts that one pass covers
NO_WAY = -10_000  # stays negative when links are added, since no move list has over 2,016 links
UNLIMITED = 10_000  # more than any total of links
COUNTS = MAX_SPOTS + 1  # the number of values that a count of cards, peaks or takes can have
OUT_OF_ROOM = -2  # returned in place of a chain length when the pool of vectors is full
_DUMMY_RANK = RANK_CODES  # no card has this rank, so its vector is always NO_WAY


class Block(NamedTuple):
    """The input of one pass: a position, and one block of its draw counts."""

    ranks: Array  # [spot]
    goes_on: Array  # [rank]: the bit set of the ranks that it goes on
    # [rank]: UNLIMITED in lane d if the rank goes on the card of draw d, and otherwise NO_WAY
    draw_masks: Vectors
    peaks: int  # a bitboard
    start_node: int  # -1 in every block but the first
    waste_rank: int
    start_chain: int  # the length of the chain that is under way at the start
    is_last: bool


class LinkMemory(NamedTuple):
    """The working memory of a pass.

    The vectors of a take form a linked list in `pool`, shortest chain first. The first vector is
    at the index of the take's slot, which keeps the cache locality of the graph's slots. Any
    others come from a free list, which holds the indices past the last slot.
    """

    lengths: Array  # [slot]: the bit set of the chain lengths that the take can extend
    pool: Vectors
    next_index: Array  # [index in the pool]: the next vector of the same take, or of the free list
    # The arrivals at the current node. Here a length includes the arriving take.
    arrived_lengths: Array  # [rank]: the bit set of the lengths of chains that end in that rank
    arrived: Vectors  # [rank * COUNTS + length]
    earlier: Array  # [node]: the most links in any earlier block

    @classmethod
    def blank(cls, graph: Graph, pool_size: int) -> "LinkMemory":
        return cls(
            lengths=np.zeros(graph.slots, np.int64),
            pool=vector_array(pool_size, np.int16),
            next_index=np.zeros(pool_size, np.uint32),
            arrived_lengths=np.zeros(_DUMMY_RANK + 1, np.int64),
            arrived=vector_array(_DUMMY_RANK * COUNTS + 1, np.int16),
            earlier=np.zeros(len(graph.tableau), np.int16),
        )


class Chain(NamedTuple):
    length: int
    node: int  # where the chain ends
    draws: int  # the number of draws before it


class Links(NamedTuple):
    """The most links after each number of draws. It is negative where no move list exists."""

    by_cards: Array  # [cards left, peaks left, draws]
    # [block, node, lane], or empty if it was not asked for. The blocks stay apart because joining
    # them would double the memory.
    by_node: Array
    longest: Chain

    def at(self, node: int) -> Array:
        """Return the most links at `node`, indexed by the number of draws."""
        return self.by_node[:, node].ravel()


def links_from(start: Position, *, keep_nodes: bool = False) -> Links:
    """Count the links that can still be made from `start`. `keep_nodes` fills `Links.by_node`."""
    graph = graph_of(start.variant.layout)
    blocks = _blocks(graph, start)
    nodes = len(graph.tableau) if keep_nodes else 0
    by_node = vector_array(len(blocks) * nodes, np.int16).reshape(len(blocks), nodes, BLOCK)
    by_cards_of_blocks = []
    longest = Chain(length=-1, node=0, draws=0)
    for index, block in enumerate(blocks):
        by_cards = vector_array((start.cards_left + 1) * COUNTS, np.int16)
        by_cards[:] = NO_WAY
        chain = _run_pass(graph, block, by_cards, by_node[index])
        by_cards_of_blocks.append(by_cards)
        if chain.length > longest.length:
            longest = chain._replace(draws=index * BLOCK + chain.draws)
    joined = np.hstack(by_cards_of_blocks).reshape(start.cards_left + 1, COUNTS, -1)
    peaks = start.variant.layout.peaks.bit_count()
    return Links(joined[:, : peaks + 1], by_node, longest)


def _blocks(graph: Graph, start: Position) -> list[Block]:
    """Split the draw counts, from 0 to the whole stock, into blocks."""
    variant = start.variant
    rules = rule_arrays(variant)
    stock = np.frombuffer(start.stock, np.uint8) >> 2
    count = len(stock) // BLOCK + 1
    fits_draw = np.zeros((RANK_CODES, count * BLOCK), bool)  # [rank, draws]
    fits_draw[:, 1 : len(stock) + 1] = rules.goes_on[:, None] >> stock & 1
    start_node = int(nodes_of(graph, words([start.tableau]))[0])
    blocks = []
    for index in range(count):
        masks = vector_array(RANK_CODES, np.int16)
        masks[:] = np.where(fits_draw[:, index * BLOCK : (index + 1) * BLOCK], UNLIMITED, NO_WAY)
        blocks.append(
            Block(
                ranks=np.frombuffer(start.deal.tableau, np.uint8) >> 2,
                goes_on=rules.goes_on,
                draw_masks=masks,
                peaks=int(words([variant.layout.peaks])[0]),
                start_node=start_node if index == 0 else -1,
                waste_rank=rank_of(start.waste),
                start_chain=start.chain,
                is_last=index == count - 1,
            )
        )
    return blocks


def _run_pass(graph: Graph, block: Block, by_cards: Array, by_node: Array) -> Chain:
    """Run `count_links` for one block, and return the block's longest chain.

    The number of vectors needed depends on the deal. If the pool runs out, the pass starts again
    with a pool of twice the size.
    """
    key = ("optima", graph.slots, len(graph.tableau))
    memory = per_thread(key, lambda: LinkMemory.blank(graph, 2 * graph.slots + 2 * COUNTS**2))
    # A pass overwrites `memory.earlier`, so keep a copy in case the pass has to start again.
    earlier = memory.earlier.copy() if block.start_node < 0 else None
    while True:
        chain = Chain(*count_links(graph, memory, block, by_cards, by_node))
        if chain.length != OUT_OF_ROOM:
            return chain
        memory = replace_per_thread(key, LinkMemory.blank(graph, 2 * len(memory.pool)))
        if earlier is not None:
            memory.earlier[:] = earlier


@kernel
def count_links(
    graph: Graph, memory: LinkMemory, block: Block, by_cards: Vectors, by_node: Vectors
) -> tuple[int, int, int]:
    """Make one pass, and fill `by_cards[cards left * COUNTS + peaks left]`.

    Also fill `by_node`, unless that array has a length of 0.

    Return the length of the longest chain, and the node and the lane where it ends. The length is
    OUT_OF_ROOM if the pool was too small.
    """
    pool_end = len(memory.next_index) - 1  # the free list's last index; it points to itself
    for index in range(graph.slots, pool_end + 1):
        memory.next_index[index] = min(index + 1, pool_end)
    free = np.uint32(graph.slots)  # the head of the free list
    store(memory.arrived, _DUMMY_RANK * COUNTS, filled(memory.pool, NO_WAY))
    longest, longest_node, longest_lane = -1, 0, 0

    for node in range(len(graph.tableau)):
        # Gather the arrivals.
        best = filled(memory.pool, NO_WAY)
        arrived_ranks = 0  # a bit set; `memory` holds stale arrivals for any other rank
        if node == block.start_node:
            best = _add_start(memory, block)
            arrived_ranks = 1 << block.waste_rank
            longest, longest_node, longest_lane = block.start_chain, node, 0
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            slot = graph.in_slot[take]
            lengths = memory.lengths[slot]
            if not lengths:
                continue
            rank = block.ranks[graph.in_spot[take]]
            known = memory.arrived_lengths[rank] if arrived_ranks >> rank & 1 else 0
            arrived_ranks |= 1 << rank
            memory.arrived_lengths[rank] = known | lengths << 1  # the take adds one to each length
            index = last = slot
            while lengths:
                length = lowest(lengths) + 1
                links = load(memory.pool, index)
                if length > longest:
                    longest, longest_node, longest_lane = length, node, lowest(not_negative(links))
                best = maximum(best, links)
                # Test bit `length` in two shifts, since a single shift by 64 is undefined.
                if (known >> 1) >> (length - 1) & 1:
                    links = maximum(links, load(memory.arrived, rank * COUNTS + length))
                store(memory.arrived, rank * COUNTS + length, links)
                lengths = without_lowest(lengths)
                last = index
                index = memory.next_index[index]
            if last != slot:  # return the take's extra vectors to the free list
                memory.next_index[last] = free
                free = memory.next_index[slot]

        # Record the node's result.
        if len(by_node):
            store(by_node, node, best)
        earlier = NO_WAY if block.start_node >= 0 else memory.earlier[node]
        if not block.is_last:
            memory.earlier[node] = max(earlier, largest(best))
        if not arrived_ranks and earlier < 0:  # no move list reaches this node, so none leaves it
            for take in range(graph.first_out[node], graph.first_out[node + 1]):
                memory.lengths[graph.out_slot[take]] = 0
            continue
        group = graph.cards_left[node] * COUNTS + popcount(graph.tableau[node] & block.peaks)
        store(by_cards, group, maximum(load(by_cards, group), best))

        # Extend to the takes out of the node. A chain that begins on the card of draw d can follow
        # any move list that came here in fewer than d draws, in this block or an earlier one.
        after_drawing = maximum(best_before(best), filled(memory.pool, earlier))
        for take in range(graph.first_out[node], graph.first_out[node + 1]):
            rank = block.ranks[graph.out_spot[take]]
            new_chain = minimum(after_drawing, load(block.draw_masks, rank))
            fitting_ranks = block.goes_on[rank] & arrived_ranks
            free = _extend(memory, free, graph.out_slot[take], new_chain, fitting_ranks)
        if free == pool_end:
            return OUT_OF_ROOM, 0, 0
    return longest, longest_node, longest_lane


@inlined
def _add_start(memory: LinkMemory, block: Block) -> Vec:
    """Add the waste card as an arrival with no links and no draws, and return its vector."""
    index = block.waste_rank * COUNTS + block.start_chain
    store(memory.arrived, index, filled(memory.pool, NO_WAY))
    memory.arrived[index, 0] = 0
    memory.arrived_lengths[block.waste_rank] = 1 << min(block.start_chain, MAX_SPOTS - 1)
    return load(memory.arrived, index)


@inlined
def _extend(
    memory: LinkMemory, free: np.uint32, slot: int, new_chain: Vec, fitting_ranks: int
) -> np.uint32:
    """Write the vectors of the take in `slot`, and return the new head of the free list.

    `new_chain` holds the most links so far, for the case in which the take begins a chain after a
    draw. `fitting_ranks` is the bit set of the arrivals' ranks that the card being taken goes on.
    """
    # Without wilds, a card goes on at most two ranks. Always reading two, with the dummy rank for
    # any that is missing, avoids many branches. The loops over `other_ranks` seldom run.
    first_rank = lowest(fitting_ranks | 1 << _DUMMY_RANK)
    other_ranks = without_lowest(fitting_ranks)
    second_rank = lowest(other_ranks | 1 << _DUMMY_RANK)
    other_ranks = without_lowest(other_ranks)

    lengths = memory.arrived_lengths[first_rank] | memory.arrived_lengths[second_rank]
    lengths |= not_negative(new_chain) != 0  # bit 0: the take can begin a chain
    ranks = other_ranks
    while ranks:
        lengths |= memory.arrived_lengths[lowest(ranks)]
        ranks = without_lowest(ranks)
    memory.lengths[slot] = lengths
    if not lengths:
        return free

    memory.next_index[slot] = free  # so that any further vectors come off the free list
    index = np.uint32(slot)
    while lengths:
        length = lowest(lengths)
        links = maximum(_arrived(memory, first_rank, length), _arrived(memory, second_rank, length))
        ranks = other_ranks
        while ranks:
            links = maximum(links, _arrived(memory, lowest(ranks), length))
            ranks = without_lowest(ranks)
        # A take that follows `length` others adds that many links.
        links = links + filled(memory.pool, length) if length else maximum(links, new_chain)
        store(memory.pool, index, links)
        lengths = without_lowest(lengths)
        index = memory.next_index[index]
    return index


@inlined
def _arrived(memory: LinkMemory, rank: int, length: int) -> Vec:
    """Return the vector of the arrivals with this rank and chain length, or NO_WAY if none."""
    has_arrived = memory.arrived_lengths[rank] >> length & 1
    return load(memory.arrived, rank * COUNTS + length if has_arrived else _DUMMY_RANK * COUNTS)


# --- Stage 2: convert links to points


class Optima(NamedTuple):
    """The most points that can still be won from a position, and the longest possible chain.

    The chain that is under way in the position counts, but chains that have already ended do not.
    """

    score: int
    winning_score: int | None  # None if no move list clears the board
    chain: int


def optima(start: Position) -> Optima:
    links = links_from(start)
    most_links = links.by_cards.max(axis=2)  # only a win's bonus depends on the draws
    cards_left, peaks_left = np.nonzero(most_links >= 0)
    score = int(points(start, cards_left, peaks_left, most_links[cards_left, peaks_left]).max())
    winning = int(winning_points(start, links.by_cards[0, 0]).max())
    return Optima(max(score, winning), None if winning < 0 else winning, links.longest.length)


def points(start: Position, cards_left: Array, peaks_left: Array, links: Array) -> Array:
    """Return the points earned from `start` to each ending, without the bonus for a win.

    An ending is a position at which play stops, and the three arrays have an element for each one.
    The result is -1 where `links` is negative.
    """
    scoring = start.variant.scoring
    peaks = start.variant.layout.peaks
    peaks_to_come = range((peaks & ~start.tableau).bit_count(), peaks.bit_count())
    for_peaks = np.array([0, *accumulate(map(scoring.for_peak, peaks_to_come))])  # [peaks taken]
    takes = start.cards_left - cards_left.astype(np.int64)
    peaks_taken = np.maximum(len(peaks_to_come) - peaks_left.astype(np.int64), 0)
    total = scoring.for_takes(takes, links.astype(np.int64)) + for_peaks[peaks_taken]
    return np.where(links >= 0, total, -1)


def winning_points(start: Position, links: Array) -> Array:
    """Return the points of the best win after each number of draws, or -1 where there is no win.

    `links` holds the most links at the empty tableau, indexed by the number of draws.
    """
    none_left = np.zeros(len(links), np.int64)
    stock_left = len(start.stock) - np.arange(len(links))
    # A game that is already won has had its bonus.
    bonus = start.variant.scoring.for_win(stock_left) if start.tableau else 0
    return np.where(links >= 0, points(start, none_left, none_left, links) + bonus, -1)


# --- Stage 3: recover the moves


def optimal_moves(start: Position, goal: Goal) -> list[Move] | None:
    """Return a move list with the best score, the best winning score or the longest chain.

    Return None if `goal` asks for a win and there is none.
    """
    links = links_from(start, keep_nodes=True)
    tracer = _Tracer(start, links)
    graph = tracer.graph
    if goal is Goal.CHAIN:
        return tracer.moves_to(links.longest.node, links.longest.draws, links.longest.length)
    empty_tableau = len(graph.tableau) - 1
    wins = winning_points(start, links.at(empty_tableau))
    if goal is Goal.SCORE:
        peaks_left = count_cards(graph.tableau & words([start.variant.layout.peaks]))
        scores = points(start, graph.cards_left, peaks_left, links.by_node.max(axis=(0, 2)))
        if scores.max() > wins.max():
            node = int(scores.argmax())
            return tracer.moves_to(node, int(links.at(node).argmax()))
    if wins.max() < 0:
        return None
    return tracer.moves_to(empty_tableau, int(wins.argmax()))


class _Tracer:
    """Rebuilds a move list from `Links.by_node`, last chain first.

    The pass stores no parent pointers. So the tracer tries the chains that can end at a node until
    it finds one that accounts for the node's links, and then repeats from where that chain began.
    """

    def __init__(self, start: Position, links: Links) -> None:
        self.start = start
        self.links = links
        self.graph = graph_of(start.variant.layout)
        self.start_node = int(nodes_of(self.graph, words([start.tableau]))[0])

    def moves_to(self, node: int, draws: int, last_length: int | None = None) -> list[Move]:
        """Return the move list with the most links that reaches `node` in `draws` draws.

        If `last_length` is given, return one that ends in a chain of that length instead.
        """
        moves: list[Move] = []
        while node != self.start_node:
            chain, node, earlier_draws = self._last_chain(node, draws, last_length)
            moves = [DRAW] * (draws - earlier_draws) + chain + moves
            draws = earlier_draws
            last_length = None
        return moves

    def _last_chain(
        self, node: int, draws: int, wanted_length: int | None
    ) -> tuple[list[Move], int, int]:
        """Return the last chain of the move list that `moves_to` wants.

        Also return the node at which that chain begins, and the draws made to reach that node.
        """
        carried = 0 if draws else self.start.chain  # with no draw, the start's chain continues
        for origin, chain in self._chains(node, draws, [], set()):
            if not draws and origin != self.start_node:
                continue
            earlier_draws = int(np.argmax(self.links.at(origin)[:draws])) if draws else 0
            links_before = self.links.at(origin)[earlier_draws]
            if links_before < 0:
                continue
            length = carried + len(chain)
            if wanted_length:
                found = length == wanted_length
            else:
                found = links_before + sum(range(carried, length)) == self.links.at(node)[draws]
            if found:
                return chain, origin, earlier_draws
        raise AssertionError("no chain accounts for the links")

    def _chains(
        self, node: int, draws: int, tail: list[Move], seen: set[tuple[int, int]]
    ) -> Iterator[tuple[int, list[Move]]]:
        """Yield (first node, takes) for the chains that reach `node` and continue with `tail`.

        Each chain begins on the card of draw number `draws`, or on the start's waste card if
        `draws` is 0. `seen` holds the (node, rank taken from it) pairs that have been tried.
        """
        graph = self.graph
        fits = self.start.variant.fits
        cards = self.start.deal.tableau
        base = self.start.stock[draws - 1] if draws else self.start.waste
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            spot = int(graph.in_spot[take])
            origin = int(graph.in_source[take])
            rank = rank_of(cards[spot])
            if (origin, rank) in seen or (tail and not fits[rank][rank_of(cards[tail[0]])]):
                continue
            seen.add((origin, rank))
            if fits[rank_of(base)][rank]:
                yield origin, [spot, *tail]
            if self.links.at(origin)[draws] >= 0:
                yield from self._chains(origin, draws, [spot, *tail], seen)
