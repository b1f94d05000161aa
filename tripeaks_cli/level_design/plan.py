"""From the rows of a plan to checked orders, one for each level."""

import difflib
import logging
import os
import re
import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, fields, replace
from datetime import datetime, time
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from tripeaks_cli.decoding import decode
from tripeaks_cli.errors import TripeaksError, file_errors, located
from tripeaks_cli.files import MAX_SMALL_FILE, PathLike, check_size
from tripeaks_cli.game.cards import MAX_SPOTS, MAX_STOCK
from tripeaks_cli.game.gamefile import BUILT_IN, GameFile, game_file
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import STRATEGIES, BoardOptions, Strategy
from tripeaks_cli.solver.engine import require_swept
from tripeaks_cli.spreadsheets import (
    HEADER_WITHIN,
    as_header,
    decimal_in,
    plain,
    read_rows,
    whole_number_in,
)
from tripeaks_cli.store.level import ABSENT, RATES, Extra, Targets, spell_figure
from tripeaks_cli.store.pack import check_room
from tripeaks_cli.wording import printable, quoted

if TYPE_CHECKING:
    import pandas as pd

_log = logging.getLogger(__name__)


# --- The sheet: text cells under a header


class SheetRow(NamedTuple):
    place: str  # such as "row 7"
    cells: list[str]


class Sheet(NamedTuple):
    header: SheetRow
    rows: list[SheetRow]  # none is empty


def read_sheet(path: str, name: str, encoding: str | None) -> Sheet:
    if path == "-" and sys.stdin is None:
        raise TripeaksError("standard input is closed")
    with (
        file_errors("read", name),
        nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as stream,
    ):
        encoded = stream.read(MAX_SMALL_FILE + 1)
    check_size(encoded, name)
    with located(name):
        text = decode(encoded, name, encoding)
        if "\0" in text:
            raise TripeaksError("this is a binary file: save the plan as CSV")
        # A pasted table may keep its Markdown fence.
        lines = [re.sub(r"^```\w*$", "", line) for line in re.split(r"\r\n?|\n", text)]
        header_line, delimiter = _find_header(lines)
        header, *rows = (
            SheetRow(f"row {count}", [cell.strip().strip("\ufeff\u200b") for cell in cells])
            for count, (line, cells) in enumerate(read_rows(enumerate(lines, 1), delimiter), 1)
            if line >= header_line
        )
    return Sheet(header, [row for row in rows if any(row.cells)])


def _find_header(lines: list[str]) -> tuple[int, str]:
    """The line whose cells are most like the names of columns, and its delimiter."""
    tried = [as_header(line, likeness) for line in lines[:HEADER_WITHIN]]
    best = max(tried, key=lambda header: header.likeness)
    if not best.likeness:
        raise TripeaksError(
            "no header found: a plan is a CSV file with a row of column names, "
            "such as level,game,stock,win_rate"
        )
    return tried.index(best) + 1, best.delimiter


def frame_sheet(frame: "pd.DataFrame") -> Sheet:
    """Each value as the text that a CSV file would hold, so that both give the same levels."""
    places = [f"index {label}" for label in frame.index]
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = [
        ["" if absent else _text(value) for value, absent in zip(c.array, c.isna(), strict=True)]
        for _, c in frame.items()
    ]
    rows = [SheetRow(place, cells) for place, *cells in zip(places, *columns, strict=True)]
    header = SheetRow("the columns", [str(name).strip() for name in frame.columns])
    return Sheet(header, [row for row in rows if any(row.cells)])


