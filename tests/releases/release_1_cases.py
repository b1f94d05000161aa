"""What a program written against release 1.0.0 asks, through commands and public names alone."""

from functools import partial
from pathlib import Path

from pinning import (
    FIXED_BY_GOAL,
    RANKS_ONLY,
    WIN_42,
    command,
    commands,
    exported,
    free_in_any_release,
    generated,
    play,
    write_pins,
)

import tripeaks_cli as api

EXPERT_RESULTS = {"wins", "win_rate", "ci95", "mean_score", "mean_left", "difference"}


def a_recorded_win():
    game = play("42 --record", WIN_42)
    return [game["printed"][-2:], *commands("records --json", "records --game golf --json")]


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


def free_keys(answer):
    """Return the keys whose values may change. In 1.0.0 the experts' moves had no version."""
    is_expert = "expert" in answer.get("strategy", "")
    return free_in_any_release(answer) | (EXPERT_RESULTS if is_expert else set())


if __name__ == "__main__":
    write_pins(1, "1.0.0", CASES, free_keys)
