import json
import runpy
import shlex
import signal
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, SPECIALS, posix_only, start, wait_until

import tripeaks_cli
from tripeaks_cli import TripeaksError
from tripeaks_cli.jobs import rounds

FUSE = str(SPECIALS / "fuse.json")


def rules_of(row):
    return {"wrap": row.wrap, "queens_on_kings": row.queens_on_kings, "stock": row.stock_size}


@pytest.mark.parametrize(
    ("game", "stocks", "more"),
    [
        ("twins", [9, 3, "14-15"], {}),
        ("twins", [12], {}),
        ("golf-10x4", [11, 10], {"effort": 3000}),
        (FUSE, [8, 6], {}),
    ],
    ids=["one sweep", "swept", "searched", "special"],
)
def test_counts_equal_those_of_stats_and_simulate(game, stocks, more):
    given = {"game": game, "stock": stocks, "wrap": [True, False], **more}
    solvable = tripeaks_cli.compare("7-106", **given)
    played = tripeaks_cli.compare("7-106", strategy="uncover", plays=3, seed=5, **given)
    assert solvable.wins.nunique() > 1 and solvable.undecided.any() == bool(more)
    for row, player in zip(solvable.itertuples(), played.itertuples(), strict=True):
        stats = tripeaks_cli.stats("7-106", game=game, **rules_of(row), **more)
        assert row.undecided == stats["undecided"]
        assert row.wins == 100 - stats["unsolvable"] - stats["undecided"]
        assert row.ci95 == pytest.approx([1 - end for end in reversed(stats["ci95"])])
        [alone] = tripeaks_cli.simulate(
            "7-106", "uncover", plays=3, seed=5, raw=True, game=game, **rules_of(row)
        ).itertuples()
        assert (player.wins, player.rate, player.ci95) == (alone.wins, alone.win_rate, alone.ci95)


def test_the_difference_is_paired_by_board():
    baseline, other = tripeaks_cli.compare("1-2000", game="twins", stock=[13, 12]).itertuples()
    assert pd.isna(baseline.difference) and baseline.difference_ci95 is None
    assert other.difference == pytest.approx(other.rate - baseline.rate)
    # Bonett and Price's formula, from the boards on which the two stock sizes differ.
    needs_13 = (tripeaks_cli.load("1-2000", game="twins", raw=True).min_draws == 13).sum()
    gained, lost = 1 / 2002, (needs_13 + 1) / 2002
    half = 1.959964 * ((gained + lost - (gained - lost) ** 2) / 2002) ** 0.5
    assert other.difference_ci95 == pytest.approx([gained - lost - half, gained - lost + half])


def test_undecided_deals_widen_the_difference():
    given = {"game": "golf-10x4", "wrap": [False, True]}
    proved = tripeaks_cli.compare("1-60", **given)
    weak = tripeaks_cli.compare("1-60", effort=3000, **given)
    assert weak.undecided.all() and not proved.undecided.any()
    (low, high), (weak_low, weak_high) = proved.difference_ci95[1], weak.difference_ci95[1]
    assert weak_low < low < high < weak_high
    baseline, other = weak.undecided / 60
    assert weak_low < weak.difference[1] - baseline and weak_high > weak.difference[1] + other


def test_the_order_of_the_variants_and_those_that_are_skipped(cli):
    done = cli(
        "compare 1-9 --json --game hill --game twins --stock 36 --stock 2-3 --no-wrap --wrap "
        "--no-queens-on-kings --queens-on-kings"
    )
    found = [(r["game"], r["stock_size"], r["wrap"], r["queens_on_kings"]) for r in done.lines()]
    shapes = [("hill", 36), ("hill", 2), ("hill", 3), ("twins", 2), ("twins", 3)]
    switches = [(False, False), (False, True), (True, True)]
    assert found == [shape + rules for shape in shapes for rules in switches]
    assert "Skipping 9 combinations" in done.err


def test_stock_sizes_share_one_sweep(monkeypatch):
    solved = []
    complete = rounds.complete

    def counting(batch, wanted):
        solved.append((batch.origin.variant.stock_size, len(batch)))
        return complete(batch, wanted)

    monkeypatch.setattr(rounds, "complete", counting)
    tripeaks_cli.compare("1-300", game="hill", stock="5-14")
    assert {stock for stock, _ in solved} == {14} and sum(boards for _, boards in solved) == 300


def test_rounds_and_threads_change_nothing(monkeypatch):
    def run(jobs):
        given = {"game": ["hill", "twins"], "stock": "10-11", "jobs": jobs}
        return pd.concat(
            [
                tripeaks_cli.compare(precision=3, **given),
                tripeaks_cli.compare(["900-1300", "5-99"], strategy="crowd", **given),
            ]
        )

    expected = run(jobs=1)
    monkeypatch.setattr(rounds, "_MOST_RESULTS", 4 * 77)
    assert run(jobs=3).equals(expected)


def test_precision_stops_as_soon_as_it_is_reached(cli):
    def widest(rows):
        return max(max(r["rate"] - r["ci95"][0], r["ci95"][1] - r["rate"]) for r in rows)

    game = "--game twins --stock 25 --stock 12 --json"
    rows = cli(f"compare {game} --precision 2").lines()
    last = rows[0]["last"]
    assert widest(rows) <= 0.02 < widest(cli(f"compare 1-{last - 100} {game}").lines())
    assert cli(f"compare 1-{last} {game}").lines() == rows
    short = cli(f"compare 11-150 {game} --precision 2")
    assert short.lines()[0]["boards"] == 140 and "140 boards ran out" in short.err


