"""The arguments and flags that several commands take."""

import functools
import json
import re
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from tripeaks_cli.game.board_options import ORDERS, BoardOptions
from tripeaks_cli.game.scoring import SCORINGS
from tripeaks_cli.jobs.runner import Workers
from tripeaks_cli.options import DEFAULT_EFFORT, GRADES, MAX_PLAYS, PROGRAM_NAMES, STRATEGIES
from tripeaks_cli.wording import counted, fitted

if TYPE_CHECKING:
    from tripeaks_cli.boards.source import Source

Command = Callable[..., Any]
_MOST_READINGS = 3


class _GroupedInt(click.types.IntParamType):
    """An integer that may have commas between its thousands, such as 6,000,000."""

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        grouped = re.fullmatch(r"\d{1,3}(,\d{3})+", str(value))
        return super().convert(value.replace(",", "") if grouped else value, param, ctx)


# In the help, these shared flags come after a command's own, and the rarest come last.
_HELP_SECTIONS = {
    "The game": ("game", "stock", "wrap", "queens_on_kings", "scoring"),
    "Dealing and solving": ("raw", "numbering", "effort", "jobs", "scheduler"),
    "Reading boards from text": ("numbers", *ORDERS, "encoding"),
}


class Subcommand(click.Command):
    """A command that warns of repeated flags, and whose help lists its flags in sections."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:  # That mode serves shell completion, which must be silent.
            _, _, given = self.make_parser(ctx).parse_args(list(args))
            for parameter, count in Counter(given).items():
                if count > 1 and _keeps_only_last_value(parameter):
                    name = "/".join([parameter.opts[0], *parameter.secondary_opts])
                    say(f"The flag {name} was given {count} times, and only the last one counts.")
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        flags = (param for param in self.get_params(ctx) if isinstance(param, click.Option))
        options = {flag.name: _help_record(flag, ctx) for flag in flags}
        shared = {
            title: [options.pop(name, None) for name in names]
            for title, names in _HELP_SECTIONS.items()
        }
        for title, records in {"Options": list(options.values()), **shared}.items():
            if any(records):
                with formatter.section(title):
                    formatter.write_dl(list(filter(None, records)))


def _help_record(flag: click.Option, ctx: click.Context) -> tuple[str, str] | None:
    """Return a flag's name and help, without the range that click adds, such as [x>=1]."""
    record = flag.get_help_record(ctx)
    if record is None:
        return None
    name, text = record
    return name, re.sub(r"\s*\[(\d+<=)?x[<>]=\d+\]$", "", text)


def _keeps_only_last_value(parameter: click.Parameter) -> bool:
    if not isinstance(parameter, click.Option) or parameter.multiple:
        return False
    return not parameter.is_flag or bool(parameter.secondary_opts)


def boards_argument(*, required: bool = True) -> Callable[[Command], Command]:
    """Add the BOARDS argument, which the command receives as a tuple for `open_source`."""
    metavar = "BOARDS..." if required else "[BOARDS]..."
    return click.argument("boards", nargs=-1, required=required, metavar=metavar)


json_flag = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
force_flag = click.option("--force", is_flag=True, help="Replace the output file if it exists.")
after_option = click.option(
    "--after", default="", metavar="MOVES", help='Make these moves first, such as "7H 8S d".'
)


def output_option(help: str, **more: Any) -> Callable[[Command], Command]:
    return click.option("--output", "-o", metavar="FILE", help=help, **more)


def plot_option(what: str) -> Callable[[Command], Command]:
    return click.option("--plot", metavar="FILE", help=f"Also draw {what} as PNG, SVG or PDF.")


def range_option(help: str) -> Callable[[Command], Command]:
    return click.option("--range", "span", metavar="A-B", help=help)


def seed_option(whom: str) -> Callable[[Command], Command]:
    words = f"The random seed for {whom}.  [default: 0]"
    return click.option("--seed", default=0, metavar="S", help=words)


