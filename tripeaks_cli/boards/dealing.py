"""The deals that board numbers stand for."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.pysolfc import pysolfc_deals
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import Numbering
from tripeaks_cli.rows.origin import Origin
from tripeaks_cli.solver.inputs import Starts
from tripeaks_cli.solver.shuffle import shuffles
from tripeaks_cli.solver.verdicts import Detail, Verdicts

MAX_SHUFFLES = 20_000  # of one number. It may rise, but not fall: boards would vanish


class Dealt(NamedTuple):
    redeals: NDArray[np.int64]
    deals: NDArray[np.uint8]
    verdicts: Verdicts


def shuffles_of(
    origin: Origin, numbers: NDArray[Any], redeals: NDArray[Any] | int = 0
) -> NDArray[np.uint8]:
    """By default, each number's first shuffle."""
    if origin.numbering is Numbering.PYSOLFC:
        return pysolfc_deals(origin.variant, numbers)
    return shuffles(origin.variant, numbers, redeals)


def first_solvable(origin: Origin, numbers: NDArray[Any], detail: Detail) -> Dealt:
    """Each number's first shuffle that is not proved unsolvable.

    An undecided one is kept, as board N must not depend on the solver's strength.
    """
    variant, solver = origin.variant, origin.solver
    detail = min(detail, Detail.WINNING_LINES)
    redeals, found = np.zeros(len(numbers), np.int64), Verdicts.blank(variant, len(numbers), detail)
    pending, hopeful = np.arange(len(numbers)), True
    while len(pending):
        # Fill whole sweeps with numbers while there are enough, and then with later shuffles.
        # After a round with no win, one number goes on alone: a hopeless game ends soon.
        count = (len(pending) // solver.lanes * solver.lanes or len(pending)) if hopeful else 1
        rows, tries = pending[:count], max(1, solver.lanes // count)
        attempts = redeals[rows, None] + np.arange(tries)
        deals = shuffles(variant, numbers[rows].repeat(tries), attempts.ravel())
        verdicts = solver.solve(Starts.openings(variant, deals), detail)
        kept = (verdicts.solvable != 0).reshape(count, tries) & (attempts < MAX_SHUFFLES)
        done, first = kept.any(axis=1), kept.argmax(axis=1)
        redeals[rows] += np.where(done, first, tries)
        found.put(rows[done], verdicts.rows((np.arange(count) * tries + first)[done]))
        pending, hopeful = np.concatenate([rows[~done], pending[count:]]), bool(done.any())
        for number in numbers[redeals >= MAX_SHUFFLES][:1]:
            raise TripeaksError(
                f"none of the first {MAX_SHUFFLES:,} shuffles of board {number} can be cleared: "
                f"{variant} is almost never solvable. Give --raw for first shuffles as they are, "
                "a longer --stock, or let `tripeaks levels` build deals that can be won"
            )
    return Dealt(redeals, shuffles(variant, numbers, redeals), found)
