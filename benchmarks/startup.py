"""Time short commands as whole processes, against an earlier release and black-hole-solver."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
from peers import BLACK_HOLE_FLAGS
from timing import FOLDER, PROGRAM

import tripeaks_cli

ROOT = Path(__file__).resolve().parent.parent
COMMANDS = (
    "--help",
    "games",
    "solve 42",
    "solve 7 --game golf",
    "show 42",
    "play 42 --json",
    "stats 1-1000",
)
ROUNDS = 15
COLD_ROUNDS = 3
PEER_DEALS = 50


def seconds(*command: str | Path, **variables: str) -> tuple[float, int]:
    """Run a command, and return its time in seconds and its exit status."""
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    began = time.perf_counter()
    status = subprocess.call(command, env=os.environ | variables, **quiet)
    return time.perf_counter() - began, status


def run(package: Path, cache: Path, *words: str | Path) -> float:
    variables = {"PYTHONPATH": str(package), "NUMBA_CACHE_DIR": str(cache)}
    variables["PYTHONDONTWRITEBYTECODE"] = ""  # An installed package has its bytecode.
    took, status = seconds(sys.executable, "-P", "-m", "tripeaks_cli", *words, **variables)
    if status:
        raise click.ClickException(f"status {status} from {words} in {package}")
    return took


def report(name: str, rounds: list[list[float]]) -> None:
    """Print the median time. Each round holds our time, and then the earlier release's, if any."""
    times = np.array(rounds)
    line = f"  {name:<32}{np.median(times[:, 0]):>7.3f} s"
    for theirs in times.T[1:]:
        line += (
            f"   {np.median(times[:, 0] / theirs):.2f} of the release's {np.median(theirs):.3f} s"
        )
    print(line, flush=True)


def beside_peer(program: str, folder: Path) -> None:
    rounds = []
    for number in range(1, PEER_DEALS + 1):
        board = folder / f"{number}.board"
        tripeaks_cli.export(number, board, game="golf", raw=True)
        ours = run(ROOT, folder / "warm", "solve", board, "--game", "golf")
        rounds.append((ours, seconds(program, *BLACK_HOLE_FLAGS["golf"], board)[0]))
    for name, average in (("median", np.median), ("mean", np.mean)):
        ours, theirs = average(rounds, axis=0)
        print(
            f"  {f'one Golf deal, the {name} of {PEER_DEALS}':<32}{ours:>7.3f} s"
            f"   {ours / theirs:.2f} of black-hole-solver's {theirs:.3f} s"
        )


@click.command(help=__doc__)
@click.option("--release", type=FOLDER, help="A folder with an earlier release's package.")
@click.option("--black-hole-solver", type=PROGRAM, help="The black-hole-solve program.")
def main(release: Path | None, black_hole_solver: str | None) -> None:
    folder = Path(click.get_current_context().with_resource(tempfile.TemporaryDirectory()))
    packages = [ROOT, release] if release else [ROOT]
    print("\nWhole processes")
    for words in COMMANDS:
        rounds = [
            [run(package, folder / "warm", *words.split()) for package in packages]
            for _ in range(1 + ROUNDS)
        ]
        report(words, rounds[1:])  # The first round may compile.
    cold = [
        [run(package, Path(tempfile.mkdtemp(dir=folder)), "solve", "42") for package in packages]
        for _ in range(COLD_ROUNDS)
    ]
    report("solve 42, with an empty cache", cold)
    if black_hole_solver:
        beside_peer(black_hole_solver, folder)


if __name__ == "__main__":
    main()
