"""Helpers that ask a release for its answers, and store them as pins in data/last-release/.

A value that the manual does not promise is stored as its type alone, such as "<str>".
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
PINS = DATA / "last-release"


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


def write_pins(version, groups, free_keys):
    assert api.__version__ == version, f"the pins are those of release {version}"
    print(f"Pinning the answers of {Path(api.__file__).parent}", file=sys.stderr)
    PINS.mkdir(exist_ok=True)
    for group, cases in groups.items():
        rows = []
        for name, case in cases.items():
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                os.environ["TRIPEAKS_HOME"] = folder
                rows.append(f"{json.dumps(name)}: {json.dumps(_pinned(plain(case()), free_keys))}")
        (PINS / f"{group}.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")
