"""The `tripeaks` command group, and the way that errors and messages reach standard error."""

import errno
import io
import logging
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from glob import glob
from itertools import chain
from typing import Any

import click

from tripeaks_cli.cli import (
    advise,
    audit,
    compare,
    export,
    games,
    generate,
    levels,
    play,
    records,
    replay,
    show,
    simulate,
    solve,
    stats,
    verify,
)
from tripeaks_cli.cli.shared import say
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.version import __version__
from tripeaks_cli.wording import fitted

_log = logging.getLogger(__name__)


_COMPLETION_VARIABLE = "_TRIPEAKS_COMPLETE"
# The names of the parameters that the shell completes. It offers file names for both groups, and
# also the built-in games for the second group.
_MAY_BE_PATHS = ("boards", "among", "games", "plan", "exclude", "output", "plot", "checkpoint")
_MAY_BE_GAMES = ("game", "games_to_compare", "name")
_GAME_SUFFIXES = (".toml", ".json")


_COMMAND_SECTIONS = {
    "Build catalogues": (generate, verify, export),
    "Measure solvability and players": (stats, compare, simulate),
    "Play and solve": (play, solve, show, advise, replay, records),
    "Design games and levels": (games, levels, audit),
}


class _Program(click.Group):
    """A group whose help lists its commands in sections, each with its whole summary."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, modules in _COMMAND_SECTIONS.items():
            commands = [module.command for module in modules]
            rows = [(each.name.ljust(width), each.help.splitlines()[0]) for each in commands]
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group(
    cls=_Program,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="tripeaks", message="%(prog)s %(version)s")
def program() -> None:
    """Deal, solve, catalogue and play TriPeaks and Golf solitaire.

    Most commands take BOARDS. That can be a board number (42), a range (1-5000), a deal in quotes,
    a catalogue, a text file of deals, or - for standard input. You can give several.

    \b
    Examples:
      tripeaks generate 1-100000 -o boards.parquet
      tripeaks stats 1-5000 --game golf
      tripeaks solve 42
      tripeaks play
    """


for _module in chain(*_COMMAND_SECTIONS.values()):
    program.add_command(_module.command)


class _Messages(logging.Handler):
    """Prints the package's notes and warnings on standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        # If tqdm has been imported, a progress bar may be showing. Printing through tqdm keeps the
        # message from being mixed up with the bar.
        write = sys.modules["tqdm"].tqdm.write if "tqdm" in sys.modules else print
        write(fitted(record.getMessage(), sys.stderr), file=sys.stderr)


_MESSAGES = _Messages()


class _GameOrPath(click.Path):
    """A parameter type whose shell completion offers built-in games and file names."""

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> Any:
        from click.shell_completion import CompletionItem

        from tripeaks_cli.game.gamefile import BUILT_IN, OPEN_TRIPEAKS

        # A shell offers either its own file names or our list, but not both. So if a built-in game
        # matches, our list must include the matching game files too.
        names = [name for name in (*BUILT_IN, OPEN_TRIPEAKS) if name.startswith(incomplete.lower())]
        if not names:
            return super().shell_complete(ctx, param, incomplete)
        files = [path for path in sorted(glob(f"{incomplete}*")) if path.endswith(_GAME_SUFFIXES)]
        return [CompletionItem(word) for word in names + files]


def _complete(instruction: str) -> int:
    """Answer a shell's request for completions, or for the script that makes such requests."""
    from click.shell_completion import shell_complete

    for command in program.commands.values():
        for parameter in command.params:
            if parameter.name in _MAY_BE_PATHS:
                parameter.type = click.Path(readable=False)
            elif parameter.name in _MAY_BE_GAMES:
                parameter.type = _GameOrPath(readable=False)
    with suppress(KeyError):  # The request may lack the variables that a shell would set.
        if shell_complete(program, {}, "tripeaks", _COMPLETION_VARIABLE, instruction) == 0:
            return 0
    raise TripeaksError(f"{_COMPLETION_VARIABLE} must be bash_source, zsh_source or fish_source")


