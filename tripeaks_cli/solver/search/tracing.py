"""Read the winning line out of the layers of a pass."""

from tripeaks_cli.game.cards import DRAW, NO_MOVE
from tripeaks_cli.solver.bits import lowest
from tripeaks_cli.solver.compiling import helper, kernel
from tripeaks_cli.solver.search.beam import Beam
from tripeaks_cli.solver.search.puzzle import Puzzle
from tripeaks_cli.solver.search.states import NEVER, OPEN, READY, TABLEAU, byte_of, ready_for
from tripeaks_cli.solver.vectors import Array


@kernel
def trace_takes(puzzle: Puzzle, beam: Beam, takes: Array) -> None:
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
def write_line(forward: Puzzle, takes: Array, line: Array) -> int:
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
