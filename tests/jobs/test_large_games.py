"""Searched games through the commands: undecided rows, effort, and what is refused."""

import pandas as pd
import pytest
from support import GAMES, read_csv

import tripeaks_cli
from tripeaks_cli.analysis.intervals import share_interval

FIELD = GAMES / "field.toml"
WEAK = ("--game", FIELD, "--effort", 3000)


@pytest.fixture
def weak(cli):
    """Write a catalogue with too little effort, and return the numbers of its undecided rows."""
    assert (
        "undecided, with null in the solvable column"
        in cli("generate 1-40 -o c.parquet", *WEAK).out
    )
    rows = pd.read_parquet("c.parquet")
    undecided = rows.number[rows.solvable.isna()].tolist()
    assert 3 < len(undecided) < 37
    return undecided


@pytest.mark.parametrize("game", ["black-hole", "all-in-a-row"])
def test_pysolfc_deals_and_verdicts(game):
    rows = [row for row in read_csv("large.csv") if row["game"] == game][:12]
    found = tripeaks_cli.load("1-12", game=game, numbering="pysolfc")
    assert found.deal[:3].tolist() == [row["deal"] for row in rows[:3]]
    assert found.solvable.tolist() == [row["solvable"] == "1" for row in rows]
    assert found.solution.notna().tolist() == found.solvable.tolist()


def test_pysolfc_knows_only_its_own_games(refused):
    assert "PySolFC has no deals of field" in refused("show 1 --numbering pysolfc --game", FIELD)


def test_a_board_does_not_depend_on_the_effort(weak):
    some, full = tripeaks_cli.load("c.parquet"), tripeaks_cli.load("1-40", game=FIELD)
    decided = some.solvable.notna()
    assert full.solvable.all() and some.solvable[decided].all()
    assert some.deal[decided].equals(full.deal[decided])
    assert (some.redeals <= full.redeals).all() and full.redeals.any()
    assert some.loc[~decided, ["min_draws", "min_left", "solution"]].isna().all(axis=None)


def test_verify_faults_provisional_rows_with_the_stored_effort(cli, weak):
    faults = cli("verify c.parquet --allow-unsolvable --json", status=1).json()["faults"]
    assert [(f["number"], f["problem"][:9]) for f in faults] == [(n, "undecided") for n in weak]
    cli("export c.parquet --solvable -o sound.parquet")
    assert cli("verify sound.parquet --json").json()["boards"] == 40 - len(weak)
    assert "would be replaced by other shuffles" in cli("export c.parquet").err


@pytest.mark.parametrize("output", ["better.parquet", "better/"])
def test_more_effort_settles_a_catalogue(cli, weak, output):
    assert "undecided" in cli("simulate c.parquet --strategy greedy").err
    for _ in range(1 + output.endswith("/")):
        cli("generate c.parquet --effort 500,000 -o", output)
    assert tripeaks_cli.load(output).equals(tripeaks_cli.load("1-40", game=FIELD, effort=500_000))
    assert cli("show c.parquet --effort 500000").out == cli("show", output).out


def test_verify_takes_no_stored_verdict_on_trust(cli, weak):
    rows = tripeaks_cli.load("c.parquet")
    rows.loc[rows.solvable.isna(), ["solvable", "min_left"]] = True, 0
    rows.to_parquet("c.parquet")
    faults = cli("verify c.parquet --json", status=1).json()["faults"]
    assert {fault["number"] for fault in faults} == set(weak)

    rows = tripeaks_cli.load("1-3", game=FIELD)
    rows.assign(min_draws=1).to_parquet("c.parquet")
    assert cli("verify c.parquet", status=1).out.count("min_draws is 1, but should be") == 3


def test_a_stored_win_needs_no_search(cli):
    tripeaks_cli.load("1-20", game=FIELD, raw=True).query("solvable").assign(effort=1).to_parquet(
        "c"
    )
    cli("verify c")


def test_show_and_play_refuse_an_undecided_number(cli, refused, weak):
    for command in ("show", "play"):
        assert "--raw" in refused(f"{command} {weak[0]}", *WEAK)
        cli(f"{command} {weak[0]} --raw", *WEAK)
    answer = cli(f"solve {weak[0]} --json", *WEAK).json()
    assert [answer[key] for key in ("solvable", "min_draws", "min_left", "solution")] == [None] * 4
    assert "Undecided" in cli(f"solve {weak[0]}", *WEAK).out
    assert cli(f"solve {weak[0]} --moves", *WEAK).err == "undecided\n"


def test_stats_allows_for_the_undecided(cli, refused, weak):
    figures = cli("stats 1-40 --json --checkpoint c.json", *WEAK).json()
    lost, undecided = figures["unsolvable"], figures["undecided"]
    assert undecided and figures["min_draws"] is None
    assert figures["ci95"] == [share_interval(lost, 40)[0], share_interval(lost + undecided, 40)[1]]
    assert cli("stats 1-40 --json --checkpoint c.json", *WEAK).json() == figures
    assert "effort" in refused("stats 1-50 --checkpoint c.json --game", FIELD)
    stored = cli("stats c.parquet --json --plot p.png").json()
    assert stored.pop("stored")["undecided"] == len(weak) and stored == figures


def test_solve_proves_the_fewest_draws(cli):
    answers = cli("solve 1-3 --json --game", FIELD)
    assert all(answer["min_draws"] == answer["draws"] for answer in answers.lines())
    cli("verify - --game", FIELD, stdin=answers.out)


@pytest.mark.parametrize(
    "words",
    [
        "solve 1 --goal score",
        "export 1-9 --min-draws 0-3",
        "solve 1 --goal rank --rank K",
        "generate 1-9 --with optima -o c.parquet",
        "export 1 --format csv --columns best_chain",
    ],
)
def test_what_cannot_be_proved_is_refused(refused, words):
    assert "large game" in refused(words, "--game", "black-hole")


def test_grades_and_players():
    rows = tripeaks_cli.load("1-24", game=FIELD, extras="difficulty")
    assert rows.difficulty.nunique() == 4
    assert tripeaks_cli.simulate("1-5", "greedy", game=FIELD).mean_left[0] > 0
