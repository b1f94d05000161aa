"""A table that leaves out its game or a rule is never read under rules that it contradicts."""

from pathlib import Path

import duckdb
import pandas as pd
import pytest
from support import DATA

import tripeaks_cli

CALENDARS = DATA / "calendar-1"  # written by release 2.1.0, and never rewritten


@pytest.mark.parametrize(
    ("name", "given", "needed"),
    [
        ("golf.csv", "", "--game golf --no-wrap"),
        ("golf-wrap.jsonl", "", "--game golf --wrap"),
        ("golf-wrap.jsonl", "--game golf", "--wrap"),
        ("no-wrap.json", "", "--game tripeaks --no-wrap"),
        ("no-wrap.json", "--game tripeaks", "--no-wrap"),
    ],
)
def test_a_calendar_of_release_2_1_needs_its_flags(cli, refused, name, given, needed):
    assert f"so give {needed}" in refused(f"export {given} -o page.html", CALENDARS / name)
    page = cli(f"export {given} {needed} --format html", CALENDARS / name).out
    assert page == cli(f"export 1-8 {given} {needed} --daily 2026-12-29 --format html").out


def test_a_calendar_that_fits_what_is_assumed_needs_no_flag(cli):
    cli("export -o tripeaks.html", CALENDARS / "tripeaks.csv")
    cli("export -o golf.html --game golf", CALENDARS / "golf.csv")
    cli("export -o hill.html --game hill", CALENDARS / "hill.csv")


def test_a_catalogue_that_was_partitioned_by_a_rule(cli, refused):
    cli("generate 1-60 --game golf --wrap --raw -o c.parquet")
    duckdb.sql("copy (from 'c.parquet') to 'parts' (format parquet, partition_by wrap)")
    for path in ("parts/wrap=true", "parts/wrap=true/data_0.parquet"):
        assert "so give --wrap." in refused("stats", path)
        assert cli("stats --wrap --json", path).json()["unsolvable"] == 3
        assert cli("stats --no-wrap --json", path).json()["unsolvable"] == 35


@pytest.mark.parametrize("fact", ["solvable", "min_draws", "min_left", "solution", "par"])
def test_each_fact_can_show_the_rules(cli, refused, fact):
    cli(f"export 1-60 --game golf --wrap --raw --columns deal,{fact} -o c.csv")
    assert "so give --wrap." in refused("stats c.csv --game golf")


def test_a_contradiction_far_down_the_file(refused, monkeypatch):
    monkeypatch.setattr("tripeaks_cli.boards.entries._CHUNK_ROWS", 10)
    rows = tripeaks_cli.load("1-60", game="golf", raw=True, queens_on_kings=False)
    rows.sort_values("solvable", ascending=False)[["deal", "solvable"]].to_csv("c.csv")
    assert "--no-queens-on-kings" in refused("stats c.csv --game golf")


def test_a_fact_that_is_simply_wrong_is_a_fault(cli):
    rows = tripeaks_cli.load("1-20", game="golf")[["number", "deal", "min_draws"]]
    rows.loc[3, "min_draws"] = 0
    rows.to_csv("c.csv", index=False)
    assert cli("verify c.csv --game golf", status=1).out.startswith("Board 4: min_draws is 0")


def test_numbers_alone_can_be_read_back(cli):
    for name in ("n.csv", "n.json", "n.jsonl"):
        assert "read it back" not in cli("export 5 9 --columns number -o", name).err
        assert cli("export --numbers", name).out == cli("export 5 9").out
    assert "with --game golf" in cli("export 5 --game golf --columns number --format csv").err


def test_another_programs_seeds_are_not_taken_for_our_numbers(cli, refused):
    seeds = DATA / "reports" / "foreign-seeds.txt"
    pd.read_csv(seeds, names=["seed"]).to_csv("seeds.csv", index=False)
    for path in (DATA / "reports" / "seed-list.json", seeds, Path("seeds.csv")):
        message = refused("verify", path)
        assert "must be given with their cards" in message and "proves nothing" in message
        assert "Ace" not in message and "instead of 52" not in message
    result = cli("verify --numbers", seeds).out.splitlines()[-1]
    assert "no faults" in result and "always solvable, so this proves nothing" in result
