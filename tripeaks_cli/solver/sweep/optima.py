"""Exact best score, best winning score and longest chain, from one pass over the graph.

Here a vector serves one deal, and lane p holds the best score after exactly p more draws, or a
negative number where there is no way. What a take scores depends on the chain that it extends, so
each take keeps one vector for every length of chain that can end in it.
"""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, RANKS, Move, rank_of
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.rules import CLEARING_BONUS, Rules
from tripeaks_cli.solver.bits import lowest
from tripeaks_cli.solver.compiling import inlined, kernel
from tripeaks_cli.solver.graph import Graph, graph_of, nodes_of
from tripeaks_cli.solver.inputs import Positions
from tripeaks_cli.solver.vectors import (
    Array,
    Vec,
    Vectors,
    best_before,
    filled,
    load,
    maximum,
    minimum,
    not_negative,
    store,
    vector_array,
)

_NO_WAY, _UNLIMITED = -10_000, 10_000
_RANKS = len(RANKS)
_LENGTHS = 64  # a set of chain lengths is one int64
_SCORE, _WINNING_SCORE, _CHAIN, _CHAIN_NODE, _CHAIN_DRAWS = range(5)


class Optima(NamedTuple):
    """Points still to be won, and the longest chain that ends now or later."""

    score: Array
    winning_score: Array  # negative where no line clears the board
    chain: Array


class _Workspace(NamedTuple):
    lengths: Array  # [slot]: the bit set of the chain lengths that end in this take
    scores: Vectors  # [i * slots + slot]: for the i-th of those lengths
    arrived_lengths: Array  # [rank]: the same for the takes into a node, merged by rank
    arrived: Vectors  # [rank * _LENGTHS + length]
    gates: Vectors  # [rank]: _UNLIMITED in lane p if it goes on the card of draw p, else _NO_WAY
    goes_on: Array  # [rank]: the bit set of the ranks that it goes on
    ended: Vectors  # [node]: the best scores on arriving there, kept only to trace a line


_per_thread = threading.local()


def optima(positions: Positions) -> Optima:
    results = _run(positions, keep_ended=False)
    return Optima(results[:, _SCORE], results[:, _WINNING_SCORE], results[:, _CHAIN])


def best_line(position: Position, goal: str) -> list[Move] | None:
    """A line for "score", "winning-score" or "chain"; None if a win is wanted and there is none."""
    result = _run(Positions.of([position]), keep_ended=True)[0].tolist()
    tracer = _Tracer(position, _workspace(position.rules).ended[0])
    if goal == "chain":
        return tracer.line(result[_CHAIN_NODE], result[_CHAIN_DRAWS], result[_CHAIN])
    if result[_WINNING_SCORE] < 0 and goal == "winning-score":
        return None
    if goal == "winning-score" or result[_SCORE] == result[_WINNING_SCORE]:
        node = len(tracer.ended) - 1
    else:
        node = int(tracer.ended.argmax()) // tracer.ended.shape[1]
    return tracer.line(node, int(tracer.ended[node].argmax()))


def _workspace(rules: Rules) -> _Workspace:
    if not hasattr(_per_thread, rules.game):
        graph = graph_of(rules.layout)
        work = _Workspace(
            lengths=np.zeros(graph.slots, np.int64),
            scores=vector_array(rules.layout.size * graph.slots, np.int16),
            arrived_lengths=np.zeros(_RANKS, np.int64),
            arrived=vector_array(_RANKS * _LENGTHS, np.int16),
            gates=vector_array(_RANKS, np.int16),
            goes_on=np.zeros(_RANKS, np.int64),
            ended=vector_array(len(graph.tableau), np.int16),
        )
        setattr(_per_thread, rules.game, work)
    found: _Workspace = getattr(_per_thread, rules.game)
    return found


def _run(positions: Positions, *, keep_ended: bool) -> Array:
    rules = positions.rules
    graph, work = graph_of(rules.layout), _workspace(rules)
    fits = np.array(rules.fits)
    work.goes_on[:] = (fits.T << np.arange(_RANKS)).sum(axis=1)
    starts = nodes_of(graph, positions.tableau)
    results = np.zeros((len(starts), 5), np.int64)
    for row, deck in enumerate(positions.decks):
        stock = deck[rules.layout.size + 1 + positions.draws[row] :]
        work.gates[0][:] = _NO_WAY
        work.gates[0][:, 1 : len(stock) + 1][fits[stock >> 2].T] = _UNLIMITED
        start = (starts[row], positions.waste[row] >> 2, positions.chain[row])
        _search(graph, work, deck, start, keep_ended, results[row])
    return results


