"""The general search: the solver of games with special cards. It assumes nothing of the rules.

It goes depth first through `step.py`, and remembers each state from which no win, or no quicker
one, is left. Every so often it starts again from the top, with its takes in another order. That
loses nothing that it has learnt, and keeps one bad early move from using up the effort.
"""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, NO_MOVE
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import GAMMA, lowest, mix, popcount, without_lowest
from tripeaks_cli.jit.kernel import helper, inlined, kernel
from tripeaks_cli.jit.memory import per_thread
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.solver import step
from tripeaks_cli.solver.interface import UNPROVED, Detail, Starts, Verdicts, memory_for
from tripeaks_cli.solver.step import Rules, State, apply, cards_left, moves_needed, takes, write_key

_WORDS_PER_STATE = 4  # of the effort: a state with a longer key counts as more than one
_BYTES_PER_STATE = 8 * _WORDS_PER_STATE + 16  # with its slots, at most
_MOST_STATES = 2**31 - 1  # that a slot can name
_MOVES_PER_CALL = 300_000  # some hundredths of a second
_FIRST_SLOTS, _GROWTH = 1024, 4
_FIRST_RUN, _RUN_SHARE = 16, 32  # a run learns so many states, and one part in so many of the rest
_EMPTY = -1
_NO_WIN = 1 << 14  # more than any line costs

_PROGRESS = np.dtype(
    [
        ("room", np.int64),  # the most states that may be remembered
        ("aim", np.int64),
        ("best", np.int64),  # the cost of the best win so far
        ("depth", np.int64),  # the fork in hand, or -1 between runs
        ("known", np.int64),  # the states remembered
        ("run_end", np.int64),  # the value of `known` at which this run ends
        ("slots", np.int64),  # how many are in use: a power of two
        ("dice", np.uint64),
    ]
)
_FORK = np.dtype(
    [
        ("takes", np.int64),  # those not yet tried
        ("may_draw", np.int64),  # whether the draw is still to be tried
        ("moves", np.int64),  # the length of the line that leads here
    ]
)


class _Aim(IntEnum):
    ANY_WIN = 0
    FEWEST_DRAWS = 1
    FEWEST_MOVES = 2  # not the same: with goals, a needless card can save a draw


class _Result(IntEnum):
    PAUSED = 0
    WON = 1
    EXHAUSTED = 2  # every line that could matter has been followed
    OUT_OF_ROOM = 3


class _Path(NamedTuple):
    """The line being followed, by its forks: the states that have more than one move."""

    progress: Array  # one record of _PROGRESS
    forks: Array  # [depth]
    states: Array  # [depth]
    keys: Array  # [depth, word]
    moves: Array
    best_line: Array  # padded in front with NO_MOVE


class _Memo(NamedTuple):
    """The forks that lead to no better win. The system provides only the pages that get used."""

    keys: Array  # [state, word]
    slots: Array  # a hash table: a state, or _EMPTY


