"""A catalogue as a folder of parts, which a run can resume and extend.

A part is a Parquet file that is named after the number of rows before it, so the parts on disk
show which rows are done. The manifest, `_tripeaks.json`, records only what the finished catalogue
should hold. Every file that we write, other than a part, has a name that starts with `_` or `.`,
so that pandas ignores it.
"""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.files import TEMPORARY_SUFFIX, published, read_small
from tripeaks_cli.store.catalogue_file import CatalogueFile
from tripeaks_cli.store.metadata import Metadata, changed_settings, disagreements
from tripeaks_cli.wording import printable

_log = logging.getLogger(__name__)


MANIFEST = "_tripeaks.json"
_LOCK = "_tripeaks.lock"
_PART = re.compile(r"boards-(\d{15})\.parquet")
_LEFTOVER = re.compile(rf"\.({_PART.pattern}|{MANIFEST})\.\w+{TEMPORARY_SUFFIX}")


class Part(NamedTuple):
    file: CatalogueFile
    rows: range  # the rows of the whole catalogue that this file holds

    @classmethod
    def of(cls, file: CatalogueFile) -> "Part":
        start = int(file.path.stem.partition("-")[2])
        return cls(file, range(start, start + file.rows))


def misfits(files: Sequence[CatalogueFile], manifest: Metadata | None) -> Iterator[str]:
    """Yield a message for each sign that a folder's files do not form one catalogue.

    Only the files' names and Parquet footers are used. If any file is not named like a part,
    another tool wrote the folder, and nothing is checked.
    """
    if not all(_PART.fullmatch(file.path.name) for file in files):
        return
    parts = [Part.of(file) for file in files]
    yield from _overlaps(parts)
    if manifest is not None:
        yield from _foreign_parts(parts, manifest)
        if parts and manifest.boards is not None and parts[-1].rows.stop > manifest.boards:
            yield f"{files[-1].name} goes past the {manifest.boards:,} boards of {MANIFEST}"


def _overlaps(parts: Sequence[Part]) -> Iterator[str]:
    """Yield a message for each part whose rows run into those of the next part."""
    for (file, rows), following in pairwise(parts):
        if rows.stop > following.rows.start:
            yield f"{file.name} has {file.rows:,} rows, and overlaps {following.file.name}"


def _foreign_parts(parts: Sequence[Part], manifest: Metadata) -> Iterator[str]:
    """Yield a message for each part that was made with other settings than the manifest's."""
    for file, _ in parts:
        if changes := disagreements(file.metadata.settings, manifest.settings):
            yield f"{file.name} belongs to another catalogue ({changes})"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def part_path(self, rows_before: int) -> Path:
        return self.path / f"boards-{rows_before:015d}.parquet"

    def manifest(self) -> Metadata | None:
        path = self.path / MANIFEST
        encoded = read_small(path)
        return None if encoded is None else Metadata.decode(encoded, path)

    def files(self) -> list[Path]:
        """Return the Parquet files to read, in order.

        With a manifest, only the parts are read. A folder without one was written by another
        tool, so all its Parquet files are read.
        """
        parts, others = self._parquet_files()
        if self.manifest() is None:
            return sorted(parts + others, key=_natural_order)
        _warn_of_other_files(others)
        return parts

    def parts(self) -> list[Path]:
        parts, _ = self._parquet_files()
        return parts

    def _parquet_files(self) -> tuple[list[Path], list[Path]]:
        """Return the parts, and the other Parquet files that pandas would read."""
        with file_errors("read", self.path):
            found = [
                path
                for path in sorted(self.path.iterdir())
                if path.suffix == ".parquet" and not path.name.startswith(("_", "."))
            ]
        parts = [path for path in found if _PART.fullmatch(path.name)]
        return parts, sorted(set(found) - set(parts))

    @contextmanager
    def writing(
        self, wanted: Metadata, check: Callable[[Part], None], *, force: bool
    ) -> Iterator[list[range]]:
        """Lock the folder, write `wanted` as its manifest, and yield the ranges of missing rows.

        `check` is called with each existing part, and raises an error if that part must not be
        kept.
        """
        from filelock import FileLock, Timeout  # This import is slow, and readers do not need it.

        lock = FileLock(self.path / _LOCK, timeout=0)
        with file_errors("write", self.path):
            self.path.mkdir(exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise TripeaksError(f"another run is writing {self.path}") from None
        try:
            with file_errors("write", self.path):
                missing = self._prepare(wanted, check, force=force)
            yield missing
        finally:
            lock.release()

    def _prepare(
        self, wanted: Metadata, check: Callable[[Part], None], *, force: bool
    ) -> list[range]:
        """Check the folder, write the manifest, and return the ranges of missing rows.

        Temporary files that an interrupted run left behind are deleted.
        """
        parts, others = self._parquet_files()
        if force:
            for part in parts:
                part.unlink()
            parts = []
        elif (before := self.manifest()) is None:
            if parts or others:
                raise TripeaksError(
                    f"{self.path} holds Parquet files but no {MANIFEST}: choose another folder"
                )
        elif changes := changed_settings(before.settings, wanted.settings):
            raise TripeaksError(
                f"{self.path} was begun with different settings ({changes}): "
                "use its original settings, or give --force to start over"
            )
        _warn_of_other_files(others)
        missing = self._missing(parts, wanted, check)
        for path in self.path.iterdir():
            if _LEFTOVER.fullmatch(path.name):
                path.unlink()
        with published(self.path / MANIFEST, force=True) as stream:
            stream.write(wanted.encode())
        return missing

    def _missing(
        self, paths: list[Path], wanted: Metadata, check: Callable[[Part], None]
    ) -> list[range]:
        """Check the existing parts, and return the ranges of rows that none of them holds."""
        total = wanted.boards or 0
        with _advising_deletion():
            parts = [Part.of(CatalogueFile(path)) for path in paths]
            if problems := [*_foreign_parts(parts, wanted), *_overlaps(parts)]:
                raise TripeaksError(problems[0])
        if parts and parts[-1].rows.stop > total:
            raise TripeaksError(
                f"{self.path} already holds more boards than the {total:,} that you asked for. "
                "Give a range that includes all its boards, or give --force to start over"
            )
        gaps = []
        done = 0
        for part in parts:
            with _advising_deletion():
                check(part)
            gaps.append(range(done, part.rows.start))
            done = part.rows.stop
        return [gap for gap in (*gaps, range(done, total)) if gap]


@contextmanager
def _advising_deletion() -> Iterator[None]:
    """Extend any error that the block raises about a part with advice to delete that part."""
    try:
        yield
    except TripeaksError as error:
        raise TripeaksError(
            f"{error}. Delete that file, and run the command again to rebuild it"
        ) from None


def _warn_of_other_files(paths: list[Path]) -> None:
    for path in paths:
        _log.warning(
            "%s is not part of this catalogue, but pandas would read it as if it were.",
            printable(path),
        )


def _natural_order(path: Path) -> str:
    """Return a sort key that puts `part-2` before `part-10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)
