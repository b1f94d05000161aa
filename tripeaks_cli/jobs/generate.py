"""Write a catalogue: one file, or a folder of parts that can be resumed."""

import logging
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from tripeaks_cli.analysis.stats import Stats, Tally
from tripeaks_cli.boards.seen import SeenBoards
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike
from tripeaks_cli.game.choice import GameChoice
from tripeaks_cli.jobs.computed import batch_size, check_provable, complete, estimated_seconds
from tripeaks_cli.jobs.runner import Runner, Workers
from tripeaks_cli.options import Numbering, names_of
from tripeaks_cli.store.batch import Batch, Origin, Origins
from tripeaks_cli.store.catalogue_file import CatalogueFile
from tripeaks_cli.store.columns import COLUMNS, EXTRAS, FIRST_LEFT, required_columns
from tripeaks_cli.store.folder import Folder, Part
from tripeaks_cli.store.metadata import Metadata, disagreements
from tripeaks_cli.store.own import Kinds
from tripeaks_cli.store.parquet import catalogue_file, check_storable, to_table
from tripeaks_cli.tables.parquet import CHUNK_ROWS
from tripeaks_cli.wording import duration

_log = logging.getLogger(__name__)


# A part ends when it reaches either of these two limits, so a crash loses little work even if each
# board takes a long time.
PART_ROWS = 250_000
PART_SECONDS = 10.0
_LONG_RUN_SECONDS = 60

Piece = tuple[pa.Table, Tally]  # the finished rows of one batch, and their counts


def extra_names(extras: str | Iterable[str]) -> list[str]:
    """Return the groups of columns that `--with` asks for, in catalogue order."""
    given = names_of("group of columns", extras, EXTRAS)
    return [name for name in EXTRAS if name in given]


def column_names(origin: Origin, extras: Iterable[str]) -> list[str]:
    more = [name for extra in extras for name in EXTRAS[extra]]
    check_provable(origin, more)
    return origin.column_names(more, with_definition=True)


def _columns_of(source: Source, extras: Iterable[str]) -> list[str]:
    return column_names(source.origin, extras) + source.carried_columns


class Generated(NamedTuple):
    output: str
    resumed: int  # how many boards were already there
    figures: Stats  # the statistics of the boards that this run wrote

    def to_json(self) -> dict[str, Any]:
        written = self.figures.tally.boards
        return {
            "output": self.output,
            "boards": self.resumed + written,
            "written": written,
            "stats": self.figures.to_json() if written else None,
        }


def generate(
    source: Source, output: PathLike, extras: Sequence[str], workers: Workers, *, force: bool
) -> Generated:
    source = source.with_own_columns()
    source.origins = Origins([source.origins.merged("a catalogue", source.name)])
    check_storable(source.metadata.last or 0)
    to_folder = os.fspath(output).endswith(("/", os.sep)) or os.path.isdir(output)
    with workers.start() as runner:
        write = _write_folder if to_folder else _write_file
        tally, resumed = write(source, Path(output), extras, runner, force)
    return Generated(os.fspath(output), resumed, Stats(source.origin, tally, with_stored=True))


def _make_piece(origin: Origin, names: Sequence[str], own: Kinds, batch: Batch) -> Piece:
    batch = complete(batch, {*COLUMNS.keys() & names, FIRST_LEFT})
    batch = replace(batch, origin=origin)  # only now, because the batch's own origin deals it
    return to_table(batch, names, own), Tally.of(batch)


def _write_file(
    source: Source, path: Path, extras: Sequence[str], runner: Runner, force: bool
) -> tuple[Tally, int]:
    """Write a single file. Return its counts, and 0 for the number of boards already there."""
    names, own = _columns_of(source, extras), dict(source.stored.own)
    make_piece = partial(_make_piece, source.origin, names, own)
    seen = SeenBoards(source)
    tally = Tally()
    if str(path) == "-" or path.suffix.lower() in (".csv", ".json", ".jsonl", ".txt"):
        raise TripeaksError(f"generate writes Parquet files, not {path}: use export for text")
    seconds = estimated_seconds(source.origin, names)
    with catalogue_file(path, names, own, force=force) as writer:
        expected = seconds * (source.total or 0) / runner.threads()
        if expected > _LONG_RUN_SECONDS:
            _log.info(
                "This may take %s, and all the work is lost if the run is stopped. If you write "
                "to a folder instead (-o %s/), the same command can resume a stopped run.",
                duration(expected),
                path.with_suffix(""),
            )
        runner.track(source.total)
        size = batch_size(runner, source.origin, source.total, names)
        batches = seen.distinct(source.batches(size, facts=False))
        for table, counts in runner.map(make_piece, batches):
            writer.write(table)
            tally += counts
        writer.metadata = seen.metadata({"with": extras})
    return tally, 0


