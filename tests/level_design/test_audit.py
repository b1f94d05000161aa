import csv
import json
import time
from pathlib import Path

import pandas as pd
import pytest
from support import DATA, GAMES, SPECIALS

import tripeaks_cli
from tripeaks_cli.level_design.audit import Finding
from tripeaks_cli.solver.general import GeneralSearcher

PACK = DATA / "pack-1" / "levels.json"
HILL = {"game": "hill", "stock": 14}


def audited(text, **options):
    Path("plan.csv").write_text(text)
    return tripeaks_cli.audit("plan.csv", **options).to_dict("records")


def simulated(boards, player, **options):
    return tripeaks_cli.simulate(boards, player, raw=True, **options).iloc[0]


def test_a_row_without_a_deal_is_measured_over_raw_shuffles():
    [row] = audited("game,stock\nhill,14\n", plays=700, seed=3)
    crowd = simulated("1-700", "crowd", seed=3, **HILL)
    assert (row["player"], row["plays"], row["met"], row["problems"]) == ("crowd", 700, True, [])
    expected = {
        "solvable": 1 - tripeaks_cli.stats("1-700", **HILL)["unsolvable_rate"],
        "win_rate": crowd.win_rate,
        "near_miss": crowd.near_miss_rate,
        "mean_spare": crowd.mean_spare,
        "novice_win_rate": simulated("1-700", "novice", seed=3, **HILL).win_rate,
        "skilled_win_rate": simulated("1-700", "skilled", seed=3, **HILL).win_rate,
    }
    assert {key: row[key] for key in expected} == pytest.approx(expected, abs=1e-6)
    assert row["ci95"] == pytest.approx(crowd.ci95, abs=0.001)


@pytest.mark.parametrize("target", [0, 0.3, 0.75, 1])
def test_the_stock_for_a_target_is_the_nearest_of_all(target):
    plan = f"game,stock,win_rate_min,win_rate_max\nhill,14,{target},{target}\n"
    [row] = audited(plan, player="uncover", plays=300)
    rates = [simulated("1-300", "uncover", game="hill", stock=n).win_rate for n in range(40)]
    misses = [abs(rate - target) for rate in rates]
    assert misses[row["stock_for_target"]] == min(misses)


def test_a_target_is_in_reach_if_any_stock_meets_it(cli):
    rates = [simulated("1-300", "uncover", game="twins", stock=n).win_rate for n in range(34)]
    bands = [(0, 0.01), (0.4, 0.5), (0.5001, 0.5002), (0.8, 1), (0.99, 1)]
    plan = "".join(f"twins,{least},{most}\n" for least, most in bands)
    rows = audited(f"game,win_rate_min,win_rate_max\n{plan}twins", player="uncover", plays=300)
    expected = [any(least <= rate <= most for rate in rates) for least, most in bands]
    assert [row["target_in_reach"] for row in rows] == [*expected, None]
    table = cli("audit plan.csv --player uncover --plays 300", status=1).out
    assert "out of reach (33)" in table and "out of reach in 2 levels" in table


def test_a_row_with_a_deal_is_that_deal():
    rows = tripeaks_cli.load("1-30", raw=True, **HILL)
    good, bad = rows[rows.solvable].iloc[0], rows[~rows.solvable].iloc[0]
    spare = 14 - good.min_draws
    plan = f"deal,spare_min,win_rate_max\n{good.deal},{spare}\n{good.deal},{spare + 1}\n"
    fine, short, lost = audited(f"{plan}{bad.deal},1,50%\n", **HILL)
    assert fine["met"] and (fine["solvable"], lost["solvable"], lost["undecided"]) == (1, 0, 0)
    assert fine["win_rate"] == simulated(good.deal, "crowd", plays=4000, **HILL).win_rate
    assert short["problems"] == [f"spare is {spare}, not at least {spare + 1}"]
    assert lost["problems"] == ["the deal is unsolvable: every line loses"]
    assert pd.isna(lost["stock_for_target"]) and pd.isna(lost["close_win"])


def test_a_long_plan_proves_fewer_shuffles_of_a_large_layout(monkeypatch):
    monkeypatch.setattr("tripeaks_cli.level_design.audit._TABLEAUX_TO_PROVE", 1_000_000)
    small, large = audited("game\nhill\ngolf\n")
    assert (small["deals_to_prove"], large["deals_to_prove"], large["plays"]) == (1000, 100, 1000)
    assert large["solvable"] == tripeaks_cli.load("1-100", game="golf", raw=True).solvable.mean()
    assert audited("game\ngolf\n", plays=300)[0]["deals_to_prove"] == 300


def test_what_a_search_does_not_settle_is_undecided():
    [row] = audited("game\nblack-hole\n", effort=1, plays=30)
    assert row["undecided"] > 0 and row["solvable"] >= row["skilled_win_rate"]
    assert row["solvable"] + row["undecided"] <= 1 + 1e-6


def test_the_table_shows_the_undecided_deals(cli):
    [row] = audited("game\nblack-hole\n", effort=1, plays=30)
    headings, cells, *_ = cli("audit plan.csv --effort 1 --plays 30").out.splitlines()
    assert (headings.split()[4], cells.split()[4]) == ("Undecided", f"{row['undecided']:.1%}")
    assert "Undecided" not in cli("audit - --plays 30", stdin="game\nhill").out


