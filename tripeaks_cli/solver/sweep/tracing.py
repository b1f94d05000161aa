"""Find a line of play behind the reaches that a sweep kept."""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, MAX_SPOTS, RANK_CODES
from tripeaks_cli.solver.compiling import helper, inlined
from tripeaks_cli.solver.graph import Graph
from tripeaks_cli.solver.inputs import Starts, Table
from tripeaks_cli.solver.vectors import Array


class Trail(NamedTuple):
    """The memory of the search for one chain."""

    takes: Array  # [depth]: the take being tried, the chain's last first
    ends: Array  # [depth]: where its alternatives end
    visited: Array  # [node]: a search's stamp, and the ranks that it came with
    stamp: Array

    @classmethod
    def blank(cls, graph: Graph) -> "Trail":
        takes, ends = np.zeros((2, MAX_SPOTS + 1), np.int64)
        return cls(takes, ends, np.zeros(len(graph.tableau), np.int64), np.zeros(1, np.int64))


@helper
def trace(
    graph: Graph,
    table: Table,
    starts: Starts,
    row: int,
    reach: Array,
    trail: Trail,
    start_node: int,
    node: int,
    line: Array,
) -> None:
    """Write a line from `start_node` to `node` in the fewest draws, last move first.

    It goes back a chain at a time. A chain that ends here after d draws began on the card of
    draw d, at a node reached in fewer: a search back finds one, and skips nodes that need more.
    """
    ranks, written = starts.ranks[row], len(line)
    while node != start_node:
        here = np.int64(reach[node])
        draws = starts.stock_count[row] + 1 - here
        base = np.int64(starts.stock[row, draws - 1]) if draws else starts.waste[row]
        trail.stamp[0] += 1
        depth = 0
        trail.takes[0], trail.ends[0] = graph.first_in[node], graph.first_in[node + 1]
        while True:
            take = trail.takes[depth]
            if take == trail.ends[depth]:
                depth -= 1
                trail.takes[depth] += 1
                continue
            rank, node = ranks[graph.in_spot[take]], graph.in_source[take]
            follows = depth == 0 or (
                table.accepts[rank] >> ranks[graph.in_spot[trail.takes[depth - 1]]] & 1
            )
            if follows and reach[node] >= here:
                can_begin = reach[node] > here if draws else node == start_node
                if can_begin and table.accepts[base] >> rank & 1:
                    break
                if _first_visit(trail, node, rank):
                    depth += 1
                    trail.takes[depth] = graph.first_in[node]
                    trail.ends[depth] = graph.first_in[node + 1]
                    continue
            trail.takes[depth] += 1
        for step in range(depth + 1):
            written -= 1
            line[written] = graph.in_spot[trail.takes[step]]
        for _ in range(reach[node] - here):
            written -= 1
            line[written] = DRAW


@inlined
def _first_visit(trail: Trail, node: int, rank: int) -> bool:
    """Note that the search now running came to `node` with `rank`. Is that new?"""
    stamp, seen = trail.stamp[0], trail.visited[node]
    if seen >> RANK_CODES != stamp:
        seen = stamp << RANK_CODES
    trail.visited[node] = seen | 1 << rank
    return not seen >> rank & 1
