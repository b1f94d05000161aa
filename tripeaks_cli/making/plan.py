"""From the rows of a plan to checked orders, one for each level."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.files import PathLike
from tripeaks_cli.game.cards import MAX_SPOTS, MAX_STOCK
from tripeaks_cli.game.files import BUILT_IN
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.making import columns
from tripeaks_cli.making.sheet import Row, Sheet, frame_sheet, read_sheet
from tripeaks_cli.options import BoardOptions, Strategy
from tripeaks_cli.packs.level import ABSENT, RATES, Extra, Targets, spell_figure
from tripeaks_cli.packs.writing import check_room
from tripeaks_cli.quoting import printable
from tripeaks_cli.solver.engine import require_swept

if TYPE_CHECKING:
    import pandas as pd

_GIVE_OR_TAKE = 0.05  # around a `win_rate`
_MOST_ERRORS = 10  # that are listed at once
_READERS: dict[str, Callable[[str], Any]] = {
    "stock": partial(columns.whole, least=0, most=MAX_STOCK),
    "player": columns.player,
    "win_rate": columns.rate,
    **{f"{name}_{end}": columns.rate for name in RATES for end in ("min", "max")},
    "spare_min": partial(columns.whole, least=0, most=MAX_STOCK),
    "spare_max": partial(columns.whole, least=0, most=MAX_STOCK),
    "chain_max": partial(columns.whole, least=1, most=MAX_SPOTS),
}

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Order:
    name: str
    variant: Variant
    player: Strategy = Strategy.REFERENCE
    targets: Targets = Targets()  # noqa: RUF009 (it is frozen)
    extra: Extra = ()


def read_plan(plan: "PathLike | pd.DataFrame", options: BoardOptions) -> list[Order]:
    """`options` give the rules, and the game and stock of rows that name none."""
    if isinstance(plan, str | os.PathLike):
        path = os.fspath(plan)
        name, folder = "standard input" if path == "-" else path, os.path.dirname(path)
        sheet = read_sheet(path, name, options.encoding, columns.likeness)
    else:
        name, folder, sheet = "the plan", "", frame_sheet(plan)
    with located(name):
        return _Plan(sheet, folder, options).orders()


class _Plan:
    def __init__(self, sheet: Sheet, folder: str, options: BoardOptions) -> None:
        self._rows, self._folder, self._options = sheet.rows, folder, options
        self._headings = sheet.header.cells
        self._known: dict[str, int] = {}  # each column's index
        self._passed_on: dict[str, int] = {}
        self._places: dict[str, str] = {}  # of the levels so far, by name
        self._variant = cache(self._choose_variant)
        with located(sheet.header.place):
            self._sort_columns()

    def _sort_columns(self) -> None:
        for index, heading in enumerate(self._headings):
            known = columns.known_column(heading)
            if not known and (meant := columns.meant_column(heading)):
                raise TripeaksError(
                    f"unknown column {columns.shown(heading)}: did you mean {meant}? "
                    "To have it passed on, give it a name less like that"
                )
            kind = self._known if known else self._passed_on
            if heading and kind.setdefault(known or heading, index) != index:
                raise TripeaksError(f"the column {columns.shown(heading)} is there twice")

    def orders(self) -> list[Order]:
        if not self._rows:
            raise TripeaksError("no levels found: a plan has a row for each")
        check_room(len(self._rows))
        orders, errors = [], []
        for count, row in enumerate(self._rows, 1):
            try:
                orders.append(self._order(row, count))
            except TripeaksError as error:
                errors.append(printable(error))
        if errors:
            more = [f"and {len(errors) - _MOST_ERRORS:,} more rows"] * (len(errors) > _MOST_ERRORS)
            raise TripeaksError("\n".join(errors[:_MOST_ERRORS] + more))
        self._note_other_columns()
        self._note_lone_cells()
        return orders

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
                cell = columns.shown(row.cells[0])
                _log.warning(
                    "Taking %s, with only %s, for a level with no targets.", row.place, cell
                )

    def _order(self, row: Row, count: int) -> Order:
        width = len(self._headings)
        if beyond := next(filter(None, row.cells[width:]), None):
            raise TripeaksError(
                f"{row.place}: {columns.shown(beyond)} lies beyond the last column: "
                "a cell that holds a comma needs quotes"
            )
        cells = row.cells + [""] * (width - len(row.cells))
        given: dict[str, Any] = {}
        for column, index in self._known.items():
            if cells[index]:
                with located(f"{row.place}, column {column}"):
                    given[column] = _READERS.get(column, str)(cells[index])
        name = given.pop("level", str(count))
        if name in self._places:
            raise TripeaksError(
                f"{row.place}, column level: {columns.shown(name)} is already the name of "
                f"{self._places[name]}"
            )
        self._places[name] = row.place
        game, stock = given.pop("game", None), given.pop("stock", None)
        with located(f"{row.place}, column game"):
            self._variant(game, None if stock is None else 0)
        with located(f"{row.place}, column stock"):
            variant = self._variant(game, stock)
        player = given.pop("player", Strategy.REFERENCE)
        extra = tuple((heading, cells[index]) for heading, index in self._passed_on.items())
        return Order(name, variant, player, _targets(given, variant, row.place), extra)

    def _choose_variant(self, game: str | None, stock: int | None) -> Variant:
        options = self._options if stock is None else replace(self._options, stock=stock)
        if game is None:
            return options.choice.variant()
        if (name := columns.slug(game, "-")) in BUILT_IN:
            return replace(options, game=name).choice.variant()
        path = os.path.join(self._folder, game)
        if "\0" in path or (os.path.exists(path) and not os.path.isfile(path)):
            raise TripeaksError(f"{columns.shown(path)} is not a game file")
        return replace(options, game=path).choice.variant()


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
