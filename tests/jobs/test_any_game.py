"""Games from files and flags, through the commands and the stored formats."""

import json
import random
import shutil
from itertools import groupby
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
import twins
from support import DATA, GAMES, as_rows, opening, random_deal_line, random_variant, read_csv

import tripeaks_cli
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import UNKNOWN, WILD, spell
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.gamefile import definition_of
from tripeaks_cli.game.notation import after, spell_moves
from tripeaks_cli.solver.engine import solver_for
from tripeaks_cli.solver.interface import Detail, Starts
from tripeaks_cli.store.spelling import deal_letters, parse_deals, spell_move_lists

REFERENCE = {
    key: list(rows)
    for key, rows in groupby(read_csv("games.csv"), lambda row: (row["game"], row["flags"]))
}
FANS, STEPS = GAMES / "fans.json", GAMES / "steps.toml"


@pytest.mark.parametrize(("game", "flags"), REFERENCE)
def test_reference_deals_and_values(cli, game, flags):
    rows = REFERENCE[game, flags]
    names = list(rows[0])[2:]
    path = GAMES / game if "." in game else game
    words = f"export 1-30 --raw --format jsonl --columns {','.join(names)} {flags} --game"
    found = [
        {name: "" if value is None else str(value) for name, value in line.items()}
        for line in cli(words, path).lines()
    ]
    assert found == [{name: row[name] for name in names} for row in rows]
    cli(f"verify 1-30 --raw --allow-unsolvable {flags} --game", path)


def test_random_games_are_dealt_as_the_docs_say():
    rng = random.Random(20)
    for number in range(1, 60):
        variant = random_variant(rng)
        size, named = variant.layout.size, list(variant.deck.named_waste)
        pack = [*range(52)] * variant.deck.decks + [WILD] * variant.deck.wilds
        for card in named:
            pack.remove(card)
        cards = list(twins.shuffle(number, 0, pack))
        tableau = [WILD if s.wild else c for s, c in zip(variant.layout.spots, cards, strict=False)]
        Path("game.json").write_text(json.dumps(definition_of(variant)))
        answer = tripeaks_cli.solve(number, game="game.json", raw=True)
        assert answer["deal"] == spell(
            [*tableau, *named, *cards[size:]][: variant.deal_line_length]
        )


def test_rows_are_spelled_and_checked_as_one_board_is():
    rng, twins_met, outcomes = random.Random(21), 0, set()
    for _ in range(120):
        variant = random_variant(rng)
        lines = [random_deal_line(variant, rng) for _ in range(5)]
        deals = as_rows(lines)
        found = solver_for(variant).solve(Starts.openings(variant, deals), Detail.ALL_MOVES)
        spelled = spell_move_lists(variant, deals, found.move_lists)
        assert spelled == [
            spell_moves(opening(variant, d), found.moves(i)) for i, d in enumerate(lines)
        ]
        twins_met += "@" in "".join(spelled)

        spoilt = bytearray(lines[0])
        spoilt[rng.randrange(len(spoilt))] = rng.choice([WILD, UNKNOWN, *spoilt, *range(9)])
        try:
            variant.check_deal_line(bytes(spoilt))
        except TripeaksError:
            sound = False
        else:
            sound = True
        letters = deal_letters(as_rows([lines[0], bytes(spoilt)]))
        assert letters[1].tobytes().decode() == spell(spoilt)
        assert parse_deals(variant, letters)[1].tolist() == [True, sound]
        outcomes.add(sound)
    assert twins_met > 5 and outcomes == {True, False}


def test_a_shorter_stock_agrees_with_the_whole_one():
    short, whole = tripeaks_cli.stats("1-5000", stock=15), tripeaks_cli.stats("1-5000")
    assert 1 - short["unsolvable_rate"] == pytest.approx(whole["solvable_by_stock"][15])
    assert short["solvable_by_stock"] == {n: whole["solvable_by_stock"][n] for n in range(16)}
    assert (short["stock_size"], whole["stock_size"]) == (15, 23)


