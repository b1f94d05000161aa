"""Which takes from a state can still win, and how promising it is.

`worth_taking` drops only what is proved needless. `cost_of` is a guess, and no proof rests on it.
"""

import numpy as np

from tripeaks_cli.game.cards import KING, WILD_RANK
from tripeaks_cli.solver.bits import lowest, popcount, without_lowest
from tripeaks_cli.solver.compiling import inlined
from tripeaks_cli.solver.search.puzzle import GIVER, PLAIN_RANKS, TAKER, Puzzle
from tripeaks_cli.solver.search.states import NEVER, OPEN, TABLEAU, ready_for
from tripeaks_cli.solver.vectors import Array

COSTS = 1 << 14  # every cost is below this

# Tuned for wins at a small width, on other deals than those of the tests and benchmarks.
_BASE_COST = 4000
_PER_DRAW, _PER_OPEN_CARD, _PER_OPEN_RANK, _PER_WILD_KEPT = 63, -40, -20, -120
_PER_RANK_GONE, _PER_PAIR_OF_A_RANK = 40, 4
_BY_SPARE_GIVERS = np.array([150, 65, 15, 0])

_PLAIN = (1 << PLAIN_RANKS) - 1
_CARD = 1 << 16  # one card, in a number whose low bits hold a set of ranks
_IMPOSSIBLE = -(1 << 40)


@inlined
def worth_taking(puzzle: Puzzle, states: Array, state: int) -> tuple[int, int]:
    """The cards worth taking next, none if the state is lost; and the fewest draws before one."""
    tableau, open_cards = states[state, TABLEAU], states[state, OPEN]
    takes, next_ranks, ranks_left, draws = 0, 0, 0, NEVER
    for rank in range(WILD_RANK + 1):
        cards = open_cards & puzzle.spots[rank]
        ready = ready_for(states, state, rank) if cards else NEVER
        takes |= cards if ready != NEVER else 0
        next_ranks |= (ready != NEVER) << rank
        ranks_left |= (tableau & puzzle.spots[rank] != 0) << rank
        draws = min(draws, ready)
    if not takes:
        return 0, 0

    entries = puzzle.stock_accepts[draws] | (0 if puzzle.backward else next_ranks)
    if not entries & ranks_left:  # backward, this is also how the last card finds its source
        return 0, 0
    if not puzzle.keeps_to_ring:  # the tests of reach and supply would not be sound
        return _without_equals(puzzle, takes), draws
    wilds = popcount(tableau & puzzle.spots[WILD_RANK])
    if not wilds and not _joined(puzzle, ranks_left, entries):
        return 0, 0

    # Forward, the next card has its forerunner already.
    spare = wilds + puzzle.stock_wilds[draws] + (not puzzle.backward)
    shortage, needy_ranks = _shortage(puzzle, tableau, draws)
    if shortage > spare:
        return 0, 0
    if shortage == spare:
        takes &= _allowed_when_tight(puzzle, needy_ranks)
    return _without_equals(puzzle, takes), draws


@inlined
def _joined(puzzle: Puzzle, ranks_left: int, entries: int) -> bool:
    """Whether steps of one rank, through ranks left, lead from the entries to them all."""
    if ranks_left == _PLAIN:
        return True
    wraps = len(puzzle.ring) == PLAIN_RANKS
    reached, grown = 0, entries & ranks_left
    while grown != reached:
        reached = grown
        round_the_corner = (reached >> KING | (reached & 1) << KING) * wraps
        grown |= (reached << 1 | reached >> 1 | round_the_corner) & ranks_left
    return reached == ranks_left


@inlined
def _shortage(puzzle: Puzzle, tableau: int, draws: int) -> tuple[int, int]:
    """The most by which a set of ranks outnumbers the plain cards that it goes on, and that set.

    Once round the ring, keeping the best set with and without the latest taker, for sets with and
    without the first. Of equal sets, the one that forbids most is the smallest forward and the
    largest backward, so a set's bits count against it or for it.
    """
    sign = 1 if puzzle.backward else -1
    with_both, with_first = _need(puzzle, tableau, 0, sign), _IMPOSSIBLE
    with_latest, with_neither = _IMPOSSIBLE, 0
    supply = _givers(puzzle, tableau, draws, 0) * _CARD
    for place in range(1, len(puzzle.ring)):
        gain = _need(puzzle, tableau, place, sign) - supply
        with_both, with_first = (
            max(with_both, with_first) + gain,
            max(with_both - supply, with_first),
        )
        with_latest, with_neither = (
            max(with_latest, with_neither) + gain,
            max(with_latest - supply, with_neither),
        )
        supply = _givers(puzzle, tableau, draws, place) * _CARD
    best = max(max(with_both, with_first, with_latest) - supply, with_neither)
    return sign * (sign * best // _CARD), sign * best % _CARD


@inlined
def _need(puzzle: Puzzle, tableau: int, place: int, sign: int) -> int:
    rank: int = puzzle.ring[place, TAKER]
    return _takers(puzzle, tableau, place) * _CARD + (sign << rank)


@inlined
def _takers(puzzle: Puzzle, tableau: int, place: int) -> int:
    count: int = popcount(tableau & puzzle.ring_spots[place, TAKER])
    return count


@inlined
def _givers(puzzle: Puzzle, tableau: int, draws: int, place: int) -> int:
    in_tableau: int = popcount(tableau & puzzle.ring_spots[place, GIVER])
    in_stock: int = puzzle.stock_givers[np.uint64(draws), place]
    return in_tableau + in_stock


@inlined
def _allowed_when_tight(puzzle: Puzzle, needy_ranks: int) -> int:
    """The cards that may go next, when some ranks need every forerunner that they can get.

    Forward it must be one of them. Backward it will be no card's forerunner, so not one of theirs.
    """
    allowed = 0
    for rank in range(WILD_RANK + 1):
        if puzzle.backward:
            may_go = not puzzle.accepts[rank] & needy_ranks
        else:
            may_go = needy_ranks >> rank & 1 != 0
        allowed |= puzzle.spots[rank] if may_go else 0
    return allowed


@inlined
def _without_equals(puzzle: Puzzle, takes: int) -> int:
    kept, untried = 0, takes
    while untried:
        spot, untried = lowest(untried), without_lowest(untried)
        kept |= (takes & puzzle.yields_to[spot] == 0) << spot
    return kept


@inlined
def cost_of(puzzle: Puzzle, states: Array, state: int, draws: int) -> int:
    """Low for few draws, many open cards, and ranks that are used evenly."""
    tableau, open_cards = states[state, TABLEAU], states[state, OPEN]
    cost: int = _BASE_COST + _PER_DRAW * draws + _PER_OPEN_CARD * popcount(open_cards)
    cost += _PER_WILD_KEPT * popcount(tableau & puzzle.spots[WILD_RANK])
    givers_below = _givers(puzzle, tableau, draws, len(puzzle.ring) - 1)
    for place in range(len(puzzle.ring)):
        cards, givers_above = (
            _takers(puzzle, tableau, place),
            _givers(puzzle, tableau, draws, place),
        )
        spare = max(0, min(givers_below + givers_above - cards, len(_BY_SPARE_GIVERS) - 1))
        cost += _BY_SPARE_GIVERS[spare] if cards else _PER_RANK_GONE
        cost += _PER_PAIR_OF_A_RANK * cards * cards
        cost += _PER_OPEN_RANK * (open_cards & puzzle.ring_spots[place, TAKER] != 0)
        givers_below = givers_above
    return max(0, min(cost, COSTS - 1))
