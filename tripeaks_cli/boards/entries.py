"""A source of boards that are parsed one by one: typed text, or the rows of a table."""

import logging
from collections.abc import Callable, Iterable, Iterator
from datetime import time
from itertools import chain, groupby, islice

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.board_text.games import Games, WrongGameError
from tripeaks_cli.board_text.resolve import Entry
from tripeaks_cli.board_text.shapes import piles_of
from tripeaks_cli.boards.source import Source
from tripeaks_cli.boards.stored import StoredSource
from tripeaks_cli.errors import NoBoardsError, TripeaksError, file_errors, located
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.store.batch import Batch, column_of
from tripeaks_cli.store.columns import COLUMNS, DATE, PLACE, Columns
from tripeaks_cli.store.own import Kinds, as_texts, kind_for, objects, types_in
from tripeaks_cli.store.spool import Spool
from tripeaks_cli.tables.cells import text_of
from tripeaks_cli.tables.dates import dates_in
from tripeaks_cli.wording import as_word, printable

_log = logging.getLogger(__name__)

_CHUNK_ROWS = 4096
_MAX_NOTES = 3
_MAX_OWN_COLUMNS = 1000
_MOST_DATES = 100_000  # A column with more different dates is no calendar, and is left as it is.
_LONGEST_MESSAGE = 1000
_ASSUMED_ORDER = (
    "the cards were read in this order: the tableau from its top row, the waste card, and the "
    "stock with its next card first. If you typed them in another order, label the three parts "
    "with Tableau:, Waste: and Stock:, or give --open-row-first or --stock-reversed."
)


class EntrySource(StoredSource):
    """Boards from a function that reads entries.

    The input is consumed as batches are requested, so the boards can be read only once, unless
    `rereadable` is called first. `own_kinds` has the kinds of own columns, if the format has any.
    """

    def __init__(
        self,
        read: Callable[[Games], Iterator[Entry]],
        name: str,
        options: BoardOptions,
        *,
        positions: bool,
        own_kinds: Kinds | None = None,
    ) -> None:
        self.name = name
        self._spool: Spool[Batch] | None = None  # the batches, once `rereadable` is called
        self._note_count = 0
        self._own = _OwnColumns(name, own_kinds or {})
        games = Games(options, name, positions=positions)
        entries = self._with_errors_named(read(games))
        first = next(entries, None)
        if first is None:
            raise NoBoardsError(f"{name}: no boards found")
        given = {"deal", *first.stated, *first.fields}
        self._settle(options, first.stated, [name for name in COLUMNS if name in given])
        has_piles = piles_of(self.origin.variant.layout) is not None
        states_game = not first.stated.keys().isdisjoint({"game", "definition"})
        self.stored = self.stored._replace(
            is_text=True,
            own=dict.fromkeys(first.own, str),
            first_deal=b"" if states_game else first.deal_line,
            may_be_by_columns=has_piles and first.is_one_line and not options.by_columns,
        )
        games.settle(self.origin.variant, {**self.origin.constants, **first.stated})
        self._first = first
        self._entries = chain([first], entries)
        if first.assumes_order and "game" not in first.stated and not options.order_flags:
            _log.warning("%s: %s: %s", name, _place_of(first), _ASSUMED_ORDER)

    def _with_errors_named(self, entries: Iterator[Entry]) -> Iterator[Entry]:
        try:
            with file_errors("read", self.name), located(self.name):
                yield from entries
        except (TripeaksError, WrongGameError) as error:
            # The readers' messages quote the input, which may be long or hold control characters.
            raise TripeaksError(printable(error, _LONGEST_MESSAGE)) from None

    def rereadable(self) -> "EntrySource":
        """Read and check every board now, and keep them on disk instead of in memory."""
        if self._spool is None:
            spool: Spool[Batch] = Spool()
            total = 0
            for chunk in self.as_stored():
                self._own.see(chunk)
                spool.append(chunk)
                total += len(chunk)
            self._spool = spool
            self.total = total
            self.stored = self.stored._replace(own=self._own.kinds)
        return self

    def with_own_columns(self) -> Source:
        if self._first.place:  # Typed text has no columns, and can go on streaming.
            self.rereadable()._own.settle_dates()
        return super().with_own_columns()

    def as_stored(self) -> Iterator[Batch]:
        if self._spool is None:
            yield from self._assumed.checked(self._parsed())
        else:
            yield from map(self._own.uniform, self._spool)

    def _parsed(self) -> Iterator[Batch]:
        rows_before = 0
        # One batch cannot mix deals with positions, or real suits with made-up ones.
        groups = groupby(self._entries, lambda entry: (bool(entry.position), entry.made_up_suits))
        for _, alike in groups:
            while entries := list(islice(alike, _CHUNK_ROWS)):
                yield self._batch_of(entries, rows_before)
                rows_before += len(entries)

    def _batch_of(self, entries: list[Entry], rows_before: int) -> Batch:
        for entry in entries:
            if entry.note or entry.fields.keys() != self._first.fields.keys():
                self._check(entry)
        columns: Columns = {"number": np.arange(len(entries)) + rows_before + 1}
        for name in self._first.fields:
            columns[name] = column_of(name, [entry.fields[name] for entry in entries])
        if self._first.place and "number" not in self._first.fields:
            columns[PLACE] = objects(map(_row_name, entries))
        positions = [entry.position for entry in entries if entry.position]
        if not positions:
            columns["deal"] = as_rows(self.origin.variant, [entry.deal_line for entry in entries])
        names = dict.fromkeys(chain.from_iterable(entry.own for entry in entries))
        self._own.check_room(names)
        own = {name: objects(entry.own.get(name) for entry in entries) for name in names}
        made_up = entries[0].made_up_suits
        return Batch(self.origin, columns, positions=positions, made_up_suits=made_up, own=own)

    def _check(self, entry: Entry) -> None:
        """Check that an entry has the same columns as the first entry, and log its note, if any."""
        place = f"{self.name}: {_place_of(entry)}"
        if differing := entry.fields.keys() ^ self._first.fields.keys():
            raise TripeaksError(
                f"{place}: some boards give a value for {min(differing)} and some do not. Give it "
                "for every board or for none"
            )
        if not entry.note:
            return
        self._note_count += 1
        if self._note_count <= _MAX_NOTES:
            _log.warning("%s: %s.", place, printable(entry.note))
        elif self._note_count == _MAX_NOTES + 1:
            _log.warning(
                "%s: further notes are not shown, for this board or for later ones.", place
            )


