"""`tripeaks advise`."""

from __future__ import annotations

import sys
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import DEFAULT_EFFORT, BoardOptions

if TYPE_CHECKING:
    from tripeaks_cli.boards.source import Source
    from tripeaks_cli.game.observation import Observation
    from tripeaks_cli.jobs.runner import Workers


@click.command("advise", cls=shared.Subcommand)
@shared.boards_argument(required=False)
@click.option("--blind", is_flag=True, help="First hide the cards that a player could not see.")
@click.option(
    "--follow",
    is_flag=True,
    help="Go along with a game in another window: name moves, and ask for the cards that turn up. "
    "Without BOARDS it asks for the first cards too.",
)
@click.option("--seed", default=0, metavar="S", show_default=True, help="Seeds an estimate.")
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
    follow: bool,
    seed: int,
    after: str,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
) -> None:
    """Give each legal move in BOARDS its chance of a win, best first.

    In a typed position, ?? is a card not seen, and -- one that is gone. The chances are exact
    where few cards are unknown, and estimates elsewhere.

    \b
    Examples:
      tripeaks advise stuck.txt
      tripeaks advise 42 --blind --after "5S 4S d"
      tripeaks advise --follow
    """
    if follow and as_json:
        raise click.UsageError("give --follow or --json, not both")
    if follow and ("-" in boards or not sys.stdin):
        raise TripeaksError("--follow reads cards from standard input: give BOARDS another way")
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

    # Answers on the terminal show the progress themselves, and would tear a bar.
    workers = replace(workers, progress=not sys.stdout.isatty())
    answers = advise(source, workers, after, blind=blind, seed=seed)
    first = list(islice(answers, 2))
    read = _as_read(first[0].start.known, blind) if len(first) == 1 and source.is_typed else ""
    if read and as_json:
        shared.say(read)
    for count, answer in enumerate(chain(first, answers)):
        if as_json:
            shared.print_json(answer.to_json())
        else:
            print("\n" * bool(count) + advice_text(answer, read))


def _as_read(known: Observation, blind: bool) -> str:
    from tripeaks_cli.render.board import as_read

    return as_read((known.blind() if blind else known).position)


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
        read = _as_read(start.known, blind) if source.is_typed else ""
    print(*filter(None, [str(known.variant), read]), sep="\n")
    follow(known, seed, options.effort or DEFAULT_EFFORT, sys.stdin.buffer, sys.stdout)
