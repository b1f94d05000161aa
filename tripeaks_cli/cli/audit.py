"""`tripeaks audit`."""

from typing import Any

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers


@click.command("audit", cls=shared.Subcommand)
@click.argument("plan")
@shared.output_option("Also write the results to a .csv or .parquet file.")
@shared.plot_option("the win rates and targets")
@click.option(
    "--plays",
    type=int,
    metavar="N",
    help="The number of plays for each level.  [default: 4000 for a row with a deal, else 1000]",
)
@shared.seed_option("the players")
@shared.player_option(
    help="The player for rows without one, and for every level of a pack.  [default: crowd]"
)
@shared.force_flag
@shared.json_flag
@shared.making_flags
@shared.worker_flags()
def command(
    plan: str,
    output: str | None,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
    **settings: Any,
) -> None:
    """Measure the win rates of levels that you already have.

    PLAN is a level pack, or a table like the one that `tripeaks levels` reads. A row with a deal
    is measured on that deal. A row without one, or with ?? for some cards, is measured over many
    shuffles, and you are told which stock size comes nearest to its win_rate. The rates are those
    of a program, not of people. The exit status is 1 if a level has a problem.

    \b
    Examples:
      tripeaks audit our-levels.csv -o audit.csv --plot audit.png
      tripeaks audit campaign.json --player novice
    """
    from tripeaks_cli.jobs.audit import audit
    from tripeaks_cli.level_design.plan import readings
    from tripeaks_cli.render.audit import audit_lines

    done = audit(plan, output, options, workers, **settings)
    if as_json:
        for row in done.rows:
            shared.print_json(row)
        for reading in readings(done.levels):
            shared.say(reading)
    else:
        print(*audit_lines(done), sep="\n")
    shared.say_what_was_written({"output": output, **settings}, len(done.rows))
    if done.with_problems:
        raise click.exceptions.Exit(1)
