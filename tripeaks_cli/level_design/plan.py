"""Check the rows of a plan, and turn each into an `Order`: the specification of one level.

docs/internals/level-design.md explains how a level is then made from its order.
"""

import logging
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.files import PathLike, input_name
from tripeaks_cli.game.cards import CARD_NAMES, MAX_SPOTS, MAX_STOCK, UNKNOWN, WILD
from tripeaks_cli.game.gamefile import (
    BUILT_IN,
    DEFAULT_GAME,
    MAX_DECKS,
    GameFile,
    game_file,
    named_game,
)
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.variant import Shuffle, Variant
from tripeaks_cli.level_design import sheet
from tripeaks_cli.level_design.sheet import Sheet, SheetRow
from tripeaks_cli.options import STRATEGIES, BoardOptions, Strategy
from tripeaks_cli.players.run import check_can_play
from tripeaks_cli.solver.engine import require_swept
from tripeaks_cli.store.batch import Fault
from tripeaks_cli.store.level import ABSENT, RATES, Extra, Level, Targets, spell_figure
from tripeaks_cli.store.pack import check_room, is_pack, read_pack
from tripeaks_cli.wording import printable, quoted

if TYPE_CHECKING:
    import pandas as pd

_log = logging.getLogger(__name__)

Plan: TypeAlias = "PathLike | pd.DataFrame"


_WIN_RATE_TOLERANCE = 0.05  # how far a rate may lie above or below the value in a `win_rate` cell
_MOST_ERRORS = 10  # the most bad rows that are listed at once
# The parser for the cells of each column. Columns that are not listed are kept as text.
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
    """The specification of one level that is to be made or audited."""

    name: str
    variant: Variant
    player: Strategy = Strategy.REFERENCE
    targets: Targets = Targets()  # noqa: RUF009 (it is frozen)
    extra: Extra = ()  # the plan's other columns, which are passed on as text
    # The deal line that the plan gives, if any. Each UNKNOWN card in it is still to be dealt.
    deal_line: bytes | None = None

    @property
    def own_deal(self) -> bytes | None:
        """Return the level's deal line if all its cards are given, or else None."""
        return None if self.deal_line is None or UNKNOWN in self.deal_line else self.deal_line


class BadRow(NamedTuple):
    """A row of a plan, or a level of a level pack, that could not be read."""

    name: str
    problem: str
    extra: Extra = ()


def read_plan(plan: Plan, options: BoardOptions, player: str | None = None) -> list[Order]:
    """Return the orders in a plan, for making levels. Any bad row is an error.

    `options` and `player` supply the values for empty cells.
    """
    name, content = _open(plan, options)
    if isinstance(content, str):
        raise TripeaksError(f"{name} is a level pack, not a plan: `tripeaks audit` measures it")
    with located(name):
        rows = _PlanReader(content, plan, options, player, Strategy.REFERENCE).rows()
        if errors := [row.problem for row in rows if isinstance(row, BadRow)]:
            shown = errors[:_MOST_ERRORS]
            if len(errors) > _MOST_ERRORS:
                shown.append(f"and {len(errors) - _MOST_ERRORS:,} more rows")
            raise TripeaksError("\n".join(shown))
    return [row for row in rows if isinstance(row, Order)]


def read_levels(plan: Plan, options: BoardOptions, player: str | None) -> list[Order | BadRow]:
    """Return the rows of a plan or a level pack, for auditing. Bad rows are returned too.

    In a plan, `player` only fills empty cells. In a level pack, it replaces the player of every
    level. Without `player`, a level that names no player, as in a pack written with --no-rates, is
    played by the crowd.
    """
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
    """Return the input's name for messages, and its content.

    The content is a `Sheet` if the input is a plan, and text if the input is a level pack.
    """
    if options.numbering or options.raw or options.stock_reversed or options.open_row_first:
        raise TripeaksError(
            "the flags --numbering, --raw, --stock-reversed and --open-row-first do not apply to "
            "levels: leave them out"
        )
    if not isinstance(plan, str | os.PathLike):
        return "the plan", sheet.frame_sheet(plan)
    path = os.fspath(plan)
    name = input_name(path)
    text = sheet.read_text(path, name, options.encoding)
    return name, text if is_pack(text) else sheet.text_sheet(text, name)


def _from_pack(level: Level | Fault, player: Strategy | None) -> Order | BadRow:
    if isinstance(level, Fault):
        return BadRow(level.level or "", level.problem)
    if player is None:
        player = STRATEGIES.get(level.sampling.player or Strategy.CROWD.label)
    if player is None:
        return BadRow(level.name, f"unknown player {quoted(level.sampling.player)}", level.extra)
    return Order(level.name, level.variant, player, level.targets, level.extra, level.deal_line)


