"""Boards from Parquet: a file, a folder of them, or a DataFrame."""

import logging
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from shutil import rmtree
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from tripeaks_cli.boards.dealing import shuffles_of
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import NoBoardsError, TripeaksError, file_errors
from tripeaks_cli.options import BoardOptions, Numbering
from tripeaks_cli.store.batch import Batch, Fault
from tripeaks_cli.store.columns import COLUMNS, required_columns
from tripeaks_cli.store.folder import MANIFEST, Folder, misfits
from tripeaks_cli.store.metadata import Metadata, disagreements
from tripeaks_cli.store.parquet import CatalogueFile
from tripeaks_cli.wording import printable

if TYPE_CHECKING:
    import pandas as pd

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


_NAME = "the DataFrame"


class FrameSource(CatalogueSource):
    """The rows go through a temporary catalogue, and so through all the checks of one."""

    def __init__(self, frame: "pd.DataFrame", options: BoardOptions) -> None:
        table = _table_of(frame)
        with file_errors("write", f"a temporary file in {tempfile.gettempdir()}"):
            path = Path(tempfile.mkdtemp(), "rows.parquet")
            weakref.finalize(self, rmtree, path.parent, ignore_errors=True)
            pq.write_table(table, path, row_group_size=32_768)
        super().__init__(path, options, _NAME)


def _table_of(frame: "pd.DataFrame") -> pa.Table:
    indexed = [name for name in frame.index.names if name in COLUMNS and name not in frame]
    frame = frame.reset_index(indexed) if indexed else frame
    if "deal" not in frame:
        raise TripeaksError(
            f"{_NAME} has no deal column: give catalogue rows, or a column of numbers by itself"
        )
    arrays = {}
    for name in (name for name in COLUMNS if name in frame):
        if frame[name].ndim > 1:
            raise TripeaksError(f"{_NAME} has more than one {name} column")
        try:
            arrays[name] = pa.array(frame[name], from_pandas=True)
        except (pa.ArrowException, OverflowError) as error:
            why = printable(error, 200)
            raise TripeaksError(f"{_NAME}: cannot read column {name}: {why}") from None
    return pa.table(arrays)