class GeneralSearcher:
    lanes = 1
    seconds = 0.01

    def __init__(self, variant: Variant, effort: int) -> None:
        self._variant, self._effort = variant, effort

    def solve(self, starts: Starts, detail: Detail) -> Verdicts:
        return self.solve_states(starts.whole[:, 0], detail)

    def solve_states(self, states: Array, detail: Detail) -> Verdicts:
        variant = self._variant
        verdicts = Verdicts.blank(variant, len(states), detail)
        aim = _Aim.FEWEST_DRAWS if detail >= Detail.FEWEST_DRAWS else _Aim.ANY_WIN
        for row, (result, best, line) in enumerate(self._searched(states, aim)):
            if best != _NO_WIN:
                draws = best - states[row]["draws"]
                verdicts.solvable[row], verdicts.min_left[row] = 1, 0
                if result == _Result.EXHAUSTED or not draws:
                    verdicts.min_draws[row] = draws
                if detail >= Detail.WINNING_LINES:
                    verdicts.lines[row] = line
            else:
                verdicts.solvable[row] = 0 if result == _Result.EXHAUSTED else UNPROVED
        return verdicts

    def fewest_moves(self, starts: Starts) -> list[int | None]:
        return [
            best if result == _Result.EXHAUSTED and best != _NO_WIN else None
            for result, best, _ in self._searched(starts.whole[:, 0], _Aim.FEWEST_MOVES)
        ]

    def _searched(self, states: Array, aim: _Aim) -> Iterator[tuple[_Result, int, Array]]:
        """For each state: how its search ended, and the cost and the line of its best win."""
        rules, path, memo = step.rules_of(self._variant), self._path(), self._memo()
        progress = path.progress[0]
        for start in states:
            path.progress.fill(0)
            progress["room"], progress["best"], progress["depth"] = len(memo.keys), _NO_WIN, -1
            progress["aim"], path.states[0], path.forks[0]["moves"] = aim, start, 0
            while (result := _advance(rules, path, memo)) == _Result.PAUSED:
                pass  # Python looks for Ctrl-C here
            yield result, int(progress["best"]), path.best_line

    def _path(self) -> _Path:
        longest = self._variant.most_moves
        return _Path(
            np.zeros(1, _PROGRESS),
            np.zeros(longest + 2, _FORK),
            np.zeros(longest + 2, step.STATE),
            np.zeros((longest + 2, step.key_words(self._variant)), np.int64),
            *np.zeros((2, longest), np.uint8),
        )

    def _memo(self) -> _Memo:
        effort, width = self._effort, step.key_words(self._variant)

        def make() -> tuple[Array, Array]:
            with memory_for(effort, _BYTES_PER_STATE):
                slots = max(1 << (2 * effort).bit_length(), _FIRST_SLOTS)
                return np.empty(effort * _WORDS_PER_STATE, np.int64), np.empty(slots, np.int32)

        words, slots = per_thread(("general search", effort), make)
        room = min(effort, len(words) // width, _MOST_STATES)
        return _Memo(words[: room * width].reshape(room, width), slots)


@kernel
def _advance(game: Array, path: _Path, memo: _Memo) -> _Result:
    """Go on with the search for a while."""
    rules, progress = game[0], path.progress[0]
    if not progress.slots:
        _spread(memo, progress, _FIRST_SLOTS)
    for _ in range(_MOVES_PER_CALL):
        if progress.depth < 0:
            progress.run_end = progress.known + _FIRST_RUN + progress.known // _RUN_SHARE
            won = _arrive(rules, path, memo, 0, path.forks[0].moves)
        else:
            fork = path.forks[progress.depth]
            cost = _cost(rules, progress, path.states[progress.depth], fork.moves)
            if cost < progress.best and (fork.takes or fork.may_draw):
                won = _branch(rules, path, memo)
            elif not progress.depth:
                return _Result.EXHAUSTED
            elif progress.known == progress.room:
                return _Result.OUT_OF_ROOM
            else:
                _remember(memo, progress, path.keys[progress.depth])
                progress.depth = progress.depth - 1 if progress.known < progress.run_end else -1
                continue
        if progress.depth < 0:
            return _Result.EXHAUSTED
        if won and progress.aim == _Aim.ANY_WIN.value:
            return _Result.WON
    return _Result.PAUSED


@inlined
def _cost(rules: Rules, progress: Any, state: State, moves: int) -> int:
    """The least that a win through this state can cost. Its key tells it, as the memo needs."""
    if progress.aim == _Aim.FEWEST_MOVES.value:
        return moves + moves_needed(rules, state)
    return int(np.int64(state.draws))


@inlined
def _branch(rules: Rules, path: _Path, memo: _Memo) -> bool:
    """Try a move of the fork in hand: a take at random, or at last the draw."""
    progress = path.progress[0]
    depth, fork = progress.depth, path.forks[progress.depth]
    if fork.takes:
        progress.dice += GAMMA
        cards = fork.takes
        for _ in range(np.int64(mix(progress.dice) >> np.uint64(32)) * popcount(cards) >> 32):
            cards = without_lowest(cards)
        move = lowest(cards)
        fork.takes ^= 1 << move
    else:
        move, fork.may_draw = DRAW, False
    path.states[depth + 1], path.moves[fork.moves] = path.states[depth], move
    apply(rules, path.states[depth + 1], move)
    return _arrive(rules, path, memo, depth + 1, fork.moves + 1)


@helper
def _arrive(rules: Rules, path: _Path, memo: _Memo, depth: int, moves: int) -> bool:
    """Make any forced moves, and take a new fork in hand. True for a better win."""
    progress, state = path.progress[0], path.states[depth]
    while _cost(rules, progress, state, moves) < progress.best and cards_left(rules, state):
        options, may_draw = takes(rules, state), state.stock_count > 0 and not state.burnt_out
        if not (options or may_draw):
            return False
        if popcount(options) + may_draw > 1:
            write_key(rules, state, path.keys[depth])
            if memo.slots[_slot_of(memo, progress.slots, path.keys[depth])] == _EMPTY:
                fork, progress.depth = path.forks[depth], depth
                fork.takes, fork.may_draw, fork.moves = options, may_draw, moves
            return False
        path.moves[moves] = move = lowest(options) if options else DRAW
        apply(rules, state, move)
        moves += 1
    cost = _cost(rules, progress, state, moves)
    if cost >= progress.best:
        return False
    progress.best, padding = cost, len(path.best_line) - moves
    for at in range(len(path.best_line)):
        path.best_line[at] = path.moves[at - padding] if at >= padding else NO_MOVE
    return True


@inlined
def _slot_of(memo: _Memo, slots: int, key: Array) -> int:
    """The slot that has this key, or else the empty one where it belongs."""
    hashed = np.uint64(0)
    for word in range(len(key)):
        hashed = mix(hashed + np.uint64(key[word]))
    slot = np.int64(hashed) & slots - 1
    while memo.slots[slot] != _EMPTY:
        differences = 0
        for word in range(len(key)):
            differences |= memo.keys[memo.slots[slot], word] ^ key[word]
        if not differences:
            break
        slot = slot + 1 & slots - 1
    return int(slot)


@inlined
def _remember(memo: _Memo, progress: Any, key: Array) -> None:
    for word in range(len(key)):
        memo.keys[progress.known, word] = key[word]
    memo.slots[_slot_of(memo, progress.slots, key)] = progress.known
    progress.known += 1
    if 2 * progress.known > progress.slots:
        _spread(memo, progress, min(_GROWTH * progress.slots, len(memo.slots)))


@helper
def _spread(memo: _Memo, progress: Any, slots: int) -> None:
    """Use so many slots. A small table is quick to clear, and stays in the cache."""
    progress.slots = slots
    for slot in range(slots):
        memo.slots[slot] = _EMPTY
    for state in range(progress.known):
        memo.slots[_slot_of(memo, slots, memo.keys[state])] = state
