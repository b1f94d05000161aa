import hashlib

import numpy as np
import pytest
from support import as_rows, deck_of, each_rules, switches

import tripeaks_cli
from tripeaks_cli.options import GRADES, Strategy
from tripeaks_cli.players.run import play_games


@each_rules
def test_grades_are_well_filled_and_predict_another_player(rules):
    # These boards were not used to set the thresholds.
    boards = tripeaks_cli.load("1000001-1000500", extras="difficulty", **switches(rules))
    assert all((boards.difficulty == grade).mean() > 0.1 for grade in GRADES)
    decks = as_rows(map(deck_of, boards.deal))
    wins = play_games(Strategy.EVEN, rules, decks, 50, 1, boards.number.to_numpy()).wins
    assert (np.diff([wins[boards.difficulty == grade].mean() for grade in GRADES]) < 0).all()


@pytest.mark.parametrize(
    ("game", "digest"), [("tripeaks", "f3a338d701af5070"), ("golf", "e13de1042db2a3e6")]
)
def test_grader_1_never_changes(cli, game, digest):
    columns = "--columns win_rate,mean_left,difficulty,grader"
    grades = cli(f"export 1-100 --format jsonl {columns} --game {game}").out
    assert hashlib.sha256(grades.encode()).hexdigest()[:16] == digest


def test_a_grade_depends_on_the_deal_alone():
    numbered = tripeaks_cli.load("1-70", extras="difficulty").iloc[-1]
    typed = tripeaks_cli.load(numbered.deal, extras="difficulty").iloc[0]
    assert typed["win_rate":].equals(numbered["win_rate":])
