"""The beam search: the solver for games with no special cards but too many tableaux to sweep.

It runs passes with a wider and wider beam. It stops when a pass wins, when the effort runs out,
or when a pass fails without having *cut* any state, which proves that there is no win. A state is
cut when it is dropped only because the beam is too narrow. `pruning.py` defines the states, and
docs/internals/search.md has the method.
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

# --- One pass: a breadth-first search that keeps the best states of each layer
#
# Layer n holds the states in which n cards have been taken. All layers lie end to end in one array:
#
#     | layer 0 | layer 1 | ... | parents | children being gathered |
#                                         ^ layer_start[depth]      ^ held
#
# A new layer is made in three steps. `_expand` gathers the children of the parents. `_evaluate`
# finds each child's takes and cost. `_close_layer` drops the children that cannot win, and then
# the costliest children until the layer fits the beam's width.
#
# A pass works in short steps, so that it can return to Python at any time.


BYTES_PER_STATE = 37  # an upper bound for each unit of effort: see `Beam.for_effort`

_STATES_AT_A_TIME = 4096
_WORK_PER_CALL = 200_000  # takes tried plus states evaluated, in a few hundredths of a second
_LAYER_SHARE = 4  # the children of one layer may use a quarter of the effort
_SLOTS_PER_CHILD = 2
_EMPTY = -1
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

_PROGRESS = np.dtype(
    [
        ("width", np.int64),  # the most states that a layer keeps
        ("capacity", np.int64),  # the most states that the pass may hold
        ("cut", np.int64),  # the number of states dropped because the beam was too narrow
        ("depth", np.int64),  # the layer being gathered
        ("expanded", np.int64),  # the states before this index have been expanded
        ("evaluated", np.int64),  # the states before this index have been evaluated
        ("held", np.int64),  # the number of states in all layers
        ("slots", np.int64),  # the number of hash table slots in use for this layer
        ("overflowed", np.int64),  # whether there was no room for a child
    ]
)


class PassResult(IntEnum):
    PAUSED = 0
    WON = 1
    DIED_OUT = 2
    OUT_OF_ROOM = 3


class Beam(NamedTuple):
    """The working memory of a pass. Only the pages that get used take up real memory."""

    progress: Array  # one record of _PROGRESS
    states: Array  # [state, word]
    layer_start: Array  # [depth]: the index of the layer's first state
    takes: Array  # [state in its layer]: the cards worth taking
    costs: Array  # [state in its layer]
    slots: Array  # a hash table, keyed by tableau: a state in the layer being gathered, or _EMPTY
    tally: Array  # [cost]: the number of states with that cost

    @classmethod
    def for_effort(cls, effort: int) -> "Beam":
        children = min(effort // _LAYER_SHARE + MAX_SPOTS, 2**30)
        return cls(
            progress=np.zeros(1, _PROGRESS),
            states=np.empty((effort + 1, STATE_WORDS), np.int64),
            layer_start=np.zeros(MAX_SPOTS + 2, np.int64),
            takes=np.empty(children, np.int64),
            costs=np.empty(children, np.int16),
            slots=np.empty(children * _SLOTS_PER_CHILD, np.int32),
            tally=np.zeros(COSTS, np.int32),
        )

    def run(self, puzzle: Puzzle, width: int, capacity: int) -> PassResult:
        """Run one pass from the puzzle's root, which must have cards left.

        `capacity` is the most states that the pass may hold. It must be from 1 to the effort.
        """
        self.states[0] = puzzle.root
        self.progress.fill(0)
        progress = self.progress[0]
        progress["width"] = width
        progress["capacity"] = capacity
        progress["held"] = 1
        while (outcome := _advance(puzzle, self)) == PassResult.PAUSED:
            pass  # returning to Python lets it handle Ctrl-C
        return PassResult(outcome)

    @property
    def held(self) -> int:
        return int(self.progress[0]["held"])

    @property
    def cut(self) -> int:
        return int(self.progress[0]["cut"])


@kernel
def _advance(puzzle: Puzzle, beam: Beam) -> PassResult:
    """Continue the pass for about _WORK_PER_CALL units of work, and return PAUSED if unfinished.

    After a win, each state of the last layer has one card left, which can be taken.
    """
    progress = beam.progress[0]
    work = 0
    while work < _WORK_PER_CALL:
        first_child = beam.layer_start[progress.depth]
        if progress.expanded < first_child:
            work += _expand(puzzle, beam, min(progress.expanded + _STATES_AT_A_TIME, first_child))
            if progress.overflowed:
                return PassResult.OUT_OF_ROOM
        elif progress.evaluated < progress.held:
            work += _evaluate(
                puzzle, beam, min(progress.evaluated + _STATES_AT_A_TIME, progress.held)
            )
        else:
            _close_layer(beam)
            if progress.held == first_child:
                return PassResult.DIED_OUT
            if popcount(beam.states[first_child, TABLEAU]) == 1:
                return PassResult.WON
            work += _clear_slots(beam, progress.held - first_child)
    return PassResult.PAUSED


@helper
def _expand(puzzle: Puzzle, beam: Beam, end: int) -> int:
    """Gather the children of the states before `end`, and return the number of takes tried.

    Children with the same tableau are merged, keeping the fewest draws for each rank.
    """
    progress, states = beam.progress[0], beam.states
    first_parent = beam.layer_start[progress.depth - 1]
    first_child = beam.layer_start[progress.depth]
    held, slots = progress.held, progress.slots
    limit = min(progress.capacity, first_child + len(beam.takes))
    tried = 0
    for parent in range(progress.expanded, end):
        takes = beam.takes[parent - first_parent]
        while takes:
            spot, takes = lowest(takes), without_lowest(takes)
            rank = puzzle.ranks[spot]
            tableau = states[parent, TABLEAU] ^ 1 << spot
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
    """Return the slot that holds this tableau, or else the empty slot where it belongs."""
    hashed = np.uint64(tableau) * _HASH_MULTIPLIER >> np.uint64(32)
    slot: int = np.int64(hashed * np.uint64(slots) >> np.uint64(32))  # type: ignore[assignment]
    while beam.slots[slot] != _EMPTY:
        if beam.states[first_child + beam.slots[slot], TABLEAU] == tableau:
            break
        slot = slot + 1 if slot + 1 < slots else 0
    return slot


@inlined
def _opened(puzzle: Puzzle, tableau: int, taken: int) -> int:
    """Return the cards of `tableau` that became open when the card at `taken` left."""
    opened = 0
    waiting = puzzle.holds_up[taken] & tableau
    while waiting:
        spot, waiting = lowest(waiting), without_lowest(waiting)
        opened |= (tableau & puzzle.waits_for[spot] == 0) << spot
    return opened


@helper
def _evaluate(puzzle: Puzzle, beam: Beam, end: int) -> int:
    """Find the takes and the cost of each new child before `end`.

    Return the number of children evaluated.
    """
    progress = beam.progress[0]
    first_child = beam.layer_start[progress.depth]
    begin = progress.evaluated
    crowded = progress.held - first_child > progress.width  # costs matter only if some may be cut
    for state in range(begin, end):
        takes, draws = worth_taking(puzzle, beam.states, state)
        cost = cost_of(puzzle, beam.states, state, draws) if takes and crowded else 0
        beam.takes[state - first_child], beam.costs[state - first_child] = takes, cost
    progress.evaluated = end
    return int(end - begin)


@helper
def _close_layer(beam: Beam) -> None:
    """Drop the layer's lost states, and then its costliest states until it fits the width."""
    progress = beam.progress[0]
    first = beam.layer_start[progress.depth]
    count = progress.held - first
    kept = 0
    cutoff, places_at_cutoff = _cost_cutoff(beam, count)
    for child in range(count):
        cost = beam.costs[child]
        if not beam.takes[child] or cost > cutoff or (cost == cutoff and not places_at_cutoff):
            continue
        places_at_cutoff -= cost == cutoff  # subtracts 0 or 1, to avoid a branch
        beam.takes[kept] = beam.takes[child]
        for word in range(STATE_WORDS):
            beam.states[first + kept, word] = beam.states[first + child, word]
        kept += 1
    progress.depth += 1
    progress.held = progress.evaluated = beam.layer_start[progress.depth] = first + kept


