"""Measure deals per second, and compare with an earlier release, the baseline and other solvers.

Both sides of every ratio are measured in the same run.
"""

import statistics
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import baseline
import click
import llvmlite.binding
import numba
import numpy as np
import peers
from timing import FOLDER, PROGRAM, Worker, report, timed, worker

import tripeaks_cli
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.jobs.runner import usable_cores
from tripeaks_cli.solver.shuffle import shuffles

HERE = Path(__file__).resolve().parent
# These numbers of boards make each job take a second or two on one core.
SIZES = {
    "tripeaks": {"stats": 65_000, "optima": 256, "graded": 8000, "fair": 4000, "baseline": 2000},
    "golf": {"stats": 7000, "optima": 64, "graded": 1500, "fair": 100, "baseline": 200},
}
PEER_DEALS = 200
PYSOLFC_DEALS = 500
LARGE_DEALS = 200
LARGE_GAMES = [HERE.parent / f"tests/data/games/{n}.toml" for n in ("ridge", "range", "field")]
SPECIAL_GAMES = [HERE.parent / f"tests/data/specials/{n}.toml" for n in ("orchard", "clockwork")]
NOT_IN_RELEASE = ["--with fairness"]
ROUNDS = 5


class Job(NamedTuple):
    function: str
    arguments: list[str]
    keywords: dict[str, Any]
    units: int  # the number of deals or shuffles by which its time is divided

    def seconds(self, worker: Worker) -> float:
        return worker.seconds(self.function, *self.arguments, **self.keywords) / self.units


def swept_jobs(game: str, folder: Path) -> dict[str, Job]:
    boards, every = SIZES[game]["stats"], usable_cores()
    numbers, path = f"1-{boards}", str(folder / "boards.parquet")
    tripeaks_cli.generate(numbers, path, game=game, force=True)
    tried = boards + int(tripeaks_cli.load(path).redeals.sum())
    one, many = {"game": game, "jobs": 1}, {"game": game, "jobs": every}
    writing = [numbers, str(folder / "other.parquet")]

    def with_extra(extra: str, count: int) -> Job:
        keywords = one | {"extras": extra, "force": True}
        return Job("generate", [f"1-{count}", writing[1]], keywords, count)

    return {
        "stats --raw": Job("stats", [numbers], one, boards),
        "stats --rate-only": Job("stats", [numbers], one | {"rate_only": True}, boards),
        "stats --raw, all cores": Job("stats", [numbers], many, boards),
        "generate, a shuffle": Job("generate", writing, one | {"force": True}, tried),
        "generate, all cores": Job("generate", writing, many | {"force": True}, tried),
        "verify, a shuffle": Job("verify", [path], one, tried),
        "verify, all cores": Job("verify", [path], many, tried),
        "--with optima": with_extra("optima", SIZES[game]["optima"]),
        "--with difficulty": with_extra("difficulty", SIZES[game]["graded"]),
        "--with fairness": with_extra("fairness", SIZES[game]["fair"]),
    }


def swept_game(game: str, folder: Path, ours: Worker, release: Worker | None) -> float:
    """Print the time of each job, and return the seconds per deal of `stats` on one core."""
    jobs, now, before = swept_jobs(game, folder), defaultdict(list), defaultdict(list)
    # The jobs take turns, so that other load on the machine affects them all equally.
    for _ in range(1 + ROUNDS):
        for name, job in jobs.items():
            now[name].append(job.seconds(ours))
            if release and name not in NOT_IN_RELEASE:
                before[name].append(job.seconds(release))

    def ratio(slow: list[float], quick: list[float]) -> float:
        return statistics.median(np.divide(slow, quick)[1:])  # The first round may compile.

    beside = {
        "stats --raw, all cores": ("stats --raw", "one core"),
        "generate, all cores": ("generate, a shuffle", "one core"),
    }
    for name in jobs:
        remarks = []
        if name in before:
            remarks.append(f"{ratio(before[name], now[name]):.2f} x the release's speed")
        if name in beside:
            other, what = beside[name]
            remarks.append(f"{ratio(now[other], now[name]):.2f} x {what}")
        if name == "--with fairness":
            remarks.append(f"{ratio(now[name], now['stats --raw']):.0f} x the time of stats")
        if name == "verify, all cores":
            remarks.append(f"{ratio(now[name], now['generate, all cores']):.2f} x generate's time")
        report(name, statistics.median(now[name][1:]), "; ".join(remarks))
    return statistics.median(now["stats --raw"][1:])


