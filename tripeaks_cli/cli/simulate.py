"""`tripeaks simulate`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from tripeaks_cli.analysis.intervals import percent_with_interval
from tripeaks_cli.analysis.wording import counted
from tripeaks_cli.cli.shared import (
    board_flags,
    boards_argument,
    json_flag,
    open_source,
    print_json,
    worker_flags,
)
from tripeaks_cli.options import MAX_PLAYS, STRATEGIES, BoardOptions

if TYPE_CHECKING:
    from tripeaks_cli.jobs.runner import Workers


@click.command("simulate")
@boards_argument()
@click.option(
    "--strategy",
    "strategies",
    type=click.Choice(list(STRATEGIES), case_sensitive=False),
    multiple=True,
    metavar="NAME",
    help=f"A player (repeatable): {', '.join(STRATEGIES)}.  [default: the first six]",
)
@click.option(
    "--plays",
    type=click.IntRange(1, MAX_PLAYS),
    default=1,
    metavar="N",
    help="Games on each board.  [default: 1]",
)
@click.option("--seed", default=0, metavar="S", show_default=True, help="Seeds the players' dice.")
@json_flag
@board_flags
@worker_flags(cluster=True)
def command(
    boards: tuple[str, ...],
    strategies: tuple[str, ...],
    plays: int,
    seed: int,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
) -> None:
    """Play BOARDS with players that cannot see hidden cards.

    All play the same boards, and each is compared with the first.

    \b
    Examples:
      tripeaks simulate 1-10000 --raw
      tripeaks simulate 1-500 --game golf --strategy greedy --strategy expert
      tripeaks simulate 42 --strategy uncover --plays 1000 --seed 7
    """
    from tripeaks_cli.jobs.simulate import simulate

    source = open_source(boards, options)
    results = simulate(source, workers, strategies, plays, seed)
    if as_json:
        for result in results:
            print_json(result)
        return
    first = results[0]["strategy"]
    played = f"{counted(results[0]['boards'], 'board')}, {counted(plays, 'play')} each"
    print(f"{source.games}: {played}, seed {seed}. Intervals are 95%.\n")
    versus = f"Points over {first}" if results[1:] else ""
    print(f"{'Strategy':<13}{'Win rate':<28}{'Score':>6}{'Left':>7}  {versus}".rstrip())
    for result in results:
        rate, low, high = percent_with_interval(result["win_rate"], result["ci95"])
        row = f"{result['strategy']:<13}{f'{rate:>6} ({low} to {high})':<28}"
        row += f"{result['mean_score']:>6.1f}{result['mean_left']:>7.2f}"
        if paired := result["versus"].get(first):
            points = (100 * value for value in (paired["difference"], *paired["ci95"]))
            row += "  {:+5.1f} ({:+.1f} to {:+.1f})".format(*points)
        print(row)
