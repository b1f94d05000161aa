"""`tripeaks levels`."""

from typing import Any

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.wording import counted


@click.command("levels", cls=shared.Subcommand)
@click.argument("plan")
@shared.output_option("The level pack to write, which is a JSON file.", required=True)
@shared.seed_option("the deals")
@shared.player_option(help="The player for rows without one, such as crowd.  [default: reference]")
@shared.plot_option("the targets and the results")
@shared.force_flag
@shared.json_flag
@shared.making_flags
@shared.worker_flags()
def command(
    plan: str, as_json: bool, options: BoardOptions, workers: Workers, **settings: Any
) -> None:
    """Make levels that meet targets, such as a win rate.

    PLAN is a table with a row for each level. All its columns are optional. They are level, game,
    stock, decks, player, deal, win_rate and chain_max. For a range, add _min or _max to win_rate,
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

    made = levels(plan, options=options, workers=workers, **settings)
    output, plot = settings["output"], settings["plot"]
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
