"""Helpers that ask a release for its answers, and store them as pins.

The answers in data/release-N/ came from running release_N_cases.py with that release on
PYTHONPATH. A value that the docs do not promise is stored as its type alone, such as "<str>".

N counts the releases and is not a version: releases 2 and 3 both call themselves 2.0.0, and are
the commits e3ecadd and 7429daa.
"""

import contextlib
import csv
import io
import json
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import tripeaks_cli as api
from tripeaks_cli.cli.program import run

DATA = Path(__file__).parent.parent / "data"
ALWAYS_FREE = {"version", "solution", "hint", "problem", "error"}
# The figures of a solution, and for each goal those that are the same for every best solution.
LINE = {"score", "longest_chain", "draws", "cards_left"}
FIXED_BY_GOAL = {
    "draws": {"cards_left"},  # and the draws, if the solution wins
    "score": {"score"},
    "winning-score": {"score", "cards_left"},
    "chain": {"longest_chain"},
}
WIN_42 = (
    "5S 4S d d d AD KH QS d d 8H 9D TC 9C TH 9S 8S d 8C d 3S 2H AC KC QD d d QC d d "
    "6S 5C 6C 5D 6H d d TD 9H TS d d d d 4C "
)
RANKS_ONLY = "4TA7Q4723JTJT2KQ35388K8654786KJQ7549A9226Q96AKJ3A5T9"


def printed_by(arguments, stdin=""):
    out = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    given = io.TextIOWrapper(io.BytesIO(stdin.encode()))
    with mock.patch.object(sys, "stdin", given), contextlib.redirect_stdout(out):
        status = run(arguments)
    return status, out.buffer.getvalue().decode()


def command(words, *more, stdin=""):
    """Run a command. Return its status and its output, parsed as JSON or CSV or else as lines."""
    status, text = printed_by([*words.split(), *more], stdin)
    if "--format csv" in words:
        printed = list(csv.DictReader(io.StringIO(text)))
    elif "--format json " in words or "solvitaire" in words:
        printed = json.loads(text)
    else:
        as_json = "--json" in words or "jsonl" in words
        printed = [json.loads(line) if as_json else line for line in text.splitlines()]
    return {"status": status, "printed": printed}


def commands(*lines):
    return [command(line) for line in lines]


def play(words, moves):
    return command(f"play {words} --json", stdin=moves)


def generated(words, output):
    return [command(f"generate {words} --json -o {output}"), pd.read_parquet(output)]


def exported(output, boards, **keywords):
    summary = api.export(boards, output, **keywords)
    return [summary, api.load(output)]


def plain(value):
    """Convert a value to JSON types, noting the types of a frame's columns and of integer keys."""
    if isinstance(value, pd.DataFrame):
        kinds = {name: column.dtype.kind for name, column in value.items()}
        return {"kinds": kinds, "rows": plain(value.astype(object).to_dict("records"))}
    if isinstance(value, np.ndarray):  # a list in a cell of a Parquet file
        return plain(value.tolist())
    if isinstance(value, dict):
        return {k if isinstance(k, str) else f"int {k}": plain(v) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if pd.isna(value) else value


def free_in_any_release(answer):
    """Return the keys of an answer whose values no release has promised."""
    free = set(ALWAYS_FREE)
    if answer.get("goal") in FIXED_BY_GOAL:
        free |= {"positions", *LINE} - FIXED_BY_GOAL[answer["goal"]]
        if answer["goal"] == "draws" and answer["solvable"]:
            free.remove("draws")
    return free


def _pinned(value, free_keys, free=frozenset()):
    """Return a copy of the value in which each free value is replaced by the name of its type."""
    if isinstance(value, list):
        return [_pinned(item, free_keys) for item in value]
    if not isinstance(value, dict):
        return value
    free = free | free_keys(value)
    pins = {}
    for key, item in value.items():
        if key == "kinds":
            pins[key] = item
        elif key in free and item is not None:
            pins[key] = f"<{type(item).__name__}>"
        else:
            pins[key] = _pinned(item, free_keys, free)
    return pins


def pins_folder(release):
    return DATA / f"release-{release}"


def write_pins(release, version, groups, free_keys):
    assert api.__version__ == version, f"the pins are those of release {version}"
    print(f"Pinning the answers of {Path(api.__file__).parent}", file=sys.stderr)
    pins_folder(release).mkdir(exist_ok=True)
    for group, cases in groups.items():
        rows = []
        for name, case in cases.items():
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                os.environ["TRIPEAKS_HOME"] = folder
                rows.append(f"{json.dumps(name)}: {json.dumps(_pinned(plain(case()), free_keys))}")
        (pins_folder(release) / f"{group}.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")
