"""What the other commands do for a site that brings its own deals."""

from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from support import DATA

import tripeaks_cli

REPORTS = DATA / "reports"


def table(name, boards, columns=("number", "deal"), **rules):
    rows = tripeaks_cli.load(boards, **rules)[list(columns)]
    rows.to_csv(name, index=False)
    return rows


def faults(cli, words):
    found = cli(f"verify {words} --game tripeaks --json", status=1).json()["faults"]
    return [(fault["number"], fault["problem"]) for fault in found]


def test_verify_with_a_range(cli):
    table("a.csv", [1, 2, 3, 6, 12])
    table("b.csv", [4, 5, 7])
    assert "give --range" in cli("verify a.csv --game tripeaks").err
    assert faults(cli, "a.csv --range 1-7") == [
        (12, "outside the range 1-7"),
        (4, "missing from the range 1-7, and so is every board up to 5"),
        (7, "missing from the range 1-7"),
    ]
    assert "--range" not in cli("verify a.csv b.csv 8-11 --game tripeaks --range 1-12").err
    assert faults(cli, "a.csv b.csv 7-11 --range 1-12") == [
        (7, "duplicate: this number is in boards 7-11 and in earlier BOARDS")
    ]


def test_files_without_numbers_are_counted_on(cli):
    table("a.csv", "1-3", ["deal"])
    table("b.csv", "4-5", ["deal"])
    assert not tripeaks_cli.verify(["a.csv", "b.csv"], range=range(1, 6))["faults"]


def test_a_repeated_deal_names_both_rows(cli):
    out = cli("verify --game tripeaks", REPORTS / "repeated-deal.csv", status=1).out
    [fault] = [line for line in out.splitlines() if "repeated" in line]
    assert "2028-03-11" in fault and "2028-03-14" in fault
    piped = (REPORTS / "repeated-deal.csv").read_bytes()
    assert cli("verify - --game tripeaks", stdin=piped, status=1).out == out


def test_a_repeat_may_have_other_suits_and_be_in_another_file(cli):
    rows = table("a.csv", "1-3")
    swapped = rows.deal.str.translate(str.maketrans("CD", "DC"))
    rows.assign(number=[7, 8, 9], deal=swapped)[1:2].to_parquet("b.parquet")
    [(number, problem)] = faults(cli, "a.csv b.parquet")
    assert number == 8 and "b.parquet" in problem and "board 2 (in a.csv)" in problem


@pytest.mark.parametrize(
    "command", ["generate -o all.parquet", "generate -o all/", "export -o all.parquet"]
)
def test_numberings_can_be_merged(cli, command):
    theirs = table("theirs.csv", "1-4", game="golf", numbering="pysolfc")
    cli("generate 5-9 --game golf -o ours.parquet")
    cli(f"{command} theirs.csv ours.parquet 10-12 --game golf")
    output = command.split()[-1]
    merged = tripeaks_cli.load(output)
    ours = tripeaks_cli.load("5-12", game="golf")
    assert merged.deal.tolist() == [*theirs.deal, *ours.deal]
    assert set(merged.numbering) == {"imported"}
    cli(f"verify {output} --allow-unsolvable --range 1-12")


@pytest.mark.parametrize("command", ["verify", "stats", "generate -o x.parquet", "repair -o x.csv"])
def test_the_first_deal_is_shown_if_the_file_states_no_game(cli, command):
    table("bare.csv", "1-2", game="golf")
    table("stated.csv", "1-2", ["number", "game", "deal"], game="golf")
    cards = tripeaks_cli.solve(1, game="golf")["deal"].split()
    note = cli(f"{command} bare.csv --game golf").err
    assert f"Read as: open cards {' '.join(cards[28:35])}; waste {cards[35]}" in note
    assert "Read as" not in cli(f"{command} stated.csv" + " --force" * ("-o" in command)).err


# --- Deals that are listed pile by pile


def by_columns(deal):
    cards = deal.split()
    return " ".join([card for pile in range(7) for card in cards[pile:35:7]] + cards[35:])


def test_the_report_of_golf_by_columns(cli):
    report = REPORTS / "golf-by-columns.txt"
    out = cli("solve --game golf --by-columns", report).out
    assert "open cards 3D 2H JC JS KH 6C 9C" in out and "Unsolvable" in out
    assert "--by-columns" not in out
    [line] = [x for x in cli("solve --game golf", report).out.splitlines() if "Read as" in x]
    assert "--by-columns" in line
    assert "--by-columns" not in cli("solve -", stdin=cli("show 1 --game golf").out).out


