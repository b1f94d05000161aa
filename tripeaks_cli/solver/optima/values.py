"""From links to points: the best score, the best winning score and the longest chain."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import RANK_CODES, rank_of
from tripeaks_cli.game.position import Position
from tripeaks_cli.solver.graph import Graph, graph_of, nodes_of
from tripeaks_cli.solver.inputs import table_of, words
from tripeaks_cli.solver.keeping import per_thread, replace_per_thread
from tripeaks_cli.solver.optima.links import (
    BLOCK,
    COUNTS,
    NO_WAY,
    OUT_OF_ROOM,
    UNLIMITED,
    Block,
    Memory,
    count_links,
)
from tripeaks_cli.solver.vectors import Array, vector_array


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
    variant, table = start.variant, table_of(start.variant)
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
    memory = per_thread(shape, lambda: Memory.blank(graph, 2 * graph.slots + 2 * COUNTS**2))
    earlier = memory.earlier.copy() if block.start_node < 0 else None
    while (chain := Chain(*count_links(graph, memory, block, by_cards, by_node)))[0] == OUT_OF_ROOM:
        memory = replace_per_thread(shape, Memory.blank(graph, 2 * len(memory.pool)))
        if earlier is not None:
            memory.earlier[:] = earlier
    return chain
