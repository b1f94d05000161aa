"""The input and the output that all solvers share, and the `Solver` protocol."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import NO_MOVE, NO_RANK, RANK_CODES, UNKNOWN, Move, rank_of
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.simd import Array

# --- Games and positions as arrays
#
# Kernels see only ranks, and `card >> 2` is a card's rank. Kernels do no bounds checking, so every
# value that they use as an index is checked here or in `game/`.


def words(bitboards: Iterable[Bitboard]) -> Array:
    """Return bitboards as an int64 array. Spot 63 becomes the sign bit."""
    return np.array(list(bitboards), np.uint64).view(np.int64)


class RuleArrays(NamedTuple):
    """A game's rules as arrays: which spots cover which, and which ranks go on which."""

    covered_by: Array  # [spot]: a bitboard
    covers: Array  # [spot]: a bitboard
    accepts: Array  # [waste rank]: the bit set of the ranks that may go on it
    goes_on: Array  # [rank]: the bit set of the waste ranks that it may go on


@lru_cache(maxsize=64)
def rule_arrays(variant: Variant) -> RuleArrays:
    fits = np.array(variant.fits)
    rank_bits = 1 << np.arange(RANK_CODES, dtype=np.int64)
    return RuleArrays(
        covered_by=words(variant.layout.covered_by),
        covers=words(variant.layout.covers),
        accepts=fits @ rank_bits,
        goes_on=fits.T @ rank_bits,
    )


class Starts(NamedTuple):
    """The positions to solve, one per row, all from the same game.

    The solvers call each of these positions a *start*.

    In a game with special cards, only `states` describes the positions in full.
    """

    ranks: Array  # [row, spot]
    tableau: Array  # [row]: a bitboard
    waste: Array  # [row]: a rank
    stock: Array  # [row, i]: the ranks still to be drawn, next first, then padding
    stock_count: Array  # [row]
    states: Array  # [row, 0]: a `step.STATE` record; empty if the game has no special cards

    @classmethod
    def openings(cls, variant: Variant, deals: Array) -> "Starts":
        """Return the opening positions of `deals`, which has a deal line in each row."""
        ranks = checked_deals(variant, deals) >> 2
        count = len(deals)
        size = variant.layout.size
        states = np.empty((count, 0), np.uint8)
        if variant.specials:
            from tripeaks_cli.solver.step import opening_states

            states = opening_states(variant, deals)[:, None]
        waste = ranks[:, size] if variant.has_first_waste else np.full(count, NO_RANK)
        return cls(
            ranks=ranks[:, :size].copy(),
            tableau=words([variant.layout.full]).repeat(count),
            waste=waste.astype(np.int64),
            stock=ranks[:, variant.stock_start :].copy(),
            stock_count=np.full(count, variant.stock_size, np.int64),
            states=states,
        )

    @classmethod
    def of(cls, positions: Sequence[Position]) -> "Starts":
        variant = positions[0].variant
        count = len(positions)
        states = np.empty((count, 0), np.uint8)
        if variant.specials:
            from tripeaks_cli.solver.step import states_of

            states = states_of(positions)[:, None]
        tableaux = b"".join(position.deal.tableau for position in positions)
        stocks = b"".join(position.stock.ljust(variant.most_draws, b"\0") for position in positions)
        return cls(
            ranks=np.frombuffer(tableaux, np.uint8).reshape(count, variant.layout.size) >> 2,
            tableau=words(position.tableau for position in positions),
            waste=np.array([rank_of(position.waste) for position in positions], np.int64),
            stock=np.frombuffer(stocks, np.uint8).reshape(count, variant.most_draws) >> 2,
            stock_count=np.array([len(position.stock) for position in positions], np.int64),
            states=states,
        )

    @property
    def size(self) -> int:
        return len(self.tableau)

    def rows(self, which: slice | Array) -> "Starts":
        return Starts(*(column[which] for column in self))


def checked_deals(variant: Variant, deals: Array) -> Array:
    """Check the shape and the card codes of `deals`, which has a deal line in each row.

    Return them as a writable, C-contiguous uint8 array, the one type that kernels are compiled for.
    """
    in_range = not deals.size or 0 <= deals.min() <= deals.max() <= UNKNOWN
    if deals.ndim != 2 or deals.shape[1] != variant.deal_line_length or not in_range:
        raise ValueError(f"deals must be rows of {variant.deal_line_length} cards")
    return np.require(deals, np.uint8, ["C", "W"])


# --- What a solver is asked for, and what it returns


UNPROVED = -1


class Detail(IntEnum):
    """How much a solver should work out. Each level adds to the one before, and may cost more."""

    VERDICT = 0
    COUNTS = 1  # also `min_draws` and `min_left`, if proving them takes no further search
    WINNING_MOVES = 2  # also a solution for each solvable board
    ALL_MOVES = 3  # also a move list for a board that cannot be cleared
    FEWEST_DRAWS = 4  # also `min_draws`, even if proving it takes further search


class Verdicts(NamedTuple):
    """A solver's results, with a row for each start. Every number is either proved or UNPROVED."""

    solvable: Array  # 1 or 0
    min_draws: Array  # counted from the start; also UNPROVED for an unsolvable board
    min_left: Array  # the fewest cards that can be left on the tableau
    move_lists: Array  # padded in front with NO_MOVE; empty unless move lists were asked for

    @classmethod
    def blank(cls, variant: Variant, count: int, detail: Detail) -> "Verdicts":
        longest = variant.most_moves if detail >= Detail.WINNING_MOVES else 0
        solvable, min_draws, min_left = np.full((3, count), UNPROVED, np.int64)
        return cls(solvable, min_draws, min_left, np.full((count, longest), NO_MOVE, np.uint8))

    @property
    def has_moves(self) -> Array:
        """Return which rows have a move list.

        A row's move list must leave exactly `min_left` cards on the tableau. So a row has no move
        list if its `min_left` is unproved.
        """
        return self.min_left != UNPROVED  # type: ignore[no-any-return]

    def moves(self, row: int) -> list[Move]:
        """Return the move list of one row, without its padding."""
        return [move for move in self.move_lists[row].tolist() if move != NO_MOVE]

    def rows(self, which: slice | Array) -> "Verdicts":
        return Verdicts(*(column[which] for column in self))

    def put(self, which: slice | Array, found: "Verdicts") -> None:
        """Overwrite the rows `which` with the rows of `found`."""
        for column, values in zip(self, found, strict=True):
            column[which] = values


class Solver(Protocol):
    """A solver for the positions of one game. A row's result never depends on the other rows."""

    @property
    def lanes(self) -> int:
        """Return how many positions can be solved together in about the time of one."""

    @property
    def seconds(self) -> float:
        """Return a rough time per position. It sets the size of batches, and affects no result."""

    def solve(self, starts: Starts, detail: Detail) -> Verdicts: ...


@contextmanager
def memory_for(effort: int, bytes_per_state: int) -> Iterator[None]:
    """Turn a failure to allocate a search's arrays into an error that names `--effort`."""
    try:
        yield
    except (MemoryError, ValueError):
        raise TripeaksError(
            f"--effort {effort} may need {effort * bytes_per_state // 10**6:,} MB of memory for "
            "each worker, which this machine cannot give: use a lower --effort"
        ) from None
