"""Rebuild solvability.csv: the share of first shuffles that can be cleared, for each rule set."""

from pathlib import Path

import pandas as pd

import tripeaks_cli

BOARDS = {"tripeaks": 5_000_000, "golf": 200_000}
SWITCHES = ((True, True), (False, True), (False, False))


def solvability(game: str, wrap: bool, queens_on_kings: bool) -> dict[str, object]:
    figures = tripeaks_cli.stats(
        f"1-{BOARDS[game]}", game=game, wrap=wrap, queens_on_kings=queens_on_kings, progress=True
    )
    low, high = figures["ci95"]
    kept = ("game", "wrap", "queens_on_kings", "first", "last", "boards", "unsolvable")
    return {name: figures[name] for name in kept} | {
        "solvable_rate": 1 - figures["unsolvable_rate"],
        "ci95_low": 1 - high,
        "ci95_high": 1 - low,
    }


if __name__ == "__main__":
    table = pd.DataFrame(solvability(game, *switches) for game in BOARDS for switches in SWITCHES)
    table.to_csv(Path(__file__).with_suffix(".csv"), index=False, float_format="%.5f")
