import json
import os
import random
import signal
from pathlib import Path

import pandas as pd
import pytest
from support import GAMES, opening, posix_only, random_variant, start, wait_until

import tripeaks_cli
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.gamefile import definition_of
from tripeaks_cli.game.notation import after
from tripeaks_cli.jobs import levels as job
from tripeaks_cli.level_design import climb
from tripeaks_cli.options import Strategy
from tripeaks_cli.store.level import Band

PLAN = """level,game,stock,player,win_rate,near_miss_min,spare_min,spare_max,chain_max,note
a,twins,10,,80%,,,,,one
b,twins,10,,80%,,,,,two
c,tripeaks,8,,60%,20%,,,,
d,hill,12,greedy,40%,,2,3,4,
"""


def make(text, **options):
    Path("plan.csv").write_text(text)
    return tripeaks_cli.levels("plan.csv", **options)


def deals(made):
    return {level["level"]: level["deal"] for level in made["pack"]["levels"]}


def test_levels_meet_their_targets_by_other_measures(cli):
    made = make(PLAN, output="p.json", seed=5)
    assert (made["met"], made["missed"], made["left_out"]) == (4, [], [])
    assert json.loads(Path("p.json").read_text()) == made["pack"]
    cli("verify p.json")
    for level in made["pack"]["levels"]:
        game = made["pack"]["games"][level["game_index"]]
        rules = {"game": game["name"], "stock": game["stock_size"]}
        board, player = level["deal"], level["player"]
        anew = tripeaks_cli.simulate(board, player, plays=4000, seed=99, **rules).win_rate[0]
        assert level["win_rate_min"] - 0.02 < anew < level["win_rate_max"] + 0.02
        same = tripeaks_cli.simulate(board, player, plays=level["plays"], seed=5, **rules)
        assert same.win_rate[0] == pytest.approx(level["win_rate"], abs=1e-6)
        longest = tripeaks_cli.solve(board, goal="chain", **rules)
        assert longest["longest_chain"] == level["chain"]
        assert game["stock_size"] - longest["min_draws"] == level["spare"]
    assert level["chain"] <= 4 and 2 <= level["spare"] <= 3


def test_rates_keep_clear_of_the_ends_of_their_bands():
    """The margin keeps a level in its band when it is played with another seed."""
    plan = pd.DataFrame({"win_rate": [0.3, 0.5, 0.7] * 10})
    for level in tripeaks_cli.levels(plan, game="hill", stock=8)["pack"]["levels"]:
        assert level["win_rate_min"] + 0.005 < level["win_rate"] < level["win_rate_max"] - 0.005


def test_a_level_depends_on_its_own_row_and_the_seed_alone():
    first = deals(make(PLAN, output="1.json", jobs=1))
    make(PLAN, output="3.json", jobs=3)
    assert Path("1.json").read_bytes() == Path("3.json").read_bytes()
    assert first["a"] != first["b"]
    Path("mine.json").write_text(json.dumps(definition_of(choose_variant("twins")) | {"name": "x"}))
    edited = pd.DataFrame({"level": ["new", "b", "a"], "win_rate": [0.3, 0.8, 0.7]})
    second = deals(tripeaks_cli.levels(edited, game="mine.json", stock=10))
    assert second["b"] == first["b"] and second["a"] != first["a"]
    assert not set(deals(make(PLAN, seed=1)).values()) & set(first.values())


def test_impossible_rows_are_named_and_cost_no_other(cli):
    Path("one.toml").write_text('rows = ["#"]\nfirst_waste = "KS"\nstock = 0\nwrap = false')
    Path("plan.csv").write_text(
        "level,game,stock,win_rate,chain_max\nhard,hill,3,90%,2\nfine,hill,9,50%,\nnone,one.toml"
    )
    done = cli("levels plan.csv -o p.json --no-queens-on-kings --no-wrap --json", status=1)
    assert "Level hard misses a target: " in done.err and "Level none is left out" in done.err
    summary = done.json()
    assert (summary["planned"], summary["levels"], summary["met"]) == (3, 2, 1)
    assert summary["left_out"] == ["none"] and "not at most 2" in summary["missed"][0]["problem"]
    assert [level["met"] for level in json.loads(Path("p.json").read_text())["levels"]] == [0, 1]
    assert "1 level with a missed target: hard" in cli("verify p.json").err


@pytest.mark.parametrize("effort", [1, None])
def test_a_searched_game(cli, effort):
    """With an effort of 1 the search finds nothing, so the solution is a player's win."""
    game, spare = GAMES / "ridge.toml", "" if effort else "8"
    made = make(f"win_rate,spare_min\n50%,{spare}\n", output="p.json", game=game, effort=effort)
    (level,) = made["pack"]["levels"]
    end = after(opening(choose_variant(game), level["deal"]), level["solution"])
    assert level["met"] and level["chain"] == -1
    assert end.status == "won" and len(end.stock) == level["spare"] >= int(spare or 0)
    cli("verify p.json")


def test_an_expert_confirms_its_own_levels(cli):
    made = make("game,stock,player,win_rate_min\nhill,5,expert,90%\n", output="p.json")
    assert made["met"] == 1 and made["pack"]["levels"][0]["player"] == "expert"
    cli("verify p.json")


def test_games_with_any_options(cli):
    rng = random.Random(3)
    for index in range(12):
        Path(f"{index}.json").write_text(json.dumps(definition_of(random_variant(rng))))
    made = make("game\n" + "".join(f"{index}.json\n" for index in range(12)), output="p.json")
    assert made["met"] == 12
    cli("verify p.json")