def _write_folder(
    source: Source, path: Path, extras: Sequence[str], runner: Runner, force: bool
) -> tuple[Tally, int]:
    """Write the missing parts. Return their counts, and how many boards were already there."""
    if any(file.resolve().parent == path.resolve() for file in source.stored.files):
        raise TripeaksError(f"cannot write parts to {path} while reading a catalogue from it")
    source = source.rereadable()
    folder = Folder(path)
    if not force:
        source.origins = Origins([_origin_to_resume(source.origin, folder)])
    seen = SeenBoards(source)
    wanted = seen.metadata(seen.fingerprint() | {"with": extras})
    check_storable(seen.numbers.last if seen.numbers.count else 0)
    names, own = _columns_of(source, extras), dict(source.stored.own)
    make_piece = partial(_make_piece, source.origin, names, own)
    tally = Tally()
    size = batch_size(runner, source.origin, source.total, names)
    with folder.writing(wanted, PartCheck(source, names), force=force) as missing:
        resumed = (source.total or 0) - sum(gap.stop - gap.start for gap in missing)
        if resumed and missing:
            _log.info("Resuming: %s boards are already in %s.", f"{resumed:,}", path)
        runner.track(source.total, resumed)
        for gap in missing:
            batches = source.batches(size, gap.start, gap.stop, facts=False)
            pieces = runner.map(make_piece, batches)
            row = gap.start
            # Each pass writes one part. The part starts with `first`, and then takes further items
            # from `pieces` until it is full.
            for first in pieces:
                part = _write_part(
                    folder.part_path(row), chain([first], pieces), names, own, wanted
                )
                tally += part
                row += part.boards
    return tally, resumed


def _origin_to_resume(origin: Origin, folder: Folder) -> Origin:
    """Return the origin to use for the new parts of a folder.

    The game's name or appearance may have changed since the folder was begun, but all parts must
    record the same definition. So if the existing parts are of the same game, their definition of
    it is used.
    """
    with suppress(TripeaksError):  # the folder's own checks will report any damage
        if parts := folder.parts():
            begun = GameChoice().variant(CatalogueFile(parts[0]).constants())
            if begun == origin.variant:
                return replace(origin, variant=begun)
    return origin


def _write_part(
    path: Path, pieces: Iterator[Piece], names: list[str], own: Kinds, whole: Metadata
) -> Tally:
    """Write pieces until the part reaches PART_ROWS or PART_SECONDS, and return their counts.

    Each part is a valid catalogue by itself.
    """
    tally = Tally()
    deadline = time.monotonic() + PART_SECONDS
    with catalogue_file(path, names, own, force=False) as writer:
        for table, counts in pieces:
            writer.write(table)
            tally += counts
            if tally.boards >= PART_ROWS or time.monotonic() > deadline:
                break
        # A part records no range. If pyarrow saves the whole folder as one file, it copies the
        # first part's metadata, and that part's range would be wrong for the new file.
        writer.metadata = replace(whole, first=None, last=None, boards=None)
    return tally


# --- Checking that the parts in a folder hold what this run would have put there


class PartCheck:
    """A callable that raises an error if an existing part does not match the input of this run.

    Call it with each part, in order. It solves no boards, and so does not check the stored facts.
    Only `verify` does that.
    """

    def __init__(self, source: Source, names: Sequence[str]) -> None:
        self._source, self._names = source, names
        # Compare the columns that a part copies from the input. The deals need no comparison,
        # because the settings have a digest of them.
        has_redeals = "redeals" in {*source.stored.columns} - {*source.stored.outdated}
        copies_redeals = has_redeals and source.origin.numbering is Numbering.NATIVE
        self._copied = ["number", "redeals"] if copies_redeals else ["number"]
        self._row: int | None = None  # the row after the last part that was checked
        self._batches: Iterator[Batch] = iter(())
        self._ahead: list[Batch] = []  # boards that were read from the input but not yet compared

    def __call__(self, part: Part) -> None:
        file, origin = part.file, self._source.origin
        if required_columns(file.names) != required_columns(COLUMNS.keys() & self._names):
            raise TripeaksError(f"{file.name} does not have the same columns as this catalogue")
        if changes := disagreements(file.constants(), origin.settings()):
            raise TripeaksError(f"{file.name} belongs to another catalogue ({changes})")
        if part.rows.start != self._row:
            self._batches = self._source.batches(CHUNK_ROWS, part.rows.start, facts=False)
            self._ahead = []
        self._row = part.rows.stop
        for found in file.chunks(origin, {}, part.rows.start, self._copied):
            if found.unreadable:
                raise TripeaksError(f"{file.name}: {found.unreadable[0].problem}")
            wanted = self._take(len(found))
            for name in self._copied:
                if not np.array_equal(found.columns[name], wanted.columns[name]):
                    raise TripeaksError(
                        f"the {name} column of {file.name} differs from the one in "
                        f"{self._source.name}"
                    )

    def _take(self, count: int) -> Batch:
        """Return the next `count` boards of the input."""
        while sum(map(len, self._ahead)) < count and (batch := next(self._batches, None)):
            self._ahead.append(batch)
        boards = Batch.joined(self._ahead)
        self._ahead = [boards.rows(slice(count, None))]
        return boards.rows(slice(count))
