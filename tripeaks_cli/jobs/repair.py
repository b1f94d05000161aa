"""Keep every good deal under its number, and give every other number a new deal.

There are two passes, because a replacement must differ from every deal that is kept, even one with
a higher number. The first pass judges the boards, and stores the good ones in a temporary file. The
numbers that need a new deal are its *holes*. The second pass fills the holes, and merges the two.
"""

import logging
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tripeaks_cli.boards.by_number import check_count, check_fits, rows_by_number
from tripeaks_cli.boards.excluded import open_with_rules_of
from tripeaks_cli.boards.given import Boards, arguments_in
from tripeaks_cli.boards.numbers import LAST_NUMBER, spell_range
from tripeaks_cli.boards.source import NumberedSource, Source, joined
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.files import PathLike
from tripeaks_cli.formats.write import as_text
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.computed import batch_size_for, complete
from tripeaks_cli.jobs.deal_sets import Digests, Screen, card_digests, rank_digests
from tripeaks_cli.jobs.outputs import format_of, usual_columns, write_text
from tripeaks_cli.jobs.runner import Runner, Workers
from tripeaks_cli.jobs.selection import Filter, Selection
from tripeaks_cli.options import Numbering
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import COLUMNS, CONSTANTS, DATE, NULL, PAR, PLACE
from tripeaks_cli.store.metadata import Metadata
from tripeaks_cli.store.own import Kinds, merged, objects
from tripeaks_cli.store.parquet import catalogue_file, check_storable, to_table
from tripeaks_cli.store.spool import Spool
from tripeaks_cli.wording import counted

_log = logging.getLogger(__name__)

REPLACED = "replaced"
REASONS = ("unsolvable", "undecided", "repeated", "rejected", "missing")
_SUFFIXES = (".parquet", ".csv", ".json", ".jsonl", ".ndjson")
_OUR_SPARES = range(1_000_000_001, LAST_NUMBER[Numbering.NATIVE] + 1)
_MOST_SPARES_IN_VAIN = 20_000  # Our own boards count as used up after this many in a row fail.
_MOST_MISSING_UNASKED = 100_000  # More suggest that the numbers are really seeds.


class Repaired(NamedTuple):
    output: str
    kept: int
    replaced: dict[str, int]  # the number of rows for each reason

    @property
    def boards(self) -> int:
        return self.kept + sum(self.replaced.values())

    def to_json(self) -> dict[str, Any]:
        return {"output": self.output, "boards": self.boards} | self._asdict()


def open_spares(boards: Boards, source: Source, options: BoardOptions) -> Source:
    """Open the boards of --from as boards of the source's game. By default they are our own."""
    origin = source.origin
    with located("--from"):
        parts = [open_with_rules_of(source, each, options) for each in arguments_in(boards)]
    if not parts:
        ours = replace(origin, numbering=Numbering.NATIVE, raw=False)
        return NumberedSource([_OUR_SPARES], ours)
    spares = joined(parts).with_own_columns().rereadable()
    if spares.origins.variants != [origin.variant]:
        raise TripeaksError(
            f"--from {spares.name} holds {spares.origins.games}, but {source.name} holds "
            f"{origin.variant}"
        )
    return spares


def repair(
    source: Source,
    output: PathLike,
    workers: Workers,
    chosen: Filter,
    *,
    spares: Source,
    required: range | None = None,
    force: bool = False,
) -> Repaired:
    if Path(output).suffix.lower() not in _SUFFIXES:
        raise TripeaksError(
            f"cannot write {output}: its name must end in .parquet, .csv, .json or .jsonl"
        )
    form = format_of(None, output, usual="csv")
    source = source.with_own_columns().rereadable()
    origin = source.origins.merged("repair", source.name)
    check_count(source, "repair")
    if required:
        check_fits(required, source)
    chosen.check_provable(source)
    brought = {name: kind for name, kind in spares.stored.own.items() if name not in (DATE, PAR)}
    own = {**merged([source.stored.own, brought]), PAR: int, REPLACED: str}
    names = [*usual_columns(source, chosen, form), *brought]
    names = [*dict.fromkeys(name for name in names if name != REPLACED), REPLACED]
    with workers.start() as runner:
        run = _Run(origin, names, replace(chosen, solvable=True), runner)
        rows = run.rows(source, spares, required)  # The work starts once the output is open.
        if form == "parquet":
            _write_catalogue(rows, output, names, own, force=force)
        else:
            write_text(as_text(form, origin, names, rows), output, force=force)
    return Repaired(os.fspath(output), run.kept, {name: run.reasons[name] for name in REASONS})


