import json
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from support import DATA, without_cards_left

import tripeaks_cli
from tripeaks_cli.analysis import plots
from tripeaks_cli.analysis.intervals import share_interval
from tripeaks_cli.jobs import stats


def test_the_published_check_of_golf(cli):
    figures = cli("stats 1-5000 --game golf --json").json()
    assert (figures["boards"], figures["unsolvable"]) == (5000, 2768)
    assert (figures["first"], figures["last"], figures["unsolvable_rate"]) == (1, 5000, 0.5536)
    assert figures["ci95"] == pytest.approx([0.53978, 0.56733], abs=1e-5)


def test_figures_agree_with_the_rows():
    rows, figures = tripeaks_cli.load("1-500", raw=True), tripeaks_cli.stats("1-500")
    assert figures["min_draws"] == Counter(rows.min_draws.dropna())
    assert figures["solvable_by_stock"] == {n: (rows.min_draws <= n).sum() / 500 for n in range(24)}


def test_first_shuffles_whatever_the_source(cli):
    expected = cli("stats 1-300 --game golf --json").json()
    assert cli("stats 1-300 --game golf --raw --json").json() == expected
    for flag, unsolvable in (("", 0), ("--raw", expected["unsolvable"])):
        cli(f"generate 1-300 --game golf {flag} -o c.parquet --force")
        figures = cli("stats c.parquet --json").json()
        assert figures.pop("stored")["unsolvable"] == unsolvable
        assert figures == expected


def test_duplicates_are_refused(refused):
    rows = tripeaks_cli.load("1-5")
    pd.concat([rows, rows[2:3]]).to_parquet("c.parquet")
    assert "board 3 appears twice" in refused("stats c.parquet")


def test_wilson():
    assert share_interval(50, 100) == pytest.approx([0.4038, 0.5962], abs=1e-4)
    assert share_interval(0, 10) == pytest.approx([0, 0.2775], abs=1e-4)


def test_a_checkpoint_resumes_and_extends(cli, monkeypatch):
    whole = cli("stats 1-3000 --json").json()
    cli("stats 1-1000 --checkpoint c.json")
    counted, count = [], stats._count
    monkeypatch.setattr(
        stats, "_count", lambda wanted, batch: counted.append(len(batch)) or count(wanted, batch)
    )
    assert cli("stats 1-3000 --checkpoint c.json --json").json() == whole
    assert sum(counted) == 2000


def test_a_checkpoint_for_other_boards_is_kept(cli, refused):
    cli("stats 1-1000 --checkpoint c.json")
    saved = Path("c.json").read_bytes()
    assert "game" in refused("stats 1-2000 --game golf --checkpoint c.json")
    assert "first" in refused("stats 2-2000 --checkpoint c.json")
    assert "already counts 1,000" in refused("stats 1-500 --checkpoint c.json")
    assert Path("c.json").read_bytes() == saved
    Path("mine.json").write_text('{"my": "file"}')
    assert "not a checkpoint" in refused("stats 1-500 --checkpoint mine.json")
    assert json.loads(Path("mine.json").read_text()) == {"my": "file"}


def test_plots(cli, refused):
    cli("generate 1-40 --with difficulty -o c.parquet")
    assert "medium" in cli("stats c.parquet --plot p.png").out
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    cli("stats 1-40 --plot p.svg")
    assert ElementTree.parse("p.svg").getroot().tag.endswith("svg")
    assert "--force" in refused("stats 1-40 --plot p.svg")
    assert ".png, .svg or .pdf" in refused("stats 1-40 --plot p.gif")


def test_plotting_without_matplotlib(refused, monkeypatch):
    monkeypatch.setattr(plots, "find_spec", lambda name: None)
    assert "needs matplotlib" in refused("stats 1-999999999999 --plot p.png")


def test_a_format_1_checkpoint_resumes(cli):
    Path("c.json").write_bytes((DATA / "format-1" / "checkpoint.json").read_bytes())
    resumed = cli("stats 1-1500 --checkpoint c.json")
    assert "1,000 boards are already counted" in resumed.err
    assert resumed.out == without_cards_left(cli("stats 1-1500").out)


@pytest.mark.parametrize("flags", ["1-3000", "1-600 --game golf", "1-600 --stock 9"])
def test_rate_only_gives_the_same_rate(cli, flags):
    figures = cli(f"stats {flags} --json").json()
    del figures["min_draws"], figures["solvable_by_stock"], figures["min_left"]
    assert cli(f"stats {flags} --rate-only --json").json() == figures


def test_rate_only_has_checkpoints_of_its_own(cli, refused):
    cli("stats 1-500 --rate-only --checkpoint c.json")
    assert "rate_only" in refused("stats 1-900 --checkpoint c.json")
    words = "stats 1-900 --rate-only"
    assert cli(words, "--checkpoint", "c.json").out == cli(words).out
