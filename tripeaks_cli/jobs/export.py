"""Write selected boards in a format for other programs, as a catalogue or as a page."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tripeaks_cli.boards.dates import dates_of, has_dates
from tripeaks_cli.boards.seen import SeenBoards
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike, check_target
from tripeaks_cli.formats.write import as_text, holds_game
from tripeaks_cli.game.choice import GAME_KEYS, GameChoice
from tripeaks_cli.jobs.daily import Calendar, WeekSelection
from tripeaks_cli.jobs.deal_sets import Screen, excluding
from tripeaks_cli.jobs.outputs import format_of, usual_columns, write_text
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.selection import Filter, Selection
from tripeaks_cli.options import names_of
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import COLUMNS, CONSTANTS, DATE, PAR
from tripeaks_cli.tables.cells import slug
from tripeaks_cli.tables.json import MAX_DOCUMENT
from tripeaks_cli.web.page import PAGE_COLUMNS, check_page_room, page_text
from tripeaks_cli.wording import as_word, command_line, listed

_WITH_COLUMNS = ("csv", "json", "jsonl")  # the formats to which --columns applies
_WITH_DATES = (*_WITH_COLUMNS, "pack", "html")  # the formats to which --daily applies
_FIRST_SCIENTIFIC = 10**11  # Excel shows 123456789012 as 1.23457E+11

_log = logging.getLogger(__name__)


class Exported(NamedTuple):
    boards: int
    last_scanned: int | None

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def export(
    source: Source,
    output: PathLike | None,
    workers: Workers,
    chosen: Filter,
    *,
    form: str | None = None,
    columns: str | Iterable[str] = (),
    excluded: Sequence[Source] = (),
    calendar: Calendar | None = None,
    rates: bool = True,
    force: bool = False,
) -> Exported:
    """Write the chosen boards to `output`, or to standard output if that is None."""
    form = format_of(form, output, usual="csv" if calendar else "line")
    if calendar and form not in _WITH_DATES:
        raise TripeaksError(f"--daily applies to {', '.join(_WITH_DATES)}, not to {form}")
    if form in (*_WITH_DATES, "parquet"):
        source = source.with_own_columns()
    elif source.stored.own:
        left_out = listed(list(map(as_word, source.stored.own)))
        _log.warning("The %s format has no columns, so it leaves out %s.", form, left_out)
    names = _columns(source, chosen, form, columns, daily=calendar is not None)
    computed = [name for name in names if name in COLUMNS or (name == PAR and form != "parquet")]
    if form == "html":
        source = source.rereadable()
        # How many boards a filter keeps is known only after they have been examined.
        if chosen.asked or not (chosen.picks or excluded):
            check_page_room(min(filter(None, [source.total, chosen.asked]), default=0))
    if not rates and form != "pack":
        raise TripeaksError(f"--no-rates applies to --format pack, not to {form}")
    if not rates and source.level_column:
        _log.warning(
            "The flag --no-rates has no effect on levels that come from a level pack, because "
            "they are copied unchanged."
        )
    _check_holds(source, form)
    if chosen.solvable is False and all(origin.redeals_unsolvable for origin in source.origins):
        raise TripeaksError(
            "numbered boards are all solvable, so --unsolvable would match none. Add --raw to use "
            "their first shuffles"
        )
    with workers.start() as runner:
        if output is not None:
            check_target(output, force=force)  # fail before `excluding`, which can be slow
        candidates = source
        if excluded:
            candidates, deals = excluding(source, excluded, runner)
            chosen = replace(chosen, without=deals)
        selection: Selection
        if calendar and calendar.week:
            selection = WeekSelection(candidates, chosen, computed, runner, calendar)
        else:
            selection = Selection(candidates, chosen, computed, runner, calendar and Screen())
        batches = calendar.dated(selection) if calendar else iter(selection)
        if form == "parquet":
            _write_catalogue(source, selection, output or "", names, force=force)
        elif form == "pack":
            from tripeaks_cli.jobs.levels import pack_of

            dates = map(str, calendar.days()) if calendar else None
            write_text(pack_of(batches, runner, rates=rates, names=dates), output, force=force)
        elif form == "html":
            page = _page(source, batches, dated=calendar is not None or has_dates(source))
            write_text(page, output, force=force)
        else:
            if form == "csv" and "number" in names:
                batches = _warning_of_long_numbers(batches)
            size = write_text(as_text(form, source.origin, names, batches), output, force=force)
            if form == "json" and size > MAX_DOCUMENT:
                _log.warning(
                    "This JSON output is over 100 MB, so tripeaks cannot read it back. If you "
                    "need to read it back, use --format jsonl."
                )
    _warn_of_reading_back(selection.origins or [source.origin], form, names)
    if selection.screen and selection.screen.skipped:
        _log.warning("%s", selection.screen.skipped)
    if selection.provisional:
        _log.warning(
            "%s of the boards written are undecided, and would be replaced by other shuffles if "
            "they proved unsolvable. To leave them out, give --solvable.",
            f"{selection.provisional:,}",
        )
    return Exported(selection.matched, selection.last_scanned)


def _page(source: Source, batches: Iterator[Batch], *, dated: bool) -> Iterator[str]:
    """Yield the text of a playable page, and warn of any of its boards that cannot be won."""
    kept = []
    count = 0
    unsolvable: list[str] = []
    for batch in filter(len, batches):
        count += len(batch)
        check_page_room(count)
        kept.append(batch)
        unsolvable += map(batch.name_of, np.flatnonzero(batch.columns["solvable"] == 0).tolist())
    if not kept:
        raise TripeaksError(f"no board of {source.name} matched, so there is no page to write")
    yield page_text(kept, dates_of(kept, source.name) if dated else [])
    if unsolvable:
        _log.warning(
            "%s of the page's boards cannot be won: %s. To leave such boards out, give --solvable.",
            f"{len(unsolvable):,}",
            listed(unsolvable),
        )


def _columns(
    source: Source, chosen: Filter, form: str, asked: str | Iterable[str], *, daily: bool
) -> list[str]:
    """Return the columns to write: those that were asked for, or else the format's usual ones."""
    carried = source.carried_columns
    columns = _asked_columns(asked, list(dict.fromkeys([*COLUMNS, PAR, DATE, *carried])))
    if columns and form not in _WITH_COLUMNS:
        raise TripeaksError(f"--columns applies to {', '.join(_WITH_COLUMNS)}, not to {form}")
    if DATE in columns and DATE not in carried and not daily:
        raise TripeaksError(f"{source.name} has no date column: give --daily to make one")
    if form == "html":
        return list(PAGE_COLUMNS)
    if form not in (*_WITH_COLUMNS, "parquet"):
        return ["deal"]
    if columns:
        return list(dict.fromkeys([DATE, *columns])) if daily else columns
    return usual_columns(source, chosen, form, daily=daily)


