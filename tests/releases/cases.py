"""What a program that follows the manual of release 2.1.0 asks, by commands and public names.

To pin a release, run this file with that release first on PYTHONPATH.
"""

import json
import re
import shutil
from functools import partial
from pathlib import Path

import pandas as pd
from pinning import DATA, command, commands, exported, generated, play, printed_by, write_pins

import tripeaks_cli as api

VERSION = "2.1.0"

# --- The inputs

WIN_42 = (
    "5S 4S d d d AD KH QS d d 8H 9D TC 9C TH 9S 8S d 8C d 3S 2H AC KC QD d d QC d d "
    "6S 5C 6C 5D 6H d d TD 9H TS d d d d 4C "
)
RANKS_ONLY = "4TA7Q4723JTJT2KQ35388K8654786KJQ7549A9226Q96AKJ3A5T9"
HALF_SEEN = (
    "?? " * 18 + "3D TH 9C 3S 7C 4H KH KS 2S 8S Waste: 5D "
    "Stock: QD AD 2C JD 6C TC JS 6D AS 2H 7H 5H 7S 4S KD TD 3H 3C JC 8D QC QH 5S"
)
KINDS = ["rope", "plus", "pair", "tick", "fuse", "goal", "streak"]

# game.toml is the game "fair", which has every kind of special card. levels.json is a level pack
# with the levels "fair", "plain" and "ropes".
INPUTS = [
    *("games/crown.toml", "games/fans.json", "games/scored.toml", "games/ridge.toml"),
    *("endgames/tripeaks-02.txt", "endgames/golf-01.txt"),
    *("format-3/game.toml", "pack-2/levels.json", *(f"specials/{kind}.json" for kind in KINDS)),
]
WIN_FAIR = (
    "6H@13 d d d 9H@11 d 8H@11 9D@6 TS@12 d d d 2S@7 d d d AS@14 2C@9 AC@4 KD@10 QC@1 "
    "d d d TC@3 d TC@3 d 3C@0"
)
PLAIN_DEAL = "TS 6H 5C 4H 9H 6S QC 3H 2S 4S 2H JC AH KC 4D QD 5H 6C 8C AD JS 7C 3S 8D 5D"
ORDERED_DECK = " ".join(rank + suit for suit in "CDHS" for rank in "A23456789TJQK")
SUBMITTED = [
    {"player": "won", "number": 42, "moves": WIN_42.strip(), "score": 999},
    {"player": "lost", "number": 42, "moves": "d " * 23 + "AD KH QS", "score": 6},
    {"player": "unfinished", "number": 42, "moves": "5S 4S d", "score": 3},
    {"player": "illegal", "number": 42, "moves": "5S KH", "score": 3},
    {"player": "after the win", "number": 42, "moves": WIN_42 + "d", "score": 126},
]
OVERLAPPING = {
    "card_size": [100, 140],
    "cover": "overlap",
    "stock": 9,
    "spots": [
        {"x": 60, "y": 0},
        {"x": 0, "y": 80, "rotation": -10},
        {"x": 120, "y": 80, "rotation": 10},
        {"x": 170, "y": 0, "z": -1},
    ],
}


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


TEXT_INPUTS = {
    "games.jsonl": json_lines(SUBMITTED),
    "games.csv": pd.DataFrame(SUBMITTED).to_csv(index=False),
    "plain.csv": "level,game,stock,player,win_rate,spare_min,note\na,hill,10,,80%,,x\n",
    "calendar.csv": f"date,number,deal\n2027/03/14,7,{ORDERED_DECK}\n",
    "numbers.txt": "5\n7-8\n",
    "overlap.json": json.dumps(OVERLAPPING),
    "audit.csv": (
        "level,game,stock,player,deal,win_rate,close_win_max,plays\n"
        "near,hill,30,,,85%,,x\n"
        "far,twins,18,greedy,,60%,,\n"
        f"dealt,hill,12,,{PLAIN_DEAL},,90%,\n"
        "unreadable,hill,many,,,,,\n"
    ),
    "special.csv": "level,game,player,win_rate_min\nsea,harbour,,1%\nmine,quarry,greedy,1%\n",
    "plan.csv": "level,game,stock,win_rate_min,close_win_min\na,goal.json,,20%,\nb,hill,12,,10%\n",
}