def _text(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    text = str(value).strip()
    # One empty cell turns a column of whole numbers into floats.
    return text if isinstance(value, str) else re.sub(r"^(\d+)\.0$", r"\1", text)


# --- The columns, and what their cells may hold


KNOWN = ("level", "game", "stock", "player", "win_rate", *(f.name for f in fields(Targets)))
_BY_LETTERS = {name.replace("_", ""): name for name in KNOWN}
# Names that look unlike any column, but that nobody means to have passed on.
_MEANT = {
    "nearmiss": "near_miss_min or near_miss_max",
    "nearmisses": "near_miss_min or near_miss_max",
    "spare": "spare_min or spare_max",
    "chain": "chain_max",
    "chainmin": "chain_max, as a chain has only an upper limit",
    "stocksize": "stock",
    "stockmin": "stock",
    "stockmax": "stock",
    "strategy": "player",
    "win": "win_rate",
    "winpercent": "win_rate",
    "winratepercent": "win_rate",
    "targetwinrate": "win_rate",
    "winratetarget": "win_rate",
}


def slug(text: str, joint: str) -> str:
    """A name in any letter case, with spaces, hyphens or underscores, as we spell it."""
    return re.sub(r"[\s_-]+", joint, plain(text))


def known_column(heading: str) -> str | None:
    return name if (name := slug(heading, "_")) in KNOWN else None


def meant_column(heading: str) -> str | None:
    """The column that a heading nearly is."""
    letters = re.sub(r"[\W_]", "", slug(heading, ""))
    if letters in _MEANT:
        return _MEANT[letters]
    # The same letters in another order: `min_win_rate`, or a slip of the fingers.
    same = [known for known in _BY_LETTERS if sorted(known) == sorted(letters)]
    near = same or difflib.get_close_matches(letters, _BY_LETTERS, 1, 0.8)
    return _BY_LETTERS[near[0]] if near else None


def likeness(heading: str) -> int:
    """How much a cell looks like the name of a column."""
    return 2 if known_column(heading) else int(meant_column(heading) is not None)


def rate(cell: str) -> float:
    is_percentage = plain(cell).endswith("%")
    if (value := decimal_in(plain(cell).removesuffix("%"))) is not None:
        if (share := round(value / 100 if is_percentage else value, 6)) <= 1:
            return share
        if value <= 100:
            raise TripeaksError(f"{quoted(cell)} is over 1: write {value:g}% or {value / 100:g}")
    raise TripeaksError(
        f"{quoted(cell)} is not a rate: give one value from 0 to 1, such as 0.6, or 60%"
    )


def whole(cell: str, least: int, most: int) -> int:
    value = whole_number_in(cell, "it")
    if value is None or not least <= value <= most:
        raise TripeaksError(f"{quoted(cell)} is not a whole number from {least} to {most}")
    return value


def player(cell: str) -> Strategy:
    if (name := slug(cell, "-")) not in STRATEGIES:
        raise TripeaksError(f"unknown player {quoted(cell)}: choose from {', '.join(STRATEGIES)}")
    return STRATEGIES[name]


# --- The rows


_GIVE_OR_TAKE = 0.05  # around a `win_rate`
_MOST_ERRORS = 10  # that are listed at once
_READERS: dict[str, Callable[[str], Any]] = {
    "stock": partial(whole, least=0, most=MAX_STOCK),
    "player": player,
    "win_rate": rate,
    **{f"{name}_{end}": rate for name in RATES for end in ("min", "max")},
    "spare_min": partial(whole, least=0, most=MAX_STOCK),
    "spare_max": partial(whole, least=0, most=MAX_STOCK),
    "chain_max": partial(whole, least=1, most=MAX_SPOTS),
}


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
        sheet = read_sheet(path, name, options.encoding)
    else:
        name, folder, sheet = "the plan", "", frame_sheet(plan)
    with located(name):
        return _PlanReader(sheet, folder, options).orders()


class _PlanReader:
    def __init__(self, sheet: Sheet, folder: str, options: BoardOptions) -> None:
        self._rows, self._folder, self._options = sheet.rows, folder, options
        self._headings = sheet.header.cells
        self._known: dict[str, int] = {}  # each column's index
        self._passed_on: dict[str, int] = {}
        self._places: dict[str, str] = {}  # of the levels so far, by name
        self._variant, self._file = cache(self._choose_variant), cache(self._read_game)
        with located(sheet.header.place):
            self._sort_columns()

    def _sort_columns(self) -> None:
        for index, heading in enumerate(self._headings):
            known = known_column(heading)
            if not known and (meant := meant_column(heading)):
                raise TripeaksError(
                    f"unknown column {quoted(heading)}: did you mean {meant}? "
                    "To have it passed on, give it a name less like that"
                )
            kind = self._known if known else self._passed_on
            if heading and kind.setdefault(known or heading, index) != index:
                raise TripeaksError(f"the column {quoted(heading)} is there twice")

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
                cell = quoted(row.cells[0])
                _log.warning(
                    "Taking %s, with only %s, for a level with no targets.", row.place, cell
                )

    def _order(self, row: SheetRow, count: int) -> Order:
        width = len(self._headings)
        if beyond := next(filter(None, row.cells[width:]), None):
            raise TripeaksError(
                f"{row.place}: {quoted(beyond)} lies beyond the last column: "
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
                f"{row.place}, column level: {quoted(name)} is already the name of "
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
        stock = self._options.stock if stock is None else stock
        return replace(self._options, game=self._file(game), stock=stock).choice.variant()

    def _read_game(self, game: str | None) -> GameFile | None:
        if game is None:
            return self._options.choice.file
        if (name := slug(game, "-")) in BUILT_IN:
            return game_file(name)
        path = os.path.join(self._folder, game)
        if "\0" in path or (os.path.exists(path) and not os.path.isfile(path)):
            raise TripeaksError(f"{quoted(path)} is not a game file")
        return game_file(path, self._options.encoding)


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
