"""The proved verdict of a position: the fewest cards left, and the fewest draws that get there."""

import threading
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DECK_SIZE, DRAW, NO_MOVE
from tripeaks_cli.solver.compiling import helper, kernel
from tripeaks_cli.solver.graph import Graph, graph_of, nodes_of
from tripeaks_cli.solver.inputs import Positions, accepted_ranks
from tripeaks_cli.solver.sweep import (
    LANES,
    Workspace,
    draws_to,
    first_visit,
    load_deals,
    mark_opening,
    sweep,
)
from tripeaks_cli.solver.vectors import Array


class Lines(IntEnum):
    """Which positions get a line of play."""

    NONE = 0
    WINNING = 1
    ALL = 2


class Verdicts(NamedTuple):
    min_left: Array  # 0 means solvable; anything more proves that it is not
    draws: Array  # the fewest that reach `min_left`, counting those already made
    lines: Array  # a row of moves each, padded in front with NO_MOVE

    @classmethod
    def blank(cls, count: int, lines: Lines) -> "Verdicts":
        moves = np.full((count, DECK_SIZE if lines else 0), NO_MOVE, np.uint8)
        return cls(np.zeros(count, np.int64), np.zeros(count, np.int64), moves)


_per_thread = threading.local()


def solve(positions: Positions, lines: Lines = Lines.NONE) -> Verdicts:
    rules, count = positions.rules, len(positions.decks)
    graph = graph_of(rules.layout)
    if not hasattr(_per_thread, rules.game):
        setattr(_per_thread, rules.game, Workspace.create(rules.layout, graph))
    verdicts = Verdicts.blank(count, lines)
    _solve(
        graph,
        getattr(_per_thread, rules.game),
        accepted_ranks(rules),
        positions.decks,
        nodes_of(graph, positions.tableau),
        positions.waste,
        positions.draws,
        int(lines),
        verdicts,
    )
    return verdicts


@kernel
def _solve(
    graph: Graph,
    work: Workspace,
    accepts: Array,
    decks: Array,
    starts: Array,
    waste: Array,
    drawn: Array,
    lines: int,
    out: Verdicts,
) -> None:
    best_reach = work.best_reach[0]
    for first in range(0, len(decks), LANES):
        last = min(first + LANES, len(decks))
        load_deals(work, accepts, decks[first:last], drawn[first:last])
        mark_opening(graph, work, accepts, decks[first:last], starts[first:last], waste[first:last])
        sweep(graph, work, lines != Lines.NONE)
        for row in range(first, last):
            lane, left = row - first, np.int64(0)
            while not best_reach[left, lane]:
                left += 1
            out.min_left[row] = left
            out.draws[row] = drawn[row] + draws_to(work, best_reach[left, lane])
            if lines == Lines.ALL or (lines == Lines.WINNING and left == 0):
                index = graph.first_with_left[left]
                while work.reach[0][graph.by_cards_left[index], lane] != best_reach[left, lane]:
                    index += 1
                start = (starts[row], waste[row], drawn[row])
                end = graph.by_cards_left[index]
                _trace(graph, work, accepts, decks[row], lane, start, end, out.lines[row])


@helper
def _trace(
    graph: Graph,
    work: Workspace,
    accepts: Array,
    deck: Array,
    lane: int,
    start: tuple[int, int, int],
    node: int,
    line: Array,
) -> None:
    """Write a line that gets from `start` to `node` in the fewest draws, last move first.

    It goes back a chain at a time. A chain that ends here after d draws began on the card of
    draw d, at a node reached in fewer: a search back finds one, and skips nodes that need more.
    """
    start_node, waste, drawn = start
    reach, chain, written = work.reach[0], work.stack, len(line)
    while node != start_node:
        here = reach[node, lane]
        draws = draws_to(work, here)
        base = deck[len(work.rank_bits) + drawn + draws] if draws else waste
        work.stamp[0] += 1
        # Each row of `chain` is a take being tried and the end of its alternatives.
        depth = 0
        chain[0, 0], chain[0, 1] = graph.first_in[node], graph.first_in[node + 1]
        while True:
            take = chain[depth, 0]
            if take == chain[depth, 1]:
                depth -= 1
                chain[depth, 0] += 1
                continue
            rank, node = deck[graph.in_position[take]] >> 2, graph.in_source[take]
            follows = depth == 0 or (
                accepts[rank] >> (deck[graph.in_position[chain[depth - 1, 0]]] >> 2) & 1
            )
            if follows and reach[node, lane] >= here:
                can_begin = reach[node, lane] > here if draws else node == start_node
                if can_begin and accepts[base >> 2] >> rank & 1:
                    break
                if first_visit(work, node, rank):
                    depth += 1
                    chain[depth, 0] = graph.first_in[node]
                    chain[depth, 1] = graph.first_in[node + 1]
                    continue
            chain[depth, 0] += 1
        for step in range(depth + 1):
            written -= 1
            line[written] = deck[graph.in_position[chain[step, 0]]]
        for _ in range(draws - draws_to(work, reach[node, lane])):
            written -= 1
            line[written] = DRAW
