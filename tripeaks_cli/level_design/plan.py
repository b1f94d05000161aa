"""From the rows of a plan to checked orders, one for each level."""

import logging
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.files import PathLike, input_name
from tripeaks_cli.game.cards import CARD_NAMES, MAX_SPOTS, MAX_STOCK, WILD
from tripeaks_cli.game.gamefile import BUILT_IN, DEFAULT_GAME, MAX_DECKS, GameFile, game_file
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.level_design import sheet
from tripeaks_cli.level_design.sheet import Sheet, SheetRow
from tripeaks_cli.options import STRATEGIES, BoardOptions, Strategy
from tripeaks_cli.players.run import check_plays_it
from tripeaks_cli.solver.engine import require_swept
from tripeaks_cli.store.batch import Fault
from tripeaks_cli.store.level import ABSENT, RATES, Extra, Level, Targets, spell_figure
from tripeaks_cli.store.pack import check_room, is_pack, read_pack
from tripeaks_cli.wording import printable, quoted

if TYPE_CHECKING:
    import pandas as pd

_log = logging.getLogger(__name__)

Plan: TypeAlias = "PathLike | pd.DataFrame"


_GIVE_OR_TAKE = 0.05  # around a `win_rate`
_MOST_ERRORS = 10  # that are listed at once
_READERS: dict[str, Callable[[str], Any]] = {
    "stock": partial(sheet.whole, least=0, most=MAX_STOCK),
    "player": sheet.player,
    "deal": sheet.cards,
    "win_rate": sheet.rate,
    **{f"{name}_{end}": sheet.rate for name in RATES for end in ("min", "max")},
    "spare_min": partial(sheet.whole, least=0, most=MAX_STOCK),
    "spare_max": partial(sheet.whole, least=0, most=MAX_STOCK),
    "chain_max": partial(sheet.whole, least=1, most=MAX_SPOTS),
}


@dataclass(frozen=True)
class Order:
    name: str
    variant: Variant
    player: Strategy = Strategy.REFERENCE
    targets: Targets = Targets()  # noqa: RUF009 (it is frozen)
    extra: Extra = ()
    line: bytes | None = None  # its deal, if it has one already


class BadRow(NamedTuple):
    name: str
    problem: str
    extra: Extra = ()


def read_plan(plan: Plan, options: BoardOptions, player: str | None = None) -> list[Order]:
    """For making levels, where a bad row is an error. `options` and `player` fill empty cells."""
    name, content = _open(plan, options)
    if isinstance(content, str):
        raise TripeaksError(f"{name} is a level pack, not a plan: `tripeaks audit` measures it")
    with located(name):
        rows = _PlanReader(content, plan, options, player, Strategy.REFERENCE).rows()
        if errors := [row.problem for row in rows if isinstance(row, BadRow)]:
            more = [f"and {len(errors) - _MOST_ERRORS:,} more rows"] * (len(errors) > _MOST_ERRORS)
            raise TripeaksError("\n".join(errors[:_MOST_ERRORS] + more))
    return [row for row in rows if isinstance(row, Order)]


def read_levels(plan: Plan, options: BoardOptions, player: str | None) -> list[Order | BadRow]:
    """For auditing a plan or a pack. All the levels of a pack name a player, so `player` wins."""
    name, content = _open(plan, options)
    if isinstance(content, Sheet):
        with located(name):
            return _PlanReader(content, plan, options, player, Strategy.CROWD).rows()

    def game(definition: str, place: str) -> Variant:
        return options.choice.variant({"definition": definition}, place)

    chosen = None if player is None else sheet.player(player)
    if not (levels := read_pack(content, name, game)):
        raise TripeaksError(f"{name}: no levels found")
    return [_from_pack(level, chosen) for level in levels]


def _open(plan: Plan, options: BoardOptions) -> tuple[str, Sheet | str]:
    """Its name, and its cells, or the text of a level pack."""
    if options.numbering or options.raw or options.stock_reversed or options.open_row_first:
        raise TripeaksError("levels are not numbered or typed: give only a game and its rules")
    if not isinstance(plan, str | os.PathLike):
        return "the plan", sheet.frame_sheet(plan)
    name = input_name(path := os.fspath(plan))
    text = sheet.read_text(path, name, options.encoding)
    return name, text if is_pack(text) else sheet.text_sheet(text, name)


