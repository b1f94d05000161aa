"""The scoring systems. `web/tripeaks.js` has its own copy of the named ones."""

from dataclasses import dataclass
from typing import Any

Count = Any  # a whole number, or an array of them

CUSTOM = "custom"  # the name that outputs give to any scoring that is not in SCORINGS


@dataclass(frozen=True)
class Scoring:
    chain: tuple[int, int] = (1, 1)  # (a, b), where the k-th take of a chain scores a + b(k - 1)
    peaks: tuple[int, ...] = ()  # the bonuses for the first, second, ... peak taken
    clear: int = 0  # the bonus for a win
    stock_left: int = 0  # the bonus, on a win, for each card that was not drawn

    def for_take(self, earlier_in_chain: int) -> int:
        return int(self.for_takes(1, earlier_in_chain))

    def for_takes(self, takes: Count, links: Count) -> Count:
        """Return the chain points for a number of takes.

        Each take has some number of earlier takes in its chain, and `links` is the sum of those
        numbers. For example, a single chain of three has 3 takes and 0 + 1 + 2 links.
        """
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
