"""The sweep: the solver of games whose tableaux can all be listed. It leaves nothing undecided.

It tries every line of play of 64 positions at once, in one pass over the layout's graph. Each
position has one byte, its *lane*, in every vector. docs/internals/sweep.md has the method.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, MAX_SPOTS, MAX_STOCK, RANK_CODES, Move
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, without_lowest
from tripeaks_cli.jit.kernel import helper, inlined, kernel
from tripeaks_cli.jit.memory import per_thread, shared
from tripeaks_cli.jit.simd import (
    REGISTERS,
    VECTOR_BYTES,
    Array,
    Vec,
    Vectors,
    clamped_minus,
    filled,
    load,
    maximum,
    minimum,
    moved_on,
    registers,
    store,
    vector_array,
)
from tripeaks_cli.solver.graph import Graph, graph_of, nodes_of, thin_graph
from tripeaks_cli.solver.interface import UNPROVED, Detail, RuleTable, Starts, Verdicts, rule_table

# --- Loading: one position in each lane
#
# A *reach* is one byte: the stock not yet drawn, plus one, and 0 for never. More is always better.
# A card's *matches* are the stock cards that it goes on. Each spot's card has a row of vectors:
#
#     0 to 63      all ones where it goes on the card from that spot
#     WASTE        the same, for the waste card of the start
#     MATCHES + j  the reach on drawing its j-th match; 0 past the last


LANES = VECTOR_BYTES
WASTE, MATCHES = MAX_SPOTS, MAX_SPOTS + 1
ROW = MATCHES + MAX_STOCK  # odd, so that the rows fall in different cache sets
FEWEST_MATCHES = 4  # that the sweep reads for each card, as it hardly ever needs fewer


class Lanes(NamedTuple):
    cards: Vectors  # [spot * ROW + column]
    entries: Vectors  # [i]: the reach of the lanes that start at `entry_nodes[i]`, else 0
    entry_nodes: Array  # rising, and ended by -1
    rank_bits: Array  # [spot, lane]
    accepted: Array  # [spot, lane]: the ranks that may go on that card
    rank_matches: Array  # [rank, j]: the matches of the one lane being loaded
    match_counts: Array  # [rank]

    @classmethod
    def blank(cls) -> "Lanes":
        return cls(
            cards=vector_array(MAX_SPOTS * ROW, np.uint8),
            entries=vector_array(LANES + 1, np.uint8),
            entry_nodes=np.zeros(LANES + 1, np.int64),
            rank_bits=np.zeros((MAX_SPOTS + 1, LANES), np.uint16),
            accepted=np.zeros((MAX_SPOTS + 1, LANES), np.uint16),
            rank_matches=np.zeros((RANK_CODES, MAX_STOCK), np.uint8),
            match_counts=np.zeros(RANK_CODES, np.int64),
        )


@kernel
def count_matches(table: RuleTable, starts: Starts, counts: Array, most: Array) -> None:
    """For each row, the most stock cards that any of its tableau cards goes on."""
    for row in range(len(most)):
        for rank in range(RANK_CODES):
            counts[rank] = 0
        for card in range(starts.stock_count[row]):
            accepted = table.accepts[starts.stock[row, card]]
            for rank in range(RANK_CODES):
                counts[rank] += accepted >> rank & 1
        for spot in range(len(table.covers)):
            most[row] = max(most[row], counts[starts.ranks[row, spot]])


@helper
def load_cards(lanes: Lanes, table: RuleTable, starts: Starts, rows: Array, matches: int) -> None:
    """Fill each spot's row, with so many `matches`. Spare lanes are never reached."""
    size = len(table.covers)
    for lane in range(len(rows)):
        row = rows[lane]
        _list_matches(lanes, table, starts.stock[row], starts.stock_count[row], matches)
        lanes.accepted[WASTE, lane] = table.accepts[starts.waste[row]]
        for spot in range(size):
            rank = starts.ranks[row, spot]
            lanes.rank_bits[spot, lane] = 1 << rank
            lanes.accepted[spot, lane] = table.accepts[rank]
            for match in range(matches):
                lanes.cards[spot * ROW + MATCHES + match, lane] = lanes.rank_matches[rank, match]
    for spot in range(size):
        for index in range(size + 1):
            other = index if index < size else WASTE
            for lane in range(LANES):
                goes_on = lanes.rank_bits[spot, lane] & lanes.accepted[other, lane]
                lanes.cards[spot * ROW + other, lane] = 255 if goes_on else 0


