"""The beam search's states and lookup tables, and the tests that drop hopeless states.

docs/internals/search.md has the proofs.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import KING, MAX_SPOTS, NO_RANK, RANK_CODES, WILD_RANK
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import lowest, popcount, without_lowest
from tripeaks_cli.jit.kernel import helper, inlined, kernel
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.solver.interface import Starts, rule_arrays

# --- A state: a tableau, and how soon a card of each rank could be taken from it
#
# A state is a row of four words, and stands for all the move lists found that end at one tableau:
#
#     TABLEAU     a bitboard of the cards left
#     OPEN        a bitboard of the open cards
#     READY       | 8 | 7 | 6 | 5 | 4 | 3 | 2 | A |    a byte for each rank, with the
#     READY + 1   | ? | - | W | K | Q | J | T | 9 |    least significant on the right
#
# A rank's byte holds the fewest draws after which a card of that rank can be taken next, or NEVER.
# W, - and ? are the rank codes of a wild, no card and an unknown card.


TABLEAU, OPEN, READY = 0, 1, 2
STATE_WORDS = 4
NEVER = 127  # more than any number of draws, but small enough to leave a byte's top bit clear

_EACH_BYTE = 0x0101010101010101
_LOW_BITS = NEVER * _EACH_BYTE


@inlined
def byte_of(ready: Array, rank: int) -> int:
    """Return a rank's byte from a pair of READY words."""
    word: int = ready[rank >> 3]
    return word >> 8 * (rank & 7) & NEVER


@inlined
def ready_for(states: Array, state: int, rank: int) -> int:
    """Return the fewest draws after which `rank` can be taken next from a state, or NEVER."""
    word: int = states[np.uint64(state), np.uint64(READY + (rank >> 3))]
    return word >> 8 * (rank & 7) & NEVER


@inlined
def least_bytes(first: int, second: int) -> int:
    """Return the bytewise minimum of two words. Every byte must be under 128."""
    # The top bit of a byte is set where first + (127 - second) carries: where first is greater.
    # The sum is unsigned, because LLVM may assume that a signed sum never reaches bit 63.
    carries = np.int64(np.uint64(first) + np.uint64(second ^ _LOW_BITS))
    greater = (carries >> 7 & _EACH_BYTE) * NEVER
    return first ^ ((first ^ second) & greater)  # type: ignore[return-value]


# --- A puzzle: the lookup tables for searching one position (a *start*), forward or backward
#
# A chain's *source* is the card that it is played onto: a stock card or the first waste card.
#
# A backward search removes the cards in the reverse of their true order. So a card is open once
# all the cards beneath it have gone, and a chain ends at its source instead of beginning there.
# The sources are used from last to first, and "draws" counts the sources that are used up.


PLAIN_RANKS = KING + 1  # the *plain* ranks are Ace to King, so a wild is not a plain card
TAKER, GIVER = 0, 1  # the columns of `Puzzle.ring`


