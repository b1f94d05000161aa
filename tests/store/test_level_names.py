"""Every answer that gives a level's board number also gives its name."""

import json
from pathlib import Path

import pandas as pd
import pytest

import tripeaks_cli

NAMES = ["1", "3", "=7H 8S: (a)"]


@pytest.fixture(autouse=True)
def pack():
    plan = pd.DataFrame({"level": NAMES})
    return tripeaks_cli.levels(plan, "p.json", game="hill", stock=8)["pack"]


@pytest.mark.parametrize("command", ["show", "solve", "advise"])
def test_answers_and_headings(cli, command):
    answers = cli(f"{command} p.json --json").lines()
    assert [(answer["number"], answer["level"]) for answer in answers] == [*enumerate(NAMES, 1)]
    for flags in ("--level 3", "--board 2"):
        assert cli(f"{command} p.json --json {flags}").lines() == answers[1:2]
        assert cli(f"{command} p.json {flags}").out.startswith("Level 3 (board 2): hill")
    assert cli(f"{command} 1-9 --board 4 --json").out == cli(f"{command} 4 --json").out
    assert "level" not in cli(f"{command} 4 --json").json()


def test_what_is_shown_reads_back(cli, pack):
    boards = cli("show - --json", stdin=cli("show p.json").out).lines()
    assert [board["deal"] for board in boards] == [level["deal"] for level in pack["levels"]]


def test_rows(cli):
    cli("generate p.json -o a.parquet")
    cli("generate p.json -o folder/")
    cli("generate p.json -o folder/")
    cli("export p.json -o b.parquet")
    cli("export p.json -o c.jsonl --columns deal,level")
    cli("simulate p.json --strategy dig -o d.parquet")
    frames = [pd.read_parquet(name) for name in ("a.parquet", "folder", "b.parquet", "d.parquet")]
    frames += [pd.read_json("c.jsonl", lines=True), tripeaks_cli.load("p.json")]
    for frame in (*frames, tripeaks_cli.solve_many("p.json")):
        assert frame.level.tolist() == NAMES
    cli("export p.json -o e.csv")
    assert pd.read_csv("e.csv").level.tolist() == ["1", "3", f"'{NAMES[2]}"]
    for name in ("a.parquet", "e.csv", "folder"):
        cli("verify", name)
    assert [row["level"] for row in cli("export p.json 5 --format jsonl").lines()] == [*NAMES, None]
    assert tripeaks_cli.solve("p.json", level="3")["number"] == 2


def test_play_and_its_records(cli, pack):
    moves = pack["levels"][1]["solution"]
    assert "You won level 3 (board 2)!" in cli("play p.json --level 3 --record", stdin=moves).out
    assert cli("records --json").json()["best_score"]["level"] == "3"
    assert "level 3" in cli("records").out
    states = cli("play p.json --board 2 --json", stdin="next").lines()
    assert [state["level"] for state in states] == NAMES[1:]


def test_faults(cli, pack):
    pack["levels"][1]["spare"] += 1
    pack["levels"][2]["waste"] = ""
    Path("p.json").write_text(json.dumps(pack))
    faults = cli("verify p.json --json", status=1).json()["faults"]
    assert {fault["number"]: fault["level"] for fault in faults} == {2: NAMES[1], 3: NAMES[2]}
    assert "Level 3 (board 2): spare is" in cli("verify p.json", status=1).out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("show p.json --level 2", "has no level '2': it has '1', '3' and"),
        ("solve p.json --board 4", "board 4 is not in p.json"),
        ("play 7 --level 7", "needs a level pack"),
        ("advise p.json --level 1 --board 1", "not both"),
    ],
)
def test_a_board_that_is_not_there(refused, words, cause):
    assert cause in refused(words)