@helper
def _list_matches(
    lanes: Lanes, table: RuleTable, stock: Array, stock_count: int, matches: int
) -> None:
    for rank in range(RANK_CODES):
        lanes.match_counts[rank] = 0
        for match in range(matches):
            lanes.rank_matches[rank, match] = 0
    for card in range(stock_count):
        ranks = table.accepts[stock[card]]
        while ranks:
            rank = lowest(ranks)
            ranks = without_lowest(ranks)
            lanes.rank_matches[rank, lanes.match_counts[rank]] = stock_count - card
            lanes.match_counts[rank] += 1


@helper
def load_entries(lanes: Lanes, starts: Starts, nodes: Array, rows: Array) -> None:
    """Note where each lane starts."""
    node = -1
    for entry in range(LANES + 1):
        previous, node = node, -1
        for row in rows:
            if nodes[row] > previous and (node < 0 or nodes[row] < node):
                node = nodes[row]
        lanes.entry_nodes[entry] = node
        store(lanes.entries, entry, filled(lanes.entries, 0))
        if node < 0:
            return
        for lane in range(len(rows)):
            if nodes[rows[lane]] == node:
                lanes.entries[entry, lane] = starts.stock_count[rows[lane]] + 1


# --- Steps: the graph as one list of words, with every offset worked out
#
# For each node:
#
#     arrivals, takes, cards left
#     for each take into it      where its slot is, and the column of its spot
#     for each take out of it    where its spot's row is, and where its slot is
#
# Places are in bytes. Beside the graph's own arrays, this spares a fifth of the sweep's time.


HEAD_WORDS, TAKE_WORDS = 3, 2


def steps_of(graph: Graph) -> Array:
    words = HEAD_WORDS * len(graph.tableau) + 2 * TAKE_WORDS * len(graph.in_slot)
    steps = np.empty(words, np.uint32)
    _lay_out(graph, steps)
    return steps


@kernel
def _lay_out(graph: Graph, steps: Array) -> None:
    at = 0
    for node in range(len(graph.tableau)):
        steps[at] = graph.first_in[node + 1] - graph.first_in[node]
        steps[at + 1] = graph.first_out[node + 1] - graph.first_out[node]
        steps[at + 2] = graph.cards_left[node]
        at += HEAD_WORDS
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            steps[at] = graph.in_slot[take] * VECTOR_BYTES
            steps[at + 1] = graph.in_spot[take] * VECTOR_BYTES
            at += TAKE_WORDS
        for take in range(graph.first_out[node], graph.first_out[node + 1]):
            steps[at] = graph.out_spot[take] * ROW * VECTOR_BYTES
            steps[at + 1] = graph.out_slot[take] * VECTOR_BYTES
            at += TAKE_WORDS


# --- The sweep kernel, with no branch that depends on a deal
#
# A take fixes the tableau and the waste card, and making it after fewer draws is never worse. So
# its best reach is all that there is to know of it.


_USUAL_MATCHES = 8  # the most that one deck without wilds can have


class Reaches(NamedTuple):
    slots: Vectors  # of the takes in flight
    nodes: Vectors  # [node]: the best of the takes into it, kept only to trace lines
    by_cards_left: Vectors  # the best of the nodes with so many cards

    @classmethod
    def blank(cls, graph: Graph) -> "Reaches":
        return cls(
            vector_array(graph.slots, np.uint8),
            vector_array(len(graph.tableau), np.uint8),
            vector_array(MAX_SPOTS + 1, np.uint8),
        )


