import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import ALL_RULES, DATA, posix_only, start

import tripeaks_cli
from tripeaks_cli.play.records import store_path


def win(cli, number, *flags, goal="draws"):
    answer = tripeaks_cli.solve(number, goal=goal)
    cli(f"play {number}", *flags, stdin=answer["solution"])
    return answer


def test_piped_games_count_only_when_asked(cli):
    win(cli, 42)
    assert cli("records --json").lines() == []
    answer = win(cli, 42, "--record")
    entry = cli("records --json").json()
    assert (entry["game"], entry["wrap"], entry["queens_on_kings"]) == ("tripeaks", True, True)
    best = entry["best_score"]
    assert (best["value"], best["number"], best["deal"]) == (answer["score"], 42, answer["deal"])
    assert entry["fewest_moves"]["value"] == 28 + answer["min_draws"]


def test_each_record_keeps_its_own_board(cli):
    answers = [win(cli, number, "--record", goal="winning-score") for number in range(1, 9)]
    entry = cli("records --json").json()
    assert entry["best_score"]["number"] == max(answers, key=lambda a: a["score"])["number"]
    assert entry["fewest_moves"]["number"] == min(answers, key=lambda a: a["draws"])["number"]
    assert entry["longest_chain"]["value"] == max(a["longest_chain"] for a in answers)


def test_a_lost_game_sets_no_fewest_moves(cli):
    cli("play 1 --game golf --record", stdin="8D 7S 6H 5D" + " d" * 16 + " QH JD")
    entry = cli("records --json").json()
    assert (entry["best_score"]["value"], entry["fewest_moves"]) == (13, None)


def test_games_ending_at_once_lose_nothing(cli):
    games = {}
    for rules in ALL_RULES[:4]:
        game = start(f"play 3 --json --record {' '.join(rules.flags)}", stdin=subprocess.PIPE)
        games[game] = cli("solve 3 --moves", *rules.flags).out
    for game in games:
        game.stdout.readline()
    for game, moves in games.items():
        print(moves, file=game.stdin, flush=True)
    for game in games:
        game.communicate()
    assert len(cli("records --json").lines()) == 4


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "damaged"), ('{"records": [1]}', "damaged"), ('{"format_version": 3}', "newer")],
)
def test_an_unreadable_store_is_kept_and_play_goes_on(cli, refused, content, cause):
    store_path().parent.mkdir()
    store_path().write_text(content)
    played = cli("play 42 --record", stdin=tripeaks_cli.solve(42)["solution"] + " restart")
    assert "You won" in played.out and cause in played.err
    assert cause in refused("records")
    assert store_path().read_text() == content


def test_format_1_opens_whole(cli, monkeypatch):
    monkeypatch.setenv("TRIPEAKS_HOME", str(DATA / "format-1"))
    entry = cli("records --json").json()
    kinds = ("best_score", "longest_chain", "fewest_moves")
    assert [(entry[k]["value"], entry[k]["number"]) for k in kinds] == [
        (126, 42),
        (7, 42),
        (45, 42),
    ]
    assert "126  board 42" in cli("records").out


def store_with(**changes):
    stored = json.loads((DATA / "format-1" / "records.json").read_text())
    stored["records"][0]["best_score"] |= changes
    store_path().parent.mkdir()
    store_path().write_text(json.dumps(stored))


def test_escape_codes_in_a_record_stay_text(cli):
    store_with(numbering="imported", deal="\x1b[2J\ud800")
    assert "your own deal \\x1b[2J\\ud800\n" in cli("records").out


@pytest.mark.parametrize("change", [{"value": True}, {"number": float("inf")}, {"deal": []}])
def test_a_record_of_the_wrong_type(refused, change):
    store_with(**change)
    assert "damaged" in refused("records --json")


@posix_only
def test_a_pipe_as_the_store(refused):
    store_path().parent.mkdir()
    os.mkfifo(store_path())
    assert "not an ordinary file" in refused("records")


