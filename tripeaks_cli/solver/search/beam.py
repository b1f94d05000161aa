"""One pass of the search: layer by layer of cards taken, keeping the best states of each.

All layers lie end to end in one array. The children of the latest are gathered behind it, judged,
and thinned in place. A pass goes in short steps, so that it can return to Python at any time.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import MAX_SPOTS
from tripeaks_cli.solver.bits import lowest, popcount, without_lowest
from tripeaks_cli.solver.compiling import helper, inlined, kernel
from tripeaks_cli.solver.search.judging import COSTS, cost_of, worth_taking
from tripeaks_cli.solver.search.puzzle import Puzzle
from tripeaks_cli.solver.search.states import (
    OPEN,
    READY,
    STATE_WORDS,
    TABLEAU,
    least_bytes,
    ready_for,
)
from tripeaks_cli.solver.vectors import Array

BYTES_PER_STATE = 37  # of the effort, at most: see `Beam.for_effort`

_STEP = 4096  # states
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


class Outcome(IntEnum):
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

    def run(self, puzzle: Puzzle, width: int, room: int) -> Outcome:
        """Search from a root that has cards left. `room` is from 1 to the effort."""
        self.states[0] = puzzle.root
        self.progress.fill(0)
        progress = self.progress[0]
        progress["width"], progress["room"], progress["held"] = width, room, 1
        while (outcome := _advance(puzzle, self)) == Outcome.PAUSED:
            pass  # Python looks for Ctrl-C here
        return Outcome(outcome)

    @property
    def held(self) -> int:
        return int(self.progress[0]["held"])

    @property
    def cut(self) -> int:
        return int(self.progress[0]["cut"])


@kernel
def _advance(puzzle: Puzzle, beam: Beam) -> Outcome:
    """Go on with the pass for a while. On a win, the last layer is states with one card left."""
    progress, work = beam.progress[0], 0
    while work < _WORK_PER_CALL:
        first_child = beam.layer_start[progress.depth]
        if progress.expanded < first_child:
            work += _expand(puzzle, beam, min(progress.expanded + _STEP, first_child))
            if progress.overflowed:
                return Outcome.OUT_OF_ROOM
        elif progress.judged < progress.held:
            work += _judge(puzzle, beam, min(progress.judged + _STEP, progress.held))
        else:
            _thin(beam)
            if progress.held == first_child:
                return Outcome.DIED_OUT
            if popcount(beam.states[first_child, TABLEAU]) == 1:
                return Outcome.WON
            work += _clear_slots(beam, progress.held - first_child)
    return Outcome.PAUSED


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