@helper
def sweep(steps: Array, lanes: Lanes, matches: int, reaches: Reaches, keep_nodes: bool) -> None:
    cards, slots, nothing = lanes.cards, reaches.slots, filled(reaches.slots, 0)
    for cards_left in range(MAX_SPOTS + 1):
        store(reaches.by_cards_left, cards_left, nothing)
    at, entry, entry_node = 0, 0, lanes.entry_nodes[0]
    for node in range(len(reaches.nodes)):
        arrivals, left = _word(steps, at), _word(steps, at + 2)
        usual = arrivals if node != entry_node and matches <= _USUAL_MATCHES else 0
        # The same call each time: given constants, LLVM unrolls its loops, at twice the speed.
        if usual == 6:
            here, at = _visit(steps, at, cards, slots, 6, matches, _USUAL_MATCHES, nothing)
        elif usual == 5:
            here, at = _visit(steps, at, cards, slots, 5, matches, _USUAL_MATCHES, nothing)
        elif usual == 7:
            here, at = _visit(steps, at, cards, slots, 7, matches, _USUAL_MATCHES, nothing)
        elif usual == 4:
            here, at = _visit(steps, at, cards, slots, 4, matches, _USUAL_MATCHES, nothing)
        elif usual == 3:
            here, at = _visit(steps, at, cards, slots, 3, matches, _USUAL_MATCHES, nothing)
        elif usual == 8:
            here, at = _visit(steps, at, cards, slots, 8, matches, _USUAL_MATCHES, nothing)
        else:
            entering = nothing
            if node == entry_node:
                entering = load(lanes.entries, entry)
                entry += 1
                entry_node = lanes.entry_nodes[entry]
            here, at = _visit(steps, at, cards, slots, arrivals, matches, matches, entering)
        store(reaches.by_cards_left, left, maximum(load(reaches.by_cards_left, left), here))
        if keep_nodes:
            store(reaches.nodes, node, here)


@inlined
def _word(steps: Array, at: int) -> int:
    # An unsigned index, so that numba adds no check for a negative one.
    return int(np.int64(steps[np.uint64(at)]))


@inlined
def _visit(
    steps: Array,
    at: int,
    cards: Vectors,
    slots: Vectors,
    arrivals: int,
    matches: int,
    most_matches: int,
    entering: Vec,
) -> tuple[Vec, int]:
    """Turn the reaches of the takes into a node into those of the takes out of it.

    Returns the node's own reach, and where the next node's steps begin.
    """
    arrived, columns = registers(slots), registers(steps)
    here, takes = entering, _word(steps, at + 1)
    at += HEAD_WORDS
    # Not range(arrivals): LLVM would unroll that in part before it saw the constant, and then never
    # in full. That halves the speed.
    for arrival in range(REGISTERS):
        if arrival == arrivals:
            break
        reach = load(moved_on(slots, _word(steps, at)), 0)
        store(arrived, arrival, reach)
        columns[arrival] = _word(steps, at + 1)
        here = maximum(here, reach)
        at += TAKE_WORDS
    stock = clamped_minus(here, filled(slots, 1))

    end = at + takes * TAKE_WORDS
    while at != end:
        card = moved_on(cards, _word(steps, at))
        reach = _reach_by_drawing(card, stock, matches, most_matches)
        for arrival in range(REGISTERS):
            if arrival == arrivals:
                break
            fits = load(moved_on(card, columns[arrival]), 0)
            reach = maximum(reach, load(arrived, arrival) & fits)
        reach = maximum(reach, entering & load(card, WASTE))
        store(moved_on(slots, _word(steps, at + 1)), 0, reach)
        at += TAKE_WORDS
    return here, at


@inlined
def _reach_by_drawing(card: Vectors, stock: Vec, matches: int, most_matches: int) -> Vec:
    """The best of a card's matches that is still to come."""
    # A match that is already past wraps round to more than the stock, and so comes to 0.
    wait = stock - load(card, MATCHES)
    for match in range(1, most_matches):
        if match >= FEWEST_MATCHES and match == matches:
            break
        wait = minimum(wait, stock - load(card, MATCHES + match))
    return clamped_minus(stock, wait)


# --- Tracing a line of play back through the reaches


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
    table: RuleTable,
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


# --- The solver


_SECONDS_A_TABLEAU, _SECONDS_A_DEAL = 0.7e-9, 1e-6
# For a verdict alone, graphs of these shares of the nodes are swept first, as a win there is a win.
_THIN_SHARES = (0.08, 0.25)
_WORTH_THINNING = 4 * LANES  # positions


class _Workspace(NamedTuple):
    lanes: Lanes
    reaches: Reaches
    trail: Trail


class _Task(NamedTuple):
    starts: Starts
    nodes: Array  # [row]: where it starts
    matches: Array  # [row]: the most stock cards that one of its cards goes on
    detail: int
    out: Verdicts


