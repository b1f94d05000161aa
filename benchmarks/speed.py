"""Deals a second, beside the baseline and any peers given. Every ratio comes from this one run."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import baseline
import click
import llvmlite.binding
import numba
import numpy as np
from tripeaks_cli.game.rules import Rules

import tripeaks_cli
from tripeaks_cli.jobs.runner import usable_cores
from tripeaks_cli.solver.shuffle import shuffles

# Boards for a few seconds of each job on one core.
SIZES = {
    "tripeaks": {"stats": 100_000, "optima": 400, "baseline": 2000},
    "golf": {"stats": 16_000, "optima": 64, "baseline": 200},
}
PEER_DEALS = 200
ROUNDS = 3


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Where the system allows, keep every thread on so many cores, the file writer included."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def timed(job: Callable[[], Any], jobs: int = 1) -> tuple[float, Any]:
    with cores(jobs):
        began = time.perf_counter()
        result = job()
        return time.perf_counter() - began, result


def report(name: str, seconds: float, remark: str = "") -> None:
    each = f"{seconds * 1e3:,.1f} ms" if seconds > 1e-3 else f"{seconds * 1e6:,.1f} us"
    print(f"  {name:<36}{1 / seconds:>10,.0f} a second{each:>11}   {remark}".rstrip(), flush=True)


def our_jobs(game: str, folder: Path) -> float:
    """Report `stats` and `generate`, and return the seconds a deal of `stats` on one core."""
    boards, path, every = SIZES[game]["stats"], folder / "boards.parquet", usable_cores()
    jobs = {
        "stats": partial(tripeaks_cli.stats, range(1, boards + 1), game=game),
        "generate": partial(
            tripeaks_cli.generate, range(1, boards + 1), path, game=game, force=True
        ),
    }
    best: dict[tuple[str, int], float] = {}
    # Taken in turns, so that a busy spell of the machine falls on all alike.
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            for count in {1, every}:
                seconds = timed(partial(job, jobs=count), count)[0]
                best[name, count] = min(seconds, best.get((name, count), seconds))
    tried = {"stats": boards, "generate": boards + tripeaks_cli.load(path).redeals.sum()}
    each = {key: seconds / tried[key[0]] for key, seconds in best.items()}
    cost = f"{each['generate', 1] / each['stats', 1]:.2f} x the cost of stats"
    for name, title in (("stats", "stats --raw"), ("generate", "generate, shuffles tried")):
        report(f"{title}, 1 core", each[name, 1], cost if name == "generate" else "")
        if every > 1:
            gain = each[name, 1] / each[name, every]
            report(f"{title}, {every} cores", each[name, every], f"{gain:.2f} x one core")
    return each["stats", 1]


def extras(game: str) -> None:
    boards = SIZES[game]["optima"]
    for name in ("optima", "difficulty"):
        job = partial(tripeaks_cli.load, range(1, boards + 1), game=game, extras=name, jobs=1)
        report(f"--with {name}, 1 core", min(timed(job)[0] for _ in range(3)) / boards)


def compare(name: str, game: str, ours: float, seconds: float, verdicts: list[bool]) -> None:
    truth = tripeaks_cli.load(range(1, len(verdicts) + 1), game=game, raw=True).solvable
    if truth.tolist() != verdicts:
        raise click.ClickException(f"{name} disagrees on a verdict")
    each = seconds / len(verdicts)
    report(name, each, f"stats is {each / ours:,.0f} x as fast; {len(verdicts):,} verdicts agree")


def run_baseline(game: str) -> tuple[float, list[bool]]:
    rules, decks = Rules.of(game), shuffles(np.arange(1, SIZES[game]["baseline"] + 1))
    baseline.solvable(rules, decks[:1])
    return timed(partial(baseline.solvable, rules, decks))


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def run_black_hole_solver(program: str, folder: Path) -> tuple[float, list[bool]]:
    files = {number: folder / f"{number}.board" for number in range(1, PEER_DEALS + 1)}
    for number, path in files.items():
        tripeaks_cli.export(number, path, game="golf", raw=True)
    solve = partial(output_of, program, "--game", "golf", "--queens-on-kings")
    seconds, verdicts = timed(lambda: ["Solved!" in solve(path) for path in files.values()])
    starting = timed(lambda: [output_of(program, "--version") for _ in files])[0]
    return seconds - starting, verdicts


def run_solitaire_player(program: str, folder: Path) -> tuple[float, list[bool]]:
    deals, empty = folder / "deals.txt", folder / "empty.txt"
    deals.write_text("\n".join(tripeaks_cli.load(range(1, PEER_DEALS + 1), raw=True).deal) + "\n")
    empty.touch()
    seconds, output = timed(partial(output_of, program, deals))
    if len(output.split()) != PEER_DEALS:
        raise click.ClickException(f"{program} must print solvable or unsolvable for each deal")
    starting = timed(partial(output_of, program, empty))[0]
    return seconds - starting, [word == "solvable" for word in output.split()]


PEERS = {
    "tripeaks": ("solitaire-player", run_solitaire_player),
    "golf": ("black-hole-solver", run_black_hole_solver),
}
PROGRAM = click.Path(exists=True, dir_okay=False, executable=True, resolve_path=True)


@click.command(help=__doc__)
@click.option("--black-hole-solver", "golf", type=PROGRAM, help="The black-hole-solve program.")
@click.option(
    "--solitaire-player",
    "tripeaks",
    type=PROGRAM,
    help="A program that reads a file of deal lines and prints solvable or unsolvable for each.",
)
def main(**programs: str | None) -> None:
    target = numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name()
    print(f"tripeaks {tripeaks_cli.__version__}, numba {numba.__version__}, compiled for {target}")
    for game, (peer, run_peer) in PEERS.items():
        print(f"\n{Rules.of(game)}")
        with tempfile.TemporaryDirectory() as folder:
            ours = our_jobs(game, Path(folder))
            compare("depth-first baseline", game, ours, *run_baseline(game))
            if program := programs[game]:
                compare(peer, game, ours, *run_peer(program, Path(folder)))
        extras(game)


if __name__ == "__main__":
    main()
