"""Find the faults in a batch of boards, by working out again all that is stored with them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.numbering import LAST_NUMBER, first_shuffles
from tripeaks_cli.catalogue.columns import DIFFICULTY, FACTS, VERDICT, Batch, Fault, json_word
from tripeaks_cli.catalogue.plausible import impossible_facts
from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.position import Position
from tripeaks_cli.jobs.facts import complete
from tripeaks_cli.quoting import printable

_FIRST_GRADER = 1

Problem = tuple[int, str]  # a row, and what is wrong with it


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
    faults: list[Fault] = []
    if last := LAST_NUMBER.get(batch.origin.numbering):
        column = batch.columns["number"]
        exists = (column >= 1) & (column <= last)
        faults += [Fault(number, "no board has this number") for number in column[~exists].tolist()]
        batch = batch.rows(exists)
        if batch.origin.numbering == "native":
            batch.columns["number"] = batch.columns["number"].astype(np.int64)
    unrepeatable = other_graders(batch)
    skipped = {"solution", *(DIFFICULTY if unrepeatable.all() else ())}
    stored = [name for name in ("redeals", *FACTS) if name in batch.columns.keys() - skipped]
    truth, misdealt = _prove(batch, {*VERDICT, *stored} | ({"solution"} - batch.columns.keys()))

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
    found += _wrong_lines(batch, truth)
    # Whatever the other commands refuse is a fault, even where nothing could be worked out again.
    named = {row for row, _ in found}
    found += [(row, why) for row, why in impossible_facts(batch).items() if row not in named]
    if not allow_unsolvable:
        found += [
            (row, f"unsolvable: the best line leaves {left} on the tableau")
            for row, left in enumerate(truth.values("min_left"))
            if left
        ]
    found.sort(key=lambda fault: fault[0])
    numbers = batch.values("number")
    return faults + [Fault(numbers[row], printable(problem)) for row, problem in found]


def _is_first_shuffle(board: Batch) -> bool:
    first = first_shuffles(board.columns["number"], board.origin.numbering)
    return np.array_equal(first, board.columns["deal"])


def _wrong_values(name: str, batch: Batch, truth: Batch) -> Iterator[Problem]:
    for row, (stored, true) in enumerate(zip(batch.values(name), truth.values(name), strict=True)):
        if not _same(stored, true):
            shown = printable(json_word(stored), 40)
            yield row, f"{name} is {shown}, but should be {json_word(true)}"


def _wrong_lines(batch: Batch, truth: Batch) -> Iterator[Problem]:
    lines = (batch if "solution" in batch.columns else truth).values("solution")
    proved = zip(
        truth.columns["deal"], truth.values("min_left"), truth.values("min_draws"), strict=True
    )
    for row, (deck, min_left, min_draws) in enumerate(proved):
        opening = Position.opening(batch.origin.rules, deck.tobytes())
        if problem := _replay(opening, lines[row] or "", min_left, min_draws):
            yield row, problem


def _prove(batch: Batch, wanted: set[str]) -> tuple[Batch, dict[int, str]]:
    """The true facts of the stored deals; and, by row, the right deal where that one is wrong."""
    if batch.origin.numbering == "imported":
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


def _same(stored: Any, true: Any) -> bool:
    # A tolerance, as other tools may keep rates in single precision.
    return math.isclose(stored, true, rel_tol=1e-6) if isinstance(true, float) else stored == true


def _replay(opening: Position, line: str, min_left: int, min_draws: int | None) -> str | None:
    try:
        end = opening.after(line)
    except IllegalMoveError as error:
        return f"the solution is illegal at {error}"
    if end.cards_left != min_left:
        return f"the solution leaves {end.cards_left} on the tableau, not {min_left}"
    if min_draws is not None and end.draws != min_draws:
        return f"the solution takes {end.draws} draws, not the fewest, {min_draws}"
    return None