class _PlanReader:
    """Reads the sheet of one plan. `default_player` is used if nothing else names a player."""

    def __init__(
        self,
        table: Sheet,
        plan: Plan,
        options: BoardOptions,
        player: str | None,
        default_player: Strategy,
    ) -> None:
        self._rows = table.rows
        self._headings = table.header.cells
        self._options = options
        # The paths of game files are relative to the plan.
        self._folder = os.path.dirname(plan) if isinstance(plan, str | os.PathLike) else ""
        self._has_player = player is not None
        self._player = default_player if player is None else sheet.player(player)
        self._known: dict[str, int] = {}  # the index of each column that we read
        self._passed_on: dict[str, int] = {}  # the index of each other column that has a name
        self._place_by_name: dict[str, str] = {}  # where each name was used, such as "row 7"
        self._variant = cache(self._choose_variant)
        self._file = cache(self._read_game)
        with located(table.header.place):
            self._classify_columns()

    def _classify_columns(self) -> None:
        """Sort the named columns into those that we read and those that we copy to the output.

        Raise an error if a column is repeated.
        """
        for index, heading in enumerate(self._headings):
            known = sheet.known_column(heading)
            if not known:
                _check_is_not_misspelt(heading)
            elif known == "deal" and self._holds_only_notes(index):
                _log.warning("The column %s holds no cards, so it is not read.", quoted(heading))
                known = None
            if not heading:
                continue
            indexes = self._known if known else self._passed_on
            name = known or heading
            if name in indexes:
                raise TripeaksError(f"the column {quoted(heading)} is there twice")
            indexes[name] = index

    def _holds_only_notes(self, index: int) -> bool:
        """Return whether a column has some text, but no cell that is meant as a deal."""
        cells = [cell for row in self._rows if (cell := self._cell(row, index))]
        return bool(cells) and not any(map(sheet.is_meant_as_deal, cells))

    def rows(self) -> list[Order | BadRow]:
        if not self._rows:
            raise TripeaksError("no levels found: a plan needs one row for each level")
        check_room(len(self._rows))
        rows = [self._row(row, count) for count, row in enumerate(self._rows, 1)]
        self._note_other_columns()
        self._note_lone_cells()
        player_index = self._known.get("player")
        if self._has_player and all(self._cell(row, player_index) for row in self._rows):
            _log.warning("The flag --player has no effect, because every row names its own player.")
        return rows

    def _note_other_columns(self) -> None:
        if self._passed_on:
            _log.info(
                "These columns set nothing, and are copied to the output as text: %s.",
                printable(", ".join(self._passed_on)),
            )
        for index, heading in enumerate(self._headings):
            if not heading and any(self._cell(row, index) for row in self._rows):
                _log.warning("Column %s has no name, and is left out.", index + 1)

    def _note_lone_cells(self) -> None:
        """Warn of rows in which only the first cell is filled.

        Such a row is read as a level, but it may really be a subheading or a footnote. There is no
        warning if the first column is a setting, such as `game`, or if every row is like this.
        """
        lone = [row for row in self._rows if row.cells[0] and not any(row.cells[1:])]
        first_column_sets_nothing = self._known.get("level") == 0 or 0 not in self._known.values()
        if first_column_sets_nothing and len(lone) < len(self._rows):
            for row in lone[:_MOST_ERRORS]:
                cell = quoted(row.cells[0])
                _log.warning(
                    "In %s, only the first cell (%s) is filled, so the row is read as a level "
                    "with no targets.",
                    row.place,
                    cell,
                )

    def _cell(self, row: SheetRow, index: int | None) -> str:
        """Return a cell, or an empty string if there is no such column or the row is short."""
        return row.cells[index] if index is not None and index < len(row.cells) else ""

    def _row(self, row: SheetRow, count: int) -> Order | BadRow:
        name = self._cell(row, self._known.get("level")) or str(count)
        extra = tuple((key, self._cell(row, index)) for key, index in self._passed_on.items())
        try:
            return self._order(row, name, extra)
        except TripeaksError as error:
            return BadRow(name, printable(error), extra)

    def _order(self, row: SheetRow, name: str, extra: Extra) -> Order:
        """Check one row and return its order. An error names the column that is at fault."""
        if beyond := next(filter(None, row.cells[len(self._headings) :]), None):
            raise TripeaksError(
                f"{row.place}: {quoted(beyond)} lies beyond the last column: "
                "a cell that holds a comma needs quotes"
            )
        if name in self._place_by_name:
            raise TripeaksError(
                f"{row.place}, column level: {quoted(name)} is already the name of "
                f"{self._place_by_name[name]}"
            )
        self._place_by_name[name] = row.place
        given: dict[str, Any] = {}
        for column, index in self._known.items():
            if column != "level" and (cell := self._cell(row, index)):
                with located(f"{row.place}, column {column}"):
                    given[column] = _READERS.get(column, str)(cell)
        game = given.pop("game", None)
        stock = given.pop("stock", None)
        deal_line = given.pop("deal", None)
        player = given.pop("player", self._player)
        with located(f"{row.place}, column deal"):
            decks = _decks_for(deal_line or b"")
        with located(f"{row.place}, column game"):
            # If the row gives a stock size, first try the game with a stock of 0. An error here is
            # then the fault of the `game` column, and not of the `stock` column.
            self._variant(game, None if stock is None else 0, decks)
        with located(f"{row.place}, column stock"):
            variant = self._variant(game, stock, decks)
        if deal_line is not None:
            with located(f"{row.place}, column deal"):
                deal_line = _checked_deal(deal_line, variant)
        with located(f"{row.place}, column player"):
            check_can_play(player, variant)
        targets = _targets(given, variant, row.place)
        return Order(name, variant, player, targets, extra, deal_line)

    def _choose_variant(self, game: str | None, stock: int | None, decks: int) -> Variant:
        """Return the variant for a row. If `game` or `stock` is None, use the command's options."""
        if stock is None:
            stock = self._options.stock
        file = self._file(game)
        if decks > 1:
            if stock is None and "stock" not in file.definition:
                # The extra decks only allow repeated cards, and must not lengthen the stock.
                stock = self._variant(game, None, 1).stock_size
            file = file.with_decks(decks)
        return replace(self._options, game=file, stock=stock).choice.variant()

    def _read_game(self, game: str | None) -> GameFile:
        """Return the built-in game or the game file that a cell names, or else the default."""
        if game is None:
            return self._options.choice.file or game_file(DEFAULT_GAME)
        name = sheet.slug(game, "-")
        path = os.path.join(self._folder, game)
        is_file = os.path.isfile(path) and name not in BUILT_IN
        if not is_file and (named := named_game(name)):
            return named
        if "\0" in path or (os.path.exists(path) and not os.path.isfile(path)):
            raise TripeaksError(f"{quoted(path)} is not a game file")
        return game_file(path, self._options.encoding)