def _place_of(entry: Entry) -> str:
    return entry.place or f"line {entry.line_number}"


def _row_name(entry: Entry) -> str:
    """Name a row by its place and its first own column, as in "line 7 (seed 990167)"."""
    for name, value in entry.own.items():
        if value is not None and not name.startswith("given_"):
            return f"{entry.place} ({as_word(name)} {as_word(text_of(value))})"
    return entry.place


def as_rows(variant: Variant, deal_lines: list[bytes]) -> NDArray[np.uint8]:
    """Return a writable array with one row for each deal line."""
    return np.frombuffer(bytearray().join(deal_lines), np.uint8).reshape(
        -1, variant.deal_line_length
    )


class _OwnColumns:
    """What the whole input shows about the user's own columns, so that all its batches agree."""

    def __init__(self, name: str, known_kinds: Kinds) -> None:
        self._name, self._known_kinds = name, known_kinds
        self._types: dict[str, set[type]] = {}
        self._dates: dict[str, None] = {}  # the different texts in the date column, in order
        self._usual_dates: dict[str, str] = {}

    def check_room(self, names: Iterable[str]) -> None:
        if len({*self._types, *names}) > _MAX_OWN_COLUMNS:
            raise TripeaksError(f"{self._name} has over {_MAX_OWN_COLUMNS:,} different columns")

    def see(self, chunk: Batch) -> None:
        for name, column in chunk.own.items():
            self._types.setdefault(name, set()).update(types_in(column.tolist()))
        if len(self._dates) <= _MOST_DATES:
            self._dates |= dict.fromkeys(c for c in chunk.own.get(DATE, ()) if isinstance(c, str))

    @property
    def kinds(self) -> Kinds:
        inferred = {name: kind_for(types) for name, types in self._types.items()}
        return {name: self._known_kinds.get(name, kind) for name, kind in inferred.items()}

    def settle_dates(self) -> None:
        """Write dates as YYYY-MM-DD from now on, if that loses nothing.

        Only the whole column can show whether the day comes first, and an output may hold a part.
        """
        texts, self._dates = list(self._dates), {}
        if len(texts) > _MOST_DATES:
            return
        try:
            moments = dates_in(texts)
        except TripeaksError as error:
            _log.warning("%s: %s.", self._name, error)
            return
        if all(moment and moment.time() == time() for moment in moments):
            self._usual_dates |= zip(texts, map(text_of, moments), strict=True)

    def uniform(self, chunk: Batch) -> Batch:
        """Return the chunk, with text in each column that mixes text with whole numbers."""
        for name, column in chunk.own.items():
            if {int, str} <= self._types[name]:
                chunk.own[name] = objects(as_texts(column))
        if self._usual_dates and DATE in chunk.own:
            dates = as_texts(chunk.own[DATE])
            chunk.own[DATE] = objects(self._usual_dates.get(text or "", text) for text in dates)
        return chunk
