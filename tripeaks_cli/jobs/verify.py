"""Check boards, trusting nothing that is stored with them."""

import logging
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from tripeaks_cli.boards.number_set import NumberSet
from tripeaks_cli.boards.numbering import LAST_NUMBER
from tripeaks_cli.boards.source import RangeSource, Source
from tripeaks_cli.catalogue.columns import FACTS, VERDICT, Batch, Fault, json_word
from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.position import Position
from tripeaks_cli.jobs.facts import complete, estimated_seconds
from tripeaks_cli.jobs.runner import Workers

_REPLAY_SECONDS = 60e-6

_log = logging.getLogger(__name__)


def verify(
    source: Source,
    workers: Workers,
    report: Callable[[Fault], None],
    *,
    allow_unsolvable: bool = False,
    subset: bool = False,
) -> int:
    """Report each fault as it is found, and return the number of boards."""
    seen, boards = NumberSet(), 0
    first, last = source.metadata.first, source.metadata.last
    untied = source.origin.numbering == "imported" and "numbering" not in source.stored
    if untied and "redeals" in source.stored:
        _log.warning(
            "%s has no numbering column, so its deals are not checked against their numbers "
            "(see --numbering).",
            source.name,
        )

    def readable(size: int) -> Iterator[Batch]:
        nonlocal boards
        for chunk in source.chunks():
            for fault in chunk.unreadable:
                report(fault)
            numbers = chunk.columns["number"]
            if spoilt := [fault.number for fault in chunk.unreadable if fault.number is not None]:
                numbers = np.concatenate([numbers, spoilt])
            boards += len(numbers)
            for number in seen.add(numbers):
                report(Fault(number, "duplicate: this number is in more than one row"))
            if first is not None and last is not None:
                for number in numbers[(numbers < first) | (numbers > last)].tolist():
                    report(Fault(number, f"outside the recorded range {first}-{last}"))
            if untied:
                chunk = chunk.without(["redeals"])
            for start in range(0, len(chunk), size):
                yield chunk.rows(slice(start, start + size))

    with workers.start() as runner:
        seconds = estimated_seconds(source.origin, source.stored) + _REPLAY_SECONDS
        batches = readable(runner.batch_size(seconds, source.total))
        runner.track(source.total)
        for faults in runner.map(partial(_check, allow_unsolvable), batches):
            for fault in faults:
                report(fault)

    if source.unfinished and subset:
        _log.warning("%s.", source.unfinished)
    elif source.unfinished:
        report(Fault(None, source.unfinished))
    if first is None or last is None:
        _log.warning("%s records no range, so completeness went unchecked.", source.name)
    elif not subset and not isinstance(source, RangeSource):
        for gap in seen.gaps(first, last):
            also = f", and so is every board up to {gap[-1]}" if gap[1:] else ""
            report(Fault(gap[0], f"missing from the recorded range {first}-{last}{also}"))
    return boards


def _check(allow_unsolvable: bool, batch: Batch) -> list[Fault]:
    faults: list[Fault] = []
    if last := LAST_NUMBER.get(batch.origin.numbering):
        column = batch.columns["number"]
        exists = (column >= 1) & (column <= last)
        faults += [Fault(number, "no board has this number") for number in column[~exists].tolist()]
        batch = batch.rows(exists)
    stored = [name for name in ("redeals", *FACTS) if name in batch.columns and name != "solution"]
    wanted = {*VERDICT, *stored} | ({"solution"} - batch.columns.keys())
    truth, misdealt = _prove(batch, wanted)

    numbers = batch.values("number")
    found: list[tuple[int, str]] = [
        (row, _wrong_deal(batch.rows(slice(row, row + 1)), deal)) for row, deal in misdealt.items()
    ]
    for name in stored:
        for row, values in enumerate(zip(batch.values(name), truth.values(name), strict=True)):
            if not _same(*values):
                found.append(
                    (row, "{} is {}, but should be {}".format(name, *map(json_word, values)))
                )
    lines = (batch if "solution" in batch.columns else truth).values("solution")
    proved = zip(
        truth.columns["deal"], truth.values("min_left"), truth.values("min_draws"), strict=True
    )
    for row, (deck, min_left, min_draws) in enumerate(proved):
        opening = Position.opening(batch.origin.rules, deck.tobytes())
        if problem := _replay(opening, lines[row] or "", min_left, min_draws):
            found.append((row, problem))
        if min_left and not allow_unsolvable:
            found.append((row, f"unsolvable: the best line leaves {min_left} on the tableau"))
    found.sort(key=lambda fault: fault[0])
    return faults + [Fault(numbers[row], problem) for row, problem in found]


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
