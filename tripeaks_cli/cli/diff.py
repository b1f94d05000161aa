"""`tripeaks diff`."""

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers


@click.command("diff", cls=shared.Subcommand)
@click.argument("old")
@click.argument("new")
@shared.json_flag
@shared.board_flags
@shared.worker_flags()
def command(old: str, new: str, as_json: bool, options: BoardOptions, workers: Workers) -> None:
    """List the boards that were added, removed or changed.

    OLD and NEW are each a file of boards or a range, and are compared by board number. The exit
    status is 1 if their boards or their rules differ.

    \b
    Examples:
      tripeaks diff live.csv fixed.csv --game golf
      tripeaks diff last-year.parquet this-year.parquet --json
    """
    from tripeaks_cli.jobs.diff import CHANGES, diff

    if old == new == "-":
        raise click.UsageError("only one of OLD and NEW can be standard input")
    before, after = (shared.open_source((boards,), options) for boards in (old, new))
    found = diff(before, after, workers)
    if as_json:
        for line in found.to_json():
            shared.print_json(line)
    else:
        for number, change in found.boards():
            print(f"Board {number}: {change}")
        if found.rules_differ:
            print(f"The rules changed from {before.origins.games} to {after.origins.games}.")
        counts = [f"{(found.changes == i).sum():,} {change}" for i, change in enumerate(CHANGES)]
        print(f"Boards: {', '.join(counts)}, {found.unchanged:,} unchanged.")
    if found:
        raise click.exceptions.Exit(1)