@pytest.mark.parametrize("tool", ["pandas", "duckdb", "plain", "delta"])
def test_a_catalogue_carries_its_game(cli, tool):
    shutil.copy(FANS, "fans.json")
    cli("generate 1-300 --game fans.json --with optima -o c.parquet")
    Path("fans.json").unlink()
    if tool == "duckdb":
        duckdb.sql("copy (from 'c.parquet' where min_draws < 18) to 'some.parquet'")
    else:
        encoding = {"plain": "PLAIN", "delta": "DELTA_BYTE_ARRAY"}.get(tool)
        options = {"use_dictionary": False, "column_encoding": {"definition": encoding}}
        some = pd.read_parquet("c.parquet").query("min_draws < 18")
        some.to_parquet("some.parquet", **(options if encoding else {}))
    assert "of fans (" in cli("verify some.parquet --subset").out
    assert 20 < len(tripeaks_cli.load("some.parquet")) < 300


def test_a_long_definition_is_stored_once(cli):
    game = json.loads(FANS.read_text())
    game["spots"][0]["art"] = "x" * 900_000
    Path("long.json").write_text(json.dumps(game))
    cli("generate 1-20000 --game long.json -o c.parquet")
    assert Path("c.parquet").stat().st_size < 3_000_000
    assert cli("stats c.parquet --json").json()["boards"] == 20_000


@pytest.mark.parametrize(
    ("flags", "is_standard"),
    [("--stock 23 --scoring chain", True), ("--stock 15", False), ("--scoring microsoft", False)],
)
def test_only_a_standard_variant_needs_no_definition(cli, refused, flags, is_standard):
    cli(f"generate 1-5 {flags} -o c.parquet")
    assert ("definition" not in pq.read_schema("c.parquet").names) == is_standard
    cli(f"verify c.parquet {flags}")
    assert "--stock 9 contradicts" in refused("stats c.parquet --stock 9")


def test_columns_that_contradict_the_definition_are_refused(cli, refused):
    tripeaks_cli.load("1-5", game=STEPS).assign(stock_size=13).to_parquet("c.parquet")
    assert "stock_size is 13, but 14 in its definition" in refused("verify c.parquet")
    rows = tripeaks_cli.load("1-5", game=STEPS)
    rows.loc[3, "definition"] = rows.definition[3].replace('"wrap":true', '"wrap":false')
    rows.to_parquet("c.parquet")
    assert "Board 4: definition is not" in cli("verify c.parquet", status=1).out


@pytest.fixture
def namesakes():
    """Write two games with the same name and size, and a renamed copy of the first."""
    Path("one.toml").write_text('name = "mine"\nstock = 9\nrows = [" #", "# # #"]')
    Path("two.toml").write_text('name = "mine"\nstock = 9\nrows = ["   #", "# # #"]')
    Path("renamed.toml").write_text('stock = 9\nrows = ["  #", " # # #"]')


@pytest.mark.parametrize("job", ["generate 1-{} -o d/", "stats 1-{} --checkpoint c.json"])
def test_runs_are_kept_apart_by_content(cli, refused, namesakes, job):
    cli(job.format(20), "--game", "one.toml")
    for other in ("--game two.toml", "--game one.toml --stock 8", "--game golf"):
        assert "different settings" in refused(job.format(40), *other.split())
    assert "Resuming" in cli(job.format(40), "--game", "renamed.toml").err
    if "d/" in job:
        assert tripeaks_cli.load("d").equals(tripeaks_cli.load("1-40", game="one.toml"))


@pytest.mark.parametrize("job", ["generate 1-{} -o {}/", "stats 1-{} --checkpoint {}.json"])
def test_a_stock_does_not_resume_another(cli, refused, job):
    for name, begun, then in (("a", "", "--stock 20"), ("b", "--stock 20", "")):
        cli(f"{job.format(9, name)} {begun}")
        assert "different settings" in refused(f"{job.format(19, name)} {then}")


