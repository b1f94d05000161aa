"""Sources of boards that are read from text: a file, a pipe, a quoted deal or a level pack."""

import logging
import pickle
import re
import tempfile
import weakref
from collections.abc import Iterator
from io import BytesIO, TextIOWrapper
from itertools import chain, count, groupby, islice
from typing import IO, BinaryIO, TextIO

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.numbers import check_numbers, parse_range
from tripeaks_cli.boards.source import NumberedSource, Source, Stored, numbered_origin
from tripeaks_cli.boards.stored import StoredSource, stored_origin
from tripeaks_cli.errors import NoBoardsError, TripeaksError, file_errors, located
from tripeaks_cli.formats.read import read_entries
from tripeaks_cli.formats.stream import decoded, numbered_lines
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.store.batch import Batch, Fault, Origin, Origins, column_of
from tripeaks_cli.store.columns import COLUMNS, DATE, Columns
from tripeaks_cli.store.level import Level
from tripeaks_cli.store.metadata import Metadata
from tripeaks_cli.store.pack import MAX_PACK_BYTES, is_pack, read_pack
from tripeaks_cli.typed.games import Games, WrongGameError
from tripeaks_cli.typed.resolve import Entry
from tripeaks_cli.wording import printable, quoted

_log = logging.getLogger(__name__)


_CHUNK_ROWS = 4096
_MAX_NOTES = 3
# Matches a text that has one number on each line, such as `number\n7\n"42"\n`. The heading and the
# quotes are optional.
_NUMBER_LIST = re.compile(r'\s*(?:"?number"?\s+)?(?:"?\d++"?(?:\s*[\r\n]\s*|\s*$))++"?', re.I)
# Matches the start of XML or HTML, such as `<?xml`, `<!DOCTYPE` or `<html>`, but not `<7H>`.
_MARKUP = re.compile(r"\s*<(?:[?!]|[a-z][\w:-]{2,}[\s/>])", re.I)
_LONGEST_MESSAGE = 1000
_ASSUMED_ORDER = (
    "the cards were read in this order: the tableau from its top row, the waste card, and the "
    "stock with its next card first. If you typed them in another order, label the three parts "
    "with Tableau:, Waste: and Stock:, or give --open-row-first or --stock-reversed."
)


class TextSource(StoredSource):
    """Boards in any text format other than a level pack.

    The stream is consumed as batches are requested, so the boards can be read only once, unless
    `rereadable` is called first. `size` is the stream's length in bytes, if that is known.
    """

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
        self._spool: IO[bytes] | None = None  # the pickled batches, once `rereadable` is called
        self._offsets: list[int] = []  # where each batch begins in the spool
        self._note_count = 0
        self._games = Games(options, name, positions=positions)
        entries = self._read(stream, size)
        first = next(entries, None)
        if first is None:
            raise NoBoardsError(f"{name}: no boards found")
        given = {"deal", *first.stated, *first.fields}
        columns = [name for name in (*COLUMNS, DATE) if name in given]
        self._settle(options, first.stated, columns)
        self.stored = self.stored._replace(is_text=True)
        self._games.settle(self.origin.variant, {**self.origin.constants, **first.stated})
        self._first = first
        self._entries = chain([first], entries)
        has_order_flag = options.stock_reversed or options.open_row_first
        if first.assumes_order and "game" not in first.stated and not has_order_flag:
            _log.warning("%s: line %s: %s", name, first.line_number, _ASSUMED_ORDER)

    def _read(self, stream: TextIO, size: int | None) -> Iterator[Entry]:
        try:
            with file_errors("read", self.name), located(self.name):
                yield from read_entries(stream, size, self._games)
        except (TripeaksError, WrongGameError) as error:
            # The readers' messages quote the input, which may be long or hold control characters.
            raise TripeaksError(printable(error, _LONGEST_MESSAGE)) from None

    def rereadable(self) -> "TextSource":
        """Read and check every board now, and keep them on disk instead of in memory."""
        if self._spool is None:
            with file_errors("write", f"a temporary file in {tempfile.gettempdir()}"):
                spool = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115
                weakref.finalize(self, spool.close)
                total = 0
                for chunk in self.as_stored():
                    self._offsets.append(spool.tell())
                    pickle.dump(chunk, spool)
                    total += len(chunk)
            self._spool = spool
            self.total = total
        return self

    def as_stored(self) -> Iterator[Batch]:
        if self._spool is not None:
            for offset in self._offsets:
                self._spool.seek(offset)
                yield pickle.load(self._spool)
            return
        rows_before = 0
        # One batch cannot mix deals with positions, or real suits with made-up ones.
        groups = groupby(self._entries, lambda entry: (bool(entry.position), entry.made_up_suits))
        for _, alike in groups:
            while entries := list(islice(alike, _CHUNK_ROWS)):
                yield self._batch_of(entries, rows_before)
                rows_before += len(entries)

    def _batch_of(self, entries: list[Entry], rows_before: int) -> Batch:
        for entry in entries:
            if entry.fields or entry.note or self._first.fields:
                self._check(entry)
        columns: Columns = {"number": np.arange(len(entries)) + rows_before + 1}
        for name in self._first.fields:
            if name == DATE:
                columns[DATE] = np.array([entry.fields.get(DATE, "") for entry in entries], object)
            else:
                columns[name] = column_of(name, [entry.fields[name] for entry in entries])
        positions = [entry.position for entry in entries if entry.position]
        if not positions:
            columns["deal"] = _as_rows(self.origin.variant, [entry.deal_line for entry in entries])
        made_up = entries[0].made_up_suits
        return Batch(self.origin, columns, positions=positions, made_up_suits=made_up)

    def _check(self, entry: Entry) -> None:
        """Check that an entry has the same columns as the first entry, and log its note, if any."""
        place = f"{self.name}: line {entry.line_number}"
        if differing := (entry.fields.keys() ^ self._first.fields.keys()) - {DATE}:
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