def win_with(cli, *flags, before=""):
    cli("play 1 --record", *flags, stdin=f"{before} {cli('solve 1 --moves', *flags).out}")


def stored_version():
    return json.loads(store_path().read_text())["format_version"]


def test_games_are_kept_apart_by_content_and_not_by_name(cli):
    for folder, stock in (("a", 20), ("b", 21)):
        Path(folder).mkdir()
        Path(folder, "mine.toml").write_text(f'rows = [" #", "# #"]\nstock = {stock}')
        win_with(cli, "--game", f"{folder}/mine.toml")
    os.rename("a/mine.toml", "renamed.toml")
    win_with(cli, "--game", "renamed.toml")
    assert [entry["stock_size"] for entry in cli("records --json").lines()] == [20, 21]
    assert cli("records --json --game renamed.toml").json()["stock_size"] == 20
    assert cli("records --json --game b/mine.toml").json()["stock_size"] == 21
    assert len(cli("records --json --game mine").lines()) == 2
    assert cli("records --json --game golf").lines() == []


def test_a_copy_of_a_built_in_game_shares_its_records(cli, refused):
    Path("copy.json").write_text(cli("games golf --json").out.replace('"golf"', '"copy"'))
    win_with(cli, "--game", "copy.json")
    win_with(cli, "--game", "golf")
    win_with(cli, "--game", "golf", "--scoring", "microsoft")
    scorings = [entry["scoring"] for entry in cli("records --json --game golf").lines()]
    assert stored_version() == 2 and scorings == ["chain", "microsoft"]
    assert "unknown game" in refused("records --game glof")


def test_a_makers_own_keys_stay_out_of_the_records(cli):
    Path("big.json").write_text(json.dumps({"spots": [{"x": 0, "y": 0, "art": "x" * 900_000}]}))
    win_with(cli, "--game", "big.json")
    assert cli("records --json --game big.json").lines() and store_path().stat().st_size < 5000


@pytest.mark.parametrize(("before", "hinted"), [("d u", False), ("h", True), ("c restart", True)])
def test_a_game_with_hints_is_marked(cli, before, hinted):
    win_with(cli, before=before)
    assert cli("records --json").json()["best_score"]["hinted"] == hinted
    assert ("board 1, with hints" in cli("records").out) == hinted


def test_format_2_opens_whole_and_takes_more(cli):
    store_path().parent.mkdir()
    shutil.copy(DATA / "format-2" / "records.json", store_path())
    before = cli("records --json").lines()
    assert [(e["game"], e["best_score"]["value"], e["best_score"]["hinted"]) for e in before] == [
        ("tripeaks", 126, False),
        ("hill", 8900, False),
        ("lantern", 235, True),
    ]
    assert cli("records --json --game", DATA / "format-2" / "game.toml").json() == before[2]
    win_with(cli, "--game", "golf")
    assert cli("records --json").lines()[:3] == before and stored_version() == 2


@pytest.mark.parametrize("leaving", ["next", "restart", "go 9", "quit", ""])
def test_what_was_taken_scores_when_a_game_is_left(cli, leaving):
    played = cli("play 42-43 --record", stdin=f"5S 4S {leaving}")
    entry = cli("records --json").json()
    assert (entry["best_score"]["value"], entry["best_score"]["number"]) == (3, 42)
    assert entry["fewest_moves"] is None and "New record" in played.out + played.err


@pytest.mark.parametrize(
    ("flags", "before", "marked"),
    [
        ("", "", False),
        ("", "d restart", True),
        ("", "d go 2 go 1", True),
        ("--undo", "d restart", False),
    ],
)
def test_a_second_try_is_marked_where_there_is_no_undo(cli, flags, before, marked):
    cli(f"play 1 --game golf --record {flags}", stdin=f"{before} 8D 7S")
    assert cli("records --json").json()["best_score"]["restarted"] is marked
