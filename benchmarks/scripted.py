"""Time a Python strategy, `play --json` and bots, in turns with an earlier release.

Every player takes the first card that it can, and otherwise draws. Each is timed in a whole process
on one core, in CPU seconds. The time of the same process on one board is subtracted as start-up.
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
ROUNDS = 5
STRATEGY = """
import sys, tripeaks_cli
tripeaks_cli.simulate(sys.argv[1], lambda state: (state["playable"] or ["d"])[0], game=sys.argv[2])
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


def finish(process: subprocess.Popen[str]) -> None:
    process.communicate()
    if process.returncode:
        raise click.ClickException(f"{process.args} exited with status {process.returncode}")


def strategy(package: Path, boards: str, game: str) -> None:
    finish(start(package, sys.executable, "-c", STRATEGY, boards, game))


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
    return (cpu_seconds(job, f"1-{games + 1}", game) - cpu_seconds(job, "1", game)) / games


@click.command(help=__doc__)
@click.option("--release", type=FOLDER, required=True, help="A folder with the earlier package.")
@click.option("--game", default="tripeaks")
@click.option("--games", default=2000, help="The earlier release plays a fifth as many.")
def main(release: Path, game: str, games: int) -> None:
    print(f"Games of {game}, as medians of {ROUNDS} rounds")
    for name, play in {"a Python strategy": strategy, "play --json": piped_play}.items():
        old, new = partial(play, release), partial(play, ROOT)
        old("1", game), new("1", game)  # These compile the kernels.
        rounds = [
            (seconds_per_game(old, games // 5, game), seconds_per_game(new, games, game))
            for _ in range(ROUNDS)
        ]
        befores, nows = zip(*rounds, strict=True)
        ratio = median(before / now for before, now in rounds)
        report(f"{name}, in {release.name}", median(befores))
        report(name, median(nows), f"{ratio:.1f} times as fast")
    for language, command in BOTS.items():
        if shutil.which(command[0]):
            times = [seconds_per_game(partial(bot, command), games, game) for _ in range(ROUNDS)]
            report(f"--bot, in {language}", median(times))


if __name__ == "__main__":
    main()