def run(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit status. Ctrl-C and a closed pipe raise exceptions."""
    logger = logging.getLogger("tripeaks_cli")
    logger.addHandler(_MESSAGES)
    logger.setLevel(logging.INFO)
    # Silence the traceback that Dask logs if it loses its scheduler. We report that in one line.
    logging.getLogger("distributed.client").disabled = True
    if sys.stdout is None:
        print("Error: standard output is closed", file=sys.stderr)
        return 2
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    if sys.platform == "win32":
        import colorama

        colorama.just_fix_windows_console()  # This turns on colour and cursor codes.
    try:
        try:
            if instruction := os.environ.get(_COMPLETION_VARIABLE):
                return _complete(instruction)
            words = with_cards_as_one_word(program, arguments)
            # `program.main()` would turn both Ctrl-C and a closed pipe into status 1.
            with program.make_context("tripeaks", words) as context:
                program.invoke(context)
        finally:
            sys.stdout.flush()
    except click.exceptions.Exit as leaving:
        return leaving.exit_code
    except click.ClickException as error:
        error.show(sys.stderr)
        return 2
    except TripeaksError as error:
        say(f"Error: {error}")
        return 2
    except OSError as error:
        # Code that uses a file reports its own errors, so this one comes from standard output.
        # Windows reports a closed pipe as EINVAL.
        if error.errno == errno.EPIPE or (sys.platform == "win32" and error.errno == errno.EINVAL):
            raise BrokenPipeError from None
        place = error.filename or "the output"
        print(f"Error: cannot write {place}: {error.strerror or error}", file=sys.stderr)
        return 2
    return 0


# --- Arguments that click would misread: cards without quotes, and several files after --exclude


# A position whose first card is gone begins with "--", but it is not a flag.
_POSITION = re.compile(r"--(?:[\s,;|]|--)")
_FLAG = re.compile(r"--?[a-z]")
_NUMBERS = re.compile(r"\d[\d,_-]*")


def with_cards_as_one_word(program: click.Group, arguments: Sequence[str]) -> list[str]:
    """Return the arguments, after joining the cards of an unquoted board into one argument."""
    words = list(arguments)
    command = program.commands.get(words[0]) if words else None
    if command and any(parameter.name == "boards" for parameter in command.params):
        places = _bare_words(command, words)
        if _are_one_board([words[place] for place in places]):
            words[places[0]] = " ".join(words[place] for place in places)
            for place in reversed(places[1:]):
                del words[place]
        elif len(places) > 1:
            _check_excluded(words, places)
    # A space in front keeps click from reading a position as a flag.
    return [f" {word}" if _POSITION.match(word) else word for word in words]


def _bare_words(command: click.Command, words: list[str]) -> list[int]:
    """Return the indices of the words that are neither flags nor their values."""
    options = [option for option in command.params if isinstance(option, click.Option)]
    take_values = {flag for option in options if not option.is_flag for flag in option.opts}
    return [
        place
        for place in range(1, len(words))
        if words[place - 1] not in take_values and not _FLAG.match(words[place])
    ]


def _are_one_board(words: list[str]) -> bool:
    """Return whether these arguments are the cards of one board, rather than several BOARDS."""
    # A leading -- may just mark the end of the flags. Bare numbers are always board numbers.
    others = words[1:] if words[:1] == ["--"] else words
    doubtful = [w for w in others if not (_NUMBERS.fullmatch(w) or w == "-" or os.path.exists(w))]
    if not doubtful or len(others) < 2:
        return False
    from tripeaks_cli.typed.lex import is_a_card, looks_like_cards

    return any(map(is_a_card, doubtful)) and looks_like_cards(" ".join(words))


def _check_excluded(words: list[str], places: list[int]) -> None:
    """Refuse, or warn of, several files after one `--exclude`.

    The shell expands `--exclude old/*.csv` to several words. Only the first file would be excluded,
    and the others would be exported.
    """
    for place in places:
        if place > 2 and words[place - 2] == "--exclude" and words[place] != "--":
            advice = (
                "Each --exclude takes only one file or range, so repeat the flag for each one "
                "that you want to leave out"
            )
            if place != places[0]:
                raise TripeaksError(
                    f"{advice}. To export {words[place]} instead, put it before --exclude"
                )
            _log.warning(
                "%s and the arguments after it are exported, and not excluded. %s.",
                words[place],
                advice,
            )
