"""Make the shipped campaign, and check it by new plays, other players and other runs."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import pandas as pd
from timing import FOLDER, Worker, worker

import tripeaks_cli
from tripeaks_cli.boards.open import open_boards
from tripeaks_cli.options import STRATEGIES, BoardOptions
from tripeaks_cli.players.run import play_games

PLAN = Path(__file__).parent.parent / "data" / "campaign.csv"
PLAYS, OTHER_SEED, SLACK = 4000, 987_654_321, 0.02
ROUNDS = 3
OTHER_PLAYERS = ("greedy", "uncover", "even", "dig")
IMPOSSIBLE = {"level": "impossible", "stock": "3", "win_rate": "90%", "chain_max": "2"}


def timed(what: str, run: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    wall, cpu = time.perf_counter(), time.process_time()
    made = run()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{what}: {wall:.1f} s, {cpu:.1f} s of CPU, {made['met']} of {made['planned']} met")
    return made


def played(pack: Path, player: str, plays: int) -> pd.DataFrame:
    """Each level's rates under dice that had no part in making it."""
    rates = []
    for batch in open_boards(pack, BoardOptions()).batches(100):
        variant, deals, numbers = batch.origin.variant, *map(batch.columns.get, ("deal", "number"))
        found = play_games(STRATEGIES[player], variant, deals, plays, OTHER_SEED, numbers)
        rates.append(np.stack([found.wins, found.near_misses], axis=1) / plays)
    return pd.DataFrame(np.concatenate(rates), columns=["win_rate", "near_miss"])


def in_bands(levels: pd.DataFrame, rates: pd.DataFrame, slack: float) -> int:
    inside = [
        rates[name].between(
            levels[f"{name}_min"] - slack, levels[f"{name}_max"].replace(-1, 1) + slack
        )
        for name in rates
    ]
    return int(np.all(inside, axis=0).sum())


def measure_again(pack: Path, levels: pd.DataFrame) -> None:
    rates = played(pack, "reference", PLAYS)
    print(
        f"Played {PLAYS:,} times with another seed: {in_bands(levels, rates, 0)} in their bands, "
        f"{in_bands(levels, rates, SLACK)} within {100 * SLACK:g} points"
    )
    wanted = levels.win_rate_min
    for player in ("reference", *OTHER_PLAYERS):
        wins = played(pack, player, 1000).win_rate
        fifths = ", ".join(
            f"{rate:.0%}" for rate in wins.groupby(wins.index * 5 // len(wins)).mean()
        )
        order = wins.rank().corr(wanted.rank())
        print(f"  {player}: rank correlation with the plan {order:.2f}; by fifths {fifths}")


def beside(release: Path) -> None:
    with worker(PLAN.parent.parent) as ours, worker(release) as theirs:
        call = partial(Worker.seconds, function="levels", plan=str(PLAN), jobs=os.cpu_count())
        ratios = [call(ours) / call(theirs) for _ in range(1 + ROUNDS)][1:]  # the first compiles
    print(f"The campaign takes {np.median(ratios):.2f} of the release's time")


@click.command(help=__doc__)
@click.option("--release", type=FOLDER, help="A folder with an earlier release's package.")
def main(release: Path | None) -> None:
    plan = pd.read_csv(PLAN, dtype=str)
    tripeaks_cli.levels(plan.iloc[[0, 24]])  # compiles
    with TemporaryDirectory() as folder:
        pack, again = Path(folder, "all.json"), Path(folder, "one.json")
        made = timed(
            f"The campaign, {os.cpu_count()} cores", lambda: tripeaks_cli.levels(PLAN, pack)
        )
        timed("With one thread", lambda: tripeaks_cli.levels(PLAN, again, jobs=1))
        print(f"The same pack: {pack.read_bytes() == again.read_bytes()}")
        print(f"Faults: {len(tripeaks_cli.verify(pack)['faults'])}")
        levels = pd.DataFrame(made["pack"]["levels"])
        measure_again(pack, levels)

    others = pd.concat([pd.DataFrame([IMPOSSIBLE]), plan.iloc[::-10]])
    some = pd.DataFrame(tripeaks_cli.levels(others)["pack"]["levels"]).query(
        "level != 'impossible'"
    )
    same = some.deal.isin(levels.deal) & some.met
    print(f"Every tenth row, backwards, after an impossible one: {same.sum()} of {len(some)} same")
    timed("The impossible row alone", lambda: tripeaks_cli.levels(others[:1]))
    if release:
        beside(release)


if __name__ == "__main__":
    main()
