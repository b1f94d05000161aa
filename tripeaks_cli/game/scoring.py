"""The points of a game. They are written here alone; kernels get them as arrays."""

from dataclasses import dataclass
from typing import Any

Count = Any  # a whole number, or an array of them

CUSTOM = "custom"  # what outputs call a table that has no name


@dataclass(frozen=True)
class Scoring:
    chain: tuple[int, int] = (1, 1)  # the k-th take of a chain scores a + b(k - 1)
    peaks: tuple[int, ...] = ()  # for the first, second, ... peak taken
    clear: int = 0
    stock_left: int = 0  # for each card not drawn, on a win

    def for_take(self, earlier_in_chain: int) -> int:
        return int(self.for_takes(1, earlier_in_chain))

    def for_takes(self, takes: Count, links: Count) -> Count:
        """`links` sums, over those takes, how many came before each in its chain."""
        first, step = self.chain
        return first * takes + step * links

    def for_peak(self, earlier_peaks: int) -> int:
        return self.peaks[earlier_peaks] if earlier_peaks < len(self.peaks) else 0

    def for_win(self, stock_left: Count) -> Count:
        return self.clear + self.stock_left * stock_left

    @property
    def name(self) -> str:
        return next((name for name, known in SCORINGS.items() if known == self), CUSTOM)


DEFAULT_SCORING = "chain"
SCORINGS = {
    DEFAULT_SCORING: Scoring(clear=50),
    "microsoft": Scoring(chain=(100, 200), peaks=(500, 1000, 5000)),
}