@pytest.mark.parametrize("form", ["txt", "csv", "json", "jsonl"])
def test_exports_say_how_to_read_them_back(cli, refused, namesakes, form):
    assert "with --game one.toml." in cli(f"export 1-9 --game one.toml -o out.{form}").err
    assert "give its game file" in refused(f"solve out.{form}")
    assert "another game named mine" in refused(f"solve out.{form} --game two.toml")
    expected = tripeaks_cli.load("1-9", game="one.toml").deal
    for game in ("one.toml", "renamed.toml"):
        assert tripeaks_cli.load(f"out.{form}", game=game).deal.equals(expected)

    flags = "--game golf --stock 12 --wrap --scoring microsoft"
    assert "read it back" not in cli(f"export 1-3 {flags} -o golf.{form}").err
    assert cli(f"solve golf.{form} --json").out == cli(f"solve 1-3 {flags} --json").out


def test_a_game_that_no_shuffle_wins(cli, refused):
    message = refused("generate 1-100000 --stock 0 --no-wrap -o c.parquet")
    assert "20,000 shuffles of board 1 " in message and "--raw" in message and "levels" in message
    assert cli("stats 1-50 --stock 0 --no-wrap --json").json()["unsolvable"] == 50


def test_grades_of_other_games_are_their_own_quartiles():
    rows = tripeaks_cli.load("1001-1600", game=FANS, extras="difficulty")
    assert rows.difficulty.value_counts(normalize=True).between(0.18, 0.32).sum() == 4
    scored = tripeaks_cli.load(rows.deal[:40], game=FANS, scoring="microsoft", extras="difficulty")
    assert scored.difficulty.equals(rows.difficulty[:40])
    usual, microsoft = (
        tripeaks_cli.load("1-60", extras="difficulty", scoring=s) for s in ("chain", "microsoft")
    )
    assert usual.difficulty.equals(microsoft.difficulty)


def test_ties_leave_no_grade_empty():
    grades = tripeaks_cli.load("1-600", game="hill", extras="difficulty").difficulty
    assert grades.value_counts().min() > 10 and grades.nunique() == 4


def test_excluded_text_is_of_the_game_that_a_catalogue_carries(cli):
    rows = tripeaks_cli.load("1-6", game=GAMES / "crown.toml")
    rows.to_parquet("c.parquet")
    cli("export c.parquet --limit 2 -o used.csv")
    for used in ("used.csv", rows.deal[:2], rows[["deal"]][:2]):
        assert tripeaks_cli.export("c.parquet", "new.txt", exclude=used, force=True)["boards"] == 4


def test_twin_cards_are_told_apart_by_their_spot(cli, refused):
    Path("twins.toml").write_text('decks = 2\nstock = 1\nrows = ["# # #"]')
    solve = ("solve --game twins.toml --json", "7H 7H 8S 6C KD")
    assert cli(*solve).json()["solution"] in ("7H@0 8S 7H", "7H@1 8S 7H")
    assert cli(*solve, "--after", "@1").json()["solution"] == "8S 7H"
    assert "7H@0 or 7H@1" in refused(*solve, "--after", "7H")


def test_microsoft_scoring():
    game = {"name": "three", "rows": ["# # # #"], "stock": 1, "scoring": "microsoft"}
    Path("three.json").write_text(json.dumps(game))
    variant = choose_variant("three.json")
    end = after(opening(variant, "2C 3C 4C 9C AC 8D"), "2C 3C 4C d 9C")
    assert end.score == (100 + 300 + 500 + 100) + (500 + 1000 + 5000)


@pytest.mark.parametrize("name", ["catalogue.parquet", "folder", "searched.parquet"])
def test_format_2_opens_whole(cli, name):
    path = DATA / "format-2" / name
    assert cli("verify --allow-unsolvable --json", path).json() == {"boards": 20, "faults": []}
    stored = pd.read_parquet(path)
    assert tripeaks_cli.load(path).astype(stored.dtypes).equals(stored)


def test_a_format_2_folder_and_checkpoint_resume(cli):
    shutil.copytree(DATA / "format-2" / "folder", "d")
    assert cli("generate 1-30 -o d/ --json --game", GAMES / "crown.toml").json()["written"] == 10
    shutil.copy(DATA / "format-2" / "checkpoint.json", "c.json")
    words = ("stats 1-1500 --rate-only --game", STEPS)
    resumed = cli(*words, "--checkpoint", "c.json")
    assert "1,000 boards are already counted" in resumed.err and resumed.out == cli(*words).out
