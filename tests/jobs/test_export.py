import csv
import json
import os
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from support import each_rules, read_csv, switches

import tripeaks_cli
from tripeaks_cli.jobs.selection import permutation


def numbers(cli, words):
    return [row["number"] for row in cli(f"export {words} --format jsonl").lines()]


@each_rules
@pytest.mark.parametrize("form", ["line", "csv", "json", "jsonl", "parquet"])
def test_formats_read_back_with_their_rules(cli, rules, form):
    cli(f"export 5-9 --raw -o out.{form}", *rules.flags)
    boards, back = (
        tripeaks_cli.load("5-9", raw=True, **switches(rules)),
        tripeaks_cli.load(f"out.{form}"),
    )
    names = ["game", "wrap", "queens_on_kings", "deal"] if form == "line" else boards.columns
    assert back[names].equals(boards[names])


@pytest.mark.parametrize("form", ["pysol", "solvitaire"])
def test_golf_formats(cli, refused, form):
    written = cli("export 1-3 --game golf --format", form)
    assert not written.err
    back = cli("solve - --json", stdin=written.out).lines()
    assert back == cli("solve 1-3 --game golf --json").lines()
    assert "read it back with" in cli("export 1 --game golf --wrap --format", form).err
    assert "Golf boards only" in refused("export 1 -o out.txt --format", form)
    assert os.listdir() == []


def test_golf_formats_put_each_card_where_their_programs_expect_it(cli):
    cards = read_csv("golf.csv")[0]["deal"].split()
    export = "export 1 --game golf --numbering pysolfc --format"
    lines = cli(export, "pysol").out.splitlines()
    assert lines[:3] == [f"Talon: {' '.join(cards[36:])}", "Foundations: TH", "JD 5H KH AS 4H"]
    board = cli(export, "solvitaire").json()
    assert (board["hole"], board["stock"][-1]) == ("10H", cards[36])
    assert board["tableau piles"][0] == ["JD", "5H", "KH", "AS", "4H"]


def test_csv_after_a_spreadsheet_has_saved_it(cli):
    cli("export 998-1002 --game golf --raw -o out.csv")
    with open("out.csv", newline="") as stream:
        rows = [
            [{"true": "WAHR", "false": "FALSCH"}.get(c, c) for c in r] for r in csv.reader(stream)
        ]
    with open("saved.csv", "w", newline="", encoding="utf-8-sig") as stream:
        csv.writer(stream, delimiter=";").writerows(rows)
    assert tripeaks_cli.load("saved.csv").equals(tripeaks_cli.load("out.csv"))
    cli("verify saved.csv --allow-unsolvable")


def test_stored_text_never_becomes_a_formula(cli):
    tripeaks_cli.load(1).assign(solution="=1+1").to_parquet("c.parquet")
    assert (
        cli("export c.parquet --format csv --columns solution,deal").out.split()[1][:5] == "'=1+1"
    )


def test_filters(cli):
    rows = tripeaks_cli.load("1-200", game="golf", raw=True)
    raw = "1-200 --game golf --raw"
    assert numbers(cli, f"{raw} --solvable") == rows.number[rows.solvable].tolist()
    assert numbers(cli, f"{raw} --unsolvable") == rows.number[~rows.solvable].tolist()
    assert (
        numbers(cli, f"{raw} --min-draws 9-11")
        == rows.query("9 <= min_draws <= 11").number.tolist()
    )


def test_the_next_batch_starts_after_the_last_number_scanned(cli):
    whole = numbers(cli, "1-999999999 --min-draws 8-9 --limit 20")
    first = cli("export 1-999999999 --min-draws 8-9 --limit 10")
    assert f"last number scanned was {whole[9]}." in first.err
    assert numbers(cli, f"{whole[9] + 1}-999999999 --min-draws 8-9 --limit 10") == whole[10:]
    short = cli(f"export 1-{whole[2] - 1} --min-draws 8-9 --limit 10").err
    assert "Only 2 boards matched" in short and f"was {whole[2] - 1}." in short


def test_difficulty_is_graded_on_the_fly(cli):
    cli("export 1-100000 --game golf --difficulty hard --limit 9 -o levels.json")
    levels = json.loads(Path("levels.json").read_text())
    rated = tripeaks_cli.load(f"1-{levels[-1]['number']}", game="golf", extras="difficulty")
    assert len(levels) == 9
    assert levels == rated[rated.difficulty == "hard"].to_dict("records")


@pytest.mark.parametrize("boards", ["1-400", "c.parquet"])
def test_samples_depend_only_on_the_seed(cli, boards):
    cli("generate 1-400 -o c.parquet")
    sample = numbers(cli, f"{boards} --sample 25 --seed 1 --jobs 1")
    assert sample == sorted(set(sample)) and len(sample) == 25
    assert sample == numbers(cli, f"{boards} --sample 25 --seed 1 --jobs 3")
    assert sample != numbers(cli, f"{boards} --sample 25 --seed 2")


def test_the_sampling_order_is_fair():
    assert sorted(permutation(1000, 5)) == list(range(1000))
    firsts = Counter(next(permutation(10, seed)) for seed in range(3000))
    assert all(230 < firsts[index] < 370 for index in range(10))


def test_a_selection_is_a_catalogue_that_verifies(cli):
    cli("export 1-300 --game golf --min-draws 10-12 --sample 15 -o some.parquet")
    assert len(pd.read_parquet("some.parquet")) == 15
    cli("verify some.parquet")
    assert "selection" in cli("stats some.parquet").err


def test_one_bad_board_leaves_no_file(cli, refused):
    deals = cli("export 1-5000").out + "AS KS\n"
    assert "line 5002" in refused("export - -o out.csv", stdin=deals)
    assert "line 5002" in refused("generate - -o out.parquet", stdin=deals)
    assert "line 5002" in refused("generate - -o out/", stdin=deals)
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--format csv --columns number,colour", "unknown column 'colour'"),
        ("--columns number", "not to line"),
        ("-o out.xlsx", "not know the format"),
        ("--format parquet", "-o with a name that ends in .parquet"),
        ("--limit 2 --sample 2", "not both"),
        ("--unsolvable", "--raw"),
        ("--min-draws few", "--min-draws"),
    ],
)
def test_bad_flags(refused, flags, cause):
    assert cause in refused(f"export 1-5 {flags}")


def test_an_export_without_deals_says_that_it_cannot_be_read_back(cli):
    assert "no deal column" in cli("export 1 --format csv --columns number,game,wrap").err
