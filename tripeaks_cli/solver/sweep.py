"""The sweep: every line of play of 64 deals at once, with no branch that depends on a deal.

Each take carries, for each deal, a *draw set*: bit p says that the take can be made after exactly
p + 1 more draws. A deal's set is spread over the planes of a vector, a byte in each:

                lane 0   lane 1   ...  lane 63
    plane 0     p 0-7    p 0-7         p 0-7
    plane 1     p 8-15   p 8-15        p 8-15       Golf's 16 stock cards end here
    plane 2     p 16-23  p 16-23       p 16-23      TriPeaks' 23 here

That is the whole state of a game, because a take also fixes the tableau and the waste card. Takes
made before any draw have no bit: there are few, and `mark_opening` walks them one by one.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DECK_SIZE, RANKS
from tripeaks_cli.game.layouts import Layout
from tripeaks_cli.solver.compiling import helper, inlined
from tripeaks_cli.solver.graph import Graph
from tripeaks_cli.solver.vectors import (
    PLANE_BYTES,
    REGISTERS,
    Array,
    Vec,
    Vectors,
    above_lowest_bit,
    count_bits,
    filled,
    load,
    maximum,
    registers,
    store,
    vector_array,
)

LANES = PLANE_BYTES
_RANKS = len(RANKS)
_ROW = DECK_SIZE + 1  # of `fits`; odd, so that its rows fall in different cache sets


class Workspace(NamedTuple):
    """The memory that one thread sweeps in."""

    slots: Vectors  # the draw sets of the takes in flight
    fits: Vectors  # [a * _ROW + b]: all ones where the card at position a goes on that at b
    stock_fits: Vectors  # [a]: bit p where the card at position a goes on the card of draw p + 1
    reach: Vectors  # [node]: higher the sooner it can be reached; see `draws_to`
    best_reach: Vectors  # [cards left]: the highest reach of those nodes
    opening_row: Array  # [node]: its row of `opening`; row 0 stays empty
    opening: Vectors  # all ones where the node can be reached with no draw
    visited: Array  # [node]: a search's stamp, and the ranks that it came with
    stamp: Array
    stack: Array
    rank_bits: Array  # [position, lane]
    accepted: Array  # [position, lane]: the ranks that may go on that card

    @classmethod
    def create(cls, layout: Layout, graph: Graph) -> "Workspace":
        planes, nodes = -(-layout.stock_size // 8), len(graph.tableau)
        return cls(
            slots=vector_array(graph.slots, np.uint8, planes),
            fits=vector_array(layout.size * _ROW, np.uint8),
            stock_fits=vector_array(layout.size, np.uint8, planes),
            reach=vector_array(nodes, np.uint8),
            best_reach=vector_array(layout.size + 1, np.uint8),
            opening_row=np.zeros(nodes, np.uint32),
            opening=vector_array(nodes + 1, np.uint8),
            visited=np.zeros(nodes, np.int64),
            stamp=np.zeros(1, np.int64),
            stack=np.zeros((layout.size * REGISTERS, 2), np.int64),
            rank_bits=np.zeros((layout.size, LANES), np.uint16),
            accepted=np.zeros((layout.size, LANES), np.uint16),
        )


@inlined
def draws_to(work: Workspace, reach: int) -> int:
    """The fewest draws that a reach stands for. 0, never reached, is more than any stock holds."""
    return 8 * len(work.slots) + 1 - reach


@inlined
def first_visit(work: Workspace, node: int, rank: int) -> bool:
    """Note that the search now running came to `node` with `rank`. Is that new?"""
    stamp, seen = work.stamp[0], work.visited[node]
    if seen >> _RANKS != stamp:
        seen = stamp << _RANKS
    work.visited[node] = seen | 1 << rank
    return not seen >> rank & 1


@helper
def load_deals(work: Workspace, accepts: Array, decks: Array, draws: Array) -> None:
    """Fill the tables of what fits what, one deal a lane. Spare lanes compute nothing of use."""
    size = len(work.rank_bits)
    draw_sets = registers(accepts)
    for lane in range(len(decks)):
        for rank in range(_RANKS):
            draw_sets[rank] = 0
        next_card = size + 1 + draws[lane]
        for p in range(DECK_SIZE - next_card):
            accepted = accepts[decks[lane, next_card + p] >> 2]
            for rank in range(_RANKS):
                draw_sets[rank] |= (accepted >> rank & 1) << p
        for position in range(size):
            rank = decks[lane, position] >> 2
            work.rank_bits[position, lane] = 1 << rank
            work.accepted[position, lane] = accepts[rank]
            for plane in range(len(work.stock_fits)):
                work.stock_fits[plane][position, lane] = draw_sets[rank] >> 8 * plane
    fits = work.fits[0]
    for a in range(size):
        for b in range(size):
            for lane in range(LANES):
                goes_on = work.rank_bits[a, lane] & work.accepted[b, lane]
                fits[a * _ROW + b, lane] = 255 if goes_on else 0


@helper
def mark_opening(
    graph: Graph, work: Workspace, accepts: Array, decks: Array, nodes: Array, waste: Array
) -> None:
    """Mark, for each deal, the nodes that it can reach from its start with no draw."""
    for node in range(len(work.opening_row)):
        work.opening_row[node] = 0
    rows, stack = 0, work.stack
    for lane in range(len(decks)):
        work.stamp[0] += 1
        stack[0, 0], stack[0, 1] = nodes[lane], waste[lane] >> 2
        waiting = 1
        while waiting:
            waiting -= 1
            node, accepted = stack[waiting, 0], accepts[stack[waiting, 1]]
            if not work.opening_row[node]:
                rows += 1
                work.opening_row[node] = rows
                store(work.opening, rows, filled(work.opening, 0))
            work.opening[0][work.opening_row[node], lane] = 255
            for take in range(graph.first_out[node], graph.first_out[node + 1]):
                rank, target = decks[lane, graph.out_position[take]] >> 2, graph.out_target[take]
                if accepted >> rank & 1 and first_visit(work, target, rank):
                    stack[waiting, 0], stack[waiting, 1] = target, rank
                    waiting += 1


@helper
def sweep(graph: Graph, work: Workspace, keep_reach: bool) -> None:
    """Fill `best_reach`, and `reach` if lines are to be traced."""
    for cards_left in range(len(work.best_reach[0])):
        store(work.best_reach, cards_left, filled(work.best_reach, 0))
    for node in range(len(graph.tableau)):
        arrivals = int(np.int64(graph.first_in[node + 1]) - graph.first_in[node])
        # The same call each time: given a constant, LLVM unrolls its loops, at twice the speed.
        if arrivals == 6:
            reach = _visit(graph, work, node, 6)
        elif arrivals == 5:
            reach = _visit(graph, work, node, 5)
        elif arrivals == 7:
            reach = _visit(graph, work, node, 7)
        elif arrivals == 4:
            reach = _visit(graph, work, node, 4)
        elif arrivals == 3:
            reach = _visit(graph, work, node, 3)
        else:
            reach = _visit(graph, work, node, arrivals)
        cards_left = graph.cards_left[node]
        store(work.best_reach, cards_left, maximum(load(work.best_reach, cards_left), reach))
        if keep_reach:
            store(work.reach, node, reach)


@inlined
def _visit(graph: Graph, work: Workspace, node: int, arrivals: int) -> Vec:
    """Turn the draw sets of the takes into `node` into those of the takes out of it."""
    arrived, last_taken = registers(work.slots), registers(work.visited)
    here = filled(work.slots, 0)
    for arrival in range(arrivals):
        take = graph.first_in[node] + arrival
        draw_set = load(work.slots, graph.in_slot[take])
        store(arrived, arrival, draw_set)
        last_taken[arrival] = graph.in_position[take]
        here = here | draw_set
    opening = load(work.opening, work.opening_row[node])
    drawable = above_lowest_bit(here) | opening

    for take in range(graph.first_out[node], graph.first_out[node + 1]):
        position = graph.out_position[take]
        draw_set = drawable & load(work.stock_fits, position)
        for arrival in range(arrivals):
            fits = load(work.fits, position * _ROW + last_taken[arrival])
            draw_set = draw_set | (load(arrived, arrival) & fits)
        store(work.slots, graph.out_slot[take], draw_set)
    return count_bits(drawable | here) + (opening & filled(work.opening, 1))
