"""Deal the boards that numbers stand for. docs/reference/numbering.md defines the numberings."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.other_programs import deals_of
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import PROGRAM_NAMES
from tripeaks_cli.solver.interface import Detail, Starts, Verdicts
from tripeaks_cli.solver.shuffle import shuffles
from tripeaks_cli.store.batch import Origin

# The most shuffles that are tried for one number. A later release may raise this limit, but must
# not lower it, or some boards would cease to exist.
MAX_SHUFFLES = 20_000


class Dealt(NamedTuple):
    redeals: NDArray[np.int64]
    deals: NDArray[np.uint8]
    verdicts: Verdicts
    first_left: NDArray[np.int64]  # the `min_left` of each number's first shuffle


def shuffles_of(
    origin: Origin, numbers: NDArray[Any], redeals: NDArray[Any] | int = 0
) -> NDArray[np.uint8]:
    """Return each number's shuffle after `redeals` redeals. By default, return first shuffles."""
    if origin.numbering in PROGRAM_NAMES:
        return deals_of(origin.numbering, origin.variant, numbers)
    return shuffles(origin.variant, numbers, redeals)


def first_solvable(
    origin: Origin, numbers: NDArray[Any], detail: Detail, most_shuffles: int = MAX_SHUFFLES
) -> Dealt:
    """Return, for each number, the first of its shuffles that is not proved unsolvable.

    An undecided shuffle is kept, because board N must not depend on the solver's strength.
    """
    variant, solver = origin.variant, origin.solver
    detail = min(detail, Detail.WINNING_MOVES)
    redeals = np.zeros(len(numbers), np.int64)
    boards = np.empty((len(numbers), variant.deal_line_length), np.uint8)
    found = Verdicts.blank(variant, len(numbers), detail)
    first_left = np.empty(len(numbers), np.int64)
    pending = np.arange(len(numbers))  # the rows that have no board yet
    made_progress = True
    while len(pending):
        # The solver works on `solver.lanes` deals at once. While enough numbers are pending, each
        # number gets one lane. Once there are fewer numbers than lanes, the lanes are divided among
        # them, so that several shuffles of each number can be tried at once.
        if made_progress:
            in_full_sweeps = len(pending) // solver.lanes * solver.lanes
            count = in_full_sweeps or len(pending)
        else:
            # The last round found no board. Go on with a single number, so that a game that is
            # almost never solvable soon reaches `most_shuffles` and gives its error.
            count = 1
        rows = pending[:count]
        tries = max(1, solver.lanes // count)
        attempts = redeals[rows, None] + np.arange(tries)
        deals = shuffles(variant, numbers[rows].repeat(tries), attempts.ravel())
        verdicts = solver.solve(Starts.openings(variant, deals), detail)
        is_first_try = redeals[rows] == 0
        first_left[rows[is_first_try]] = verdicts.min_left[::tries][is_first_try]
        kept = (verdicts.solvable != 0).reshape(count, tries) & (attempts < most_shuffles)
        done = kept.any(axis=1)
        first = kept.argmax(axis=1)
        redeals[rows] += np.where(done, first, tries)
        chosen = (np.arange(count) * tries + first)[done]
        boards[rows[done]] = deals[chosen]
        found.put(rows[done], verdicts.rows(chosen))
        pending = np.concatenate([rows[~done], pending[count:]])
        made_progress = bool(done.any())
        exhausted = numbers[redeals >= most_shuffles]
        if len(exhausted):
            number = exhausted[0]
            raise TripeaksError(
                f"none of the first {most_shuffles:,} shuffles of board {number} can be cleared: "
                f"{variant} is almost never solvable. Give --raw for first shuffles as they are, "
                "a longer --stock, or let `tripeaks levels` build deals that can be won"
            )
    return Dealt(redeals, boards, found, first_left)
