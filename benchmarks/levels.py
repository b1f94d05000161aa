"""Make the shipped campaign, and check it by new plays, other players and other runs."""

import json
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
from tripeaks_cli.game.choice import choose_variant

PLAN = Path(__file__).parent.parent / "data" / "campaign.csv"
PLAYS, OTHER_SEED, SLACK = 4000, 987_654_321, 0.02
ROUNDS = 3
OTHER_PLAYERS = {"greedy": 1000, "uncover": 1000, "even": 1000, "dig": 1000, "expert": 12}  # plays
# Neither the crowd nor the climb was tuned on these. Each has its stock.
LAYOUTS = {
    "arch": (["   # # #", "  # # # #", " # #   # #", "# # # # # #"], 12),
    "four peaks": ([" #   #   #   #", "# # # # # # # #", " # # # # # # #", "# #   # #   # #"], 14),
    "hourglass": (["# # # # #", " # # # #", "  # # #", " # # # #", "# # # # #", " # # # #"], 16),
}
IMPOSSIBLE = {
    "level": "impossible",
    "stock": "3",
    "player": "crowd",
    "win_rate": "90%",
    "chain_max": "2",
}


def timed(what: str, run: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    wall, cpu = time.perf_counter(), time.process_time()
    made = run()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{what}: {wall:.1f} s, {cpu:.1f} s of CPU, {made['met']} of {made['planned']} met")
    return made


def played(pack: Path, player: str, plays: int) -> pd.DataFrame:
    """Each level's rates under dice that had no part in making it."""
    rows = pack.with_name("rows.csv")
    tripeaks_cli.simulate(pack, player, plays=plays, seed=OTHER_SEED, output=rows, force=True)
    found = pd.read_csv(rows)
    return pd.DataFrame({"win_rate": found.wins, "near_miss": found.near_misses}) / plays


def in_bands(levels: pd.DataFrame, rates: pd.DataFrame, slack: float) -> int:
    inside = [
        rates[name].between(
            levels[f"{name}_min"] - slack, levels[f"{name}_max"].replace(-1, 1) + slack
        )
        for name in rates
    ]
    return int(np.all(inside, axis=0).sum())


def measure_again(pack: Path, levels: pd.DataFrame) -> None:
    rates = played(pack, "crowd", PLAYS)
    print(
        f"Played {PLAYS:,} times with another seed: {in_bands(levels, rates, 0)} in their bands, "
        f"{in_bands(levels, rates, SLACK)} within {100 * SLACK:g} points"
    )


def of_plain_games(plan: pd.DataFrame) -> pd.DataFrame:
    """Neither the expert nor an earlier release plays special cards."""
    return plan[[not choose_variant(game).specials for game in plan.game]]


def correlations(pack: Path, levels: pd.DataFrame) -> pd.Series:
    """By rank, between the plan and the win rates of players who were not aimed at."""
    wins = {name: played(pack, name, plays).win_rate for name, plays in OTHER_PLAYERS.items()}
    return pd.DataFrame(wins).rank().corrwith(levels.win_rate_min.rank())


def one_layout_at_a_time(folder: Path) -> None:
    """With the default player, so that the deals alone make a level hard."""
    plan, found = pd.DataFrame({"win_rate": np.linspace(0.9, 0.2, 100).round(3)}), {}
    game, pack = folder / "game.json", folder / "layout.json"
    for name, (rows, stock) in LAYOUTS.items():
        game.write_text(json.dumps({"rows": rows, "stock": stock}))
        made = timed(name, partial(tripeaks_cli.levels, plan, pack, game=game, force=True))
        levels = pd.DataFrame(made["pack"]["levels"])
        agreed = levels.crowd_win_rate.between(levels.win_rate_min, levels.win_rate_max).sum()
        print(f"  The crowd's rate is in the band of {agreed}")
        found[name] = correlations(pack, levels)
    table = pd.DataFrame(found).T.assign(mean=lambda table: table.mean(axis=1))
    table.loc["mean"] = table.mean()
    print(table.round(2))


def beside(release: Path, folder: Path) -> None:
    """The release has no crowd, and so aims at its default player."""
    plan = of_plain_games(pd.read_csv(PLAN, dtype=str))
    plan.to_csv(new := folder / "new.csv", index=False)
    plan.drop(columns="player").to_csv(old := folder / "old.csv", index=False)
    with worker(PLAN.parent.parent) as ours, worker(release) as theirs:
        call = partial(Worker.seconds, function="levels", jobs=os.cpu_count())
        rounds = range(1 + ROUNDS)  # the first compiles
        ratios = [call(ours, plan=str(new)) / call(theirs, plan=str(old)) for _ in rounds][1:]
    print(f"The campaign's plain levels take {np.median(ratios):.2f} of the release's time")


@click.command(help=__doc__)
@click.option("--release", type=FOLDER, help="A folder with an earlier release's package.")
def main(release: Path | None) -> None:
    plan = pd.read_csv(PLAN, dtype=str)
    tripeaks_cli.levels(plan.iloc[[0, 24, 40]])  # compiles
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
        plain = tripeaks_cli.levels(of_plain_games(plan), again, force=True)["pack"]["levels"]
        print(correlations(again, pd.DataFrame(plain)).round(2).to_string())
        one_layout_at_a_time(Path(folder))
        if release:
            beside(release, Path(folder))

    others = pd.concat([pd.DataFrame([IMPOSSIBLE]), plan.iloc[::-10]])
    some = pd.DataFrame(tripeaks_cli.levels(others)["pack"]["levels"]).query(
        "level != 'impossible'"
    )
    same = some.deal.isin(levels.deal) & some.met
    print(f"Every tenth row, backwards, after an impossible one: {same.sum()} of {len(some)} same")
    timed("The impossible row alone", lambda: tripeaks_cli.levels(others[:1]))


if __name__ == "__main__":
    main()
