from pathlib import Path

import pandas as pd
import pytest

import tripeaks_cli


@pytest.fixture
def exported(cli):
    def numbers(words):
        return [row["number"] for row in cli(f"export --format jsonl {words}").lines()]

    return numbers


@pytest.mark.parametrize("name", ["used.txt", "used.csv", "used.json", "used.parquet"])
def test_deals_are_left_out_whatever_their_source(cli, exported, name):
    cli("export 5 2 --game golf -o", name)
    assert exported(f"1-7 --game golf --exclude {name} --exclude 7") == [1, 3, 4, 6]


def test_stored_boards_lose_the_deals_of_numbers_in_their_game(cli, exported):
    cli("export 1-5 --game golf --raw -o golf.parquet")
    assert exported("golf.parquet --exclude 2-4") == [1, 5]
    cli("export 30 20 10 --game golf -o golf.txt")
    assert exported("golf.txt --exclude 1-10") == [1, 2]


def test_bare_deals_are_of_the_game_exported(cli, exported):
    Path("used.txt").write_text(tripeaks_cli.solve(2, game="golf")["deal"])
    cli("export 1-3 --game golf -o golf.parquet")
    assert exported("golf.parquet --exclude used.txt") == [1, 3]


def test_a_number_dealt_again_is_another_deal(cli, exported):
    cli("export 1-12 --game golf -o used.parquet")
    rows = pd.read_parquet("used.parquet")
    expected = rows.number[rows.redeals > 0].tolist()
    assert 0 < len(expected) < 12
    assert exported("1-12 --game golf --raw --exclude used.parquet") == expected


@pytest.mark.parametrize("name", ["used.txt", "used.parquet"])
@pytest.mark.parametrize("flags", ["--stock 15", "--game golf", "--no-wrap"])
def test_another_game_has_other_deals(cli, name, flags):
    cli("export 1-3 --raw -o", name)
    result = cli(f"export 1-3 --raw {flags} --format jsonl --exclude {name}")
    assert len(result.lines()) == 3 and "leaves nothing out" in result.err


def test_a_vast_range_is_passed_over_at_once(exported):
    words = "1-2000000000000 --exclude 2-1000000000000"
    assert exported(f"{words} --limit 2") == [1, 10**12 + 1]
    assert min(exported(f"{words} --sample 30")) > 10**12


def test_numbers_of_a_tiny_game_share_deals(cli):
    Path("tiny.toml").write_text('rows = ["o"]\nstock = 0\n')
    flags = "--game tiny.toml --raw"
    used, every = (
        cli(f"export {boards} {flags}").out.splitlines()[1:] for boards in ("1-200", "201-400")
    )
    left = cli(f"export 201-400 --exclude 1-200 {flags}").out.splitlines()[1:]
    assert left == [deal for deal in every if deal not in used] != every


def test_all_may_be_left_out(cli):
    assert "No board matched" in cli("export 1-5 --exclude 1-9 --format jsonl").err
    assert "Only 0 boards matched" in cli("export 1-5 --exclude 1-9 --sample 2").err


def test_what_is_left_is_a_sound_catalogue(cli):
    cli("export 1-9 --exclude 4-5 -o left.parquet")
    assert cli("verify left.parquet --json").json() == {"boards": 7, "faults": []}


def test_a_second_word_is_not_quietly_exported(cli, refused):
    assert "repeat the flag for each" in refused("export 1-9 --exclude 3 4")
    assert "repeat the flag for each" in cli("export --exclude 3 4 1-9").err
    assert "--exclude: cannot read gone.csv" in refused("export 1-9 --exclude gone.csv")


def test_exclude_in_python():
    def left(exclude):
        tripeaks_cli.export("1-5", "left.csv", exclude=exclude, force=True)
        return pd.read_csv("left.csv").number.tolist()

    rows = tripeaks_cli.load([2, 4])
    for exclude in (rows, rows.number, rows.deal, [2, 4], [rows[:1], "4"]):
        assert left(exclude) == [1, 3, 5]
    assert left([]) == left(rows[:0]) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "# game=golf\n",
        "number,deal\n",
        "[]",
        '{"format_version":1,"games":[],"levels":[]}',
        None,
    ],
)
def test_nothing_used_yet_leaves_nothing_out(cli, content):
    if content is None:
        tripeaks_cli.load(1)[:0].to_parquet("used")
    else:
        Path("used").write_text(content)
    done = cli("export 1-3 --exclude used --exclude 2 --format jsonl")
    assert [row["number"] for row in done.lines()] == [1, 3] and "no boards" in done.err
