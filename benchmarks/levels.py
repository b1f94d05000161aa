"""Make the shipped campaign, and check it with fresh plays, other players and repeated runs."""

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

import tripeaks_cli
from tripeaks_cli.game.choice import choose_variant

PLAN = Path(__file__).parent.parent / "data" / "campaign.csv"
PLAYS = 4000
OTHER_SEED = 987_654_321
SLACK = 0.02  # how far outside its band a rate may lie and still count as near
# Players that the climb does not aim at, each with its number of plays for a level.
OTHER_PLAYERS = {"greedy": 1000, "uncover": 1000, "even": 1000, "dig": 1000, "expert": 12}
# Neither the crowd nor the climb was tuned on these layouts. Each has rows and a stock size.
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
    """Return each level's rates, from random numbers that had no part in making it."""
    rows = pack.with_name("rows.csv")
    tripeaks_cli.simulate(pack, player, plays=plays, seed=OTHER_SEED, output=rows, force=True)
    found = pd.read_csv(rows)
    return pd.DataFrame({"win_rate": found.wins, "near_miss": found.near_misses}) / plays


def in_bands(levels: pd.DataFrame, rates: pd.DataFrame, slack: float) -> int:
    """Count the levels whose rates all lie within `slack` of their bands."""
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
    """Return the rows without special cards, which the expert cannot play."""
    return plan[[not choose_variant(game).specials for game in plan.game]]


def correlations(pack: Path, levels: pd.DataFrame) -> pd.Series:
    """Return the rank correlation between the planned win rates and each other player's."""
    wins = {name: played(pack, name, plays).win_rate for name, plays in OTHER_PLAYERS.items()}
    return pd.DataFrame(wins).rank().corrwith(levels.win_rate_min.rank())


def one_layout_at_a_time(folder: Path) -> None:
    """Print the correlations for 100 levels of each layout, made for the default player.

    The layout and the stock are fixed, so only the deal can make one level harder than another.
    """
    plan = pd.DataFrame({"win_rate": np.linspace(0.9, 0.2, 100).round(3)})
    found = {}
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


@click.command(help=__doc__)
def main() -> None:
    plan = pd.read_csv(PLAN, dtype=str)
    tripeaks_cli.levels(plan.iloc[[0, 24, 40]])  # compiles the kernels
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

    others = pd.concat([pd.DataFrame([IMPOSSIBLE]), plan.iloc[::-10]])
    some = pd.DataFrame(tripeaks_cli.levels(others)["pack"]["levels"]).query(
        "level != 'impossible'"
    )
    same = some.deal.isin(levels.deal) & some.met
    print(f"Every tenth row, backwards, after an impossible one: {same.sum()} of {len(some)} same")
    timed("The impossible row alone", lambda: tripeaks_cli.levels(others[:1]))


if __name__ == "__main__":
    main()
