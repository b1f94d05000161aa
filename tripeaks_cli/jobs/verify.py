"""Check boards, trusting nothing that is stored with them."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.by_number import check_fits
from tripeaks_cli.boards.dealing import shuffles_of
from tripeaks_cli.boards.numbers import LAST_NUMBER
from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import IllegalMoveError, TripeaksError
from tripeaks_cli.game.notation import after
from tripeaks_cli.jobs.computed import batch_size_for, complete
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.jobs.verify_rows import NumberCheck, range_faults, repeated_deals
from tripeaks_cli.options import Numbering, Strategy
from tripeaks_cli.solver.interface import Detail, Starts
from tripeaks_cli.solver.referee import Stop, cleared, replay
from tripeaks_cli.store.batch import Batch, Fault, Origin, impossible_facts
from tripeaks_cli.store.columns import DIFFICULTY, FACTS, FAIRNESS, NULL, VERDICT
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


def of_other_versions(batch: Batch) -> dict[tuple[str, ...], NDArray[np.bool_]]:
    """Return, for each stored group of ratings, a mask of the rows that cannot be rated again.

    Those rows come from another version of the grader or of the players.
    """
    # The imports are late because loading the players would slow the commands that need none.
    masks = {}
    if batch.columns.keys() & set(DIFFICULTY):
        from tripeaks_cli.analysis.difficulty import GRADER

        masks[DIFFICULTY] = (
            batch.columns.get("grader", np.full(len(batch), _FIRST_GRADER)) != GRADER
        )
    if "player_version" in batch.columns:
        from tripeaks_cli.players.run import plays_as_in

        versions, variant = batch.columns["player_version"], batch.origin.variant
        same = [v for v in set(versions.tolist()) if plays_as_in(v, Strategy.SOUND, variant)]
        masks[FAIRNESS] = ~np.isin(versions, same)
    return masks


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
    unrepeatable = {n: rows for names, rows in of_other_versions(batch).items() for n in names}
    skipped = {"solution", "player_version", *(n for n, rows in unrepeatable.items() if rows.all())}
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
            (row, why)
            for row, why in wrong
            if not (name in unrepeatable and unrepeatable[name][row])
        ]
    found += wrong_solutions(batch, truth)
    # A value that the other commands refuse as impossible is a fault, even if the true value could
    # not be computed.
    named = {row for row, _ in found}
    found += [(row, why) for row, why in impossible_facts(batch).items() if row not in named]
    found += _not_solvable(batch, truth, allow_unsolvable=allow_unsolvable)
    found.sort(key=itemgetter(0))  # by row only, so that the problems of a row keep their order
    return faults + [batch.fault(row, printable(problem)) for row, problem in found]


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
    required: range | None = None,
) -> int:
    """Report each fault as it is found, and return the number of boards."""
    with_deals = [p for p in source.parts if "deal" in p.stored.columns and not p.level_column]
    if not any(_claimed_origin(part)[0].numbering is Numbering.IMPORTED for part in with_deals):
        with_deals = []  # A numbered board is whatever its number deals, even if that repeats.
    if required or with_deals:
        source = source.rereadable()
    if required:
        if subset:
            raise TripeaksError("give --range or --subset, not both")
        check_fits(required, source)
    boards = 0
    for part in source.parts:
        its_report = report if part is source else partial(_report_in, part.name, report)
        boards += _verify_part(part, workers, its_report, allow_unsolvable, subset, bool(required))
    repeats = repeated_deals(with_deals, name_files=len(source.parts) > 1)
    for fault in chain(repeats, range_faults(source, required) if required else ()):
        report(fault)
    return boards


def _report_in(name: str, report: Callable[[Fault], None], fault: Fault) -> None:
    report(fault._replace(problem=f"{fault.problem} (in {name})"))


def _verify_part(
    source: Source,
    workers: Workers,
    report: Callable[[Fault], None],
    allow_unsolvable: bool,
    subset: bool,
    has_range: bool,
) -> int:
    """Verify one file, folder or range, and return its number of boards."""
    origin, maybe_raw = _claimed_origin(source)
    is_imported = origin.numbering is Numbering.IMPORTED
    if is_imported:
        _warn_if_numbering_is_lost(source)
    number_check = NumberCheck(source, report)
    for problem in filter(None, (*source.stored.misfits, source.stored.mislabelled)):
        report(Fault(None, problem))
    unchecked: Counter[tuple[str, ...]] = Counter()
    levels: list[Level] = []

    def readable(size: int) -> Iterator[Batch]:
        for chunk in source.as_stored():
            number_check.add(chunk)
            dealt_by = origin if chunk.origin == source.origin else chunk.origin
            chunk = replace(chunk, origin=dealt_by).without(["redeals"] if is_imported else [])
            unchecked.update({n: int(rows.sum()) for n, rows in of_other_versions(chunk).items()})
            levels.extend(chunk.levels)
            yield from chunk.pieces(size)

    check = partial(find_faults, allow_unsolvable=allow_unsolvable, maybe_raw=maybe_raw)
    with workers.start() as runner:
        batches = readable(batch_size_for(runner, source, source.stored.columns))
        runner.track(source.total)
        for faults in runner.map(check, batches):
            for fault in faults:
                report(fault)

    for names, count in (+unchecked).items():
        what, rater = ("grades", "grader") if names == DIFFICULTY else ("fairness", "player")
        _log.warning(
            "%s has %s that went unchecked in %s of its rows, because of another %s version than "
            "the one in this release.",
            source.name,
            what,
            f"{count:,}",
            rater,
        )
    if levels:
        from tripeaks_cli.level_design.measure import warn_of_levels

        warn_of_levels(source.name, levels)
    number_check.finish(subset=subset, has_range=has_range)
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


def _warn_if_numbering_is_lost(source: Source) -> None:
    """Warn if deals that seem to be numbered boards lack the `number` or `numbering` column."""
    stored = source.stored
    if stored.claimed_numbering is None:
        return
    if stored.claimed_numbering is not Numbering.IMPORTED:
        lacking, advice = "number", ""
    elif "numbering" not in stored.columns:
        lacking, advice = "numbering", " (see --numbering)"
    else:
        return
    if {"number", "redeals"} & set(stored.columns) or lacking == "number":
        _log.warning(
            "%s has no %s column, so its deals are not checked against their numbers%s.",
            source.name,
            lacking,
            advice,
        )
