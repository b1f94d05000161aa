"""What the search knows of one state: its tables, and the tests that drop hopeless states.

docs/internals/search.md has the proofs.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import KING, MAX_SPOTS, NO_RANK, RANK_CODES, WILD_RANK
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, popcount, without_lowest
from tripeaks_cli.jit.kernel import helper, inlined, kernel
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.solver.interface import Starts, rule_table

# --- A state: a tableau, and how soon a card of each rank could be taken from it
#
# A state is a row of four words, and stands for every line found that leaves its tableau:
#
#     TABLEAU   OPEN      READY, READY + 1
#     bitboard  bitboard  a byte for each rank: the fewest draws with which it can go next, or NEVER


TABLEAU, OPEN, READY = 0, 1, 2
STATE_WORDS = 4
NEVER = 127  # more than any stock, and it leaves the top bit of its byte free

_EACH_BYTE = 0x0101010101010101
_LOW_BITS = NEVER * _EACH_BYTE


@inlined
def byte_of(ready: Array, rank: int) -> int:
    word: int = ready[rank >> 3]
    return word >> 8 * (rank & 7) & NEVER


@inlined
def ready_for(states: Array, state: int, rank: int) -> int:
    word: int = states[np.uint64(state), np.uint64(READY + (rank >> 3))]
    return word >> 8 * (rank & 7) & NEVER


@inlined
def least_bytes(first: int, second: int) -> int:
    """The lesser of each pair of bytes, all of which are under 128."""
    # The top bit of a byte is set where first + (127 - second) carries: where first is greater.
    # Unsigned, as LLVM may assume that a signed sum never reaches bit 63.
    carries = np.int64(np.uint64(first) + np.uint64(second ^ _LOW_BITS))
    greater = (carries >> 7 & _EACH_BYTE) * NEVER
    return first ^ ((first ^ second) & greater)  # type: ignore[return-value]


# --- A puzzle: one start as tables, to be played forward or backward
#
# Backward, the cards go in the reverse of their true order. So a card is open once all beneath it
# have gone, and a chain ends, rather than begins, at its source: a stock card or the waste. The
# sources are used last first, and "draws" counts those that are used up.


PLAIN_RANKS = KING + 1
TAKER, GIVER = 0, 1  # the columns of `Puzzle.ring`


class OneStart(NamedTuple):
    """One row of `Starts`."""

    ranks: Array  # [spot]
    tableau: int  # as a signed word
    waste: int
    stock: list[int]

    @classmethod
    def of(cls, starts: Starts, row: int) -> "OneStart":
        stock = starts.stock[row, : starts.stock_count[row]].tolist()
        ranks = starts.ranks[row].astype(np.int64)
        return cls(ranks, int(starts.tableau[row]), int(starts.waste[row]), stock)

    @property
    def cards_left(self) -> int:
        return (self.tableau % (1 << MAX_SPOTS)).bit_count()


class Puzzle(NamedTuple):
    # Of the game:
    backward: bool
    waits_for: Array  # [spot]: a bitboard
    holds_up: Array  # [spot]: a bitboard
    accepts: Array  # [waste rank]: the bit set of the ranks that may go on it
    ring: Array  # [place, TAKER or GIVER]: a rank; see `_ring`
    keeps_to_ring: bool  # whether plain cards go on no others than the ring says
    # Of the start:
    root: Array  # a state
    ranks: Array  # [spot]
    spots: Array  # [rank]: a bitboard
    ring_spots: Array  # [place, TAKER or GIVER]: a bitboard
    yields_to: Array  # [spot]: the cards of its rank that are as good to take, if they are open
    ready_after: Array  # [draws, rank just taken]: the two READY words
    stock_givers: Array  # [draws, place]: how many of its giver are still to be drawn
    stock_wilds: Array  # [draws]
    stock_accepts: Array  # [draws]: the bit set of the ranks that go on a card still to be drawn

    @classmethod
    def blank(cls, variant: Variant, *, backward: bool) -> "Puzzle":
        """Room for any start of this game."""
        table = rule_table(variant)
        rings = [ring for ring in _RINGS if _holds_every_fit(ring, variant)]
        ring = (rings or _RINGS)[0]  # any will do for guessing which states are promising
        size, turns = variant.layout.size, variant.stock_size + 2
        return cls(
            backward,
            table.covers if backward else table.covered_by,
            table.covered_by if backward else table.covers,
            table.accepts,
            ring,
            bool(rings),
            root=np.zeros(STATE_WORDS, np.int64),
            ranks=np.zeros(size, np.int64),
            spots=np.zeros(RANK_CODES, np.int64),
            ring_spots=np.zeros_like(ring),
            yields_to=np.zeros(size, np.int64),
            ready_after=np.zeros((turns, RANK_CODES, 2), np.int64),
            stock_givers=np.zeros((turns, len(ring)), np.int64),
            stock_wilds=np.zeros(turns, np.int64),
            stock_accepts=np.zeros(turns, np.int64),
        )

    def pose(self, start: OneStart) -> None:
        stock, waste = start.stock, start.waste
        if self.backward:
            stock = [*reversed(stock), waste]
        _pose(self, start.ranks, start.tableau, waste, np.array(stock, np.int64))


def _ring(*, wrap: bool, queens_on_kings: bool) -> Array:
    """The ranks in steps of two. A *taker* goes on the *giver* at its place, or the one before.

        taker   A   3   5   7   9   J   K   2   4   6   8   T   Q   A ...
        giver     2   4   6   8   T   Q   A   3   5   7   9   J   K

    Without wrap, two ranks that no card has lie between the King and the Ace.
    """
    ranks = [*range(PLAIN_RANKS), *[NO_RANK] * (0 if wrap else 2)]
    givers = [NO_RANK if rank == KING and not queens_on_kings else rank for rank in ranks]
    size = len(ranks)
    places = [(ranks[2 * place % size], givers[(2 * place + 1) % size]) for place in range(size)]
    return np.array(places, np.int64)


# That with the fewest fits comes first, as it prunes most.
_RINGS = [
    _ring(wrap=False, queens_on_kings=False),
    _ring(wrap=False, queens_on_kings=True),
    _ring(wrap=True, queens_on_kings=True),
]


def _holds_every_fit(ring: Array, variant: Variant) -> bool:
    takers, givers = ring.T.tolist()
    pairs = {*zip(givers, takers, strict=True), *zip(givers, takers[1:] + takers[:1], strict=True)}
    plain = range(PLAIN_RANKS)
    return all((w, rank) in pairs for w in plain for rank in plain if variant.fits[w][rank])


@kernel
def _pose(puzzle: Puzzle, ranks: Array, tableau: int, waste: int, stock: Array) -> None:
    _read_tableau(puzzle, ranks, tableau)
    _count_stock(puzzle, stock)
    _time_ranks(puzzle, stock)
    for word in range(2):
        puzzle.root[READY + word] = 0 if puzzle.backward else puzzle.ready_after[0, waste, word]


@helper
def _read_tableau(puzzle: Puzzle, ranks: Array, tableau: int) -> None:
    for rank in range(RANK_CODES):
        puzzle.spots[rank] = 0
    open_cards = 0
    for spot in range(len(ranks)):
        puzzle.ranks[spot] = ranks[spot]
        if tableau >> spot & 1:
            puzzle.spots[ranks[spot]] |= 1 << spot
            open_cards |= (tableau & puzzle.waits_for[spot] == 0) << spot
    puzzle.root[TABLEAU], puzzle.root[OPEN] = tableau, open_cards

    for place in range(len(puzzle.ring)):
        for role in (TAKER, GIVER):
            puzzle.ring_spots[place, role] = puzzle.spots[puzzle.ring[place, role]]

    for spot in range(len(ranks)):
        held_up, better = puzzle.holds_up[spot] & tableau, 0
        for other in range(len(ranks)):
            held_up_by_other = puzzle.holds_up[other] & tableau
            if ranks[other] == ranks[spot] and not held_up & ~held_up_by_other:
                better |= (held_up != held_up_by_other or other < spot) << other
        puzzle.yields_to[spot] = better


@helper
def _count_stock(puzzle: Puzzle, stock: Array) -> None:
    end = len(stock)
    puzzle.stock_wilds[end] = puzzle.stock_accepts[end] = 0
    for place in range(len(puzzle.ring)):
        puzzle.stock_givers[end, place] = 0
    for draws in range(end - 1, -1, -1):
        drawn, later = stock[draws], draws + 1
        takes_any = drawn in (WILD_RANK, NO_RANK)  # an empty waste is a source, going backward
        puzzle.stock_wilds[draws] = puzzle.stock_wilds[later] + takes_any
        puzzle.stock_accepts[draws] = puzzle.stock_accepts[later] | puzzle.accepts[drawn]
        for place in range(len(puzzle.ring)):
            gives = drawn == puzzle.ring[place, GIVER] and not takes_any
            puzzle.stock_givers[draws, place] = puzzle.stock_givers[later, place] + gives


@helper
def _time_ranks(puzzle: Puzzle, stock: Array) -> None:
    for draws in range(len(stock), -1, -1):
        for taken in range(RANK_CODES):
            words = puzzle.ready_after[draws, taken]
            words[0] = words[1] = 0
            for rank in range(RANK_CODES):
                if puzzle.backward:
                    ready = _ready_backward(puzzle, stock, draws, taken, rank)
                else:
                    ready = _ready_forward(puzzle, stock, draws, taken, rank)
                words[rank >> 3] |= ready << 8 * (rank & 7)


@inlined
def _ready_forward(puzzle: Puzzle, stock: Array, draws: int, waste: int, rank: int) -> int:
    """At once if the rank fits the waste, and else when it is ready after a draw."""
    if puzzle.accepts[waste] >> rank & 1:
        return draws
    if draws == len(stock):
        return NEVER
    return byte_of(puzzle.ready_after[draws + 1, stock[draws]], rank)


@inlined
def _ready_backward(puzzle: Puzzle, sources: Array, draws: int, taken: int, rank: int) -> int:
    """At once if the card taken fits the rank, and else when that card has found its source.

    The last source is never used up, as the chain that is then begun would have none.
    """
    if puzzle.accepts[rank] >> taken & 1:
        return draws
    if draws + 1 >= len(sources):
        return NEVER
    if puzzle.accepts[sources[draws]] >> taken & 1:
        return draws + 1
    return byte_of(puzzle.ready_after[draws + 1, taken], rank)


# --- Pruning, and the guess at how promising a state is
#
# `worth_taking` drops only what is proved needless. `cost_of` is a guess, and no proof rests on it.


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

    This is Hall's condition. Three Fives with one Four and one Six left are short by one. Sevens
    would share that Six, so sets of ranks matter. Each giver serves two neighbouring takers, which
    makes this dynamic programming on a cycle: the four running values are the best sets so far,
    with and without the first taker, and with and without the latest.

    Of equal sets, the one that forbids most is the smallest forward and the largest backward, so
    a set's bits count against it or for it.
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
