"""A `Source` provides the boards of a BOARDS argument as a stream of batches.

This module has the base class and three kinds of source. One deals numbered boards, one joins
several sources in sequence, and one picks a single board from another source. See
docs/internals/architecture.md.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from tripeaks_cli.boards.numbers import LAST_NUMBER, NumberRuns, check_numbers
from tripeaks_cli.boards.other_programs import game_in
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.options import DEFAULT_EFFORT, PROGRAM_NAMES, Numbering
from tripeaks_cli.store.batch import Batch, Origin, Origins
from tripeaks_cli.store.columns import FACTS, LEVEL, are_catalogue_rows
from tripeaks_cli.store.metadata import Metadata
from tripeaks_cli.store.own import Kinds, merged
from tripeaks_cli.wording import listed, quoted

USUAL_BATCH = 8192
_MOST_NAMED = 3  # the most parts that the name of a joined source lists


class Stored(NamedTuple):
    """What is known about boards that are read from a file instead of dealt from their numbers."""

    columns: tuple[str, ...] = ()
    own: Kinds = MappingProxyType({})  # the user's own columns. See `Source.with_own_columns`.
    outdated: tuple[str, ...] = ()  # the columns computed with an effort other than the current one
    # The `numbering` and `raw` that the file states. They are recorded even if the file lacks the
    # `number` or `redeals` column, in which case its boards are treated as imported.
    claimed_numbering: Numbering | None = None
    claimed_raw: bool | None = None
    is_text: bool = False  # a person may have typed the cards, perhaps in another order
    first_deal: bytes = b""  # kept for the user to check, if the file does not state its game
    may_be_by_columns: bool = False  # the deals were read as rows, but may be lists of piles
    is_number_list: bool = False  # the file is a list of board numbers, read with --numbers
    level_names: tuple[str, ...] = ()  # the name of each row, if the file is a level pack
    # The remaining fields apply to Parquet catalogues. The last three hold error messages, and are
    # empty if the catalogue does not have that fault.
    files: tuple[Path, ...] = ()
    unfinished: str = ""  # the folder lacks some of its files
    misfits: tuple[str, ...] = ()  # the folder's files do not form one catalogue
    mislabelled: str = ""  # the file's rows contradict its metadata

    @property
    def is_catalogue(self) -> bool:
        return are_catalogue_rows(self.columns) and not self.outdated

    @property
    def facts(self) -> list[str]:
        """Return the stored columns that can be used without computing them again."""
        return [name for name in FACTS if name in self.columns and self.is_catalogue]


class Source(ABC):
    name: str
    origins: Origins
    total: int | None = None  # unknown for a pipe
    metadata = Metadata()
    stored = Stored()
    numbers: NumberRuns | None = None  # set if the boards are numbers that are still to be dealt

    @abstractmethod
    def batches(
        self, size: int = USUAL_BATCH, start: int = 0, stop: int | None = None, facts: bool = True
    ) -> Iterator[Batch]:
        """Yield the rows from `start` up to `stop`, in batches of at most `size` rows.

        A damaged row raises an error. If `facts` is false, the stored facts (the columns that
        can be computed from a deal) are left out, so a wrong fact raises no error.
        """

    @abstractmethod
    def row_of(self, number: int) -> int | None:
        """Return the row of the board with this number, or None if there is no such board."""

    def as_stored(self) -> Iterator[Batch]:
        """Yield all rows in batches of any size.

        A damaged row raises no error. It is listed as a `Fault` in its batch's `unreadable`.
        """
        return self.batches()

    def rereadable(self) -> "Source":
        """Return a source of the same boards that can be read repeatedly and has a `total`."""
        return self

    def with_own_columns(self) -> "Source":
        """Return a source whose batches have the user's own columns, all listed in `stored.own`."""
        return self

    @property
    def parts(self) -> list["Source"]:
        """Return a source for each file, range or other argument that makes up this source."""
        return [self]

    @property
    def offsets(self) -> list[int]:
        """Return what is added to each part's numbers. Those without their own are counted on."""
        counted = accumulate((0 if p.has_numbers else p.total or 0 for p in self.parts), initial=0)
        return [
            0 if p.has_numbers else count for p, count in zip(self.parts, counted, strict=False)
        ]

    @property
    def origin(self) -> Origin:
        """Return the origin of the first boards. Later batches may have other origins."""
        return self.origins[0]

    @property
    def has_numbers(self) -> bool:
        """Return whether any boards have their own numbers, instead of being counted from 1."""
        return any(part.numbers or "number" in part.stored.columns for part in self.parts)

    @property
    def level_column(self) -> list[str]:
        """Return `[LEVEL]` if any of the boards come from a level pack, or else an empty list."""
        return [LEVEL] if any(part.stored.level_names for part in self.parts) else []

    @property
    def carried_columns(self) -> list[str]:
        """Return the columns that an output copies: the user's own, and the names of levels."""
        return list(dict.fromkeys([*self.stored.own, *self.level_column]))

    @property
    def is_typed(self) -> bool:
        """Return whether the boards are imported deals without numbers.

        A person may have typed such deals, and may have put the cards in an unexpected order.
        """
        return self.origin.numbering is Numbering.IMPORTED and not self.has_numbers


