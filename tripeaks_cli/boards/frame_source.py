"""Boards from a DataFrame of catalogue rows."""

import tempfile
import weakref
from pathlib import Path
from shutil import rmtree
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from tripeaks_cli.boards.catalogue_source import CatalogueSource
from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.quoting import printable
from tripeaks_cli.rows.columns import COLUMNS

if TYPE_CHECKING:
    import pandas as pd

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