@helper
def _cost_cutoff(beam: Beam, count: int) -> tuple[int, int]:
    """Return the highest cost to keep, and how many states of exactly that cost may be kept.

    Also increase `progress.cut` by the number of states for which the beam has no room.
    """
    progress = beam.progress[0]
    alive = 0
    least, most = COSTS, 0
    for child in range(count):
        if beam.takes[child]:
            cost = beam.costs[child]
            beam.tally[cost] += 1
            alive += 1
            least, most = min(least, cost), max(most, cost)
    cutoff = COSTS
    places = progress.width
    if alive > places:
        progress.cut += alive - places
        cutoff = least
        while beam.tally[cutoff] < places:
            places -= beam.tally[cutoff]
            cutoff += 1
    for cost in range(least, most + 1):
        beam.tally[cost] = 0
    return cutoff, places


@helper
def _clear_slots(beam: Beam, parents: int) -> int:
    """Clear just enough of the hash table for the next layer, and return the work done.

    Using only part of the table helps that part to stay in the CPU cache.
    """
    children = 0
    for parent in range(parents):
        children += popcount(beam.takes[parent])
    slots = beam.progress[0].slots = min(children * _SLOTS_PER_CHILD, len(beam.slots))
    for slot in range(slots):
        beam.slots[slot] = _EMPTY
    return parents


