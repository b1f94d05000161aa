"""Check the rows of a plan, and turn each into an `Order`: the specification of one level.

docs/internals/level-design.md explains how a level is then made from its order.
"""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from tripeaks_cli.decoding import Text
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.files import MAX_SMALL_FILE, PathLike
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.game.cards import CARD_NAMES, MAX_SPOTS, MAX_STOCK, UNKNOWN, WILD, spell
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
from tripeaks_cli.level_design import plan_columns
from tripeaks_cli.level_design.plan_columns import PLAN_TABLE
from tripeaks_cli.options import STRATEGIES, Numbering, Strategy
from tripeaks_cli.players.run import check_can_play
from tripeaks_cli.solver.engine import require_swept
from tripeaks_cli.store.batch import Fault, Origin
from tripeaks_cli.store.level import ABSENT, RATES, Extra, Level, Targets, spell_figure
from tripeaks_cli.store.pack import MAX_LEVELS, MAX_PACK_BYTES, check_room, is_pack, read_pack
from tripeaks_cli.store.stated_rules import stated_otherwise
from tripeaks_cli.tables.cells import slug, text_of
from tripeaks_cli.tables.read import name_of, opened, rows_of
from tripeaks_cli.tables.rows import Row
from tripeaks_cli.wording import as_word, counted, printable, quoted

if TYPE_CHECKING:
    import pandas as pd

_log = logging.getLogger(__name__)

Plan: TypeAlias = "PathLike | pd.DataFrame"


