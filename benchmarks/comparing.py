"""Time `compare` beside the separate runs of `stats` that it replaces, on one core."""

import statistics
from collections.abc import Callable
from functools import partial

from timing import timed

import tripeaks_cli

BOARDS = {"tripeaks": "1-60000", "golf": "1-6000"}
ROUNDS = 5


def ratio(ours: Callable[[], object], theirs: Callable[[], object]) -> float:
    """Return the median ratio of two jobs' times. The first round may compile, and is left out."""
    ratios = [timed(ours)[0] / timed(theirs)[0] for _ in range(1 + ROUNDS)]
    return statistics.median(ratios[1:])


def four_runs_of_stats(*, rate_only: bool) -> None:
    for game in BOARDS:
        for wrap in (False, True):
            tripeaks_cli.stats(BOARDS["golf"], game=game, wrap=wrap, rate_only=rate_only, jobs=1)


def main() -> None:
    print("\nThe time of compare, as a ratio")
    four = partial(
        tripeaks_cli.compare, BOARDS["golf"], game=list(BOARDS), wrap=[False, True], jobs=1
    )
    for name, rate_only in (("stats", False), ("stats --rate-only", True)):
        separate = partial(four_runs_of_stats, rate_only=rate_only)
        print(f"  four rule variants, to four runs of {name}: {ratio(four, separate):.2f}")
    for game, boards in BOARDS.items():
        ten = partial(tripeaks_cli.compare, boards, game=game, stock="7-16", jobs=1)
        for name, function in (("stats", tripeaks_cli.stats), ("compare", tripeaks_cli.compare)):
            one = partial(function, boards, game=game, stock=16, jobs=1)
            print(f"  ten stock sizes of {game}, to one in {name}: {ratio(ten, one):.2f}")


if __name__ == "__main__":
    main()