def _write_catalogue(
    rows: Iterator[Batch], output: PathLike, names: list[str], own: Kinds, *, force: bool
) -> None:
    with catalogue_file(output, names, own, force=force) as writer:
        ends = []
        for batch in rows:
            writer.write(to_table(batch, names, own))
            ends += batch.columns["number"][[0, -1]].tolist()
        settings = batch.origin.settings()
        writer.metadata = Metadata(boards=writer.rows, settings=settings)
        if writer.rows == ends[-1] - ends[0] + 1:
            writer.metadata = replace(writer.metadata, first=ends[0], last=ends[-1])


class _Run:
    """One repair. Its counts are final once all of `rows` has been read."""

    def __init__(self, origin: Origin, names: list[str], chosen: Filter, runner: Runner) -> None:
        self._origin, self._chosen, self._runner = origin, chosen, runner
        self._kept_boards: Spool[Batch] = Spool()
        self._computed = [n for n in names if n == PAR or n in COLUMNS.keys() - CONSTANTS]
        self._carried = [n for n in names if n != PAR and n not in COLUMNS]
        self._screen = Screen()
        self.kept = 0
        self.reasons: Counter[str] = Counter()

    def rows(self, source: Source, spares: Source, required: range | None) -> Iterator[Batch]:
        """Yield the repaired boards, in the order of their numbers."""
        numbers = np.concatenate([batch.columns["number"] for batch in source.batches(facts=False)])
        check_storable(numbers.max())
        missing = _missing(np.unique(numbers), required, source)
        size = batch_size_for(self._runner, source, [*self._computed, *self._chosen.columns])
        self._runner.track(source.total)
        if (numbers[1:] > numbers[:-1]).all():
            in_order = source.batches(size, facts=False)
        else:
            in_order = _sorted(source, self._runner).pieces(size)
        holes = [*self._judge(in_order), self._holes(missing, "missing")]
        all_holes = Batch.joined(holes)
        all_holes = all_holes.rows(np.argsort(all_holes.columns["number"]))
        self.reasons.update(all_holes.own[REPLACED])
        origin = self._origin.imported if len(all_holes) else self._origin
        for batch in _merged(self._kept_boards, self._filled(all_holes, spares)):
            yield replace(batch, origin=origin)

    def _judge(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """Store the good boards, and yield the holes."""
        used = self._screen.used
        task = partial(_proved, self._chosen, self._computed)
        for batch, good, digests in self._runner.map(task, batches):
            numbers, solvable = batch.columns["number"], batch.columns["solvable"]
            is_new = used.are_new(digests)
            used.add(digests[is_new])
            is_good = np.isin(numbers, good.columns["number"])
            kept = good.rows(is_new[is_good])
            self.kept += len(kept)
            self._kept_boards.append(self._as_written(kept))
            # A board gets the first of REASONS that applies to it.
            faults = [solvable == 0, solvable == NULL, ~is_new, ~is_good]
            first_fault = np.argmax(faults, axis=0)
            is_hole = np.any(faults, axis=0)
            reasons = objects(REASONS)[first_fault[is_hole]]
            yield self._holes(numbers[is_hole], reasons, objects(batch.cells(DATE))[is_hole])

    def _holes(self, numbers: Any, reasons: Any, dates: Any = None) -> Batch:
        """Return a batch with what a row keeps when its deal is replaced, and the reason."""
        cells = {REPLACED: reasons, DATE: dates}
        own = {name: np.full(len(numbers), values, object) for name, values in cells.items()}
        return Batch(self._origin, {"number": numbers.astype(np.int64)}, own=own)

    def _as_written(self, batch: Batch) -> Batch:
        """Return the batch with exactly the output's columns, so that it can join any other."""
        columns = {name: batch.columns[name] for name in self._computed}
        own = {name: objects(batch.cells(name)) for name in {*self._carried, DATE}}
        return Batch(self._origin, columns, own=own)

    def _filled(self, holes: Batch, spares: Source) -> Iterator[Batch]:
        """Yield a good board of `spares` for each hole, with the hole's number and date."""
        if not len(holes):
            return
        are_ours = spares.numbers is not None and spares.numbers.as_range == _OUR_SPARES
        chosen = replace(self._chosen, limit=len(holes))
        selection = Selection(spares, chosen, self._computed, self._runner, self._screen)
        filled, last_useful = 0, _OUR_SPARES.start
        for found in selection:
            batch = self._as_written(found)
            its_holes = holes.rows(slice(filled, filled + len(batch)))
            if found.origin.numbering is Numbering.NATIVE:  # Its redeals belong to its old number.
                batch.columns["redeals"] = np.zeros(len(batch), np.int64)
            yield replace(batch.with_columns(its_holes.columns), own=batch.own | its_holes.own)
            filled += len(batch)
            scanned = selection.last_scanned or 0
            last_useful = scanned if len(batch) else last_useful
            if are_ours and scanned - last_useful > _MOST_SPARES_IN_VAIN:
                raise TripeaksError(
                    f"{counted(len(holes) - filled, 'number')} still need a deal, but none of the "
                    f"last {scanned - last_useful:,} boards that were tried is both good and new. "
                    "Nothing was written. Ask for less, or give candidates with --from"
                )
        if filled < len(holes):
            raise _ran_out(spares, filled, len(holes))


def _proved(chosen: Filter, names: Collection[str], batch: Batch) -> tuple[Batch, Batch, Digests]:
    """Return a batch with its verdicts, its good boards with all columns, and its digests."""
    batch = complete(batch.without([PLACE]), ["solvable", "solution"])
    return batch, chosen.matching(batch, names), rank_digests(batch)


def _ran_out(spares: Source, found: int, needed: int) -> TripeaksError:
    total = spares.total or 0
    more = f"about {ceil((needed - found) * total / found):,}" if found else f"over {needed:,}"
    return TripeaksError(
        f"{needed:,} of the numbers need a new deal, but only {found:,} of the "
        f"{counted(total, 'candidate')} in {spares.name} are good and not in use. Nothing was "
        f"written. Give {more} more with --from"
    )


def _missing(present: np.ndarray, required: range | None, source: Source) -> np.ndarray:
    """Return the numbers that must exist, but are not among those present, which are in order."""
    first, last = int(present[0]), int(present[-1])
    if required is None and last - first - len(present) >= _MOST_MISSING_UNASKED + len(present):
        raise TripeaksError(
            f"the {len(present):,} numbers of {source.name} run from {first} to {last}, so most "
            "would be missing. If they are seeds, rename their column to seed. Otherwise give the "
            "numbers that must exist with --range"
        )
    required = required or range(first, last + 1)
    inside = present[(present >= required.start) & (present < required.stop)]
    if len(inside) < len(present):
        outside = counted(len(present) - len(inside), "board")
        _log.warning("The output also has %s outside --range %s.", outside, spell_range(required))
    missing = np.setdiff1d(np.arange(required.start, required.stop), inside, assume_unique=True)
    if len(missing) and DATE in source.stored.own:
        _log.warning("The rows for %s have no date.", counted(len(missing), "missing number"))
    return missing


def _sorted(source: Source, runner: Runner) -> Batch:
    """Return all the boards in memory, in the order of their numbers, and each number once."""
    batches, digests = [], []
    deal = partial(complete, wanted=())
    for batch in runner.map(deal, source.batches(batch_size_for(runner, source), facts=False)):
        columns = {name: batch.columns[name] for name in ("number", "redeals", "deal")}
        own = {name: objects(batch.cells(name)) for name in source.carried_columns}
        batches.append(Batch(source.origin.imported, columns, own=own))
        digests.append(card_digests(batch))
    boards = Batch.joined(batches)
    rows = rows_by_number(boards.columns["number"], np.concatenate(digests), source.name)
    if len(rows) < len(boards):
        doubled = counted(len(boards) - len(rows), "row")
        _log.warning("Left out %s with the same number and deal as an earlier one.", doubled)
    runner.track(len(rows))
    return boards.rows(rows)


def _merged(*streams: Iterable[Batch]) -> Iterator[Batch]:
    """Merge streams of batches whose numbers ascend into one such stream."""
    sources = [filter(len, stream) for stream in streams]
    heads = {source: head for source in sources if (head := next(source, None))}
    while heads:
        # No stream can later yield a number that is lower than this one.
        last = min(head.columns["number"][-1] for head in heads.values())
        ready = []
        for source, head in list(heads.items()):
            count = head.columns["number"].searchsorted(last, "right")
            ready.append(head.rows(slice(count)))
            if rest := head.rows(slice(count, None)) or next(source, None):
                heads[source] = rest
            else:
                del heads[source]
        batch = Batch.joined(ready)
        yield batch.rows(np.argsort(batch.columns["number"]))
