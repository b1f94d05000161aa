"""What a program written against release 1.0.0 asks, through commands and public names alone.

The answers in data/release-1/ came from running this file with that release on PYTHONPATH. What
the docs leave free is stored as its type alone, such as "<str>".
"""

import contextlib
import csv
import io
import json
import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

import pandas as pd

import tripeaks_cli as api
from tripeaks_cli.cli.program import run  # the program itself, without a process for each case

PINS = Path(__file__).parent / "data" / "release-1"
ALWAYS_FREE = {"version", "solution", "hint", "problem", "error"}
LINE = {"score", "longest_chain", "draws", "cards_left"}
FIXED_BY_GOAL = {
    "draws": {"cards_left"},  # and the draws, if the line wins
    "score": {"score"},
    "winning-score": {"score", "cards_left"},
    "chain": {"longest_chain"},
}
EXPERT_RESULTS = {"wins", "win_rate", "ci95", "mean_score", "mean_left", "difference"}
WIN_42 = (
    "5S 4S d d d AD KH QS d d 8H 9D TC 9C TH 9S 8S d 8C d 3S 2H AC KC QD d d QC d d "
    "6S 5C 6C 5D 6H d d TD 9H TS d d d d 4C "
)
RANKS_ONLY = "4TA7Q4723JTJT2KQ35388K8654786KJQ7549A9226Q96AKJ3A5T9"


def command(words, *more, stdin=""):
    """The status of a command, and what it printed: JSON values if it can be, or else lines."""
    out = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    given = io.TextIOWrapper(io.BytesIO(stdin.encode()))
    with mock.patch.object(sys, "stdin", given), contextlib.redirect_stdout(out):
        status = run([*words.split(), *more])
    text = out.buffer.getvalue().decode()
    if "--format csv" in words:
        printed = list(csv.DictReader(io.StringIO(text)))
    elif "--format json " in words or "solvitaire" in words:
        printed = json.loads(text)
    else:
        printed = [json.loads(line) if "json" in words else line for line in text.splitlines()]
    return {"status": status, "printed": printed}


def commands(*lines):
    return [command(line) for line in lines]


def play(words, moves):
    return command(f"play {words} --json", stdin=moves)


def a_recorded_win():
    game = play("42 --record", WIN_42)
    return [game["printed"][-2:], *commands("records --json", "records --game golf --json")]


def generated(words, output):
    return [command(f"generate {words} --json -o {output}"), pd.read_parquet(output)]


def exported(output, boards, **keywords):
    summary = api.export(boards, output, **keywords)
    return [summary, api.load(output)]


def refusal():
    try:
        return api.solve(0)
    except api.TripeaksError as error:
        return isinstance(error, Exception)