def with_inputs(case):
    def run():
        for name in INPUTS:
            shutil.copy(DATA / name, ".")
        for name, text in TEXT_INPUTS.items():
            Path(name).write_text(text, newline="")
        return case()

    return run


# --- Questions that take several steps


def a_recorded_win():
    game = play("42 --record", WIN_42)
    return [game["printed"][-2:], *commands("records --json", "records --game golf --json")]


def refusal():
    try:
        return api.solve(0)
    except api.TripeaksError as error:
        return isinstance(error, Exception)


def an_estimate(answer):
    """Sort the moves of estimated advice, whose order and chances may change in later releases."""
    return answer | {"moves": sorted(answer["moves"], key=lambda move: move["move"])}


def estimated(words):
    return [an_estimate(answer) for answer in command(words)["printed"]]


def a_recorded_game():
    game = play("3 --game crown.toml --record", api.solve(3, game="crown.toml")["solution"])
    records = commands("records --json", "records --game crown.toml --json")
    for answer in records:
        for kind in ("best_score", "longest_chain"):  # these depend on which solution was played
            answer["printed"][0][kind]["value"] = 0
    return [game["printed"][-1]["status"], records]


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


def whole_json(words):
    return json.loads(printed_by(words.split())[1])


def read_json(path):
    return json.loads(Path(path).read_text())


def only(keys, answer):
    """Return a command's answer with only these keys in each line, to keep its pin small."""
    printed = [{key: row[key] for key in keys.split() if key in row} for row in answer["printed"]]
    return answer | {"printed": printed}


def replayed(words, *rows):
    return command(f"replay - {words} --json", stdin=json_lines(rows))


def summary_of_a_replay():
    status, text = printed_by(["replay", "games.csv"])
    return {"status": status, "counts": re.findall(r"\d+ \w+", text.splitlines()[-1])}


def replayed_to_files():
    statuses = [command(f"replay games.csv -o out.{end}")["status"] for end in ("parquet", "csv")]
    frames = [pd.read_parquet("out.parquet"), pd.read_csv("out.csv")]
    return [statuses, *(frame.drop(columns="moves") for frame in frames)]


def stored_win(kind):
    """Return the number and the moves of the first win that is stored for one kind of card."""
    rows = pd.read_csv(DATA / "specials" / "expected.csv").dropna(subset="line")
    row = rows[rows.game == f"{kind}.json"].iloc[0]
    return int(row.number), row.line