plays_option = click.option(
    "--plays",
    type=click.IntRange(1, MAX_PLAYS),
    default=1,
    metavar="N",
    help="The number of times that a player plays each board.  [default: 1]",
)


def one_board_flags(verb: str = "Use only") -> Callable[[Command], Command]:
    """Add `--board` and `--level`, which the command receives as `number` and `level`."""
    board = click.option(
        "--board", "number", type=int, metavar="N", help=f"{verb} board N of BOARDS."
    )
    level = click.option(
        "--level", metavar="NAME", help=f"{verb} the level of this name in a level pack."
    )
    return lambda command: board(level(command))


player_option = functools.partial(
    click.option,
    "--player",
    type=click.Choice(list(STRATEGIES), case_sensitive=False),
    metavar="NAME",
)
min_draws_option = click.option(
    "--min-draws", metavar="A-B", help="Keep only boards whose fewest draws are from A to B."
)
among_option = click.option(
    "--boards",
    "among",
    multiple=True,
    metavar="BOARDS",
    help="The catalogue or level pack in which to look up numbers and levels.  "
    "[default: the usual numbered boards]",
)
game_from_option = click.option(
    "--game-from",
    metavar="COLUMN",
    help="The column that names each row's game. Only built-in games can be named.",
)
fair_flag = click.option(
    "--fair",
    is_flag=True,
    help="Keep only boards that a strong program wins at least half the time without peeking.",
)
difficulty_option = click.option(
    "--difficulty",
    type=click.Choice(GRADES, case_sensitive=False),
    multiple=True,
    help="Keep only boards of this grade. Repeat the flag to keep several grades.",
)
_GAME_FLAG = click.option(
    "--game",
    metavar="GAME",
    help="The name of a built-in game (see `tripeaks games`), or the path of a game file.  "
    "[default: tripeaks]",
)
_RULE_FLAGS = (
    click.option(
        "--wrap/--no-wrap",
        default=None,
        help="Let an Ace go on a King, and a King on an Ace.  [default: set by the game]",
    ),
    click.option(
        "--queens-on-kings/--no-queens-on-kings",
        default=None,
        help="Let a Queen go on a King. You can turn this off only if wrap is off too.  "
        "[default: on]",
    ),
    click.option(
        "--stock",
        type=int,
        metavar="N",
        help="The number of cards in the stock.  [default: set by the game]",
    ),
    click.option(
        "--scoring",
        type=click.Choice(list(SCORINGS), case_sensitive=False),
        help="The scoring system.  [default: set by the game]",
    ),
)
_EFFORT_FLAG = click.option(
    "--effort",
    type=_GroupedInt(),
    metavar="N",
    help="The most states that the solver may store for one deal of a large game. If it needs "
    f"more, the deal is left undecided.  [default: {DEFAULT_EFFORT:,}]",
)
_ENCODING_FLAG = click.option(
    "--encoding",
    metavar="NAME",
    help="The encoding of the input files.  [default: UTF-8, UTF-16 or Windows-1252, as detected]",
)
_NUMBERING_FLAG = click.option(
    "--numbering",
    type=click.Choice(["native", *map(str, PROGRAM_NAMES)], case_sensitive=False),
    metavar="NAME",
    help="Use the board numbers of tripeaks (native), or the deal numbers of another program: "
    f"{', '.join(PROGRAM_NAMES)}.  [default: native]",
)
_DEAL_FLAGS = (
    _NUMBERING_FLAG,
    click.option(
        "--raw", is_flag=True, help="Use each number's first shuffle, even if it is unsolvable."
    ),
    _EFFORT_FLAG,
    click.option(
        "--numbers",
        is_flag=True,
        help="Read text input as our board numbers, one on each line. Our shuffle deals them and "
        "makes them solvable, so this proves nothing about another program's seeds.",
    ),
)
_ORDER_FLAGS = (
    click.option(
        "--stock-reversed",
        is_flag=True,
        help="Read the stock with its next card last, instead of first.",
    ),
    click.option(
        "--open-row-first",
        is_flag=True,
        help="Read the tableau, or each pile, with its open cards first.",
    ),
    click.option(
        "--by-columns",
        is_flag=True,
        help="Read a deal line as one whole pile after another, each ending with its open card.",
    ),
)


