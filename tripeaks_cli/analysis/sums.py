"""The sums over boards from which `compare` and `simulate` compute their rates and intervals."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from tripeaks_cli.analysis.intervals import paired_interval, win_interval


@dataclass(frozen=True)
class Sums:
    """The sums of counts and of their squares, as Python integers, which cannot overflow."""

    boards: int
    total: NDArray[Any]
    squares: NDArray[Any]

    @classmethod
    def of(cls, counts: NDArray[Any]) -> "Sums":
        """Add up an array of wins, or of differences in wins, whose last axis is the boards."""
        counts = counts.astype("int64")
        total, squares = (each.sum(axis=-1).astype(object) for each in (counts, counts * counts))
        return cls(counts.shape[-1], total, squares)

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            self.boards + other.boards, self.total + other.total, self.squares + other.squares
        )

    def rate_interval(self, at: int, plays: int) -> list[float]:
        return win_interval(self.boards, plays, self.total[at], self.squares[at])

    def difference_interval(self, at: Any, plays: int) -> list[float]:
        return paired_interval(self.boards, plays, self.total[at], self.squares[at])