# --- Recovering the solution from the layers of a pass


@kernel
def _trace_takes(puzzle: Puzzle, beam: Beam, takes: Array) -> None:
    """Fill `takes` with the spots of the win that the pass found with the fewest draws.

    The spots are in the order in which the pass took them, which a backward pass reverses.
    """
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
    """Return a parent of `child` in layer `depth`, and the spot whose take leads to `child`.

    A child may have been merged from several parents. This returns one from which the child got
    its number of draws for `next_rank`.
    """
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
def _add_draws(forward: Puzzle, takes: Array, moves: Array) -> int:
    """Fill `moves` with `takes` and the fewest draws between them. Return the number of draws.

    `moves` is padded in front with NO_MOVE.
    """
    ready = forward.root[READY:]
    draws = length = 0
    for spot in takes:
        rank = forward.ranks[spot]
        while draws < byte_of(ready, rank):
            moves[length] = DRAW
            draws += 1
            length += 1
        moves[length] = spot
        length += 1
        ready = forward.ready_after[draws, rank]
    padding = len(moves) - length
    for at in range(len(moves) - 1, -1, -1):
        moves[at] = moves[at - padding] if at >= padding else NO_MOVE
    return draws


# --- Passes in both directions, with increasing widths


# The widths never depend on the effort, so more effort only carries the same search further.
_FIRST_WIDTH = 16
_WIDENING = 8


class _Finding(NamedTuple):
    solvable: int  # 1, 0 or UNPROVED
    draws: int = UNPROVED  # the number of draws in the win that was found
    fewest: bool = False  # whether it is proved that no win has fewer draws


@dataclass
class _Direction:
    """The progress of the search in one direction, forward or backward."""

    puzzle: Puzzle
    width: int = _FIRST_WIDTH
    estimated_work: int = 0  # the direction with the lower estimate runs next

    def widen(self, cut: int) -> None:
        """Prepare for the next pass, after one that cut `cut` states and proved nothing."""
        self.estimated_work = (self.width + cut) ** 2 // self.width
        self.width *= _WIDENING


