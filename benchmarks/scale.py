"""Measure the time and peak memory of whole commands, at two sizes. This needs Unix."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import click

PROGRAM = [sys.executable, "-m", "tripeaks_cli"]
COMMANDS = (
    "generate 1-{n} -o {n}.parquet",
    "generate 1-{n} -o {n}/",
    "verify {n}.parquet",
    "stats 1-{n}",
    "stats 1-{n} --rate-only",
    "compare 1-{n} --stock 14-23",
    "export {n}.parquet -o {n}.txt",
    "stats {n}.txt",
)
# Twenty open cards make a million tableaux, with more takes than any other layout of that size.
# Twenty-one are the most that the sweep accepts.
LARGE_GAMES = {
    "million.toml": f'stock = 12\nrows = ["{"# " * 20}"]',
    "largest.toml": f'decks = 3\nstock = 100\nrows = ["{"# " * 21}"]',
    "wilds.toml": f'decks = 3\nwilds = 16\nstock = 100\nrows = ["{"# " * 21}"]',
}
LARGE_COMMANDS = (
    "solve 1 --game million.toml",
    "generate 1-3000 --game million.toml -o m.parquet --force",
    "solve 1 --game largest.toml",
    "solve 1 --game largest.toml --goal score",
    "solve 1 --game wilds.toml --goal score",
    "generate 1-5000 --game black-hole -o b.parquet --force",
)


def measure(*command: str) -> tuple[float, float]:
    """Run a command, and return its time in seconds and its peak memory in megabytes."""
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):  # `audit` and `replay` may answer with 1.
        raise click.ClickException(f"failed: {' '.join(command)}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - began, peak_bytes / 1e6


def large_games() -> None:
    for name, text in LARGE_GAMES.items():
        Path(name).write_text(text)
    for words in LARGE_COMMANDS:
        measure(*PROGRAM, *words.split())  # This first run may compile.
        seconds, peak = measure(*PROGRAM, *words.split())
        print(f"{words:<64}{seconds:>6.1f} s{peak:>5.0f} MB", flush=True)


@click.command(help=__doc__)
@click.option("--boards", default=100_000, show_default=True, help="The smaller size.")
def main(boards: int) -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        large_games()
        print(f"\n{'TriPeaks':<30}{f'N = {boards:,}':>19}{f'N = {10 * boards:,}':>19}   Ratios")
        for words in COMMANDS:
            small, large = (
                measure(*PROGRAM, *words.format(n=n).split()) for n in (boards, 10 * boards)
            )
            cells = "".join(f"{seconds:>9.1f} s{peak:>5.0f} MB" for seconds, peak in (small, large))
            ratios = f"time {large[0] / small[0]:.1f}, memory {large[1] / small[1]:.2f}"
            print(f"{words.format(n='N'):<30}{cells}   {ratios}", flush=True)


if __name__ == "__main__":
    main()
