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
@click.option(
    "--output",
    "-o",
    required=True,
    metavar="FILE",
    help="The level pack to write, which is a JSON file.",
)
@click.option(
    "--seed",
    default=0,
    metavar="S",
    show_default=True,
    help="The random seed. Another seed gives other deals.",
)
@shared.player_option(help="The player for rows without one, such as crowd.  [default: reference]")
@click.option(
    "--plot", metavar="FILE", help="Also plot the targets and the results in a .png or .svg file."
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
    """Make levels that meet targets, such as a win rate.

    PLAN is a CSV file with a row for each level. All its columns are optional. They are level,
    game, stock, player, deal, win_rate and chain_max. For a range, add _min or _max to win_rate,
    near_miss, close_win or spare. Any other column is copied into the level pack. --game, --stock
    and --player supply the values for empty cells.

    The win rates are those of a program, not of people. If a run is stopped, the same command
    resumes it. The exit status is 1 if a level misses a target.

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
        wins = [level.figures.win_rate for level in made.levels]
        if wins:
            print(f"The simulated players' win rates run from {max(wins):.0%} to {min(wins):.0%}.")
        written = f"{counted(len(wins), 'level')} of {counted(len(made.pack['games']), 'game')}"
        also = f", and the plot to {plot}" if plot else ""
        print(f"Wrote {written} to {output}{also}.")
    if made.missed or made.left_out:
        raise click.exceptions.Exit(1)