class PackSource(StoredSource):
    """The deals of a level pack, as boards that are numbered from 1."""

    stored = Stored(("number", "deal"))
    total: int

    def __init__(self, stream: TextIOWrapper, name: str, options: BoardOptions) -> None:
        self.name = name
        self._options = options
        # The key is the id() of a variant, because equal variants may still differ in their names
        # and in how they are drawn.
        self._origin_of: dict[int, Origin] = {}
        # Bytes that cannot be decoded are an error here, instead of being replaced, because the
        # names of levels are copied to the output.
        stream.reconfigure(errors="strict")
        try:
            with file_errors("read", name):
                text = stream.read(MAX_PACK_BYTES + 1)
        except UnicodeDecodeError as error:
            raise TripeaksError(f"{name}: this level pack is damaged: {error}") from None
        self._levels = read_pack(text, name, self._add_game)
        if not self._levels:
            raise NoBoardsError(f"{name}: no boards found")
        self.origins = Origins(dict.fromkeys(self._origin_of.values()))
        self.total = len(self._levels)
        names = (row.name if isinstance(row, Level) else row.level or "" for row in self._levels)
        self.stored = self.stored._replace(level_names=tuple(names))
        self.metadata = Metadata(first=1, last=self.total, boards=self.total)

    def _add_game(self, definition: str, place: str) -> Variant:
        """Return the variant for one of the level pack's games, and record its origin."""
        origin = stored_origin(
            self._options, {"definition": definition}, place, self.stored.columns
        )
        self._origin_of[id(origin.variant)] = origin
        return origin.variant

    def as_stored(self) -> Iterator[Batch]:
        if faults := [level for level in self._levels if isinstance(level, Fault)]:
            yield Batch(self.origin, {"number": np.empty(0, np.int64)}, faults)
        intact = {
            number: level
            for number, level in enumerate(self._levels, 1)
            if isinstance(level, Level)
        }
        for variant_id, run in groupby(intact, lambda number: id(intact[number].variant)):
            origin = self._origin_of[variant_id]
            numbers = list(run)
            levels = [intact[number] for number in numbers]
            deals = _as_rows(origin.variant, [level.deal_line for level in levels])
            yield Batch(origin, {"number": np.array(numbers), "deal": deals}, levels=levels)


def _as_rows(variant: Variant, deal_lines: list[bytes]) -> NDArray[np.uint8]:
    """Return a writable array with one row for each deal line."""
    return np.frombuffer(bytearray().join(deal_lines), np.uint8).reshape(
        -1, variant.deal_line_length
    )


def pack_or_text(
    stream: BinaryIO, name: str, options: BoardOptions, size: int | None = None, *, positions: bool
) -> Source:
    """Open a stream as a level pack, as a list of numbers if --numbers is given, or as boards."""
    with file_errors("read", name), located(name):
        start, text = decoded(stream, name, options.encoding)
    if is_pack(start):
        return PackSource(text, name, options)
    if options.numbers:
        return _number_list(text, name, options)
    try:
        return TextSource(text, name, options, size, positions=positions)
    except TripeaksError as error:
        if _MARKUP.match(start):
            raise TripeaksError(
                f"{name}: this is XML or HTML, which is not read: give the cards as plain text, "
                "CSV or JSON"
            ) from None
        if _NUMBER_LIST.fullmatch(start):
            raise TripeaksError(f"{error}. If these are board numbers, give --numbers") from None
        raise


def _number_list(text: TextIO, name: str, options: BoardOptions) -> Source:
    """Read a text that has a board number or a range on each line.

    A number may be in quotes, as jq writes it. A line that holds only the word `number` is skipped,
    because it is the heading of a spreadsheet's column.
    """
    origin = numbered_origin(options)
    note_counter = count()

    def ranges() -> Iterator[range]:
        for line_number, line in numbered_lines(text):
            word = line.strip().strip('"')
            if word.lower() in ("", "number") or word.startswith("# "):
                continue
            if "," in word and next(note_counter) < _MAX_NOTES:
                _log.warning("%s: %s was read as one board number.", name, printable(word, 40))
            with located(f"line {line_number}"):
                if not (numbers := parse_range(word)):
                    raise TripeaksError(
                        f"{quoted(word)} is not a board number. With --numbers, each line must "
                        "hold one number or range"
                    )
                check_numbers(numbers[0], numbers[-1], origin.numbering)
            yield numbers

    with file_errors("read", name), located(name):
        source = NumberedSource(ranges(), origin)
    if not source.total:
        raise NoBoardsError(f"{name}: no boards found")
    source.stored = Stored(is_number_list=True)
    return source


def quoted_text(text: str, name: str, options: BoardOptions, positions: bool) -> Source:
    """Open boards that were given as a string."""
    # Encoding and decoding the string treats it like a file: any kind of line end is accepted, and
    # a lone surrogate becomes an escape, which cannot be mistaken for a card.
    stream = TextIOWrapper(BytesIO(text.encode(errors="backslashreplace")), "utf-8-sig")
    return TextSource(stream, name, options, positions=positions).rereadable()
