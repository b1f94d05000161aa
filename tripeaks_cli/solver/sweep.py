"""The sweep: the solver for games whose tableaux can all be listed. It always reaches a proof.

It covers every possible move list of 64 positions at once, in one pass over the layout's graph.
Each position has one byte, its *lane*, in every vector. docs/internals/sweep.md has the method.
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
    mask_bytes,
    masked_maximum,
    maximum,
    minimum,
    moved_on,
    registers,
    store,
    store_mask,
    vector_array,
)
from tripeaks_cli.solver.graph import Graph, graph_of, nodes_of, thin_graph
from tripeaks_cli.solver.interface import (
    UNPROVED,
    Detail,
    RuleArrays,
    Starts,
    Verdicts,
    rule_arrays,
)

# --- Loading: one position in each lane
#
# A *reach* is one byte that says how early something can happen. It is the number of stock cards
# not yet drawn, plus one, and 0 means never. A higher reach is always better.
#
# A card's *matches* are the stock cards that it goes on. The card at each spot has a row of
# vectors, which holds these in turn:
#
#     64 masks     mask s selects the lanes where the card goes on spot s's card
#     one mask     the lanes where the card goes on the position's waste card
#     MATCHES + j  the reach just after drawing the card's j-th match; 0 past its last match


LANES = VECTOR_BYTES
WASTE = MAX_SPOTS
MATCHES = WASTE + 1  # leaves room for the largest masks, which are whole vectors
ROW = MATCHES + MAX_STOCK  # odd, so that the rows fall in different sets of the CPU cache
# The sweep reads at least this many match columns for each card, because nearly every deal has a
# card with this many matches.
FEWEST_MATCHES = 4


class Lanes(NamedTuple):
    """Up to 64 positions, in the form that the sweep reads."""

    cards: Vectors  # [spot * ROW + column]
    entries: Vectors  # [i]: the reach of the lanes that start at `entry_nodes[i]`, else 0
    entry_nodes: Array  # the nodes at which lanes start, in ascending order and ended by -1
    # Scratch space for loading:
    goes_on: Vectors  # one vector, from which a mask is made
    rank_bits: Array  # [spot, lane]: 1 << the card's rank
    accepted: Array  # [spot, lane]: the bit set of the ranks that may go on that card
    rank_matches: Array  # [rank, j]: the matches of the one lane being loaded
    match_counts: Array  # [rank]

    @classmethod
    def blank(cls) -> "Lanes":
        return cls(
            cards=vector_array(MAX_SPOTS * ROW, np.uint8),
            entries=vector_array(LANES + 1, np.uint8),
            entry_nodes=np.zeros(LANES + 1, np.int64),
            goes_on=vector_array(1, np.uint8),
            rank_bits=np.zeros((MAX_SPOTS + 1, LANES), np.uint16),
            accepted=np.zeros((MAX_SPOTS + 1, LANES), np.uint16),
            rank_matches=np.zeros((RANK_CODES, MAX_STOCK), np.uint8),
            match_counts=np.zeros(RANK_CODES, np.int64),
        )


@kernel
def count_matches(rules: RuleArrays, starts: Starts, counts: Array, most: Array) -> None:
    """Raise `most[row]` to the largest number of matches that any tableau card of that row has.

    `counts` is scratch space, with an element for each rank.
    """
    for row in range(len(most)):
        for rank in range(RANK_CODES):
            counts[rank] = 0
        for card in range(starts.stock_count[row]):
            accepted = rules.accepts[starts.stock[row, card]]
            for rank in range(RANK_CODES):
                counts[rank] += accepted >> rank & 1
        for spot in range(len(rules.covers)):
            most[row] = max(most[row], counts[starts.ranks[row, spot]])


@helper
def load_cards(lanes: Lanes, rules: RuleArrays, starts: Starts, rows: Array, matches: int) -> None:
    """Load `rows` of `starts` into `lanes.cards`, with `matches` match columns for each card.

    Spare lanes keep their old contents. That is harmless, because `load_entries` gives them no
    starting node, so their reaches stay 0.
    """
    size = len(rules.covers)
    for lane in range(len(rows)):
        row = rows[lane]
        _list_matches(lanes, rules, starts.stock[row], starts.stock_count[row], matches)
        lanes.accepted[WASTE, lane] = rules.accepts[starts.waste[row]]
        for spot in range(size):
            rank = starts.ranks[row, spot]
            lanes.rank_bits[spot, lane] = 1 << rank
            lanes.accepted[spot, lane] = rules.accepts[rank]
            for match in range(matches):
                lanes.cards[spot * ROW + MATCHES + match, lane] = lanes.rank_matches[rank, match]
    for spot in range(size):
        for index in range(size + 1):
            other = index if index < size else WASTE
            for lane in range(LANES):
                goes_on = lanes.rank_bits[spot, lane] & lanes.accepted[other, lane]
                lanes.goes_on[0, lane] = 255 if goes_on else 0
            place = spot * ROW * VECTOR_BYTES + other * mask_bytes()
            store_mask(moved_on(lanes.cards, place), load(lanes.goes_on, 0))


@helper
def _list_matches(
    lanes: Lanes, rules: RuleArrays, stock: Array, stock_count: int, matches: int
) -> None:
    """Fill `lanes.rank_matches` for one stock, padded with zeros to `matches` columns."""
    for rank in range(RANK_CODES):
        lanes.match_counts[rank] = 0
        for match in range(matches):
            lanes.rank_matches[rank, match] = 0
    for card in range(stock_count):
        ranks = rules.accepts[stock[card]]
        while ranks:
            rank = lowest(ranks)
            ranks = without_lowest(ranks)
            lanes.rank_matches[rank, lanes.match_counts[rank]] = stock_count - card
            lanes.match_counts[rank] += 1


@helper
def load_entries(lanes: Lanes, starts: Starts, nodes: Array, rows: Array) -> None:
    """Record the node at which each lane starts, and its reach there."""
    node = -1
    for entry in range(LANES + 1):
        # Find the next higher node at which any lane starts.
        previous = node
        node = -1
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


# --- Steps: the graph as one flat array of 32-bit words, with every offset precomputed
#
# Each node is stored as:
#
#     a header                 | takes in (arrivals) | takes out     | cards left |
#     for each take into it    | slot offset         | column offset |
#     for each take out of it  | row offset          | slot offset   |
#
# Offsets are in bytes. The row or column is that of the spot taken, in `Lanes.cards`. Reading this
# array instead of the graph's own arrays saves a fifth of the sweep's time.


HEAD_WORDS = 3
TAKE_WORDS = 2


def steps_of(graph: Graph) -> Array:
    words = HEAD_WORDS * len(graph.tableau) + 2 * TAKE_WORDS * len(graph.in_slot)
    steps = np.empty(words, np.uint32)
    _write_steps(graph, steps)
    return steps


@kernel
def _write_steps(graph: Graph, steps: Array) -> None:
    at = 0
    for node in range(len(graph.tableau)):
        steps[at] = graph.first_in[node + 1] - graph.first_in[node]
        steps[at + 1] = graph.first_out[node + 1] - graph.first_out[node]
        steps[at + 2] = graph.cards_left[node]
        at += HEAD_WORDS
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            steps[at] = graph.in_slot[take] * VECTOR_BYTES
            steps[at + 1] = graph.in_spot[take] * mask_bytes()
            at += TAKE_WORDS
        for take in range(graph.first_out[node], graph.first_out[node + 1]):
            steps[at] = graph.out_spot[take] * ROW * VECTOR_BYTES
            steps[at + 1] = graph.out_slot[take] * VECTOR_BYTES
            at += TAKE_WORDS


# --- The sweep kernel, with no branch that depends on a deal
#
# A take determines the tableau and the waste card, and making the take after fewer draws is never
# worse. So the sweep needs to know only the highest reach with which each take can be made.


_USUAL_MATCHES = 8  # the most matches that a card can have with 52 cards and no wilds


class Reaches(NamedTuple):
    """The reaches that a sweep computes."""

    slots: Vectors  # [slot]: the reach of a take whose target node is still to be visited
    nodes: Vectors  # [node]: the best reach of the takes into it, kept only to trace moves
    by_cards_left: Vectors  # [cards left]: the best reach of the nodes with that many cards

    @classmethod
    def blank(cls, graph: Graph) -> "Reaches":
        return cls(
            slots=vector_array(graph.slots, np.uint8),
            nodes=vector_array(len(graph.tableau), np.uint8),
            by_cards_left=vector_array(MAX_SPOTS + 1, np.uint8),
        )


@helper
def sweep(steps: Array, lanes: Lanes, matches: int, reaches: Reaches, keep_nodes: bool) -> None:
    """Visit every node in order, and fill `reaches`. Fill `reaches.nodes` only if `keep_nodes`."""
    cards, slots, nothing = lanes.cards, reaches.slots, filled(reaches.slots, 0)
    for cards_left in range(MAX_SPOTS + 1):
        store(reaches.by_cards_left, cards_left, nothing)
    at, entry, entry_node = 0, 0, lanes.entry_nodes[0]
    for node in range(len(reaches.nodes)):
        arrivals, left = _word(steps, at), _word(steps, at + 2)
        usual = arrivals if node != entry_node and matches <= _USUAL_MATCHES else 0
        # The branches make the same call, but with the number of arrivals as a constant. LLVM can
        # then unroll the loops of `_visit`, which doubles the speed.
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
    # The index is unsigned, so that numba adds no check for a negative one.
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
    """Compute the reaches of a node's outgoing takes from the reaches of its incoming takes.

    `entering` holds the reach of the lanes that start at this node. `most_matches` is an upper
    bound on `matches`, and passing a constant for it lets LLVM unroll the loop over the matches.

    Return the node's own reach, and the index in `steps` of the next node.
    """
    arrived, columns = registers(slots), registers(steps)
    here, takes = entering, _word(steps, at + 1)
    at += HEAD_WORDS
    # Do not write range(arrivals). LLVM would partly unroll that loop before it saw the constant,
    # and would then never unroll it fully, which halves the speed.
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
        reach = masked_maximum(filled(slots, 0), entering, moved_on(card, WASTE * mask_bytes()))
        for arrival in range(REGISTERS):
            if arrival == arrivals:
                break
            reach = masked_maximum(reach, load(arrived, arrival), moved_on(card, columns[arrival]))
        reach = maximum(reach, _reach_by_drawing(card, stock, matches, most_matches))
        store(moved_on(slots, _word(steps, at + 1)), 0, reach)
        at += TAKE_WORDS
    return here, at


@inlined
def _reach_by_drawing(card: Vectors, stock: Vec, matches: int, most_matches: int) -> Vec:
    """Return the reach of the card's first match that is still undrawn, or 0 if there is none.

    `stock` holds the number of undrawn cards in each lane.
    """
    # For a match that is already drawn, the subtraction wraps around to more than `stock`. If every
    # match is drawn, the result is therefore clamped to 0.
    wait = stock - load(card, MATCHES)
    for match in range(1, most_matches):
        if match >= FEWEST_MATCHES and match == matches:
            break
        wait = minimum(wait, stock - load(card, MATCHES + match))
    return clamped_minus(stock, wait)


# --- Tracing a move list back through the reaches


class Trail(NamedTuple):
    """The working memory of the depth-first search with which `trace` finds one chain."""

    takes: Array  # [depth]: the take being tried; depth 0 is the last take of the chain
    ends: Array  # [depth]: one past the last take to try
    visited: Array  # [node]: stamp << RANK_CODES | the bit set of the ranks tried from that node
    stamp: Array  # one number that identifies the current search, so `visited` needs no clearing

    @classmethod
    def blank(cls, graph: Graph) -> "Trail":
        takes, ends = np.zeros((2, MAX_SPOTS + 1), np.int64)
        return cls(takes, ends, np.zeros(len(graph.tableau), np.int64), np.zeros(1, np.int64))


@helper
def trace(
    graph: Graph,
    rules: RuleArrays,
    starts: Starts,
    row: int,
    reach: Array,
    trail: Trail,
    start_node: int,
    node: int,
    moves: Array,
) -> None:
    """Fill the end of `moves` with a move list from `start_node` to `node` in the fewest draws.

    `reach` holds each node's reach for this row. The moves are found backward, a chain at a time.
    A chain that ends at a node after d draws began on the card of draw d, at a node that was
    reached in fewer draws. A depth-first search backward finds such a chain, and skips the nodes
    that need more than d draws.
    """
    ranks = starts.ranks[row]
    written = len(moves)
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
            rank = ranks[graph.in_spot[take]]
            node = graph.in_source[take]
            follows = depth == 0 or (
                rules.accepts[rank] >> ranks[graph.in_spot[trail.takes[depth - 1]]] & 1
            )
            if follows and reach[node] >= here:
                can_begin = reach[node] > here if draws else node == start_node
                if can_begin and rules.accepts[base] >> rank & 1:
                    break
                if _first_visit(trail, node, rank):
                    depth += 1
                    trail.takes[depth] = graph.first_in[node]
                    trail.ends[depth] = graph.first_in[node + 1]
                    continue
            trail.takes[depth] += 1
        for step in range(depth + 1):
            written -= 1
            moves[written] = graph.in_spot[trail.takes[step]]
        for _ in range(reach[node] - here):
            written -= 1
            moves[written] = DRAW


@inlined
def _first_visit(trail: Trail, node: int, rank: int) -> bool:
    """Mark (`node`, `rank`) as visited by this search, and return True on the first visit."""
    stamp, seen = trail.stamp[0], trail.visited[node]
    if seen >> RANK_CODES != stamp:
        seen = stamp << RANK_CODES
    trail.visited[node] = seen | 1 << rank
    return not seen >> rank & 1


# --- The solver


_SECONDS_PER_TABLEAU = 0.7e-9
_SECONDS_PER_DEAL = 1e-6
# When only the verdict is wanted, thin graphs with these fractions of the nodes are swept first.
# A win in a thin graph is also a win in the whole graph.
_THIN_SHARES = (0.08, 0.25)
_MIN_ROWS_TO_THIN = 4 * LANES  # the fewest positions for which a thin graph is tried


class _Workspace(NamedTuple):
    lanes: Lanes
    reaches: Reaches
    trail: Trail


class _Task(NamedTuple):
    starts: Starts
    nodes: Array  # [row]: the node at which the position starts
    matches: Array  # [row]: the most matches that any of its cards has
    detail: int
    out: Verdicts


class Sweeper:
    """The `Solver` for swept games."""

    lanes = LANES

    def __init__(self, variant: Variant, tableaux: int) -> None:
        self._variant = variant
        self._rules = rule_arrays(variant)
        self.seconds = _SECONDS_PER_DEAL + _SECONDS_PER_TABLEAU * tableaux

    def solve(self, starts: Starts, detail: Detail) -> Verdicts:
        whole_graph = graph_of(self._variant.layout)
        task = self._task(starts, detail)
        verdicts = task.out
        # A sweep's cost depends on the most matches in any lane, so group similar positions.
        rows = np.argsort(task.matches, kind="stable")
        if detail is Detail.VERDICT and not task.nodes.any():
            for share in _THIN_SHARES:
                rows = self._not_won_on_thin_graph(share, task, rows)
        self._sweep(whole_graph, task, rows)
        if detail is Detail.VERDICT:
            verdicts.min_draws[:] = verdicts.min_left[:] = UNPROVED
        return verdicts

    def _task(self, starts: Starts, detail: Detail) -> _Task:
        matches = np.full(starts.size, FEWEST_MATCHES, np.int64)
        count_matches(self._rules, starts, np.zeros(RANK_CODES, np.int64), matches)
        nodes = nodes_of(graph_of(self._variant.layout), starts.tableau)
        verdicts = Verdicts.blank(self._variant, starts.size, detail)
        return _Task(starts, nodes, matches, int(detail), verdicts)

    def _not_won_on_thin_graph(self, share: float, task: _Task, rows: Array) -> Array:
        """Try to win `rows` on a thin graph, and return the rows that are still not won.

        The first 64 rows are a sample. The others are tried only if so many of the sample are won
        that the thin graph is likely to save more time than it costs.
        """
        if len(rows) < _MIN_ROWS_TO_THIN:
            return rows
        graph = thin_graph(self._variant.layout, share)
        solvable = task.out.solvable
        self._sweep(graph, task, rows[:LANES])
        if solvable[rows[:LANES]].mean() > share:
            self._sweep(graph, task, rows[LANES:])
        return rows[solvable[rows] != 1]  # type: ignore[no-any-return]

    def best_moves(self, position: Position, merit: Callable[[Array], Array]) -> list[Move]:
        """Return the moves to the reachable tableau that `merit` scores highest.

        `merit` maps an array of bitboards to their scores. Ties go to the fewest draws, and then
        to the fewest takes.
        """
        graph = graph_of(self._variant.layout)
        starts = Starts.of([position])
        verdicts = self.solve(starts, Detail.ALL_MOVES)
        work = self._workspace(graph)
        reach = work.reaches.nodes[:, 0]
        reached = np.flatnonzero(reach)
        ranking = (graph.cards_left[reached], reach[reached], merit(graph.tableau[reached]))
        start = nodes_of(graph, starts.tableau)[0]
        end = reached[np.lexsort(ranking)[-1]]  # lexsort compares its last key first
        moves = Verdicts.blank(self._variant, 1, Detail.ALL_MOVES).move_lists
        _trace_to(graph, self._rules, starts, reach, work.trail, start, end, moves[0])
        return verdicts._replace(move_lists=moves).moves(0)

    def reachable(self, starts: Starts) -> Array:
        """Return a word for each node, with a bit for each of up to 64 starts that can reach it."""
        graph = graph_of(self._variant.layout)
        task = self._task(starts, Detail.WINNING_MOVES)  # This detail keeps the nodes' reaches.
        task.matches[:] = task.matches.max()  # So the starts can keep their order in the lanes.
        self._sweep(graph, task, np.arange(starts.size))
        reaches = self._workspace(graph).reaches.nodes
        return np.packbits(reaches, bitorder="little").view("<i8")

    def _workspace(self, graph: Graph) -> _Workspace:
        return per_thread(
            ("sweep", graph.slots, len(graph.tableau)),
            lambda: _Workspace(Lanes.blank(), Reaches.blank(graph), Trail.blank(graph)),
        )

    def _sweep(self, graph: Graph, task: _Task, rows: Array) -> None:
        # Two graphs of one layout with the same number of nodes are the same graph.
        key = ("steps", self._variant.layout.covered_by, len(graph.tableau))
        steps = shared(key, lambda: steps_of(graph))
        _solve(graph, steps, self._rules, self._workspace(graph), task, rows)


@kernel
def _solve(
    graph: Graph, steps: Array, rules: RuleArrays, work: _Workspace, task: _Task, rows: Array
) -> None:
    """Solve `rows`, 64 at a time. They must be in ascending order of `task.matches`."""
    lanes, reaches, trail = work
    starts, nodes, matches, detail, out = task
    for first in range(0, len(rows), LANES):
        group = rows[first : first + LANES]
        load_cards(lanes, rules, starts, group, matches[group[-1]])
        load_entries(lanes, starts, nodes, group)
        sweep(steps, lanes, matches[group[-1]], reaches, detail >= Detail.WINNING_MOVES.value)
        for lane in range(len(group)):
            row = group[lane]
            left = np.int64(0)
            while not reaches.by_cards_left[left, lane]:
                left += 1
            best = reaches.by_cards_left[left, lane]
            out.solvable[row] = left == 0
            out.min_left[row] = left
            out.min_draws[row] = UNPROVED if left else starts.stock_count[row] + 1 - best
            if detail >= (Detail.ALL_MOVES.value if left else Detail.WINNING_MOVES.value):
                reach = reaches.nodes[:, lane]
                # Find the first node with the best result. A win ends at the last node.
                end = 0 if left else len(reach) - 1
                while graph.cards_left[end] != left or reach[end] != best:
                    end += 1
                trace(graph, rules, starts, row, reach, trail, nodes[row], end, out.move_lists[row])


@kernel
def _trace_to(
    graph: Graph,
    rules: RuleArrays,
    starts: Starts,
    reach: Array,
    trail: Trail,
    start: int,
    end: int,
    moves: Array,
) -> None:
    """Run `trace` for row 0. Python cannot call a helper directly."""
    trace(graph, rules, starts, 0, reach, trail, start, end, moves)
