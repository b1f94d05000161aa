"""The general search: the solver for games with special cards. It assumes nothing about the rules.

It is a depth-first search that makes its moves through `step.py`. It memoises each state from
which no win, or no better win, is possible. At intervals it restarts from the root and tries the
takes in another order. Restarting stops one bad early move from using up the effort, and the memo
is kept, so finished states are not searched again. See "The general search" in
docs/internals/search.md.

A *fork* is a state with more than one legal move. Only forks are memoised. A *run* is the work
between two restarts.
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

# The memo stores each state as a key of one or more 64-bit words. It has room for this many words
# for each unit of effort, so a state with a longer key uses more than one unit.
_WORDS_PER_STATE = 4
_BYTES_PER_STATE = 8 * _WORDS_PER_STATE + 16  # an upper bound, including the hash table's slots
_MOST_STATES = 2**31 - 1  # a slot holds a state's index as an int32
_MOVES_PER_CALL = 300_000  # this many take a few hundredths of a second
_FIRST_SLOTS = 1024
_GROWTH = 4  # the factor by which the hash table grows
# The search restarts after _FIRST_RUN + known // _RUN_SHARE new states.
_FIRST_RUN = 16
_RUN_SHARE = 32
_EMPTY = -1
_NO_WIN = 1 << 14  # higher than the cost of any win

_PROGRESS = np.dtype(
    [
        ("capacity", np.int64),  # the most states that the memo may hold
        ("aim", np.int64),  # an _Aim
        ("best", np.int64),  # the cost of the best win so far
        ("depth", np.int64),  # the depth of the current fork, or -1 between runs
        ("known", np.int64),  # the number of states in the memo
        ("run_end", np.int64),  # the value of `known` at which this run ends
        ("slots", np.int64),  # the number of hash table slots in use, a power of two
        ("rng", np.uint64),
    ]
)
_FORK = np.dtype(
    [
        ("takes", np.int64),  # a bitboard of the takes not yet tried
        ("may_draw", np.int64),  # whether the draw is still to be tried
        ("moves", np.int64),  # the number of moves that lead here
    ]
)


class _Aim(IntEnum):
    ANY_WIN = 0
    FEWEST_DRAWS = 1
    # With goal cards, a win need not take every card, and extra takes can save a draw. The win
    # with the fewest moves may then differ from the win with the fewest draws.
    FEWEST_MOVES = 2


class _Result(IntEnum):
    PAUSED = 0
    WON = 1
    EXHAUSTED = 2  # every move list that could matter has been tried
    OUT_OF_ROOM = 3


class _Path(NamedTuple):
    """The search's stack, with one level for each fork between the root and the current state."""

    progress: Array  # one record of _PROGRESS
    forks: Array  # [depth]: a record of _FORK
    states: Array  # [depth]: a record of `step.STATE`
    keys: Array  # [depth, word]
    moves: Array  # the moves from the root, forced ones included
    best_moves: Array  # the best win so far, padded in front with NO_MOVE


class _Memo(NamedTuple):
    """The set of forks that lead to no win, or to none better than the best so far.

    Only the pages of these arrays that get used take up real memory.
    """

    keys: Array  # [state, word]
    slots: Array  # a hash table with linear probing: an index into `keys`, or _EMPTY


