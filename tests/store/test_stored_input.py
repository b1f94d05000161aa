"""Impossible, hostile or enormous values in a catalogue."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import DATA, posix_only

import tripeaks_cli

ESCAPE = "\x1b]0;title\x07\x9b2J"


@pytest.fixture(scope="module")
def rows():
    return tripeaks_cli.load("1001-1012", extras="difficulty")


def changed(rows, column, value):
    rows = rows.copy()
    rows.loc[6, column] = value
    return rows


def assert_plain(*texts):
    assert "".join(texts).replace("\r\n", "").replace("\n", "").isprintable()


@pytest.mark.parametrize("picked", [slice(None), slice(None, None, -3), slice(4, 5), [1, 5, 6]])
def test_number_as_a_pandas_index(cli, rows, picked):
    some = rows.iloc[picked].reset_index(drop=True)
    some.set_index("number").to_parquet("c.parquet", row_group_size=5)
    assert tripeaks_cli.load("c.parquet").equals(some)
    cli("verify c.parquet")


def test_an_index_that_no_longer_fits_its_rows(refused, rows):
    table = pa.Table.from_pandas(
        rows.drop(columns="number").set_axis(pd.RangeIndex(1001, 1013, name="number"))
    )
    pq.write_table(table.slice(3), "c.parquet")
    assert "does not fit its 9 rows" in refused("export c.parquet")


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("min_draws", None),
        ("min_draws", 24),
        ("min_draws", 10**15),
        ("min_left", 3),
        ("win_rate", 1.5),
        ("mean_left", 29.0),
        ("grader", 0),
        ("difficulty", "ea\u202esy"),
    ],
)
@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_an_impossible_fact(cli, refused, rows, form, column, value):
    getattr(changed(rows, column, value), f"to_{form}")(f"c.{form}", index=False)
    for command in ("stats", "export --format json"):
        assert f"board 1007: {column} is" in refused(f"{command} c.{form}")
    assert {fault["number"] for fault in tripeaks_cli.verify(f"c.{form}")["faults"]} == {1007}


def test_a_control_character_in_a_solution(refused, rows):
    spoilt = changed(rows, "solution", "7H\x7f")
    spoilt.to_parquet("c.parquet")
    spoilt.to_csv("c.csv", index=False)
    assert "board 1007: solution is 7H\\x7f" in refused("stats c.parquet")
    assert {fault["number"] for fault in tripeaks_cli.verify("c.parquet")["faults"]} == {1007}
    assert "line 8: solution holds '\\x7f'" in refused("verify c.csv")


@pytest.mark.parametrize("rate", [float("inf"), float("-inf"), -0.5])
def test_a_rate_out_of_bounds_is_not_exported(refused, rows, rate):
    changed(rows, "win_rate", rate).to_parquet("c.parquet")
    assert "win_rate is" in refused("export c.parquet -o out.json")
    assert not Path("out.json").exists()


@pytest.mark.parametrize("output", ["mended.parquet", "mended/"])
def test_generate_mends_impossible_facts(cli, rows, output):
    changed(rows, "min_draws", None).to_parquet("c.parquet")
    cli(f"generate c.parquet --with difficulty -o {output}")
    assert tripeaks_cli.load(output).equals(rows)


@pytest.mark.parametrize(
    "stored",
    [
        {"settings": {"game": ["golf"]}},
        {"settings": {"wrap": {}}},
        {"settings": {"raw": "no"}},
        {"first": 5, "last": 1},
        {"first": True, "last": 12},
        {"boards": -1},
        {"selection": []},
    ],
    ids=json.dumps,
)
def test_damaged_metadata(refused, rows, stored):
    table = pa.table({"deal": rows.deal}, metadata={"tripeaks": json.dumps(stored)})
    pq.write_table(table, "c.parquet")
    assert "metadata of c.parquet is damaged" in refused("stats c.parquet")


@pytest.mark.parametrize("column", ["difficulty", "solution", "game", "numbering", "number"])
@pytest.mark.parametrize("row", [0, 6])
def test_escape_codes_never_reach_the_terminal(cli, rows, column, row):
    rows = rows.astype({column: str})
    rows.loc[row, column] = ESCAPE
    rows.to_parquet("c.parquet")
    at_once = column == "number" or (not row and column in ("game", "numbering"))
    shown = cli("verify c.parquet", status=2 if at_once else 1)
    assert_plain(*shown[1:], *cli("export c.parquet --format csv", status=2)[1:])
    assert_plain(*cli("show c.parquet --game tripeaks", status=2)[1:])


def test_escape_codes_in_json_lines(cli, rows):
    for column in ("difficulty", "solution", "game"):
        changed(rows, column, ESCAPE).to_json("c.jsonl", orient="records", lines=True)
        shown = cli("verify c.jsonl", status=2)
        assert "\\x1b" in shown.out + shown.err
        assert_plain(*shown[1:])


@posix_only
def test_escape_codes_in_the_names_of_parts(cli):
    cli("generate 1-5 -o d/")
    Path("d/\x1b[2J.parquet").write_text("mine")
    assert "\\x1b[2J" in cli("stats d").err
    Path("d/_tripeaks.json").unlink()
    assert "\\x1b[2J" in cli("stats d", status=2).err


@posix_only
@pytest.mark.parametrize("name", ["_tripeaks.json", "boards-000000000000000.parquet"])
def test_a_pipe_in_a_folder(cli, refused, name):
    cli("generate 1-5 -o d/")
    Path("d", name).unlink()
    os.mkfifo(Path("d", name))
    for command in ("stats d", "generate 1-5 -o d/"):
        assert "not an ordinary file" in refused(command)


def test_enormous_metadata(refused, rows):
    table = pa.table({"deal": rows.deal}, metadata={"tripeaks": "[" + "[]," * 3_000_000 + "[]]"})
    pq.write_table(table, "c.parquet", store_schema=True)
    assert "the limit is 8 MB" in refused("stats c.parquet")


def test_a_column_of_lists(refused, rows):
    rows.assign(deal=rows.deal.str.split()).to_parquet("c.parquet")
    assert "one value per row" in refused("stats c.parquet")


PEAK = """
import sys, pyarrow, tripeaks_cli
for path in sys.argv[1:]:
    try:
        tripeaks_cli.stats(path, game="golf")
    except tripeaks_cli.TripeaksError as error:
        print(error)
