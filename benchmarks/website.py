"""Time the checking of submitted games, and hints. This needs Unix, and uses Node if it exists."""

import json
import random
import shutil
import subprocess
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from statistics import median
from typing import Any

from scale import PROGRAM, measure

BOARDS = 5000
GAMES = 100_000
ROUNDS = 5
HINTS = 500
MODULE_HINTS = 5000
GENERATE = f"generate 1-{GAMES} -o boards.parquet --force"
REPLAYS = (
    "{n}.csv",
    "{n}.jsonl --json",
    "{n}.csv -o out.csv --force",
    "{n}.csv -o out.parquet --force",
)
IN_NODE = Path(__file__).resolve().with_name("hints.mjs")


def boards_of(game: str) -> list[dict[str, Any]]:
    """Return the boards from a separate process, because our children inherit our peak memory."""
    words = f"export 1-{BOARDS} --game {game} --format jsonl --columns number,redeals,solution"
    return list(map(json.loads, subprocess.check_output([*PROGRAM, *words.split()]).splitlines()))


def write_games(boards: list[dict[str, Any]], count: int) -> None:
    """Write games of which half are won, four in ten unfinished, and the rest have a wrong move."""
    rng = random.Random(1)
    with open(f"{count}.csv", "w") as table, open(f"{count}.jsonl", "w") as lines:
        print("player,number,moves", file=table)
        for player in range(count):
            board, kind = rng.choice(boards), rng.random()
            moves = board["solution"].split()
            if kind < 0.4:
                del moves[rng.randrange(len(moves)) :]
            elif kind < 0.5:
                moves[rng.randrange(len(moves))] = "7H"
            row = {"player": f"p{player}", "number": board["number"], "moves": " ".join(moves)}
            print(*row.values(), sep=",", file=table)
            print(json.dumps(row), file=lines)


def checking(boards: list[dict[str, Any]]) -> None:
    for count in (GAMES, 10 * GAMES):
        write_games(boards, count)
    for words in REPLAYS:
        small, large = (f"replay {words.format(n=n)}".split() for n in (GAMES, 10 * GAMES))
        rounds = [
            (measure(*PROGRAM, *small), measure(*PROGRAM, *GENERATE.split()))
            for _ in range(1 + ROUNDS)
        ][1:]  # The first round may compile.
        seconds, peak = map(median, zip(*(ours for ours, _ in rounds), strict=True))
        ratio = median(ours[0] / generating[0] for ours, generating in rounds)
        print(
            f"replay {words.format(n='N'):<32}{seconds:.1f} s, {ratio:.2f} of generate's time; "
            f"{peak:.0f} MB, and {measure(*PROGRAM, *large)[1] / peak:.2f} of that for ten times N"
        )


def positions(boards: list[dict[str, Any]]) -> list[str]:
    """Return a position partway through each board's solution. Half then have one extra draw."""
    rng, rows = random.Random(2), []
    for board in boards:
        moves = board["solution"].split()
        made = rng.randrange(len(moves))
        slip = ["d"] if rng.random() < 0.5 and "d" in moves[made:] else []
        rows.append(json.dumps(board | {"moves": " ".join(moves[:made] + slip)}))
    return rows


def report(what: str, milliseconds: list[float]) -> None:
    print(f"{what:<44}median {median(milliseconds):.2f} ms, worst {max(milliseconds):.0f} ms")


def hints(game: str, rows: list[str]) -> None:
    command = [*PROGRAM, "replay", "-", "--hint", "--json", "--game", game]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:

        def ask(row: str) -> float:
            began = time.perf_counter()
            print(row, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["legal"]
            return 1000 * (time.perf_counter() - began)

        ask(rows[-1])  # The first answer includes the start-up.
        report(f"{game}, the pipe, a board's first hint", list(map(ask, rows[:HINTS])))
        report(f"{game}, the pipe, a later one", list(map(ask, rows[:HINTS])))
    if shutil.which("node"):
        text = "\n".join(rows[:MODULE_HINTS])
        printed = subprocess.check_output(["node", IN_NODE, game], input=text, text=True)
        report(f"{game}, the JavaScript module", list(map(float, printed.split())))


def main() -> None:
    boards = {game: boards_of(game) for game in ("tripeaks", "golf")}
    for game in boards:
        hints(game, positions(boards[game]))
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        checking(boards["tripeaks"])


if __name__ == "__main__":
    main()
