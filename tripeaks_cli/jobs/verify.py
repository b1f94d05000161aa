"""Check boards, trusting nothing that is stored with them."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from operator import itemgetter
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


# --- Stored solutions
#
# In this module, `batch` holds the boards as they are stored, and `truth` holds the same rows with
# their columns computed again.


Problem = tuple[int, str]  # a row, and what is wrong with it


def _solutions(batch: Batch, truth: Batch) -> list[str]:
    """Return the stored solutions, or the computed ones if none are stored. Null becomes empty."""
    solutions = (batch if "solution" in batch.columns else truth).columns["solution"]
    return [solution or "" for solution in solutions.tolist()]


def accept_stored_wins(batch: Batch, truth: Batch) -> None:
    """Mark in `truth` each board whose stored solution wins, even if the search found no win.

    If such a row also has a `min_draws`, try to prove that value too.
    """
    origin, proved = batch.origin, truth.columns
    won = cleared(replay(origin.variant, proved["deal"], _solutions(batch, truth)))
    proved["solvable"][won] = 1
    proved["min_left"][won] = 0
    claimed = batch.columns.get("min_draws", proved["min_draws"]) != NULL
    rows = np.flatnonzero(claimed & won & (proved["min_draws"] == NULL))
    if len(rows):
        starts = Starts.openings(origin.variant, proved["deal"][rows])
        proved["min_draws"][rows] = origin.solver.solve(starts, Detail.FEWEST_DRAWS).min_draws


def wrong_solutions(batch: Batch, truth: Batch) -> Iterator[Problem]:
    """Yield a problem for each solution that is illegal, or that is not as good as the best."""
    solutions = _solutions(batch, truth)
    min_left, min_draws = truth.columns["min_left"], truth.columns["min_draws"]
    if batch.origin.may_be_undecided and "solution" in batch.columns:
        # A solution must have the fewest draws only if its row claims to know that number.
        min_draws = np.where(batch.columns.get("min_draws", NULL) == NULL, NULL, min_draws)
    ends = replay(batch.origin.variant, truth.columns["deal"], solutions)
    sound = (ends["stop"] == Stop.END_OF_MOVES) & (ends["cards_left"] == min_left)
    sound &= (ends["draws"] == min_draws) | (min_draws == NULL)
    # Rows that the referee did not pass are replayed by the slower rules in `game/`, which accept
    # any notation and can say what is wrong.
    rows = np.flatnonzero(~sound | (min_left == NULL))
    for row, known in zip(rows.tolist(), truth.rows(rows).observations(), strict=True):
        try:
            end = after(known.position, solutions[row])
        except IllegalMoveError as error:
            yield row, f"the solution is illegal at {error}"
            continue
        if min_left[row] not in (NULL, end.cards_left):
            yield row, f"the solution leaves {end.cards_left} on the tableau, not {min_left[row]}"
        elif min_draws[row] not in (NULL, end.draws):
            yield row, f"the solution takes {end.draws} draws, not the fewest, {min_draws[row]}"


# --- The faults of one batch, found by computing every stored column again


_FIRST_GRADER = 1


def other_graders(batch: Batch) -> NDArray[np.bool_]:
    """Return a mask of the rows whose grades come from a different version of the grader."""
    if not batch.columns.keys() & set(DIFFICULTY):
        return np.zeros(len(batch), bool)
    # This is imported here because importing the players reads their source files, which would slow
    # the start of commands that need no players.
    from tripeaks_cli.analysis.difficulty import GRADER

    graders = batch.columns.get("grader", np.full(len(batch), _FIRST_GRADER))
    return np.asarray(graders != GRADER)


def find_faults(batch: Batch, *, allow_unsolvable: bool, maybe_raw: bool) -> list[Fault]:
    """Return the faults of a batch.

    If `maybe_raw` is true, a deal may be either its number's board or its number's first shuffle.
    """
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
    wanted = {*VERDICT, *stored}
    if "solution" not in batch.columns:
        wanted.add("solution")
    truth, misdealt = _prove(batch, wanted)
    if batch.origin.may_be_undecided:
        accept_stored_wins(batch, truth)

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
    found += wrong_solutions(batch, truth)
    # A value that the other commands refuse as impossible is a fault, even if the true value could
    # not be computed.
    named = {row for row, _ in found}
    found += [(row, why) for row, why in impossible_facts(batch).items() if row not in named]
    found += _not_solvable(batch, truth, allow_unsolvable=allow_unsolvable)
    found.sort(key=itemgetter(0))  # by row only, so that the problems of a row keep their order
    numbers = batch.values("number")
    return faults + [Fault(numbers[row], printable(problem)) for row, problem in found]


def _is_first_shuffle(board: Batch) -> bool:
    first = shuffles_of(board.origin, board.columns["number"])
    return np.array_equal(first, board.columns["deal"])


def _wrong_values(name: str, batch: Batch, truth: Batch) -> Iterator[Problem]:
    """Yield a problem for each row whose stored value in a column is not the true one."""
    stored, true = batch.columns[name], truth.columns[name]
    # Rates are compared with a tolerance, as other tools may keep them in single precision.
    is_float = true.dtype.kind == "f"
    wrong = ~np.isclose(stored, true, rtol=1e-6, atol=0) if is_float else stored != true
    searched = batch.origin.may_be_undecided and name in VERDICT
    if searched:
        wrong &= stored != NULL  # a null claims nothing, so it cannot be wrong
    rows = np.flatnonzero(wrong)
    values = (some.rows(rows).values(name) for some in (batch, truth))
    for row, has, should in zip(rows.tolist(), *values, strict=True):
        if searched and should is None:
            why = "this effort does not prove it"
        else:
            why = f"should be {as_word(should)}"
        yield row, f"{name} is {as_word(has)}, but {why}"


def _not_solvable(batch: Batch, truth: Batch, *, allow_unsolvable: bool) -> Iterator[Problem]:
    """Yield a problem for each undecided board, and for each unsolvable one unless allowed."""
    solvable = truth.columns["solvable"]
    undecided = (solvable == NULL) | (batch.columns.get("solvable", solvable) == NULL)
    if batch.origin.may_be_undecided:
        for row in np.flatnonzero(undecided).tolist():
            yield row, f"undecided: there is no win and no proof (effort {batch.origin.effort})"
    if allow_unsolvable:
        return
    for row in np.flatnonzero(solvable == 0).tolist():
        left = truth.columns["min_left"][row]
        why = "every line loses" if left == NULL else f"the best line leaves {left} on the tableau"
        yield row, f"unsolvable: {why}"


def _prove(batch: Batch, wanted: set[str]) -> tuple[Batch, dict[int, str]]:
    """Compute the `wanted` columns for the stored deals.

    Return the batch of true values, and the correct deal for each row whose stored deal is wrong.
    """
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
    """Describe the first card in which a board's stored deal differs from the right deal."""
    pairs = enumerate(zip(board.values("deal")[0].split(), right.split(), strict=True), 1)
    place, has, wanted = next((i, has, wanted) for i, (has, wanted) in pairs if has != wanted)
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
    """Verify one file, folder or range, and return its number of boards."""
    origin, maybe_raw = _claimed_origin(source)
    lacks_numbering = _warn_if_numbering_is_lost(source, origin)
    number_check = _NumberCheck(source, report)
    for problem in filter(None, (*source.stored.misfits, source.stored.mislabelled)):
        report(Fault(None, problem))
    unchecked_grades = 0
    levels: list[Level] = []

    def readable(size: int) -> Iterator[Batch]:
        nonlocal unchecked_grades
        for chunk in source.as_stored():
            number_check.add(chunk)
            dealt_by = origin if chunk.origin == source.origin else chunk.origin
            chunk = replace(chunk, origin=dealt_by).without(["redeals"] if lacks_numbering else [])
            unchecked_grades += int(other_graders(chunk).sum())
            levels.extend(chunk.levels)
            yield from chunk.pieces(size)

    check = partial(find_faults, allow_unsolvable=allow_unsolvable, maybe_raw=maybe_raw)
    with workers.start() as runner:
        batches = readable(batch_size_for(runner, source, source.stored.columns))
        runner.track(source.total)
        for faults in runner.map(check, batches):
            for fault in faults:
                report(fault)

    if unchecked_grades:
        _log.warning(
            "%s has grades that went unchecked in %s of its rows, because they come from "
            "another grader version than the one in this release.",
            source.name,
            f"{unchecked_grades:,}",
        )
    if levels:
        from tripeaks_cli.level_design.measure import warn_of_levels

        warn_of_levels(source.name, levels)
    number_check.finish(subset=subset)
    return number_check.boards


