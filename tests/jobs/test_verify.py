from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import twins

import tripeaks_cli
from tripeaks_cli.game.cards import spell


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("verify") / "c.parquet"
    tripeaks_cli.generate("1-12", path, extras="optima,difficulty")
    return pq.read_table(path)


def save(table, rows):
    pq.write_table(pa.Table.from_pylist(rows, table.schema), "c.parquet")


def faults(cli, *flags):
    found = cli("verify c.parquet --json", *flags, status=1).json()["faults"]
    return [(fault["number"], fault["problem"]) for fault in found]


def test_a_sound_catalogue_passes(cli, table):
    save(table, table.to_pylist())
    assert cli("verify c.parquet --json").json() == {"boards": 12, "faults": []}


@pytest.mark.parametrize(
    ("column", "change", "named"),
    [
        ("deal", lambda d: f"{d[3:6]}{d[:3]}{d[6:]}", "not this number's: card 1"),
        ("deal", lambda d: d[3:6] + d[3:], "52 different cards"),
        ("deal", lambda d: d[:-3], "52 different cards"),
        ("deal", lambda d: f"{d[:2]},{d[3:]}", "52 different cards"),
        ("deal", lambda d: f"WW{d[2:]}", "52 different cards"),
        ("deal", lambda d: None, "deal is missing"),
        ("redeals", lambda n: -1, "redeals is negative"),
        ("game", lambda _: None, "game is missing"),
        ("redeals", lambda n: n + 1, "redeals is"),
        ("solvable", lambda _: False, "solvable is false"),
        ("min_draws", lambda n: n - 1, "min_draws is"),
        ("min_draws", lambda n: n + 1, "min_draws is"),
        ("min_draws", lambda n: None, "min_draws is null"),
        ("min_left", lambda n: 1, "min_left is 1"),
        ("solution", lambda line: line[:-3], "leaves 1 on the tableau"),
        ("solution", lambda line: line[-2:] + " " + line, "illegal at move 1"),
        ("solution", lambda line: None, "leaves 28"),
        ("wrap", lambda _: False, "wrap is not true"),
        ("best_score", lambda n: n + 1, "best_score is"),
        ("best_winning_score", lambda n: n - 1, "best_winning_score is"),
        ("best_chain", lambda n: n + 1, "best_chain is"),
        ("win_rate", lambda rate: rate + 0.005, "win_rate is"),
        ("mean_left", lambda mean: mean + 0.005, "mean_left is"),
        ("difficulty", lambda grade: "hard" if grade == "easy" else "easy", "difficulty is"),
    ],
)
def test_a_changed_value_is_named(cli, table, column, change, named):
    rows = table.to_pylist()
    rows[6][column] = change(rows[6][column])
    save(table, rows)
    found = faults(cli)
    assert {number for number, _ in found} == {7}
    assert any(named in problem for _, problem in found)


def test_a_winning_line_with_too_many_draws(cli, table):
    rows = table.to_pylist()
    longer = tripeaks_cli.solve(1, goal="winning-score")
    assert longer["draws"] > rows[0]["min_draws"]
    rows[0] |= {"solution": longer["solution"], "min_draws": longer["draws"]}
    save(table, rows)
    assert any("not the fewest" in problem for _, problem in faults(cli))


def test_a_solvable_shuffle_that_was_thrown_away(cli, table):
    rows = table.to_pylist()
    second = tripeaks_cli.load(spell(twins.shuffle(1, 1)), extras="optima,difficulty")
    rows[0] |= {"redeals": 1} | second.loc[:, "deal":].to_dict("records")[0]
    assert rows[0]["solvable"]
    save(table, rows)
    assert (1, "redeals is 1, but should be 0") in faults(cli)


def test_duplicate_and_missing_rows(cli, table):
    rows = table.to_pylist()
    save(table, [*rows, rows[2]])
    assert faults(cli) == [(3, "duplicate: this number is in more than one row")]
    save(table, rows[:4] + rows[5:-1])
    assert faults(cli) == [(n, "missing from the recorded range 1-12") for n in (5, 12)]
    cli("verify c.parquet --subset")


def test_without_a_range_completeness_goes_unchecked(cli, table):
    pq.write_table(table.slice(3).replace_schema_metadata(), "c.parquet")
    assert "not checked for missing boards" in cli("verify c.parquet").err


def test_a_damaged_page(cli, refused):
    cli("generate 1-300 -o c.parquet")
    deals = pq.read_metadata("c.parquet").row_group(0).column(7)
    data = bytearray(Path("c.parquet").read_bytes())
    data[deals.data_page_offset + deals.total_compressed_size // 2] ^= 1
    Path("c.parquet").write_bytes(data)
    assert "page is damaged in rows 1-300" in faults(cli)[0][1]
    assert "damaged" in refused("export c.parquet")


def test_unsolvable_boards_are_faults_unless_allowed(cli):
    cli("generate 1-9 --game golf --raw -o c.parquet")
    raw = tripeaks_cli.load("c.parquet")
    assert [number for number, _ in faults(cli)] == raw.number[~raw.solvable].tolist()
    cli("verify c.parquet --allow-unsolvable")
    assert "Board 1: unsolvable" in cli("verify 1 --game golf --raw", status=1).out


def test_numbers_without_their_numbering(cli):
    cli("export 1-40 --game golf --columns number,redeals,game,deal -o some.csv")
    assert "not checked against their numbers" in cli("verify some.csv").err
    assert "not checked against" not in cli("verify some.csv --numbering native").err
    assert "may already have been replaced" in cli("stats some.csv").err
    assert cli("stats some.csv --numbering native").out == cli("stats 1-40 --game golf").out


def test_numbers_without_their_redeals(cli):
    rows = tripeaks_cli.load("1-20")[["number", "game", "deal"]]
    rows.to_csv("right.csv", index=False)
    rows.assign(number=rows.number + 500).to_csv("wrong.csv", index=False)
    assert "not checked against their numbers" in cli("verify wrong.csv").err
    assert "not this number's" in cli("verify wrong.csv --numbering native", status=1).out
    assert "not checked against" not in cli("verify right.csv --numbering native").err
