"""Run other solvers on a game's first deals.

Each function returns the solver's time in seconds, without its start-up, and its verdicts.
"""

import subprocess
from functools import partial
from pathlib import Path
from typing import Any

import click
from timing import timed

import tripeaks_cli

BLACK_HOLE_FLAGS = {
    "golf": ("--game", "golf", "--queens-on-kings"),
    "black-hole": ("--game", "black_hole", "--rank-reach-prune"),
    "all-in-a-row": ("--game", "all_in_a_row", "--rank-reach-prune"),
}


def _output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def black_hole_solver(
    program: str, folder: Path, deals: int, **options: Any
) -> tuple[float, list[bool]]:
    files = {number: folder / f"{number}.board" for number in range(1, deals + 1)}
    for number, path in files.items():
        tripeaks_cli.export(number, path, raw=True, force=True, **options)
    solve = partial(_output_of, program, *BLACK_HOLE_FLAGS[options["game"]])
    seconds, outputs = timed(lambda: [solve(path) for path in files.values()])
    if not all("Solved!" in output or "Unsolved!" in output for output in outputs):
        raise click.ClickException(f"{program} ended without a verdict")
    verdicts = ["Solved!" in output for output in outputs]
    starting = timed(lambda: [_output_of(program, "--version") for _ in files])[0]
    return seconds - starting, verdicts


def solitaire_player(
    program: str, folder: Path, deals: int, **options: Any
) -> tuple[float, list[bool]]:
    lines, empty = folder / "deals.txt", folder / "empty.txt"
    boards = tripeaks_cli.load(range(1, deals + 1), raw=True, **options)
    lines.write_text("\n".join(boards.deal) + "\n")
    empty.touch()
    seconds, output = timed(partial(_output_of, program, lines))
    if len(output.split()) != deals:
        raise click.ClickException(f"{program} must print solvable or unsolvable for each deal")
    starting = timed(partial(_output_of, program, empty))[0]
    return seconds - starting, [word == "solvable" for word in output.split()]
