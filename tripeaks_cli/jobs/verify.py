"""Check boards, trusting nothing that is stored with them."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.dealing import shuffles_of
from tripeaks_cli.boards.numbers import LAST_NUMBER
from tripeaks_cli.boards.seen import NumberSet
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.notation import after
from tripeaks_cli.jobs.computed import batch_size_for, complete
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.options import Numbering
from tripeaks_cli.solver.interface import Detail, Starts
from tripeaks_cli.solver.referee import Stop, cleared, replay
from tripeaks_cli.store.batch import Batch, Fault, Origin, column_of, impossible_facts
from tripeaks_cli.store.columns import DIFFICULTY, FACTS, NULL, VERDICT
from tripeaks_cli.store.level import Level
from tripeaks_cli.wording import as_word, printable

_log = logging.getLogger(__name__)


# --- Stored lines of play


Problem = tuple[int, str]  # a row, and what is wrong with it


def _lines(batch: Batch, truth: Batch) -> list[str]:
    lines = (batch if "solution" in batch.columns else truth).columns["solution"]
    return [line or "" for line in lines.tolist()]


def settle_by_lines(batch: Batch, truth: Batch) -> None:
    """Add to `truth` what a search need not find again: a stored win, and its fewest draws."""
    origin, proved = batch.origin, truth.columns
    won = cleared(replay(origin.variant, proved["deal"], _lines(batch, truth)))
    proved["solvable"][won], proved["min_left"][won] = 1, 0
    claimed = batch.columns.get("min_draws", proved["min_draws"]) != NULL
    if len(rows := np.flatnonzero(claimed & won & (proved["min_draws"] == NULL))):
        starts = Starts.openings(origin.variant, proved["deal"][rows])
        proved["min_draws"][rows] = origin.solver.solve(starts, Detail.FEWEST_DRAWS).min_draws


def wrong_lines(batch: Batch, truth: Batch) -> Iterator[Problem]:
    lines = _lines(batch, truth)
    min_left, min_draws = truth.columns["min_left"], truth.columns["min_draws"]
    if batch.origin.may_be_undecided and "solution" in batch.columns:
        # A line is only held to be the quickest where its row says so.
        min_draws = np.where(batch.columns.get("min_draws", NULL) == NULL, NULL, min_draws)
    ends = replay(batch.origin.variant, truth.columns["deal"], lines)
    sound = (ends["stop"] == Stop.END_OF_LINE) & (ends["cards_left"] == min_left)
    sound &= (ends["draws"] == min_draws) | (min_draws == NULL)
    # The plain rules read any spelling, and say what is wrong.
    rows = np.flatnonzero(~sound | (min_left == NULL))
    for row, known in zip(rows.tolist(), truth.rows(rows).observations(), strict=True):
        try:
            end = after(known.position, lines[row])
        except IllegalMoveError as error:
            yield row, f"the solution is illegal at {error}"
            continue
        if min_left[row] not in (NULL, end.cards_left):
            yield row, f"the solution leaves {end.cards_left} on the tableau, not {min_left[row]}"
        elif min_draws[row] not in (NULL, end.draws):
            yield row, f"the solution takes {end.draws} draws, not the fewest, {min_draws[row]}"


# --- The faults of one batch: all that is stored is worked out again


_FIRST_GRADER = 1


def other_graders(batch: Batch) -> NDArray[np.bool_]:
    """The rows whose grades come from a method that this release cannot repeat."""
    if not batch.columns.keys() & set(DIFFICULTY):
        return np.zeros(len(batch), bool)
    # Imported late, as reading the players' sources slows the start of commands that need none.
    from tripeaks_cli.analysis.difficulty import GRADER

    graders = batch.columns.get("grader", np.full(len(batch), _FIRST_GRADER))
    return np.asarray(graders != GRADER)


def find_faults(batch: Batch, *, allow_unsolvable: bool, maybe_raw: bool) -> list[Fault]:
    """With `maybe_raw`, a number's first shuffle is as good as its first solvable one."""
    if batch.levels:
        from tripeaks_cli.level_design.measure import level_faults

        return level_faults(batch, allow_unsolvable=allow_unsolvable)
    faults: list[Fault] = []
    if last := LAST_NUMBER.get(batch.origin.numbering):
        column = batch.columns["number"]
        exists = (column >= 1) & (column <= last)
        faults += [Fault(number, "no board has this number") for number in column[~exists].tolist()]
        batch = batch.rows(exists)
        if batch.origin.numbering is Numbering.NATIVE:
            batch.columns["number"] = batch.columns["number"].astype(np.int64)
    unrepeatable = other_graders(batch)
    skipped = {"solution", *(DIFFICULTY if unrepeatable.all() else ())}
    stored = [name for name in ("redeals", *FACTS) if name in batch.columns.keys() - skipped]
    truth, misdealt = _prove(batch, {*VERDICT, *stored} | ({"solution"} - batch.columns.keys()))
    if batch.origin.may_be_undecided:
        settle_by_lines(batch, truth)

    found = [
        (row, _wrong_deal(batch.rows(slice(row, row + 1)), deal))
        for row, deal in misdealt.items()
        if not (maybe_raw and _is_first_shuffle(batch.rows(slice(row, row + 1))))
    ]
    for name in stored:
        wrong = _wrong_values(name, batch, truth)
        found += [
            (row, why) for row, why in wrong if not (name in DIFFICULTY and unrepeatable[row])
        ]
    found += wrong_lines(batch, truth)
    # Whatever the other commands refuse is a fault, even where nothing could be worked out again.
    named = {row for row, _ in found}
    found += [(row, why) for row, why in impossible_facts(batch).items() if row not in named]
    found += _not_solvable(batch, truth, allow_unsolvable=allow_unsolvable)
    found.sort(key=lambda fault: fault[0])
    numbers = batch.values("number")
    return faults + [Fault(numbers[row], printable(problem)) for row, problem in found]


