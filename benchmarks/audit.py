"""Time the audit of many made-up layouts, and of levels with special cards."""

import json
import os
import random
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pandas as pd
from scale import PROGRAM, measure

LAYOUTS = 1000
ORCHARD = Path(__file__).resolve().parent.parent / "tests" / "data" / "specials" / "orchard.toml"
GAME = {"card_size": [100, 140], "cover": "overlap", "decks": 2}


def group(rng: random.Random) -> list[dict[str, float]]:
    """Return the spots of a random peak, inverted peak, column or fan, most buried card first."""
    kind = rng.choice(["peak", "funnel", "column", "fan"])
    size = rng.randint(3, 7)
    if kind == "column":
        return [{"x": 0, "y": 40 * card} for card in range(size)]
    if kind == "fan":
        return [{"x": 30 * card, "y": 0, "rotation": 12 * card - 30} for card in range(size)]
    widths = range(1, rng.randint(2, 4) + 1)
    rows = enumerate(widths if kind == "peak" else reversed(widths))
    return [{"x": 110 * (i - width / 2), "y": 75 * y} for y, width in rows for i in range(width)]


def layout(rng: random.Random) -> list[dict[str, float]]:
    """Return 20 to 35 spots, in groups that lie too far apart to overlap."""
    size = rng.randint(20, 35)
    spots = []
    while len(spots) < size:
        left = 600 * len(spots)
        spots += [spot | {"x": spot["x"] + left} for spot in group(rng)]
    return spots[:size]


def time_audit(what: str, rows: list[tuple[str, int, float]]) -> None:
    plan = pd.DataFrame(rows, columns=["game", "stock", "win_rate"])
    plan[:20].to_csv("few.csv", index=False)
    plan.to_csv("plan.csv", index=False)
    measure(*PROGRAM, "audit", "few.csv", "--plays", "20")  # compiles the kernels
    cpu_before = os.times().children_user
    seconds, megabytes = measure(*PROGRAM, "audit", "plan.csv", "-o", "audit.csv", "--force")
    cpu = os.times().children_user - cpu_before
    undecided = pd.read_csv("audit.csv").undecided.mean()
    print(
        f"audit of {len(rows):,} {what}: {seconds:.0f} s, {cpu:.0f} s of CPU, {megabytes:.0f} MB; "
        f"{undecided:.3%} of their deals undecided",
        flush=True,
    )


@click.command(help=__doc__)
def main() -> None:
    rng = random.Random(1)
    rows = []
    with TemporaryDirectory() as folder, chdir(folder):
        for level in range(LAYOUTS):
            spots = layout(rng)
            Path(f"{level}.json").write_text(json.dumps(GAME | {"spots": spots}))
            rows.append((f"{level}.json", len(spots) * 2 // 3, rng.randint(30, 80) / 100))
        time_audit("layouts", rows)
        orchards = [
            (str(ORCHARD), 8 + level % 5, rng.randint(20, 60) / 100) for level in range(100)
        ]
        time_audit("levels of orchard.toml", orchards)
        time_audit("levels of orchard.toml", orchards[:5])


if __name__ == "__main__":
    main()
