"""Time a Python strategy, `play --json` and bots, in turns with an earlier release.

Every player takes the first card that it can, and otherwise draws. Times are CPU times on one core,
without start-up. Where two processes play, the time of both is counted.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import gettempdir

import click
from timing import FOLDER, cores, report

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = [sys.executable, "-m", "tripeaks_cli"]
STRATEGY = """
import sys, time, tripeaks_cli
def play(boards):
    tripeaks_cli.simulate(boards, lambda state: (state["playable"] or ["d"])[0], game=sys.argv[2])
play(1)
began = time.process_time()
play(f"1-{sys.argv[1]}")
print(time.process_time() - began)
"""
PYTHON_BOT = """
import json, sys
for line in sys.stdin:
    print((json.loads(line)["playable"] or ["d"])[0], flush=True)
"""
BOTS = {
    "Python": [sys.executable, "-c", PYTHON_BOT],
    "jq": ["jq", "--unbuffered", "-r", '.playable[0] // "d"'],
}

Job = Callable[[str, str], None]  # takes BOARDS and a game


def start(package: Path, *command: str) -> subprocess.Popen[str]:
    # The process runs in another folder, or Python would import the package of the current one.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    env = os.environ | {"PYTHONPATH": str(package)}
    return subprocess.Popen(command, env=env, cwd=gettempdir(), **pipes)


def finish(process: subprocess.Popen[str]) -> str:
    """Wait for a process, and return the rest of its output."""
    output, _ = process.communicate()
    if process.returncode:
        raise click.ClickException(f"{process.args} exited with status {process.returncode}")
    return output


def piped_play(package: Path, boards: str, game: str) -> None:
    process = start(package, *PROGRAM, "play", boards, "--game", game, "--json")
    for line in process.stdout:
        state = json.loads(line)
        if "error" in state:  # There is no next board.
            break
        word = (state["playable"] or ["d"])[0] if state["status"] == "playing" else "next"
        print(word, file=process.stdin, flush=True)
    finish(process)


def bot(command: list[str], boards: str, game: str) -> None:
    finish(start(ROOT, *PROGRAM, "simulate", boards, "--game", game, "--bot", shlex.join(command)))


def cpu_seconds(job: Job, boards: str, game: str) -> float:
    """Return the CPU time that a job takes in this process and in all that it starts."""
    before = os.times()
    with cores(1):
        job(boards, game)
    after = os.times()
    fields = ("user", "system", "children_user", "children_system")
    return sum(getattr(after, field) - getattr(before, field) for field in fields)


def seconds_per_game(job: Job, games: int, game: str) -> float:
    """Time a job, and subtract its time for one board, which is nearly all start-up."""
    return (cpu_seconds(job, f"1-{games + 1}", game) - cpu_seconds(job, "1", game)) / games


def time_strategy(package: Path, games: int, game: str) -> float:
    with cores(1):
        printed = finish(start(package, sys.executable, "-c", STRATEGY, str(games), game))
    return float(printed) / games


def time_piped_play(package: Path, games: int, game: str) -> float:
    return seconds_per_game(partial(piped_play, package), games, game)


@click.command(help=__doc__)
@click.option("--release", type=FOLDER, required=True, help="A folder with the earlier package.")
@click.option("--game", default="tripeaks")
@click.option("--games", default=2000, help="The earlier release plays a fifth as many.")
@click.option("--rounds", default=5)
def main(release: Path, game: str, games: int, rounds: int) -> None:
    print(f"Games of {game}, as medians of {rounds} rounds")
    for name, time in {"a Python strategy": time_strategy, "play --json": time_piped_play}.items():
        for package in (release, ROOT):
            time(package, 1, game)  # This compiles the kernels.
        pairs = [(time(release, games // 5, game), time(ROOT, games, game)) for _ in range(rounds)]
        befores, nows = zip(*pairs, strict=True)
        ratio = median(before / now for before, now in pairs)
        report(f"{name}, in {release.name}", median(befores))
        report(name, median(nows), f"{ratio:.1f} times as fast")
    for language, command in BOTS.items():
        if shutil.which(command[0]):
            times = [seconds_per_game(partial(bot, command), games, game) for _ in range(rounds)]
            report(f"--bot, in {language}", median(times))


if __name__ == "__main__":
    main()