def _as_options(*flags: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Return a decorator that adds these flags, and passes them as one `BoardOptions`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**given: Any) -> Any:
            chosen = {f.name: given.pop(f.name) for f in fields(BoardOptions) if f.name in given}
            # click gives False if --raw is absent, but BoardOptions expects None.
            chosen["raw"] = chosen.get("raw") or None
            return command(options=BoardOptions(**chosen), **given)

        for flag in reversed(flags):
            flag(wrapper)
        return wrapper

    return decorate


board_flags = _as_options(_GAME_FLAG, *_RULE_FLAGS, *_DEAL_FLAGS, *_ORDER_FLAGS, _ENCODING_FLAG)
making_flags = _as_options(_GAME_FLAG, *_RULE_FLAGS, _EFFORT_FLAG, _ENCODING_FLAG)
comparing_flags = _as_options(_NUMBERING_FLAG, _EFFORT_FLAG, *_ORDER_FLAGS, _ENCODING_FLAG)
rule_flags = _as_options(*_RULE_FLAGS, _ENCODING_FLAG)


def worker_flags(*, cluster: bool = False) -> Callable[[Command], Command]:
    """Add `--jobs`, and `--scheduler` if `cluster` is set. The command receives `workers`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(jobs: int | None, scheduler: str | None = None, **given: Any) -> Any:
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
            help="The number of threads. It never changes a result.  [default: one for each core]",
        )(wrapper)

    return decorate


def open_source(
    boards: tuple[str, ...], options: BoardOptions, *, positions: bool = False
) -> "Source":
    from tripeaks_cli.boards.given import Words
    from tripeaks_cli.boards.open import open_boards

    return open_boards(Words.expanded(boards), options, positions=positions)


def open_positions(
    boards: tuple[str, ...], options: BoardOptions, number: int | None, level: str | None
) -> "Source":
    """Open BOARDS, which may hold positions, and apply `--board` and `--level`."""
    from tripeaks_cli.boards.source import picked

    return picked(open_source(boards, options, positions=True), number, level)


def show_reading(source: "Source") -> None:
    """Show how the first deal was read, for each file of deals that does not state its game."""
    from tripeaks_cli.game.observation import Observation
    from tripeaks_cli.render.board import as_read

    for part in [part for part in source.parts if part.stored.first_deal][:_MOST_READINGS]:
        variant = part.origin.variant
        opening = Observation(variant, variant.deal(part.stored.first_deal)).position
        say(f"Check the first board of {part.name}. {as_read(opening, part)}")


def suggest_range(boards: tuple[str, ...], source: "Source") -> None:
    """Add a note if BOARDS is one number, which people often mean as a count of boards."""
    if not (source.numbers and source.total == 1 and re.fullmatch(r"[\d,_]+", boards[0])):
        return
    number = source.numbers.at(0)
    if number > 1:
        say(
            f"{number} means only board {number}. For the first {number:,} boards, give 1-{number}."
        )


def print_json(value: Any) -> None:
    print(json.dumps(value))


def print_section(text: str, index: int) -> None:
    """Print the text for one of several boards, with an empty line before all but the first."""
    print(f"\n{text}" if index else text)


def say(message: str) -> None:
    """Print a message on standard error."""
    print(fitted(message, sys.stderr), file=sys.stderr)


def say_what_was_written(settings: dict[str, Any], rows: int) -> None:
    """Name the files of --output, --plot and --log, if they were given."""
    if settings["output"] is not None:
        say(f"Wrote {counted(rows, 'row')} to {settings['output']}.")
    for path in filter(None, map(settings.get, ("plot", "log"))):
        say(f"Wrote {path}.")