_WIN_RATE_TOLERANCE = 0.05  # how far a rate may lie above or below the value in a `win_rate` cell
_MOST_ERRORS = 10  # the most bad rows that are listed at once
# The parser for the cells of each column. Columns that are not listed are kept as text.
_READERS: dict[str, Callable[[str], Any]] = {
    "stock": partial(plan_columns.whole, least=0, most=MAX_STOCK),
    "decks": partial(plan_columns.whole, least=1, most=MAX_DECKS),
    "player": plan_columns.player,
    "deal": plan_columns.cards,
    "win_rate": plan_columns.rate,
    **{f"{name}_{end}": plan_columns.rate for name in RATES for end in ("min", "max")},
    "spare_min": partial(plan_columns.whole, least=0, most=MAX_STOCK),
    "spare_max": partial(plan_columns.whole, least=0, most=MAX_STOCK),
    "chain_max": partial(plan_columns.whole, least=1, most=MAX_SPOTS),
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
    read_as: str = ""  # how a deal that stops early was read, which only its author can check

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
    if not isinstance(content, str):
        with located(name):
            return _PlanReader(content, plan, options, player, Strategy.CROWD).rows()

    def game(definition: str, place: str) -> Variant:
        return options.choice.variant({"definition": definition}, place)

    chosen = None if player is None else plan_columns.player(player)
    if not (levels := read_pack(content, name, game)):
        raise TripeaksError(f"{name}: no levels found")
    return [_from_pack(level, chosen) for level in levels]


def _open(plan: Plan, options: BoardOptions) -> tuple[str, list[Row] | str]:
    """Return the input's name for messages, and its content.

    The content is rows of text if the input is a plan, and one text if it is a level pack.
    """
    if options.numbering or options.raw or options.order_flags:
        raise TripeaksError(
            "--numbering, --raw and the flags for the order of cards do not apply to levels: "
            "leave them out"
        )
    with opened(plan, PLAN_TABLE, options.encoding) as table:
        if isinstance(table, Text) and is_pack(table.start):
            return name_of(plan), table.read(MAX_PACK_BYTES)
        rows = []
        size = 0
        for row in islice(rows_of(table, PLAN_TABLE), MAX_LEVELS + 1):
            cells = {name: _cell_text(cell) for name, cell in row.cells.items()}
            size += sum(map(len, cells.values()))
            if size > MAX_SMALL_FILE:
                raise TripeaksError(f"a plan may hold {MAX_SMALL_FILE // 10**6} MB at most")
            rows.append(row._replace(cells=cells))
    return name_of(plan), rows


def _cell_text(cell: object) -> str:
    # pandas turns a column of whole numbers into floats if it has an empty cell.
    is_whole = isinstance(cell, float) and cell.is_integer()
    return text_of(cell).strip().removesuffix(".0" if is_whole else "")


def _from_pack(level: Level | Fault, player: Strategy | None) -> Order | BadRow:
    if isinstance(level, Fault):
        return BadRow(level.level or "", level.problem)
    if player is None:
        player = STRATEGIES.get(level.sampling.player or Strategy.CROWD.label)
    if player is None:
        return BadRow(level.name, f"unknown player {quoted(level.sampling.player)}", level.extra)
    return Order(level.name, level.variant, player, level.targets, level.extra, level.deal_line)


class _PlanReader:
    """Reads the rows of one plan. `default_player` is used if nothing else names a player."""

    def __init__(
        self,
        rows: list[Row],
        plan: Plan,
        options: BoardOptions,
        player: str | None,
        default_player: Strategy,
    ) -> None:
        self._rows = rows
        self._columns = list(dict.fromkeys(name for row in rows for name in row.cells))
        self._passed_on = [name for name in self._columns if name not in PLAN_TABLE.names]
        self._options = options
        # The paths of game files are relative to the plan.
        self._folder = os.path.dirname(plan) if isinstance(plan, str | os.PathLike) else ""
        self._has_player = player is not None
        self._player = default_player if player is None else plan_columns.player(player)
        self._place_by_name: dict[str, str] = {}  # where each name was used, such as "line 7"
        self._variant = cache(self._choose_variant)
        self._file = cache(self._read_game)
        for heading in self._passed_on:
            _check_is_not_misspelt(heading)

    def rows(self) -> list[Order | BadRow]:
        if not self._rows:
            raise TripeaksError("no levels found: a plan needs one row for each level")
        check_room(len(self._rows))
        rows = [self._row(row, count) for count, row in enumerate(self._rows, 1)]
        if self._passed_on:
            _log.info(
                "These columns set nothing, and are copied to the output as text: %s.",
                printable(", ".join(self._passed_on)),
            )
        self._note_lone_cells()
        if self._has_player and all(row.cells.get("player") for row in self._rows):
            _log.warning("The flag --player has no effect, because every row names its own player.")
        return rows

    def _note_lone_cells(self) -> None:
        """Warn of rows in which only the first cell is filled.

        Such a row is read as a level, but it may really be a subheading or a footnote. There is no
        warning if the first column is a setting, such as `game`, or if every row is like this.
        """
        first, *others = self._columns or [""]
        lone = [r for r in self._rows if r.cells.get(first) and not any(map(r.cells.get, others))]
        if first in ("level", *self._passed_on) and len(lone) < len(self._rows):
            for row in lone[:_MOST_ERRORS]:
                cell = quoted(row.cells[first])
                _log.warning(
                    "In %s, only the first cell (%s) is filled, so the row is read as a level "
                    "with no targets.",
                    row.place,
                    cell,
                )

    def _row(self, row: Row, count: int) -> Order | BadRow:
        name = row.cells.get("level") or str(count)
        extra = tuple((key, row.cells.get(key, "")) for key in self._passed_on)
        try:
            return self._order(row, name, extra)
        except TripeaksError as error:
            return BadRow(name, printable(error), extra)

    def _order(self, row: Row, name: str, extra: Extra) -> Order:
        """Check one row and return its order. An error names the column that is at fault."""
        if row.problem:
            raise TripeaksError(f"{row.place}: {row.problem}")
        if name in self._place_by_name:
            raise TripeaksError(
                f"{row.place}, column level: {quoted(name)} is already the name of "
                f"{self._place_by_name[name]}"
            )
        self._place_by_name[name] = row.place
        given: dict[str, Any] = {}
        for column, cell in row.cells.items():
            if column in PLAN_TABLE.names and column != "level" and cell:
                with located(f"{row.place}, column {column}"):
                    given[column] = _READERS.get(column, str)(cell)
        game = given.pop("game", None)
        stock = given.pop("stock", None)
        deal_line = given.pop("deal", None)
        player = given.pop("player", self._player)
        decks = given.pop("decks", 1)
        with located(f"{row.place}, column game"):
            # If the row gives a stock size, first try the game with a stock of 0. An error here is
            # then the fault of the `game` column, and not of the `stock` column.
            self._variant(game, None if stock is None else 0, decks)
        with located(f"{row.place}, column stock"):
            variant = self._variant(game, stock, decks)
        origin = Origin(variant, Numbering.IMPORTED, raw=True)
        if contradiction := stated_otherwise(dict(extra), origin, by_number=False):
            raise TripeaksError(f"{row.place}: {contradiction}")
        read_as = ""
        if deal_line is not None:
            read_as = _how_read(deal_line, variant)
            with located(f"{row.place}, column deal"):
                deal_line = _checked_deal(deal_line, variant)
        with located(f"{row.place}, column player"):
            check_can_play(player, variant)
        targets = _targets(given, variant, row.place)
        return Order(name, variant, player, targets, extra, deal_line, read_as)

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
        name = slug(game, "-")
        path = os.path.join(self._folder, game)
        is_file = os.path.isfile(path) and name not in BUILT_IN
        if not is_file and (named := named_game(name)):
            return named
        if "\0" in path or (os.path.exists(path) and not os.path.isfile(path)):
            raise TripeaksError(f"{quoted(path)} is not a game file")
        return game_file(path, self._options.encoding)


def _check_is_not_misspelt(heading: str) -> None:
    """Refuse an unknown column that is probably meant as a known one."""
    meant = plan_columns.meant_column(heading)
    if meant is None:
        return
    raise TripeaksError(
        f"unknown column {quoted(heading)}: did you mean {meant}? "
        "To copy the column to the output as text, give it a clearly different name"
    )


def _how_read(given: bytes, variant: Variant) -> str:
    """Describe a deal that stops after its tableau or its waste card, or else return "".

    One that stops after the waste card, but has lost a card, reads as a whole tableau.
    """
    if len(given) >= variant.deal_line_length or given[-1:] == bytes([UNKNOWN]):
        return ""
    last = spell(given[-1:])
    if len(given) == variant.layout.size:
        return f"a tableau that ends with {last}, and no waste card"
    return f"a tableau, and the waste card {last}"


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
    for card, copies in Counter(given).items():
        if card < WILD and copies > variant.deck.decks:
            raise TripeaksError(
                f"{CARD_NAMES[card]} appears {copies} times, but the game has only "
                f"{counted(variant.deck.decks, 'deck')}. If that is meant, give the number of "
                "decks in a column named decks"
            )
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


def readings(rows: Iterable[Order | BadRow]) -> Iterator[str]:
    """Yield a sentence for each level whose deal stops early, which says how it was read."""
    for row in rows:
        if isinstance(row, Order) and row.read_as:
            yield f"The deal of level {as_word(row.name)} was read as {row.read_as}."
