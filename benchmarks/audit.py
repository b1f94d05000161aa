"""Audit a thousand made-up layouts of 20 to 35 cards, whose covers come from their geometry."""

import json
import random
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pandas as pd
from scale import PROGRAM, measure

LAYOUTS = 1000
GAME = {"card_size": [100, 140], "cover": "overlap", "decks": 2}


def group(dice: random.Random) -> list[dict[str, float]]:
    """A peak either way up, a column or a fan, with its lowest card first."""
    kind, size = dice.choice(["peak", "funnel", "column", "fan"]), dice.randint(3, 7)
    if kind == "column":
        return [{"x": 0, "y": 40 * card} for card in range(size)]
    if kind == "fan":
        return [{"x": 30 * card, "y": 0, "rotation": 12 * card - 30} for card in range(size)]
    widths = range(1, dice.randint(2, 4) + 1)
    rows = enumerate(widths if kind == "peak" else reversed(widths))
    return [{"x": 110 * (i - width / 2), "y": 75 * y} for y, width in rows for i in range(width)]


def layout(dice: random.Random) -> list[dict[str, float]]:
    size, spots = dice.randint(20, 35), []
    while len(spots) < size:
        left = 600 * len(spots)
        spots += [spot | {"x": spot["x"] + left} for spot in group(dice)]
    return spots[:size]


@click.command(help=__doc__)
def main() -> None:
    dice, rows = random.Random(1), []
    with TemporaryDirectory() as folder, chdir(folder):
        for level in range(LAYOUTS):
            spots = layout(dice)
            Path(f"{level}.json").write_text(json.dumps(GAME | {"spots": spots}))
            rows.append((f"{level}.json", len(spots) * 2 // 3, dice.randint(30, 80) / 100))
        plan = pd.DataFrame(rows, columns=["game", "stock", "win_rate"])
        plan[:20].to_csv("few.csv", index=False)
        plan.to_csv("plan.csv", index=False)
        measure(*PROGRAM, "audit", "few.csv")  # compiles
        seconds, megabytes = measure(*PROGRAM, "audit", "plan.csv", "-o", "audit.csv")
        undecided = pd.read_csv("audit.csv").undecided.mean()
    print(
        f"audit of {LAYOUTS:,} layouts: {seconds:.0f} s, {megabytes:.0f} MB; "
        f"{undecided:.3%} of their deals undecided"
    )


if __name__ == "__main__":
    main()
