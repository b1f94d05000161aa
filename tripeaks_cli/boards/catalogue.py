"""Read boards from a catalogue, which may be a Parquet file or a folder of them."""

import logging
from collections.abc import Iterator
from pathlib import Path

from tripeaks_cli.boards.dealing import shuffles_of
from tripeaks_cli.boards.source import Source
from tripeaks_cli.boards.stored import StoredSource
from tripeaks_cli.errors import NoBoardsError, TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.options import Numbering
from tripeaks_cli.store.batch import Batch, Fault
from tripeaks_cli.store.catalogue_file import CatalogueFile
from tripeaks_cli.store.columns import PAR, required_columns
from tripeaks_cli.store.folder import MANIFEST, Folder, misfits
from tripeaks_cli.store.metadata import Metadata, disagreements
from tripeaks_cli.store.own import merged

_log = logging.getLogger(__name__)


class CatalogueSource(StoredSource):
    total: int

    def __init__(self, path: Path, options: BoardOptions) -> None:
        self.name = str(path)
        folder = Folder(path) if path.is_dir() else None
        paths = folder.files() if folder else [path]
        manifest = folder.manifest() if folder else None
        self._files = files = [CatalogueFile(each) for each in paths]
        for file in files:
            file.check_columns()
        self.total = sum(file.rows for file in files)
        if folder:
            self.metadata = manifest or Metadata(selection=any(f.metadata.selection for f in files))
        else:
            self.metadata = files[0].metadata
        unfinished = _unfinished(path, self.total, manifest)
        first = self._first_with_rows(unfinished)
        self._constants = first.constants()
        columns = [name for name in first.names if all(name in file.names for file in files)]
        self._settle(options, self._constants, columns)
        self._warn_of_numbers(first)
        wrong = tuple(misfits(files, manifest)) if folder else ()
        mislabelled = ""
        if changes := disagreements(self._constants, self.metadata.constants):
            if folder:
                wrong = wrong or (f"the rows of {first.name} contradict {MANIFEST} ({changes})",)
            else:
                mislabelled = f"the rows of {path} contradict its metadata ({changes})"
        # Own columns are read only on request, apart from `par`, which can show the rules.
        self._read = [*columns, PAR]
        self.stored = self.stored._replace(
            own=merged(file.own for file in files),
            files=tuple(paths),
            unfinished=unfinished,
            misfits=wrong,
            mislabelled=mislabelled,
        )

    def _first_with_rows(self, unfinished: str) -> CatalogueFile:
        """Return the first file that has rows, and check that every file has the same columns."""
        if unfinished and not self.total:
            raise TripeaksError(unfinished)
        if not self._files:
            raise TripeaksError(f"{self.name} holds no Parquet files (its subfolders are not read)")
        if not self.total:
            raise NoBoardsError(f"{self.name}: no boards found")
        first = next(file for file in self._files if file.rows)
        for file in self._files:
            if required_columns(file.names) != required_columns(first.names):
                raise TripeaksError(f"{file.name} does not have the same columns as {first.name}")
        return first

    def _warn_of_numbers(self, first: CatalogueFile) -> None:
        if "number" not in self.stored.columns and "redeals" in self.stored.columns:
            _log.warning("%s has no number column, so its boards are counted from 1.", self.name)
        if self.origin.numbering is Numbering.IMPORTED and first.numbered_by_index:
            _log.warning(
                "%s keeps its board numbers as a range in pandas' metadata, and not in a column. "
                "The numbers are wrong if another tool has reordered the rows.",
                self.name,
            )

    def with_own_columns(self) -> Source:
        self._read = [*self.stored.columns, *self.stored.own]
        return super().with_own_columns()

    def as_stored(self) -> Iterator[Batch]:
        return self._assumed.checked(self._chunks())

    def _chunks(self) -> Iterator[Batch]:
        rows_before = 0
        for file in self._files:
            for chunk in file.chunks(self.origin, self._constants, rows_before, self._read):
                yield self._checked_against_index(chunk, file) if file.numbered_by_index else chunk
            rows_before += file.rows

    def _checked_against_index(self, chunk: Batch, file: CatalogueFile) -> Batch:
        """Add a fault to the chunk if a row's deal is not the deal that its number gives.

        pandas may store the numbers as a range in its metadata. If pyarrow then sorts the rows, it
        copies that range unchanged, and the numbers no longer belong to their rows.
        """
        if self.origin.numbering is Numbering.IMPORTED or not len(chunk):
            return chunk
        numbers, redeals, deals = (chunk.columns[name] for name in ("number", "redeals", "deal"))
        is_wrong = (shuffles_of(self.origin, numbers, redeals) != deals).any(axis=1)
        if is_wrong.any():
            number = numbers[is_wrong][0]
            problem = (
                f"{file.name} keeps its board numbers in a pandas index, and the row numbered "
                f"{number} does not hold that board's deal. Another tool may have sorted the rows: "
                "call reset_index() before saving"
            )
            chunk.unreadable.append(Fault(None, problem))
        return chunk


def _unfinished(path: Path, rows: int, manifest: Metadata | None) -> str:
    """Return a message if a folder has fewer rows than its manifest states, or else ""."""
    if manifest is None or rows >= (manifest.boards or 0):
        return ""
    return (
        f"{path} is unfinished: it holds {rows:,} of {manifest.boards:,} boards. "
        "Run the same generate command again to finish it"
    )
