"""Which takes from a state can still win, and how promising it is.

`takes_worth_trying` drops only what is proved lost. `cost_of` is a guess, and no proof rests on it.
"""

from tripeaks_cli.game.cards import ACE, KING, WILD_RANK
from tripeaks_cli.solver.bits import lowest, popcount, without_lowest
from tripeaks_cli.solver.compiling import inlined
from tripeaks_cli.solver.search.puzzle import GIVER, PLAIN_RANKS, TAKER, Puzzle
from tripeaks_cli.solver.search.states import NEVER, OPEN, TABLEAU, ready_for
from tripeaks_cli.solver.vectors import Array

COSTS = 1 << 14  # every cost is below this

_PLAIN = (1 << PLAIN_RANKS) - 1
_CARD = 1 << 16  # one card, in a number whose low bits hold a set of ranks
_IMPOSSIBLE = -(1 << 40)


@inlined
def judge(puzzle: Puzzle, states: Array, state: int, W: Array) -> tuple[int, int]:
    """The cards worth taking next, none if the state is lost; and its cost."""
    tableau, open_cards = states[state, TABLEAU], states[state, OPEN]
    takes, first_ranks, ranks_left, draws = 0, 0, 0, NEVER
    for rank in range(WILD_RANK + 1):
        cards = open_cards & puzzle.spots[rank]
        ready = ready_for(states, state, rank) if cards else NEVER
        takes |= cards if ready != NEVER else 0
        first_ranks |= (ready != NEVER) << rank
        ranks_left |= (tableau & puzzle.spots[rank] != 0) << rank
        draws = min(draws, ready)
    if not takes:
        return 0, 0

    wilds = popcount(tableau & puzzle.spots[WILD_RANK])
    if not wilds and not _joined(puzzle, ranks_left, first_ranks | puzzle.stock_accepts[draws]):
        return 0, 0
    lacking, needy_ranks = _shortage(puzzle, tableau, draws)
    lacking -= wilds + puzzle.stock_left[draws, WILD_RANK]
    if lacking > 1:
        return 0, 0
    if lacking == 1:
        # Only the next card taken needs no forerunner, so it must be one of the needy.
        takes &= _spots_of(puzzle, needy_ranks & first_ranks)
    return takes, _cost(puzzle, states, state, takes, draws, W)


@inlined
def _joined(puzzle: Puzzle, ranks_left: int, entries: int) -> bool:
    """Whether steps of one rank, through ranks left, lead from the entries to them all."""
    wraps = puzzle.accepts[KING] >> ACE & 1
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
    without the first. A set counts as its shortage in cards, less its own bits.
    """
    with_both, with_first = _need(puzzle, tableau, 0), _IMPOSSIBLE
    with_latest, with_neither = _IMPOSSIBLE, 0
    last = len(puzzle.ring) - 1
    for place in range(last):
        supply, need = _supply(puzzle, tableau, draws, place), _need(puzzle, tableau, place + 1)
        with_both, with_first = (
            max(with_both, with_first) + need - supply,
            max(with_both - supply, with_first),
        )
        with_latest, with_neither = (
            max(with_latest, with_neither) + need - supply,
            max(with_latest - supply, with_neither),
        )
    supply = _supply(puzzle, tableau, draws, last)
    best = max(max(with_both, with_first, with_latest) - supply, with_neither)
    return -(-best // _CARD), -best % _CARD


@inlined
def _need(puzzle: Puzzle, tableau: int, place: int) -> int:
    cards = popcount(tableau & puzzle.ring_spots[place, TAKER])
    return cards * _CARD - (1 << puzzle.ring[place, TAKER])


@inlined
def _supply(puzzle: Puzzle, tableau: int, draws: int, place: int) -> int:
    in_stock = puzzle.stock_left[draws, puzzle.ring[place, GIVER]]
    return (popcount(tableau & puzzle.ring_spots[place, GIVER]) + in_stock) * _CARD


@inlined
def _spots_of(puzzle: Puzzle, ranks: int) -> int:
    spots = 0
    while ranks:
        spots |= puzzle.spots[lowest(ranks)]
        ranks = without_lowest(ranks)
    return spots


@inlined
def _cost(puzzle: Puzzle, states: Array, state: int, takes: int, draws: int, W: Array) -> int:
    tableau, open_cards = states[state, TABLEAU], states[state, OPEN]
    cost = 4000 + W[0] * draws - W[1] * popcount(open_cards)
    before = _supply(puzzle, tableau, draws, len(puzzle.ring) - 1) >> 16
    for place in range(len(puzzle.ring)):
        after = _supply(puzzle, tableau, draws, place) >> 16
        cards = popcount(tableau & puzzle.ring_spots[place, TAKER])
        slack = before + after - cards
        if cards:
            cost += W[8 + max(0, min(slack, 5))]
        else:
            cost += W[2]
        cost += W[3] * cards * cards
        cost -= W[4] * (open_cards & puzzle.ring_spots[place, TAKER] != 0)
        before = after
    cost -= W[5] * popcount(tableau & W[14]) + W[6] * popcount(tableau & W[15])
    cost -= W[7] * popcount(tableau & puzzle.spots[WILD_RANK])
    return max(0, min(cost, COSTS - 1))
