"""Games with special cards, through the commands and the stored formats."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import DATA

import tripeaks_cli
from tripeaks_cli.play.records import store_path

# These samples are never rewritten, because every later release must read them.
SAMPLES = DATA / "format-3"
PACK = DATA / "pack-2" / "levels.json"
FAIR = SAMPLES / "game.toml"  # a game with every kind of special card


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"kind": "bomb"}, "bomb"),
        ({"spots": [1]}, "kind"),
        ({"kind": "rope", "spots": [1], "count": 2}, "count"),
        ({"kind": "rope", "spots": [5]}, "spot 5 is out of range"),
        ({"kind": "rope", "spots": [0]}, "a tile (plus or pair) can be no other kind"),
        ({"kind": "tick", "spots": [1], "step": 2}, "step"),
        ({"kind": "fuse", "spots": [1]}, "count"),
        ({"kind": "plus", "spots": [1, 2, 3], "count": 10}, "deck"),
    ],
)
def test_a_bad_entry_is_named(refused, entry, cause):
    specials = [{"kind": "plus", "spots": [0], "count": 1}, entry]
    Path("g.json").write_text(
        json.dumps({"rows": [" # #", "# # #"], "stock": 30, "specials": specials})
    )
    [message] = refused("games g.json").splitlines()
    assert "specials, entry 2" in message and cause in message


@pytest.mark.parametrize(
    "words",
    [
        "advise 1",
        "simulate 1 --strategy expert",
        "solve 1 --goal score",
        "generate 1 --with optima -o c.parquet",
    ],
)
def test_what_cannot_serve_says_so(refused, words):
    assert "special cards" in (message := refused(words, "--game", FAIR)) and "fair" in message


@pytest.mark.parametrize("name", ["catalogue.parquet", "folder"])
def test_format_3_opens_whole(cli, name):
    path = SAMPLES / name
    assert cli("verify --allow-unsolvable --json", path).json() == {"boards": 20, "faults": []}
    stored = pd.read_parquet(path)
    assert tripeaks_cli.load(path).astype(stored.dtypes).equals(stored)


def test_a_folder_a_checkpoint_and_records_go_on(cli):
    shutil.copytree(SAMPLES / "folder", "d")
    assert cli("generate 1-30 --raw -o d/ --json --game", FAIR).json()["written"] == 10
    shutil.copy(SAMPLES / "checkpoint.json", "c.json")
    resumed = cli("stats 1-150 --checkpoint c.json --game", FAIR)
    assert "100 boards are already" in resumed.err
    assert resumed.out == cli("stats 1-150 --game", FAIR).out
    store_path().parent.mkdir()
    shutil.copy(SAMPLES / "records.json", store_path())
    assert cli("records --json --game", FAIR).json()["best_score"]["value"] == 69


def test_pack_2_opens_whole(cli):
    assert cli("verify --json", PACK).json() == {"boards": 3, "faults": []}
    pack = json.loads(PACK.read_text())
    games = [game | {"shuffle": "together"} for game in pack["games"]]
    assert cli("export --format pack", PACK).json() == pack | {"format_version": 3, "games": games}
    assert [row["met"] for row in cli("audit --json", PACK).lines()] == [True] * 3
    pack["levels"][0]["reserve"].reverse()
    Path("p.json").write_text(json.dumps(pack))
    assert "reserve" in cli("verify p.json", status=1).out


def test_a_level_is_made_to_order():
    plan = pd.DataFrame({"game": [str(FAIR)], "win_rate": [0.5]})
    [level] = tripeaks_cli.levels(plan)["pack"]["levels"]
    played = tripeaks_cli.simulate(level["deal"], "reference", game=FAIR, plays=4000, seed=9)
    assert level["met"] and 0.43 < played.win_rate[0] < 0.57


@pytest.mark.parametrize("words", ["show", "show --json", "export", "export --format csv"])
def test_what_is_printed_reads_back(cli, words):
    text = cli(words, "1-3", "--game", FAIR).out
    assert cli("export - --game", FAIR, stdin=text).out == cli("export 1-3 --game", FAIR).out


def test_a_bot_sees_the_special_cards_and_wins_by_hints(cli):
    moves = []
    while (now := cli("play 3 --json --game", FAIR, stdin=" ".join([*moves, "h"])).lines()[-1])[
        "hint"
    ]:
        moves.append(now["hint"])
    start, *_, undone = cli("play 3 --json --game", FAIR, stdin=f"{moves[0]} undo").lines()
    assert now["status"] == "won" and start.items() <= undone.items()
    assert [spot for spot, card in enumerate(start["tableau"]) if card == "##"] == [2, 5, 8]
    by_kind = {entry["kind"]: entry for entry in start["specials"]}
    assert (by_kind["rope"]["spots"], by_kind["fuse"]["left"]) == ([3, 11], [6])
    text = cli("play 3 --game", FAIR).out
    assert all(mark in text for mark in ("[##$", "[&A]", "[&a]", "[+2]", "[##~", "[##!"))
    assert len(by_kind) == 7 and all(f" {kind}: " in text for kind in by_kind)
