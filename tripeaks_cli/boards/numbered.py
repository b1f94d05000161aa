"""Boards still to be dealt from their numbers."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate, chain, islice
from typing import Any

from tripeaks_cli.boards.dealing import check_in_pysolfc
from tripeaks_cli.boards.numbers import LAST_NUMBER, NumberSet, check_numbers, number_column
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import DEFAULT_EFFORT, BoardOptions, Numbering
from tripeaks_cli.store.batch import Batch, Origin, column_of
from tripeaks_cli.store.metadata import Metadata

# --- Boards still to be dealt from their numbers.


def numbered_origin(options: BoardOptions) -> Origin:
    """That of boards to be dealt from their numbers."""
    if (name := options.numbering or Numbering.NATIVE) not in LAST_NUMBER:
        raise TripeaksError(f"unknown numbering {name!r}: choose native or pysolfc")
    variant, numbering = options.choice.variant(), Numbering(name)
    if numbering is Numbering.PYSOLFC:
        check_in_pysolfc(variant)
    raw = bool(options.raw) or numbering is not Numbering.NATIVE
    return Origin(variant, numbering, raw, options.effort or DEFAULT_EFFORT)


class RangeSource(Source):
    total: int

    def __init__(self, numbers: range, origin: Origin) -> None:
        if numbers.step != 1 or not numbers:
            raise TripeaksError(f"{numbers} is empty or has a step: give consecutive numbers")
        first, last = numbers[0], numbers[-1]
        check_numbers(first, last, origin.numbering)
        self.origin = origin
        self.numbers, self.runs, self.total = numbers, [numbers], last - first + 1
        self.name = f"board {first}" if first == last else f"boards {first}-{last}"
        self.metadata = Metadata(first=first, last=last, boards=self.total)

    @property
    def has_numbers(self) -> bool:
        return True

    def chunks(self) -> Iterator[Batch]:
        return self.batches(8192)

    def number_at(self, row: int) -> int:
        return self.numbers[row]

    def onwards(self) -> "RangeSource":
        """These boards and every later one."""
        numbers = range(self.numbers.start, LAST_NUMBER[self.origin.numbering] + 1)
        return RangeSource(numbers, self.origin)

    def batches(
        self, size: int, start: int = 0, stop: int | None = None, *, facts: bool = True
    ) -> Iterator[Batch]:
        numbers = self.numbers[start:stop]
        for first in numbers[::size]:
            some = range(first, min(first + size, numbers.stop))
            yield Batch(self.origin, {"number": number_column(some)})

    def distinct(self, batches: Iterator[Batch], seen: NumberSet) -> Iterator[Batch]:
        return batches

    def index_of(self, number: int) -> int:
        if number not in self.numbers:
            raise TripeaksError(f"board {number} is not in {self.name}")
        return number - self.numbers.start

    def fingerprint(self, seen: NumberSet, relied_on: Collection[str] = ()) -> dict[str, Any]:
        # Not the last number: a longer range extends a shorter one.
        return self.origin.settings() | {"input": "numbers", "first": self.numbers.start}


# --- Numbers and ranges in any order, as one source of boards still to be dealt.


_MOST_NAMED = 5


class NumberList(Source):
    total: int

    def __init__(self, runs: list[range], origin: Origin) -> None:
        for run in runs:
            check_numbers(run.start, run.stop - 1, origin.numbering)
        self.runs, self.origin = runs, origin
        *self._first_rows, self.total = accumulate((r.stop - r.start for r in runs), initial=0)
        named = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_MOST_NAMED]]
        self.name = f"the list {' '.join(named)}{' ...' * (len(runs) > _MOST_NAMED)}"
        self.metadata = Metadata(boards=self.total, selection=True)

    @property
    def has_numbers(self) -> bool:
        return True

    def number_at(self, row: int) -> int:
        index = bisect_right(self._first_rows, row) - 1
        return self.runs[index].start + row - self._first_rows[index]

    def index_of(self, number: int) -> int:
        for first_row, run in zip(self._first_rows, self.runs, strict=True):
            if number in run:
                return first_row + number - run.start
        raise TripeaksError(f"board {number} is not in {self.name}")

    def chunks(self) -> Iterator[Batch]:
        return self.batches(8192)

    def batches(
        self, size: int, start: int = 0, stop: int | None = None, *, facts: bool = True
    ) -> Iterator[Batch]:
        end = self.total if stop is None else stop
        numbers = chain.from_iterable(
            run[max(0, start - first_row) : max(0, end - first_row)]
            for first_row, run in zip(self._first_rows, self.runs, strict=True)
        )
        while some := list(islice(numbers, size)):
            yield Batch(self.origin, {"number": column_of("number", some)})


Numbered = RangeSource | NumberList


def numbered(ranges: Iterable[range], origin: Origin) -> Numbered:
    """The boards with these numbers, in this order."""
    runs: list[range] = []
    for numbers in ranges:
        if runs and runs[-1].stop == numbers.start:
            runs[-1] = range(runs[-1].start, numbers.stop)
        else:
            runs.append(numbers)
    return RangeSource(runs[0], origin) if len(runs) == 1 else NumberList(runs, origin)


def without_numbers(source: Numbered, unwanted: Iterable[range]) -> NumberList:
    cuts = sorted(unwanted, key=lambda cut: cut.start)
    reaches = list(accumulate((cut.stop for cut in cuts), max))
    left = []
    for run in source.runs:
        start, index = run.start, bisect_right(reaches, run.start)
        while index < len(cuts) and cuts[index].start < run.stop:
            left.append(range(start, cuts[index].start))
            start, index = reaches[index], index + 1
        left.append(range(start, run.stop))
    return NumberList([run for run in left if run], source.origin)
