"""The search: the solver of games with too many tableaux to sweep.

It is a beam search, run wider and wider until a pass wins, a pass cuts nothing, or effort is out.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import DRAW, MAX_SPOTS, NO_MOVE, UNKNOWN_RANK
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, popcount, without_lowest
from tripeaks_cli.jit.kernel import helper, inlined, kernel
from tripeaks_cli.jit.memory import per_thread
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.solver.interface import UNPROVED, Detail, Starts, Verdicts, memory_for
from tripeaks_cli.solver.pruning import (
    COSTS,
    NEVER,
    OPEN,
    READY,
    STATE_WORDS,
    TABLEAU,
    OneStart,
    Puzzle,
    byte_of,
    cost_of,
    least_bytes,
    ready_for,
    worth_taking,
)

# --- One pass: layer by layer of cards taken, keeping the best states of each
#
# All layers lie end to end in one array. The children of the latest are gathered behind it, judged,
# and thinned in place. A pass goes in short steps, so that it can return to Python at any time.


BYTES_PER_STATE = 37  # of the effort, at most: see `Beam.for_effort`

_STATES_AT_A_TIME = 4096  # states
_WORK_PER_CALL = 200_000  # takes tried and states judged: some hundredths of a second
_LAYER_SHARE = 4  # the children of one layer may use one part in so many of the effort
_SLOTS_PER_CHILD = 2
_EMPTY = -1
_SPREAD = np.uint64(0x9E3779B97F4A7C15)

_PROGRESS = np.dtype(
    [
        ("width", np.int64),  # the most states that a layer keeps
        ("room", np.int64),  # the most states that the pass may hold
        ("cut", np.int64),  # the states dropped for want of width
        ("depth", np.int64),  # the layer being gathered
        ("expanded", np.int64),  # the states before this one have given their children
        ("judged", np.int64),
        ("held", np.int64),
        ("slots", np.int64),  # how many are in use for this layer
        ("overflowed", np.int64),
    ]
)


class PassResult(IntEnum):
    PAUSED = 0
    WON = 1
    DIED_OUT = 2
    OUT_OF_ROOM = 3


class Beam(NamedTuple):
    """The memory of a pass. The system provides only those pages that get used."""

    progress: Array  # one record of _PROGRESS
    states: Array  # [state, word]
    layer_start: Array  # [depth]: a state
    takes: Array  # [state in its layer]: the cards worth taking
    costs: Array  # [state in its layer]
    slots: Array  # a hash table by tableau of the layer being gathered: a state in it, or _EMPTY
    tally: Array  # [cost]: how many states have it

    @classmethod
    def for_effort(cls, effort: int) -> "Beam":
        children = min(effort // _LAYER_SHARE + MAX_SPOTS, 2**30)
        return cls(
            np.zeros(1, _PROGRESS),
            np.empty((effort + 1, STATE_WORDS), np.int64),
            np.zeros(MAX_SPOTS + 2, np.int64),
            np.empty(children, np.int64),
            np.empty(children, np.int16),
            np.empty(children * _SLOTS_PER_CHILD, np.int32),
            np.zeros(COSTS, np.int32),
        )

    def run(self, puzzle: Puzzle, width: int, room: int) -> PassResult:
        """Search from a root that has cards left. `room` is from 1 to the effort."""
        self.states[0] = puzzle.root
        self.progress.fill(0)
        progress = self.progress[0]
        progress["width"], progress["room"], progress["held"] = width, room, 1
        while (outcome := _advance(puzzle, self)) == PassResult.PAUSED:
            pass  # Python looks for Ctrl-C here
        return PassResult(outcome)

    @property
    def held(self) -> int:
        return int(self.progress[0]["held"])

    @property
    def cut(self) -> int:
        return int(self.progress[0]["cut"])


@kernel
def _advance(puzzle: Puzzle, beam: Beam) -> PassResult:
    """Go on with the pass for a while. On a win, the last layer is states with one card left."""
    progress, work = beam.progress[0], 0
    while work < _WORK_PER_CALL:
        first_child = beam.layer_start[progress.depth]
        if progress.expanded < first_child:
            work += _expand(puzzle, beam, min(progress.expanded + _STATES_AT_A_TIME, first_child))
            if progress.overflowed:
                return PassResult.OUT_OF_ROOM
        elif progress.judged < progress.held:
            work += _judge(puzzle, beam, min(progress.judged + _STATES_AT_A_TIME, progress.held))
        else:
            _thin(beam)
            if progress.held == first_child:
                return PassResult.DIED_OUT
            if popcount(beam.states[first_child, TABLEAU]) == 1:
                return PassResult.WON
            work += _clear_slots(beam, progress.held - first_child)
    return PassResult.PAUSED


@helper
def _expand(puzzle: Puzzle, beam: Beam, end: int) -> int:
    """Gather the children of the states up to `end`, and count the takes tried."""
    progress, states = beam.progress[0], beam.states
    first_parent = beam.layer_start[progress.depth - 1]
    first_child, held, slots = beam.layer_start[progress.depth], progress.held, progress.slots
    limit, tried = min(progress.room, first_child + len(beam.takes)), 0
    for parent in range(progress.expanded, end):
        takes = beam.takes[parent - first_parent]
        while takes:
            spot, takes = lowest(takes), without_lowest(takes)
            rank, tableau = puzzle.ranks[spot], states[parent, TABLEAU] ^ 1 << spot
            draws = ready_for(states, parent, rank)
            low, high = puzzle.ready_after[draws, rank, 0], puzzle.ready_after[draws, rank, 1]
            tried += 1
            slot = _slot_of(beam, slots, first_child, tableau)
            if beam.slots[slot] != _EMPTY:
                child = first_child + beam.slots[slot]
                states[child, READY] = least_bytes(states[child, READY], low)
                states[child, READY + 1] = least_bytes(states[child, READY + 1], high)
            elif held < limit:
                beam.slots[slot] = held - first_child
                states[held, TABLEAU] = tableau
                states[held, OPEN] = states[parent, OPEN] & tableau | _opened(puzzle, tableau, spot)
                states[held, READY], states[held, READY + 1] = low, high
                held += 1
            else:
                progress.overflowed = True
                return tried
    progress.expanded, progress.held = end, held
    return tried


@inlined
def _slot_of(beam: Beam, slots: int, first_child: int, tableau: int) -> int:
    """The slot that has this tableau, or else the empty one where it belongs."""
    hashed = np.uint64(tableau) * _SPREAD >> np.uint64(32)
    slot: int = np.int64(hashed * np.uint64(slots) >> np.uint64(32))  # type: ignore[assignment]
    while beam.slots[slot] != _EMPTY:
        if beam.states[first_child + beam.slots[slot], TABLEAU] == tableau:
            break
        slot = slot + 1 if slot + 1 < slots else 0
    return slot


@inlined
def _opened(puzzle: Puzzle, tableau: int, taken: int) -> int:
    opened, waiting = 0, puzzle.holds_up[taken] & tableau
    while waiting:
        spot, waiting = lowest(waiting), without_lowest(waiting)
        opened |= (tableau & puzzle.waits_for[spot] == 0) << spot
    return opened


@helper
def _judge(puzzle: Puzzle, beam: Beam, end: int) -> int:
    progress = beam.progress[0]
    first_child, begin = beam.layer_start[progress.depth], progress.judged
    crowded = progress.held - first_child > progress.width
    for state in range(begin, end):
        takes, draws = worth_taking(puzzle, beam.states, state)
        cost = cost_of(puzzle, beam.states, state, draws) if takes and crowded else 0
        beam.takes[state - first_child], beam.costs[state - first_child] = takes, cost
    progress.judged = end
    return int(end - begin)


@helper
def _thin(beam: Beam) -> None:
    """Close the layer: drop its lost states, and then the costliest until it fits the width."""
    progress = beam.progress[0]
    first = beam.layer_start[progress.depth]
    count, kept = progress.held - first, 0
    bar, places_at_bar = _bar(beam, count)
    for child in range(count):
        cost = beam.costs[child]
        if not beam.takes[child] or cost > bar or (cost == bar and not places_at_bar):
            continue
        places_at_bar -= cost == bar
        beam.takes[kept] = beam.takes[child]
        for word in range(STATE_WORDS):
            beam.states[first + kept, word] = beam.states[first + child, word]
        kept += 1
    progress.depth += 1
    progress.held = progress.judged = beam.layer_start[progress.depth] = first + kept


@helper
def _bar(beam: Beam, count: int) -> tuple[int, int]:
    """The highest cost that is kept, and how many states of that cost are."""
    progress = beam.progress[0]
    alive, least, most = 0, COSTS, 0
    for child in range(count):
        if beam.takes[child]:
            cost = beam.costs[child]
            beam.tally[cost] += 1
            alive, least, most = alive + 1, min(least, cost), max(most, cost)
    bar, places = COSTS, progress.width
    if alive > places:
        progress.cut += alive - places
        bar = least
        while beam.tally[bar] < places:
            places -= beam.tally[bar]
            bar += 1
    for cost in range(least, most + 1):
        beam.tally[cost] = 0
    return bar, places


@helper
def _clear_slots(beam: Beam, parents: int) -> int:
    """Empty just enough of the hash table for the next layer: a small one stays in the cache."""
    children = 0
    for parent in range(parents):
        children += popcount(beam.takes[parent])
    slots = beam.progress[0].slots = min(children * _SLOTS_PER_CHILD, len(beam.slots))
    for slot in range(slots):
        beam.slots[slot] = _EMPTY
    return parents


# --- Reading the winning line out of the layers of a pass


@kernel
def _trace_takes(puzzle: Puzzle, beam: Beam, takes: Array) -> None:
    """The spots of the best line of a won pass, in the order in which the pass took them."""
    last_layer = len(takes) - 1
    state, spot, fewest = 0, 0, NEVER
    for last in range(beam.layer_start[last_layer], beam.layer_start[last_layer + 1]):
        card = lowest(beam.states[last, TABLEAU])
        draws = ready_for(beam.states, last, puzzle.ranks[card])
        if draws < fewest:
            state, spot, fewest = last, card, draws
    takes[last_layer] = spot
    for depth in range(last_layer - 1, -1, -1):
        state, spot = _parent(puzzle, beam, depth, state, puzzle.ranks[spot])
        takes[depth] = spot


@helper
def _parent(puzzle: Puzzle, beam: Beam, depth: int, child: int, next_rank: int) -> tuple[int, int]:
    """A state of that layer, and the take from it, that made `child` ready for a rank."""
    states = beam.states
    for parent in range(beam.layer_start[depth], beam.layer_start[depth + 1]):
        taken = states[parent, TABLEAU] ^ states[child, TABLEAU]
        if taken & states[child, TABLEAU] or not taken & states[parent, OPEN]:
            continue
        rank = puzzle.ranks[lowest(taken)]
        draws = ready_for(states, parent, rank)
        wanted = ready_for(states, child, next_rank)
        if draws != NEVER and byte_of(puzzle.ready_after[draws, rank], next_rank) == wanted:
            return parent, lowest(taken)
    raise AssertionError("every state has a parent")


@kernel
def _add_draws(forward: Puzzle, takes: Array, line: Array) -> int:
    """Put the fewest draws between these takes, and return how many. `line` is padded in front."""
    ready, draws, length = forward.root[READY:], 0, 0
    for spot in takes:
        rank = forward.ranks[spot]
        while draws < byte_of(ready, rank):
            line[length] = DRAW
            draws, length = draws + 1, length + 1
        line[length] = spot
        ready, length = forward.ready_after[draws, rank], length + 1
    padding = len(line) - length
    for at in range(len(line) - 1, -1, -1):
        line[at] = line[at - padding] if at >= padding else NO_MOVE
    return draws


# --- Passes in both directions, ever wider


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
            start = OneStart.of(starts, row)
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

    def decide(self, start: OneStart, line: Array) -> _Finding:
        self._effort_left = self._effort
        return self._widen(start, line) if start.tableau else _Finding(1, draws=0, fewest=True)

    def shorten(self, start: OneStart, line: Array, win: _Finding) -> _Finding:
        """With the effort once more, look for wins with ever fewer draws."""
        self._effort_left = self._effort
        while not win.fewest:
            shorter = self._widen(start._replace(stock=start.stock[: win.draws - 1]), line)
            if shorter.solvable != 1:
                return win._replace(fewest=shorter.solvable == 0)
            win = shorter
        return win

    def _widen(self, start: OneStart, line: Array) -> _Finding:
        beam, fronts = self._beam, [_Front(self._forward), _Front(self._backward)]
        while self._effort_left > 0:
            front = min(fronts, key=lambda front: front.outlook)
            if front.width == _FIRST_WIDTH:
                front.puzzle.pose(start)
            if front.puzzle.spots[UNKNOWN_RANK]:
                return _Finding(0)  # such a card is never taken
            outcome = beam.run(front.puzzle, front.width, self._effort_left)
            self._effort_left -= beam.held
            if outcome is PassResult.WON:
                return self._win(front.puzzle, start, line)
            if outcome is PassResult.OUT_OF_ROOM:
                break
            if not beam.cut:
                return _Finding(0)
            front.widen(beam.cut)
        return _Finding(UNPROVED)

    def _win(self, puzzle: Puzzle, start: OneStart, line: Array) -> _Finding:
        takes = np.empty(start.cards_left, np.int64)
        _trace_takes(puzzle, self._beam, takes)
        draws = _add_draws(self._forward, takes[::-1].copy() if puzzle.backward else takes, line)
        # A backward pass spares the front of the stock, so its line may draw more than it must.
        saw_every_line = not puzzle.backward and not self._beam.cut
        return _Finding(1, draws, fewest=saw_every_line or not draws)


def _beam_for(effort: int) -> Beam:
    with memory_for(effort, BYTES_PER_STATE):
        return Beam.for_effort(effort)
