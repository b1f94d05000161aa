"""The solver for large games: ever wider passes, until one wins, one is whole, or effort is out."""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import WILD_RANK
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.inputs import Starts
from tripeaks_cli.solver.keeping import per_thread
from tripeaks_cli.solver.search.beam import Beam, Outcome
from tripeaks_cli.solver.search.puzzle import Puzzle, pose
from tripeaks_cli.solver.search.tracing import trace
from tripeaks_cli.solver.vectors import Array
from tripeaks_cli.solver.verdicts import UNPROVED, Detail, Verdicts

BYTES_PER_STATE = 37
# The widths never depend on the effort, so more effort only carries the same search further.
_FIRST_WIDTH, _WIDENING = 16, 4


class _Finding(NamedTuple):
    solvable: int
    draws: int = UNPROVED  # of the line found
    fewest: bool = False  # whether no line has fewer


class Searcher:
    lanes = 1
    seconds = 0.005

    def __init__(self, variant: Variant, effort: int) -> None:
        if effort < 1:
            raise TripeaksError(f"--effort must be at least 1, not {effort}")
        self._variant, self._effort = variant, effort

    def solve(self, starts: Starts, detail: Detail) -> Verdicts:
        verdicts = Verdicts.blank(self._variant, starts.size, detail)
        lines = Verdicts.blank(self._variant, starts.size, Detail.WINNING_LINES).lines
        beam, puzzle = per_thread(("search", self._effort), self._beam), Puzzle.blank(self._variant)
        for row in range(starts.size):
            search = _Search(beam, puzzle, starts.rows(row), lines[row], self._effort)
            found = search.within(starts.stock_count[row])
            if found.solvable == 1 and detail >= Detail.FEWEST_DRAWS:
                search.effort_left = self._effort
                found = search.shortened(found)
            verdicts.solvable[row] = found.solvable
            verdicts.min_left[row] = 0 if found.solvable == 1 else UNPROVED
            verdicts.min_draws[row] = found.draws if found.fewest else UNPROVED
        return verdicts._replace(lines=lines) if detail >= Detail.WINNING_LINES else verdicts

    def _beam(self) -> Beam:
        try:
            return Beam.for_effort(self._effort)
        except (MemoryError, ValueError):
            raise TripeaksError(
                f"--effort {self._effort} may need {self._effort * BYTES_PER_STATE // 10**6:,} MB "
                "of memory for each worker, which this machine cannot give: lower it"
            ) from None


class _Search:
    """The search of one start. Each win that it finds is written to `line`."""

    def __init__(self, beam: Beam, puzzle: Puzzle, start: Starts, line: Array, effort: int) -> None:
        self._beam, self._puzzle, self._start, self._line = beam, puzzle, start, line
        self.effort_left = effort

    def within(self, most_draws: int) -> _Finding:
        """Look for a win with no more draws than that."""
        beam, puzzle, start = self._beam, self._puzzle, self._start
        if not start.tableau:
            return _Finding(1, draws=0, fewest=True)
        pose(puzzle, start.ranks, start.tableau, start.waste, start.stock[:most_draws])
        if puzzle.spots[WILD_RANK + 1 :].any():
            return _Finding(0)  # an unknown card can never be taken
        width = _FIRST_WIDTH
        while self.effort_left > 0:
            outcome = beam.run(puzzle, width, self.effort_left)
            self.effort_left -= beam.held
            if outcome is Outcome.WON:
                draws = trace(puzzle, beam, self._line)
                return _Finding(1, draws, fewest=not draws or not beam.was_cut)
            if outcome is Outcome.OUT_OF_ROOM:
                break
            if not beam.was_cut:
                return _Finding(0)
            width *= _WIDENING
        return _Finding(UNPROVED)

    def shortened(self, win: _Finding) -> _Finding:
        """Look for wins with ever fewer draws, until there is proved to be none."""
        while not win.fewest:
            shorter = self.within(win.draws - 1)
            if shorter.solvable != 1:
                return win._replace(fewest=shorter.solvable == 0)
            win = shorter
        return win
