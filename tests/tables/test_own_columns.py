"""A user's own columns travel with their rows."""

from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import DATA

import tripeaks_cli

SEEDS = DATA / "reports" / "seed-column.csv"


@pytest.fixture
def own():
    """Write own.csv, whose first deal is unsolvable, and return its own columns."""
    rows = pd.read_csv(SEEDS).assign(
        code=["007", "8", "9", "10", "11", "12"],
        author=["=x", "Zoë", None, "a;b", 'say "hi"', "-"],
        date=[f"2027-01-0{day}" for day in range(1, 7)],
    )
    rows.to_csv("own.csv", index=False)
    return rows.drop(columns="deal")


def own_part(given, own):
    return tripeaks_cli.load(given, game="tripeaks")[list(own)]


@pytest.mark.parametrize("output", ["o.csv", "o.json", "o.jsonl", "o.parquet"])
def test_export_keeps_them(cli, own, output):
    cli("export own.csv --sample 9 -o", output)
    pd.testing.assert_frame_equal(own_part(output, own), own)


@pytest.mark.parametrize("output", ["o.parquet", "folder/"])
def test_generate_and_load_keep_them(cli, own, output):
    cli("generate own.csv -o", output)
    cli("generate -o again.parquet", output)
    for given in ("own.csv", output, "again.parquet", tripeaks_cli.load("own.csv")):
        pd.testing.assert_frame_equal(own_part(given, own), own)


def test_a_file_can_be_filtered_in_place(cli, own):
    cli("export own.csv --solvable -o own.csv --force")
    assert pd.read_csv("own.csv").date.tolist() == own.date.tolist()[1:]
    page = cli("export own.csv --format html").out
    assert "2027-01-02" in page and "990180" not in page and "Zo" not in page.split('"boards"')[1]


def test_a_calendar_keeps_its_redeals_and_par(cli):
    cli("export 1-9 --game golf --daily 2027-01-01 -o daily.csv")
    before = pd.read_csv("daily.csv")
    cli("export daily.csv --solvable -o daily.csv --force")
    assert pd.read_csv("daily.csv")[list(before)].equals(before) and before.redeals.any()
    cli("verify daily.csv")
    assert cli("generate daily.csv -o c.parquet --json").json()["stats"]["unsolvable"] == 0


def test_columns_may_name_them(cli, own):
    pd.read_csv("own.csv").rename(columns={"author": "Made by"}).to_csv("own.csv", index=False)
    rows = cli("export own.csv --format jsonl --columns", "SEED,made by,solvable").lines()
    assert rows[1] == {"seed": 990180, "Made by": "Zoë", "solvable": True}
    assert "leaves out seed" in cli("export own.csv").err


def test_a_column_that_has_the_name_of_one_of_our_facts_is_not_lost(cli):
    pd.read_csv(SEEDS).assign(difficulty="Tricky").to_csv("own.csv", index=False)
    rows = cli("export own.csv --format jsonl").lines()
    assert {row["given_difficulty"] for row in rows} == {"Tricky"}


def test_files_with_different_columns_are_joined(cli, own):
    rows = cli("export own.csv 7 --format jsonl --columns seed,deal").lines()
    assert [row["seed"] for row in rows] == [*own.seed, None]


def test_parquet_keeps_their_types(cli):
    extra = {
        "at": pa.array([datetime(2027, 1, 1, 9)] * 6, pa.timestamp("ms", "UTC")),
        "price": pa.array([Decimal("1.50")] * 6),
        "tags": pa.array([["a", "b"]] * 6),
        "weight": pa.array([None, *[0.5] * 5], pa.float32()),
    }
    table = pa.table({"deal": pd.read_csv(SEEDS).deal.tolist(), **extra})
    pq.write_table(table, "own.parquet")
    cli("generate own.parquet -o once.parquet")
    cli("export once.parquet -o twice.parquet")
    assert pq.read_table("twice.parquet", columns=list(extra)).to_pydict() == (
        table.select(list(extra)).to_pydict()
    )
    first = cli("export twice.parquet --format jsonl").lines()[0]
    assert [first[name] for name in extra] == [
        "2027-01-01T09:00:00+00:00",
        "1.50",
        ["a", "b"],
        None,
    ]


def test_a_key_that_only_a_later_row_has(cli):
    first, second = cli("export 1-2 --columns game,deal --format jsonl").out.splitlines()
    Path("own.jsonl").write_text(f'{first}\n{second[:-1]}, "note": "late"}}\n')
    assert [row["note"] for row in cli("export own.jsonl --format jsonl").lines()] == [None, "late"]


def test_a_message_names_a_row_by_its_place_and_first_own_column(cli):
    done = cli("verify --game tripeaks", SEEDS, status=1)
    assert done.out.startswith("Line 2 (seed 990167): unsolvable")
    [fault] = tripeaks_cli.verify(SEEDS, game="tripeaks")["faults"]
    assert (fault["number"], fault["place"]) == (1, "line 2 (seed 990167)")
