import json
import os
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import DATA, each_game

import tripeaks_cli
from tripeaks_cli.store import parquet as writing

BASE = "number redeals game wrap queens_on_kings numbering raw deal solvable min_draws min_left"
EXTRA = "best_score best_winning_score best_chain win_rate mean_left difficulty grader"


def test_columns_types_and_metadata(cli):
    cli("generate 1-30 --game golf --raw --with difficulty,optima -o c.parquet")
    table = pq.read_table("c.parquet")
    assert table.column_names == f"{BASE} solution {EXTRA}".split()
    assert set(table.schema.types) == {pa.int64(), pa.bool_(), pa.string(), pa.float64()}
    metadata = json.loads(table.schema.metadata[b"tripeaks"])
    assert [metadata[key] for key in ("format_version", "tool_version", "first", "last")] == [
        3,
        tripeaks_cli.__version__,
        1,
        30,
    ]
    frame = pd.read_parquet("c.parquet")
    assert 0 < frame.solvable.sum() < 30
    for name in ("min_draws", "best_winning_score", "difficulty"):
        assert frame[name].notna().equals(frame.solvable)
    assert duckdb.sql("select sum(number) from 'c.parquet'").fetchall() == [(465,)]


def test_the_summary_gives_the_unsolvable_rate(cli):
    out = cli("generate 1-5,000 --game golf -o c.parquet").out
    assert "2,768 of 5,000 first shuffles were unsolvable: 55.4%" in out
    assert "no faults" in cli("verify c.parquet").out


@each_game
def test_files_do_not_depend_on_jobs(cli, game):
    for jobs in (1, 3):
        cli(f"generate 1-900 --game {game} --jobs {jobs} -o {jobs}.parquet")
    assert pq.read_table("1.parquet").equals(pq.read_table("3.parquet"))


def test_deals_from_text_keep_their_place(cli):
    deals = cli("export 1-20 --game golf --raw").out
    cli("generate - -o c.parquet", stdin=deals)
    frame = pd.read_parquet("c.parquet")
    assert frame.deal.tolist() == deals.splitlines()[1:]
    assert frame.number.tolist() == list(range(1, 21))
    assert set(frame.numbering) == {"imported"} and not frame.solvable.all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("5-1", "reversed"),
        ("0", "start at 1"),
        ("1-", "not a number or a range"),
        ("1000000000000000", "too large"),
        ("99999999999999999999 --numbering pysolfc", "64-bit"),
        ("missing.txt", "no such file"),
        ("cut.parquet", "truncated"),
        ("other.parquet", "needs a deal column"),
        ("bad-51-cards.txt", "51 cards"),
        ("bad-card-twice.txt", "twice"),
        ("bad-third-board.txt", "line 3"),
        ("1-5 --no-queens-on-kings", "--no-wrap"),
        ("1-5 --with colour", "unknown group of columns 'colour'"),
        ("old.parquet --game golf", "contradicts"),
        ("2025", "./2025"),
    ],
)
def test_bad_input_leaves_files_untouched(cli, refused, arguments, cause):
    cli("generate 1-5 -o old.parquet")
    Path("cut.parquet").write_bytes(Path("old.parquet").read_bytes()[:-20])
    pq.write_table(pa.table({"price": [1]}), "other.parquet")
    Path("2025").touch()
    for bad in (DATA / "inputs").glob("bad-*"):
        Path(bad.name).write_bytes(bad.read_bytes())
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in refused(f"generate {arguments} -o old.parquet --force")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_bad_targets_are_refused_before_the_work(cli, refused):
    forever = "generate 1-999999999999 -o"
    assert "cannot write" in refused(forever, "no/such/folder.parquet")
    assert "use export" in refused(forever, "boards.csv")
    cli("generate 1-5 -o c.parquet")
    assert "--force" in refused(forever, "c.parquet")
    cli("generate 1-9 -o c.parquet --force")
    assert len(pd.read_parquet("c.parquet")) == 9


def test_an_interrupted_file_leaves_nothing(monkeypatch):
    def interrupt(writer, table):
        raise KeyboardInterrupt

    monkeypatch.setattr(writing.ParquetWriter, "write", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tripeaks_cli.generate("1-100", "c.parquet")
    assert os.listdir() == []
