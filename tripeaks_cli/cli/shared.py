"""The arguments and flags that several commands take."""

import functools
import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from tripeaks_cli.game.layouts import LAYOUTS
from tripeaks_cli.options import GRADES, BoardOptions

if TYPE_CHECKING:
    from tripeaks_cli.boards.source import Source

Command = Callable[..., Any]

json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
force_flag = click.option("--force", is_flag=True, help="Replace the output if it exists.")
after_option = click.option(
    "--after", default="", metavar="MOVES", help='Start after a line of play, such as "7H 8S d".'
)
difficulty_option = click.option(
    "--difficulty",
    type=click.Choice(GRADES, case_sensitive=False),
    multiple=True,
    help="Only boards of this grade (repeatable). Boards with no grade yet are graded.",
)
_BOARD_FLAGS = (
    click.option(
        "--game",
        type=click.Choice(list(LAYOUTS), case_sensitive=False),
        help="The game.  [default: tripeaks]",
    ),
    click.option(
        "--wrap/--no-wrap",
        default=None,
        help="Whether Ace and King connect.  [default: in TriPeaks only]",
    ),
    click.option(
        "--queens-on-kings/--no-queens-on-kings",
        default=None,
        help="Without wrap, whether a Queen may go on a King.  [default: yes]",
    ),
    click.option(
        "--numbering",
        type=click.Choice(["native", "pysolfc"], case_sensitive=False),
        help="Whose deal a number stands for.  [default: native]",
    ),
    click.option("--raw", is_flag=True, help="Take each number's first shuffle, solvable or not."),
)


def board_flags(command: Command) -> Command:
    """The flags that go with BOARDS, passed on as `options`."""

    @functools.wraps(command)
    def wrapper(**given: Any) -> Any:
        names = ("game", "wrap", "queens_on_kings", "numbering")
        options = BoardOptions(**{n: given.pop(n) for n in names}, raw=given.pop("raw") or None)
        return command(options=options, **given)

    for flag in reversed(_BOARD_FLAGS):
        flag(wrapper)
    return wrapper


def worker_flags(*, cluster: bool = False) -> Callable[[Command], Command]:
    """`--jobs`, and perhaps `--scheduler`, passed on as `workers`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(jobs: int | None, scheduler: str | None = None, **given: Any) -> Any:
            from tripeaks_cli.jobs.runner import Workers

            return command(workers=Workers(jobs, scheduler, progress=True), **given)

        if cluster:
            click.option(
                "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
            )(wrapper)
        return click.option(
            "--jobs",
            "-j",
            type=click.IntRange(min=1),
            metavar="N",
            help="The most threads to use. Results never depend on it.  [default: all cores]",
        )(wrapper)

    return decorate


def open_source(boards: str, options: BoardOptions) -> "Source":
    from tripeaks_cli.boards.opening import open_boards

    return open_boards(boards, options)


def print_json(value: Any) -> None:
    print(json.dumps(value))


def say(message: str) -> None:
    print(message, file=sys.stderr)