def one_kind(kind):
    """Ask each command about a game whose special cards are all of one kind."""
    game = f"--game {kind}.json"
    number, moves = stored_win(kind)
    states = play(f"{number} {game} --raw", moves)["printed"]
    return {
        "show": command(f"show {number} {game} --raw --json"),
        "solve": only("number deal solvable min_draws", command(f"solve 1-3 {game} --raw --json")),
        "play": [states[0], states[len(states) // 2], states[-1]],
        "replay": replayed(f"{game} --raw", {"number": number, "moves": moves}),
        "stats": only("boards unsolvable undecided", command(f"stats 1-60 {game} --json")),
        "generate": command(f"generate 1-3 {game} -o c.parquet")["status"],
        "verify": command("verify c.parquet --json"),
        "export": command("export c.parquet --format csv --columns number,redeals,deal,solvable"),
    }


def a_played_level():
    keys = "status tableau waste beneath stock playable chain score moves"
    states = only(keys, play("levels.json --level fair", WIN_FAIR))["printed"]
    return states[::4]


def a_graded_catalogue():
    summary, rows = generated("1-2 --game game.toml --with difficulty", "c.parquet")
    # A later search may prove the fewest draws, which are null here.
    rows = rows.drop(columns=["min_draws", "definition"])
    return [summary, rows, command("verify c.parquet --json")]


def a_made_pack():
    summary = command("levels plan.csv -o p.json --player crowd --json")
    pack = read_json("p.json")
    return [summary, pack["levels"], command("verify p.json --json")]


def a_pack_exported_whole():
    status = command("export levels.json --format pack -o copy.json")["status"]
    return [status, read_json("copy.json")["levels"] == read_json("levels.json")["levels"]]


def a_marked_record():
    marks = "--mark hinted --mark restarted"
    game = play(f"levels.json --level fair --record --no-undo {marks}", WIN_FAIR)
    return [game["printed"][-1]["new_records"], command("records --json")]


def audited_to_a_file():
    status = command("audit audit.csv --plays 50 --seed 4 -o a.parquet")["status"]
    return [status, pd.read_parquet("a.parquet")]


def a_plan_in_a_code_page():
    Path("old.csv").write_bytes("level,game\nпляж,hill\n".encode("cp1251"))
    return only("level game", command("audit old.csv --encoding cp1251 --plays 10 --json"))


def advice_for_a_level():
    api.export("1-2", "two.pack", game="hill", stock=12, rates=False)
    advice = api.advise("two.pack", level="2")
    # The order of equally good moves is free.
    return advice | {"moves": {move["move"]: move for move in advice["moves"]}}


def a_state_as_a_board():
    state = play("42", WIN_42.removesuffix("d d d d 4C "))["printed"][-1]
    return api.advise(state)


# --- The cases


# For each goal, the figures of a solution that are the same for every best solution.
FIXED_BY_GOAL = {
    "draws": {"cards_left"},  # and the draws, if the solution wins
    "score": {"score"},
    "winning-score": {"score", "cards_left"},
    "chain": {"longest_chain"},
}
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
    "verify 1-9 --game crown.toml --raw --json",
    "verify 1-9 --game ridge.toml --json",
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
    "replay games.jsonl --hint --json",
    "replay games.csv --json",
    "audit audit.csv --plays 200 --json",
    "audit special.csv --plays 100 --seed 1 --json",
    "audit levels.json --plays 100 --json",
    "solve 1 --game harbour --json",
    "solve 1 --game windmill --json",
    "solve 1 --game quarry --json",
    "solve levels.json --level plain --json",
    "solve 1-9 --board 7 --json",
    "show 1 --game game.toml --json",
    "show levels.json --level ropes --after KC@13 --json",
    "stats 1-50 --game windmill --checkpoint c.json --json",
    "verify levels.json --json",
    "simulate 1-40 --game hill --stock 14 --strategy novice --strategy skilled --plays 5 --json",
    "simulate 1-40 --strategy crowd --plays 5 --seed 2 --json",
    "simulate 1-20 --game game.toml --strategy reference --plays 5 --json",
    "simulate 1-20 --game quarry --strategy crowd --plays 5 --json",
    "export numbers.txt --numbers --format jsonl --columns number,deal",
    "export levels.json --format jsonl --columns number,game,deal,solvable",
    "export 1-2 --game game.toml",
    "compare 1-300 --game golf --game golf-6x6 --no-wrap --wrap --json",
    "compare --stock 20-21 --precision 5 --json",
    "compare 1-200 --game tripeaks --game tripeaks-open --strategy longest-run --json",
    "show 1 2147483647 --game golf --numbering kpat --json",
    "show 1 --game golf --numbering solvitaire --json",
    "export 1-3 --daily 2027-12-31 --format jsonl",
    "export 1-200 --daily 2027-01-01 --week easy,easy,medium,medium,hard,hard,expert --limit 8 "
    "--format csv",
    "export calendar.csv --game tripeaks --format jsonl --columns number,deal,par",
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
        "solve to reveal": lambda: command("solve --game tripeaks --goal reveal --json", HALF_SEEN),
        "solve in another order": lambda: command(
            "solve --game tripeaks --stock-reversed --open-row-first --json", RANKS_ONLY
        ),
        "advise blind": lambda: estimated("advise 42 --blind --seed 1 --after 5 --json"),
        "advise a file game": lambda: estimated("advise 1 --game crown.toml --blind --json"),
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
        "simulate to rows": rows_of_plays,
        "play a file game": lambda: play("1-2 --game crown.toml", "check d d undo @99 next quit"),
        "play a searched game": lambda: play("2 --game black-hole", "hint d check"),
        "play a pack": lambda: play("levels.json --board 2", "d next"),
        "records of a file game": a_recorded_game,
        **{f"a game with a {kind}": partial(one_kind, kind) for kind in KINDS},
        "replay to a summary": summary_of_a_replay,
        "replay to files": replayed_to_files,
        "replay a deal": lambda: replayed(
            "--game hill --stock 12", {"deal": PLAIN_DEAL, "moves": ["2S", "3H"]}
        ),
        "replay levels": lambda: replayed(
            "--boards levels.json",
            {"level": "fair", "moves": WIN_FAIR},
            {"level": "plain", "moves": "d"},
            {"level": "missing", "moves": "d"},
        ),
        "replay an unreadable row": lambda: command(
            "replay - --json", stdin='{"number": 1, "moves": ""}\n{"number":\n'
        ),
        "audit to a file": audited_to_a_file,
        "audit in a code page": a_plan_in_a_code_page,
        "games": lambda: command("games --json")["printed"][:14],
        "games with special cards": lambda: [
            whole_json(f"games {name} --json")["specials"]
            for name in ("harbour", "windmill", "quarry", "game.toml")
        ],
        "games with covers from geometry": lambda: whole_json("games overlap.json --json"),
        "generate every kind": a_graded_catalogue,
        "export a pack without rates": lambda: whole_json(
            "export 1 --game game.toml --format pack --no-rates"
        ),
        "export a pack with rates": lambda: [
            whole_json(f"export 1 --game {game} --format pack")["levels"]
            for game in ("hill", "harbour")
        ],
        "export a pack whole": a_pack_exported_whole,
        "levels": a_made_pack,
        "play every kind": a_played_level,
        "play the daily board": lambda: only("number tableau", play("--daily 2027-03-14", "")),
        "play and go to a level": lambda: only(
            "number level", play("levels.json", "go ropes go 2")
        ),
        "records with marks": a_marked_record,
        "play a calendar": lambda: play("calendar.csv --game tripeaks --daily 2027-03-14", ""),
        "replay several games": lambda: replayed(
            "--game-from game",
            {"game": "golf", "number": 7, "moves": "QD, d"},
            {"game": "golf-6x6", "number": 7, "moves": "d"},
            {"game": "game.toml", "number": 7, "moves": "d"},
        ),
        "exit statuses": lambda: [
            command("solve 1 --game golf --raw --exit-status")["status"],
            command("play 42 --exit-status", stdin=WIN_42)["status"],
        ],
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
        "TripeaksError with other games": wrong_type,
        "solve with other games": lambda: [
            api.solve(1, game=Path("scored.toml"), goal="winning-score"),
            api.solve(42, goal="rank", rank=13, stock=20, scoring="microsoft", raw=True),
            api.solve(HALF_SEEN, game="tripeaks", goal="reveal"),
        ],
        "solve_many with other games": lambda: [
            api.solve_many([5, range(7, 9)], game="crown.toml"),
            api.solve_many("1-2", game="all-in-a-row", raw=True, effort=1),
            api.solve_many("levels.json")[["number", "game", "deal", "solvable"]],
        ],
        "advise with other games": lambda: [
            api.advise("tripeaks-02.txt", game="tripeaks"),
            an_estimate(api.advise(7, game="golf", blind=True, seed=2, after="QD")),
        ],
        "load with other games": lambda: [
            api.load("1-2", game="fans.json", extras="optima,difficulty"),
            api.load("1-2", game="ridge.toml", effort=1),
            api.load(api.load([3, 9], game="hill")),
        ],
        "generate with other games": lambda: [
            api.generate("1-30", "c.parquet", game="crown.toml", stock=9),
            api.stats("c.parquet"),
            api.verify("c.parquet"),
        ],
        "verify with other games": lambda: [
            api.verify("levels.json"),
            api.verify(1, game="ridge.toml", effort=1),
        ],
        "stats with other games": lambda: api.stats(
            "1-200", game="volcano", rate_only=True, force=True
        ),
        "export with other games": lambda: [
            exported("a.parquet", "1-9", game="fans.json", exclude=[range(1, 8)]),
            exported("b.pack", "1-2", game="hill"),
        ],
        "levels with other games": lambda: [
            api.levels("plain.csv", "p.json", seed=1, force=True),
            api.levels(pd.DataFrame({"level": ["a"], "win_rate": [0.5]}), game="twins", stock=10),
        ],
        "simulate with other games": lambda: api.simulate(
            "1-20", ["even", first_card], game="crown.toml", plays=2, output="rows.csv"
        ),
        "replay with levels and logs": lambda: [
            api.replay("games.jsonl"),
            api.replay(pd.DataFrame(SUBMITTED[2:4]), boards="40-45", hint=True),
        ],
        "replay keeps the index with levels and logs": lambda: api.replay(
            pd.DataFrame(SUBMITTED[:2], index=["x", "y"])
        ).index.tolist(),
        "audit with levels and logs": lambda: [
            api.audit(
                pd.DataFrame({"level": ["a"], "win_rate": [0.6]}),
                "a.csv",
                game="twins",
                player="skilled",
                plays=100,
                seed=3,
                force=True,
            ),
            api.audit("levels.json", plays=50, player="greedy")[["level", "player", "win_rate"]],
        ],
        "solve with levels and logs": lambda: api.solve("levels.json", level="fair"),
        "advise with levels and logs": lambda: [advice_for_a_level(), a_state_as_a_board()],
        "load with levels and logs": lambda: api.load(
            "numbers.txt", numbers=True, encoding="cp1251", game="hill"
        ),
        "export with levels and logs": lambda: exported("a.pack", 1, game="twins", rates=False),
        "levels with levels and logs": lambda: api.levels(
            pd.DataFrame({"level": ["b"], "win_rate": [0.7]}), game="twins", player="novice"
        )["pack"]["levels"],
        "compare": lambda: api.compare("1-200", game=["golf", {"rows": ["o o o"] * 4}], stock=9),
    },
}
CASES = {group: {n: with_inputs(c) for n, c in cases.items()} for group, cases in CASES.items()}


