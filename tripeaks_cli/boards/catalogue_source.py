"""Boards from a Parquet file, or a folder of them."""

import logging
from collections.abc import Iterator
from pathlib import Path

from tripeaks_cli.boards.dealing import shuffles_of
from tripeaks_cli.boards.source import Source
from tripeaks_cli.catalogue.folder import MANIFEST, Folder, misfits
from tripeaks_cli.catalogue.metadata import Metadata
from tripeaks_cli.catalogue.reading import CatalogueFile
from tripeaks_cli.catalogue.settings import disagreements
from tripeaks_cli.errors import NoBoardsError, TripeaksError
from tripeaks_cli.options import BoardOptions, Numbering
from tripeaks_cli.rows.batch import Batch, Fault
from tripeaks_cli.rows.columns import required_columns

_log = logging.getLogger(__name__)


class CatalogueSource(Source):
    total: int

    def __init__(self, path: Path, options: BoardOptions, name: str = "") -> None:
        self.name = name or str(path)
        is_folder = path.is_dir()
        self.files = [
            CatalogueFile(p, name) for p in (Folder(path).files() if is_folder else [path])
        ]
        self.total = sum(file.rows for file in self.files)
        manifest = Folder(path).manifest() if is_folder else None
        if not is_folder:
            self.metadata = self.files[0].metadata
        elif manifest:
            self.metadata = manifest
            if self.total < (manifest.boards or 0):
                self.unfinished = (
                    f"{path} is unfinished: it holds {self.total:,} of {manifest.boards:,} boards. "
                    "Run the same generate command again to finish it"
                )
        else:
            self.metadata = Metadata(selection=any(f.metadata.selection for f in self.files))
        if not self.files and not self.unfinished:
            raise TripeaksError(f"{path} holds no Parquet files (its subfolders are not read)")
        if not self.total:
            if self.unfinished:
                raise TripeaksError(self.unfinished)
            raise NoBoardsError(f"{self.name}: no boards found")

        first = next(file for file in self.files if file.rows)
        for file in self.files:
            if required_columns(file.names) != required_columns(first.names):
                raise TripeaksError(f"{file.name} has other columns than {first.name}")
        self._constants = first.constants()
        self.stored = tuple(
            name for name in first.names if all(name in f.names for f in self.files)
        )
        self._settle_origin(options, self._constants)
        if "number" not in self.stored and "redeals" in self.stored:
            _log.warning("%s has no number column, so its boards are counted from 1.", self.name)
        if self.origin.numbering is Numbering.IMPORTED and first.numbered_by_index:
            _log.warning(
                "%s keeps its numbers as a range in pandas' metadata. They are wrong if another "
                "tool has reordered its rows.",
                self.name,
            )
        if is_folder:
            self.misfits = tuple(misfits(self.files, manifest))
        if changes := disagreements(self._constants, self.metadata.constants):
            if not is_folder:
                self.mislabelled = f"the rows of {path} contradict its metadata ({changes})"
            elif not self.misfits:
                self.misfits = (f"the rows of {first.name} contradict {MANIFEST} ({changes})",)

    def chunks(self) -> Iterator[Batch]:
        rows_before = 0
        for file in self.files:
            for chunk in file.chunks(self.origin, self._constants, rows_before, self.stored):
                yield self._checked_against_index(chunk, file) if file.numbered_by_index else chunk
            rows_before += file.rows

    def _checked_against_index(self, chunk: Batch, file: CatalogueFile) -> Batch:
        """pyarrow sorts the rows, but hands on the range of numbers that pandas left."""
        if self.origin.numbering is Numbering.IMPORTED or not len(chunk):
            return chunk
        numbers, redeals, deals = (chunk.columns[name] for name in ("number", "redeals", "deal"))
        for number in numbers[(shuffles_of(self.origin, numbers, redeals) != deals).any(axis=1)][
            :1
        ]:
            problem = (
                f"{file.name} keeps its numbers as a pandas index that does not fit its rows, "
                "as when another tool has sorted them: call reset_index() before saving"
            )
            chunk.unreadable.append(Fault(None, f"{problem} (board {number} is another deal)"))
        return chunk
