"""Catalogues in which every row is valid, but which are not what they claim to be."""

import shutil
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tripeaks_cli

FIRST = "boards-000000000000000.parquet"


def problems(cli, words):
    return [fault["problem"] for fault in cli(f"verify {words} --json", status=1).json()["faults"]]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize("numbering", ["native", "pysolfc"])
@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_deals_under_other_numbers_without_redeals(cli, numbering, form):
    rows = tripeaks_cli.load("501-520", numbering=numbering).drop(columns="redeals")
    getattr(rows, f"to_{form}")(f"right.{form}", index=False)
    cli(f"verify right.{form} --allow-unsolvable")
    getattr(rows.assign(number=range(1, 21)), f"to_{form}")(f"c.{form}", index=False)
    found = problems(cli, f"c.{form} --allow-unsolvable")
    assert len(found) == 20 and all("not this number's" in problem for problem in found)


@pytest.mark.parametrize("raw", [False, True])
def test_either_shuffle_will_do_if_raw_is_not_stated(cli, raw):
    rows = tripeaks_cli.load("1-20", game="golf", raw=raw)
    rows.drop(columns=["redeals", "raw"]).to_parquet("c.parquet")
    cli("verify c.parquet --allow-unsolvable")
    rows.drop(columns="redeals").assign(raw=not raw).to_parquet("c.parquet")
    assert "not this number's" in problems(cli, "c.parquet --allow-unsolvable")[0]


def test_deals_without_numbers_are_said_to_be_unchecked(cli):
    tripeaks_cli.load("501-520", game="golf").drop(columns="number").to_parquet("c.parquet")
    assert "not checked against their numbers" in cli("verify c.parquet").err


def test_a_sample_of_another_size(cli):
    cli("export 1-500 --sample 50 -o s.parquet")
    cli("verify s.parquet")
    sample = pq.read_table("s.parquet")
    pq.write_table(sample.slice(0, 10), "c.parquet")
    assert problems(cli, "c.parquet") == ["c.parquet holds 10 boards, but its metadata says 50"]
    cli("verify c.parquet --subset")
    cli("generate 600 -o more.parquet")
    pq.write_table(pa.concat_tables([sample, pq.read_table("more.parquet")]), "c.parquet")
    assert "holds 51 boards" in problems(cli, "c.parquet --subset")[0]


def test_rows_that_contradict_the_metadata(cli):
    cli("generate 1-20 -o t.parquet")
    cli("generate 1-20 --game golf -o g.parquet")
    labels = pq.read_metadata("t.parquet").metadata
    pq.write_table(pq.read_table("g.parquet").replace_schema_metadata(labels), "c.parquet")
    assert "contradict its metadata" in problems(cli, "c.parquet")[0]


def test_rows_out_of_order_get_a_note(cli):
    cli("generate 1-20 -o c.parquet")
    assert "order" not in cli("verify c.parquet").err
    table = pq.read_table("c.parquet")
    for group_rows in (20, 10):
        swapped = pa.concat_tables([table.slice(10), table.slice(0, 10)])
        pq.write_table(swapped, "c.parquet", row_group_size=group_rows)
        assert "out of order: board 1 comes after board 20" in cli("verify c.parquet").err


@pytest.mark.parametrize("resaved", [False, True])
def test_parts_of_another_game(cli, refused, resaved):
    cli("generate 1-100 -o d/")
    cli("generate 1-100 --game golf -o golf/")
    shutil.copy(f"golf/{FIRST}", "d")
    if resaved:
        pd.read_parquet(f"d/{FIRST}").to_parquet(f"d/{FIRST}")
    before = contents("d")
    assert "game 'golf', not 'tripeaks'" in problems(cli, "d")[0]
    for command in ("generate 1-100 -o d/", "generate 1-200 -o d/", "export d", "stats d"):
        assert "game 'golf', not 'tripeaks'" in refused(command)
    assert contents("d") == before


@pytest.mark.parametrize("other", ["501-600", "1-100 --with difficulty"])
def test_a_catalogue_file_in_place_of_a_part(cli, refused, other):
    cli("generate 1-100 -o d/")
    cli(f"generate {other} -o d/{FIRST} --force")
    assert problems(cli, "d")
    assert FIRST in refused("generate 1-100 -o d/")


def test_overlapping_parts(cli, refused):
    cli("generate 1-100 -o d/")
    cli("generate 1-200 -o d/")
    cli("generate 1-150 -o longer/")
    shutil.copy(f"longer/{FIRST}", "d")
    for command in ("generate 1-200 -o d/", "export d -o out.txt", "stats d"):
        assert f"{FIRST} has 150 rows, and overlaps" in refused(command)
    assert not Path("out.txt").exists()
    assert "overlaps" in problems(cli, "d")[0]
    Path("d", FIRST).unlink()
    cli("generate 1-200 -o d/")
    cli("verify d")


def test_a_part_past_the_end(cli, refused):
    cli("generate 1-100 -o d/")
    cli("generate 1-150 -o longer/")
    shutil.copy(f"longer/{FIRST}", "d")
    assert "goes past the 100 boards" in refused("export d")


def test_a_filtered_part_is_not_filled_up_with_other_boards(cli, refused):
    cli("generate 1-100 -o d/")
    pq.write_table(pq.read_table(f"d/{FIRST}").slice(10), f"d/{FIRST}")
    assert "number column" in refused("generate 1-100 -o d/")


def test_a_folder_made_from_wrong_redeals_is_not_kept_for_the_mended(cli, refused):
    rows = tripeaks_cli.load("1-50", game="golf")
    rows.assign(redeals=0).to_parquet("c.parquet")
    cli("generate c.parquet -o d/")
    assert "already complete" in cli("generate c.parquet -o d/").out
    rows.to_parquet("c.parquet")
    assert "redeals column" in refused("generate c.parquet -o d/")
