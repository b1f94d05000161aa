"""`tripeaks advise`."""

from __future__ import annotations

import sys
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.options import DEFAULT_EFFORT

if TYPE_CHECKING:
    from tripeaks_cli.boards.source import Source
    from tripeaks_cli.game.observation import Observation


@click.command("advise", cls=shared.Subcommand)
@shared.boards_argument(required=False)
@click.option(
    "--blind",
    is_flag=True,
    help="Hide the face-down cards and the stock, which you would not see during play.",
)
@click.option(
    "--exact",
    is_flag=True,
    help="Give exact chances or none. A whole deal of Golf takes ten seconds and several GB.",
)
@click.option(
    "--follow",
    is_flag=True,
    help="Follow a game that you are playing in another program: suggest each move, and ask for "
    "the cards that turn up. Without BOARDS, ask for the opening cards too.",
)
@shared.seed_option("estimates")
@shared.one_board_flags()
@shared.after_option
@shared.json_flag
@shared.board_flags
@shared.worker_flags()
def command(
    boards: tuple[str, ...],
    number: int | None,
    level: str | None,
    blind: bool,
    exact: bool,
    follow: bool,
    seed: int,
    after: str,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
) -> None:
    """List the legal moves, each with its chance of a win.

    When you type a position, write ?? for a card that you have not seen, and -- for a card that is
    gone. The chances are exact if few cards are unknown, and are estimates otherwise.

    \b
    Examples:
      tripeaks advise stuck.txt
      tripeaks advise 42 --blind --after "5S 4S d"
      tripeaks advise 7 --game golf --blind --exact
      tripeaks advise --follow
    """
    if follow and (as_json or exact):
        raise click.UsageError(f"give --follow or {'--json' if as_json else '--exact'}, not both")
    if follow and ("-" in boards or not sys.stdin):
        raise TripeaksError(
            "standard input cannot supply BOARDS, because --follow reads your answers from it: "
            "give the board in a file or on the command line"
        )
    if follow and not boards and (after or (number, level) != (None, None)):
        raise click.UsageError(f"{'--after' if after else '--board or --level'} needs BOARDS")
    source = shared.open_positions(boards, options, number, level) if boards else None
    if follow:
        _follow(source, options, workers, after, blind, seed)
        return
    if source is None:
        raise click.UsageError("give BOARDS, or --follow to be asked for the cards")
    from tripeaks_cli.jobs.advise import advise
    from tripeaks_cli.render.advice import advice_text

    # Show no progress bar if the answers go to a terminal. They show the progress themselves, and
    # would be printed in the middle of the bar.
    workers = replace(workers, progress=not sys.stdout.isatty())
    answers = advise(source, workers, after, blind=blind, seed=seed, exact=exact)
    first = list(islice(answers, 2))
    is_one_typed_board = len(first) == 1 and source.is_typed
    read = _as_read(first[0].start.known, blind, source) if is_one_typed_board else ""
    if read and as_json:
        shared.say(read)
    for count, answer in enumerate(chain(first, answers)):
        if as_json:
            shared.print_json(answer.to_json())
        else:
            shared.print_section(advice_text(answer, read), count)


def _as_read(known: Observation, blind: bool, source: Source) -> str:
    """Return the line that lets the user check how a typed board was read."""
    from tripeaks_cli.render.board import as_read

    return as_read((known.blind() if blind else known).position, source)


def _follow(
    source: Source | None,
    options: BoardOptions,
    workers: Workers,
    after: str,
    blind: bool,
    seed: int,
) -> None:
    from tripeaks_cli.game.observation import Observation
    from tripeaks_cli.jobs.advise import known_at
    from tripeaks_cli.jobs.starts import board_starts
    from tripeaks_cli.play.follow import follow

    read = ""
    if source is None:
        known = Observation.undealt(options.choice.variant())
        known.variant.require_plain("advise")
    else:
        start, *more = islice(board_starts(source, workers, after), 2)
        if more:
            raise TripeaksError("--follow takes one board")
        known = known_at(start, blind)
        read = _as_read(start.known, blind, source) if source.is_typed else ""
    print(known.variant)
    if read:
        print(read)
    follow(known, seed, options.effort or DEFAULT_EFFORT, sys.stdin.buffer, sys.stdout)
