"""What a solver is asked for, and what it answers."""

from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

from tripeaks_cli.game.cards import NO_MOVE, Move
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.inputs import Starts
from tripeaks_cli.solver.vectors import Array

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
        longest = variant.layout.size + variant.stock_size if detail >= Detail.WINNING_LINES else 0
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
