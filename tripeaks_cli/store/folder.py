"""A catalogue as a folder of parts, which a run can resume and extend.

A part is named after the count of rows before it, so the parts on disk tell what is done. The
manifest says only what is wanted. Other files start with `_` or `.`, which pandas passes over.
"""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.files import TEMPORARY_SUFFIX, published, read_small
from tripeaks_cli.store.metadata import Metadata, changed_settings, disagreements
from tripeaks_cli.store.parquet import CatalogueFile
from tripeaks_cli.wording import printable

_log = logging.getLogger(__name__)


MANIFEST = "_tripeaks.json"
_LOCK = "_tripeaks.lock"
_PART = re.compile(r"boards-(\d{15})\.parquet")
_LEFTOVER = re.compile(rf"\.({_PART.pattern}|{MANIFEST})\.\w+{TEMPORARY_SUFFIX}")


class Part(NamedTuple):
    file: CatalogueFile
    rows: range  # its place in the catalogue

    @classmethod
    def of(cls, file: CatalogueFile) -> "Part":
        start = int(file.path.stem.partition("-")[2])
        return cls(file, range(start, start + file.rows))


def misfits(files: Sequence[CatalogueFile], manifest: Metadata | None) -> Iterator[str]:
    """What shows, from their footers alone, that a folder's files are not one catalogue."""
    if not all(_PART.fullmatch(file.path.name) for file in files):
        return
    parts = [Part.of(file) for file in files]
    yield from _overlaps(parts)
    if manifest is not None:
        yield from _strangers(parts, manifest)
        if parts and manifest.boards is not None and parts[-1].rows.stop > manifest.boards:
            yield f"{files[-1].name} goes past the {manifest.boards:,} boards of {MANIFEST}"


def _overlaps(parts: Sequence[Part]) -> Iterator[str]:
    for (file, rows), following in pairwise(parts):
        if rows.stop > following.rows.start:
            yield f"{file.name} has {file.rows:,} rows, and overlaps {following.file.name}"


def _strangers(parts: Sequence[Part], manifest: Metadata) -> Iterator[str]:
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
        """The Parquet files to read, in order: our parts, or all of them if another tool wrote."""
        parts, others = self._parquet_files()
        if self.manifest() is None:
            return sorted(parts + others, key=_natural_order)
        _warn_of(others)
        return parts

    def parts(self) -> list[Path]:
        return self._parquet_files()[0]

    def _parquet_files(self) -> tuple[list[Path], list[Path]]:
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
        """Lock the folder and record what is wanted. Gives the runs of rows still to be written.

        `check` is given each part that is already there, and raises if it must not be kept.
        """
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
                "repeat those, or give --force to start over"
            )
        _warn_of(others)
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
        total = wanted.boards or 0
        with _mended_by_deleting():
            parts = [Part.of(CatalogueFile(path)) for path in paths]
            for problem in (*_strangers(parts, wanted), *_overlaps(parts)):
                raise TripeaksError(problem)
        if parts and parts[-1].rows.stop > total:
            raise TripeaksError(
                f"{self.path} already holds more than these {total:,} boards: "
                "give a range as long as its own, or --force to start over"
            )
        gaps, done = [], 0
        for part in parts:
            with _mended_by_deleting():
                check(part)
            gaps.append(range(done, part.rows.start))
            done = part.rows.stop
        return [gap for gap in (*gaps, range(done, total)) if gap]


@contextmanager
def _mended_by_deleting() -> Iterator[None]:
    try:
        yield
    except TripeaksError as error:
        raise TripeaksError(f"{error}. Delete that part to have it made again") from None


def _warn_of(strangers: list[Path]) -> None:
    for path in strangers:
        _log.warning(
            "%s is not part of this catalogue, but pandas would read it so.", printable(path)
        )


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)