class OneStart(NamedTuple):
    """One row of `Starts`."""

    ranks: Array  # [spot]
    tableau: int  # a bitboard, as a signed 64-bit number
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
    """The lookup tables for searching one start in one direction."""

    # These fields depend only on the game and the direction:
    backward: bool
    waits_for: Array  # [spot]: a bitboard of the cards that must go before it is open
    holds_up: Array  # [spot]: a bitboard of the cards that wait for it
    accepts: Array  # [waste rank]: the bit set of the ranks that may go on it
    ring: Array  # [place, TAKER or GIVER]: a rank; see `_ring`
    keeps_to_ring: bool  # whether `ring` lists every way in which one plain card goes on another
    # `load` fills these fields for each start:
    root: Array  # the first state
    ranks: Array  # [spot]
    spots: Array  # [rank]: a bitboard
    ring_spots: Array  # [place, TAKER or GIVER]: a bitboard
    yields_to: Array  # [spot]: the other cards of its rank that are at least as good to take
    ready_after: Array  # [draws, rank just taken]: the two READY words after that take
    stock_givers: Array  # [draws, place]: how many cards of the giver's rank are still to be drawn
    stock_wilds: Array  # [draws]: how many of the sources left are wilds or an empty waste
    stock_accepts: Array  # [draws]: the bit set of the ranks that go on a card still to be drawn

    @classmethod
    def blank(cls, variant: Variant, *, backward: bool) -> "Puzzle":
        """Return a puzzle with room for any start of this game. Call `load` before using it."""
        rules = rule_arrays(variant)
        rings = [ring for ring in _RINGS if _lists_every_fit(ring, variant)]
        # If no ring suits the game, only the heuristic uses one, and any ring will do for that.
        ring = rings[0] if rings else _RINGS[0]
        size = variant.layout.size
        draw_counts = variant.stock_size + 2
        return cls(
            backward=backward,
            waits_for=rules.covers if backward else rules.covered_by,
            holds_up=rules.covered_by if backward else rules.covers,
            accepts=rules.accepts,
            ring=ring,
            keeps_to_ring=bool(rings),
            root=np.zeros(STATE_WORDS, np.int64),
            ranks=np.zeros(size, np.int64),
            spots=np.zeros(RANK_CODES, np.int64),
            ring_spots=np.zeros_like(ring),
            yields_to=np.zeros(size, np.int64),
            ready_after=np.zeros((draw_counts, RANK_CODES, 2), np.int64),
            stock_givers=np.zeros((draw_counts, len(ring)), np.int64),
            stock_wilds=np.zeros(draw_counts, np.int64),
            stock_accepts=np.zeros(draw_counts, np.int64),
        )

    def load(self, start: OneStart) -> None:
        """Fill the tables for `start`."""
        stock, waste = start.stock, start.waste
        if self.backward:
            stock = [*reversed(stock), waste]
        _load(self, start.ranks, start.tableau, waste, np.array(stock, np.int64))


def _ring(*, wrap: bool, queens_on_kings: bool) -> Array:
    """Return a cycle of places, each of which holds two ranks: a *taker* and a *giver*.

    From one place to the next, both ranks rise by two. A card of the taker's rank can be played
    onto the giver at the same place, and onto the giver at the place before:

        taker   A   3   5   7   9   J   K   2   4   6   8   T   Q   A ...
        giver     2   4   6   8   T   Q   A   3   5   7   9   J   K

    Without wrap, two dummy ranks, which no card has, separate the King from the Ace.
    """
    ranks = list(range(PLAIN_RANKS))
    if not wrap:
        ranks += [NO_RANK, NO_RANK]
    givers = [NO_RANK if rank == KING and not queens_on_kings else rank for rank in ranks]
    size = len(ranks)
    places = [(ranks[2 * place % size], givers[(2 * place + 1) % size]) for place in range(size)]
    return np.array(places, np.int64)


# The ring that allows the fewest takes comes first, because it prunes the most.
_RINGS = [
    _ring(wrap=False, queens_on_kings=False),
    _ring(wrap=False, queens_on_kings=True),
    _ring(wrap=True, queens_on_kings=True),
]


def _lists_every_fit(ring: Array, variant: Variant) -> bool:
    """Return whether the ring lists every pair of plain ranks that fit in this game."""
    takers, givers = ring.T.tolist()
    pairs = {*zip(givers, takers, strict=True), *zip(givers, takers[1:] + takers[:1], strict=True)}
    plain = range(PLAIN_RANKS)
    return all((w, rank) in pairs for w in plain for rank in plain if variant.fits[w][rank])


@kernel
def _load(puzzle: Puzzle, ranks: Array, tableau: int, waste: int, stock: Array) -> None:
    _read_tableau(puzzle, ranks, tableau)
    _count_stock(puzzle, stock)
    _fill_ready_after(puzzle, stock)
    for word in range(2):
        puzzle.root[READY + word] = 0 if puzzle.backward else puzzle.ready_after[0, waste, word]


@helper
def _read_tableau(puzzle: Puzzle, ranks: Array, tableau: int) -> None:
    """Fill the tables that depend on the tableau, and the root's two bitboards."""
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

    # Card A *yields to* card B of the same rank if every card that waits for A also waits for B.
    # Then A is not tried while B can be taken. If exactly the same cards wait for both, only the
    # card at the higher-numbered spot yields.
    for spot in range(len(ranks)):
        held_up = puzzle.holds_up[spot] & tableau
        better = 0
        for other in range(len(ranks)):
            held_up_by_other = puzzle.holds_up[other] & tableau
            if ranks[other] == ranks[spot] and not held_up & ~held_up_by_other:
                better |= (held_up != held_up_by_other or other < spot) << other
        puzzle.yields_to[spot] = better


