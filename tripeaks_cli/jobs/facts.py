"""Work out the columns that a batch lacks. Every job's batch function is built on this."""

from collections.abc import Collection

import numpy as np

from tripeaks_cli.boards.numbering import first_shuffles, first_solvable
from tripeaks_cli.catalogue.columns import (
    DIFFICULTY,
    NULL,
    OPTIMA,
    VERDICT,
    Batch,
    Columns,
    Origin,
    spell_rows,
)
from tripeaks_cli.solver.draws import Lines, Verdicts, solve
from tripeaks_cli.solver.inputs import Positions

# Rough seconds a board on one core. They size batches and warn of long runs; no result uses them.
_SWEEP_SECONDS = {"tripeaks": 15e-6, "golf": 130e-6}
_OPTIMA_SECONDS = {"tripeaks": 3e-3, "golf": 20e-3}
_DIFFICULTY_SECONDS = 1e-3
_SHUFFLES_A_BOARD = {"tripeaks": 1.2, "golf": 2.5}


def complete(batch: Batch, wanted: Collection[str]) -> Batch:
    """The batch with its deals, and every column in `wanted`. What it already has is kept."""
    origin, rules, columns = batch.origin, batch.origin.rules, dict(batch.columns)

    def lacks(*names: str) -> bool:
        return any(name in wanted and name not in columns for name in names)

    columns.setdefault("redeals", np.zeros(len(batch), np.int64))
    if "deal" not in columns and origin.redeals_unsolvable:
        columns["redeals"], columns["deal"], verdicts = first_solvable(
            columns["number"], rules, with_lines=lacks("solution")
        )
        columns |= _verdict_columns(verdicts)
    elif "deal" not in columns:
        columns["deal"] = first_shuffles(columns["number"], origin.numbering)
    openings = Positions.openings(rules, columns["deal"])

    if lacks(*VERDICT, "solution") or (lacks(*DIFFICULTY) and "solvable" not in columns):
        columns |= _verdict_columns(solve(openings, Lines.ALL if lacks("solution") else Lines.NONE))
    # These two are imported late, as defining kernels slows the start of commands that need none.
    if lacks(*OPTIMA):
        from tripeaks_cli.solver.optima import optima

        columns |= {n: np.maximum(c, NULL) for n, c in zip(OPTIMA, optima(openings), strict=True)}
    if lacks(*DIFFICULTY):
        from tripeaks_cli.analysis.difficulty import rate

        columns |= rate(rules, columns["deal"], columns["solvable"])
    return Batch(origin, columns)


def _verdict_columns(verdicts: Verdicts) -> Columns:
    solvable = verdicts.min_left == 0
    columns = {
        "solvable": solvable.astype(np.int64),
        "min_draws": np.where(solvable, verdicts.draws, NULL),
        "min_left": verdicts.min_left,
    }
    if verdicts.lines.shape[1]:
        columns["solution"] = np.array(spell_rows(verdicts.lines), object)
    return columns


def estimated_seconds(origin: Origin, wanted: Collection[str] = ()) -> float:
    """About what `complete` takes for one board."""
    game = origin.rules.game
    seconds = _SWEEP_SECONDS[game] * (_SHUFFLES_A_BOARD[game] if origin.redeals_unsolvable else 1)
    if set(OPTIMA) & set(wanted):
        seconds += _OPTIMA_SECONDS[game]
    if set(DIFFICULTY) & set(wanted):
        seconds += _DIFFICULTY_SECONDS
    return seconds