def _from_pack(level: Level | Fault, player: Strategy | None) -> Order | BadRow:
    if isinstance(level, Fault):
        return BadRow(level.level or "", level.problem)
    if player is None:
        player = STRATEGIES.get(level.sampling.player or Strategy.CROWD.label)
    if player is None:
        return BadRow(level.name, f"unknown player {quoted(level.sampling.player)}", level.extra)
    return Order(level.name, level.variant, player, level.targets, level.extra, level.line)


class _PlanReader:
    def __init__(
        self, table: Sheet, plan: Plan, options: BoardOptions, player: str | None, usual: Strategy
    ) -> None:
        self._rows, self._headings, self._options = table.rows, table.header.cells, options
        self._folder = os.path.dirname(plan) if isinstance(plan, str | os.PathLike) else ""
        self._has_player = player is not None
        self._player = usual if player is None else sheet.player(player)
        self._known: dict[str, int] = {}  # each column's index
        self._passed_on: dict[str, int] = {}
        self._places: dict[str, str] = {}  # of the levels so far, by name
        self._variant, self._file = cache(self._choose_variant), cache(self._read_game)
        with located(table.header.place):
            self._sort_columns()

    def _sort_columns(self) -> None:
        for index, heading in enumerate(self._headings):
            known = sheet.known_column(heading)
            if not known:
                _check_is_not_misspelt(heading)
            elif known == "deal" and self._holds_only_notes(index):
                _log.warning("The column %s holds no cards, so it is not read.", quoted(heading))
                known = None
            kind = self._known if known else self._passed_on
            if heading and kind.setdefault(known or heading, index) != index:
                raise TripeaksError(f"the column {quoted(heading)} is there twice")

    def _holds_only_notes(self, index: int) -> bool:
        """Return whether a column has some text, but no cell that is meant as a deal."""
        cells = [cell for row in self._rows if (cell := self._cell(row, index))]
        return bool(cells) and not any(map(sheet.is_meant_as_deal, cells))

    def rows(self) -> list[Order | BadRow]:
        if not self._rows:
            raise TripeaksError("no levels found: a plan has a row for each")
        check_room(len(self._rows))
        rows = [self._row(row, count) for count, row in enumerate(self._rows, 1)]
        self._note_other_columns()
        self._note_lone_cells()
        if self._has_player and all(
            self._cell(row, self._known.get("player")) for row in self._rows
        ):
            _log.warning("--player has no effect, as every row names its own.")
        return rows

    def _note_other_columns(self) -> None:
        if self._passed_on:
            _log.info("Passed on as text: %s.", printable(", ".join(self._passed_on)))
        for index, heading in enumerate(self._headings):
            if not heading and any(any(row.cells[index : index + 1]) for row in self._rows):
                _log.warning("Column %s has no name, and is left out.", index + 1)

    def _note_lone_cells(self) -> None:
        """A subheading or a footnote cannot be told from a level that has only a name."""
        lone = [row for row in self._rows if row.cells[0] and not any(row.cells[1:])]
        if self._known.get("level") == 0 or 0 not in self._known.values():
            for row in lone[:_MOST_ERRORS] if len(lone) < len(self._rows) else ():
                cell = quoted(row.cells[0])
                _log.warning(
                    "Taking %s, with only %s, for a level with no targets.", row.place, cell
                )

    def _cell(self, row: SheetRow, index: int | None) -> str:
        return row.cells[index] if index is not None and index < len(row.cells) else ""

    def _row(self, row: SheetRow, count: int) -> Order | BadRow:
        name = self._cell(row, self._known.get("level")) or str(count)
        extra = tuple((key, self._cell(row, index)) for key, index in self._passed_on.items())
        try:
            return self._order(row, name, extra)
        except TripeaksError as error:
            return BadRow(name, printable(error), extra)

    def _order(self, row: SheetRow, name: str, extra: Extra) -> Order:
        if beyond := next(filter(None, row.cells[len(self._headings) :]), None):
            raise TripeaksError(
                f"{row.place}: {quoted(beyond)} lies beyond the last column: "
                "a cell that holds a comma needs quotes"
            )
        if name in self._places:
            raise TripeaksError(
                f"{row.place}, column level: {quoted(name)} is already the name of "
                f"{self._places[name]}"
            )
        self._places[name] = row.place
        given: dict[str, Any] = {}
        for column, index in self._known.items():
            if column != "level" and (cell := self._cell(row, index)):
                with located(f"{row.place}, column {column}"):
                    given[column] = _READERS.get(column, str)(cell)
        game, stock, line = (given.pop(column, None) for column in ("game", "stock", "deal"))
        with located(f"{row.place}, column deal"):
            decks = _decks_for(line or b"")
        with located(f"{row.place}, column game"):
            self._variant(game, None if stock is None else 0, decks)
        with located(f"{row.place}, column stock"):
            variant = self._variant(game, stock, decks)
        if line is not None:
            with located(f"{row.place}, column deal"):
                variant.check_line(line)
        with located(f"{row.place}, column player"):
            check_plays_it(player := given.pop("player", self._player), variant)
        return Order(name, variant, player, _targets(given, variant, row.place), extra, line)

    def _choose_variant(self, game: str | None, stock: int | None, decks: int) -> Variant:
        stock, file = self._options.stock if stock is None else stock, self._file(game)
        if decks > 1:
            if stock is None and "stock" not in file.definition:
                stock = self._variant(game, None, 1).stock_size  # more decks are no more stock
            file = file.with_decks(decks)
        return replace(self._options, game=file, stock=stock).choice.variant()

    def _read_game(self, game: str | None) -> GameFile:
        if game is None:
            return self._options.choice.file or game_file(DEFAULT_GAME)
        if (name := sheet.slug(game, "-")) in BUILT_IN:
            return game_file(name)
        path = os.path.join(self._folder, game)
        if "\0" in path or (os.path.exists(path) and not os.path.isfile(path)):
            raise TripeaksError(f"{quoted(path)} is not a game file")
        return game_file(path, self._options.encoding)


