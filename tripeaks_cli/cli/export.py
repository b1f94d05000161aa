"""`tripeaks export`."""

from typing import Any

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.options import EXPORT_FORMATS
from tripeaks_cli.wording import counted


@click.command("export", cls=shared.Subcommand)
@shared.boards_argument()
@shared.output_option("The file to write.  [default: standard output]")
@click.option(
    "--format",
    "form",
    type=click.Choice(EXPORT_FORMATS, case_sensitive=False),
    help="The output format.  [default: chosen by the output file's suffix, or else line]",
)
@click.option(
    "--columns",
    default="",
    metavar="NAMES",
    help="The columns of CSV or JSON output, such as number,deal.",
)
@click.option(
    "--solvable/--unsolvable", default=None, help="Keep only solvable (or unsolvable) boards."
)
@shared.min_draws_option
@shared.difficulty_option
@shared.fair_flag
@click.option(
    "--exclude",
    multiple=True,
    metavar="BOARDS",
    help="Leave out the deals of these boards. You can repeat this flag.",
)
@click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", help="Keep the first N boards that match."
)
@click.option(
    "--sample",
    type=click.IntRange(min=1),
    metavar="N",
    help="Pick N of the matching boards at random.",
)
@shared.seed_option("--sample")
@click.option(
    "--daily",
    metavar="DATE",
    help="Make a calendar: give the boards consecutive dates, from a date such as 2027-01-01.",
)
@click.option(
    "--week",
    default="",
    metavar="GRADES",
    help="The grade of each weekday's board in a calendar: seven grades, Monday first.",
)
@click.option(
    "--no-rates",
    is_flag=True,
    help="Leave win rates and longest chains out of a level pack. This makes the export much "
    "quicker.",
)
@shared.force_flag
@shared.board_flags
@shared.worker_flags()
def command(
    boards: tuple[str, ...],
    output: str | None,
    exclude: tuple[str, ...],
    daily: str | None,
    week: str,
    no_rates: bool,
    options: BoardOptions,
    workers: Workers,
    **settings: Any,
) -> None:
    """Select boards, and write them as data or as a playable page.

    \b
    Examples:
      tripeaks export 1-100 -o boards.csv
      tripeaks export golf.parquet --min-draws 8-10 --sample 50 --seed 1 -o some.parquet
      tripeaks export 1-100000 --game golf --difficulty hard --limit 750 -o levels.json
      tripeaks export 1-9999 --exclude last-year.csv --sample 365 -o this-year.csv
      tripeaks export 1-9999 --daily 2027-01-01 --sample 365 -o daily.csv
      tripeaks export 1-500 -o play.html
    """
    import sys
    from dataclasses import replace

    from tripeaks_cli.boards.excluded import open_excluded
    from tripeaks_cli.boards.given import Words
    from tripeaks_cli.jobs.daily import Calendar
    from tripeaks_cli.jobs.export import export
    from tripeaks_cli.jobs.selection import Filter

    writing = {name: settings.pop(name) for name in ("form", "columns", "force")}
    chosen = Filter.of(**settings)
    calendar = Calendar.of(daily, week, chosen)
    if output == "-":
        output = None
    workers = replace(workers, progress=output is not None or not sys.stdout.isatty())
    source = shared.open_source(boards, options)
    excluded = open_excluded(Words.expanded(exclude), source, options)
    writing |= {"excluded": excluded, "calendar": calendar, "rates": not no_rates}
    done = export(source, output, workers, chosen, **writing)
    report = [f"Wrote {counted(done.boards, 'board')} to {output}."] if output else []
    if chosen.asked and done.boards < chosen.asked:
        report.append(
            f"Only {counted(done.boards, 'board')} matched, but you asked for {chosen.asked:,}."
        )
    elif not done.boards:
        report.append("No board matched.")
    if chosen.picks and done.last_scanned is not None:
        report.append(f"The last number scanned was {done.last_scanned}.")
    if report:
        shared.say(" ".join(report))
