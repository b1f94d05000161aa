import errno
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
from support import wait_until

import tripeaks_cli
from tripeaks_cli.jobs import generate, runner

# This runs the program with small parts, so that a short run writes many.
SMALL_PARTS = (
    "from tripeaks_cli import __main__; from tripeaks_cli.jobs import generate, runner; "
    "generate.PART_ROWS = runner._MAX_BATCH = 128; __main__.main()"
)


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(generate, "PART_ROWS", 128)
    monkeypatch.setattr(runner, "_MAX_BATCH", 128)


def parts():
    return sorted(Path("d").glob("*.parquet"))


def assert_holds(boards):
    """Check that pandas reads the same rows from d/ as from a file written in one run."""
    tripeaks_cli.generate(boards, "whole.parquet", force=True)
    assert pd.read_parquet("d").equals(pd.read_parquet("whole.parquet"))


def test_a_folder_is_one_catalogue(cli):
    cli("generate 1-1500 -o d/")
    assert len(parts()) > 10
    assert_holds("1-1500")
    assert duckdb.sql("select number from 'd/*.parquet'").fetchall() == [
        (n,) for n in range(1, 1501)
    ]
    assert all(path.name[0] in "_." for path in set(Path("d").iterdir()) - set(parts()))
    for command in ("verify", "stats", "export", "simulate", "show"):
        assert cli(f"{command} d").out == cli(f"{command} whole.parquet").out
    pq.write_table(pq.read_table("d"), "joined.parquet")
    cli("verify joined.parquet")


def test_a_longer_range_extends_it(cli, refused):
    cli("generate 1-200 -o d/")
    before = {part: part.stat().st_mtime_ns for part in parts()}
    assert "already complete" in cli("generate 1-200 -o d/").out
    assert cli("generate 1-500 -o d --json").json()["written"] == 300
    assert {part: part.stat().st_mtime_ns for part in before} == before
    assert "already holds more" in refused("generate 1-300 -o d/")
    assert_holds("1-500")


@pytest.mark.parametrize(
    "other",
    ["2-300", "1-300 --no-wrap", "1-300 --raw", "1-300 --with optima", "1-300 --numbering pysolfc"],
)
def test_other_settings_are_refused(cli, refused, other):
    cli("generate 1-200 -o d/")
    assert "different settings" in refused(f"generate {other} -o d/")
    assert_holds("1-200")


def test_other_input_is_refused(cli, refused):
    cli("export 1-10 -o deals.txt")
    cli("generate deals.txt -o d/")
    cli("export 2-11 -o deals.txt --force")
    assert "other boards as input" in refused("generate deals.txt -o d/")


def test_force_deletes_only_our_files(cli):
    cli("generate 1-300 --game golf -o d/")
    Path("d/notes.txt").write_text("mine")
    Path("d/mine.parquet").write_text("mine")
    assert "mine.parquet is not part" in cli("generate 1-100 -o d/ --force").err
    assert Path("d/notes.txt").read_text() == Path("d/mine.parquet").read_text() == "mine"
    assert tripeaks_cli.load("d").equals(tripeaks_cli.load("1-100"))


def test_a_lost_part_is_reported_and_made_again(cli, refused):
    cli("generate 1-500 -o d/")
    parts()[1].unlink()
    for command in ("stats", "export", "solve"):
        assert "unfinished" in refused(f"{command} d")
    assert "unfinished" in cli("verify d", status=1).out
    cli("generate 1-500 -o d/")
    assert_holds("1-500")


def test_a_full_disk(cli, refused, monkeypatch):
    def fail_after_two_parts(descriptor):
        if len(parts()) == 2:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail_after_two_parts)
        assert "No space left" in refused("generate 1-700 -o d/")
    assert_holds("1-256")
    cli("generate 1-700 -o d/")
    assert_holds("1-700")


def test_a_second_writer_is_refused_and_a_killed_run_resumes(cli, refused):
    tripeaks_cli.solve(1)
    for _ in range(3):
        done = len(parts())
        words = ["generate", "1-999999999", "-o", "d/"]
        with subprocess.Popen([sys.executable, "-c", SMALL_PARTS, *words]) as run:
            try:
                wait_until(lambda done=done: len(parts()) > done + 2)
                assert "another run is writing" in refused("generate 1-999999999 -o d/ --force")
            finally:
                run.kill()
        assert "unfinished" in refused("stats d")
    boards = f"1-{len(pd.read_parquet('d')) + 300}"
    cli(f"generate {boards} -o d/")
    assert_holds(boards)
    assert not list(Path("d").glob(".*"))
