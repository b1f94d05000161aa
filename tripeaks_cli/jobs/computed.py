"""Compute the columns that a batch lacks.

Every job's batch function is built on `complete`. See docs/internals/architecture.md.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from tripeaks_cli.boards.dealing import first_solvable, shuffles_of
from tripeaks_cli.boards.source import Source
from tripeaks_cli.jobs.runner import Runner
from tripeaks_cli.options import FAIRNESS_PLAYS, Numbering, Strategy
from tripeaks_cli.solver.engine import fewest_moves, require_swept
from tripeaks_cli.solver.interface import Detail, Starts, Verdicts
from tripeaks_cli.store.batch import Batch, Origin, column_of
from tripeaks_cli.store.columns import COLUMNS, FIRST_LEFT, OPTIMA, PAR, ColumnGroup, Columns
from tripeaks_cli.store.spelling import spell_move_lists

_SHUFFLES_PER_BOARD = 2  # a guess, for sizing batches

# The groups of columns that come from the solver, and the `Detail` that each group needs.
_SOLVED = {
    ColumnGroup.VERDICT: Detail.VERDICT,
    ColumnGroup.COUNTS: Detail.COUNTS,
    ColumnGroup.SOLUTION: Detail.ALL_MOVES,
}


# These functions import their modules only when they are called, so that other commands start
# sooner.
def _optima(batch: Batch) -> Columns:
    from tripeaks_cli.solver.optima import optima_of_all

    found = list(optima_of_all([known.position for known in batch.observations()]))
    return {name: column_of(name, [row[i] for row in found]) for i, name in enumerate(OPTIMA)}


def _difficulty(batch: Batch) -> Columns:
    from tripeaks_cli.analysis.difficulty import rate

    return rate(batch.origin.variant, batch.columns["deal"], batch.columns["solvable"])


def _fairness(batch: Batch) -> Columns:
    from tripeaks_cli.players.run import PLAYER_VERSION, play_games

    rows = np.flatnonzero(batch.columns["solvable"])  # No play can win an unsolvable board.
    # Every board gets the same random numbers, so that its fairness does not depend on its number.
    deals, streams = batch.columns["deal"][rows], np.zeros_like(rows)
    played = play_games(Strategy.SOUND, batch.origin.variant, deals, FAIRNESS_PLAYS, 0, streams)
    fairness = np.zeros(len(batch))
    fairness[rows] = played.wins / FAIRNESS_PLAYS
    return {"fairness": fairness, "player_version": np.full(len(batch), PLAYER_VERSION)}


class _Computation(NamedTuple):
    """How a group of columns is worked out from the deals."""

    work: Callable[[Batch], Columns]
    seconds: Callable[[Origin], float]  # estimates the time for one board
    needs: tuple[str, ...] = ()  # the columns that `work` reads, apart from the deals


_COMPUTATIONS = {
    ColumnGroup.OPTIMA: _Computation(_optima, lambda origin: 60 * origin.solver.seconds),
    ColumnGroup.DIFFICULTY: _Computation(
        _difficulty, lambda origin: 1e-3 if origin.variant.specials else 1e-4, needs=("solvable",)
    ),
    ColumnGroup.FAIRNESS: _Computation(
        _fairness, lambda origin: min(40 * origin.solver.seconds, 0.01), needs=("solvable",)
    ),
}


def check_provable(origin: Origin, wanted: Collection[str]) -> None:
    """Raise an error if a wanted column cannot be computed for this game.

    Call this before the work starts, so that the error comes early.
    """
    if ColumnGroup.OPTIMA in _groups(wanted):
        require_swept(origin.variant, "best scores and chains")


def complete(batch: Batch, wanted: Collection[str]) -> Batch:
    """Return the batch with its deals and every column in `wanted`. Existing columns are kept."""
    if batch.positions:  # columns describe whole deals, and do not apply to positions
        return batch
    origin = batch.origin
    columns = dict(batch.columns)
    missing = set(wanted) - columns.keys()
    check_provable(origin, missing)
    steps = [step for group, step in _COMPUTATIONS.items() if group in _groups(missing)]
    needed_by_steps = {name for step in steps for name in step.needs}
    lacking = _groups(missing | (needed_by_steps - columns.keys()))
    detail = max((_SOLVED[group] for group in lacking if group in _SOLVED), default=None)

    columns.setdefault("redeals", np.zeros(len(batch), np.int64))
    if "deal" not in columns and origin.redeals_unsolvable:
        detail = detail or Detail.VERDICT
        dealt = first_solvable(origin, columns["number"], detail)
        columns["redeals"], columns["deal"], verdicts, first_left = dealt
        if FIRST_LEFT in missing:
            columns[FIRST_LEFT] = first_left
        columns |= _verdict_columns(origin, columns["deal"], verdicts, detail)
    else:
        if "deal" not in columns:
            columns["deal"] = shuffles_of(origin, columns["number"])
        if detail is not None:
            verdicts = origin.solver.solve(Starts.openings(origin.variant, columns["deal"]), detail)
            columns |= _verdict_columns(origin, columns["deal"], verdicts, detail)
    for step in steps:
        columns |= step.work(Batch(origin, columns))
    if PAR in missing:
        openings = Starts.openings(origin.variant, columns["deal"])
        columns[PAR] = np.array(fewest_moves(origin.variant, origin.effort, openings), object)
    if FIRST_LEFT in missing and FIRST_LEFT not in columns:
        columns[FIRST_LEFT] = _first_left(origin, columns)
    return batch.with_columns(columns)


def _first_left(origin: Origin, columns: Columns) -> np.ndarray:
    """Return `min_left` for first shuffles. Those that were replaced must be solved again."""
    left = columns["min_left"].copy()
    replaced = np.flatnonzero(columns["redeals"])
    if origin.numbering is Numbering.NATIVE and not origin.may_be_undecided and len(replaced):
        starts = Starts.openings(origin.variant, shuffles_of(origin, columns["number"][replaced]))
        left[replaced] = origin.solver.solve(starts, Detail.COUNTS).min_left
    return left


def _groups(names: Collection[str]) -> set[ColumnGroup]:
    return {COLUMNS[name].group for name in names if name in COLUMNS}


def _verdict_columns(
    origin: Origin, deals: np.ndarray, verdicts: Verdicts, detail: Detail
) -> Columns:
    columns = {"solvable": verdicts.solvable}
    if detail >= Detail.COUNTS:
        columns |= {"min_draws": verdicts.min_draws, "min_left": verdicts.min_left}
    if detail >= Detail.WINNING_MOVES:
        columns["solution"] = np.array(
            spell_move_lists(origin.variant, deals, verdicts.move_lists), object
        )
        columns["solution"][~verdicts.has_moves] = None
    return columns


def estimated_seconds(origin: Origin, wanted: Collection[str] = ()) -> float:
    """Estimate the time that `complete` takes for one board. No result depends on this."""
    dealing = origin.solver.seconds * (_SHUFFLES_PER_BOARD if origin.redeals_unsolvable else 1)
    groups = _groups(wanted)
    par = origin.solver.seconds if PAR in wanted else 0
    steps = sum(step.seconds(origin) for group, step in _COMPUTATIONS.items() if group in groups)
    return dealing + par + steps


def batch_size(
    runner: Runner, origin: Origin, total: int | None, wanted: Collection[str] = (), more: float = 0
) -> int:
    """Return a batch size for computing `wanted`, plus `more` seconds of work on each board."""
    seconds = estimated_seconds(origin, wanted) + more
    return runner.batch_size(seconds, total, origin.solver.lanes)


def batch_size_for(
    runner: Runner, source: Source, wanted: Collection[str] = (), more: float = 0
) -> int:
    """Return the `batch_size` for the source's game that takes the longest for each board."""
    return min(batch_size(runner, origin, source.total, wanted, more) for origin in source.origins)
