"""`tripeaks levels`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.wording import counted

if TYPE_CHECKING:
    from tripeaks_cli.jobs.runner import Workers


@click.command("levels", cls=shared.Subcommand)
@click.argument("plan")
@click.option("--output", "-o", required=True, metavar="FILE", help="The level pack, as JSON.")
@click.option("--seed", default=0, metavar="S", show_default=True, help="Another gives new deals.")
@shared.player_option(help="For rows that name none, such as crowd.  [default: reference]")
@click.option(
    "--plot", metavar="FILE", help="Also draw what was wanted and reached (.png or .svg)."
)
@shared.force_flag
@shared.json_flag
@shared.making_flags
@shared.worker_flags()
def command(
    plan: str,
    output: str,
    seed: int,
    player: str | None,
    plot: str | None,
    force: bool,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
) -> None:
    """Make a deal to order for each row of PLAN, a CSV file.

    Its columns, all optional, are level, game, stock, player, deal, win_rate, chain_max, and the
    _min and _max of win_rate, near_miss, close_win and spare. Others are passed on. --game, --stock
    and --player fill empty cells. The rates are a program's, not people's. If it is stopped, the
    same command goes on. The exit status is 1 if a level misses a target.

    \b
    Examples:
      tripeaks levels campaign.csv -o campaign.json --plot campaign.png
      tripeaks levels daily.csv -o daily.json --game golf --seed 2
    """
    from tripeaks_cli.jobs.levels import levels

    made = levels(plan, output, options, workers, seed=seed, player=player, plot=plot, force=force)
    if as_json:
        shared.print_json(made.to_json())
    else:
        print(made.headline)
        if wins := [level.figures.win_rate for level in made.levels]:
            print(f"Win rates run from {max(wins):.0%} to {min(wins):.0%}, for a program.")
        written = f"{counted(len(wins), 'level')} of {counted(len(made.pack['games']), 'game')}"
        print(f"Wrote {written} to {output}{f', and the plot to {plot}' if plot else ''}.")
    if made.missed or made.left_out:
        raise click.exceptions.Exit(1)
