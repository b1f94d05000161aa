"""One start, as the tables that the search reads."""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import KING, NO_RANK, RANK_CODES
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.compiling import helper, kernel
from tripeaks_cli.solver.inputs import table_of
from tripeaks_cli.solver.search.states import NEVER, OPEN, READY, STATE_WORDS, TABLEAU
from tripeaks_cli.solver.vectors import Array

PLAIN_RANKS = KING + 1
# The columns of `Puzzle.ring`.
TAKER, GIVER = 0, 1


class Puzzle(NamedTuple):
    # Of the game:
    covered_by: Array  # [spot]: a bitboard
    covers: Array  # [spot]: a bitboard
    accepts: Array  # [waste rank]: the bit set of the ranks that may go on it
    ring: Array  # [place, TAKER or GIVER]: a rank; see `_ring`
    # Of the start:
    root: Array  # a state
    ranks: Array  # [spot]
    spots: Array  # [rank]: a bitboard
    ring_spots: Array  # [place, TAKER or GIVER]: a bitboard
    yields_to: Array  # [spot]: the cards of its rank that are as good to take, if they are open
    ready_after: Array  # [draws, waste rank]: the two READY words
    stock_left: Array  # [draws, rank]: how many such cards are still to be drawn
    stock_accepts: Array  # [draws]: the bit set of the ranks that go on any of those

    @classmethod
    def blank(cls, variant: Variant) -> "Puzzle":
        """Room for any start of this game, which `pose` fills."""
        table, ring = table_of(variant), _ring(variant)
        size, turns = variant.layout.size, variant.stock_size + 1
        return cls(
            table.covered_by,
            table.covers,
            table.accepts,
            ring,
            root=np.zeros(STATE_WORDS, np.int64),
            ranks=np.zeros(size, np.int64),
            spots=np.zeros(RANK_CODES, np.int64),
            ring_spots=np.zeros_like(ring),
            yields_to=np.zeros(size, np.int64),
            ready_after=np.zeros((turns, RANK_CODES, 2), np.int64),
            stock_left=np.zeros((turns, RANK_CODES), np.int64),
            stock_accepts=np.zeros(turns, np.int64),
        )


def _ring(variant: Variant) -> Array:
    """The ranks in steps of two. Each place's giver accepts its taker and the next place's.

        taker   A   3   5   7   9   J   K   2   4   6   8   T   Q   A ...
        giver     2   4   6   8   T   Q   A   3   5   7   9   J   K

    Without wrap, two ranks that no card has lie between the King and the Ace.
    """
    ranks = [*range(PLAIN_RANKS), *[NO_RANK] * (0 if variant.wrap else 2)]
    givers = [NO_RANK if rank == KING and not variant.queens_on_kings else rank for rank in ranks]
    size = len(ranks)
    return np.array([(ranks[2 * i % size], givers[(2 * i + 1) % size]) for i in range(size)])


@kernel
def pose(puzzle: Puzzle, ranks: Array, tableau: int, waste: int, stock: Array) -> None:
    _read_tableau(puzzle, ranks, tableau)
    _read_stock(puzzle, stock)
    puzzle.root[READY] = puzzle.ready_after[0, waste, 0]
    puzzle.root[READY + 1] = puzzle.ready_after[0, waste, 1]


@helper
def _read_tableau(puzzle: Puzzle, ranks: Array, tableau: int) -> None:
    for rank in range(RANK_CODES):
        puzzle.spots[rank] = 0
    open_cards = 0
    for spot in range(len(ranks)):
        puzzle.ranks[spot] = ranks[spot]
        if tableau >> spot & 1:
            puzzle.spots[ranks[spot]] |= 1 << spot
            open_cards |= (tableau & puzzle.covered_by[spot] == 0) << spot
    puzzle.root[TABLEAU], puzzle.root[OPEN] = tableau, open_cards

    for place in range(len(puzzle.ring)):
        for role in (TAKER, GIVER):
            puzzle.ring_spots[place, role] = puzzle.spots[puzzle.ring[place, role]]

    for spot in range(len(ranks)):
        beneath, better = puzzle.covers[spot] & tableau, 0
        for other in range(len(ranks)):
            beneath_other = puzzle.covers[other] & tableau
            if ranks[other] == ranks[spot] and not beneath & ~beneath_other:
                better |= (beneath != beneath_other or other < spot) << other
        puzzle.yields_to[spot] = better


@helper
def _read_stock(puzzle: Puzzle, stock: Array) -> None:
    """Work back from the empty stock, as what is ready after a draw is ready before it too."""
    for draws in range(len(stock), -1, -1):
        more = draws < len(stock)
        for rank in range(RANK_CODES):
            puzzle.stock_left[draws, rank] = puzzle.stock_left[draws + 1, rank] if more else 0
        puzzle.stock_accepts[draws] = 0
        if more:
            drawn = stock[draws]
            puzzle.stock_left[draws, drawn] += 1
            puzzle.stock_accepts[draws] = puzzle.stock_accepts[draws + 1] | puzzle.accepts[drawn]
        for waste in range(RANK_CODES):
            for half in range(2):
                word = 0
                for byte in range(8):
                    ready = NEVER
                    if puzzle.accepts[waste] >> 8 * half + byte & 1:
                        ready = draws
                    elif more:
                        ready = (
                            puzzle.ready_after[draws + 1, stock[draws], half] >> 8 * byte & NEVER
                        )
                    word |= ready << 8 * byte
                puzzle.ready_after[draws, waste, half] = word