@pytest.mark.parametrize("spell", [str, str.lower, lambda deal: deal.replace(" ", ",")])
def test_by_columns_in_every_spelling(cli, spell):
    deals = tripeaks_cli.load("1-3", game="golf").deal
    lines = [spell(by_columns(deal)) for deal in deals]
    for boards in (lines, pd.DataFrame({"deal": lines})):
        assert tripeaks_cli.load(boards, game="golf", by_columns=True).deal.equals(deals)


def test_by_columns_spares_our_own_output(cli, refused):
    deals = tripeaks_cli.load("1-9", game="golf").deal
    deals.map(by_columns).to_csv("live.csv", index=False)
    cli("repair live.csv --game golf --by-columns -o fixed.csv")
    assert pd.read_csv("fixed.csv").deal.equals(deals)
    cli("diff live.csv fixed.csv --game golf --by-columns")
    assert "for a layout of piles" in refused("stats live.csv --game tripeaks --by-columns")


# --- compare and stats


def test_compare_on_imported_deals(cli, refused):
    table("deals.csv", "1-300", raw=True, game="golf")
    cli("export deals.csv --game golf -o stated.csv")
    cli("generate 1-300 --game golf -o ours.parquet")

    def figures(words):
        rows = cli(f"compare {words} --json").lines()
        return [{key: row[key] for key in row if key != "numbering"} for row in rows]

    for rules in ("--no-wrap --wrap --stock 14-16", "--game golf-6x6 --strategy greedy"):
        expected = figures(f"1-300 --game golf {rules}")
        for boards in (
            "deals.csv --game golf",
            "stated.csv --game golf",
            "ours.parquet --game golf",
        ):
            assert figures(f"{boards} {rules}") == expected
    assert figures("stated.csv --wrap") == figures("1-300 --game golf --wrap")
    out = cli("compare stated.csv --no-wrap --wrap").out
    assert out.startswith("Deals 1-300") and out.endswith("compare stated.csv --no-wrap --wrap\n")
    assert "the file of boards" in refused("compare stated.csv -o stated.csv --force")


def test_compare_skips_variants_that_need_other_cards(cli, refused):
    cli("export 1-20 --game golf --stock 12 --columns game,stock_size,deal -o short.csv")
    done = cli("compare short.csv --stock 11-13 --json")
    assert [row["stock_size"] for row in done.lines()] == [11, 12]
    assert "Skipping 1" in done.err
    assert "needs cards" in refused("compare short.csv --stock 13")


def test_the_fewest_cards_left_describe_first_shuffles(cli):
    expected = Counter(tripeaks_cli.load("1-200", game="golf", raw=True).min_left)
    generated = tripeaks_cli.generate("1-200", "golf.parquet", game="golf")["stats"]
    again = tripeaks_cli.generate("golf.parquet", "again.parquet")["stats"]
    counted = [tripeaks_cli.stats(boards, game="golf") for boards in ("1-200", "golf.parquet")]
    assert [figures["min_left"] for figures in [generated, again, *counted]] == [expected] * 4
    text = cli("stats golf.parquet").out.partition("Fewest cards left")[2].splitlines()
    assert text[2].split()[:3] == ["1", f"{expected[1] / 200:.2%}", str(expected[1])]
    assert tripeaks_cli.stats("1-3", game="black-hole")["min_left"] is None


@pytest.mark.parametrize(("name", "read"), [("s.csv", pd.read_csv), ("s.parquet", pd.read_parquet)])
def test_stats_writes_its_figures(cli, refused, name, read):
    figures = cli(f"stats 1-200 --game golf -o {name} --json").json()
    rows = read(name)
    for figure, column in [
        ("min_draws", "count"),
        ("min_left", "count"),
        ("solvable_by_stock", "share"),
    ]:
        some = rows[rows.figure == figure]
        assert {str(int(v)): x for v, x in zip(some.value, some[column], strict=True)} == figures[
            figure
        ]
    headline = rows.iloc[0]
    assert (headline["count"], headline.game) == (figures["unsolvable"], "golf")
    assert [headline.ci95_low, headline.ci95_high] == pytest.approx(figures["ci95"])
    cli("export 1-3 -o deals.csv")
    assert "the file of boards" in refused("stats deals.csv -o deals.csv --force")


@pytest.mark.parametrize("command", ["stats 1-50", "show 1", "compare 1-50", "simulate 1-5"])
def test_plots_as_pdf(cli, command):
    cli(f"{command} --plot plot.pdf")
    assert Path("plot.pdf").read_bytes().startswith(b"%PDF")