class Searcher:
    """The `Solver` for games that have no special cards but are too large to sweep."""

    lanes = 1
    seconds = 0.002

    def __init__(self, variant: Variant, effort: int) -> None:
        if effort < 1:
            raise TripeaksError(f"--effort must be at least 1, not {effort}")
        self._variant = variant
        self._effort = effort

    def solve(self, starts: Starts, detail: Detail) -> Verdicts:
        verdicts = Verdicts.blank(self._variant, starts.size, detail)
        move_lists = Verdicts.blank(self._variant, starts.size, Detail.WINNING_MOVES).move_lists
        search = _Search(self._variant, self._effort)
        for row in range(starts.size):
            start = OneStart.of(starts, row)
            found = search.decide(start, move_lists[row])
            if found.solvable == 1 and detail >= Detail.FEWEST_DRAWS:
                found = search.shorten(start, move_lists[row], found)
            verdicts.solvable[row] = found.solvable
            verdicts.min_left[row] = 0 if found.solvable == 1 else UNPROVED
            verdicts.min_draws[row] = found.draws if found.fewest else UNPROVED
        return (
            verdicts._replace(move_lists=move_lists) if detail >= Detail.WINNING_MOVES else verdicts
        )


class _Search:
    """Searches one position at a time, on one thread. Its methods write any win to `moves`."""

    def __init__(self, variant: Variant, effort: int) -> None:
        self._forward = Puzzle.blank(variant, backward=False)
        self._backward = Puzzle.blank(variant, backward=True)
        self._beam = per_thread(("search", effort), lambda: _beam_for(effort))
        self._effort = self._effort_left = effort

    def decide(self, start: OneStart, moves: Array) -> _Finding:
        """Find out whether `start` is solvable, within the effort."""
        self._effort_left = self._effort
        if not start.tableau:
            return _Finding(solvable=1, draws=0, fewest=True)
        return self._run_passes(start, moves)

    def shorten(self, start: OneStart, moves: Array, win: _Finding) -> _Finding:
        """Look for wins with fewer and fewer draws, with a fresh allowance of effort."""
        self._effort_left = self._effort
        while not win.fewest:
            shorter = self._run_passes(start._replace(stock=start.stock[: win.draws - 1]), moves)
            if shorter.solvable != 1:
                return win._replace(fewest=shorter.solvable == 0)
            win = shorter
        return win

    def _run_passes(self, start: OneStart, moves: Array) -> _Finding:
        """Run wider and wider passes until one gives a verdict or the effort runs out."""
        beam = self._beam
        directions = [_Direction(self._forward), _Direction(self._backward)]
        while self._effort_left > 0:
            direction = min(directions, key=lambda direction: direction.estimated_work)
            if direction.width == _FIRST_WIDTH:
                direction.puzzle.load(start)
            if direction.puzzle.spots[UNKNOWN_RANK]:
                return _Finding(solvable=0)  # an unknown card can never be taken
            outcome = beam.run(direction.puzzle, direction.width, self._effort_left)
            self._effort_left -= beam.held
            if outcome is PassResult.WON:
                return self._record_win(direction.puzzle, start, moves)
            if outcome is PassResult.OUT_OF_ROOM:
                break
            if not beam.cut:
                return _Finding(solvable=0)
            direction.widen(beam.cut)
        return _Finding(solvable=UNPROVED)

    def _record_win(self, puzzle: Puzzle, start: OneStart, moves: Array) -> _Finding:
        """Write the solution of the pass that has just won to `moves`."""
        takes = np.empty(start.cards_left, np.int64)
        _trace_takes(puzzle, self._beam, takes)
        if puzzle.backward:
            takes = takes[::-1].copy()
        draws = _add_draws(self._forward, takes, moves)
        # A backward pass prefers the last stock cards, so its win may draw more than it needs to.
        was_exhaustive = not puzzle.backward and not self._beam.cut
        return _Finding(solvable=1, draws=draws, fewest=was_exhaustive or not draws)


def _beam_for(effort: int) -> Beam:
    with memory_for(effort, BYTES_PER_STATE):
        return Beam.for_effort(effort)
