"""Hints and checks for a game in progress. They come from the solver, which sees every card."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from tripeaks_cli.game.cards import Move
from tripeaks_cli.game.position import Position
from tripeaks_cli.solver.interface import UNPROVED, Detail, Starts
from tripeaks_cli.store.batch import Origin

_State = tuple[object, ...]


class Hint(NamedTuple):
    """What the solver knows about a position in a game."""

    solvable: bool | None  # None if the search ran out of effort
    move: Move | None = None  # the first move of a solution
    undos: int | None = None  # how many undos lead back to a position that is known to be winnable
    lost_since: int | None = None  # the number of moves since the first position proved to be lost
    # If it is proved which move gave up the last win: its number from 1, or 0 for a deal that could
    # never be won, and a move that would have kept a win instead.
    lost_at: int | None = None
    winning_move: Move | None = None


def _state(position: Position) -> _State:
    """Return a key for a position. In one deal, positions with equal keys have the same verdict."""
    plain = position.tableau, position.waste, position.draws
    if position.variant.specials:
        return (*plain, position.chain, position.deal, position.special)
    return plain


class Hinter:
    """Gives hints for one deal, and keeps every verdict so that nothing is proved twice.

    A restarted game keeps its hinter, because the player still knows what the hints revealed.
    """

    def __init__(self, origin: Origin, *, was_asked: bool = False) -> None:
        self._origin = origin
        self._verdicts: dict[_State, bool | None] = {}
        # Every move of a solution is kept. A new search from a position partway along the solution
        # could run out of effort, and the hints would then stop.
        self._winning_moves: dict[_State, Move] = {}
        self.was_asked = was_asked

    def hint(self, history: Sequence[Position]) -> Hint:
        """Return a hint for the last position in `history`."""
        now = history[-1]
        if not now.cards_left:
            return Hint(solvable=True)
        self.was_asked = True
        if _state(now) not in self._verdicts and self._moves_since_lost(history) is None:
            self._solve([now])
        if _state(now) in self._winning_moves:
            return Hint(solvable=True, move=self._winning_moves[_state(now)])
        if self._moves_since_lost(history) is None:
            return Hint(solvable=None, undos=self._moves_since_winnable(history))
        self._find_first_lost(history)
        undos, lost_since = self._moves_since_winnable(history), self._moves_since_lost(history)
        hint = Hint(solvable=False, undos=undos, lost_since=lost_since)
        lost_at = len(history) - 1 - (lost_since or 0)
        if not lost_at:
            return hint._replace(lost_at=0)
        winning_move = self._winning_moves.get(_state(history[lost_at - 1]))
        if winning_move is None:
            return hint
        return hint._replace(lost_at=lost_at, winning_move=winning_move)

    def _moves_since_winnable(self, history: Sequence[Position]) -> int | None:
        """Count the moves since the latest position known to be winnable, if there is one."""
        return min(self._moves_ago(history, verdict=True), default=None)

    def _moves_since_lost(self, history: Sequence[Position]) -> int | None:
        """Count the moves since the earliest position known to be lost, if there is one."""
        return max(self._moves_ago(history, verdict=False), default=None)

    def _moves_ago(self, history: Sequence[Position], *, verdict: bool) -> list[int]:
        """Return, for each position with this verdict, the number of moves made since then."""
        return [
            ago
            for ago, position in enumerate(reversed(history))
            if self._verdicts.get(_state(position)) is verdict
        ]

    def _find_first_lost(self, history: Sequence[Position]) -> None:
        """Find the first position in `history` that cannot be won.

        This is like a binary search, but each round tests as many positions as the solver has
        lanes. It works because every position after a lost one is lost too. The result is left in
        `_verdicts`.
        """
        lanes = self._origin.solver.lanes
        while True:
            undos = self._moves_since_winnable(history)
            later = history if undos is None else history[len(history) - undos :]
            untried = list(takewhile(lambda p: _state(p) not in self._verdicts, later))
            if not untried:
                return
            cuts = {len(untried) * cut // (lanes + 1) for cut in range(1, lanes + 1)}
            self._solve([untried[cut] for cut in sorted(cuts)])

    def _solve(self, positions: list[Position]) -> None:
        """Store the verdicts of these positions, and of every position along their solutions."""
        found = self._origin.solver.solve(Starts.of(positions), Detail.WINNING_MOVES)
        for row, position in enumerate(positions):
            if found.solvable[row] != 1:
                verdict = None if found.solvable[row] == UNPROVED else False
                self._verdicts.setdefault(_state(position), verdict)
                continue
            for move in found.moves(row):
                self._verdicts[_state(position)] = True
                self._winning_moves[_state(position)] = move
                position = position.play(move)