def test_the_summary_and_the_plot(cli):
    Path("plan.csv").write_text(PLAN.replace("\na,", "\n$\\bad{$,"))
    assert "4 levels planned: 4 met" in cli("levels plan.csv -o p.json --plot p.svg").out
    picture = Path("p.svg").read_text()
    assert all(
        words in picture for words in ("Wanted", "Reached", "Spare stock", "not from people")
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-o old.json", "already exists"),
        ("-o plan --force", "that is the plan"),
        ("-o p.parquet", "levels.json"),
        ("-o nowhere/p.json --plot p.png", "cannot write nowhere"),
        ("-o p.json --plot p.gif", ".png, .svg or .pdf"),
        ("-o p.json --seed -1", "seed must be"),
    ],
)
def test_bad_flags_leave_nothing(refused, flags, cause):
    Path("plan").write_text(PLAN)
    Path("old.json").write_text("kept")
    assert cause in refused(f"levels plan {flags}")
    assert sorted(os.listdir()) == ["old.json", "plan"] and Path("old.json").read_text() == "kept"


def test_the_crowd_agrees_with_the_row_where_it_can():
    plan = pd.DataFrame({"win_rate": [0.2, 0.5, 0.8] * 3})
    for level in tripeaks_cli.levels(plan, game="twins", stock=10)["pack"]["levels"]:
        assert level["player"] == "reference" and level["met"]
        assert level["win_rate_min"] <= level["crowd_win_rate"] <= level["win_rate_max"]
    for player, plays in (("crowd", 8000), ("novice", 2000), ("skilled", 2000)):
        same = tripeaks_cli.simulate(level["deal"], player, plays=plays, game="twins", stock=10)
        assert same.win_rate[0] == pytest.approx(level[f"{player}_win_rate"], abs=1e-6)


def test_a_row_is_met_even_if_the_crowd_cannot_agree(monkeypatch):
    contrary = climb.CrossCheck(Strategy.CROWD, Band(2, 2), steps=20)
    monkeypatch.setattr(climb, "cross_checks_for", lambda *_: [contrary])
    assert make("game,stock,win_rate\n" + "hill,12,20%\n" * 3)["met"] == 3


def test_close_wins(cli):
    plan = "level,win_rate,close_win_min,close_win_max\nclose,60%,80%,\neasy,,,10%\n"
    close, easy = make(plan, output="p.json", game="hill", stock=9, player="crowd")["pack"][
        "levels"
    ]
    assert close["player"] == "crowd" and close["crowd_win_rate"] == close["win_rate"]
    assert close["close_win"] >= 0.8 and 0 <= easy["close_win"] <= 0.1
    cli("verify p.json")


def test_a_row_keeps_its_own_deal(cli):
    rows = tripeaks_cli.load("1-30", raw=True, game="hill", stock=14)
    good, bad = rows.deal[rows.solvable].iloc[0], rows.deal[~rows.solvable].iloc[0]
    repeats = " ".join(["10h", "10s"] * 6 + ["JS", "9C"] * 6)
    Path("plan.csv").write_text(
        f"level,stock,deal,win_rate_min,decks\na,14,{good},1\nb,14,{bad},\nc,11,{repeats},,6\n"
    )
    done = cli("levels plan.csv -o p.json --game hill", status=1)
    assert "Level a misses" in done.err and "b is left out: its deal is unsolvable" in done.err
    pack = json.loads(Path("p.json").read_text())
    assert [level["deal"] for level in pack["levels"]] == [good, repeats.upper().replace("10", "T")]
    assert [(game["decks"], game["stock_size"]) for game in pack["games"]] == [(1, 14), (6, 11)]
    cli("verify p.json")


@posix_only
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_goes_on_to_the_same_bytes(cli, how):
    Path("plan.csv").write_text("game,stock,win_rate\n" + "twins,9,50%\n" * 40)
    cli("levels plan.csv -o whole.json")
    journal = Path(".p.json.unfinished")
    with start("levels plan.csv -o p.json --jobs 1") as process:
        wait_until(lambda: journal.exists() and journal.read_bytes().count(b"\n") >= 3)
        process.send_signal(getattr(signal, how))
    first, second, *rest = journal.read_bytes().splitlines()[1:]
    assert not Path("p.json").exists()
    damaged = second.replace(b'"plays":8', b'"plays":9')
    journal.write_bytes(b"\n".join([first, damaged, *rest, first[:50]]))
    assert (
        f"Resuming: an earlier run already made {1 + len(rest)} levels"
        in cli("levels plan.csv -o p.json").err
    )
    assert Path("p.json").read_bytes() == Path("whole.json").read_bytes()
    assert sorted(os.listdir()) == ["p.json", "plan.csv", "whole.json"]


def test_only_unchanged_rows_are_resumed(monkeypatch):
    def fail(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("tripeaks_cli.jobs.levels.pack_text", fail)
        make(PLAN, output="p.json")
    edited = PLAN.replace("b,twins,10,,80%", "b,twins,10,,40%").replace("one", "uno")
    expected = make(edited)["pack"]
    made = []
    make_deal = job.make_deal

    def recording_make_deal(order, *arguments):
        made.append(order.name)
        return make_deal(order, *arguments)

    monkeypatch.setattr(job, "make_deal", recording_make_deal)
    assert make(edited, output="p.json")["pack"] == expected and made == ["b"]


def test_a_row_whose_deal_was_edited_is_not_resumed(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    old, new = tripeaks_cli.load("1-2", game="hill", stock=14).deal
    plan = "level,game,stock,deal\na,hill,14,{}\n"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(job, "pack_text", interrupt)
        make(plan.format(old), output="p.json")
    assert Path(".p.json.unfinished").exists()
    assert deals(make(plan.format(new), output="p.json")) == {"a": new}
