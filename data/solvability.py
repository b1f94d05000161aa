"""Rebuild solvability.csv: the share of first shuffles that can be cleared, for each game.

It takes half an hour on one core. The counts are saved in build/solvability/, so that a stopped run
can resume.
"""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

import tripeaks_cli

CHECKPOINTS = Path(__file__).parent.parent / "build" / "solvability"


class Count(NamedTuple):
    game: str
    wrap: bool
    queens_on_kings: bool
    numbering: str
    boards: int


COUNTS = (
    Count("tripeaks", True, True, "native", 100_000_000),
    Count("tripeaks", False, True, "native", 20_000_000),
    Count("tripeaks", False, False, "native", 20_000_000),
    Count("golf", True, True, "native", 1_000_000),
    Count("golf", False, True, "native", 1_000_000),
    Count("golf", False, False, "native", 1_000_000),
    Count("black-hole", True, True, "pysolfc", 50_000),
    Count("all-in-a-row", True, True, "pysolfc", 20_000),
)


def solvability(count: Count) -> dict[str, object]:
    settings = count._asdict()
    figures = tripeaks_cli.stats(
        range(1, settings.pop("boards") + 1),
        rate_only=True,
        checkpoint=CHECKPOINTS / f"{count.game}-{count.wrap}-{count.queens_on_kings}.json",
        progress=True,
        **settings,
    )
    low, high = figures["ci95"]
    kept = (*settings, "first", "last", "boards", "unsolvable", "undecided")
    return {name: figures[name] for name in kept} | {
        "solvable_rate": 1 - (figures["unsolvable"] + figures["undecided"]) / figures["boards"],
        "ci95_low": 1 - high,
        "ci95_high": 1 - low,
    }


if __name__ == "__main__":
    CHECKPOINTS.mkdir(parents=True, exist_ok=True)
    table = pd.DataFrame(map(solvability, COUNTS))
    table.to_csv(Path(__file__).with_suffix(".csv"), index=False, float_format="%.6f")
