"""A list that is kept in a temporary file, for work that reads a large input more than once."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Generic, TypeVar

from tripeaks_cli.errors import file_errors

Item = TypeVar("Item")

_IN_MEMORY_BYTES = 1 << 20  # A smaller spool never creates its file.


class Spool(Generic[Item]):
    """Items in the order in which they were appended. The file is deleted with the spool."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._offsets: list[int] = []
        weakref.finalize(self, _discard, self._file)

    def append(self, item: Item) -> None:
        with file_errors("write", f"a temporary file in {tempfile.gettempdir()}"):
            offset = self._file.seek(0, os.SEEK_END)
            pickle.dump(item, self._file)
            self._file.flush()
        self._offsets.append(offset)

    def __iter__(self) -> Iterator[Item]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield pickle.load(self._file)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # After a failed write, closing tries to write the rest again.
        file.close()
