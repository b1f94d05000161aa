"""Boards from a Parquet file, or a folder of them."""

from collections.abc import Iterator
from pathlib import Path

from tripeaks_cli.boards.source import Source, stored_origin
from tripeaks_cli.catalogue.columns import Batch
from tripeaks_cli.catalogue.folder import Folder
from tripeaks_cli.catalogue.metadata import Metadata
from tripeaks_cli.catalogue.reading import CatalogueFile
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import BoardOptions


class CatalogueSource(Source):
    total: int

    def __init__(self, path: Path, options: BoardOptions) -> None:
        self.name = str(path)
        is_folder = path.is_dir()
        self.files = [CatalogueFile(p) for p in (Folder(path).files() if is_folder else [path])]
        self.total = sum(file.rows for file in self.files)
        if not is_folder:
            self.metadata = self.files[0].metadata
        elif manifest := Folder(path).manifest():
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
            raise TripeaksError(self.unfinished or f"{path}: no boards found")

        first = next(file for file in self.files if file.rows)
        for file in self.files:
            if file.names != first.names:
                raise TripeaksError(f"{file.path} has other columns than {first.path}")
        self._constants = first.constants()
        self.origin = stored_origin(options, self._constants, self.name, first.names)
        self.stored = tuple(first.names)

    def chunks(self) -> Iterator[Batch]:
        rows_before = 0
        for file in self.files:
            yield from file.chunks(self.origin, self._constants, rows_before)
            rows_before += file.rows
