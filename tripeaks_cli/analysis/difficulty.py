"""Difficulty grades, from the results of a fixed reference player and fixed thresholds.

The section "Difficulty" of docs/reference/players.md describes the method.
"""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tripeaks_cli.boards.dealing import first_solvable
from tripeaks_cli.errors import located
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.scoring import DEFAULT_SCORING, SCORINGS
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.memory import process_lock
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.options import GRADES, Numbering, Strategy
from tripeaks_cli.players.reference import reference_results
from tripeaks_cli.players.run import play_games
from tripeaks_cli.solver.engine import is_swept
from tripeaks_cli.solver.interface import Detail
from tripeaks_cli.store.batch import Origin
from tripeaks_cli.store.columns import Columns

# Catalogues store this version. Raise it whenever the numbers in this file change, the reference
# player changes, or the search solves a different set of boards within _SEARCH_EFFORT.
GRADER = 1
PLAYS = 200
LOSS_PENALTY = 4  # A lost play counts as if it had left this many more cards.

# A board's hardness is the mean number of cards left after a play, including LOSS_PENALTY. These
# thresholds are the hardness at which medium, hard and expert begin. They are the rounded quartiles
# of hardness over boards 1-20000.
THRESHOLDS = {
    choose_variant("tripeaks"): (1.7, 3.6, 5.5),
    choose_variant("tripeaks", wrap=False): (4.5, 6.2, 7.8),
    choose_variant("tripeaks", wrap=False, queens_on_kings=False): (5.4, 7.0, 8.6),
    choose_variant("golf", wrap=True): (4.9, 6.7, 8.5),
    choose_variant("golf"): (7.4, 9.1, 11.1),
    choose_variant("golf", queens_on_kings=False): (8.6, 10.4, 12.5),
}
# Any other variant uses the quartiles over its own boards, from board 1 up to one of these numbers.
_SWEPT_BOARDS = 500
_SEARCHED_BOARDS = 200
_SEARCH_EFFORT = 200_000  # for dealing the boards of a searched game


def rate(variant: Variant, deals: Array, solvable: Array) -> Columns:
    """Return the difficulty columns for some deals.

    A board that is not proved solvable gets `win_rate` and `mean_left`, but no grade.
    """
    wins, cards_left = _play(variant, deals)
    grades = _grades(grading_of(variant).boundaries, _hardness(wins, cards_left))
    grades[solvable != 1] = None
    return {
        "win_rate": wins / PLAYS,
        "mean_left": cards_left / PLAYS,
        "difficulty": grades,
        "grader": np.full(len(deals), GRADER),
    }


def _play(variant: Variant, deals: Array) -> tuple[Array, Array]:
    """Return each deal's wins, and its total of cards left."""
    # Every board gets the same random numbers, so that its grade depends neither on its number nor
    # on the other boards in its batch.
    if not variant.specials:
        return reference_results(variant, deals, PLAYS)
    played = play_games(Strategy.REFERENCE, variant, deals, PLAYS, 0, np.zeros(len(deals), int))
    return played.wins, played.cards_left


def _hardness(wins: Array, cards_left: Array) -> Array:
    """Return each board's hardness as a sum over its plays, not as a mean.

    The sum is an integer, so rounding cannot move a board across a threshold, as it could with a
    mean.
    """
    return cards_left + LOSS_PENALTY * (PLAYS - wins)  # type: ignore[no-any-return]


def _grades(boundaries: list[int], hardness: Array) -> Array:
    return np.array(GRADES, object)[np.searchsorted(boundaries, hardness, side="right")]


class Grading(NamedTuple):
    boundaries: list[int]  # the summed hardness at which medium, hard and expert begin
    grades_given: set[str]  # the grades of the boards from which the boundaries were taken


def grading_of(variant: Variant) -> Grading:
    with process_lock("grade thresholds"):
        return _grading(replace(variant, scoring=SCORINGS[DEFAULT_SCORING]))


@lru_cache(maxsize=256)
def _grading(variant: Variant) -> Grading:
    if variant in THRESHOLDS:
        return Grading([round(threshold * PLAYS) for threshold in THRESHOLDS[variant]], {*GRADES})
    numbers = np.arange(1, 1 + (_SWEPT_BOARDS if is_swept(variant) else _SEARCHED_BOARDS))
    origin = Origin(variant, Numbering.NATIVE, raw=False, effort=_SEARCH_EFFORT)
    with located("grading needs the game's numbered boards to compare with"):
        deals = first_solvable(origin, numbers, Detail.VERDICT).deals
    hardness = np.sort(_hardness(*_play(variant, deals)))
    boundaries = [0]
    for quarter in (1, 2, 3):
        # A board that ties with a quartile stays in the easier grade. Where such ties would leave
        # a grade empty, the boards that have no grade yet are divided evenly among that grade and
        # the harder ones.
        grade_start = boundaries[-1]
        hardest = hardness[len(hardness) * quarter // 4 - 1]
        if hardest < grade_start:
            rest = hardness[hardness >= grade_start]
            grades_left = 5 - quarter
            hardest = rest[(len(rest) - 1) // grades_left] if len(rest) else grade_start
        boundaries.append(int(hardest) + 1)
    return Grading(boundaries[1:], set(_grades(boundaries[1:], hardness)))
