"""Time hints, the page, and the checking of submitted games. This needs Unix, Node and Chromium.

To run only some of the parts, name them: hints, module, page or checking.
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import sync_playwright
from scale import PROGRAM, measure

BOARDS = 5000
GAMES = 100_000
ROUNDS = 5
HINTS = 500
PAGE_HINTS = 40
# How many positions of each game the module searches.
MODULE_HINTS = {"tripeaks": 1000, "golf": 1000, "harbour": 100, "black-hole": 100}
GENERATE = f"generate 1-{GAMES} -o boards.parquet --force"
REPLAYS = (
    "{n}.csv",
    "{n}.jsonl --json",
    "{n}.csv -o out.csv --force",
    "{n}.csv -o out.parquet --force",
)
IN_NODE = Path(__file__).resolve().with_name("hints.mjs")


def boards_of(game: str, count: int = BOARDS) -> list[dict[str, Any]]:
    """Return the boards from a separate process, because our children inherit our peak memory."""
    words = f"export 1-{count} --game {game} --format jsonl --columns number,deal,solution"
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
    rows = [json.dumps(json.loads(row) | {"deal": None}) for row in rows]  # A site sends numbers.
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


def module(game: str, rows: list[str]) -> None:
    entry = json.loads(subprocess.check_output([*PROGRAM, "games", game, "--json"]))
    text = "\n".join([json.dumps(entry), *rows])
    printed = subprocess.check_output(["node", IN_NODE], input=text, text=True)
    answers = list(map(json.loads, printed.splitlines()))
    undecided = sum(answer["solvable"] is None for answer in answers)
    times = [answer["milliseconds"] for answer in answers]
    report(f"{game}, the module, {undecided} of {len(rows)} undecided", times)


# Makes one move, and returns the time from the start of the page's load until it is on the screen.
FIRST_MOVE = """async () => {
  document.getElementById("stock").click();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now();
}"""
# Opens a board, makes the moves, and returns the time from a click on Hint to its answer.
HINT = """async ({ number, moves }) => {
  const byId = (id) => document.getElementById(id);
  localStorage.clear();
  location.hash = number;
  await new Promise((done) => addEventListener("hashchange", done, { once: true }));
  for (const move of moves.split(" ").filter(Boolean)) {
    document.querySelector(move === "d" ? "#stock" : `[data-card="${move}"]`).click();
  }
  if (byId("hint").disabled) return null;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const began = performance.now();
  byId("hint").click();
  const changes = { childList: true };
  await new Promise((done) => new MutationObserver(done).observe(byId("message"), changes));
  return performance.now() - began;
}"""


def page(game: str, rows: list[str]) -> None:
    path = Path(f"{game}.html").resolve()
    subprocess.check_call([*PROGRAM, "export", f"1-{BOARDS}", "--game", game, "-o", path])
    print(f"{game}, a page of {BOARDS:,} boards: {path.stat().st_size / 1e6:.2f} MB")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        first_moves = []
        for _ in range(ROUNDS):
            tab = browser.new_page()  # Each tab has its own cache and storage.
            tab.goto(path.as_uri())
            first_moves.append(tab.evaluate(FIRST_MOVE))
        report(f"{game}, the page, load and first move", first_moves)
        times = [tab.evaluate(HINT, json.loads(row)) for row in rows[1 : PAGE_HINTS + 1]]
        report(f"{game}, the page, a hint", list(filter(None, times)))


def main() -> None:
    parts = sys.argv[1:] or ["hints", "module", "page", "checking"]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        if "checking" in parts:
            checking(boards_of("tripeaks"))
        for game in ("tripeaks", "golf"):
            if "hints" in parts:
                hints(game, positions(boards_of(game, HINTS + 1)))
            if "page" in parts:
                page(game, positions(boards_of(game, PAGE_HINTS + 1)))
        if "module" in parts:
            for game, count in MODULE_HINTS.items():
                module(game, positions(boards_of(game, count)))


if __name__ == "__main__":
    main()