class Sweeper:
    lanes = LANES

    def __init__(self, variant: Variant, tableaux: int) -> None:
        self._variant, self._table = variant, rule_table(variant)
        self.seconds = _SECONDS_A_DEAL + _SECONDS_A_TABLEAU * tableaux

    def solve(self, starts: Starts, detail: Detail) -> Verdicts:
        whole = graph_of(self._variant.layout)
        matches = np.full(starts.size, FEWEST_MATCHES, np.int64)
        count_matches(self._table, starts, np.zeros(RANK_CODES, np.int64), matches)
        verdicts = Verdicts.blank(self._variant, starts.size, detail)
        task = _Task(starts, nodes_of(whole, starts.tableau), matches, int(detail), verdicts)
        # Positions with as many matches share a sweep, as each costs what its longest list does.
        rows = np.argsort(matches, kind="stable")
        if detail is Detail.VERDICT and not task.nodes.any():
            for share in _THIN_SHARES:
                rows = self._not_won_on_thin_graph(share, task, rows)
        self._sweep(whole, task, rows)
        if detail is Detail.VERDICT:
            verdicts.min_draws[:] = verdicts.min_left[:] = UNPROVED
        return verdicts

    def _not_won_on_thin_graph(self, share: float, task: _Task, rows: Array) -> Array:
        """One sweep shows whether so many are won there that it pays to try the rest."""
        if len(rows) < _WORTH_THINNING:
            return rows
        graph, solvable = thin_graph(self._variant.layout, share), task.out.solvable
        self._sweep(graph, task, rows[:LANES])
        if solvable[rows[:LANES]].mean() > share:
            self._sweep(graph, task, rows[LANES:])
        return rows[solvable[rows] != 1]  # type: ignore[no-any-return]

    def best_line(self, position: Position, merit: Callable[[Array], Array]) -> list[Move]:
        """The line to the tableau of most merit; among equals in fewest draws, then fewest takes.

        `merit` scores an array of bitboards.
        """
        graph, starts = graph_of(self._variant.layout), Starts.of([position])
        verdicts = self.solve(starts, Detail.ALL_LINES)
        work = self._workspace(graph)
        reach = work.reaches.nodes[:, 0]
        reached = np.flatnonzero(reach)
        ranking = (graph.cards_left[reached], reach[reached], merit(graph.tableau[reached]))
        start, end = nodes_of(graph, starts.tableau)[0], reached[np.lexsort(ranking)[-1]]
        line = Verdicts.blank(self._variant, 1, Detail.ALL_LINES).lines
        _trace_to(graph, self._table, starts, reach, work.trail, start, end, line[0])
        return verdicts._replace(lines=line).line(0)

    def _workspace(self, graph: Graph) -> _Workspace:
        return per_thread(
            ("sweep", graph.slots, len(graph.tableau)),
            lambda: _Workspace(Lanes.blank(), Reaches.blank(graph), Trail.blank(graph)),
        )

    def _sweep(self, graph: Graph, task: _Task, rows: Array) -> None:
        # A layout's graphs differ in their count of nodes, or else are the same.
        which = ("steps", self._variant.layout.covered_by, len(graph.tableau))
        steps = shared(which, lambda: steps_of(graph))
        _solve(graph, steps, self._table, self._workspace(graph), task, rows)


@kernel
def _solve(
    graph: Graph, steps: Array, table: RuleTable, work: _Workspace, task: _Task, rows: Array
) -> None:
    """Answer these `rows`, which come in rising order of their `matches`."""
    lanes, reaches, trail = work
    starts, nodes, matches, detail, out = task
    for first in range(0, len(rows), LANES):
        some = rows[first : first + LANES]
        load_cards(lanes, table, starts, some, matches[some[-1]])
        load_entries(lanes, starts, nodes, some)
        sweep(steps, lanes, matches[some[-1]], reaches, detail >= Detail.WINNING_LINES.value)
        for lane in range(len(some)):
            row, left = some[lane], np.int64(0)
            while not reaches.by_cards_left[left, lane]:
                left += 1
            best = reaches.by_cards_left[left, lane]
            out.solvable[row], out.min_left[row] = left == 0, left
            out.min_draws[row] = UNPROVED if left else starts.stock_count[row] + 1 - best
            if detail >= (Detail.ALL_LINES.value if left else Detail.WINNING_LINES.value):
                reach = reaches.nodes[:, lane]
                end = 0 if left else len(reach) - 1
                while graph.cards_left[end] != left or reach[end] != best:
                    end += 1
                trace(graph, table, starts, row, reach, trail, nodes[row], end, out.lines[row])


@kernel
def _trace_to(
    graph: Graph,
    table: RuleTable,
    starts: Starts,
    reach: Array,
    trail: Trail,
    start: int,
    end: int,
    line: Array,
) -> None:
    trace(graph, table, starts, 0, reach, trail, start, end, line)