def _is_first_shuffle(board: Batch) -> bool:
    first = shuffles_of(board.origin, board.columns["number"])
    return np.array_equal(first, board.columns["deal"])


def _wrong_values(name: str, batch: Batch, truth: Batch) -> Iterator[Problem]:
    stored, true = batch.columns[name], truth.columns[name]
    # A tolerance, as other tools may keep rates in single precision.
    wrong = ~np.isclose(stored, true, 1e-6, 0) if true.dtype.kind == "f" else stored != true
    searched = batch.origin.may_be_undecided and name in VERDICT
    if searched:
        wrong &= stored != NULL  # to leave something unproved claims nothing
    rows = np.flatnonzero(wrong)
    values = (some.rows(rows).values(name) for some in (batch, truth))
    for row, has, should in zip(rows.tolist(), *values, strict=True):
        why = "this effort does not prove it" if searched and should is None else ""
        shown = as_word(has)
        yield row, f"{name} is {shown}, but {why or f'should be {as_word(should)}'}"


def _not_solvable(batch: Batch, truth: Batch, *, allow_unsolvable: bool) -> Iterator[Problem]:
    solvable = truth.columns["solvable"]
    undecided = (solvable == NULL) | (batch.columns.get("solvable", solvable) == NULL)
    if batch.origin.may_be_undecided:
        for row in np.flatnonzero(undecided).tolist():
            yield row, f"undecided: there is no win and no proof (effort {batch.origin.effort})"
    for row in [] if allow_unsolvable else np.flatnonzero(solvable == 0).tolist():
        left = truth.columns["min_left"][row]
        why = "every line loses" if left == NULL else f"the best line leaves {left} on the tableau"
        yield row, f"unsolvable: {why}"


