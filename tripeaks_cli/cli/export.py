"""`tripeaks export`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.options import EXPORT_FORMATS, BoardOptions
from tripeaks_cli.wording import counted

if TYPE_CHECKING:
    from tripeaks_cli.jobs.runner import Workers


@click.command("export", cls=shared.Subcommand)
@shared.boards_argument()
@click.option(
    "--output", "-o", metavar="FILE", help="The file to write.  [default: standard output]"
)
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
@click.option(
    "--min-draws", metavar="A-B", help="Keep only boards whose fewest draws are from A to B."
)
@shared.difficulty_option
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
@click.option(
    "--seed", default=0, metavar="S", show_default=True, help="The random seed for --sample."
)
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
    form: str | None,
    columns: str,
    exclude: tuple[str, ...],
    daily: str | None,
    week: str,
    no_rates: bool,
    force: bool,
    options: BoardOptions,
    workers: Workers,
    **filters: Any,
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

    from tripeaks_cli.boards.open import Words, open_excluded
    from tripeaks_cli.jobs.daily import Calendar
    from tripeaks_cli.jobs.export import export
    from tripeaks_cli.jobs.selection import Filter

    chosen = Filter.of(**filters)
    calendar = Calendar.of(daily, week, chosen)
    if output == "-":
        output = None
    workers = replace(workers, progress=output is not None or not sys.stdout.isatty())
    source = shared.open_source(boards, options)
    excluded = open_excluded(Words.expanded(exclude), source, options)
    done = export(
        source,
        output,
        workers,
        chosen,
        form=form,
        columns=columns,
        excluded=excluded,
        calendar=calendar,
        rates=not no_rates,
        force=force,
    )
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