@helper
def _count_stock(puzzle: Puzzle, stock: Array) -> None:
    """Fill the three `stock_` tables, which describe the stock left after each draw."""
    end = len(stock)
    puzzle.stock_wilds[end] = puzzle.stock_accepts[end] = 0
    for place in range(len(puzzle.ring)):
        puzzle.stock_givers[end, place] = 0
    for draws in range(end - 1, -1, -1):
        drawn, later = stock[draws], draws + 1
        takes_any = drawn in (WILD_RANK, NO_RANK)  # backward, `stock` includes the waste card
        puzzle.stock_wilds[draws] = puzzle.stock_wilds[later] + takes_any
        puzzle.stock_accepts[draws] = puzzle.stock_accepts[later] | puzzle.accepts[drawn]
        for place in range(len(puzzle.ring)):
            gives = drawn == puzzle.ring[place, GIVER] and not takes_any
            puzzle.stock_givers[draws, place] = puzzle.stock_givers[later, place] + gives


@helper
def _fill_ready_after(puzzle: Puzzle, stock: Array) -> None:
    """Fill `ready_after`. Work from the last row to the first, as each row depends on the next."""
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
    """Return the fewest total draws after which `rank` can be taken, given `waste` and `draws`."""
    if puzzle.accepts[waste] >> rank & 1:
        return draws
    if draws == len(stock):
        return NEVER
    return byte_of(puzzle.ready_after[draws + 1, stock[draws]], rank)


@inlined
def _ready_backward(puzzle: Puzzle, sources: Array, draws: int, taken: int, rank: int) -> int:
    """Return the fewest sources used up before `rank` can follow `taken` in a backward search.

    If `taken` goes on `rank`, the chain continues and uses no source. Otherwise the chain must
    first end at a source that `taken` goes on. The last source is never used up, because the next
    chain would then have no source to end at.
    """
    if puzzle.accepts[rank] >> taken & 1:
        return draws
    if draws + 1 >= len(sources):
        return NEVER
    if puzzle.accepts[sources[draws]] >> taken & 1:
        return draws + 1
    return byte_of(puzzle.ready_after[draws + 1, taken], rank)


# --- Pruning, and the heuristic that ranks states
#
# `worth_taking` drops only takes that are proved unnecessary. `cost_of` is a heuristic, and no
# proof depends on it. A card's *forerunner* is the card that it is played onto.


COSTS = 1 << 14  # every cost is below this

# These weights were tuned so that a narrow beam finds wins. The tuning used deals that the tests
# and the benchmarks do not use.
_BASE_COST = 4000
_PER_DRAW = 63
_PER_OPEN_CARD = -40
_PER_OPEN_RANK = -20
_PER_WILD_KEPT = -120
_PER_RANK_GONE = 40
_PER_PAIR_OF_A_RANK = 4
_BY_SPARE_GIVERS = np.array([150, 65, 15, 0])

_PLAIN = (1 << PLAIN_RANKS) - 1  # the bit set of the ranks from Ace to King
# `_shortage` packs a count of cards and a bit set of ranks into one number. `max` then picks the
# largest count, and that count's set comes with it:  count * _CARD + sign * set
_CARD = 1 << 16
_IMPOSSIBLE = -(1 << 40)


@inlined
def worth_taking(puzzle: Puzzle, states: Array, state: int) -> tuple[int, int]:
    """Return a bitboard of the cards worth taking next, and the fewest draws before any take.

    The bitboard is empty if the state is proved lost.
    """
    tableau, open_cards = states[state, TABLEAU], states[state, OPEN]
    takes = next_ranks = ranks_left = 0
    draws = NEVER
    # This loop is hot, so it builds its bit sets from comparisons instead of branching.
    for rank in range(WILD_RANK + 1):
        cards = open_cards & puzzle.spots[rank]
        ready = ready_for(states, state, rank) if cards else NEVER
        takes |= cards if ready != NEVER else 0
        next_ranks |= (ready != NEVER) << rank
        ranks_left |= (tableau & puzzle.spots[rank] != 0) << rank
        draws = min(draws, ready)
    if not takes:
        return 0, 0

    # `entries` is the bit set of the ranks at which a chain can still begin.
    entries = puzzle.stock_accepts[draws] | (0 if puzzle.backward else next_ranks)
    # In a backward search, this also checks that the last card to be removed has a source.
    if not entries & ranks_left:
        return 0, 0
    if not puzzle.keeps_to_ring:  # the connectivity and supply tests would not be sound
        return _without_dominated(puzzle, takes), draws
    wilds = popcount(tableau & puzzle.spots[WILD_RANK])
    if not wilds and not _ranks_are_connected(puzzle, ranks_left, entries):
        return 0, 0

    # `spare` counts the forerunners that `_shortage` leaves out. In a forward search, one of them
    # is the current waste card, which can be the forerunner of the next card.
    spare = wilds + puzzle.stock_wilds[draws] + (not puzzle.backward)
    shortage, needy_ranks = _shortage(puzzle, tableau, draws)
    if shortage > spare:
        return 0, 0
    if shortage == spare:
        takes &= _allowed_when_tight(puzzle, needy_ranks)
    return _without_dominated(puzzle, takes), draws


