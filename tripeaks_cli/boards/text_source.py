"""Boards from a text file, a pipe or a quoted deal."""

import logging
import pickle
import tempfile
import weakref
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, BinaryIO

import numpy as np

from tripeaks_cli.boards.source import Source
from tripeaks_cli.boards.text.entry import Entry
from tripeaks_cli.boards.text.reader import read_entries
from tripeaks_cli.catalogue.columns import COLUMN_TYPES, Batch, Columns, column_of, json_word
from tripeaks_cli.errors import TripeaksError, file_errors, located
from tripeaks_cli.game.cards import DECK_SIZE
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.quoting import printable

MADE_UP_SUITS = "made_up_suits"  # a column that never leaves the program
_CHUNK_ROWS = 4096
_MAX_NOTES = 3

_log = logging.getLogger(__name__)


class TextSource(Source):
    """Reads its stream once, as batches are asked for, unless made `rereadable`."""

    def __init__(
        self, stream: BinaryIO, name: str, options: BoardOptions, size: int | None = None
    ) -> None:
        self.name = name
        self._spool: IO[bytes] | None = None
        self._offsets: list[int] = []
        self._notes = 0
        entries = self._read(stream, size)
        first = next(entries, None)
        if first is None:
            raise TripeaksError(f"{name}: no boards found")
        self.stored = tuple(n for n in COLUMN_TYPES if n in {"deal", *first.stated, *first.fields})
        self._settle_origin(options, first.stated)
        self._first, self._entries = first, chain([first], entries)

    def _read(self, stream: BinaryIO, size: int | None) -> Iterator[Entry]:
        with file_errors("read", self.name), located(self.name):
            try:
                yield from read_entries(stream, size)
            except TripeaksError as error:
                # The readers' messages quote the text.
                raise TripeaksError(printable(error)) from None

    def rereadable(self) -> "TextSource":
        """Read and check every board now, and keep them on disk instead of in memory."""
        if self._spool is None:
            with file_errors("write", f"a temporary file in {tempfile.gettempdir()}"):
                spool, total = tempfile.SpooledTemporaryFile(1 << 20), 0  # noqa: SIM115
                weakref.finalize(self, spool.close)
                for chunk in self.chunks():
                    self._offsets.append(spool.tell())
                    pickle.dump(chunk, spool)
                    total += len(chunk)
            self._spool, self.total = spool, total
        return self

    def chunks(self) -> Iterator[Batch]:
        if self._spool is not None:
            for offset in self._offsets:
                self._spool.seek(offset)
                yield pickle.load(self._spool)
            return
        count = 0
        while entries := list(islice(self._entries, _CHUNK_ROWS)):
            for entry in entries:
                if entry.stated or entry.fields or entry.note or self._first.fields:
                    self._check(entry)
            decks = np.frombuffer(bytearray().join(entry.deck for entry in entries), np.uint8)
            columns: Columns = {
                "number": np.arange(count + 1, count + len(entries) + 1),
                "deal": decks.reshape(-1, DECK_SIZE),
                MADE_UP_SUITS: np.array([entry.made_up_suits for entry in entries]),
            }
            for name in self._first.fields:
                columns[name] = column_of(name, [entry.fields[name] for entry in entries])
            count += len(entries)
            yield Batch(self.origin, columns)

    def _check(self, entry: Entry) -> None:
        place = f"{self.name}: line {entry.line}"
        if entry.stated is not self._first.stated:
            expected = {**self.origin.as_dict(), **self._first.stated}
            for name, value in entry.stated.items():
                if value != expected[name]:
                    here, above = (printable(json_word(v), 40) for v in (value, expected[name]))
                    raise TripeaksError(
                        f"{place}: {name} is {here} here, but the boards above were "
                        f"read with {name} {above}: keep to one in a file"
                    )
        if differing := entry.fields.keys() ^ self._first.fields.keys():
            raise TripeaksError(f"{place}: some boards have {min(differing)} and some do not")
        if entry.note and self._notes < _MAX_NOTES:
            self._notes += 1
            _log.warning("%s: %s.", place, printable(entry.note))
