"""`tripeaks stats`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.errors import Interrupted
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.wording import counted

if TYPE_CHECKING:
    from tripeaks_cli.analysis.stats import Stats

_BAR_WIDTH = 22


@click.command("stats", cls=shared.Subcommand)
@shared.boards_argument()
@shared.output_option("Also write the figures to a .csv or .parquet file.")
@shared.plot_option("the figures")
@click.option(
    "--checkpoint",
    metavar="FILE",
    help="Save the counts in this file as the run goes on, and resume from it if it exists.",
)
@click.option(
    "--rate-only",
    is_flag=True,
    help="Count only the unsolvable deals. This is quicker, because the fewest draws are not "
    "worked out.",
)
@shared.force_flag
@shared.json_flag
@shared.board_flags
@shared.worker_flags(cluster=True)
def command(
    boards: tuple[str, ...], as_json: bool, options: BoardOptions, workers: Workers, **settings: Any
) -> None:
    """Count the unsolvable deals, and the draws needed to win the rest.

    An unsolvable deal is normally shuffled again, so that every numbered board can be won. This
    command counts each number's first shuffle instead, with or without --raw. Ctrl-C prints the
    figures so far.

    \b
    Examples:
      tripeaks stats 1-5000 --game golf
      tripeaks stats golf.parquet --plot golf.png
      tripeaks stats 1-95,000,000 --game golf --checkpoint golf.json
    """
    from dataclasses import replace

    from tripeaks_cli.jobs.stats import stats

    show = _print_json if as_json else _print_text
    source = shared.open_source(boards, replace(options, raw=None))
    shared.suggest_range(boards, source)
    shared.show_reading(source)
    try:
        figures = stats(source, workers, **settings)
    except Interrupted as interrupted:
        show(*interrupted.args)
        if checkpoint := settings["checkpoint"]:
            shared.say(f"The counts are in {checkpoint}: run the same command to resume.")
        raise
    show(figures)
    shared.say_what_was_written(settings, len(figures.to_rows()))


def _print_json(figures: Stats) -> None:
    shared.print_json(figures.to_json())


def _print_text(figures: Stats) -> None:
    if figures.partial:
        print(
            "The run was interrupted, so these figures cover only "
            f"{counted(figures.tally.boards, 'board')}."
        )
    print(figures.subject, figures.headline, sep="\n")
    histogram = figures.min_draws
    if figures.has_draws and histogram:
        print(f"\nFewest draws   Solvable within that many   {figures.unit.capitalize():>13}s")
        shares = figures.solvable_by_stock
        for draws in range(min(histogram), max(histogram) + 1):
            count = histogram.get(draws, 0)
            row = f"{draws:>12}   {shares[draws]:>25.2%}   {count:>14,} {_bar(count, histogram)}"
            print(row.rstrip())
    if figures.unsolvable and (left := figures.min_left):
        print(f"\nFewest cards left{'Share':>23}   {figures.unit.capitalize():>13}s")
        for cards, count in left.items():
            share = count / figures.tally.boards
            print(f"{cards:>17}   {share:>20.2%}   {count:>14,} {_bar(count, left)}".rstrip())
    if figures.with_stored:
        _print_stored(figures)


def _print_stored(figures: Stats) -> None:
    """Describe the boards that a catalogue stores, which may differ from the first shuffles."""
    tally, solvable = figures.tally, figures.tally.stored.total()
    text = f"\nAs stored: {solvable:,} of {counted(tally.boards, 'board')} solvable"
    if solvable and figures.has_draws:
        mean = sum(draws * count for draws, count in tally.stored.items()) / solvable
        text += f", in {mean:.1f} draws on average"
    if tally.undecided_stored:
        text += f", and {tally.undecided_stored:,} undecided"
    print(f"{text}.")
    for grade, count in figures.grades.items():
        share, bar = count / tally.boards, _bar(count, figures.grades)
        print(f"{grade:>12}   {share:>7.2%}   {count:>14,} {bar}".rstrip())


def _bar(count: int, counts: dict[Any, int]) -> str:
    return "#" * round(_BAR_WIDTH * count / max(1, *counts.values()))
