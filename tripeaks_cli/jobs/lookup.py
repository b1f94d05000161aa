"""Find the board that each input row of `replay` refers to, and cache each deal with its par."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from tripeaks_cli.boards.numbers import check_numbers
from tripeaks_cli.boards.source import Source, numbered_origin
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.gamefile import named_game
from tripeaks_cli.game.position import Position
from tripeaks_cli.jobs.computed import batch_size, complete
from tripeaks_cli.jobs.runner import Runner
from tripeaks_cli.jobs.starts import provisional_numbers, undecided_board
from tripeaks_cli.level_design.sheet import cards
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.spreadsheets import plain
from tripeaks_cli.store.batch import Batch, Origin, column_of
from tripeaks_cli.store.cells import parse_value
from tripeaks_cli.store.columns import LEVEL, PAR
from tripeaks_cli.typed.resolve import plain_cards
from tripeaks_cli.wording import quoted

_CACHED_BOARDS = 20_000
_PLAIN_DIGITS = 20  # a number with fewer digits than this skips the slower `parse_value`


class Board(NamedTuple):
    origin: Origin
    deal_line: bytes
    par: int | None

    @property
    def opening(self) -> Position:
        return Position.opening(self.origin.variant, self.origin.variant.deal(self.deal_line))


class Named(NamedTuple):
    """The number and the deal by which a row names its board. If it gives both, they must agree."""

    number: int | None
    deal_line: bytes | None

    @property
    def key(self) -> int | bytes | None:
        """Return what the board is looked up by: its number if there is one, or else its deal."""
        return self.deal_line if self.number is None else self.number


class Lookup:
    """A finder of the boards in a source. Without a source, boards are dealt from their numbers."""

    def __init__(self, source: Source | None, options: BoardOptions, runner: Runner) -> None:
        self._source, self._runner = source, runner
        self._origin = source.origin if source else numbered_origin(options)
        self._cache: LRUCache[Any, Board | str] = LRUCache(_CACHED_BOARDS)
        self._stored = _Stored(source) if source and not source.numbers else None

    def named(self, cells: Mapping[str, Any]) -> Named:
        """Return how a row names its board. An empty cell counts as missing."""
        number, deal, level = cells.get("number"), cells.get("deal"), cells.get(LEVEL)
        number = _number(number)
        deal_line = None if deal is None else _deal_line(deal)
        if self._stored and self._stored.levels and not _is_empty(level):
            of_level = self._stored.number_of(level)
            if number not in (None, of_level):
                raise TripeaksError(f"level {quoted(level)} is board {of_level}, not {number}")
            number = of_level
        if number is None and deal_line is None:
            needs = "number, deal or level" if _is_empty(level) else "--boards with a level pack"
            raise TripeaksError(f"the row names no board: it needs {needs}")
        return Named(number, deal_line)

    def boards(self, keys: Iterable[Any]) -> dict[Any, Board | str]:
        """Return the board for each `Named.key`, or a message that says why there is none."""
        found = {key: self._cache.get(key, "") for key in set(keys)}
        # Boards that are not cached are grouped by origin and by whether their deal is known, so
        # that each group can be joined into one batch.
        new: dict[tuple[Origin, bool], dict[Any, Batch]] = {}
        for key in [key for key, board in found.items() if not board]:
            try:
                row = self._row(key)
                new.setdefault((row.origin, "deal" in row.columns), {})[key] = row
            except TripeaksError as error:
                found[key] = str(error)
        for (origin, _), rows in new.items():
            size = batch_size(self._runner, origin, len(rows), [PAR])
            pieces = Batch.joined(list(rows.values())).pieces(size)
            dealt = (board for piece in self._runner.map(_dealt, pieces) for board in piece)
            for key, board in zip(rows, dealt, strict=True):
                found[key] = self._cache[key] = board
        return found

    def _row(self, key: int | bytes) -> Batch:
        """Return a batch of one row for a number or a deal. Raise an error if no board matches."""
        source, origin = self._source, self._origin
        if isinstance(key, bytes):
            if source and len(source.origins.variants) > 1:
                raise TripeaksError(f"{source.name} has several games: give a number or a level")
            with located("deal"):
                origin.variant.check_deal_line(key)
            deal = np.frombuffer(key, np.uint8)[None]
            return Batch(origin, {"number": column_of("number", [0]), "deal": deal})
        if source is None:
            check_numbers(key, key, origin.numbering)
        elif self._stored and (row := self._stored.row(key)):
            return row
        elif self._stored or source.row_of(key) is None:
            raise TripeaksError(f"board {key} is not in {source.name}")
        return Batch(origin, {"number": column_of("number", [key])})


class GameLookups:
    """A `Lookup` for each game that the rows name in `column`, for --game-from."""

    def __init__(self, column: str, options: BoardOptions, runner: Runner) -> None:
        self._column, self._options, self._runner = column, options, runner
        self._by_name: dict[str, Lookup] = {}

    def reads(self, heading: str) -> bool:
        return plain(heading) == plain(self._column)

    def for_row(self, cells: Mapping[str, Any]) -> Lookup:
        """Return the lookup for a row's game. The row is untrusted, so it cannot name a file."""
        found = [cell for heading, cell in cells.items() if self.reads(heading)]
        if len(found) > 1:
            raise TripeaksError(f"the row has two columns named {quoted(self._column)}")
        if not found or _is_empty(found[0]):
            raise TripeaksError(f"the row names no game in the column {quoted(self._column)}")
        name = plain(str(found[0])).replace(" ", "-")
        if name in self._by_name:
            return self._by_name[name]
        game = named_game(name)
        if game is None:
            raise TripeaksError(
                f"{quoted(found[0])} is not a built-in game: `tripeaks games` lists them"
            )
        name = game.definition["name"]  # the usual spelling, so that a game has only one lookup
        if name not in self._by_name:
            self._by_name[name] = Lookup(None, replace(self._options, game=game), self._runner)
        return self._by_name[name]


