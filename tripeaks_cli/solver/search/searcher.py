"""The solver for large games: ever wider passes, until one wins, one is whole, or effort is out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import UNKNOWN_RANK
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.inputs import Starts
from tripeaks_cli.solver.keeping import per_thread
from tripeaks_cli.solver.search.beam import BYTES_PER_STATE, Beam, Outcome
from tripeaks_cli.solver.search.puzzle import Puzzle, Start
from tripeaks_cli.solver.search.tracing import trace_takes, write_line
from tripeaks_cli.solver.vectors import Array
from tripeaks_cli.solver.verdicts import UNPROVED, Detail, Verdicts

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
        search = _Search(self._variant, self._effort)
        for row in range(starts.size):
            start = Start.of(starts, row)
            found = search.decide(start, lines[row])
            if found.solvable == 1 and detail >= Detail.FEWEST_DRAWS:
                found = search.shorten(start, lines[row], found)
            verdicts.solvable[row] = found.solvable
            verdicts.min_left[row] = 0 if found.solvable == 1 else UNPROVED
            verdicts.min_draws[row] = found.draws if found.fewest else UNPROVED
        return verdicts._replace(lines=lines) if detail >= Detail.WINNING_LINES else verdicts


class _Search:
    """One thread's search, a start at a time. Each win that it finds is written to `line`."""

    def __init__(self, variant: Variant, effort: int) -> None:
        self._forward = Puzzle.blank(variant, backward=False)
        self._backward = Puzzle.blank(variant, backward=True)
        self._beam = per_thread(("search", effort), lambda: _beam_for(effort))
        self._effort = self._effort_left = effort

    def decide(self, start: Start, line: Array) -> _Finding:
        self._effort_left = self._effort
        return self._widen(start, line) if start.tableau else _Finding(1, draws=0, fewest=True)

    def shorten(self, start: Start, line: Array, win: _Finding) -> _Finding:
        """With the effort once more, look for wins with ever fewer draws."""
        self._effort_left = self._effort
        while not win.fewest:
            shorter = self._widen(start._replace(stock=start.stock[: win.draws - 1]), line)
            if shorter.solvable != 1:
                return win._replace(fewest=shorter.solvable == 0)
            win = shorter
        return win

    def _widen(self, start: Start, line: Array) -> _Finding:
        beam, fronts = self._beam, [_Front(self._forward), _Front(self._backward)]
        while self._effort_left > 0:
            front = min(fronts, key=lambda front: front.outlook)
            if front.width == _FIRST_WIDTH:
                front.puzzle.pose(start)
            if front.puzzle.spots[UNKNOWN_RANK]:
                return _Finding(0)  # such a card is never taken
            outcome = beam.run(front.puzzle, front.width, self._effort_left)
            self._effort_left -= beam.held
            if outcome is Outcome.WON:
                return self._win(front.puzzle, start, line)
            if outcome is Outcome.OUT_OF_ROOM:
                break
            if not beam.cut:
                return _Finding(0)
            front.widen(beam.cut)
        return _Finding(UNPROVED)

    def _win(self, puzzle: Puzzle, start: Start, line: Array) -> _Finding:
        takes = np.empty(start.cards_left, np.int64)
        trace_takes(puzzle, self._beam, takes)
        draws = write_line(self._forward, takes[::-1].copy() if puzzle.backward else takes, line)
        # A backward pass spares the front of the stock, so its line may draw more than it must.
        saw_every_line = not puzzle.backward and not self._beam.cut
        return _Finding(1, draws, fewest=saw_every_line or not draws)


def _beam_for(effort: int) -> Beam:
    try:
        return Beam.for_effort(effort)
    except (MemoryError, ValueError):
        raise TripeaksError(
            f"--effort {effort} may need {effort * BYTES_PER_STATE // 10**6:,} MB of memory for "
            "each worker, which this machine cannot give: lower it"
        ) from None
