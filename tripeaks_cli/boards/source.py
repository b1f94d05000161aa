"""A source is BOARDS as a stream of batches. Here are numbered boards, and several in a row."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tripeaks_cli.boards.dealing import check_in_pysolfc
from tripeaks_cli.boards.numbers import LAST_NUMBER, NumberRuns, check_numbers
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import DEFAULT_EFFORT, BoardOptions, Numbering
from tripeaks_cli.store.batch import Batch, Origin, Origins
from tripeaks_cli.store.columns import FACTS, LEVEL, are_catalogue_rows
from tripeaks_cli.store.metadata import Metadata
from tripeaks_cli.wording import listed, quoted

USUAL_BATCH = 8192
_MOST_NAMED = 3


class Stored(NamedTuple):
    """What comes with boards that are read, and not dealt."""

    columns: tuple[str, ...] = ()
    outdated: tuple[str, ...] = ()  # the columns that were made with another effort
    # How they say that they were dealt, even if too few columns are left to rely on it:
    claimed_numbering: Numbering | None = None
    claimed_raw: bool | None = None
    is_text: bool = False  # so the order of its cards may be a typist's
    is_number_list: bool = False  # by --numbers
    level_names: tuple[str, ...] = ()  # of a level pack, a row each
    # Of a catalogue in Parquet; the last three are messages.
    files: tuple[Path, ...] = ()
    unfinished: str = ""  # a folder is still being written
    misfits: tuple[str, ...] = ()  # a folder is not one catalogue
    mislabelled: str = ""  # a file's rows contradict its metadata

    @property
    def is_catalogue(self) -> bool:
        return are_catalogue_rows(self.columns) and not self.outdated

    @property
    def facts(self) -> list[str]:
        """The columns that need not be worked out again."""
        return [name for name in FACTS if name in self.columns and self.is_catalogue]


class Source(ABC):
    name: str
    origins: Origins
    total: int | None = None  # unknown for a pipe
    metadata = Metadata()
    stored = Stored()
    numbers: NumberRuns | None = None  # if the boards are numbers, still to be dealt

    @abstractmethod
    def batches(
        self, size: int = USUAL_BATCH, start: int = 0, stop: int | None = None, facts: bool = True
    ) -> Iterator[Batch]:
        """Rows `start` to `stop` in batches of at most `size`. A damaged row is an error.

        Without `facts`, stored facts are left out, and so cannot be at fault.
        """

    @abstractmethod
    def row_of(self, number: int) -> int | None:
        """Where the board with this number comes, if it is here."""

    def as_stored(self) -> Iterator[Batch]:
        """Everything, damage included, in pieces of any size."""
        return self.batches()

    def rereadable(self) -> "Source":
        """These boards in a form that can be read again, with a known `total`."""
        return self

    @property
    def parts(self) -> list["Source"]:
        """The files, ranges and so on that these boards were given as."""
        return [self]

    @property
    def origin(self) -> Origin:
        """That of the first boards. Each batch has its own."""
        return self.origins[0]

    @property
    def has_numbers(self) -> bool:
        """Whether any boards have numbers of their own, and are not just counted from 1."""
        return any(part.numbers or "number" in part.stored.columns for part in self.parts)

    @property
    def level_column(self) -> list[str]:
        """What rows of these boards have beside a catalogue's columns."""
        return [LEVEL] if any(part.stored.level_names for part in self.parts) else []

    @property
    def is_typed(self) -> bool:
        """Whether the boards are cards alone, whose order a person may have mistaken."""
        return self.origin.numbering is Numbering.IMPORTED and not self.has_numbers


def numbered_origin(options: BoardOptions) -> Origin:
    """That of boards to be dealt from their numbers."""
    if (name := options.numbering or Numbering.NATIVE) not in LAST_NUMBER:
        raise TripeaksError(f"unknown numbering {quoted(name)}: choose native or pysolfc")
    variant, numbering = options.choice.variant(), Numbering(name)
    if numbering is Numbering.PYSOLFC:
        check_in_pysolfc(variant)
    raw = bool(options.raw) or numbering is not Numbering.NATIVE
    return Origin(variant, numbering, raw, options.effort or DEFAULT_EFFORT)


