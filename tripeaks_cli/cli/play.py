"""`tripeaks play`."""

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.wording import capitalised

_ANY_BOARD = "1-999999"  # short enough to tell a friend


@click.command("play", cls=shared.Subcommand)
@shared.boards_argument(required=False)
@shared.after_option
@shared.one_board_flags("Start with")
@shared.difficulty_option
@click.option(
    "--undo/--no-undo",
    default=None,
    help="Allow undo.  [default: unless the stock is all that is hidden]",
)
@click.option(
    "--record/--no-record",
    default=None,
    help="Enter games in the records.  [default: at a terminal, without --after]",
)
@shared.json_flag
@shared.board_flags
def command(
    boards: tuple[str, ...],
    after: str,
    number: int | None,
    level: str | None,
    difficulty: tuple[str, ...],
    undo: bool | None,
    record: bool | None,
    as_json: bool,
    options: BoardOptions,
) -> None:
    """Play at a terminal, or from a pipe.

    At a terminal the keys are on screen, and with no board or several, one is picked at random.
    From a pipe, the commands are words: a card, d, undo (u), hint (h), check (c), restart,
    next, quit.

    \b
    Examples:
      tripeaks play
      tripeaks play --game golf --difficulty easy
      echo "hint d check" | tripeaks play 42 --json
    """
    import sys

    at_terminal = bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty() and not as_json
    if "-" in boards or not sys.stdin:
        raise TripeaksError("play reads its moves from standard input: give BOARDS another way")
    if not boards and not at_terminal:
        raise TripeaksError("from a pipe, play needs BOARDS: for instance, tripeaks play 42")

    from contextlib import closing
    from functools import partial

    from tripeaks_cli.boards.numbers import LAST_NUMBER
    from tripeaks_cli.boards.source import NumberedSource
    from tripeaks_cli.play.pipe import play_piped
    from tripeaks_cli.play.resume import resume_command
    from tripeaks_cli.play.session import Session, playlist
    from tripeaks_cli.play.terminal import play_at_terminal

    boards = boards or (_ANY_BOARD,)
    # Only a whole deal has a grade.
    source = shared.open_source(boards, options, positions=not difficulty).rereadable()
    at_random = at_terminal and source.total != 1 and (number, level) == (None, None)
    if at_random and after:
        raise TripeaksError("--after needs one board: give its number, or --board")
    if at_terminal and source.numbers and source.total == 1 and not difficulty:
        onwards = range(source.numbers.at(0), LAST_NUMBER[source.origin.numbering] + 1)
        source = NumberedSource([onwards], source.origin)  # so that there is a next board
        number = onwards.start if (number, level) == (None, None) else number
    queue = playlist(source, difficulty, at_random=at_random, number=number, level=level)
    with closing(queue):
        record = record if at_terminal else bool(record)
        session = Session(queue, undo=undo, after=after, record=record)
        if not at_terminal:
            play_piped(session, sys.stdin.buffer, sys.stdout, as_json=as_json)  # type: ignore[arg-type]
            return
        greeting = f"{capitalised(session.game.board.name)} was picked at random." * at_random
        play_at_terminal(session, partial(resume_command, boards, options, source), greeting)
