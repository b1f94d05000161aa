"""The solver of games whose tableaux can all be listed. It leaves nothing undecided."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import RANK_CODES, Move
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.compiling import kernel
from tripeaks_cli.solver.graph import Graph, graph_of, nodes_of, thin_graph
from tripeaks_cli.solver.inputs import Starts, Table, table_of
from tripeaks_cli.solver.keeping import per_thread, shared
from tripeaks_cli.solver.sweep.lanes import (
    FEWEST_TURNS,
    LANES,
    Lanes,
    count_turns,
    load_cards,
    load_entries,
)
from tripeaks_cli.solver.sweep.passing import Reaches, sweep
from tripeaks_cli.solver.sweep.steps import steps_of
from tripeaks_cli.solver.sweep.tracing import Trail, trace
from tripeaks_cli.solver.vectors import Array
from tripeaks_cli.solver.verdicts import UNPROVED, Detail, Verdicts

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
    turns: Array  # [row]: the most stock cards that one of its cards goes on
    detail: int
    out: Verdicts


class Sweeper:
    lanes = LANES

    def __init__(self, variant: Variant, tableaux: int) -> None:
        self._variant, self._table = variant, table_of(variant)
        self.seconds = _SECONDS_A_DEAL + _SECONDS_A_TABLEAU * tableaux

    def solve(self, starts: Starts, detail: Detail) -> Verdicts:
        whole = graph_of(self._variant.layout)
        turns = np.full(starts.size, FEWEST_TURNS, np.int64)
        count_turns(self._table, starts, np.zeros(RANK_CODES, np.int64), turns)
        verdicts = Verdicts.blank(self._variant, starts.size, detail)
        task = _Task(starts, nodes_of(whole, starts.tableau), turns, int(detail), verdicts)
        # Positions with as many turns share a sweep, as each costs what its longest list does.
        rows = np.argsort(turns, kind="stable")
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
    graph: Graph, steps: Array, table: Table, work: _Workspace, task: _Task, rows: Array
) -> None:
    """Answer these `rows`, which come in rising order of their `turns`."""
    lanes, reaches, trail = work
    starts, nodes, turns, detail, out = task
    for first in range(0, len(rows), LANES):
        some = rows[first : first + LANES]
        load_cards(lanes, table, starts, some, turns[some[-1]])
        load_entries(lanes, starts, nodes, some)
        sweep(steps, lanes, turns[some[-1]], reaches, detail >= Detail.WINNING_LINES.value)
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
    table: Table,
    starts: Starts,
    reach: Array,
    trail: Trail,
    start: int,
    end: int,
    line: Array,
) -> None:
    trace(graph, table, starts, 0, reach, trail, start, end, line)
