"""What a program written against release 2.0.0 (e3ecadd) asks, beyond what 1.0.0 answered."""

import json
import shutil
from functools import partial
from pathlib import Path

import pandas as pd
from pinning import (
    DATA,
    FIXED_BY_GOAL,
    LINE,
    RANKS_ONLY,
    command,
    commands,
    exported,
    free_in_any_release,
    generated,
    play,
    printed_by,
    write_pins,
)

import tripeaks_cli as api

INPUTS = [
    *("games/crown.toml", "games/fans.json", "games/scored.toml", "games/ridge.toml"),
    *("pack-1/levels.json", "endgames/tripeaks-02.txt", "endgames/golf-01.txt"),
]
PLAN = "level,game,stock,player,win_rate,spare_min,note\na,hill,10,,80%,,x\nb,fans.json,,dig,,1,\n"
HALF_SEEN = (
    "?? " * 18 + "3D TH 9C 3S 7C 4H KH KS 2S 8S Waste: 5D "
    "Stock: QD AD 2C JD 6C TC JS 6D AS 2H 7H 5H 7S 4S KD TD 3H 3C JC 8D QC QH 5S"
)
# A level is made to order, and any deal that meets its row will do.
MADE = {"deal", "tableau", "waste", "stock", "win_rate", "near_miss", "spare", "chain"}


def with_inputs(case):
    def run():
        for name in INPUTS:
            shutil.copy(DATA / name, ".")
        Path("plan.csv").write_text(PLAN)
        return case()

    return run


def an_estimate(answer):
    """Sort the moves of estimated advice, whose order and chances may change in later releases."""
    return answer | {"moves": sorted(answer["moves"], key=lambda move: move["move"])}


def estimated(words):
    return [an_estimate(answer) for answer in command(words)["printed"]]


def first_games():
    """Return the built-in games of this release. Later releases may list more after them."""
    return command("games --json")["printed"][:11]


def whole_json(words):
    return json.loads(printed_by(words.split())[1])


def a_recorded_game():
    game = play("3 --game crown.toml --record", api.solve(3, game="crown.toml")["solution"])
    records = commands("records --json", "records --game crown.toml --json")
    for answer in records:
        for kind in ("best_score", "longest_chain"):  # these depend on which solution was played
            answer["printed"][0][kind]["value"] = 0
    return [game["printed"][-1]["status"], records]


def a_made_pack():
    summary = command("levels plan.csv -o p.json --seed 3 --json")
    return [summary, json.loads(Path("p.json").read_text()), command("verify p.json --json")]


def rows_of_plays():
    summary = command("simulate 1-3 --game fans.json --strategy even --plays 9 -o r.parquet --json")
    return [summary, pd.read_parquet("r.parquet")]


def first_card(state):
    return state["playable"][0] if state["playable"] else "d"


def wrong_type():
    try:
        return api.solve(1, stock="3")
    except api.TripeaksError:
        return "refused"