def _asked_columns(asked: str | Iterable[str], known: list[str]) -> list[str]:
    """Return the columns that --columns names. A user's own column may have spaces in its name."""
    by_slug = {slug(name): name for name in reversed(known)}
    columns = []
    for text in asked.split(",") if isinstance(asked, str) else asked:
        if text in known or slug(text) in by_slug:
            columns.append(text if text in known else by_slug[slug(text)])
        else:
            columns += names_of("column", text, known)
    return list(dict.fromkeys(columns))


def _check_holds(source: Source, form: str) -> None:
    """Raise an error if the format cannot hold the source's games."""
    if form == "parquet":
        source.origins.merged("a catalogue", source.name)
    for variant in source.origins.variants:
        if not holds_game(form, variant):
            games = "Black Hole, All in a Row and Golf" if form == "pysol" else "Golf"
            raise TripeaksError(f"the {form} format holds {games} boards only, not {variant}")


def _warn_of_reading_back(written: Sequence[Origin], form: str, names: list[str]) -> None:
    """Warn if tripeaks would need flags to read the output, or could not read it."""
    if form in ("pack", "html"):
        return
    is_number_list = names == ["number"] and all(each.redeals_unsolvable for each in written)
    if "deal" not in names and not is_number_list:
        _log.warning("This %s output has no deal column, so tripeaks cannot read it back.", form)
        return
    origin = written[0]
    variant = origin.variant
    if any(other.variant != variant for other in written):
        _log.warning("This %s output mixes games, so tripeaks cannot read it back.", form)
        return
    for name in CONSTANTS:
        if name in names and len({other.constants[name] for other in written}) > 1:
            _log.warning(
                "These boards have different values in the %s column, so tripeaks cannot read "
                "them back.",
                name,
            )
            return
    if form == "line":
        names = origin.usual_constants(with_definition=False)
    elif form not in (*_WITH_COLUMNS, "parquet"):
        names = ["game"]  # in these formats, the shape of the board shows the game
    kept = {name: origin.constants[name] for name in GAME_KEYS if name in names}
    with suppress(TripeaksError):
        if GameChoice().variant(kept) == variant:
            return
    flags = "--game and its game file" if variant.flags is None else command_line(variant.flags)
    _log.warning("This %s output does not record the rules: read it back with %s.", form, flags)


def _warning_of_long_numbers(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Yield the batches, and warn once if Excel would round a board number."""
    warned = False
    for batch in batches:
        if not warned and batch.columns["number"].max(initial=0) >= _FIRST_SCIENTIFIC:
            warned = True
            _log.warning(
                "Excel shows numbers of 12 digits or more in scientific form, and saves them "
                "rounded: import the number column as text."
            )
        yield batch


def _write_catalogue(
    source: Source, selection: Selection, output: PathLike, names: Sequence[str], *, force: bool
) -> None:
    from tripeaks_cli.store.parquet import catalogue_file, check_storable, to_table

    check_storable(source.metadata.last or 0)
    origin = source.origins.merged("a catalogue", source.name)
    seen = SeenBoards(source)
    with catalogue_file(output, names, source.stored.own, force=force) as writer:
        for batch in seen.distinct(iter(selection)):
            writer.write(to_table(replace(batch, origin=origin), names, source.stored.own))
        if not selection.matched:
            raise TripeaksError(f"no board of {source.name} matched, so {output} was not written")
        writer.metadata = whole = seen.metadata(origin.settings())
        if selection.chosen.picks:
            writer.metadata = replace(
                whole, first=None, last=None, boards=writer.rows, selection=True
            )
