"""One start, as the tables that the search reads, to be played forward or backward.

Backward, the cards go in the reverse of their true order. So a card is open once all beneath it
have gone, and a chain ends, rather than begins, at its source: a stock card or the waste. The
sources are used last first, and "draws" counts those that are used up.
"""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import KING, MAX_SPOTS, NO_RANK, RANK_CODES, WILD_RANK
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.compiling import helper, inlined, kernel
from tripeaks_cli.solver.inputs import Starts, table_of
from tripeaks_cli.solver.search.states import NEVER, OPEN, READY, STATE_WORDS, TABLEAU, byte_of
from tripeaks_cli.solver.vectors import Array

PLAIN_RANKS = KING + 1
TAKER, GIVER = 0, 1  # the columns of `Puzzle.ring`


class Start(NamedTuple):
    """One row of `Starts`."""

    ranks: Array  # [spot]
    tableau: int  # as a signed word
    waste: int
    stock: list[int]

    @classmethod
    def of(cls, starts: Starts, row: int) -> "Start":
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
        table = table_of(variant)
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

    def pose(self, start: Start) -> None:
        stock, waste = start.stock, start.waste
        if self.backward:
            stock = [*reversed(stock), waste]
        _pose(self, start.ranks, start.tableau, waste, np.array(stock, np.int64))


def _ring(*, wrap: bool, queens_on_kings: bool) -> Array:
    """The ranks in steps of two. Each place's giver accepts its taker and the next place's.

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