def test_the_searches_of_a_level_share_a_budget_unless_an_effort_is_given(monkeypatch):
    monkeypatch.setattr("tripeaks_cli.level_design.audit._MOST_STATES_PER_LEVEL", 200_000)
    monkeypatch.setattr("tripeaks_cli.level_design.audit._SHUFFLES", 50)
    allowed, solve = [], GeneralSearcher.solve

    def recorded(searcher, starts, detail):
        allowed.append(searcher._effort * len(starts.states))
        return solve(searcher, starts, detail)

    monkeypatch.setattr(GeneralSearcher, "solve", recorded)
    plan = f"game\n{SPECIALS / 'orchard.toml'}\n"
    [bounded] = audited(plan)
    assert len(allowed) > 1 and 150_000 < sum(allowed) <= 200_000
    [full] = audited(plan, effort=6_000_000)
    assert full["undecided"] == 0 < bounded["undecided"]
    assert bounded["solvable"] <= full["solvable"] <= bounded["solvable"] + bounded["undecided"]


def test_progress_is_reported_without_a_terminal(cli, monkeypatch):
    def slow(*_):
        time.sleep(0.3)
        return Finding(met=True)

    monkeypatch.setattr("tripeaks_cli.jobs.audit._REPORT_SECONDS", 0.02)
    monkeypatch.setattr("tripeaks_cli.jobs.audit.audit_level", slow)
    err = cli("audit - -j 1", stdin="game\nhill\nhill").err
    assert "Audited 0 of 2 levels" in err and "Audited 1 of 2 levels" in err


def test_the_worst_misses_come_first_and_are_named_in_the_plot(cli):
    rates = {"fine": "", "slightly": "60%", "very": "95%", "easy": "5%", "unread": "x"}
    plan = "level,win_rate\n" + "".join(f"{name},{rate}\n" for name, rate in rates.items())
    out = cli("audit - --game twins --stock 18 --plot p.svg", stdin=plan, status=1).out
    _, *lines = out.split("\n\n")[0].splitlines()
    assert [line.split()[0] for line in lines] == ["unread", "very", "easy", "slightly", "fine"]
    assert [line[-8:] for line in lines[1:4]] == ["too hard", "too easy", "too hard"]
    # Each name is on the x axis, and the name of a miss is also beside its dot.
    plot = Path("p.svg").read_text()
    assert [plot.count(f"<!-- {name} -->") for name in rates] == [1, 2, 2, 2, 1]


def test_a_bad_row_is_its_own_problem(cli):
    Path("broken.toml").write_text("rows = 3")
    Path("plan.csv").write_text(
        "level,game,stock,deal,win_rate,world\nfine,hill,9,,,A\nhard,hill,2,,90%,B\n"
        "file,broken.toml,,,,C\ncard,hill,,AS XX,,\nrate,hill,,,60\nfine,hill\n"
    )
    rows = cli("audit plan.csv --json", status=1).lines()
    assert [row["level"] for row in rows] == ["fine", "hard", "file", "card", "rate", "fine"]
    assert [row["met"] for row in rows] == [True] + [False] * 5
    assert len({tuple(row) for row in rows}) == 1 and rows[2]["world"] == "C"
    places = [
        "win_rate is",
        "line 4, column game",
        "line 5, column deal",
        "line 6, column win_rate",
    ]
    for row, place in zip(rows[1:], [*places, "line 7, column level"], strict=True):
        assert row["problems"][0].startswith(place)
    table = cli("audit plan.csv --plot p.svg", status=1).out
    assert table.index("hard") < table.index("fine   hill")
    assert "6 levels audited: 5 with a problem" in table
    assert all(words in Path("p.svg").read_text() for words in ("Novice to skilled", "Not read"))


def test_the_files_hold_what_json_does(cli):
    Path("plan.csv").write_text("level,game,win_rate,met\n=1+1,hill,5%,=A1\n2,none,,\n")
    done = cli("audit plan.csv --json -o t.parquet", status=1)
    rows = done.lines()
    assert "copied to the output as plan_met" in done.err and rows[0]["plan_met"] == "=A1"
    assert json.loads(pd.read_parquet("t.parquet").to_json(orient="records")) == rows
    cli("audit plan.csv -o t.csv", status=1)
    first, second = csv.DictReader(Path("t.csv").read_text().splitlines())
    assert list(first) == list(rows[0]) and (first["level"], first["plan_met"]) == ("'=1+1", "'=A1")
    assert (second["win_rate"], second["problems"]) == ("", rows[1]["problems"][0])


def test_a_pack_is_measured_by_its_own_players(cli):
    levels = json.loads(PACK.read_text())["levels"]
    rows = cli("audit - --json --plays 2000", stdin=PACK.read_text(), status=1).lines()
    for key in ("level", "deal", "player", "met"):
        assert [row[key] for row in rows] == [level[key] for level in levels]
    assert set(tripeaks_cli.audit(PACK, player="novice", plays=9).player) == {"novice"}


def test_what_has_no_effect_is_named(caplog):
    audited("game,player,chain_max\nhill,dig,1\n", player="even", plays=9)
    assert "--player has no effect" in caplog.text and "not checked in 1 row" in caplog.text


def test_results_do_not_depend_on_threads(cli):
    Path("plan.csv").write_text(f"game,win_rate\nhill,50%\n{GAMES / 'crown.toml'},9%\ntwins,\n")
    one, three = (cli(f"audit plan.csv --json --plays 99 -j {n}", status=1).out for n in (1, 3))
    assert one == three


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-o plan.csv --force", "that is the plan"),
        ("-o t.json", ".parquet or .csv"),
        ("--plays 0", "plays must be"),
        ("--player nobody", "nobody"),
    ],
)
def test_bad_flags(refused, flags, cause):
    Path("plan.csv").write_text("game\nhill\n")
    assert cause in refused(f"audit plan.csv {flags}")