def _claimed_origin(source: Source) -> tuple[Origin, bool]:
    """Return the origin to check the deals against, and True if the file does not state `raw`.

    Other commands treat boards without a `redeals` column as imported. But if such boards have
    numbers and name a numbering, their deals can still be checked against those numbers.
    """
    origin, stored = source.origin, source.stored
    numbering = stored.claimed_numbering
    if numbering is None or numbering == origin.numbering or "number" not in stored.columns:
        return origin, False
    raw = numbering is not Numbering.NATIVE or bool(stored.claimed_raw)
    return replace(origin, numbering=numbering, raw=raw), stored.claimed_raw is None


def _warn_if_numbering_is_lost(source: Source, origin: Origin) -> bool:
    """Return whether the deals cannot be checked because `number` or `numbering` is missing.

    Also warn of the missing column, if any other column suggests that the boards were numbered.
    """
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


class _NumberCheck:
    """A check of the board numbers that are present, and their order, against the metadata."""

    def __init__(self, source: Source, report: Callable[[Fault], None]) -> None:
        self._source, self._report = source, report
        self._first, self._last = source.metadata.first, source.metadata.last
        self._seen = NumberSet()
        self._previous: int | None = None
        self._watching_order = not source.numbers
        self.boards = 0

    def add(self, chunk: Batch) -> None:
        """Report a chunk's unreadable rows, duplicate numbers and numbers outside the range."""
        for fault in chunk.unreadable:
            self._report(fault)
        numbers, first, last = chunk.columns["number"], self._first, self._last
        if self._watching_order and len(numbers):
            self._note_order(numbers)
        if unreadable := [fault.number for fault in chunk.unreadable if fault.number is not None]:
            numbers = np.concatenate([numbers, unreadable])
        self.boards += len(numbers)
        for number in self._seen.add(numbers):
            self._report(Fault(number, "duplicate: this number is in more than one row"))
        if first is not None and last is not None:
            for number in numbers[(numbers < first) | (numbers > last)].tolist():
                self._report(Fault(number, f"outside the recorded range {first}-{last}"))

    def _note_order(self, numbers: NDArray[Any]) -> None:
        """Warn of the first number that is lower than the one before it."""
        if self._previous is not None:
            numbers = np.concatenate([column_of("number", [self._previous]), numbers])
        self._previous = int(numbers[-1])
        descents = np.flatnonzero(numbers[1:] < numbers[:-1])
        if len(descents):
            row = descents[0]
            self._watching_order = False
            _log.warning(
                "The rows of %s are out of order: board %s comes after board %s.",
                self._source.name,
                numbers[row + 1],
                numbers[row],
            )

    def finish(self, *, subset: bool) -> None:
        """Report missing boards, unless `subset` allows them. Call this after the last `add`."""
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
            beyond = (
                "" if source.metadata.boards is None else ". Only the number of boards was checked"
            )
            _log.warning(
                "%s records no range of board numbers, so it was not checked for missing boards%s.",
                source.name,
                beyond,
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
            return  # the check of the range already names each missing or extra board
        problem = f"{source.name} holds {rows:,} boards, but its metadata says {recorded:,}"
        self._report(Fault(None, problem))
