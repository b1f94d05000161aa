"""What a program written against release 7429daa asks, beyond what the earlier releases answered.

That release calls itself 2.0.0, as release e3ecadd does, so it is named by its commit.
"""

import json
import re
import shutil
from functools import partial
from pathlib import Path

import pandas as pd
from pinning import (
    DATA,
    LINE,
    WIN_42,
    command,
    exported,
    free_in_any_release,
    generated,
    play,
    printed_by,
    write_pins,
)

import tripeaks_cli as api

KINDS = ["rope", "plus", "pair", "tick", "fuse", "goal", "streak"]
SPECIAL_GAMES = {*KINDS, "fair", "harbour", "windmill", "quarry"}
CROWD_PLAYERS = {"novice", "crowd", "skilled"}

# game.toml is the game "fair", which has every kind of special card. levels.json is a level pack
# of format 2, with the levels "fair", "plain" and "ropes".
INPUTS = ["format-3/game.toml", "pack-2/levels.json", *(f"specials/{kind}.json" for kind in KINDS)]
WIN_FAIR = (
    "6H@13 d d d 9H@11 d 8H@11 9D@6 TS@12 d d d 2S@7 d d d AS@14 2C@9 AC@4 KD@10 QC@1 "
    "d d d TC@3 d TC@3 d 3C@0"
)
PLAIN_DEAL = "TS 6H 5C 4H 9H 6S QC 3H 2S 4S 2H JC AH KC 4D QD 5H 6C 8C AD JS 7C 3S 8D 5D"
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
    return [summary, pack["format_version"], pack["levels"], command("verify p.json --json")]


def a_pack_exported_whole():
    status = command("export levels.json --format pack -o copy.json")["status"]
    return [status, read_json("copy.json") == read_json("levels.json")]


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


COMMANDS = [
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
]
CASES = {
    "commands": {
        **{line: partial(command, line) for line in COMMANDS},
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
        "games": lambda: command("games --json")["printed"][11:14],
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
    },
    "functions": {
        "replay": lambda: [
            api.replay("games.jsonl"),
            api.replay(pd.DataFrame(SUBMITTED[2:4]), boards="40-45", hint=True),
        ],
        "replay keeps the index": lambda: api.replay(
            pd.DataFrame(SUBMITTED[:2], index=["x", "y"])
        ).index.tolist(),
        "audit": lambda: [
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
        "solve": lambda: api.solve("levels.json", level="fair"),
        "advise": lambda: [advice_for_a_level(), a_state_as_a_board()],
        "load": lambda: api.load("numbers.txt", numbers=True, encoding="cp1251", game="hill"),
        "export": lambda: exported("a.pack", 1, game="twins", rates=False),
        "levels": lambda: api.levels(
            pd.DataFrame({"level": ["b"], "win_rate": [0.7]}), game="twins", player="novice"
        )["pack"]["levels"],
    },
}
CASES = {group: {n: with_inputs(c) for n, c in cases.items()} for group, cases in CASES.items()}

# A level is made to order, and any deal that meets its row will do.
MADE = {"deal", "tableau", "waste", "stock", "reserve", "spare", "chain", "seed", "plays"}
CROWD_RATES = {"crowd_win_rate", "novice_win_rate", "skilled_win_rate"}
PLAYER_RESULTS = {
    *("wins", "win_rate", "ci95", "mean_score", "mean_left", "mean_spare", "stock_for_target"),
    *("near_miss", "near_misses", "near_miss_rate", "close_win"),
}


def has_special_cards(answer):
    """Return whether an answer is about a game with special cards.

    A level in a level pack does not name its game, but only a level of such a game has a reserve.
    """
    return answer.get("game") in SPECIAL_GAMES or bool(answer.get("reserve"))


def free_keys(answer):
    """Return the keys of an answer whose values a later release may change."""
    free = free_in_any_release(answer) | {"solution_spots", "problems", "rule", "player_version"}
    if "effort" in answer:  # a search may find any winning line
        free |= LINE
    if "game_index" in answer and answer["level"] in ("a", "b"):
        free |= MADE | CROWD_RATES | PLAYER_RESULTS
    if has_special_cards(answer):
        # A later version of the crowd may treat special cards differently.
        free |= CROWD_RATES | {"spare"}
        if answer.get("player", answer.get("strategy")) in CROWD_PLAYERS:
            free |= PLAYER_RESULTS
    return free


if __name__ == "__main__":
    write_pins(3, "2.0.0", CASES, free_keys)
