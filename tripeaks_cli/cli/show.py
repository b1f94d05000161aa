"""`tripeaks show`."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.runner import Workers

if TYPE_CHECKING:
    from tripeaks_cli.render.board import Shown

_MOST_ON_A_SHEET = 24


@click.command("show", cls=shared.Subcommand)
@shared.boards_argument()
@shared.one_board_flags()
@shared.after_option
@shared.plot_option(f"up to {_MOST_ON_A_SHEET} boards")
@shared.force_flag
@shared.json_flag
@shared.board_flags
@shared.worker_flags()
def command(
    boards: tuple[str, ...],
    number: int | None,
    level: str | None,
    after: str,
    plot: str | None,
    force: bool,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
) -> None:
    """Show boards with every card face up.

    A card that can be taken now is marked like *7H*. An unknown card is shown as ??.

    \b
    Examples:
      tripeaks show 42
      tripeaks show 7 --game golf --after "d d"
      tripeaks show 24 --numbering pysolfc
      tripeaks show 1-6 --game valley --plot valley.png
    """
    import sys

    from tripeaks_cli.jobs.starts import board_starts
    from tripeaks_cli.render.board import Shown
    from tripeaks_cli.render.text import Style

    starts = board_starts(shared.open_positions(boards, options, number, level), workers, after)
    shown: Iterable[Shown] = (Shown(*start) for start in starts)
    if plot is not None:
        shown = _plotted(shown, plot, force)
    style = Style.of(sys.stdout)
    for count, board in enumerate(shown):
        if as_json:
            shared.print_json(board.to_json())
        else:
            shared.print_section("\n".join(board.lines(style)), count)


def _plotted(shown: Iterable[Shown], path: str, force: bool) -> list[Shown]:
    """Draw the boards in a picture file, and return them so that they can be printed too."""
    from tripeaks_cli.analysis.plots import plot_format
    from tripeaks_cli.files import check_target, published

    kind = plot_format(path)
    check_target(path, force=force)
    boards = list(islice(shown, _MOST_ON_A_SHEET + 1))
    if not 1 <= len(boards) <= _MOST_ON_A_SHEET:
        raise TripeaksError(
            f"--plot draws 1 to {_MOST_ON_A_SHEET} boards on a sheet: give a shorter range, "
            "or pick some with `tripeaks export --limit`"
        )

    from tripeaks_cli.render.picture import write_sheet

    with published(path, force=force) as stream:
        write_sheet([(board.heading, board.position) for board in boards], stream, kind)
    shared.say(f"Wrote {path}.")
    return boards
