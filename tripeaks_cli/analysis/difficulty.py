"""How hard a board plays: the results of a fixed reference player, cut at fixed thresholds."""

import numpy as np

from tripeaks_cli.analysis.players.games import play_games
from tripeaks_cli.catalogue.columns import Columns
from tripeaks_cli.game.rules import Rules
from tripeaks_cli.options import GRADES, Strategy
from tripeaks_cli.solver.vectors import Array

# Catalogues store this version. Raise it with any change to the numbers in this file or to the
# reference player.
GRADER = 1
PLAYS = 200
LOSS_PENALTY = 4  # a lost game counts as this many more cards left

# Where medium, hard and expert begin: the quartiles of hardness over boards 1-20000, rounded.
THRESHOLDS = {
    Rules("tripeaks", wrap=True, queens_on_kings=True): (1.7, 3.6, 5.5),
    Rules("tripeaks", wrap=False, queens_on_kings=True): (4.5, 6.2, 7.8),
    Rules("tripeaks", wrap=False, queens_on_kings=False): (5.4, 7.0, 8.6),
    Rules("golf", wrap=True, queens_on_kings=True): (4.9, 6.7, 8.5),
    Rules("golf", wrap=False, queens_on_kings=True): (7.4, 9.1, 11.1),
    Rules("golf", wrap=False, queens_on_kings=False): (8.6, 10.4, 12.5),
}


def rate(rules: Rules, decks: Array, solvable: Array) -> Columns:
    """The difficulty columns. A board that cannot be cleared has results but no grade."""
    # Every board gets the same dice, so that its number and its neighbours cannot matter.
    played = play_games(Strategy.REFERENCE, rules, decks, PLAYS, 0, np.zeros(len(decks), np.int64))
    # In whole numbers, so that no rounding can move a board across a threshold.
    hardness = played.cards_left + LOSS_PENALTY * (PLAYS - played.wins)
    steps = [round(threshold * PLAYS) for threshold in THRESHOLDS[rules]]
    grades = np.array(GRADES, object)[np.searchsorted(steps, hardness, side="right")]
    grades[solvable == 0] = None
    return {
        "win_rate": played.wins / PLAYS,
        "mean_left": played.cards_left / PLAYS,
        "difficulty": grades,
        "grader": np.full(len(decks), GRADER),
    }
