"""Track the boards that a run has read, and describe them for a catalogue or a checkpoint."""

import hashlib
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.store.batch import Batch
from tripeaks_cli.store.metadata import Metadata

_PAGE = 1024  # how many board numbers one page of a NumberSet covers
_FULL_PAGE = (1 << _PAGE) - 1


class NumberSet:
    """A set of board numbers, stored as a bitmap in pages.

    All full pages share one object, so a long run of consecutive numbers takes very little memory.
    """

    def __init__(self) -> None:
        self._pages: dict[int, int] = {}
        self.count = 0

    def add(self, numbers: NDArray[Any]) -> list[int]:
        """Add numbers in any order, and return those that were already there."""
        repeated: list[int] = []
        if not len(numbers):
            return repeated
        # Split the numbers into runs of consecutive numbers that stay on one page.
        cuts = np.flatnonzero((np.diff(numbers) != 1) | (numbers[1:] % _PAGE == 0)) + 1
        starts = np.concatenate([[0], cuts])
        lengths = np.diff(starts, append=len(numbers))
        for first, length in zip(numbers[starts].tolist(), lengths.tolist(), strict=True):
            page, offset = divmod(first, _PAGE)
            before = self._pages.get(page, 0)
            run = ((1 << length) - 1) << offset
            if before & run:
                repeated += [first + i for i in range(length) if (before >> (offset + i)) & 1]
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
        """Yield the runs of numbers from `first` to `last` that are missing."""
        expected = first
        for page, bits in sorted(self._pages.items()):
            while bits:
                offset = _lowest(bits)
                length = _lowest(~(bits >> offset))
                bits ^= ((1 << length) - 1) << offset
                start = page * _PAGE + offset
                if gap := range(expected, min(start, last + 1)):
                    yield gap
                expected = max(expected, start + length)
        if gap := range(expected, last + 1):
            yield gap


def _lowest(bits: int) -> int:
    """Return the index of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1


class SeenBoards:
    """The numbers of the boards that have been read from a source so far."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.numbers = NumberSet()
        # If the source is one range, its numbers are not recorded. A range cannot repeat a number,
        # and the source's metadata already describes it fully.
        self._range = source.numbers and source.numbers.as_range

    def distinct(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """Yield the same batches and record their numbers. Raise an error if a number repeats."""
        for batch in batches:
            repeated = [] if self._range else self.numbers.add(batch.columns["number"])
            if repeated:
                raise TripeaksError(
                    f"{self._source.name}: duplicate number: board {repeated[0]} appears twice"
                )
            yield batch

    @property
    def are_a_selection(self) -> bool:
        """Return whether the boards were picked from a larger set.

        Use this only after all the boards have been read.
        """
        recorded = self._source.metadata
        if recorded.selection or not self._source.stored.is_catalogue:
            return recorded.selection
        if recorded.boards is not None:
            return self.numbers.count < recorded.boards
        return not self.numbers.gapless

    def metadata(self, settings: dict[str, Any]) -> Metadata:
        """Return the metadata for a catalogue of the boards. Call this after reading them all."""
        source, seen = self._source, self.numbers
        first, last, boards = source.metadata.first, source.metadata.last, source.total
        if seen.count:
            first, last = (seen.first, seen.last) if seen.gapless else (None, None)
            boards = seen.count
        return Metadata(
            first=first,
            last=last,
            boards=boards,
            selection=self.are_a_selection,
            settings=source.origin.settings() | settings,
        )

    def fingerprint(self, relied_on: Collection[str] = ()) -> dict[str, Any]:
        """Return settings that identify the source's boards, so that a run can be resumed safely.

        Unless the boards are one range of numbers, this reads them all. The settings then have a
        digest of the boards' numbers and deals. If `relied_on` names any columns, the settings also
        have a digest of the values that are stored in those columns.
        """
        source = self._source
        if self._range:
            # The last number is left out, so that a run can be extended to a longer range.
            return source.origin.settings() | {"input": "numbers", "first": self._range.start}
        numbers, deals = hashlib.sha256(), hashlib.sha256()
        values = {name: hashlib.sha256() for name in relied_on}
        for batch in self.distinct(source.batches(facts=bool(relied_on))):
            numbers.update("".join(f"{n} " for n in batch.values("number")).encode())
            if "deal" in batch.columns:
                deals.update(batch.columns["deal"].tobytes())
            for name in values.keys() & batch.columns.keys():
                values[name].update(_as_bytes(batch.columns[name]))
        digests = {"input": numbers.hexdigest()[:32] + deals.hexdigest()[:32]}
        if values:
            digests["stored"] = "".join(digest.hexdigest()[:16] for digest in values.values())
        return source.origin.settings() | digests


def _as_bytes(column: NDArray[Any]) -> bytes:
    """Encode a column for hashing, so that the digest does not depend on the sizes of batches."""
    if column.dtype == object:
        return "".join([f"{value}\n" for value in column.tolist()]).encode()
    return column.astype("<i8").tobytes()