@kernel
def _search(
    graph: Graph,
    work: _Workspace,
    deck: Array,
    start: tuple[int, int, int],
    keep_ended: bool,
    result: Array,
) -> None:
    start_node, waste_rank, start_chain = start
    here = overall = nowhere = filled(work.scores, _NO_WAY)
    longest = -1
    for node in range(len(graph.tableau)):
        here, ranks = nowhere, 0
        if node == start_node:
            store(work.arrived, waste_rank * _LENGTHS + start_chain, nowhere)
            work.arrived[0][waste_rank * _LENGTHS + start_chain, 0] = 0
            work.arrived_lengths[waste_rank] = 1 << start_chain
            here, ranks = load(work.arrived, waste_rank * _LENGTHS + start_chain), 1 << waste_rank
            longest, result[_CHAIN_NODE] = start_chain, node
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            slot = np.int64(graph.in_slot[take])
            lengths = work.lengths[slot]
            if not lengths:
                continue
            rank = deck[graph.in_position[take]] >> 2
            known = work.arrived_lengths[rank] if ranks >> rank & 1 else 0
            ranks |= 1 << rank
            work.arrived_lengths[rank] = known | lengths
            while lengths:
                length, scores = lowest(lengths), load(work.scores, slot)
                if length > longest:
                    longest, result[_CHAIN_NODE] = length, node
                    result[_CHAIN_DRAWS] = lowest(not_negative(scores))
                here = maximum(here, scores)
                if known >> length & 1:
                    scores = maximum(scores, load(work.arrived, rank * _LENGTHS + length))
                store(work.arrived, rank * _LENGTHS + length, scores)
                lengths &= lengths - 1
                slot += graph.slots
        if keep_ended:
            store(work.ended, node, here)
        if ranks:
            overall = maximum(overall, here)
            first_takes = best_before(here) + filled(work.scores, 1)
            for take in range(graph.first_out[node], graph.first_out[node + 1]):
                rank = deck[graph.out_position[take]] >> 2
                _extend(graph, work, graph.out_slot[take], rank, ranks, first_takes)
        else:
            for take in range(graph.first_out[node], graph.first_out[node + 1]):
                work.lengths[graph.out_slot[take]] = 0

    # The last node is the empty tableau. Its bonus is already counted if play starts there.
    bonus = CLEARING_BONUS if start_node < len(graph.tableau) - 1 else 0
    result[_WINNING_SCORE] = _largest(work, here) + bonus
    result[_SCORE] = max(_largest(work, overall), result[_WINNING_SCORE])
    result[_CHAIN] = longest


@inlined
def _extend(
    graph: Graph, work: _Workspace, slot: int, rank: int, arrived_ranks: int, first_takes: Vec
) -> None:
    """Score taking a card of `rank`: to begin a chain after a draw, and after each arrival."""
    fresh = minimum(first_takes, load(work.gates, rank))
    sources = work.goes_on[rank] & arrived_ranks
    # Bit n: a chain of n can be extended. A chain that begins here extends one of 0.
    lengths, rest = np.int64(not_negative(fresh) != 0), sources
    while rest:
        lengths |= work.arrived_lengths[lowest(rest)]
        rest &= rest - 1
    work.lengths[slot] = lengths << 1
    index = np.int64(slot)
    while lengths:
        length, rest = lowest(lengths), sources
        scores = fresh if length == 0 else filled(work.scores, _NO_WAY)
        while rest:
            source = lowest(rest)
            if work.arrived_lengths[source] >> length & 1:
                before = load(work.arrived, source * _LENGTHS + length)
                scores = maximum(scores, before + filled(work.scores, length + 1))
            rest &= rest - 1
        store(work.scores, index, scores)
        index += graph.slots
        lengths &= lengths - 1


@inlined
def _largest(work: _Workspace, scores: Vec) -> int:
    store(work.arrived, 0, scores)
    best = _NO_WAY
    for score in work.arrived[0][0]:
        best = max(best, score)
    return best


class _Tracer:
    """Finds a line behind the scores that `_search` kept, going back a chain at a time."""

    def __init__(self, start: Position, ended: Array) -> None:
        self.start, self.ended = start, ended
        self.graph = graph_of(start.rules.layout)
        self.start_node = int(nodes_of(self.graph, np.array([start.tableau]))[0])

    def line(self, node: int, draws: int, last_chain: int | None = None) -> list[Move]:
        """The best line to `node` in `draws` draws; or any that ends in a chain of `last_chain`."""
        line: list[Move] = []
        while node != self.start_node:
            score = self.ended[node, draws]
            carried = 0 if draws else self.start.chain
            for source, chain in self._chains(node, draws, [], set()):
                earlier = int(self.ended[source, :draws].argmax()) if draws else 0
                before = self.ended[source, earlier]
                if before < 0 or (not draws and source != self.start_node):
                    continue
                length = carried + len(chain)
                gain = sum(range(carried + 1, length + 1))
                if length == last_chain if last_chain else before + gain == score:
                    break
            else:
                raise AssertionError("the scores have no line behind them")
            line = [DRAW] * (draws - earlier) + chain + line
            node, draws, last_chain = source, earlier, None
        return line

    def _chains(
        self, node: int, draws: int, tail: list[Move], seen: set[tuple[int, int]]
    ) -> Iterator[tuple[int, list[Move]]]:
        """Chains on the card of that draw which go through `node` and then `tail`, with sources."""
        graph, fits = self.graph, self.start.rules.fits
        base = self.start.stock[draws - 1] if draws else self.start.waste
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            card, source = self.start.deck[graph.in_position[take]], int(graph.in_source[take])
            rank = rank_of(card)
            if (source, rank) in seen or (tail and not fits[rank][rank_of(tail[0])]):
                continue
            seen.add((source, rank))
            if fits[rank_of(base)][rank]:
                yield source, [card, *tail]
            if self.ended[source, draws] >= 0:
                yield from self._chains(source, draws, [card, *tail], seen)
