"""Boards still to be dealt from their numbers."""

from collections.abc import Collection, Iterator
from typing import Any

from tripeaks_cli.boards.number_set import NumberSet
from tripeaks_cli.boards.numbering import LAST_NUMBER, check_numbers, number_column
from tripeaks_cli.boards.pysolfc import check_in_pysolfc
from tripeaks_cli.boards.source import Source
from tripeaks_cli.catalogue.metadata import Metadata
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import DEFAULT_EFFORT, BoardOptions, Numbering
from tripeaks_cli.rows.batch import Batch
from tripeaks_cli.rows.origin import Origin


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