def _check_is_not_misspelt(heading: str) -> None:
    """Refuse an unknown column that is probably meant as a known one."""
    meant = sheet.meant_column(heading)
    if meant is None:
        return
    if meant.startswith("close_win"):
        # Version 2.0.0 had no close-win target, so a plan written for it may use such a heading for
        # its own notes. That plan must still be accepted, so this is only a warning.
        _log.warning("The column %s sets no target. Did you mean %s?", quoted(heading), meant)
        return
    raise TripeaksError(
        f"unknown column {quoted(heading)}: did you mean {meant}? "
        "To copy the column to the output as text, give it a clearly different name"
    )


def _decks_for(deal_line: bytes) -> int:
    """Return the number of standard decks that a deal needs: the most copies of any one card."""
    copies_by_card = Counter(card for card in deal_line if card not in (WILD, UNKNOWN))
    if not copies_by_card:
        return 1
    [(card, copies)] = copies_by_card.most_common(1)
    if copies > MAX_DECKS:
        raise TripeaksError(
            f"{CARD_NAMES[card]} appears {copies} times, but a game has at most {MAX_DECKS} decks"
        )
    return copies


def _checked_deal(given: bytes, variant: Variant) -> bytes:
    """Check a row's deal, and return it at full length, with any cards that the game fixes.

    The deal may stop after the tableau or the waste card, or with a `??`. A deal that stops
    anywhere else has probably lost a card by mistake, so it is refused.
    """
    size = variant.layout.size
    ends_open = len(given) > size and given[-1] == UNKNOWN
    if len(given) in (size, variant.stock_start) or ends_open:
        given = given.ljust(variant.deal_line_length, bytes([UNKNOWN]))
    if len(given) == variant.deal_line_length:
        by_rule = variant.deal_line(Observation.undealt(variant).deal)
        pairs = zip(given, by_rule, strict=True)
        given = bytes(fixed if card == UNKNOWN else card for card, fixed in pairs)
    variant.check_deal_line(given, allow_unknown=True)
    if variant.deck.shuffle is Shuffle.DECK_BY_DECK:
        variant.check_deck_order(given)
    return given


def _targets(given: dict[str, Any], variant: Variant, place: str) -> Targets:
    """Check a row's target cells, and return them with `win_rate` widened into a range."""
    if (middle := given.pop("win_rate", None)) is not None:
        if given.keys() & {"win_rate_min", "win_rate_max"}:
            raise TripeaksError(
                f"{place}, column win_rate: give either win_rate or a range "
                "(win_rate_min and win_rate_max), not both"
            )
        given["win_rate_min"] = max(0.0, round(middle - _WIN_RATE_TOLERANCE, 6))
        given["win_rate_max"] = min(1.0, round(middle + _WIN_RATE_TOLERANCE, 6))
    for column, what in (("spare_max", "the fewest draws"), ("chain_max", "the longest chain")):
        if column in given:
            with located(f"{place}, column {column}"):
                require_swept(variant, what)
    targets = Targets(**given)
    for figure in (*RATES, "spare"):
        least, most = targets.band(figure)
        if most != ABSENT and least > most:
            raise TripeaksError(
                f"{place}, column {figure}_min: {spell_figure(figure, least)} is above "
                f"{figure}_max, {spell_figure(figure, most)}"
            )
    return targets