class NumberedSource(Source):
    numbers: NumberRuns
    total: int

    def __init__(self, ranges: Iterable[range], origin: Origin) -> None:
        self.numbers, self.origins = NumberRuns(ranges), Origins([origin])
        for run in self.numbers.runs:
            check_numbers(run[0], run[-1], origin.numbering)
        self.name, self.total = str(self.numbers), self.numbers.count
        if whole := self.numbers.as_range:
            self.metadata = Metadata(first=whole[0], last=whole[-1], boards=self.total)
        else:
            self.metadata = Metadata(boards=self.total, selection=True)

    def batches(
        self, size: int = USUAL_BATCH, start: int = 0, stop: int | None = None, facts: bool = True
    ) -> Iterator[Batch]:
        end = self.total if stop is None else min(stop, self.total)
        for first in range(start, end, size):
            yield Batch(self.origin, {"number": self.numbers.column(first, min(first + size, end))})

    def row_of(self, number: int) -> int | None:
        return self.numbers.row_of(number)


class JoinedSource(Source):
    """Boards keep their own numbers. Those that have none are counted on from part to part."""

    total: int

    def __init__(self, parts: Sequence[Source]) -> None:
        self._parts = [part.rereadable() for part in parts]
        self.origins = Origins(dict.fromkeys(origin for part in parts for origin in part.origins))
        self.total = sum(part.total or 0 for part in self._parts)
        first, *others = each = [part.stored for part in parts]
        self.stored = Stored(
            columns=tuple(n for n in first.columns if all(n in other.columns for other in others)),
            outdated=tuple(name for stored in each for name in stored.outdated),
            files=tuple(path for stored in each for path in stored.files),
        )
        self.metadata = Metadata(selection=any(part.metadata.selection for part in parts))
        names = [part.name for part in parts[:_MOST_NAMED]]
        self.name = listed(
            names + [f"{len(parts) - _MOST_NAMED:,} more"] * (len(parts) > _MOST_NAMED)
        )

    @property
    def parts(self) -> list[Source]:
        return self._parts

    def row_of(self, number: int) -> int | None:
        for part, rows_before, offset in self._placed():
            if (row := part.row_of(number - offset)) is not None:
                return rows_before + row
        return None

    def batches(
        self, size: int = USUAL_BATCH, start: int = 0, stop: int | None = None, facts: bool = True
    ) -> Iterator[Batch]:
        for part, rows_before, offset in self._placed():
            rows = part.total or 0
            first = max(0, start - rows_before)
            end = rows if stop is None else min(rows, stop - rows_before)
            if first < end or not rows:
                # Read to its end if it can be, where a damaged last page shows.
                for batch in part.batches(size, first, end if end < rows else None, facts):
                    yield batch.with_columns({"number": batch.columns["number"] + offset})

    def _placed(self) -> Iterator[tuple[Source, int, int]]:
        """Each part, the rows before it, and what is added to its numbers."""
        rows_before = counted = 0
        for part in self._parts:
            yield part, rows_before, 0 if part.has_numbers else counted
            rows_before += part.total or 0
            counted += 0 if part.has_numbers else part.total or 0


def joined(parts: Sequence[Source]) -> Source:
    return JoinedSource(parts) if parts[1:] else parts[0]


# --- One board of many, by --board or --level


def row_asked_for(source: Source, number: int | None, level: str | None) -> int | None:
    """`source` must be rereadable."""
    if number is not None and level is not None:
        raise TripeaksError("give --board or --level, not both")
    if level is not None:
        return _row_of_level(source, level)
    row = None if number is None else source.row_of(number)
    if row is None and number is not None:
        raise TripeaksError(f"board {number} is not in {source.name}")
    return row


def _row_of_level(source: Source, level: str) -> int:
    if not source.level_column:
        raise TripeaksError(f"--level needs a level pack, which {source.name} is not: try --board")
    rows_before = 0
    for part in source.parts:
        if level in part.stored.level_names:
            return rows_before + part.stored.level_names.index(level)
        rows_before += part.total or 0
    names = [quoted(name) for part in source.parts for name in part.stored.level_names]
    raise TripeaksError(f"{source.name} has no level {quoted(level)}: it has {listed(names)}")


class _OneBoard(Source):
    total = 1

    def __init__(self, source: Source, row: int) -> None:
        self._source, self._row = source, row
        self.name, self.origins = source.name, source.origins

    @property
    def parts(self) -> list[Source]:
        return self._source.parts

    def batches(
        self, size: int = USUAL_BATCH, start: int = 0, stop: int | None = None, facts: bool = True
    ) -> Iterator[Batch]:
        end = self._row + (1 if stop is None else min(stop, 1))
        return self._source.batches(size, self._row + start, end, facts)

    def row_of(self, number: int) -> int | None:
        return 0 if self._source.row_of(number) == self._row else None


def picked(source: Source, number: int | None, level: str | None) -> Source:
    """The board that is asked for, or else all of them."""
    if number is None and level is None:
        return source
    source = source.rereadable()
    return _OneBoard(source, row_asked_for(source, number, level) or 0)
