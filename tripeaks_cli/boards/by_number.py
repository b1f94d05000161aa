"""Treat boards as one deal for each number, as `repair`, `diff` and `verify --range` do."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.numbers import range_of, spell_range
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.store.columns import MAX_STORED_NUMBER

Range = range | str | int | tuple[int, int]

_MOST_MISSING = 10_000_000
_MOST_BOARDS = 100_000_000  # `repair` and `diff` keep a few numbers in memory for each board.


def required_numbers(given: Range | None) -> range | None:
    """Return the numbers of --range. Call this before reading any boards."""
    if given is None:
        return None
    numbers = range_of("--range", given)
    if not 0 <= numbers[0] <= numbers[-1] < MAX_STORED_NUMBER:
        raise TripeaksError(
            f"--range {spell_range(numbers)} is too large: its numbers must be from 0 to "
            f"{MAX_STORED_NUMBER - 1:,}"
        )
    return numbers


def check_fits(numbers: range, source: Source) -> None:
    """Refuse a --range that is so much longer than the source that it must be a mistake."""
    if len(numbers) - (source.total or 0) > _MOST_MISSING:
        raise TripeaksError(
            f"--range {spell_range(numbers)} is too large: it has {len(numbers):,} numbers, and "
            f"{source.name} has only {source.total:,}. At most {_MOST_MISSING:,} may be missing"
        )


def check_count(source: Source, command: str) -> None:
    if (source.total or 0) > _MOST_BOARDS:
        raise TripeaksError(
            f"there are too many boards in {source.name}: {command} takes at most {_MOST_BOARDS:,}"
        )


def rows_by_number(numbers: NDArray[Any], digests: NDArray[Any], name: str) -> NDArray[np.intp]:
    """Return the first row of each number, from the lowest number to the highest.

    Raise an error if two rows have the same number, but different deals.
    """
    _, rows, inverse = np.unique(numbers, return_index=True, return_inverse=True)
    clashing = numbers[digests != digests[rows][inverse]]
    if len(clashing):
        raise TripeaksError(
            f"{name} has two different deals under the number {clashing.min()}: remove or "
            "renumber one of them"
        )
    return rows
