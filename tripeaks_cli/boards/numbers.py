"""Board numbers: as people write them, in runs, and as a set."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.dealing import NEW_GENERATOR_FROM
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import Numbering
from tripeaks_cli.store.columns import MAX_STORED_NUMBER

LAST_NUMBER = {Numbering.NATIVE: 10**15 - 1, Numbering.PYSOLFC: 10**20 - 1}

_NUMBER = r"(\d{1,3}(?:[,_]\d{3}){1,30}|\d{1,100})"
_RANGE = re.compile(rf"\s*{_NUMBER}(?:\s*[-\N{{EN DASH}}]\s*{_NUMBER})?\s*", re.ASCII)
_PYSOLFC_MARK = re.compile(r"(?:#\s*(?:ms)?|ms)(?=\d)", re.ASCII | re.IGNORECASE)


def parse_range(text: str) -> range | None:
    """`42` or `1-5,000`, inclusive; None if the text is neither."""
    if not (match := _RANGE.fullmatch(text)):
        return None
    first, last = (int(re.sub("[,_]", "", end or match[1])) for end in match.groups())
    if last < first:
        raise TripeaksError(f"the range {text} is reversed: write {last}-{first}")
    return range(first, last + 1)


def parse_pysolfc_range(text: str) -> range | None:
    """Numbers as PySolFC shows them: `#ms24`, `#47038300998351211829`; None for other text."""
    if not _PYSOLFC_MARK.match(text.strip()):
        return None
    numbers = parse_range(_PYSOLFC_MARK.sub("", text))
    if numbers and "ms" in text.lower() and numbers[-1] >= NEW_GENERATOR_FROM:
        other = max(numbers[0], NEW_GENERATOR_FROM)
        raise TripeaksError(
            f"ms{other} is a Microsoft deal, and not PySolFC's deal {other}: "
            f"tripeaks deals ms1 to ms{NEW_GENERATOR_FROM - 1} only"
        )
    return numbers


def check_numbers(first: int, last: int, numbering: Numbering) -> None:
    if first < 1:
        raise TripeaksError(f"there is no board {first}: numbers start at 1")
    if last > LAST_NUMBER[numbering]:
        raise TripeaksError(
            f"{last} is too large: {numbering} numbers end at {LAST_NUMBER[numbering]:,}"
        )


def number_column(numbers: range) -> NDArray[Any]:
    if numbers.stop > MAX_STORED_NUMBER:
        return np.array(list(numbers), object)
    return np.arange(numbers.start, numbers.stop, dtype=np.int64)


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
