"""Resuming from a checkpoint after the checkpoint or its boards were edited."""

import json
import os
import shutil
from pathlib import Path

import pytest
from support import DATA, posix_only, without_cards_left

import tripeaks_cli

RELEASED = DATA / "format-1" / "checkpoint.json"
FROM_FILES = DATA / "format-1-from-files"  # made by release 1.0.0 from Golf boards 1-20


@pytest.mark.parametrize("wrong", [{"redeals": 0}, {"min_draws": 3}])
def test_a_checkpoint_of_wrong_values_is_not_used_for_the_mended(cli, refused, wrong):
    rows = tripeaks_cli.load("1-100", game="golf")
    rows.assign(**wrong).to_parquet("c.parquet")
    cli("stats c.parquet --checkpoint c.json")
    saved = Path("c.json").read_bytes()
    rows.assign(**wrong).to_parquet("c.parquet", row_group_size=7)
    assert "100 boards are already counted" in cli("stats c.parquet --checkpoint c.json").err
    rows.to_parquet("c.parquet")
    assert "other stored values" in refused("stats c.parquet --checkpoint c.json")
    assert Path("c.json").read_bytes() == saved


def write_boards(cli, form):
    columns = "--columns number,redeals,game,numbering,deal" if form == "csv" else ""
    cli(f"export 1-20 --game golf {columns} -o boards.{form}")
    return f"boards.{form}"


@pytest.mark.parametrize("form", ["parquet", "csv", "txt"])
def test_a_released_checkpoint_of_a_file_resumes(cli, form):
    boards = write_boards(cli, form)
    shutil.copy(FROM_FILES / f"checkpoint-{form}.json", "c.json")
    for _ in range(2):
        resumed = cli(f"stats {boards} --checkpoint c.json")
        assert "20 boards are already counted" in resumed.err
        assert resumed.out == without_cards_left(cli(f"stats {boards}").out)


@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_a_released_checkpoint_of_wrong_redeals(cli, refused, form):
    shutil.copy(FROM_FILES / "checkpoint-no-redeals.json", "c.json")
    assert "are not those of" in refused(f"stats {write_boards(cli, form)} --checkpoint c.json")


@pytest.mark.parametrize("form", ["parquet", "txt"])
def test_a_released_folder_of_a_file_resumes(cli, form):
    shutil.copytree(FROM_FILES / f"folder-{form}", "d")
    assert "already complete" in cli(f"generate {write_boards(cli, form)} -o d/").out
    cli("verify d")


@pytest.mark.parametrize(
    "edit",
    [
        {"boards": 10},
        {"boards": 0},
        {"boards": -5},
        {"boards": 990},
        {"boards": float("inf")},
        {"first": None},
        {"last": 1001},
        {"first_shuffles": {"5": 5000}},
        {"first_shuffles": {"5": -1}},
        {"first_shuffles": {"5": 1}},
        {"first_shuffles": {"99": 1}, "stored": {"99": 1}},
        {"grades": {"easy": "many"}},
        {"stored": []},
    ],
    ids=json.dumps,
)
def test_impossible_counts(refused, edit):
    stored = json.loads(RELEASED.read_text())
    stored["counts"] |= edit
    Path("c.json").write_text(json.dumps(stored))
    assert "c.json" in refused("stats 1-1500 --checkpoint c.json")
    assert Path("c.json").read_text() == json.dumps(stored)


def test_a_possible_count_that_was_edited(cli, refused):
    cli("stats 1-1000 --checkpoint c.json")
    Path("c.json").write_text(Path("c.json").read_text().replace('"6": 12', '"6": 11'))
    assert "checksum" in refused("stats 1-1000 --checkpoint c.json")


@posix_only
def test_a_pipe_as_a_checkpoint(refused):
    os.mkfifo("c.json")
    assert "not an ordinary file" in refused("stats 1-10 --checkpoint c.json")