def _prove(batch: Batch, wanted: set[str]) -> tuple[Batch, dict[int, str]]:
    """The true facts of the stored deals; and, by row, the right deal where that one is wrong."""
    if batch.origin.numbering is Numbering.IMPORTED:
        return complete(batch.without([*FACTS, "redeals"]), wanted), {}
    # Dealing the number afresh also proves that every shuffle thrown away was unsolvable.
    truth = complete(batch.without([*FACTS, "redeals", "deal"]), wanted)
    stored_deals = batch.columns.get("deal", truth.columns["deal"])
    rows = np.flatnonzero((stored_deals != truth.columns["deal"]).any(axis=1))
    misdealt = dict(zip(rows.tolist(), truth.rows(rows).values("deal"), strict=True))
    if misdealt:
        as_stored = complete(batch.rows(rows).without(FACTS), {*wanted, *truth.columns})
        for name in truth.columns.keys() - {"redeals"}:
            truth.columns[name] = truth.columns[name].copy()
            truth.columns[name][rows] = as_stored.columns[name]
    return truth, misdealt


def _wrong_deal(board: Batch, right: str) -> str:
    pairs = zip(board.values("deal")[0].split(), right.split(), strict=True)
    place, (has, wanted) = next((i, pair) for i, pair in enumerate(pairs, 1) if pair[0] != pair[1])
    return f"the deal is not this number's: card {place} is {has}, but should be {wanted}"


# --- The whole source: its parts, its numbering, and which boards are there


def verify(
    source: Source,
    workers: Workers,
    report: Callable[[Fault], None],
    *,
    allow_unsolvable: bool = False,
    subset: bool = False,
) -> int:
    """Report each fault as it is found, and return the number of boards."""
    boards = 0
    for part in source.parts:
        its_report = report if part is source else partial(_report_in, part.name, report)
        boards += _verify_part(part, workers, its_report, allow_unsolvable, subset)
    return boards


def _report_in(name: str, report: Callable[[Fault], None], fault: Fault) -> None:
    report(Fault(fault.number, f"{fault.problem} (in {name})"))


def _verify_part(
    source: Source,
    workers: Workers,
    report: Callable[[Fault], None],
    allow_unsolvable: bool,
    subset: bool,
) -> int:
    origin, maybe_raw = _claimed_origin(source)
    untied = _warn_if_untied(source, origin)
    roll = _RollCall(source, report)
    for problem in filter(None, (*source.stored.misfits, source.stored.mislabelled)):
        report(Fault(None, problem))
    ungraded, levels = 0, list[Level]()

    def readable(size: int) -> Iterator[Batch]:
        nonlocal ungraded
        for chunk in source.as_stored():
            roll.call(chunk)
            dealt_by = origin if chunk.origin == source.origin else chunk.origin
            chunk = replace(chunk, origin=dealt_by).without(["redeals"] if untied else [])
            ungraded += int(other_graders(chunk).sum())
            levels.extend(chunk.levels)
            yield from chunk.pieces(size)

    check = partial(find_faults, allow_unsolvable=allow_unsolvable, maybe_raw=maybe_raw)
    with workers.start() as runner:
        batches = readable(batch_size_for(runner, source, source.stored.columns))
        runner.track(source.total)
        for faults in runner.map(check, batches):
            for fault in faults:
                report(fault)

    if ungraded:
        _log.warning(
            "%s has grades from another grader version than this release's, which went unchecked "
            "(%s of its rows).",
            source.name,
            f"{ungraded:,}",
        )
    if levels:
        from tripeaks_cli.level_design.measure import warn_of_levels

        warn_of_levels(source.name, levels)
    roll.finish(subset=subset)
    return roll.boards


