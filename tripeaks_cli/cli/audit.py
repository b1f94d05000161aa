"""`tripeaks audit`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.options import BoardOptions

if TYPE_CHECKING:
    from tripeaks_cli.jobs.runner import Workers


@click.command("audit", cls=shared.Subcommand)
@click.argument("plan")
@click.option("--output", "-o", metavar="FILE", help="Also write the table (.csv or .parquet).")
@click.option("--plot", metavar="FILE", help="Also draw rates and targets (.png or .svg).")
@click.option(
    "--plays",
    type=int,
    metavar="N",
    help="Games for each level.  [default: 1000 shuffles, or 4000 plays of a deal]",
)
@click.option("--seed", default=0, metavar="S", show_default=True, help="For the players' dice.")
@shared.player_option(help="For rows that name none, and for all of a pack.  [default: crowd]")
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
    """Measure the levels that you have: the rows of PLAN, or a level pack.

    PLAN is a CSV file, as for `tripeaks levels`. A row with a deal is that deal. One without is
    measured over shuffles, and is told the stock that comes nearest to its win_rate. The rates are
    a program's, not people's. The exit status is 1 if a level has a problem.

    \b
    Examples:
      tripeaks audit our-levels.csv -o audit.csv --plot audit.png
      tripeaks audit campaign.json --player novice
    """
    from tripeaks_cli.jobs.audit import audit
    from tripeaks_cli.render.audit import audit_lines

    done = audit(plan, output, options, workers, **settings)
    if as_json:
        for row in done.rows:
            shared.print_json(row)
    else:
        print(*audit_lines(done), sep="\n")
    for path in filter(None, (output, settings["plot"])):
        shared.say(f"Wrote {path}.")
    if done.with_problems:
        raise click.exceptions.Exit(1)
