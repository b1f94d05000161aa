"""Check the rows of boards against each other: which numbers are there, and which deals repeat."""

import logging
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.seen import NumberSet
from tripeaks_cli.boards.source import Source
from tripeaks_cli.jobs.deal_sets import DealSet, Digests, rank_digests
from tripeaks_cli.store.batch import Batch, Fault, column_of

_log = logging.getLogger(__name__)


class NumberCheck:
    """A check of the board numbers that are present, and their order, against the metadata."""

    def __init__(self, source: Source, report: Callable[[Fault], None]) -> None:
        self._source, self._report = source, report
        self._first, self._last = source.metadata.first, source.metadata.last
        self._seen = NumberSet()
        self._previous: int | None = None
        self._watching_order = not source.numbers
        self.boards = 0

    def add(self, chunk: Batch) -> None:
        """Report a chunk's unreadable rows, duplicate numbers and numbers outside the range."""
        for fault in chunk.unreadable:
            self._report(fault)
        first, last = self._first, self._last
        if self._watching_order and len(chunk):
            self._note_order(chunk.columns["number"])
        numbers = _numbers_in(chunk)
        self.boards += len(numbers)
        for number in self._seen.add(numbers):
            self._report(Fault(number, "duplicate: this number is in more than one row"))
        if first is not None and last is not None:
            for number in numbers[(numbers < first) | (numbers > last)].tolist():
                self._report(Fault(number, f"outside the recorded range {first}-{last}"))

    def _note_order(self, numbers: NDArray[Any]) -> None:
        """Warn of the first number that is lower than the one before it."""
        if self._previous is not None:
            numbers = np.concatenate([column_of("number", [self._previous]), numbers])
        self._previous = int(numbers[-1])
        descents = np.flatnonzero(numbers[1:] < numbers[:-1])
        if len(descents):
            row = descents[0]
            self._watching_order = False
            _log.warning(
                "The rows of %s are out of order: board %s comes after board %s.",
                self._source.name,
                numbers[row + 1],
                numbers[row],
            )

    def finish(self, *, subset: bool, has_range: bool) -> None:
        """Report missing boards, unless `subset` allows them. Call this after the last `add`.

        `has_range` says that --range was given, so that missing numbers are found elsewhere.
        """
        source, first, last = self._source, self._first, self._last
        if source.numbers:
            return
        if source.stored.unfinished and subset:
            _log.warning("%s.", source.stored.unfinished)
        elif source.stored.unfinished:
            self._report(Fault(None, source.stored.unfinished))
        else:
            self._check_count(subset=subset)
        if first is None or last is None:
            if source.has_numbers and not (has_range or subset):
                _log.warning(
                    "%s records no range of board numbers, so it was not checked for missing "
                    "boards. To check, give --range.",
                    source.name,
                )
        elif not subset:
            for fault in _gaps(self._seen, first, last, "the recorded range"):
                self._report(fault)

    def _check_count(self, *, subset: bool) -> None:
        source, first, last = self._source, self._first, self._last
        recorded, rows = source.metadata.boards, source.total or 0
        if recorded is None or rows == recorded or (subset and rows < recorded):
            return
        if first is not None and last is not None and recorded == last - first + 1:
            return  # the check of the range already names each missing or extra board
        problem = f"{source.name} holds {rows:,} boards, but its metadata says {recorded:,}"
        self._report(Fault(None, problem))


def _gaps(seen: NumberSet, first: int, last: int, what: str) -> Iterator[Fault]:
    for gap in seen.gaps(first, last):
        also = f", and so is every board up to {gap[-1]}" if gap[1:] else ""
        yield Fault(gap[0], f"missing from {what} {first}-{last}{also}")


def range_faults(source: Source, required: range) -> Iterator[Fault]:
    """Yield the faults of --range. A number that one file repeats is left to `NumberCheck`."""
    first, last = required[0], required[-1]
    seen = NumberSet()
    for part, offset in zip(source.parts, source.offsets, strict=True):
        in_part = NumberSet()
        for chunk in part.as_stored():
            numbers = np.unique(_numbers_in(chunk)) + offset
            numbers = np.setdiff1d(numbers, np.array(in_part.add(numbers), numbers.dtype), True)
            for number in seen.add(numbers):
                yield Fault(
                    number, f"duplicate: this number is in {part.name} and in earlier BOARDS"
                )
            for number in numbers[(numbers < first) | (numbers > last)].tolist():
                yield Fault(number, f"outside the range {first}-{last}")
    yield from _gaps(seen, first, last, "the range")


def _numbers_in(chunk: Batch) -> NDArray[Any]:
    """Return the numbers of a chunk's rows, including those that cannot be read."""
    unreadable = [fault.number for fault in chunk.unreadable if fault.number is not None]
    numbers = chunk.columns["number"]
    return np.concatenate([numbers, unreadable]) if unreadable else numbers


def repeated_deals(parts: list[Source], *, name_files: bool) -> Iterator[Fault]:
    """Yield a fault for each row that has the same ranks in the same places as an earlier row.

    The first pass finds the deals that repeat, so that the second need remember only their names.
    """

    def chunks() -> Iterator[tuple[Source, Batch, Digests]]:
        for part in parts:
            yield from ((part, c, rank_digests(c)) for c in part.as_stored() if len(c))

    seen, repeated = DealSet(), DealSet()
    for _, _, digests in chunks():
        repeated.add(digests[~seen.are_new(digests)])
        seen.add(digests)
    if not repeated:
        return
    first_names: dict[int, str] = {}
    for part, chunk, digests in chunks():
        where = f" (in {part.name})" if name_files else ""
        for row in np.flatnonzero(repeated.holds(digests)).tolist():
            name = chunk.name_of(row) + where
            earlier = first_names.setdefault(int(digests[row]), name)
            if earlier != name:  # Otherwise this is the first row, or a duplicate number.
                yield chunk.fault(row, f"repeated: the deal{where} has the same ranks as {earlier}")