# --- What the manual does not promise


WORDING = {"version", "problem", "problems", "error", "rule"}
MOVES = {"solution", "solution_spots", "hint"}  # Any of the best moves may be picked.
SOLUTION_FIGURES = {"score", "longest_chain", "draws", "cards_left"}
# A level is made to order, and any deal that meets its row will do.
MADE = {"deal", "tableau", "waste", "stock", "reserve", "spare", "chain", "seed", "plays"}
# A player's moves may change with its `player_version`. Only the grades' player is fixed.
CROWD_RATES = {"crowd_win_rate", "novice_win_rate", "skilled_win_rate", "player_version"}
VERSIONED_PLAYERS = {"novice", "crowd", "skilled", "expert", "eager-expert"}
PLAYER_RESULTS = {
    *("wins", "win_rate", "ci95", "mean_score", "mean_left", "mean_spare", "stock_for_target"),
    *("near_miss", "near_misses", "near_miss_rate", "close_win", "difference"),
}


def free_keys(answer):
    """Return the keys of an answer whose values a later release may change."""
    free = WORDING | MOVES | CROWD_RATES | {"format_version"}
    if answer.get("goal") in FIXED_BY_GOAL:
        free |= {"positions", *SOLUTION_FIGURES} - FIXED_BY_GOAL[answer["goal"]]
        if answer["goal"] == "draws" and answer["solvable"]:
            free.remove("draws")
    if answer.get("goal") in ("rank", "reveal") or "effort" in answer:
        free |= {"reveals", *SOLUTION_FIGURES}
    if "win_chance" in answer and answer["ci95"][0] != answer["ci95"][1]:
        free |= {"win_chance", "ci95"}  # an estimate
    if "game_index" in answer and answer["level"] in ("a", "b"):
        free |= MADE | PLAYER_RESULTS
    if answer.get("reserve"):  # With special cards, a search may find any win.
        free |= {"spare"}
    if answer.get("player", answer.get("strategy")) in VERSIONED_PLAYERS:
        free |= PLAYER_RESULTS
    # These intervals were too narrow, and 3.0.0 widened them.
    count = answer.get("unsolvable", answer.get("wins"))
    is_rare = count is not None and min(count, answer.get("boards", 0) - count) <= 3
    if "win_rate" in answer or is_rare or answer.get("undecided"):
        free |= {"ci95"}
    return free


if __name__ == "__main__":
    write_pins(VERSION, CASES, free_keys)
