"""What a solver is given, and what it answers."""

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

# --- Games and positions as arrays. Kernels see ranks, never cards
#
# Kernels check no bounds, so all that they index by is checked here or in `game/`.


def words(bitboards: Iterable[Bitboard]) -> Array:
    """Bitboards as int64, in which spot 63 is the sign."""
    return np.array(list(bitboards), np.uint64).view(np.int64)


class RuleTable(NamedTuple):
    """A layout, and what fits what."""

    covered_by: Array  # [spot]: a bitboard
    covers: Array  # [spot]: a bitboard
    accepts: Array  # [waste rank]: the bit set of the ranks that may go on it
    goes_on: Array  # [rank]: the bit set of the waste ranks that it may go on


@lru_cache(maxsize=64)
def rule_table(variant: Variant) -> RuleTable:
    fits, bits = np.array(variant.fits), 1 << np.arange(RANK_CODES, dtype=np.int64)
    layout = variant.layout
    return RuleTable(words(layout.covered_by), words(layout.covers), fits @ bits, fits.T @ bits)


class Starts(NamedTuple):
    """Positions of one game, a row each. With special cards, only `whole` tells them."""

    ranks: Array  # [row, spot]
    tableau: Array  # [row]: a bitboard
    waste: Array  # [row]: a rank
    stock: Array  # [row, i]: the ranks still to be drawn, next first, then padding
    stock_count: Array  # [row]
    whole: Array  # [row, 0]: a record of `step.STATE`; no columns in a plain game

    @classmethod
    def openings(cls, variant: Variant, deals: Array) -> "Starts":
        """From rows of deal lines."""
        ranks, count = checked_deals(variant, deals) >> 2, len(deals)
        size, whole = variant.layout.size, np.empty((count, 0), np.uint8)
        if variant.specials:
            from tripeaks_cli.solver.step import opening_states

            whole = opening_states(variant, deals)[:, None]
        waste = ranks[:, size] if variant.has_first_waste else np.full(count, NO_RANK)
        return cls(
            ranks[:, :size].copy(),
            words([variant.layout.full]).repeat(count),
            waste.astype(np.int64),
            ranks[:, variant.stock_start :].copy(),
            np.full(count, variant.stock_size, np.int64),
            whole,
        )

    @classmethod
    def of(cls, positions: Sequence[Position]) -> "Starts":
        variant, count = positions[0].variant, len(positions)
        whole = np.empty((count, 0), np.uint8)
        if variant.specials:
            from tripeaks_cli.solver.step import states_of

            whole = states_of(positions)[:, None]
        tableaux = b"".join(position.deal.tableau for position in positions)
        stocks = b"".join(position.stock.ljust(variant.most_draws, b"\0") for position in positions)
        return cls(
            np.frombuffer(tableaux, np.uint8).reshape(count, variant.layout.size) >> 2,
            words(position.tableau for position in positions),
            np.array([rank_of(position.waste) for position in positions], np.int64),
            np.frombuffer(stocks, np.uint8).reshape(count, variant.most_draws) >> 2,
            np.array([len(position.stock) for position in positions], np.int64),
            whole,
        )

    @property
    def size(self) -> int:
        return len(self.tableau)

    def rows(self, which: slice | Array) -> "Starts":
        return Starts(*(column[which] for column in self))


def checked_deals(variant: Variant, deals: Array) -> Array:
    """Rows of deal lines, in the one form that kernels are compiled for."""
    in_range = not deals.size or 0 <= deals.min() <= deals.max() <= UNKNOWN
    if deals.ndim != 2 or deals.shape[1] != variant.line_length or not in_range:
        raise ValueError(f"deals must be rows of {variant.line_length} cards")
    return np.require(deals, np.uint8, ["C", "W"])


# --- Questions and answers


UNPROVED = -1


class Detail(IntEnum):
    """How much is wanted. Each level adds to the one before, and may cost more."""

    VERDICT = 0
    COUNTS = 1  # `min_draws` and `min_left`, as far as they come with the verdict
    WINNING_LINES = 2
    ALL_LINES = 3  # also a line for a board that cannot be cleared
    FEWEST_DRAWS = 4  # and any further work that proves `min_draws`


class Verdicts(NamedTuple):
    """A row for each start. Every value is a proof, or UNPROVED."""

    solvable: Array  # 1 or 0
    min_draws: Array  # from the start on; UNPROVED too where no line clears the board
    min_left: Array
    lines: Array  # moves, padded in front with NO_MOVE; no columns unless lines were wanted

    @classmethod
    def blank(cls, variant: Variant, count: int, detail: Detail) -> "Verdicts":
        longest = variant.most_moves if detail >= Detail.WINNING_LINES else 0
        solvable, min_draws, min_left = np.full((3, count), UNPROVED, np.int64)
        return cls(solvable, min_draws, min_left, np.full((count, longest), NO_MOVE, np.uint8))

    @property
    def has_line(self) -> Array:
        """A line is one that leaves `min_left` cards, so there is none where that is unproved."""
        return self.min_left != UNPROVED  # type: ignore[no-any-return]

    def line(self, row: int) -> list[Move]:
        return [move for move in self.lines[row].tolist() if move != NO_MOVE]

    def rows(self, which: slice | Array) -> "Verdicts":
        return Verdicts(*(column[which] for column in self))

    def put(self, which: slice | Array, found: "Verdicts") -> None:
        for column, values in zip(self, found, strict=True):
            column[which] = values


class Solver(Protocol):
    """Proves positions of one game. A row's answer never depends on the other rows."""

    @property
    def lanes(self) -> int:
        """So many positions cost about as much as one."""

    @property
    def seconds(self) -> float:
        """A rough time for one position. It sizes batches, and no result uses it."""

    def solve(self, starts: Starts, detail: Detail) -> Verdicts: ...


@contextmanager
def memory_for(effort: int, bytes_per_state: int) -> Iterator[None]:
    """Around the making of a search's arrays."""
    try:
        yield
    except (MemoryError, ValueError):
        raise TripeaksError(
            f"--effort {effort} may need {effort * bytes_per_state // 10**6:,} MB of memory for "
            "each worker, which this machine cannot give: lower it"
        ) from None
