"""Boards from a text file, a pipe or a quoted deal."""

import logging
import pickle
import tempfile
import weakref
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, TextIO

import numpy as np

from tripeaks_cli.boards.source import Source
from tripeaks_cli.boards.text.entry import Entry
from tripeaks_cli.boards.text.games import Games, WrongGameError
from tripeaks_cli.boards.text.reader import read_entries
from tripeaks_cli.errors import NoBoardsError, TripeaksError, file_errors, located
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.quoting import printable
from tripeaks_cli.rows.batch import Batch, column_of
from tripeaks_cli.rows.columns import COLUMNS, MADE_UP_SUITS, OBSERVED, Columns

_CHUNK_ROWS = 4096
_MAX_NOTES = 3
_LONGEST_MESSAGE = 1000

_log = logging.getLogger(__name__)


class TextSource(Source):
    """Reads its stream once, as batches are asked for, unless made `rereadable`."""

    def __init__(
        self,
        stream: TextIO,
        name: str,
        options: BoardOptions,
        size: int | None = None,
        *,
        positions: bool = False,
    ) -> None:
        self.name = name
        self._spool: IO[bytes] | None = None
        self._offsets: list[int] = []
        self._notes = 0
        self._games = Games(options, name, positions=positions)
        entries = self._read(stream, size)
        first = next(entries, None)
        if first is None:
            raise NoBoardsError(f"{name}: no boards found")
        self.stored = tuple(n for n in COLUMNS if n in {"deal", *first.stated, *first.fields})
        self._settle_origin(options, first.stated)
        self._games.settle(self.origin.variant, {**self.origin.constants, **first.stated})
        self._first, self._entries = first, chain([first], entries)

    def _read(self, stream: TextIO, size: int | None) -> Iterator[Entry]:
        try:
            with file_errors("read", self.name), located(self.name):
                yield from read_entries(stream, size, self._games)
        except (TripeaksError, WrongGameError) as error:
            # The readers' messages quote the text.
            raise TripeaksError(printable(error, _LONGEST_MESSAGE)) from None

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
                if entry.fields or entry.note or self._first.fields:
                    self._check(entry)
            cards = np.frombuffer(bytearray().join(entry.cards for entry in entries), np.uint8)
            columns: Columns = {
                "number": np.arange(count + 1, count + len(entries) + 1),
                "deal": cards.reshape(len(entries), self.origin.variant.line_length),
                MADE_UP_SUITS: np.array([entry.made_up_suits for entry in entries]),
            }
            if self._games.positions:
                columns[OBSERVED] = np.fromiter((entry.position for entry in entries), object)
            for name in self._first.fields:
                columns[name] = column_of(name, [entry.fields[name] for entry in entries])
            count += len(entries)
            yield Batch(self.origin, columns)

    def _check(self, entry: Entry) -> None:
        place = f"{self.name}: line {entry.line}"
        if differing := entry.fields.keys() ^ self._first.fields.keys():
            raise TripeaksError(f"{place}: some boards have {min(differing)} and some do not")
        if entry.note and self._notes < _MAX_NOTES:
            self._notes += 1
            _log.warning("%s: %s.", place, printable(entry.note))