def compare(name: str, ours: float, seconds: float, verdicts: list[bool], **options: Any) -> None:
    """Check that another solver agrees with our verdicts, and print its time beside ours."""
    truth = tripeaks_cli.load(range(1, len(verdicts) + 1), raw=True, **options).solvable
    if truth.tolist() != verdicts:
        raise click.ClickException(f"{name} disagrees on a verdict")
    each = seconds / len(verdicts)
    report(name, each, f"stats is {each / ours:,.0f} x as fast; {len(verdicts):,} verdicts agree")


def run_baseline(game: str) -> tuple[float, list[bool]]:
    variant = choose_variant(game)
    deals = shuffles(variant, np.arange(1, SIZES[game]["baseline"] + 1))
    baseline.solvable(variant, deals[:1])
    return timed(partial(baseline.solvable, variant, deals))


def searched_game(ours: Worker, release: Worker | None, deals: int, **options: Any) -> float:
    print(f"\n{choose_variant(options['game'])}")
    job = Job("stats", [f"1-{deals}"], options | {"jobs": 1}, deals)
    workers = [ours, release] if release else [ours]
    rounds = np.array([[job.seconds(each) for each in workers] for _ in range(1 + ROUNDS)])[1:]
    undecided = tripeaks_cli.stats(*job.arguments, **options)["undecided"]
    remark = f"{undecided} of {deals} undecided"
    if release:
        remark += f"; {np.median(rounds[:, 1] / rounds[:, 0]):.2f} x the release's speed"
    report("stats --raw", seconds := float(np.median(rounds[:, 0])), remark)
    return seconds


@click.command(help=__doc__)
@click.option("--release", type=FOLDER, help="A folder with an earlier release's package.")
@click.option("--black-hole-solver", type=PROGRAM, help="The black-hole-solve program.")
@click.option(
    "--solitaire-player",
    type=PROGRAM,
    help="A program that reads a file of deal lines and prints solvable or unsolvable for each.",
)
def main(release: Path | None, black_hole_solver: str | None, solitaire_player: str | None) -> None:
    target = numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name()
    print(f"tripeaks {tripeaks_cli.__version__}, numba {numba.__version__}, compiled for {target}")
    print(f"One core unless it says all {usable_cores()}.")
    context = click.get_current_context()
    folder = Path(context.with_resource(tempfile.TemporaryDirectory()))
    ours = context.with_resource(worker(HERE.parent))
    earlier = context.with_resource(worker(release)) if release else None

    for game, name, program, run_peer in (
        ("tripeaks", "solitaire-player", solitaire_player, peers.solitaire_player),
        ("golf", "black-hole-solver", black_hole_solver, peers.black_hole_solver),
    ):
        print(f"\n{choose_variant(game)}")
        seconds = swept_game(game, folder, ours, earlier)
        compare("depth-first baseline", seconds, *run_baseline(game), game=game)
        if program:
            compare(name, seconds, *run_peer(program, folder, PEER_DEALS, game=game), game=game)
    for game in ("black-hole", "all-in-a-row"):
        options = {"game": game, "numbering": "pysolfc"}
        seconds = searched_game(ours, earlier, PYSOLFC_DEALS, **options)
        if black_hole_solver:
            theirs = peers.black_hole_solver(black_hole_solver, folder, PYSOLFC_DEALS, **options)
            compare("black-hole-solver", seconds, *theirs, **options)
    for path in LARGE_GAMES:
        searched_game(ours, earlier, LARGE_DEALS, game=str(path))
    for path in SPECIAL_GAMES:
        searched_game(ours, earlier, LARGE_DEALS, game=str(path))


if __name__ == "__main__":
    main()