def _claimed_origin(source: Source) -> tuple[Origin, bool]:
    """What the boards must be dealt by, and whether they leave it open if they are raw.

    Other commands take boards without `redeals` as imported, but their numbers still make a claim.
    """
    origin, stored = source.origin, source.stored
    numbering = stored.claimed_numbering
    if numbering is None or numbering == origin.numbering or "number" not in stored.columns:
        return origin, False
    raw = numbering is not Numbering.NATIVE or bool(stored.claimed_raw)
    return replace(origin, numbering=numbering, raw=raw), stored.claimed_raw is None


def _warn_if_untied(source: Source, origin: Origin) -> bool:
    """Whether the boards may have had numbered deals, which can no longer be looked up."""
    stored = source.stored
    if stored.claimed_numbering is None or origin.numbering is not Numbering.IMPORTED:
        return False
    if stored.claimed_numbering is not Numbering.IMPORTED:
        lacking, advice = "number", ""
    elif "numbering" not in stored.columns:
        lacking, advice = "numbering", " (see --numbering)"
    else:
        return False
    if {"number", "redeals"} & set(stored.columns) or lacking == "number":
        _log.warning(
            "%s has no %s column, so its deals are not checked against their numbers%s.",
            source.name,
            lacking,
            advice,
        )
    return True


class _RollCall:
    """Which boards are there, and in what order, against what the catalogue records."""

    def __init__(self, source: Source, report: Callable[[Fault], None]) -> None:
        self._source, self._report = source, report
        self._first, self._last = source.metadata.first, source.metadata.last
        self._seen = NumberSet()
        self._previous: int | None = None
        self._watching_order = not source.numbers
        self.boards = 0

    def call(self, chunk: Batch) -> None:
        for fault in chunk.unreadable:
            self._report(fault)
        numbers, first, last = chunk.columns["number"], self._first, self._last
        if self._watching_order and len(numbers):
            self._note_order(numbers)
        if spoilt := [fault.number for fault in chunk.unreadable if fault.number is not None]:
            numbers = np.concatenate([numbers, spoilt])
        self.boards += len(numbers)
        for number in self._seen.add(numbers):
            self._report(Fault(number, "duplicate: this number is in more than one row"))
        if first is not None and last is not None:
            for number in numbers[(numbers < first) | (numbers > last)].tolist():
                self._report(Fault(number, f"outside the recorded range {first}-{last}"))

    def _note_order(self, numbers: NDArray[Any]) -> None:
        if self._previous is not None:
            numbers = np.concatenate([column_of("number", [self._previous]), numbers])
        self._previous = int(numbers[-1])
        for row in np.flatnonzero(numbers[1:] < numbers[:-1])[:1]:
            self._watching_order = False
            _log.warning(
                "The rows of %s are out of order: board %s comes after board %s.",
                self._source.name,
                numbers[row + 1],
                numbers[row],
            )

    def finish(self, *, subset: bool) -> None:
        source, first, last = self._source, self._first, self._last
        if source.numbers:
            return
        if source.stored.unfinished and subset:
            _log.warning("%s.", source.stored.unfinished)
        elif source.stored.unfinished:
            self._report(Fault(None, source.stored.unfinished))
        else:
            self._check_count(subset=subset)
        if first is None or last is None:
            beyond = "" if source.metadata.boards is None else ", beyond the count of its boards"
            _log.warning(
                "%s records no range, so completeness went unchecked%s.", source.name, beyond
            )
        elif not subset:
            for gap in self._seen.gaps(first, last):
                also = f", and so is every board up to {gap[-1]}" if gap[1:] else ""
                self._report(Fault(gap[0], f"missing from the recorded range {first}-{last}{also}"))

    def _check_count(self, *, subset: bool) -> None:
        source, first, last = self._source, self._first, self._last
        recorded, rows = source.metadata.boards, source.total or 0
        if recorded is None or rows == recorded or (subset and rows < recorded):
            return
        if first is not None and last is not None and recorded == last - first + 1:
            return  # the range names each board that is missing or too many
        problem = f"{source.name} holds {rows:,} boards, but its metadata says {recorded:,}"
        self._report(Fault(None, problem))
