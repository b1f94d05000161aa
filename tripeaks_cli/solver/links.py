"""The most links with which each tableau can be reached after each number of draws.

Links are kept in vectors of 32 signed 16-bit lanes. Lane d holds the most links of any move list
that has drawn exactly d times before its last take. It is negative if there is no such list:

    lane (draws)   0        1   2        3   ...  31
    most links     NO_WAY   6   NO_WAY   10  ...  NO_WAY

A longer stock is split into *blocks* of 32 draw counts, with a vector for each block.

A pass visits the *levels* of the graph in order, where a level is the nodes that have the same
number of cards left. It begins every possible chain at a level's nodes, and extends all of those
chains together, a take at a time, until none is left. Every chain that ends at the next level has
then been counted, so that level's links are final.

A pass drops a chain as soon as `link_bounds.py` proves that it leads to too few links.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import RANK_CODES, UNKNOWN_RANK
from tripeaks_cli.game.position import Position
from tripeaks_cli.jit.bits import lowest
from tripeaks_cli.jit.kernel import helper, inlined, kernel
from tripeaks_cli.jit.memory import per_thread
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
from tripeaks_cli.solver.graph import Graph, graph_of
from tripeaks_cli.solver.link_bounds import (
    Bounds,
    GraphDeal,
    bounds_of,
    deadline,
    links_to_come,
    run,
)

BLOCK = VECTOR_BYTES // 2  # the number of draw counts in one vector
NO_WAY = -10_000  # stays negative when links are added, since no move list has over 2,016 links
UNLIMITED = 10_000  # more than any total of links

# (-length, block, last node, last take, draws). The longest chain has the smallest key, and the
# other values break ties, so that the result does not depend on the order of the work.
_ChainKey = tuple[int, int, int, int, int]


class Cutoffs(NamedTuple):
    """The move lists that a pass must count. It counts every list that meets any one cutoff."""

    links: int = UNLIMITED  # the list has at least this many links
    winning_links: int = UNLIMITED  # the list wins, and has at least this many links
    chain: int = UNLIMITED  # the list has a chain of at least this length


class Chain(NamedTuple):
    length: int
    node: int  # where the chain ends
    draws: int  # the number of draws before it


class _Memory(NamedTuple):
    """The working memory of the passes from one start.

    The *frontier* holds the last takes of the chains that are being extended. Those chains have
    the same length, so any that end in the same take are merged. The frontier is at the even
    indices of `takes` and `links` while the next frontier is written to the odd ones, and vice
    versa. Its *end* is the index that its next take would get.
    """

    most: Array  # [node]: the most links in any lane, or NO_WAY if the node has not been reached
    by_node: Vectors  # [node * blocks + block], stale unless the node has been reached
    by_level: Array  # the nodes that have been reached, with room for every node of each level
    level_start: Array  # [cards left]: the index in `by_level` at which that level begins
    level_end: Array  # [cards left]: the index after that level's last reached node
    takes: Array  # [index in the frontier]
    links: Vectors  # [index in the frontier]: the links up to and including that take
    index_of: Array  # [take]: its index in the frontier, stale unless `takes` agrees

    @classmethod
    def blank(cls, graph: Graph, blocks: int) -> "_Memory":
        nodes = len(graph.tableau)
        takes_by_level = np.bincount(graph.cards_left, np.diff(graph.first_out))
        level_start = np.append(0, np.bincount(graph.cards_left).cumsum())
        room = 2 * int(takes_by_level.max())
        return cls(
            most=np.zeros(nodes, np.int16),
            by_node=vector_array(nodes * blocks, np.int16),
            by_level=np.zeros(nodes, np.uint32),
            level_start=level_start,
            level_end=level_start.copy(),
            takes=np.zeros(room, np.uint32),
            links=vector_array(room, np.int16),
            index_of=np.zeros(len(graph.out_spot), np.uint32),
        )


class _Task(NamedTuple):
    graph: Graph
    deal: GraphDeal
    bounds: Bounds
    memory: _Memory
    blocks: int
    # [rank * blocks + block]: UNLIMITED in the lanes of the draws that it goes on, else NO_WAY
    draw_masks: Vectors
    cutoffs: Cutoffs


class Links:
    """The most links that the passes from one start have found so far.

    Every value belongs to a real move list, but a better list may have been dropped if it met no
    pass's cutoffs. The memory belongs to the thread, which can use only its latest `Links`.
    """

    upper_bound: int  # no move list from the start has more links
    can_win: bool
    most: Array  # [node]: the most links after any number of draws, or NO_WAY

    def __init__(self, start: Position, reachable: Array | None = None) -> None:
        self.graph = graph = graph_of(start.variant.layout)
        deal = GraphDeal.of(start)
        self.start_node = deal.start_node
        if reachable is None:
            reachable = np.ones(len(graph.tableau), bool)
        bounds, self.upper_bound, self.can_win = bounds_of(graph, deal, reachable)

        blocks = len(start.stock) // BLOCK + 1
        masks = vector_array(RANK_CODES * blocks, np.int16)
        by_draw = masks.reshape(RANK_CODES, blocks * BLOCK)
        by_draw[:] = NO_WAY
        by_draw[:, : len(start.stock) + 1] = np.where(deal.fits_draw, UNLIMITED, NO_WAY)

        key = ("links", start.variant.layout.covered_by, blocks)
        memory = per_thread(key, lambda: _Memory.blank(graph, blocks))
        memory.most[:] = NO_WAY
        memory.most[deal.start_node] = 0
        memory.level_end[:] = memory.level_start
        level = graph.cards_left[deal.start_node]
        memory.by_level[memory.level_end[level]] = deal.start_node
        memory.level_end[level] += 1
        self.most = memory.most
        self._task = _Task(graph, deal, bounds, memory, blocks, masks, Cutoffs())
        self._by_node = memory.by_node.reshape(len(graph.tableau), blocks * BLOCK)
        self._by_node[deal.start_node] = NO_WAY
        self._by_node[deal.start_node, 0] = 0  # The empty move list has no draws and no links.
        self._longest: _ChainKey = (-start.chain, 0, deal.start_node, 0, 0)

    def count(self, cutoffs: Cutoffs) -> None:
        """Make a pass, which counts the move lists that meet `cutoffs` and all their beginnings."""
        self._longest = _count_links(self._task._replace(cutoffs=cutoffs), self._longest)

    def at(self, node: int) -> Array:
        """Return the most links at `node`, indexed by the number of draws."""
        links: Array = self._by_node[node]
        return links if self.most[node] >= 0 else np.full_like(links, NO_WAY)

    @property
    def longest(self) -> Chain:
        minus_length, _, node, _, draws = self._longest
        return Chain(-minus_length, node, draws)


@kernel
def _count_links(task: _Task, longest: _ChainKey) -> _ChainKey:
    """Make one pass. Return the key of the longest chain, unless `longest` is smaller."""
    graph, deal, memory = task.graph, task.deal, task.memory
    start = deal.start_node

    # Continue the chain that is under way, on the start's waste card.
    links = load(memory.by_node, start * task.blocks) + filled(memory.links, deal.start_chain)
    end = _add_followers(task, 0, deal.start_chain + 1, 0, start, deal.waste_rank, links)
    longest = _extend_chains(task, 0, deal.start_chain + 1, end, longest)

    # Every other chain begins with a draw.
    for cards_left in range(graph.cards_left[start], 0, -1):
        level = memory.by_level[memory.level_start[cards_left] : memory.level_end[cards_left]]
        for block in range(task.blocks):
            end = 0
            for node in level:
                end = _begin_chains(task, block, end, node)
            longest = _extend_chains(task, block, 1, end, longest)
    return longest


@inlined
def _begin_chains(task: _Task, block: int, end: int, node: int) -> int:
    """Add the takes from `node` that can follow a draw to the frontier, and return its new end."""
    graph, by_node = task.graph, task.memory.by_node
    # A chain that begins on the card of draw d can follow any move list with fewer than d draws.
    before = best_before(load(by_node, node * task.blocks + block))
    for earlier in range(node * task.blocks, node * task.blocks + block):
        before = maximum(before, filled(by_node, largest(load(by_node, earlier))))
    # Just before that draw, d - 1 draws have been made, and the waste card does not matter.
    if not _can_meet_cutoffs(task, node, UNKNOWN_RANK, 1, before, block * BLOCK - 1):
        return end
    for take in range(graph.first_out[node], graph.first_out[node + 1]):
        rank = task.deal.ranks[graph.out_spot[take]]
        links = minimum(before, load(task.draw_masks, rank * task.blocks + block))
        end = _add_take(task, block, 1, end, take, links)
    return end


@helper
def _extend_chains(task: _Task, block: int, length: int, end: int, longest: _ChainKey) -> _ChainKey:
    """Record the frontier's chains, which have `length` takes, and all that grow from them.

    Return the key of the longest one, unless `longest` is smaller.
    """
    memory = task.memory
    while end >= 2:
        frontier = range(end % 2, end, 2)
        end = 1 - end % 2  # the end of the next frontier, which is empty
        for index in frontier:
            take = int(np.int64(memory.takes[index]))
            node = int(np.int64(task.deal.out_target[take]))
            links = load(memory.links, index)
            _record(task, block, node, links)
            key = (-length, block, node, take, block * BLOCK + lowest(not_negative(links)))
            if key < longest:
                longest = key

            rank = task.deal.ranks[task.graph.out_spot[take]]
            links = links + filled(memory.links, length)  # the next take follows `length` others
            end = _add_followers(task, block, length + 1, end, node, rank, links)
        length += 1
    return longest


@inlined
def _record(task: _Task, block: int, node: int, links: Vec) -> None:
    """Raise the links at `node` to at least `links`."""
    most, by_node = task.memory.most, task.memory.by_node
    first = node * task.blocks
    if most[node] < 0:
        level = task.graph.cards_left[node]
        task.memory.by_level[task.memory.level_end[level]] = node
        task.memory.level_end[level] += 1
        for stale in range(first, first + task.blocks):
            store(by_node, stale, filled(by_node, NO_WAY))
    store(by_node, first + block, maximum(links, load(by_node, first + block)))
    most[node] = max(most[node], largest(links))


@inlined
def _add_followers(
    task: _Task, block: int, length: int, end: int, node: int, waste_rank: int, links: Vec
) -> int:
    """Add the takes from `node` that go on `waste_rank` to the frontier, and return its new end."""
    graph, deal = task.graph, task.deal
    for take in range(graph.first_out[node], graph.first_out[node + 1]):
        if deal.goes_on[deal.ranks[graph.out_spot[take]]] >> waste_rank & 1:
            end = _add_take(task, block, length, end, take, links)
    return end


@inlined
def _add_take(task: _Task, block: int, length: int, end: int, take: int, links: Vec) -> int:
    """Add the last take of a chain to the frontier unless it is hopeless. Return the new end."""
    memory = task.memory
    node = task.deal.out_target[take]
    rank = task.deal.ranks[task.graph.out_spot[take]]
    if not _can_meet_cutoffs(task, node, rank, length, links, block * BLOCK):
        return end
    index = memory.index_of[take]
    if index < end and index % 2 == end % 2 and memory.takes[index] == take:
        store(memory.links, index, maximum(links, load(memory.links, index)))
        return end
    memory.index_of[take] = end
    memory.takes[end] = take
    store(memory.links, end, links)
    return end + 2


@inlined
def _can_meet_cutoffs(
    task: _Task, node: int, rank: int, length: int, links: Vec, first_draws: int
) -> bool:
    """Return False if the bounds prove that no move list with these `links` can meet a cutoff.

    The lists are at `node`, after a chain of `length` takes that ends in `rank`. The first lane of
    `links` stands for `first_draws` draws.
    """
    bounds, cutoffs = task.bounds, task.cutoffs
    if not not_negative(links):
        return False
    if max(length + run(bounds, node, rank), bounds.longest_chain[node]) >= cutoffs.chain:
        return True
    at_most = links + filled(task.memory.links, links_to_come(bounds, node, rank, length))
    if not_negative(at_most - filled(task.memory.links, cutoffs.links)):
        return True
    lanes = not_negative(at_most - filled(task.memory.links, cutoffs.winning_links))
    return bool(lanes and first_draws + lowest(lanes) < deadline(bounds, node, rank))
