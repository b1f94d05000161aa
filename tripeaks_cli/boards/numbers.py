"""Parse and check board numbers, and hold long lists of them as ranges."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.other_programs import NEW_GENERATOR_FROM
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.options import Numbering
from tripeaks_cli.store.columns import MAX_STORED_NUMBER
from tripeaks_cli.wording import quoted

LAST_NUMBER = {
    Numbering.NATIVE: 10**15 - 1,
    Numbering.PYSOLFC: 10**20 - 1,
    Numbering.KPAT: 2**31 - 1,
    Numbering.SOLVITAIRE: 2**31 - 1,
}

_MOST_NAMED = 5  # the most ranges of numbers that a message lists
_NUMBER = r"(\d{1,3}(?:[,_]\d{3}){1,30}|\d{1,100})"
_RANGE = re.compile(rf"\s*{_NUMBER}(?:\s*[-\N{{EN DASH}}]\s*{_NUMBER})?\s*", re.ASCII)
_PYSOLFC_MARK = re.compile(r"(?:#\s*(?:ms)?|ms)(?=\d)", re.ASCII | re.IGNORECASE)


def parse_range(text: str) -> range | None:
    """Parse a number such as `42` or an inclusive range such as `1-5,000`, or return None."""
    if not (match := _RANGE.fullmatch(text)):
        return None
    first, last = (int(re.sub("[,_]", "", end or match[1])) for end in match.groups())
    if last < first:
        raise TripeaksError(f"the range {text} is reversed: write {last}-{first}")
    return range(first, last + 1)


def range_of(name: str, given: str | int | tuple[int, int] | range) -> range:
    """Return the value of the setting `name`, which is a number or a range, as a range."""
    if isinstance(given, int):
        return range(given, given + 1)
    if isinstance(given, range) and given.step == 1:
        given = (given.start, given.stop - 1)
    if not isinstance(given, str):
        given = str(given) if isinstance(given, range) else "-".join(map(str, given))
    with located(name):
        if not (numbers := parse_range(given)):
            raise TripeaksError(f"give a number or a range such as 8-12, not {quoted(given)}")
    return numbers


def spell_range(numbers: range) -> str:
    """Return the text that `parse_range` reads as these numbers."""
    return f"{numbers[0]}-{numbers[-1]}" if numbers[1:] else str(numbers[0])


def parse_pysolfc_range(text: str) -> range | None:
    """Parse numbers in PySolFC's notation, as in `#ms24` or `#470383009983`, or return None."""
    if not _PYSOLFC_MARK.match(text.strip()):
        return None
    numbers = parse_range(_PYSOLFC_MARK.sub("", text))
    if numbers and "ms" in text.lower() and numbers[-1] >= NEW_GENERATOR_FROM:
        other = max(numbers[0], NEW_GENERATOR_FROM)
        raise TripeaksError(
            f"ms{other} is a Microsoft deal that differs from PySolFC's deal {other}. Of the "
            f"Microsoft deals, tripeaks can deal only ms1 to ms{NEW_GENERATOR_FROM - 1}"
        )
    return numbers


def check_numbers(first: int, last: int, numbering: Numbering) -> None:
    if first < 1:
        raise TripeaksError(f"there is no board {first}: numbers start at 1")
    if last > LAST_NUMBER[numbering]:
        raise TripeaksError(
            f"{last} is too large: {numbering} numbers end at {LAST_NUMBER[numbering]:,}"
        )


class NumberRuns:
    """A list of board numbers, stored as runs of consecutive numbers.

    The numbers keep the order in which they were given, and a *row* is an index in that order.
    """

    def __init__(self, ranges: Iterable[range]) -> None:
        self.runs: list[range] = []
        for run in filter(None, ranges):
            if self.runs and self.runs[-1].stop == run.start:
                run = range(self.runs.pop().start, run.stop)
            self.runs.append(run)
        lengths = (run.stop - run.start for run in self.runs)  # len() overflows at 2**63
        *self._first_rows, self.count = accumulate(lengths, initial=0)

    def __str__(self) -> str:
        named = [spell_range(run) for run in self.runs[:_MOST_NAMED]]
        if self.as_range:
            noun = "boards" if self.count > 1 else "board"
            return f"{noun} {named[0]}"
        if len(self.runs) > _MOST_NAMED:
            named.append("...")
        return f"the list {' '.join(named)}"

    @property
    def as_range(self) -> range | None:
        """Return the numbers as one range, or None if they are not a single run."""
        return self.runs[0] if len(self.runs) == 1 else None

    def at(self, row: int) -> int:
        """Return the number in a row."""
        index = bisect_right(self._first_rows, row) - 1
        return self.runs[index].start + row - self._first_rows[index]

    def row_of(self, number: int) -> int | None:
        runs = zip(self._first_rows, self.runs, strict=True)
        return next((first + number - run.start for first, run in runs if number in run), None)

    def column(self, start: int, stop: int) -> NDArray[Any]:
        """Return the numbers in the rows from `start` up to `stop`, as a `number` column."""
        indices = range(
            bisect_right(self._first_rows, start) - 1, bisect_left(self._first_rows, stop)
        )
        placed = ((self._first_rows[index], self.runs[index]) for index in indices)
        runs = [run[max(0, start - first) : stop - first] for first, run in placed]
        if any(run.stop > MAX_STORED_NUMBER for run in runs):
            return np.array(list(chain(*runs)), object)
        return np.concatenate([np.arange(run.start, run.stop, dtype=np.int64) for run in runs])

    def head(self, count: int) -> "NumberRuns":
        """Return the first `count` numbers."""
        runs = zip(self._first_rows, self.runs, strict=True)
        return NumberRuns(run[: max(0, count - first)] for first, run in runs)

    def without(self, unwanted: "NumberRuns") -> "NumberRuns":
        """Return these numbers, in the same order, without those in `unwanted`."""
        cuts = sorted(unwanted.runs, key=lambda cut: cut.start)
        # `cuts` are the ranges to remove. They may overlap, so `reaches[i]` holds the largest
        # `stop` among `cuts[0]` to `cuts[i]`.
        reaches = list(accumulate((cut.stop for cut in cuts), max))
        left = []
        for run in self.runs:
            start = run.start
            index = bisect_right(reaches, run.start)
            while index < len(cuts) and cuts[index].start < run.stop:
                left.append(range(start, cuts[index].start))
                start = reaches[index]
                index += 1
            left.append(range(start, run.stop))
        return NumberRuns(left)
