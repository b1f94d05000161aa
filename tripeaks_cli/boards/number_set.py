"""The board numbers seen so far, in little memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_PAGE = 1024
_FULL_PAGE = (1 << _PAGE) - 1


class NumberSet:
    """A bitmap in pages. Full pages share one object, so a gapless run costs next to nothing."""

    def __init__(self) -> None:
        self._pages: dict[int, int] = {}
        self.count = 0

    def add(self, numbers: NDArray[Any]) -> list[int]:
        """Add numbers in any order, and return those that were already there."""
        repeated: list[int] = []
        if not len(numbers):
            return repeated
        # Cut into runs of consecutive numbers that stay on one page.
        cuts = np.flatnonzero((np.diff(numbers) != 1) | (numbers[1:] % _PAGE == 0)) + 1
        starts = np.concatenate([[0], cuts])
        lengths = np.diff(starts, append=len(numbers))
        for first, length in zip(numbers[starts].tolist(), lengths.tolist(), strict=True):
            page, offset = divmod(first, _PAGE)
            before, run = self._pages.get(page, 0), (1 << length) - 1 << offset
            if before & run:
                repeated += [first + i for i in range(length) if before >> offset + i & 1]
            self._pages[page] = _FULL_PAGE if before | run == _FULL_PAGE else before | run
        self.count += len(numbers) - len(repeated)
        return repeated

    @property
    def first(self) -> int:
        page = min(self._pages)
        return page * _PAGE + _lowest(self._pages[page])

    @property
    def last(self) -> int:
        page = max(self._pages)
        return page * _PAGE + self._pages[page].bit_length() - 1

    @property
    def gapless(self) -> bool:
        return self.last - self.first + 1 == self.count

    def gaps(self, first: int, last: int) -> Iterator[range]:
        """The runs of numbers from `first` to `last` that are missing."""
        expected = first
        for page, bits in sorted(self._pages.items()):
            while bits:
                offset = _lowest(bits)
                length = _lowest(~(bits >> offset))
                bits ^= (1 << length) - 1 << offset
                start = page * _PAGE + offset
                if gap := range(expected, min(start, last + 1)):
                    yield gap
                expected = max(expected, start + length)
        if gap := range(expected, last + 1):
            yield gap


def _lowest(bits: int) -> int:
    return (bits & -bits).bit_length() - 1
