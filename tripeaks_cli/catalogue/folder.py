"""A catalogue as a folder of parts, which a run can resume and extend.

A part is named after the count of rows before it, so the parts on disk tell what is done. The
manifest says only what is wanted. Other files start with `_` or `.`, which pandas passes over.
"""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from tripeaks_cli.catalogue.metadata import Metadata, changed_settings
from tripeaks_cli.catalogue.reading import CatalogueFile
from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.files import TEMPORARY_SUFFIX, published

MANIFEST = "_tripeaks.json"
_LOCK = "_tripeaks.lock"
_PART = re.compile(r"boards-(\d{15})\.parquet")
_LEFTOVER = re.compile(rf"\.({_PART.pattern}|{MANIFEST})\.\w+{TEMPORARY_SUFFIX}")

_log = logging.getLogger(__name__)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def part_path(self, rows_before: int) -> Path:
        return self.path / f"boards-{rows_before:015d}.parquet"

    def manifest(self) -> Metadata | None:
        path = self.path / MANIFEST
        with file_errors("read", path):
            return Metadata.decode(path.read_bytes(), path) if path.exists() else None

    def files(self) -> list[Path]:
        """The Parquet files to read, in order: our parts, or all of them if another tool wrote."""
        parts, others = self._parquet_files()
        if self.manifest() is None:
            return sorted(parts + others, key=_natural_order)
        _warn_of(others)
        return parts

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
    def writing(self, wanted: Metadata, *, force: bool) -> Iterator[list[range]]:
        """Lock the folder and record what is wanted. Gives the runs of rows still to be written."""
        lock = FileLock(self.path / _LOCK, timeout=0)
        with file_errors("write", self.path):
            self.path.mkdir(exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise TripeaksError(f"another run is writing {self.path}") from None
        try:
            with file_errors("write", self.path):
                missing = self._prepare(wanted, force=force)
            yield missing
        finally:
            lock.release()

    def _prepare(self, wanted: Metadata, *, force: bool) -> list[range]:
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
        missing = self._missing(parts, wanted.boards or 0)
        for path in self.path.iterdir():
            if _LEFTOVER.fullmatch(path.name):
                path.unlink()
        with published(self.path / MANIFEST, force=True) as stream:
            stream.write(wanted.encode())
        return missing

    def _missing(self, parts: list[Path], total: int) -> list[range]:
        gaps, done = [], 0
        for part in parts:
            start = int(part.stem.partition("-")[2])
            gaps.append(range(done, start))
            try:
                done = start + CatalogueFile(part).rows
            except TripeaksError as error:
                raise TripeaksError(f"{error}. Delete that part to have it made again") from None
        if done > total:
            raise TripeaksError(
                f"{self.path} already holds more than these {total:,} boards: "
                "give a range as long as its own, or --force to start over"
            )
        return [gap for gap in (*gaps, range(done, total)) if gap]


def _warn_of(strangers: list[Path]) -> None:
    for path in strangers:
        _log.warning("%s is not part of this catalogue, but pandas would read it so.", path)


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)
