"""Open boards that are given as text: a level pack, a list of numbers, a table or typed boards."""

import logging
import re
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from itertools import count, groupby
from typing import BinaryIO

import numpy as np

from tripeaks_cli.boards.entries import EntrySource, as_rows
from tripeaks_cli.boards.numbers import check_numbers, parse_range
from tripeaks_cli.boards.source import NumberedSource, Source, Stored, numbered_origin
from tripeaks_cli.boards.stored import StoredSource, stored_origin
from tripeaks_cli.decoding import Text
from tripeaks_cli.errors import NoBoardsError, TripeaksError, file_errors, located
from tripeaks_cli.formats.read import read_entries
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.store.batch import Batch, Fault, Origin, Origins
from tripeaks_cli.store.level import Level
from tripeaks_cli.store.metadata import Metadata
from tripeaks_cli.store.pack import MAX_PACK_BYTES, is_pack, read_pack
from tripeaks_cli.tables.cells import text_of
from tripeaks_cli.tables.json import document_rows
from tripeaks_cli.tables.rows import Schema
from tripeaks_cli.wording import printable, quoted

_log = logging.getLogger(__name__)


_MAX_NOTES = 3
# Matches a text of whole numbers alone, such as `number\n7\n"42"\n` or `[7, 42]`.
_ONLY_NUMBERS = re.compile(r'\s*(?:"?(?:number|seed)s?"?\s+)?[\s\[",]*+\d[\d\s\]",]*+', re.I)
_NUMBER_TABLE = Schema(frozenset({"number"}), (("number",),), "", bare_value="number")
_FOREIGN_SEEDS = (
    "Another program's seeds must be given with their cards, as rows of seed,deal. Give --numbers "
    "only for the board numbers of tripeaks: it deals them with our shuffle, whose boards are "
    "always solvable, and so proves nothing about another program's seeds"
)
# Matches the start of XML or HTML, such as `<?xml`, `<!DOCTYPE` or `<html>`, but not `<7H>`.
_MARKUP = re.compile(r"\s*<(?:[?!]|[a-z][\w:-]{2,}[\s/>])", re.I)


class PackSource(StoredSource):
    """The deals of a level pack, as boards that are numbered from 1."""

    stored = Stored(("number", "deal"))
    total: int

    def __init__(self, text: Text, name: str, options: BoardOptions) -> None:
        self.name = name
        self._options = options
        # The key is the id() of a variant, because equal variants may still differ in their names
        # and in how they are drawn.
        self._origin_of: dict[int, Origin] = {}
        with file_errors("read", name), located(name):
            content = text.read(MAX_PACK_BYTES)
        self._levels = read_pack(content, name, self._add_game)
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
            deals = as_rows(origin.variant, [level.deal_line for level in levels])
            yield Batch(origin, {"number": np.array(numbers), "deal": deals}, levels=levels)


def open_text(stream: BinaryIO, name: str, options: BoardOptions, *, positions: bool) -> Source:
    """Open a stream as a level pack, as a list of numbers if --numbers is given, or as boards."""
    with file_errors("read", name), located(name):
        text = Text(stream, options.encoding)
    if is_pack(text.start):
        return PackSource(text, name, options)
    if options.numbers:
        return _number_list(text, name, options)
    try:
        return EntrySource(partial(read_entries, text), name, options, positions=positions)
    except TripeaksError as error:
        if _MARKUP.match(text.start):
            raise TripeaksError(
                f"{name}: this is XML or HTML, which is not read: give the cards as plain text, "
                "CSV or JSON"
            ) from None
        if not _ONLY_NUMBERS.fullmatch(text.start):
            raise
        may_be_cards = not re.search(r"\d{3}|5[3-9]|[6-9]\d", text.start)  # all are up to 52
        cause = error if may_be_cards else f"{name} holds only numbers, and no cards"
        raise TripeaksError(f"{cause}. {_FOREIGN_SEEDS}") from None


def _number_list(text: Text, name: str, options: BoardOptions) -> Source:
    """Read a text that has a board number or a range on each line, or a JSON list of them."""
    origin = numbered_origin(options)
    note_counter = count()

    def ranges() -> Iterator[range]:
        for place, word in _listed_words(text):
            if "," in word and next(note_counter) < _MAX_NOTES:
                _log.warning("%s: %s was read as one board number.", name, printable(word, 40))
            with located(place):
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


def _listed_words(text: Text) -> Iterator[tuple[str, str]]:
    """Yield each entry of a list with its place. A list may be a table of the one column number."""
    if text.start.lstrip().startswith(("[", "{")):
        for row in document_rows(text, _NUMBER_TABLE):
            is_number = row.cells.keys() == {"number"}
            yield row.place, text_of(row.cells["number"] if is_number else row.cells)
        return
    for line_number, line in text.sound_lines():
        word = line.strip().strip('"')  # jq writes a long number in quotes.
        if word.lower() not in ("", "number") and not word.startswith("# "):
            yield f"line {line_number}", word


def quoted_text(text: str, name: str, options: BoardOptions, positions: bool) -> Source:
    """Open boards that were given as a string."""
    # A lone surrogate becomes an escape, which cannot be mistaken for a card.
    with located(name):
        decoded = Text(BytesIO(text.encode(errors="backslashreplace")), "utf-8")
    read = partial(read_entries, decoded)
    return EntrySource(read, name, options, positions=positions).rereadable()