def test_precision_gives_up_if_too_much_is_undecided(cli):
    done = cli("compare --game black-hole --effort 5 --precision 5 --json")
    assert done.json()["undecided"] > 10 and "larger --effort" in done.err


@pytest.mark.parametrize(
    "words",
    [
        "--game hill --game twins --stock 8-9 --precision 4",
        "40-90 1-20 --game hill --no-wrap --no-queens-on-kings --strategy dig --plays 2 --seed -3",
        "ms1-30 --game black-hole --effort 20",
    ],
)
def test_the_last_line_reproduces_the_table(cli, words):
    printed = cli(f"compare {words}").out
    version, _, command = printed.splitlines()[-1].partition(": ")
    assert tripeaks_cli.__version__ in version and "--precision" not in command
    assert cli("", *shlex.split(command)[1:]).out == printed


def test_files_hold_the_same_rows(cli):
    words = "compare 1-200 --game hill --game golf-5x3 --stock 9 --stock 4 --json"
    rows = pd.DataFrame(cli(f"{words} -o c.csv --plot curves.svg").lines())
    cli(f"{words} -o c.parquet")
    text, parquet = pd.read_csv("c.csv"), pd.read_parquet("c.parquet")
    assert text.ci95.map(json.loads).equals(rows.ci95) and parquet.ci95.map(list).equals(rows.ci95)
    for table in (text, parquet):
        assert set(rows) < set(table) and table.wins.equals(rows.wins)
        assert table.difference_ci95_low[1] == pytest.approx(rows.difference_ci95[1][0])
    assert "Cards in the stock" in Path("curves.svg").read_text()
    Path("g.json").write_text(json.dumps({"name": "$\\bad{$", "rows": ["o o"], "stock": 32}))
    cli("compare 1-9 --game hill --game g.json --plot points.svg")
    assert "Cards in the stock" not in Path("points.svg").read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("1-9 --game golf-9x6", "54 tableau cards"),
        ("1-9 --game golf-0x6", "0 tableau cards"),
        ("9-1", "reversed"),
        ("1-9 --stock 15-10", "--stock: the range 15-10 is reversed"),
        ("1-9 --stock ten", "--stock: give a number"),
        ("--precision 0", "above 0"),
        ("--precision nan", "above 0"),
        ("1-9 --stock 0-500 --wrap --no-wrap", "1,002 variants"),
        ("1-9 --stock 0-99999999999999999999999", "at most 1,000"),
        ("1-9 --no-queens-on-kings", "nothing go on a King"),
        ("", "give BOARDS"),
        ("1-9 5-20", "board 5 appears twice"),
        ("boards.csv", "no such file"),
        ("1-9 --game golf --game golf-6x6 --numbering kpat", "KPat has no deals of golf-6x6"),
        ("1-9 --game quarry --strategy expert", "special cards"),
        ("1-9 --game hill --game bad.toml", "bad.toml: unknown key"),
        ("1-9 -o c.xlsx", ".parquet or .csv"),
        (f"{2**64} --numbering pysolfc -o c.parquet", "Parquet cannot hold"),
    ],
)
def test_bad_input(refused, words, cause):
    Path("bad.toml").write_text('rows = ["o o"]\nwarp = true')
    [message] = refused(f"compare {words}").splitlines()
    assert cause in message


def test_python_arguments(cli):
    frame = tripeaks_cli.compare(range(1, 51), game=["hill", "twins"], stock=range(4, 6), wrap=True)
    printed = cli("compare 1-50 --game hill --game twins --stock 4-5 --wrap --json").lines()
    assert frame.equals(pd.DataFrame(printed))
    for bad in ({"game": []}, {"stock": range(10**12)}, {"wrap": "yes"}, {"precision": "1"}):
        with pytest.raises(TripeaksError, match=f"{next(iter(bad))} must be"):
            tripeaks_cli.compare("1-9", **bad)


@posix_only
def test_a_long_run_gives_its_time_and_ctrl_c_prints_the_figures_so_far():
    with start("compare --game hill --stock 9-10 --precision 0.0001 --json") as run:
        wait_until(lambda: " to go" in run.stderr.readline())
        run.send_signal(signal.SIGINT)
        first, second = map(json.loads, run.communicate()[0].splitlines())
    assert run.returncode == 130 and first["partial"] and first["boards"] == second["last"]
    stats = tripeaks_cli.stats(f"1-{first['last']}", game="hill", stock=9, rate_only=True)
    assert first["wins"] == stats["boards"] - stats["unsolvable"]


def test_the_stored_survey_is_what_its_script_computes():
    stored = pd.read_csv(ROOT / "data" / "golf-survey.csv").query("game == 'golf-5x4'")
    computed = runpy.run_path(ROOT / "data" / "golf_survey.py")["survey"](5, 4)
    pd.testing.assert_frame_equal(computed, stored.reset_index(drop=True), atol=1e-6)


def test_games_of_one_name_get_different_labels(cli):
    for folder, rows in (("old", '["o o o"]'), ("new", '["o o", "o o"]')):
        Path(folder).mkdir()
        Path(folder, "mine.toml").write_text(f"rows = {rows}\nstock = 3")
    table = cli("compare 1-50 --game old/mine.toml --game new/mine.toml --game golf").out
    labels = [line.split(",")[0] for line in table.splitlines()[3:6]]
    assert labels == ["old/mine.toml", "new/mine.toml", "Golf"]
    games = [{"rows": ["o o o"], "stock": 3}, {"rows": ["o o"], "stock": 3}]
    tripeaks_cli.compare("1-50", game=games, plot="games.svg")
    assert all(f"custom {count}" in Path("games.svg").read_text() for count in (1, 2))