def _is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _number(cell: Any) -> int | None:
    text = str(cell)
    if len(text) < _PLAIN_DIGITS and text.isdecimal():
        return int(text)
    return None if _is_empty(cell) else int(parse_value("number", cell))


def _deal_line(cell: Any) -> bytes | None:
    text = as_words(cell, "deal")
    with located("deal"):
        return plain_cards(text) or cards(text) or None


def as_words(cell: Any, name: str) -> str:
    """Return the text of a cell, which may hold a string or a list of words.

    `name` is the cell's column, for error messages.
    """
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | tuple | np.ndarray) and all(isinstance(word, str) for word in cell):
        return " ".join(cell)
    raise TripeaksError(f"{name} is {quoted(cell)}, not text or a list of words")


def _dealt(batch: Batch) -> list[Board | str]:
    """Deal a batch, and return each board with its par.

    For a number whose shuffle is undecided, return an error message in place of the board.
    """
    batch = complete(batch, [PAR])
    origin = batch.origin
    deals = batch.columns["deal"]
    undecided = provisional_numbers(batch)
    pars = batch.columns[PAR]
    return [
        undecided_board(number, origin) if number in undecided else Board(origin, bytes(deal), par)
        for number, deal, par in zip(batch.values("number"), deals, pars, strict=True)
    ]


class _Stored:
    """All the boards of a catalogue or a pack, by number. Stored verdicts are ignored."""

    def __init__(self, source: Source) -> None:
        self._name = source.name
        self._batches: list[Batch] = []
        self.levels: dict[str, int] = {}
        for batch in source.batches(facts=False):
            if batch.levels:
                self.levels |= zip(batch.values(LEVEL), batch.values("number"), strict=True)
            kept = {name: batch.columns[name] for name in {"number", "deal"} & {*batch.columns}}
            self._batches.append(Batch(batch.origin, kept))
        numbers = np.concatenate([batch.columns["number"] for batch in self._batches])
        self._first_rows = np.cumsum([0, *map(len, self._batches)])
        self._numbers, self._rows = np.unique(numbers, return_index=True)
        repeated = np.delete(numbers, self._rows)
        if len(repeated):
            raise TripeaksError(f"--boards: board {repeated[0]} is in {source.name} twice")

    def number_of(self, level: object) -> int:
        # In a DataFrame, one empty cell turns a column of whole numbers into floats.
        name = f"{level:.0f}" if isinstance(level, float) and level.is_integer() else str(level)
        number = self.levels.get(name, self.levels.get(name.strip()))
        if number is None:
            raise TripeaksError(f"{self._name} has no level {quoted(level)}")
        return number

    def row(self, number: int) -> Batch | None:
        """Return the board with this number as a batch of one row, or None if there is none."""
        if not int(self._numbers[0]) <= number <= int(self._numbers[-1]):
            return None
        place = np.searchsorted(self._numbers, number)
        if self._numbers[place] != number:
            return None
        index = int(np.searchsorted(self._first_rows, self._rows[place], "right")) - 1
        row = self._rows[place] - self._first_rows[index]
        return self._batches[index].rows(slice(row, row + 1))
