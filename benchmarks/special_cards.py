"""Compare the crowd's win rates with a release's, on made-up layouts with goals or with fuses.

The stocks and fuses are sized so that `skilled` in release 7429daa wins 10% to 15% of its games.
On levels from real games, it won 13% with goals and 8% with fuses.
"""

import json
import os
import random
import subprocess
import sys
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import pandas as pd
from audit import GAME, layout
from timing import FOLDER

from tripeaks_cli.game.gamefile import variant_of

LAYOUTS = 15
SHUFFLES = 4000
SEED = 2  # The players were tuned on the layouts of seed 1, and never on these.
PLAYERS = ["novice", "crowd", "skilled"]


def with_goals(rng: random.Random) -> dict[str, Any]:
    """Return a game in which two to four of the covered cards are goals."""
    game = GAME | {"name": "goals", "spots": layout(rng), "stock": 0}
    spots = variant_of(game).layout.spots
    covered = [index for index, spot in enumerate(spots) if spot.covered_by]
    game["specials"] = [{"kind": "goal", "spots": rng.sample(covered, rng.randint(2, 4))}]
    return game | {"stock": variant_of(game).must_go.bit_count() // 2 + 1}


def with_fuses(on: str, counts: range, rng: random.Random) -> dict[str, Any]:
    """Return a game with one to three fuses, which count what `on` names."""
    spots = layout(rng)
    fuses = [
        {"kind": "fuse", "spots": [spot], "count": rng.choice(counts), "on": on}
        for spot in rng.sample(range(len(spots)), rng.randint(1, 3))
    ]
    return GAME | {"name": "fuses", "spots": spots, "stock": len(spots) * 3 // 4, "specials": fuses}


SETS = {
    "goals": with_goals,
    "fuses that count takes": partial(with_fuses, "take", range(3, 8)),
    "fuses that count moves": partial(with_fuses, "move", range(5, 13)),
}


def games_of(make: Callable[[random.Random], dict[str, Any]], seed: int) -> list[dict[str, Any]]:
    rng = random.Random(seed)
    return [make(rng) for _ in range(LAYOUTS)]


def win_rates(package: Path) -> pd.DataFrame:
    """Audit plan.csv with one release's package, and return the win rates of each layout."""
    # The effort is 1 because no verdict is needed.
    words = f"-m tripeaks_cli audit plan.csv --plays {SHUFFLES} --effort 1 --json".split()
    env = os.environ | {"PYTHONPATH": str(package)}
    printed = subprocess.check_output([sys.executable, *words], env=env, text=True)
    rows = pd.DataFrame(map(json.loads, printed.splitlines()))
    return rows[["novice_win_rate", "win_rate", "skilled_win_rate"]].set_axis(PLAYERS, axis=1)


def report(name: str, ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    print(f"{len(ours)} layouts with {name}, {SHUFFLES:,} shuffles of each:")
    for player in PLAYERS:
        new, old = ours[player].mean(), theirs[player].mean()
        print(f"  {player:<8}{new:>6.1%}, which is {new / old:.2f} times the release's {old:.1%}")
    in_order = (ours.novice < ours.crowd) & (ours.crowd < ours.skilled)
    print(f"  The win rate rises with skill on {in_order.sum()} of them")


@click.command(help=__doc__)
@click.option("--release", type=FOLDER, required=True, help="A folder with a release's package.")
def main(release: Path) -> None:
    ours_package = Path(__file__).resolve().parent.parent
    with TemporaryDirectory() as folder, chdir(folder):
        files = [f"{index}.json" for index in range(LAYOUTS)]
        pd.DataFrame({"game": files}).to_csv("plan.csv", index=False)
        for name, make in SETS.items():
            for file, game in zip(files, games_of(make, SEED), strict=True):
                Path(file).write_text(json.dumps(game))
            report(name, win_rates(ours_package), win_rates(release))


if __name__ == "__main__":
    main()
