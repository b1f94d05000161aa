"""Check boards, trusting nothing that is stored with them."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.number_list import Numbered
from tripeaks_cli.boards.number_set import NumberSet
from tripeaks_cli.boards.pack_source import PackSource
from tripeaks_cli.boards.source import Source
from tripeaks_cli.jobs.facts import batch_size_for
from tripeaks_cli.jobs.proving import find_faults, other_graders
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.options import Numbering
from tripeaks_cli.rows.batch import Batch, Fault, column_of
from tripeaks_cli.rows.origin import Origin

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
    for problem in filter(None, (*source.misfits, source.mislabelled)):
        report(Fault(None, problem))
    ungraded = 0

    def readable(size: int) -> Iterator[Batch]:
        nonlocal ungraded
        for chunk in source.chunks():
            roll.call(chunk)
            dealt_by = origin if chunk.origin == source.origin else chunk.origin
            chunk = Batch(dealt_by, chunk.columns).without(["redeals"] if untied else [])
            ungraded += int(other_graders(chunk).sum())
            for start in range(0, len(chunk), size):
                yield chunk.rows(slice(start, start + size))

    check = partial(find_faults, allow_unsolvable=allow_unsolvable, maybe_raw=maybe_raw)
    with workers.start() as runner:
        batches = readable(batch_size_for(runner, source, source.stored))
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
    if isinstance(source, PackSource):
        from tripeaks_cli.making.checking import warn_of_levels

        warn_of_levels(source.name, source.levels)
    roll.finish(subset=subset)
    return roll.boards


def _claimed_origin(source: Source) -> tuple[Origin, bool]:
    """What the boards must be dealt by, and whether they leave it open if they are raw.

    Other commands take boards without `redeals` as imported, but their numbers still make a claim.
    """
    origin, claim = source.origin, source.claim
    if claim is None or claim.numbering == origin.numbering or "number" not in source.stored:
        return origin, False
    raw = claim.numbering is not Numbering.NATIVE or bool(claim.raw)
    return replace(origin, numbering=claim.numbering, raw=raw), claim.raw is None


def _warn_if_untied(source: Source, origin: Origin) -> bool:
    """Whether the boards may have had numbered deals, which can no longer be looked up."""
    if source.claim is None or origin.numbering is not Numbering.IMPORTED:
        return False
    if source.claim.numbering is not Numbering.IMPORTED:
        lacking, advice = "number", ""
    elif "numbering" not in source.stored:
        lacking, advice = "numbering", " (see --numbering)"
    else:
        return False
    if {"number", "redeals"} & set(source.stored) or lacking == "number":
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
        self._watching_order = not isinstance(source, Numbered)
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
        if isinstance(source, Numbered):
            return
        if source.unfinished and subset:
            _log.warning("%s.", source.unfinished)
        elif source.unfinished:
            self._report(Fault(None, source.unfinished))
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
