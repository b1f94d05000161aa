"""Find the board that each row of a log refers to, and cache each deal with its par."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from tripeaks_cli.board_text.read import plain_cards
from tripeaks_cli.boards.dealing import MAX_SHUFFLES, first_solvable
from tripeaks_cli.boards.given import Boards
from tripeaks_cli.boards.numbers import check_numbers
from tripeaks_cli.boards.open import open_boards, warn_of_order_flags
from tripeaks_cli.boards.source import Source, numbered_origin
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.game.gamefile import GameFile, named_game
from tripeaks_cli.game.layout import count_tableaux
from tripeaks_cli.game.position import Position
from tripeaks_cli.jit.memory import forget_all
from tripeaks_cli.jobs.computed import batch_size, complete
from tripeaks_cli.jobs.runner import Runner
from tripeaks_cli.jobs.starts import provisional_numbers, undecided_board
from tripeaks_cli.level_design.plan_columns import cards
from tripeaks_cli.options import Numbering
from tripeaks_cli.solver.interface import Detail
from tripeaks_cli.store.batch import Batch, Origin, column_of
from tripeaks_cli.store.cells import parse_value, with_usual_name
from tripeaks_cli.store.columns import LEVEL, PAR, RULE_KINDS
from tripeaks_cli.tables.cells import is_empty, slug
from tripeaks_cli.wording import quoted

_log = logging.getLogger(__name__)

_CACHED_BOARDS = 20_000
# With --game-from, a stranger's row chooses its game. These limits bound what that can cost.
_MOST_TABLEAUX = 500_000  # in one shape of Golf
_DEALING_SECONDS = 1.0  # for one number, by the solver's estimate and not by the clock
_MOST_TABLEAUX_KEPT = 1_000_000  # over the games whose graphs are in memory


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
    is_imported: bool = False  # whether the number is only a label, from which nothing is dealt

    @property
    def key(self) -> int | bytes | None:
        """Return what the board is looked up by: its number if there is one, or else its deal."""
        return self.deal_line if self.number is None or self.is_imported else self.number


class Lookup:
    """A finder of the boards in a source. Without a source, boards are dealt from their numbers."""

    def __init__(self, source: Source | None, options: BoardOptions, runner: Runner) -> None:
        self._source, self._runner = source, runner
        self.origin = source.origin if source else numbered_origin(options)
        self.most_shuffles = MAX_SHUFFLES
        self.cache: LRUCache[Any, Board | str] = LRUCache(_CACHED_BOARDS)
        self._stored = _Stored(source) if source and not source.numbers else None

    def named(self, cells: Mapping[str, Any]) -> Named:
        """Return how a row names its board. An empty cell counts as missing."""
        number, deal, level = cells.get("number"), cells.get("deal"), cells.get(LEVEL)
        number = _number(number)
        deal_line = None if deal is None else _deal_line(deal)
        if self._stored and self._stored.levels and not is_empty(level):
            of_level = self._stored.number_of(level)
            if number not in (None, of_level):
                raise TripeaksError(f"level {quoted(level)} is board {of_level}, not {number}")
            number = of_level
        if number is None and deal_line is None:
            needs = "number, deal or level" if is_empty(level) else "--boards with a level pack"
            raise TripeaksError(f"the row names no board: it needs {needs}")
        # If boards are given, a row's number must be one of theirs, whatever the row says.
        says_imported = cells.get("numbering") == Numbering.IMPORTED and self._source is None
        return Named(number, deal_line, says_imported and deal_line is not None)

    def boards(self, keys: Iterable[Any]) -> dict[Any, Board | str]:
        """Return the board for each `Named.key`, or a message that says why there is none."""
        found = {key: self.cache.get(key, "") for key in set(keys)}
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
            dealt = chain.from_iterable(
                self._runner.map(partial(_dealt, self.most_shuffles), pieces)
            )
            for key, board in zip(rows, dealt, strict=True):
                found[key] = self.cache[key] = board
        return found

    def _row(self, key: int | bytes) -> Batch:
        """Return a batch of one row for a number or a deal. Raise an error if no board matches."""
        source, origin = self._source, self.origin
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
        self._in_memory: dict[Lookup, int] = {}  # the number of tableaux of each game in use

    def reads(self, heading: str) -> bool:
        return slug(heading) == slug(self._column)

    def for_row(self, cells: Mapping[str, Any]) -> Lookup:
        """Return the lookup for a row's game. The row is untrusted, so it cannot name a file."""
        found = [cell for heading, cell in cells.items() if self.reads(heading)]
        if len(found) > 1:
            raise TripeaksError(f"the row has two columns named {quoted(self._column)}")
        if not found or is_empty(found[0]):
            raise TripeaksError(f"the row names no game in the column {quoted(self._column)}")
        name = slug(str(found[0]), "-")
        if name in self._by_name:
            return self._by_name[name]
        game = named_game(name)
        if game is None:
            raise TripeaksError(
                f"{quoted(found[0])} is not a built-in game: `tripeaks games` lists them"
            )
        name = game.definition["name"]  # the usual spelling, so that a game has only one lookup
        if name not in self._by_name:
            self._by_name[name] = self._bounded_lookup(game)
        return self._by_name[name]

    def _bounded_lookup(self, game: GameFile) -> Lookup:
        lookup = Lookup(None, replace(self._options, game=game), self._runner)
        variant = lookup.origin.variant
        if not variant.built_in and count_tableaux(variant.layout, _MOST_TABLEAUX) > _MOST_TABLEAUX:
            raise TripeaksError(
                f"{variant.name} has over {_MOST_TABLEAUX:,} tableaux, which is too many for a row "
                f"to ask for: check such rows apart from the others, with --game {variant.name}"
            )
        affordable = int(_DEALING_SECONDS / lookup.origin.solver.seconds)
        lookup.most_shuffles = min(MAX_SHUFFLES, affordable)
        lookup.cache = LRUCache(_CACHED_BOARDS // 10)  # There can be two hundred games.
        return lookup

    def make_room_for(self, lookup: Lookup) -> None:
        """Before a game is used, drop what is cached for the others if there is too much of it."""
        if lookup in self._in_memory:
            return
        origin = lookup.origin
        tableaux = 0 if origin.may_be_undecided else count_tableaux(origin.variant.layout)
        if sum(self._in_memory.values()) + tableaux > _MOST_TABLEAUX_KEPT:
            forget_all()
            self._in_memory.clear()
        self._in_memory[lookup] = tableaux


class StatedLookups(GameLookups):
    """A `Lookup` for the game and rules that each row states, with flags for those that it omits.

    `review` can let a row choose, because its answer gives the player nothing to gain.
    """

    def __init__(self, options: BoardOptions, runner: Runner) -> None:
        super().__init__("game", options, runner)
        self._usual = Lookup(None, options, runner)

    def for_row(self, cells: Mapping[str, Any]) -> Lookup:
        given = {slug(heading): cell for heading, cell in cells.items() if not is_empty(cell)}
        stated = {name: given[name] for name in (*RULE_KINDS, "game_key") if name in given}
        key = repr(stated)
        try:
            if stated and key not in self._by_name:
                rules = with_usual_name({n: parse_value(n, cell) for n, cell in stated.items()})
                options = replace(
                    self._options, game=self._options.choice.variant(rules, "the row")
                )
                self._by_name[key] = Lookup(None, options, self._runner)
        except TripeaksError:
            # A column such as `game` may hold an id. The usual lookup reports any contradiction.
            if "game_key" in stated:
                raise
        return self._by_name.get(key, self._usual)


def lookups_for(
    boards: Boards | None, game_from: str | None, options: BoardOptions, runner: Runner
) -> Lookup | GameLookups:
    """Return the finder of boards that --boards and --game-from ask for."""
    if game_from is not None and (boards is not None or options.game is not None):
        other = "--game" if boards is None else "--boards"
        raise TripeaksError(f"--game-from and {other} both choose the game: give only one of them")
    if boards is None:
        warn_of_order_flags(options)
        if options.numbers:
            _log.warning(
                "The flag --numbers has no effect, because it applies only to a file given with "
                "--boards."
            )
    source = None if boards is None else open_boards(boards, options)
    if game_from is None:
        return Lookup(source, options, runner)
    return GameLookups(game_from, options, runner)


def _number(cell: Any) -> int | None:
    return None if is_empty(cell) else int(parse_value("number", cell))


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
    # A number is never a move, but it is let through so that the error can say how to write one.
    if isinstance(cell, list | tuple | np.ndarray) and all(map(np.isscalar, cell)):
        return " ".join(map(str, cell))
    raise TripeaksError(f"{name} is {quoted(cell)}, not text or a list of words")


def _dealt(most_shuffles: int, batch: Batch) -> list[Board | str]:
    """Deal a batch, and return each board with its par.

    For a number that has no board, or whose shuffle is undecided, return an error message instead.
    """
    if "deal" not in batch.columns and batch.origin.redeals_unsolvable:
        try:
            found = first_solvable(
                batch.origin, batch.columns["number"], Detail.VERDICT, most_shuffles
            )
        except TripeaksError as error:
            if len(batch) == 1:
                return [str(error)]
            return [board for row in batch.pieces(1) for board in _dealt(most_shuffles, row)]
        batch = batch.with_columns({"deal": found.deals, "solvable": found.verdicts.solvable})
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
