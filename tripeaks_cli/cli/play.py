"""`tripeaks play`."""

import click

from tripeaks_cli.cli import shared
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.options import MARKS, BoardOptions, Numbering
from tripeaks_cli.wording import capitalised

# The range from which a random board is picked. Its numbers are short, and so are easy to share.
_ANY_BOARD = "1-999999"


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
      tripeaks play --game golf --difficulty easy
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

    from tripeaks_cli.boards.dates import boards_and_day, daily_date, dates_by_number, number_on
    from tripeaks_cli.game.position import Status
    from tripeaks_cli.play.game import Game
    from tripeaks_cli.play.pipe import play_piped
    from tripeaks_cli.play.playlist import (
        daily_note,
        daily_number,
        onwards,
        playlist,
        starting_with,
    )
    from tripeaks_cli.play.resume import resume_command
    from tripeaks_cli.play.session import Session
    from tripeaks_cli.play.terminal import play_at_terminal

    has_calendar = False
    if daily is not None:
        boards, daily = boards_and_day(boards, daily)
        others: dict[str, object] = {"--board": number, "--level": level, "--raw": options.raw}
        is_foreign = options.numbering not in (None, Numbering.NATIVE)
        others |= {"--difficulty": difficulty, "--numbering": is_foreign}
        given = [name for name, value in others.items() if value]
        if given:
            raise TripeaksError(
                "the daily board is the same solvable board for everyone, so --daily cannot be "
                f"used with {given[0]}"
            )
        day, has_calendar = daily_date(daily), bool(boards)
        # The leading 0 keeps the number from being mistaken for a folder named after the date.
        boards = boards or (f"0{daily_number(day)}",)
    boards = boards or (_ANY_BOARD,)
    # A half-played position has no grade, so positions are refused if --difficulty is given.
    source = shared.open_source(boards, options, positions=not difficulty).rereadable()
    introduce = None if daily is None else daily_note
    if has_calendar:
        number = number_on(source, day)
        introduce = partial(daily_note, calendar=dates_by_number(source))
    at_random = at_terminal and source.total != 1 and (number, level) == (None, None)
    if at_random and after:
        raise TripeaksError(
            "the moves in --after are for one board: give that board's number, or choose it with "
            "--board"
        )
    if at_terminal and source.numbers and source.total == 1 and not difficulty:
        first = source.numbers.at(0)
        source = onwards(source.origin, first)
        number = first if (number, level) == (None, None) else number
    queue = playlist(source, difficulty, at_random=at_random, number=number, level=level)
    with closing(queue):
        board = next(queue, None)
        if board is None:
            raise TripeaksError("none of these boards has that difficulty")
        with located("--after"):
            game = Game(board, undo=undo, after=after, marks=marks)
        record = record if at_terminal else bool(record)
        go_to = partial(starting_with, source, difficulty)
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
