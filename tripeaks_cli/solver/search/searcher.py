"""The solver for large games: ever wider passes, until one wins, one is whole, or effort is out."""

from dataclasses import dataclass
from typing import NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import UNKNOWN_RANK
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.inputs import Starts
from tripeaks_cli.solver.keeping import per_thread
from tripeaks_cli.solver.search.beam import Beam, Outcome
from tripeaks_cli.solver.search.puzzle import Puzzle
from tripeaks_cli.solver.search.tracing import trace_takes, write_line
from tripeaks_cli.solver.vectors import Array
from tripeaks_cli.solver.verdicts import UNPROVED, Detail, Verdicts

BYTES_PER_STATE = 37
# The widths never depend on the effort, so more effort only carries the same search further.
_FIRST_WIDTH, _WIDENING = 16, 8


class _Finding(NamedTuple):
    solvable: int
    draws: int = UNPROVED  # of the line found
    fewest: bool = False  # whether no line has fewer


@dataclass
class _Front:
    """The passes in one direction."""

    puzzle: Puzzle
    width: int = _FIRST_WIDTH
    outlook: int = 0  # a guess at the work that is left; the front with less goes next

    def widen(self, cut: int) -> None:
        self.outlook = (self.width + cut) ** 2 // self.width
        self.width *= _WIDENING


class Searcher:
    lanes = 1
    seconds = 0.002

    def __init__(self, variant: Variant, effort: int) -> None:
        if effort < 1:
            raise TripeaksError(f"--effort must be at least 1, not {effort}")
        self._variant, self._effort = variant, effort

    def solve(self, starts: Starts, detail: Detail) -> Verdicts:
        verdicts = Verdicts.blank(self._variant, starts.size, detail)
        lines = Verdicts.blank(self._variant, starts.size, Detail.WINNING_LINES).lines
        beam = per_thread(("search", self._effort), self._beam)
        puzzles = [Puzzle.blank(self._variant, backward=way) for way in (False, True)]
        for row in range(starts.size):
            search = _Search(beam, puzzles, starts.rows(row), lines[row])
            search.effort_left = self._effort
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

    def __init__(self, beam: Beam, puzzles: list[Puzzle], start: Starts, line: Array) -> None:
        self._beam, self._puzzles, self._start, self._line = beam, puzzles, start, line
        self._cards = int(np.bitwise_count(start.tableau.view(np.uint64)))
        self.effort_left = 0

    def within(self, most_draws: int) -> _Finding:
        """Look for a win with no more draws than that."""
        beam = self._beam
        if not self._cards:
            return _Finding(1, draws=0, fewest=True)
        fronts = [_Front(puzzle) for puzzle in self._puzzles]
        while self.effort_left > 0:
            front = min(fronts, key=lambda front: front.outlook)
            if front.width == _FIRST_WIDTH:
                front.puzzle.pose(self._start, most_draws)
            if front.puzzle.spots[UNKNOWN_RANK]:
                return _Finding(0)
            outcome = beam.run(front.puzzle, front.width, self.effort_left)
            self.effort_left -= beam.held
            if outcome is Outcome.WON:
                return self._win(front.puzzle)
            if outcome is Outcome.OUT_OF_ROOM:
                break
            if not beam.cut:
                return _Finding(0)
            front.widen(beam.cut)
        return _Finding(UNPROVED)

    def shortened(self, win: _Finding) -> _Finding:
        """Look for wins with ever fewer draws, until there is proved to be none."""
        while not win.fewest:
            shorter = self.within(win.draws - 1)
            if shorter.solvable != 1:
                return win._replace(fewest=shorter.solvable == 0)
            win = shorter
        return win

    def _win(self, puzzle: Puzzle) -> _Finding:
        takes = np.empty(self._cards, np.int64)
        trace_takes(puzzle, self._beam, takes)
        in_order = takes[::-1].copy() if puzzle.backward else takes
        draws = write_line(self._puzzles[0], in_order, self._line)
        whole = not puzzle.backward and not self._beam.cut
        return _Finding(1, draws, fewest=whole or not draws)
