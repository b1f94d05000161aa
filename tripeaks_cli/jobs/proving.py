"""Find the faults in a batch of boards, by working out again all that is stored with them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.dealing import shuffles_of
from tripeaks_cli.boards.numbering import LAST_NUMBER
from tripeaks_cli.catalogue.plausible import impossible_facts
from tripeaks_cli.jobs.facts import complete
from tripeaks_cli.jobs.replaying import Problem, settle_by_lines, wrong_lines
from tripeaks_cli.options import Numbering
from tripeaks_cli.quoting import printable
from tripeaks_cli.rows.batch import Batch, Fault
from tripeaks_cli.rows.columns import DIFFICULTY, FACTS, LEVEL, NULL, VERDICT, json_word

_FIRST_GRADER = 1


def other_graders(batch: Batch) -> NDArray[np.bool_]:
    """The rows whose grades come from a method that this release cannot repeat."""
    if not batch.columns.keys() & set(DIFFICULTY):
        return np.zeros(len(batch), bool)
    # Imported late, as defining kernels slows the start of commands that need none.
    from tripeaks_cli.analysis.difficulty import GRADER

    graders = batch.columns.get("grader", np.full(len(batch), _FIRST_GRADER))
    return np.asarray(graders != GRADER)


def find_faults(batch: Batch, *, allow_unsolvable: bool, maybe_raw: bool) -> list[Fault]:
    """With `maybe_raw`, a number's first shuffle is as good as its first solvable one."""
    if LEVEL in batch.columns:
        from tripeaks_cli.making.checking import level_faults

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
        shown = printable(json_word(has), 40)
        yield row, f"{name} is {shown}, but {why or f'should be {json_word(should)}'}"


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
