"""`tripeaks repair`."""

from typing import Any

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.wording import counted, listed


@click.command("repair", cls=shared.Subcommand)
@shared.boards_argument()
@shared.output_option("The .parquet, .csv, .json or .jsonl file to write.", required=True)
@click.option(
    "--from",
    "spares",
    multiple=True,
    metavar="BOARDS",
    help="Take new deals from these boards, in order. You can repeat this flag.  "
    "[default: our boards from 1,000,000,001 on]",
)
@shared.range_option("The numbers that must exist.  [default: from the lowest to the highest]")
@shared.min_draws_option
@shared.difficulty_option
@shared.fair_flag
@shared.force_flag
@shared.json_flag
@shared.board_flags
@shared.worker_flags()
def command(
    boards: tuple[str, ...],
    output: str,
    spares: tuple[str, ...],
    span: str | None,
    force: bool,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
    **conditions: Any,
) -> None:
    """Keep the good deals under their numbers, and replace the others.

    A number gets a new deal if it is missing, or if its deal is not proved solvable, repeats an
    earlier one, or fails a condition such as --difficulty. The column `replaced` gives the reason.

    \b
    Examples:
      tripeaks repair live.csv --game golf -o fixed.csv
      tripeaks repair live.csv --game golf --from spare.csv --range 1-10000 -o fixed.parquet
    """
    from tripeaks_cli.boards.by_number import required_numbers
    from tripeaks_cli.boards.given import Words
    from tripeaks_cli.jobs.repair import open_spares, repair
    from tripeaks_cli.jobs.selection import Filter

    chosen, required = Filter.of(**conditions), required_numbers(span)
    source = shared.open_source(boards, options)
    shared.suggest_range(boards, source)
    shared.show_reading(source)
    candidates = open_spares(Words.expanded(spares), source, options)
    done = repair(
        source, output, workers, chosen, spares=candidates, required=required, force=force
    )
    if as_json:
        shared.print_json(done.to_json())
        return
    reasons = [f"{count:,} {reason}" for reason, count in done.replaced.items() if count]
    print(f"Wrote {counted(done.boards, 'board')} of {source.origins.games} to {output}.")
    print(f"Kept {done.kept:,}, and replaced {listed(reasons) if reasons else 'none'}.")
