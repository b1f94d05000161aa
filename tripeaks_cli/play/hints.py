"""Hints and checks, from the solver and with every card. What was proved once is kept."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from tripeaks_cli.game.cards import Move
from tripeaks_cli.game.position import Position
from tripeaks_cli.rows.origin import Origin
from tripeaks_cli.solver.inputs import Starts
from tripeaks_cli.solver.verdicts import UNPROVED, Detail

_State = tuple[int, int, int]  # all that the rest of a deal depends on


class Hint(NamedTuple):
    solvable: bool | None  # None if the search ran out of effort
    move: Move | None = None  # the first of a winning line
    undos: int | None = None  # so many bring back a win that is known
    lost_since: int | None = None  # so many moves ago there was provably no win already


def _state(position: Position) -> _State:
    return position.tableau, position.waste, position.draws


class Hinter:
    """For one deal. It outlasts a restart, as does what its answers gave away."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._verdicts: dict[_State, bool | None] = {}
        # A search from further along a line may not find it again, so lines are kept.
        self._winning_moves: dict[_State, Move] = {}
        self.was_asked = False

    def hint(self, history: Sequence[Position]) -> Hint:
        """For the last position of a game."""
        now = history[-1]
        if not now.tableau:
            return Hint(solvable=True)
        self.was_asked = True
        if _state(now) not in self._verdicts and self._moves_since(history, False) is None:
            self._solve([now])
        if _state(now) in self._winning_moves:
            return Hint(solvable=True, move=self._winning_moves[_state(now)])
        if self._moves_since(history, False) is None:
            return Hint(solvable=None, undos=self._moves_since(history, True))
        self._find_turning_point(history)
        return Hint(
            False, None, self._moves_since(history, True), self._moves_since(history, False)
        )

    def _moves_since(self, history: Sequence[Position], verdict: bool) -> int | None:
        """Back to the latest position known to be winnable, or the earliest known to be lost."""
        ago = [n for n, p in enumerate(history[::-1]) if self._verdicts.get(_state(p)) is verdict]
        return (min if verdict else max)(ago, default=None)

    def _find_turning_point(self, history: Sequence[Position]) -> None:
        """A win that is gone never comes back, so bisect, with as many cuts as cost one."""
        lanes = self._origin.solver.lanes
        while True:
            undos = self._moves_since(history, True)
            since = history if undos is None else history[len(history) - undos :]
            doubtful = list(takewhile(lambda p: _state(p) not in self._verdicts, since))
            if not doubtful:
                return
            cuts = {len(doubtful) * cut // (lanes + 1) for cut in range(1, lanes + 1)}
            self._solve([doubtful[cut] for cut in sorted(cuts)])

    def _solve(self, positions: list[Position]) -> None:
        found = self._origin.solver.solve(Starts.of(positions), Detail.WINNING_LINES)
        for row, position in enumerate(positions):
            if found.solvable[row] != 1:
                verdict = None if found.solvable[row] == UNPROVED else False
                self._verdicts.setdefault(_state(position), verdict)
                continue
            for move in found.line(row):
                self._verdicts[_state(position)] = True
                self._winning_moves[_state(position)] = move
                position = position.play(move)
