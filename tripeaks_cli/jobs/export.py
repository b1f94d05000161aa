"""Write selected boards in a format for other programs, or as a catalogue."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from tripeaks_cli.boards.seen import SeenBoards
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike, check_target, published
from tripeaks_cli.formats.json import MAX_DOCUMENT
from tripeaks_cli.formats.write import as_text, holds_game
from tripeaks_cli.game.choice import GAME_KEYS, GameChoice
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.selection import Filter, Selection, excluding
from tripeaks_cli.options import EXPORT_FORMATS, names_of
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import COLUMNS, CONSTANTS, DIFFICULTY
from tripeaks_cli.wording import command_line, quoted

_BY_SUFFIX = {
    **{f".{form}": form for form in EXPORT_FORMATS},
    ".ndjson": "jsonl",
    ".board": "pysol",
    ".txt": "line",
    "": "line",
}
_WITH_COLUMNS = ("csv", "json", "jsonl")  # the formats to which --columns applies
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
    rates: bool = True,
    force: bool = False,
) -> Exported:
    """Write the chosen boards to `output`, or to standard output if that is None."""
    form = _format(form, output)
    known = [*COLUMNS, *source.level_column]
    names = _columns(source, chosen, form, names_of("column", columns, known))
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
        selection = Selection(candidates, chosen, names, runner)
        if form == "parquet":
            _write_catalogue(source, selection, output or "", names, force=force)
        elif form == "pack":
            from tripeaks_cli.jobs.levels import pack_of

            _write_text(pack_of(selection, runner, rates=rates), output, force=force)
        else:
            has_number_cells = form == "csv" and "number" in names
            batches = _warning_of_long_numbers(selection) if has_number_cells else selection
            size = _write_text(as_text(form, source.origin, names, batches), output, force=force)
            if form == "json" and size > MAX_DOCUMENT:
                _log.warning(
                    "This JSON output is over 100 MB, so tripeaks cannot read it back. If you "
                    "need to read it back, use --format jsonl."
                )
    _warn_of_reading_back(selection.origins or [source.origin], form, names)
    if selection.provisional:
        _log.warning(
            "%s of the boards written are undecided, and would be replaced by other shuffles if "
            "they proved unsolvable. To leave them out, give --solvable.",
            f"{selection.provisional:,}",
        )
    return Exported(selection.matched, selection.last_scanned)


def _write_text(pieces: Iterator[str], output: PathLike | None, *, force: bool) -> int:
    """Write the pieces as UTF-8, and return the number of bytes written."""
    target = nullcontext(sys.stdout.buffer) if output is None else published(output, force=force)
    with target as stream:
        size = sum(stream.write(piece.encode()) for piece in pieces)
        stream.flush()
    return size


def _format(form: str | None, output: PathLike | None) -> str:
    """Return the format to write, which by default follows the suffix of the output."""
    suffix = Path(output).suffix.lower() if output else ""
    if form is None and suffix not in _BY_SUFFIX:
        raise TripeaksError(
            f"export does not know the format {suffix}: give --format, "
            "or end the name in .txt, .csv, .json, .jsonl or .parquet"
        )
    form = form or _BY_SUFFIX[suffix]
    if form not in EXPORT_FORMATS:
        raise TripeaksError(
            f"unknown format {quoted(form)}: choose from {', '.join(EXPORT_FORMATS)}"
        )
    if (form == "parquet" and not output) or (form != "parquet" and suffix == ".parquet"):
        raise TripeaksError(
            "to write a Parquet catalogue, give -o with a name that ends in .parquet. Such a name "
            "cannot be used with any other --format"
        )
    return form


def _columns(source: Source, chosen: Filter, form: str, columns: Sequence[str]) -> list[str]:
    """Return the columns to write: those that were asked for, or else the format's usual ones."""
    if columns and form not in _WITH_COLUMNS:
        raise TripeaksError(f"--columns applies to {', '.join(_WITH_COLUMNS)}, not to {form}")
    if columns:
        return list(columns)
    if form not in (*_WITH_COLUMNS, "parquet"):
        return ["deal"]
    more = [*source.stored.facts, *(DIFFICULTY if chosen.difficulty else ())]
    return (
        source.origins.column_names(more, with_definition=form == "parquet") + source.level_column
    )


def _check_holds(source: Source, form: str) -> None:
    """Raise an error if the format cannot hold the source's games."""
    if form == "parquet":
        source.origins.require_one("a catalogue", source.name)
    for variant in source.origins.variants:
        if not holds_game(form, variant):
            games = "Black Hole, All in a Row and Golf" if form == "pysol" else "Golf"
            raise TripeaksError(f"the {form} format holds {games} boards only, not {variant}")


def _warn_of_reading_back(written: Sequence[Origin], form: str, names: Sequence[str]) -> None:
    """Warn if tripeaks would need flags to read the output, or could not read it."""
    if form == "pack":
        return
    if "deal" not in names:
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


def _warning_of_long_numbers(selection: Selection) -> Iterator[Batch]:
    """Yield the selection's batches, and warn once if Excel would round a board number."""
    warned = False
    for batch in selection:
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
    seen = SeenBoards(source)
    with catalogue_file(output, names, force=force) as writer:
        for batch in seen.distinct(iter(selection)):
            writer.write(to_table(batch, names))
        if not selection.matched:
            raise TripeaksError(f"no board of {source.name} matched, so {output} was not written")
        writer.metadata = whole = seen.metadata({})
        if selection.chosen.picks:
            writer.metadata = replace(
                whole, first=None, last=None, boards=writer.rows, selection=True
            )
