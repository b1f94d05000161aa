"""Format 1 has room for other graders, settings, constant columns and games."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import DATA

import tripeaks_cli
from tripeaks_cli.store.metadata import IMPLIED_SETTINGS, changed_settings

FORMAT_1 = DATA / "format-1"


def test_grades_of_another_grader_are_unchecked_but_no_fault(cli):
    rows = tripeaks_cli.load("1-12", extras="difficulty")
    rows.loc[:5, ["grader", "win_rate", "difficulty"]] = [2, 0.123, "fiendish"]
    rows.to_parquet("c.parquet")
    assert "another grader version" in cli("verify c.parquet").err
    assert tripeaks_cli.load("c.parquet").equals(rows)
    rows.loc[[0, 11], "win_rate"] = [7.0, 0.123]
    rows.loc[1, "min_draws"] += 1
    rows.to_parquet("c.parquet")
    assert [fault["number"] for fault in tripeaks_cli.verify("c.parquet")["faults"]] == [1, 2, 12]


def test_released_grades_are_no_fault_under_a_new_grader(cli, monkeypatch):
    monkeypatch.setattr("tripeaks_cli.analysis.difficulty.GRADER", 2)
    monkeypatch.setattr("tripeaks_cli.analysis.difficulty.PLAYS", 7)
    checked = cli("verify --allow-unsolvable", FORMAT_1 / "catalogue.parquet")
    assert "another grader version" in checked.err


def test_a_setting_younger_than_the_file(monkeypatch):
    recorded = json.loads((FORMAT_1 / "checkpoint.json").read_text())["settings"]
    assert not changed_settings(recorded, recorded | {"jokers": 0})
    monkeypatch.setitem(IMPLIED_SETTINGS, "jokers", 0)
    assert not changed_settings(recorded, recorded | {"jokers": 0})
    assert changed_settings(recorded, recorded | {"jokers": 2}) == "jokers 0, not 2"
    assert changed_settings({}, {"game": "golf"}) == "game null, not 'golf'"


def with_a_new_setting(path):
    stored = json.loads(Path(path).read_text())
    stored["settings"]["jokers"] = 0
    Path(path).write_text(json.dumps(stored | {"note": "new"}))


def test_a_checkpoint_with_a_new_setting(cli):
    with_a_new_setting(shutil.copy(FORMAT_1 / "checkpoint.json", "c.json"))
    assert "1,000 boards are already counted" in cli("stats 1-1100 --checkpoint c.json").err


def test_a_folder_with_a_new_setting_and_column(cli):
    shutil.copytree(FORMAT_1 / "folder", "d")
    with_a_new_setting("d/_tripeaks.json")
    part = "d/boards-000000000000010.parquet"
    pq.write_table(pq.read_table(part).append_column("jokers", pa.array([0] * 10)), part)
    cli("verify d")
    assert cli("generate 1-30 -o d/ --json").json()["written"] == 10
    assert tripeaks_cli.load("d").drop(columns="jokers").equals(tripeaks_cli.load("1-30"))


@pytest.mark.parametrize(
    "unknown",
    [
        {"game": "black-hole", "definition": {"stock": 0}, "best_score": {"points": [1.5]}},
        {"game": "golf", "wrap": "sometimes", "best_score": None},
    ],
    ids=["game", "rules"],
)
def test_records_of_an_unknown_game_are_kept_whole(cli, monkeypatch, unknown):
    monkeypatch.setenv("TRIPEAKS_HOME", ".")
    stored = json.loads((FORMAT_1 / "records.json").read_text()) | {"streak": 3}
    stored["records"][0]["fastest"] = {"seconds": 12}
    stored["records"].insert(0, unknown)
    Path("records.json").write_text(json.dumps(stored))
    shown = cli("records")
    assert "126  board 42" in shown.out and unknown["game"] in shown.err
    cli("play 3 --game golf --record", stdin=tripeaks_cli.solve(3, game="golf")["solution"])
    rewritten = json.loads(Path("records.json").read_text())
    assert rewritten["records"].pop()["best_score"]["number"] == 3
    assert rewritten == stored | {"format_version": 2}
    assert [entry["game"] for entry in cli("records --json").lines()] == ["tripeaks", "golf"]