def _check_is_not_misspelt(heading: str) -> None:
    """Refuse an unknown column that is probably meant as a known one."""
    meant = sheet.meant_column(heading)
    if meant is None:
        return
    if meant.startswith("close_win"):
        # Plans for version 2.0.0, which has no such target, may use these names freely.
        _log.warning("The column %s sets no target. Did you mean %s?", quoted(heading), meant)
        return
    raise TripeaksError(
        f"unknown column {quoted(heading)}: did you mean {meant}? "
        "To have it passed on, give it a name less like that"
    )


def _decks_for(line: bytes) -> int:
    for card, copies in Counter(card for card in line if card != WILD).most_common(1):
        if copies > MAX_DECKS:
            raise TripeaksError(
                f"{CARD_NAMES[card]} appears {copies} times, and the most decks are {MAX_DECKS}"
            )
        return copies
    return 1


def _targets(given: dict[str, Any], variant: Variant, place: str) -> Targets:
    if (middle := given.pop("win_rate", None)) is not None:
        if given.keys() & {"win_rate_min", "win_rate_max"}:
            raise TripeaksError(
                f"{place}, column win_rate: give it or win_rate_min and win_rate_max, not both"
            )
        given["win_rate_min"] = max(0.0, round(middle - _GIVE_OR_TAKE, 6))
        given["win_rate_max"] = min(1.0, round(middle + _GIVE_OR_TAKE, 6))
    for column, what in (("spare_max", "the fewest draws"), ("chain_max", "the longest chain")):
        if column in given:
            with located(f"{place}, column {column}"):
                require_swept(variant, what)
    targets = Targets(**given)
    for figure in (*RATES, "spare"):
        least, most = targets.band(figure)
        if least > most != ABSENT:
            raise TripeaksError(
                f"{place}, column {figure}_min: {spell_figure(figure, least)} is above "
                f"{figure}_max, {spell_figure(figure, most)}"
            )
    return targets
