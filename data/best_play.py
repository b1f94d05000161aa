"""Estimate how often the best possible play wins Golf, when the stock is hidden.

A board's exact chance takes about ten seconds, and varies from 0 to 90%, so a plain mean would need
thousands of them. But it is almost a linear function of a quick player's win rate on the same
tableau. So this fits that line on a few boards, and applies it to the quick player's mean on many
others, which is the regression estimator of survey sampling. It needs up to 7 GB of memory.
"""

import csv
from math import sqrt
from pathlib import Path
from statistics import fmean, linear_regression, variance

import numpy as np
from tqdm import tqdm

from tripeaks_cli import __version__
from tripeaks_cli.advice.estimate import FixedPlanPlayer, ImaginedDeals
from tripeaks_cli.advice.piles import PileGame
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.solver.shuffle import shuffles

GOLF = choose_variant("golf")
EXACT_BOARDS, GAMES_OF_EXACT = range(1, 151), 4000
OTHER_BOARDS, GAMES_OF_OTHER = range(151, 30_151), 50
Z = 1.98  # Student's t for a 95% interval from the exact boards


def opening(number: int) -> Observation:
    return Observation(GOLF, GOLF.deal(shuffles(GOLF, np.array([number])).tobytes())).blind()


def best_chance(number: int) -> float:
    known = opening(number)
    return max(PileGame.of(known).chances([known])[0].values())


def quick_rate(number: int, games: int) -> float:
    """Return how often the player behind estimated advice wins, over random orders of the stock."""
    known = opening(number)
    player, values = FixedPlanPlayer.of(known)
    left = ImaginedDeals(known, player, number).cards_left([max(values, key=values.get)], games)
    return float(np.mean(left == 0))


def write(name: str, rows: list[dict]) -> None:
    with open(Path(__file__).with_name(name), "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    best = [best_chance(number) for number in tqdm(EXACT_BOARDS)]
    quick = [quick_rate(number, GAMES_OF_EXACT) for number in EXACT_BOARDS]
    boards = zip(EXACT_BOARDS, best, quick, strict=True)
    write(
        "golf-best-boards.csv",
        [{"number": n, "best_chance": round(b, 6), "quick_rate": q} for n, b, q in boards],
    )
    others = [quick_rate(number, GAMES_OF_OTHER) for number in tqdm(OTHER_BOARDS)]

    slope, intercept = linear_regression(quick, best)
    rate = intercept + slope * fmean(others)
    residuals = [b - intercept - slope * q for b, q in zip(best, quick, strict=True)]
    leverage = 1 / len(best) + (fmean(others) - fmean(quick)) ** 2 / (len(best) * variance(quick))
    error = sqrt(variance(residuals) * leverage + slope**2 * variance(others) / len(others))
    figures = {"rate": rate, "ci95_low": rate - Z * error, "ci95_high": rate + Z * error}
    counts = {"exact_boards": len(best), "other_boards": len(others), "version": __version__}
    rounded = {name: round(value, 4) for name, value in figures.items()}
    write("golf-best-play.csv", [GOLF.to_json() | rounded | counts])


if __name__ == "__main__":
    main()
