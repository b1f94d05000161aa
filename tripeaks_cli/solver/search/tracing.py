"""Read the winning line out of the layers of a pass, from the last card back to the first."""

from tripeaks_cli.game.cards import DRAW, NO_MOVE
from tripeaks_cli.solver.bits import lowest
from tripeaks_cli.solver.compiling import helper, kernel
from tripeaks_cli.solver.search.beam import Beam
from tripeaks_cli.solver.search.puzzle import Puzzle
from tripeaks_cli.solver.search.states import NEVER, OPEN, TABLEAU, ready_for
from tripeaks_cli.solver.vectors import Array


@kernel
def trace(puzzle: Puzzle, beam: Beam, line: Array) -> int:
    """Write the line with the fewest draws that a won pass holds, and return its draws.

    `line` has room for the longest, and is padded in front.
    """
    last_layer = beam.progress[0].depth - 1
    state, spot, fewest = 0, 0, NEVER
    for last in range(beam.layer_start[last_layer], beam.layer_start[last_layer + 1]):
        card = lowest(beam.states[last, TABLEAU])
        draws = ready_for(beam.states, last, puzzle.ranks[card])
        if draws < fewest:
            state, spot, fewest = last, card, draws

    at, draws = len(line), fewest
    for depth in range(last_layer, -1, -1):
        at -= 1
        line[at], earlier_draws = spot, 0
        if depth:
            state, spot = _parent(puzzle, beam, depth - 1, state, puzzle.ranks[spot])
            earlier_draws = ready_for(beam.states, state, puzzle.ranks[spot])
        for _ in range(draws - earlier_draws):
            at -= 1
            line[at] = DRAW
        draws = earlier_draws
    for padding in range(at):
        line[padding] = NO_MOVE
    return fewest


@helper
def _parent(puzzle: Puzzle, beam: Beam, depth: int, child: int, next_rank: int) -> tuple[int, int]:
    """The state of that layer, and the take from it, that leave `child` soonest ready for a rank."""
    states = beam.states
    found, soonest = (0, 0), NEVER
    for parent in range(beam.layer_start[depth], beam.layer_start[depth + 1]):
        taken = states[parent, TABLEAU] ^ states[child, TABLEAU]
        if taken & states[child, TABLEAU] or not taken & states[parent, OPEN]:
            continue
        rank = puzzle.ranks[lowest(taken)]
        draws = ready_for(states, parent, rank)
        if draws != NEVER:
            ready = puzzle.ready_after[draws, rank, next_rank >> 3] >> 8 * (next_rank & 7) & NEVER
            if ready == ready_for(states, child, next_rank):
                return parent, lowest(taken)
    return found
