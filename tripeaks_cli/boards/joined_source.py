"""Several BOARDS, one after another."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from tripeaks_cli.boards.source import Source
from tripeaks_cli.catalogue.metadata import Metadata
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.rows.batch import Batch

_MOST_NAMED = 3


class JoinedSource(Source):
    """Boards keep their own numbers. Those that have none are counted on from part to part."""

    total: int

    def __init__(self, parts: Sequence[Source]) -> None:
        self.parts = [part.rereadable() for part in parts]
        self.origins = list(dict.fromkeys(origin for part in parts for origin in part.origins))
        self.origin = self.origins[0]
        self.total = sum(part.total or 0 for part in self.parts)
        self.stored = tuple(n for n in parts[0].stored if all(n in part.stored for part in parts))
        self.metadata = Metadata(selection=any(part.metadata.selection for part in parts))
        names = [part.name for part in parts[:_MOST_NAMED]]
        names += [f"{len(parts) - _MOST_NAMED:,} more"] * (len(parts) > _MOST_NAMED)
        self.name = f"{', '.join(names[:-1])} and {names[-1]}"

    @property
    def has_numbers(self) -> bool:
        return any(part.has_numbers for part in self.parts)

    def index_of(self, number: int) -> int:
        for part, rows_before, offset in self._placed():
            with suppress(TripeaksError):
                return rows_before + part.index_of(number - offset)
        raise TripeaksError(f"board {number} cannot be found in {self.name}")

    def chunks(self) -> Iterator[Batch]:
        return self.batches(8192)

    def batches(
        self, size: int, start: int = 0, stop: int | None = None, *, facts: bool = True
    ) -> Iterator[Batch]:
        for part, rows_before, offset in self._placed():
            rows = part.total or 0
            first = max(0, start - rows_before)
            end = rows if stop is None else min(rows, stop - rows_before)
            if first < end or not rows:
                # Read to its end if it can be, where a damaged last page shows.
                for batch in part.batches(size, first, end if end < rows else None, facts=facts):
                    numbers = batch.columns["number"] + offset
                    yield Batch(batch.origin, batch.columns | {"number": numbers})

    def _placed(self) -> Iterator[tuple[Source, int, int]]:
        """Each part, the rows before it, and what is added to its numbers."""
        rows_before = counted = 0
        for part in self.parts:
            yield part, rows_before, 0 if part.has_numbers else counted
            rows_before += part.total or 0
            counted += 0 if part.has_numbers else part.total or 0
