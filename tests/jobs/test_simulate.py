"""The rows, summary and plot of `simulate`, and strategies that are functions."""

import os
from pathlib import Path

import pandas as pd
import pytest

import tripeaks_cli
from tripeaks_cli import TripeaksError


def first_card(state):
    return (state["playable"] or ["d"])[0]


def test_the_rows_add_up_to_the_summary(cli):
    words = "simulate 1-40 --plays 7 --strategy uncover --strategy random --json -o"
    summary = cli(words, "rows.parquet").lines()
    cli(words, "rows.csv", "--jobs", 1)
    rows = pd.read_parquet("rows.parquet")
    pd.testing.assert_frame_equal(rows, pd.read_csv("rows.csv"))
    names = "number strategy plays wins near_misses mean_score mean_left mean_spare"
    names += " game wrap queens_on_kings stock_size scoring"
    assert list(rows) == names.split() and rows.number.tolist() == sorted([*range(1, 41)] * 2)
    assert rows.mean_spare.isna().equals(rows.wins == 0)
    for result in summary:
        own = rows[rows.strategy == result["strategy"]]
        assert (own.wins.sum(), own.near_misses.sum()) == (result["wins"], result["near_misses"])
        assert result["near_miss_rate"] == own.near_misses.sum() / 280
        assert own.mean_left.mean() == pytest.approx(result["mean_left"])
        spare = (own.mean_spare * own.wins).sum()
        assert spare == pytest.approx((result["mean_spare"] or 0) * result["wins"])


def test_the_text_has_near_misses_and_spare_stock(cli):
    words = "simulate 1-40 --strategy uncover"
    result = cli(words, "--json").json()
    row = cli(words).out.splitlines()[3].split()
    assert row[-2:] == [f"{result['near_miss_rate']:.1%}", f"{result['mean_spare']:.2f}"]


def test_files_are_replaced_only_with_force(cli, refused):
    Path("rows.csv").write_text("mine")
    assert "--force" in refused("simulate 1 -o rows.csv --plot plays.svg")
    assert ".parquet or .csv" in refused("simulate 1 -o rows.txt")
    assert os.listdir() == ["rows.csv"] and Path("rows.csv").read_text() == "mine"
    cli("simulate 1-5 -o rows.csv --plot plays.svg --force")
    assert len(pd.read_csv("rows.csv")) == 30 and "longest-run" in Path("plays.svg").read_text()


def test_a_function_gets_the_states_of_piped_play(cli):
    states = []
    tripeaks_cli.simulate(
        42, lambda state: states.append(state) or first_card(state), output="r.csv"
    )
    *piped, end = cli("play 42 --json", stdin=" ".join(map(first_card, states))).lines()
    assert states == piped and end["status"] != "playing"
    row, left = pd.read_csv("r.csv").iloc[0], sum(card is not None for card in end["tableau"])
    assert (row.mean_score, row.mean_left) == (end["score"], left)
    assert (row.wins, row.near_misses) == (left == 0, 1 <= left <= 3)


def test_a_function_cannot_see_hidden_cards():
    def opening(cards):
        states = []
        tripeaks_cli.simulate(" ".join(cards), lambda s: states.append(s) or first_card(s))
        return states[0]

    cards = tripeaks_cli.solve(42)["deal"].split()
    assert opening(cards) == opening(cards[17::-1] + cards[18:29] + cards[:28:-1])


def test_functions_mix_with_named_players():
    def drawing(state):
        return "d" if state["stock"] else state["playable"][0]

    players = ["greedy", first_card, drawing, drawing]
    results = tripeaks_cli.simulate("1-20", players, plays=2).set_index("strategy")
    assert results.index.tolist() == ["greedy", "first_card", "drawing", "drawing-2"]
    assert results.wins.greedy == tripeaks_cli.simulate("1-20", "greedy", plays=2).wins[0]
    assert results.versus.first_card["drawing"]["difference"] == results.win_rate.first_card > 0
    assert results.mean_spare.isna().tolist() == [False, False, True, True]


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("d", r"move 24 \('d'\): the stock is empty"),
        ("@0", r"move 1 \('@0'\): that card is not open"),
        ("undo", "not a move"),
        (None, r"move 1 \(null\): that is not a move"),
    ],
)
def test_an_illegal_move_is_named_and_nothing_is_written(move, cause):
    with pytest.raises(TripeaksError, match=f"board 42, .*{cause}"):
        tripeaks_cli.simulate(42, lambda state: move, output="rows.parquet")
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("flags", "words", "numbering", "raw"),
    [
        ("", "9 solvable boards", "native", False),
        ("--raw", "9 raw boards", "native", True),
        ("--numbering pysolfc", "9 raw PySolFC deals", "pysolfc", True),
    ],
)
def test_it_says_which_boards_were_played(cli, flags, words, numbering, raw):
    command = f"simulate 1-9 --strategy greedy --seed 4 {flags}"
    assert words in cli(command).out
    assert {"numbering": numbering, "raw": raw, "seed": 4}.items() <= cli(
        command, "--json"
    ).json().items()
