"""`tripeaks stats`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from tripeaks_cli.analysis.wording import counted, headline, subject, unit
from tripeaks_cli.cli.shared import (
    board_flags,
    force_flag,
    json_flag,
    open_source,
    print_json,
    say,
    worker_flags,
)
from tripeaks_cli.options import BoardOptions

if TYPE_CHECKING:
    from tripeaks_cli.jobs.runner import Workers

_BAR_WIDTH = 22


@click.command("stats")
@click.argument("boards")
@click.option("--plot", metavar="FILE", help="Also draw the figures, as .png or .svg.")
@click.option(
    "--checkpoint", metavar="FILE", help="Save the counts as they come; resume from them."
)
@force_flag
@json_flag
@board_flags
@worker_flags(cluster=True)
def command(
    boards: str,
    plot: str | None,
    checkpoint: str | None,
    force: bool,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
) -> None:
    """Say how many of BOARDS are unsolvable, and how many draws the rest need.

    The figures describe first shuffles, so --raw does not change them. Ctrl-C prints the figures
    so far.

    \b
    Examples:
      tripeaks stats 1-5000 --game golf
      tripeaks stats golf.parquet --plot golf.png
      tripeaks stats 1-95,000,000 --game golf --checkpoint golf.json
    """
    from dataclasses import replace

    from tripeaks_cli.jobs.stats import Interrupted, stats

    show = print_json if as_json else _print_text
    source = open_source(boards, replace(options, raw=None))
    try:
        show(stats(source, workers, checkpoint=checkpoint, plot=plot, force=force))
    except Interrupted as interrupted:
        show(interrupted.figures)
        if checkpoint:
            say(f"The counts are in {checkpoint}: the same command resumes.")
        raise


def _print_text(figures: dict[str, Any]) -> None:
    if figures["partial"]:
        print(f"Partial: interrupted after {counted(figures['boards'], 'board')}.")
    print(subject(figures))
    print(headline(figures))
    if histogram := figures["min_draws"]:
        print(f"\nFewest draws   Solvable with that stock   {unit(figures).capitalize():>13}s")
        for draws in range(min(histogram), max(histogram) + 1):
            count = histogram.get(draws, 0)
            share = figures["solvable_by_stock"][draws]
            print(f"{draws:>12}   {share:>24.2%}   {count:>14,} {_bar(count, histogram)}".rstrip())
    if stored := figures.get("stored"):
        solvable = stored["boards"] - stored["unsolvable"]
        text = f"\nAs stored: {solvable:,} of {counted(stored['boards'], 'board')} solvable"
        if solvable:
            mean = sum(draws * count for draws, count in stored["min_draws"].items()) / solvable
            text += f", in {mean:.1f} draws on average"
        print(f"{text}.")
        for grade, count in stored.get("difficulty", {}).items():
            share, bar = count / stored["boards"], _bar(count, stored["difficulty"])
            print(f"{grade:>12}   {share:>7.2%}   {count:>14,} {bar}".rstrip())


def _bar(count: int, counts: dict[Any, int]) -> str:
    return "#" * round(_BAR_WIDTH * count / max(1, *counts.values()))