class GeneralSearcher:
    """The `Solver` for games with special cards."""

    lanes = 1
    seconds = 0.01

    def __init__(self, variant: Variant, effort: int) -> None:
        self._variant = variant
        self._effort = effort

    def solve(self, starts: Starts, detail: Detail) -> Verdicts:
        return self.solve_states(starts.states[:, 0], detail)

    def solve_states(self, states: Array, detail: Detail) -> Verdicts:
        """Solve an array of `step.STATE` records, from a game with or without special cards."""
        variant = self._variant
        verdicts = Verdicts.blank(variant, len(states), detail)
        aim = _Aim.FEWEST_DRAWS if detail >= Detail.FEWEST_DRAWS else _Aim.ANY_WIN
        for row, (result, best, moves) in enumerate(self._search_each(states, aim)):
            if best != _NO_WIN:
                draws = best - states[row]["draws"]
                verdicts.solvable[row] = 1
                verdicts.min_left[row] = 0
                if result == _Result.EXHAUSTED or not draws:
                    verdicts.min_draws[row] = draws
                if detail >= Detail.WINNING_MOVES:
                    verdicts.move_lists[row] = moves
            else:
                verdicts.solvable[row] = 0 if result == _Result.EXHAUSTED else UNPROVED
        return verdicts

    def fewest_moves(self, starts: Starts) -> list[int | None]:
        """Return each position's par, or None if it is unsolvable or the effort ran out."""
        return [
            best if result == _Result.EXHAUSTED and best != _NO_WIN else None
            for result, best, _ in self._search_each(starts.states[:, 0], _Aim.FEWEST_MOVES)
        ]

    def _search_each(self, states: Array, aim: _Aim) -> Iterator[tuple[_Result, int, Array]]:
        """Search each state. Yield how the search ended, and the cost and moves of its best win.

        The cost is _NO_WIN if no win was found. The next search overwrites the array of moves.
        """
        rules = step.rules_of(self._variant)
        path = self._path()
        memo = self._memo()
        progress = path.progress[0]
        for start in states:
            path.progress.fill(0)
            progress["capacity"] = len(memo.keys)
            progress["aim"] = aim
            progress["best"] = _NO_WIN
            progress["depth"] = -1
            path.states[0] = start
            path.forks[0]["moves"] = 0
            while (result := _advance(rules, path, memo)) == _Result.PAUSED:
                pass  # returning to Python lets it handle Ctrl-C
            yield result, int(progress["best"]), path.best_moves

    def _path(self) -> _Path:
        longest = self._variant.most_moves
        return _Path(
            progress=np.zeros(1, _PROGRESS),
            forks=np.zeros(longest + 2, _FORK),
            states=np.zeros(longest + 2, step.STATE),
            keys=np.zeros((longest + 2, step.key_words(self._variant)), np.int64),
            moves=np.zeros(longest, np.uint8),
            best_moves=np.zeros(longest, np.uint8),
        )

    def _memo(self) -> _Memo:
        effort = self._effort
        key_words = step.key_words(self._variant)

        def make() -> tuple[Array, Array]:
            with memory_for(effort, _BYTES_PER_STATE):
                slots = max(1 << (2 * effort).bit_length(), _FIRST_SLOTS)
                return np.empty(effort * _WORDS_PER_STATE, np.int64), np.empty(slots, np.int32)

        words, slots = per_thread(("general search", effort), make)
        capacity = min(effort, len(words) // key_words, _MOST_STATES)
        return _Memo(words[: capacity * key_words].reshape(capacity, key_words), slots)


@kernel
def _advance(rules_array: Array, path: _Path, memo: _Memo) -> _Result:
    """Continue the search for at most _MOVES_PER_CALL steps, and return PAUSED if unfinished."""
    rules = rules_array[0]
    progress = path.progress[0]
    if not progress.slots:
        _rehash(memo, progress, _FIRST_SLOTS)
    for _ in range(_MOVES_PER_CALL):
        if progress.depth < 0:  # start a run from the root
            progress.run_end = progress.known + _FIRST_RUN + progress.known // _RUN_SHARE
            won = _play_to_fork(rules, path, memo, 0, path.forks[0].moves)
        else:
            fork = path.forks[progress.depth]
            cost = _cost(rules, progress, path.states[progress.depth], fork.moves)
            if cost < progress.best and (fork.takes or fork.may_draw):
                won = _try_next_move(rules, path, memo)
            elif not progress.depth:
                return _Result.EXHAUSTED
            elif progress.known == progress.capacity:
                return _Result.OUT_OF_ROOM
            else:  # this fork is finished: backtrack, or restart if the run is over
                _remember(memo, progress, path.keys[progress.depth])
                progress.depth = progress.depth - 1 if progress.known < progress.run_end else -1
                continue
        if progress.depth < 0:  # the root led to no fork that is worth searching
            return _Result.EXHAUSTED
        if won and progress.aim == _Aim.ANY_WIN.value:
            return _Result.WON
    return _Result.PAUSED


@inlined
def _cost(rules: Rules, progress: Any, state: State, moves: int) -> int:
    """Return a lower bound on the cost, in moves or draws, of any win through this state.

    The memo is sound only because the state's key determines this bound.
    """
    if progress.aim == _Aim.FEWEST_MOVES.value:
        return moves + moves_needed(rules, state)
    return int(np.int64(state.draws))


@inlined
def _try_next_move(rules: Rules, path: _Path, memo: _Memo) -> bool:
    """Try the current fork's next move: a random untried take, or else the draw.

    Return whether that move, and any forced moves after it, make the best win so far.
    """
    progress = path.progress[0]
    depth = progress.depth
    fork = path.forks[depth]
    if fork.takes:
        progress.rng += GAMMA
        cards = fork.takes
        random_bits = np.int64(mix(progress.rng) >> np.uint64(32))
        for _ in range(random_bits * popcount(cards) >> 32):  # skip a random number of takes
            cards = without_lowest(cards)
        move = lowest(cards)
        fork.takes ^= 1 << move
    else:
        move = DRAW
        fork.may_draw = False
    path.states[depth + 1] = path.states[depth]
    path.moves[fork.moves] = move
    apply(rules, path.states[depth + 1], move)
    return _play_to_fork(rules, path, memo, depth + 1, fork.moves + 1)


@helper
def _play_to_fork(rules: Rules, path: _Path, memo: _Memo, depth: int, moves: int) -> bool:
    """Play forced moves from the state at `depth`, up to a fork, a win or a dead end.

    A fork that is not in the memo becomes the current fork. A win that is better than the best so
    far is recorded, and only then is the result True.
    """
    progress = path.progress[0]
    state = path.states[depth]
    while _cost(rules, progress, state, moves) < progress.best and cards_left(rules, state):
        options = takes(rules, state)
        may_draw = state.stock_count > 0 and not state.burnt_out
        if not (options or may_draw):
            return False
        if popcount(options) + may_draw > 1:
            write_key(rules, state, path.keys[depth])
            if memo.slots[_slot_of(memo, progress.slots, path.keys[depth])] == _EMPTY:
                progress.depth = depth
                fork = path.forks[depth]
                fork.takes, fork.may_draw, fork.moves = options, may_draw, moves
            return False
        move = lowest(options) if options else DRAW
        path.moves[moves] = move
        apply(rules, state, move)
        moves += 1
    cost = _cost(rules, progress, state, moves)
    if cost >= progress.best:
        return False
    progress.best = cost
    padding = len(path.best_moves) - moves
    for at in range(len(path.best_moves)):
        path.best_moves[at] = path.moves[at - padding] if at >= padding else NO_MOVE
    return True


@inlined
def _slot_of(memo: _Memo, slots: int, key: Array) -> int:
    """Return the slot that holds this key, or else the empty slot where it belongs."""
    hashed = np.uint64(0)
    for word in range(len(key)):
        hashed = mix(hashed + np.uint64(key[word]))
    slot = np.int64(hashed) & (slots - 1)
    while memo.slots[slot] != _EMPTY:
        differences = 0
        for word in range(len(key)):
            differences |= memo.keys[memo.slots[slot], word] ^ key[word]
        if not differences:
            break
        slot = (slot + 1) & (slots - 1)
    return int(slot)


@inlined
def _remember(memo: _Memo, progress: Any, key: Array) -> None:
    """Add a key to the memo, and enlarge the hash table if it is then over half full."""
    for word in range(len(key)):
        memo.keys[progress.known, word] = key[word]
    memo.slots[_slot_of(memo, progress.slots, key)] = progress.known
    progress.known += 1
    if 2 * progress.known > progress.slots:
        _rehash(memo, progress, min(_GROWTH * progress.slots, len(memo.slots)))


@helper
def _rehash(memo: _Memo, progress: Any, slots: int) -> None:
    """Rebuild the hash table with `slots` slots.

    The table starts small, because a small one is quick to clear and stays in the CPU cache.
    """
    progress.slots = slots
    for slot in range(slots):
        memo.slots[slot] = _EMPTY
    for state in range(progress.known):
        memo.slots[_slot_of(memo, slots, memo.keys[state])] = state
