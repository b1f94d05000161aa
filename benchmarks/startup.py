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
from timing import FOLDER, PROGRAM, cores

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
GOLF_DEALS = 50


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


def first_use(package: Path, folder: Path) -> float:
    """Return the total time of a new user's first commands, on two cores with an empty cache."""
    cache = Path(tempfile.mkdtemp(dir=folder))
    catalogue = cache / "boards.parquet"
    with cores(2):
        return (
            run(package, cache, "generate", "1-100000", "-o", catalogue)
            + run(package, cache, "verify", catalogue)
            + run(package, cache, "stats", "1-5000", "--game", "golf")
            + run(package, cache, "solve", "42")
        )


def warm_rounds(packages: list[Path], folder: Path, *words: str | Path) -> list[list[float]]:
    rounds = [
        [run(package, folder / "warm", *words) for package in packages] for _ in range(1 + ROUNDS)
    ]
    return rounds[1:]  # The first round may compile.


def golf_deals(packages: list[Path], folder: Path, peer: str | None) -> None:
    """Solve each deal from a file, in a process of its own."""
    rounds, peer_times = [], []
    for number in range(1, GOLF_DEALS + 1):
        board = folder / f"{number}.board"
        tripeaks_cli.export(number, board, game="golf", raw=True)
        words = ("solve", board, "--game", "golf")
        rounds.append([run(package, folder / "warm", *words) for package in packages])
        if peer:
            peer_times.append(seconds(peer, *BLACK_HOLE_FLAGS["golf"], board)[0])
    report("one Golf deal from a file", rounds)
    if not peer:
        return
    for name, average in (("median", np.median), ("mean", np.mean)):
        ours, theirs = average(rounds, axis=0)[0], average(peer_times)
        print(
            f"  {f'one Golf deal, the {name} of {GOLF_DEALS}':<32}{ours:>7.3f} s"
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
        report(words, warm_rounds(packages, folder, *words.split()))
    catalogue = folder / "boards.parquet"
    tripeaks_cli.generate("1-200000", catalogue)
    sampling = warm_rounds(packages, folder, "export", catalogue, "--sample", "365")
    report("a sample of 365 from 200,000", sampling)
    cold = [
        [run(package, Path(tempfile.mkdtemp(dir=folder)), "solve", "42") for package in packages]
        for _ in range(COLD_ROUNDS)
    ]
    report("solve 42, with an empty cache", cold)
    cold = [[first_use(package, folder) for package in packages] for _ in range(COLD_ROUNDS)]
    report("four commands, an empty cache", cold)
    golf_deals(packages, folder, black_hole_solver)


if __name__ == "__main__":
    main()