COMMANDS = [
    *(f"solve 1-2 --game crown.toml --raw --json --goal {goal}" for goal in FIXED_BY_GOAL),
    *(f"solve 1-2 --game scored.toml --json --goal {goal}" for goal in FIXED_BY_GOAL),
    "solve 42 --stock 15 --scoring microsoft --raw --goal score --json",
    "solve 42 --goal rank --rank K --json",
    "solve 5 100 200-201 --game bridge --json",
    "solve 1-4 --game black-hole --numbering pysolfc --json",
    "solve 1-3 --game ridge.toml --raw --effort 500,000 --json",
    "solve 1 --game all-in-a-row --raw --effort 1 --json",
    "solve 1 --game ridge.toml --goal score --json",
    "solve ms24 --json",
    "solve levels.json --json",
    "show 1-2 --game fans.json --json",
    "show 1 --game all-in-a-row --json",
    "show levels.json --json",
    "show tripeaks-02.txt --game tripeaks --json",
    "advise tripeaks-02.txt --game tripeaks --json",
    "advise golf-01.txt --game golf --json",
    "advise 42 --json",
    "advise 2 --game black-hole --json",
    "stats 1-300 --game fans.json --json",
    "stats 1-300 --rate-only --stock 18 --json",
    "stats 1-40 --game black-hole --checkpoint c.json --json",
    "stats 1-5 --game ridge.toml --effort 1 --json",
    "stats levels.json --json",
    "verify 1-9 --game crown.toml --raw --json",
    "verify 1-9 --game ridge.toml --json",
    "verify levels.json --json",
    "simulate 1-100 --game crown.toml --json",
    "simulate 1-20 --game ridge.toml --raw --plays 4 --strategy reference --strategy dig --json",
    "simulate 1-6 --game hill --stock 6 --strategy expert --strategy eager-expert --json",
    "simulate levels.json --strategy greedy --plays 20 --seed 2 --json",
    "export 1-2 --game fans.json",
    "export 1-2 --game crown.toml --format jsonl",
    "export 1-2 --game ridge.toml --format csv --columns number,game_key,effort,deal,solvable",
    "export 1 --game black-hole --format pysol",
    "export 1-9 20-22 --exclude 2-8 --exclude 21 --format jsonl --columns number",
    "export 1-30 --game twins --difficulty expert --limit 2 --format jsonl",
    "export levels.json --format jsonl --columns number,game,deal,solvable",
]
CASES = {
    "commands": {
        **{line: partial(command, line) for line in COMMANDS},
        "solve to reveal": lambda: command("solve --game tripeaks --goal reveal --json", HALF_SEEN),
        "solve in another order": lambda: command(
            "solve --game tripeaks --stock-reversed --open-row-first --json", RANKS_ONLY
        ),
        "advise blind": lambda: estimated("advise 42 --blind --seed 1 --after 5 --json"),
        "advise a file game": lambda: estimated("advise 1 --game crown.toml --blind --json"),
        "games": first_games,
        "games of a name": lambda: whole_json("games hill --stock 9 --no-wrap --json"),
        "games of a file": lambda: whole_json("games fans.json --json"),
        "generate a file game": lambda: [
            generated("1-3 --game crown.toml --with optima,difficulty", "c.parquet"),
            commands("stats c.parquet --json", "verify c.parquet --json"),
            whole_json("games c.parquet --json"),
        ],
        "generate a searched folder": lambda: [
            generated(f"1-{last} --game ridge.toml --raw", "d/") for last in (2, 3)
        ],
        "export a pack": lambda: whole_json("export 1-2 --game fans.json --format pack"),
        "levels": a_made_pack,
        "simulate to rows": rows_of_plays,
        "play a file game": lambda: play("1-2 --game crown.toml", "check d d undo @99 next quit"),
        "play a searched game": lambda: play("2 --game black-hole", "hint d check"),
        "play a pack": lambda: play("levels.json --board 4", "d next"),
        "records of a file game": a_recorded_game,
    },
    "functions": {
        "TripeaksError": wrong_type,
        "solve": lambda: [
            api.solve(1, game=Path("scored.toml"), goal="winning-score"),
            api.solve(42, goal="rank", rank=13, stock=20, scoring="microsoft", raw=True),
            api.solve(HALF_SEEN, game="tripeaks", goal="reveal"),
        ],
        "solve_many": lambda: [
            api.solve_many([5, range(7, 9)], game="crown.toml"),
            api.solve_many("1-2", game="all-in-a-row", raw=True, effort=1),
            api.solve_many("levels.json")[["number", "game", "deal", "solvable"]],
        ],
        "advise": lambda: [
            api.advise("tripeaks-02.txt", game="tripeaks"),
            an_estimate(api.advise(7, game="golf", blind=True, seed=2, after="QD")),
        ],
        "load": lambda: [
            api.load("1-2", game="fans.json", extras="optima,difficulty"),
            api.load("1-2", game="ridge.toml", effort=1),
            api.load(api.load([3, 9], game="hill")),
        ],
        "generate": lambda: [
            api.generate("1-30", "c.parquet", game="crown.toml", stock=9),
            api.stats("c.parquet"),
            api.verify("c.parquet"),
        ],
        "verify": lambda: [api.verify("levels.json"), api.verify(1, game="ridge.toml", effort=1)],
        "stats": lambda: api.stats("1-200", game="volcano", rate_only=True, force=True),
        "export": lambda: [
            exported("a.parquet", "1-9", game="fans.json", exclude=[range(1, 8)]),
            exported("b.pack", "1-2", game="hill"),
        ],
        "levels": lambda: [
            api.levels("plan.csv", "p.json", seed=1, force=True),
            api.levels(pd.DataFrame({"level": ["a"], "win_rate": [0.5]}), game="twins", stock=10),
        ],
        "simulate": lambda: api.simulate(
            "1-20", ["even", first_card], game="crown.toml", plays=2, output="rows.csv"
        ),
    },
}
CASES = {group: {n: with_inputs(c) for n, c in cases.items()} for group, cases in CASES.items()}


def free_keys(answer):
    free = free_in_any_release(answer) | {"solution_spots"}
    if answer.get("goal") in ("rank", "reveal") or "effort" in answer:
        free |= {"reveals", *LINE}
    if "win_chance" in answer and answer["ci95"][0] != answer["ci95"][1]:
        free |= {"win_chance", "ci95"}
    if "game_index" in answer and answer["level"] in ("a", "b"):
        free |= MADE
    return free


if __name__ == "__main__":
    write_pins(2, "2.0.0", CASES, free_keys)