def numbered_origin(options: BoardOptions) -> Origin:
    """Return the origin of boards that are dealt from their numbers under these options."""
    name = options.numbering or Numbering.NATIVE
    if name not in LAST_NUMBER:
        raise TripeaksError(
            f"unknown numbering {quoted(name)}: choose from {', '.join(LAST_NUMBER)}"
        )
    variant = options.choice.variant()
    numbering = Numbering(name)
    if numbering in PROGRAM_NAMES:
        game_in(numbering, variant)  # This raises an error if the program lacks the game.
    raw = bool(options.raw) or numbering is not Numbering.NATIVE
    return Origin(variant, numbering, raw, options.effort or DEFAULT_EFFORT)


class NumberedSource(Source):
    numbers: NumberRuns
    total: int

    def __init__(self, ranges: Iterable[range], origin: Origin) -> None:
        self.numbers = NumberRuns(ranges)
        self.origins = Origins([origin])
        for run in self.numbers.runs:
            check_numbers(run[0], run[-1], origin.numbering)
        self.name = str(self.numbers)
        self.total = self.numbers.count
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
    """Several sources in sequence.

    Boards keep their own numbers. Boards without numbers are counted from 1 across all the parts.
    """

    total: int

    def __init__(self, parts: Sequence[Source]) -> None:
        self._parts = [part.rereadable() for part in parts]
        self.origins = Origins(dict.fromkeys(origin for part in parts for origin in part.origins))
        self.total = sum(part.total or 0 for part in self._parts)
        each = [part.stored for part in self._parts]
        first, *others = each
        self.stored = Stored(
            columns=tuple(n for n in first.columns if all(n in other.columns for other in others)),
            own=merged(stored.own for stored in each),
            outdated=tuple(name for stored in each for name in stored.outdated),
            files=tuple(path for stored in each for path in stored.files),
        )
        self.metadata = Metadata(selection=any(part.metadata.selection for part in parts))
        names = [part.name for part in parts[:_MOST_NAMED]]
        if len(parts) > _MOST_NAMED:
            names.append(f"{len(parts) - _MOST_NAMED:,} more")
        self.name = listed(names)

    def with_own_columns(self) -> Source:
        return JoinedSource([part.with_own_columns() for part in self._parts])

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
                # If the rest of the part is wanted, pass None as `stop`. The part is then read to
                # its very end, so that damage at the end of a Parquet file is reported.
                for batch in part.batches(size, first, end if end < rows else None, facts):
                    yield batch.with_columns({"number": batch.columns["number"] + offset})

    def _placed(self) -> Iterator[tuple[Source, int, int]]:
        """Yield each part, the number of rows before it, and the offset to add to its numbers."""
        rows_before = accumulate((part.total or 0 for part in self._parts), initial=0)
        return zip(self._parts, rows_before, self.offsets, strict=False)


def joined(parts: Sequence[Source]) -> Source:
    return JoinedSource(parts) if len(parts) > 1 else parts[0]


# --- Picking one board from a source with --board or --level


def row_asked_for(source: Source, number: int | None, level: str | None) -> int | None:
    """Return the row that --board or --level names, or None if neither is given.

    `source` must be rereadable.
    """
    if number is not None and level is not None:
        raise TripeaksError("give --board or --level, not both")
    if level is not None:
        return _row_of_level(source, level)
    if number is None:
        return None
    row = source.row_of(number)
    if row is None:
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
    """Return a source of the board that --board or --level names, or else the whole source."""
    if number is None and level is None:
        return source
    source = source.rereadable()
    return _OneBoard(source, row_asked_for(source, number, level) or 0)
