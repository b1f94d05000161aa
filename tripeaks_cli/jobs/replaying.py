"""Check the stored lines of play against what is proved of their deals."""

from collections.abc import Iterator

import numpy as np

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.notation import after
from tripeaks_cli.rows.batch import Batch
from tripeaks_cli.rows.columns import NULL
from tripeaks_cli.solver.inputs import Starts
from tripeaks_cli.solver.referee import replay
from tripeaks_cli.solver.verdicts import Detail

Problem = tuple[int, str]  # a row, and what is wrong with it


def _lines(batch: Batch, truth: Batch) -> list[str]:
    lines = (batch if "solution" in batch.columns else truth).columns["solution"]
    return [line or "" for line in lines.tolist()]


def settle_by_lines(batch: Batch, truth: Batch) -> None:
    """Add to `truth` what a search need not find again: a stored win, and its fewest draws."""
    origin, proved = batch.origin, truth.columns
    won = replay(origin.variant, proved["deal"], _lines(batch, truth)).cards_left == 0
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
    sound = (ends.cards_left == min_left) & ((ends.draws == min_draws) | (min_draws == NULL))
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
