"""`tripeaks play`."""

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.options import MARKS
from tripeaks_cli.wording import capitalised


@click.command("play", cls=shared.Subcommand)
@shared.boards_argument(required=False)
@shared.after_option
@shared.one_board_flags("Start with")
@click.option(
    "--daily",
    is_flag=False,
    flag_value="today",
    metavar="[DATE]",
    help="Play the daily board for today, or for a date such as 2027-03-14. With BOARDS, "
    "the board comes from that calendar.",
)
@shared.difficulty_option
@shared.fair_flag
@click.option(
    "--undo/--no-undo",
    default=None,
    help="Allow undo.  [default: on in TriPeaks, off in games like Golf that hide only the stock]",
)
@click.option(
    "--record/--no-record",
    default=None,
    help="Count the games towards your records.  [default: on at a terminal, off with --after]",
)
@click.option(
    "--mark",
    "marks",
    type=click.Choice(MARKS),
    multiple=True,
    hidden=True,  # Only the command that resumes a game uses it, to keep that game's marks.
)
@click.option(
    "--exit-status", is_flag=True, help="Exit with status 1 unless the last game was won."
)
@shared.json_flag
@shared.board_flags
def command(
    boards: tuple[str, ...],
    after: str,
    number: int | None,
    level: str | None,
    daily: str | None,
    difficulty: tuple[str, ...],
    fair: bool,
    undo: bool | None,
    record: bool | None,
    marks: tuple[str, ...],
    exit_status: bool,
    as_json: bool,
    options: BoardOptions,
) -> None:
    """Play at a terminal, or from a script through a pipe.

    At a terminal, press ? for the rules and the keys. Unless you name one board, a random one is
    opened. From a pipe, the command reads these words: a card such as 7H, d (to draw), undo (u),
    hint (h), check (c), restart (r), next (n), go N (g N) and quit (q).

    \b
    Examples:
      tripeaks play
      tripeaks play --daily
      tripeaks play --game golf --fair
      echo "hint d check" | tripeaks play 42 --json
    """
    import sys

    at_terminal = bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty() and not as_json
    if "-" in boards or not sys.stdin:
        raise TripeaksError(
            "play reads its moves from standard input, so give BOARDS as a number, a quoted deal "
            "or a file"
        )
    if not (boards or at_terminal) and daily is None:
        raise TripeaksError(
            "play needs BOARDS when its input or output is not a terminal, or with --json. For "
            "example, run `tripeaks play 42`"
        )

    from contextlib import closing
    from functools import partial

    from tripeaks_cli.game.position import Status
    from tripeaks_cli.jobs.selection import Filter
    from tripeaks_cli.play.game import Game
    from tripeaks_cli.play.pipe import play_piped
    from tripeaks_cli.play.playlist import playlist, starting_with
    from tripeaks_cli.play.resume import resume_command
    from tripeaks_cli.play.session import Session
    from tripeaks_cli.play.start import start_of
    from tripeaks_cli.play.terminal import play_at_terminal

    chosen = Filter(difficulty=difficulty, fair=fair)
    boards, source, number, at_random, introduce = start_of(
        boards,
        options,
        number=number,
        level=level,
        daily=daily,
        chosen=chosen,
        at_terminal=at_terminal,
    )
    if at_random and after:
        raise TripeaksError(
            "the moves in --after are for one board: give that board's number, or choose it with "
            "--board"
        )
    queue = playlist(source, chosen, at_random=at_random, number=number, level=level)
    with closing(queue):
        board = next(queue, None)
        if board is None:
            raise TripeaksError(
                f"none of these boards {'passes --fair' if fair else 'has that difficulty'}"
            )
        with located("--after"):
            game = Game(board, undo=undo, after=after, marks=marks)
        record = record if at_terminal else bool(record)
        go_to = partial(starting_with, source, chosen)
        session = Session(game, queue, go_to, undo=undo, record=record)
        if at_terminal:
            greeting = f"{capitalised(board.name)} was picked at random." if at_random else ""
            if game.resumed and record is None:
                greeting = "A game begun with --after sets no record, unless you give --record."
            resume = partial(resume_command, boards, options, source)
            play_at_terminal(session, resume, greeting, introduce)
        else:
            play_piped(session, sys.stdin.buffer, sys.stdout, as_json=as_json)  # type: ignore[arg-type]
    if exit_status and session.game.position.status is not Status.WON:
        raise click.exceptions.Exit(1)
