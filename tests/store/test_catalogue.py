"""Catalogues that other tools have saved, and those of earlier releases."""

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
from support import DATA

import tripeaks_cli


@pytest.fixture
def frame(cli):
    cli("generate 1-40 --game golf --raw -o c.parquet")
    return tripeaks_cli.load("c.parquet")


def check_selection(cli, frame):
    wanted = frame[frame.number % 3 == 0].reset_index(drop=True)
    assert tripeaks_cli.load("some.parquet").equals(wanted)
    cli("verify some.parquet --subset --allow-unsolvable")
    assert "selection" in cli("stats some.parquet").err


def test_saved_by_pandas(cli, frame):
    saved = pd.read_parquet("c.parquet").query("number % 3 == 0").assign(note="mine")
    types = {"number": "uint16", "redeals": "float32", "min_draws": "float64", "game": "category"}
    saved.astype(types).to_parquet("some.parquet")
    check_selection(cli, frame.assign(note="mine"))


def test_saved_by_duckdb(cli, frame):
    duckdb.sql("copy (from 'c.parquet' where number % 3 = 0) to 'some.parquet'")
    check_selection(cli, frame)


def test_saved_by_pyarrow(cli, frame):
    pq.write_table(pq.read_table("c.parquet").take(list(range(2, 40, 3))), "some.parquet")
    check_selection(cli, frame)


def test_a_fraction_is_not_taken_for_a_count(refused, frame):
    frame.assign(min_left=0.5).to_parquet("some.parquet")
    assert "min_left" in refused("stats some.parquet")


def test_a_newer_format_is_refused(refused, frame):
    table = pq.read_table("c.parquet")
    pq.write_table(
        table.replace_schema_metadata({"tripeaks": '{"format_version": 4}'}), "n.parquet"
    )
    assert "format version 4, which is newer" in refused("show n.parquet")


@pytest.mark.parametrize("name", ["catalogue.parquet", "folder"])
def test_format_1_opens_whole(cli, name):
    path = DATA / "format-1" / name
    assert cli("verify --allow-unsolvable --json", path).json() == {"boards": 20, "faults": []}
    stored = pd.read_parquet(path)
    assert tripeaks_cli.load(path).astype(stored.dtypes).equals(stored)