print(pyarrow.default_memory_pool().max_memory())
"""


def test_long_values_are_refused_before_they_are_unpacked():
    """Each file would take 200 MB of memory if it were unpacked."""
    deal = pq.read_table(DATA / "format-1" / "catalogue.parquet")["deal"][0].as_py()
    hundred = pa.array([None] + ["x" * 200_000] * 99)
    long = pa.chunked_array([hundred] * 10)
    table = pa.table({"deal": [deal] * 1000, "solution": long})
    delta = {"solution": "DELTA_BYTE_ARRAY"}
    ways = {
        "dictionary": {},
        "plain": {"use_dictionary": False},
        "delta": {"use_dictionary": False, "column_encoding": delta},
    }
    for name, options in ways.items():
        pq.write_table(table, f"{name}.parquet", compression="zstd", **options)
    words = [sys.executable, "-c", PEAK, *(f"{name}.parquet" for name in ways)]
    *messages, peak = subprocess.check_output(words, text=True).splitlines()
    refusal = "column solution holds a value of over 2,000 bytes"
    assert [message.count(refusal) for message in messages] == [1, 1, 1]
    assert int(peak) < 100e6


@pytest.mark.parametrize(
    "kind", [pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.string())], ids=str
)
@pytest.mark.parametrize("encoding", [None, "PLAIN", "DELTA_BYTE_ARRAY"])
def test_every_way_to_store_text_is_read(kind, encoding):
    original = pq.read_table(DATA.parent.parent / "data" / "golf.parquet")
    texts = ["deal", "solution", "difficulty"]
    original = pa.concat_tables([original] * 2)  # more than one chunk
    table = original.set_column(
        original.column_names.index("difficulty"), "difficulty", original["difficulty"].cast(kind)
    )
    coded = texts[:2] if pa.types.is_dictionary(kind) else texts
    options = {"use_dictionary": False, "column_encoding": dict.fromkeys(coded, encoding)}
    pq.write_table(table, "c.parquet", **(options if encoding else {}))
    tripeaks_cli.export("c.parquet", "out.csv", columns=texts)
    assert pd.read_csv("out.csv").equals(original.select(texts).to_pandas())


def test_a_file_of_deals_alone_with_shared_prefixes():
    deals = pq.read_table(DATA.parent.parent / "data" / "golf.parquet", columns=["deal"])
    options = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    pq.write_table(pa.concat_tables([deals] * 2), "c.parquet", **options)
    tripeaks_cli.export("c.parquet", "out.csv", columns="deal", game="golf")
    assert pd.read_csv("out.csv").deal.tolist() == deals["deal"].to_pylist() * 2


def test_damage_to_the_description_of_a_text_column(refused):
    deals = pq.read_table(DATA / "format-1" / "catalogue.parquet", columns=["deal"])
    pq.write_table(deals, "c.parquet", store_schema=False)
    optional, required = b"\x25\x02\x18\x04deal", b"\x25\x00\x18\x04deal"
    Path("c.parquet").write_bytes(Path("c.parquet").read_bytes().replace(optional, required))
    assert "damaged" in refused("stats c.parquet")


def test_escape_codes_far_down_a_text_file(refused, rows):
    Path("deals.txt").write_text("\n".join([*rows.deal] * 5 + ["7H \x1bc 8S"]))
    message = refused("verify deals.txt")
    assert "line 61" in message
    assert_plain(message)


@pytest.mark.parametrize("numbering", ["native", "pysolfc"])
def test_an_index_that_another_tool_has_sorted_away_from_its_rows(cli, numbering):
    rows = tripeaks_cli.load("1-9", numbering=numbering).set_index(
        pd.RangeIndex(1, 10, name="number")
    )
    table = pa.Table.from_pandas(rows.drop(columns="number"))
    pq.write_table(table, "c.parquet")
    assert not cli("export c.parquet").err
    pq.write_table(table.sort_by("deal"), "c.parquet")
    assert "reset_index()" in cli("export c.parquet --format csv", status=2).err
    assert "reset_index()" in cli("verify c.parquet", status=1).out
    pq.write_table(table.drop_columns("redeals"), "c.parquet")
    assert "if another tool has reordered" in cli("export c.parquet").err