@inlined
def _ranks_are_connected(puzzle: Puzzle, ranks_left: int, entries: int) -> bool:
    """Return whether every rank left can be reached from `entries` in steps of one rank.

    A step may land only on a rank that is still on the tableau.
    """
    if ranks_left == _PLAIN:
        return True
    wraps = len(puzzle.ring) == PLAIN_RANKS
    reached = 0
    grown = entries & ranks_left
    while grown != reached:
        reached = grown
        # Step between Ace and King. Multiplying by `wraps` avoids a branch.
        wrapped = (reached >> KING | (reached & 1) << KING) * wraps
        grown |= (reached << 1 | reached >> 1 | wrapped) & ranks_left
    return reached == ranks_left


@inlined
def _shortage(puzzle: Puzzle, tableau: int, draws: int) -> tuple[int, int]:
    """Return the largest shortage of forerunners in any set of ranks, and that set.

    A set's shortage is the number of tableau cards that have those ranks, less the number of plain
    cards in the tableau and the stock that they can go on. This comes from Hall's condition for a
    matching. For example, if three Fives, one Four and one Six are left, the Fives are short by
    one. Any Sevens would compete for that Six, so it is not enough to check each rank alone.

    Each giver in the ring serves two neighbouring takers, so dynamic programming around the ring
    finds the set. Each of the four `with_` variables holds the largest shortage so far for one
    case: the set has the ring's first taker, the taker visited last, both, or neither.

    Among sets with the same shortage, the smallest prunes the most in a forward search, and the
    largest in a backward search. `sign` breaks ties accordingly, by subtracting or adding the
    set's bits.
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
    """Return the taker's rank at `place` and how many cards have it, packed for `_shortage`."""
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
    """Return the cards that may go next when `needy_ranks` have no forerunner to spare.

    In a forward search, the next card must have one of those ranks. In a backward search, the next
    card cannot be the forerunner of any card left, so it must not be a card that those ranks go on.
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
def _without_dominated(puzzle: Puzzle, takes: int) -> int:
    """Return `takes` without the cards that yield to another card in `takes`."""
    kept = 0
    untried = takes
    while untried:
        spot, untried = lowest(untried), without_lowest(untried)
        kept |= (takes & puzzle.yields_to[spot] == 0) << spot
    return kept


@inlined
def cost_of(puzzle: Puzzle, states: Array, state: int, draws: int) -> int:
    """Return a state's heuristic cost.

    It is low with few draws, many open cards, and a similar number of cards left in each rank.
    """
    tableau, open_cards = states[state, TABLEAU], states[state, OPEN]
    cost: int = _BASE_COST + _PER_DRAW * draws + _PER_OPEN_CARD * popcount(open_cards)
    cost += _PER_WILD_KEPT * popcount(tableau & puzzle.spots[WILD_RANK])
    givers_below = _givers(puzzle, tableau, draws, len(puzzle.ring) - 1)
    for place in range(len(puzzle.ring)):
        cards = _takers(puzzle, tableau, place)
        givers_above = _givers(puzzle, tableau, draws, place)
        spare = max(0, min(givers_below + givers_above - cards, len(_BY_SPARE_GIVERS) - 1))
        cost += _BY_SPARE_GIVERS[spare] if cards else _PER_RANK_GONE
        cost += _PER_PAIR_OF_A_RANK * cards * cards
        cost += _PER_OPEN_RANK * (open_cards & puzzle.ring_spots[place, TAKER] != 0)
        givers_below = givers_above
    return max(0, min(cost, COSTS - 1))
