"""Numbers and ranges in any order, as one source of boards still to be dealt."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice

from tripeaks_cli.boards.numbering import check_numbers
from tripeaks_cli.boards.range_source import RangeSource
from tripeaks_cli.boards.source import Source
from tripeaks_cli.catalogue.metadata import Metadata
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.rows.batch import Batch, column_of
from tripeaks_cli.rows.origin import Origin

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
