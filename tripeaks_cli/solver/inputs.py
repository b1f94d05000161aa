"""Games and positions as the arrays that kernels read. Kernels see ranks, never cards.

Kernels check no bounds, so all that they index by is checked here or in `game/`.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import NO_RANK, RANK_CODES, UNKNOWN, rank_of
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.vectors import Array


def words(bitboards: Iterable[Bitboard]) -> Array:
    """Bitboards as int64, in which spot 63 is the sign."""
    return np.array(list(bitboards), np.uint64).view(np.int64)


class Table(NamedTuple):
    """A layout, and what fits what."""

    covered_by: Array  # [spot]: a bitboard
    covers: Array  # [spot]: a bitboard
    accepts: Array  # [waste rank]: the bit set of the ranks that may go on it
    goes_on: Array  # [rank]: the bit set of the waste ranks that it may go on


@lru_cache(maxsize=64)
def table_of(variant: Variant) -> Table:
    fits, bits = np.array(variant.fits), 1 << np.arange(RANK_CODES, dtype=np.int64)
    layout = variant.layout
    return Table(words(layout.covered_by), words(layout.covers), fits @ bits, fits.T @ bits)


class Starts(NamedTuple):
    """Positions of one game, a row each."""

    ranks: Array  # [row, spot]
    tableau: Array  # [row]: a bitboard
    waste: Array  # [row]: a rank
    stock: Array  # [row, i]: the ranks still to be drawn, next first, then padding
    stock_count: Array  # [row]

    @classmethod
    def openings(cls, variant: Variant, deals: Array) -> "Starts":
        """From rows of deal lines."""
        ranks, count = checked_deals(variant, deals) >> 2, len(deals)
        size = variant.layout.size
        waste = ranks[:, size] if variant.has_first_waste else np.full(count, NO_RANK)
        return cls(
            ranks[:, :size].copy(),
            words([variant.layout.full]).repeat(count),
            waste.astype(np.int64),
            ranks[:, variant.stock_start :].copy(),
            np.full(count, variant.stock_size, np.int64),
        )

    @classmethod
    def of(cls, positions: Sequence[Position]) -> "Starts":
        variant, count = positions[0].variant, len(positions)
        tableaux = b"".join(position.deal.tableau for position in positions)
        stocks = b"".join(position.stock.ljust(variant.stock_size, b"\0") for position in positions)
        return cls(
            np.frombuffer(tableaux, np.uint8).reshape(count, variant.layout.size) >> 2,
            words(position.tableau for position in positions),
            np.array([rank_of(position.waste) for position in positions], np.int64),
            np.frombuffer(stocks, np.uint8).reshape(count, variant.stock_size) >> 2,
            np.array([len(position.stock) for position in positions], np.int64),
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