COMMANDS = [
    *(f"solve 41-43 --json --goal {goal}" for goal in FIXED_BY_GOAL),
    *(f"solve 1-3 --game golf --raw --json --goal {goal}" for goal in FIXED_BY_GOAL),
    "solve 1-3 --no-wrap --no-queens-on-kings --raw --jobs 1 --json",
    "solve 42 --after d --json",
    "solve 99999999999999999999 --numbering pysolfc --json",
    "solve 0 --json",
    "show 42 --after 5S --json",
    "show 7 --game golf --wrap --json",
    "show 31999-32000 --game golf --numbering pysolfc --json",
    "stats 1-300 --json",
    "stats 1-200 --game golf --checkpoint c.json --json",
    "verify 1-20 --json",
    "verify 1-9 --game golf --raw --json",
    "verify 1-9 --game golf --raw --allow-unsolvable --subset --json",
    "simulate 1-200 --json",
    "simulate 1-60 --game golf --raw --plays 5 --seed 7 --strategy random --strategy dig --json",
    "simulate 1-40 --strategy reference --plays 3 --json",
    "export 1-3 --game golf",
    "export 1-3 --format jsonl",
    "export 1-3 --format json --game golf",
    "export 1-3 --format csv --columns number,deal,redeals,solvable,min_draws",
    "export 1 --game golf --format pysol",
    "export 1 --game golf --format solvitaire",
    "export 1-90 --raw --unsolvable --format jsonl",
    "export 1-90 --min-draws 8-10 --limit 3 --format jsonl",
    "export 1-90 --solvable --sample 3 --seed 5 --format jsonl",
    "export 1-20 --difficulty hard --limit 2 --format jsonl",
]
CASES = {
    "commands": {
        **{line: partial(command, line) for line in COMMANDS},
        "solve without suits": lambda: command("solve --game tripeaks --json", RANKS_ONLY),
        "generate a file": lambda: [
            generated("1-4 --with optima,difficulty", "c.parquet"),
            commands("stats c.parquet --json", "verify c.parquet --json"),
        ],
        "generate a folder": lambda: [
            generated(f"1-{last} --game golf --raw", "d/") for last in (2, 4, 4)
        ],
        "play": lambda: play("42-43", "hint 5S 4S KS d check undo restart next quit"),
        "play and undo": lambda: play("42 --after 5S", " ".join(WIN_42.split()[1:9]) + " undo" * 8),
        "play and lose": lambda: play("7 --game golf", "d " * 13 + "check undo")["printed"][-2:],
        "records": a_recorded_win,
    },
    "functions": {
        "TripeaksError": refusal,
        "__version__": lambda: {"version": api.__version__},
        "solve": lambda: [api.solve(42), api.solve("42", goal="score", after="5S 4S d")],
        "solve_many": lambda: api.solve_many(range(1, 5), game="golf", raw=True, goal="draws"),
        "load": lambda: [
            api.load("1-3", game="golf", extras=["optima", "difficulty"], jobs=1, progress=False),
            api.load(range(1, 4), wrap=False, queens_on_kings=False, numbering="pysolfc"),
        ],
        "generate": lambda: [
            api.generate("1-30", Path("c.parquet"), extras="optima", force=True, scheduler=None),
            api.stats("c.parquet"),
            api.verify("c.parquet", subset=True),
        ],
        "verify": lambda: [
            api.verify("1-9", game="golf", raw=True, allow_unsolvable=allow)
            for allow in (False, True)
        ],
        "stats": lambda: api.stats("1-200", game="golf", checkpoint="c.json", plot=None),
        "export": lambda: [
            exported("a.csv", "1-90", min_draws=(8, 10), limit=2, solvable=True),
            exported("b.parquet", "1-90", sample=2, seed=3, force=True),
            exported("c", "1-20", format="jsonl", columns=["deal"], difficulty="hard", limit=1),
        ],
        "simulate": lambda: api.simulate("1-80", ["greedy", "uncover"], plays=3, seed=11),
        "simulate experts": lambda: api.simulate("1-2", "expert,eager-expert", game="golf"),
    },
}


def plain(value):
    """As JSON holds it, with the types of a frame's columns and of keys that are not text."""
    if isinstance(value, pd.DataFrame):
        kinds = {name: column.dtype.kind for name, column in value.items()}
        return {"kinds": kinds, "rows": plain(value.astype(object).to_dict("records"))}
    if isinstance(value, dict):
        return {k if isinstance(k, str) else f"int {k}": plain(v) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if pd.isna(value) else value


def _free_keys(answer):
    free = set(ALWAYS_FREE)
    if answer.get("goal") in FIXED_BY_GOAL:
        free |= {"positions", *LINE} - FIXED_BY_GOAL[answer["goal"]]
        if answer["goal"] == "draws" and answer["solvable"]:
            free.remove("draws")
    return free | (EXPERT_RESULTS if "expert" in answer.get("strategy", "") else set())


def _pinned(value, free=frozenset()):
    if isinstance(value, list):
        return [_pinned(item) for item in value]
    if not isinstance(value, dict):
        return value
    free = free | _free_keys(value)
    pins = {}
    for key, item in value.items():
        if key == "kinds":
            pins[key] = item
        elif key in free and item is not None:
            pins[key] = f"<{type(item).__name__}>"
        else:
            pins[key] = _pinned(item, free)
    return pins


if __name__ == "__main__":
    assert api.__version__ == "1.0.0", "the pins are those of release 1.0.0"
    for group, cases in CASES.items():
        rows = []
        for name, case in cases.items():
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                os.environ["TRIPEAKS_HOME"] = folder
                rows.append(f"{json.dumps(name)}: {json.dumps(_pinned(plain(case())))}")
        (PINS / f"{group}.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")
