"""The command group, and how errors and messages reach standard error."""

import errno
import io
import logging
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from glob import glob
from typing import Any

import click

from tripeaks_cli.cli import (
    advise,
    audit,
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
# The names of the parameters for which the shell should offer files, and built-in games as well.
_MAY_BE_PATHS = ("boards", "among", "games", "plan", "exclude", "output", "plot", "checkpoint")
_MAY_BE_GAMES = ("game", "name")
_GAME_SUFFIXES = (".toml", ".json")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="tripeaks", message="%(prog)s %(version)s")
def program() -> None:
    """Deal, solve, catalogue and play TriPeaks and Golf solitaire boards.

    BOARDS is a number (42), a range (1-5000), a quoted deal, a catalogue, a text file of deals, or
    - for standard input. Give several with spaces between.

    \b
    Examples:
      tripeaks play
      tripeaks solve 42
      tripeaks stats 1-5000 --game golf
      tripeaks generate 1-100000 -o boards.parquet
    """


_BOARD_COMMANDS = (generate, verify, stats, show, solve, advise, export, simulate)
for _module in (*_BOARD_COMMANDS, play, replay, records, games, levels, audit):
    program.add_command(_module.command)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # tqdm is loaded only if there may be a bar to write around.
        write = sys.modules["tqdm"].tqdm.write if "tqdm" in sys.modules else print
        write(fitted(record.getMessage(), sys.stderr), file=sys.stderr)


_MESSAGES = _Messages()


class _GameOrPath(click.Path):
    """The type that completes a game: a built-in name, or else a file."""

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> Any:
        from click.shell_completion import CompletionItem

        from tripeaks_cli.game.gamefile import BUILT_IN

        # A shell cannot mix its own file names with our words, so we list matching files too.
        names = [name for name in BUILT_IN if name.startswith(incomplete.lower())]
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
    with suppress(KeyError):  # a request without the shell's own variables
        if shell_complete(program, {}, "tripeaks", _COMPLETION_VARIABLE, instruction) == 0:
            return 0
    raise TripeaksError(f"{_COMPLETION_VARIABLE} must be bash_source, zsh_source or fish_source")


def run(arguments: Sequence[str]) -> int:
    """Run a command line and return its status. Ctrl-C and a closed pipe are raised."""
    logger = logging.getLogger("tripeaks_cli")
    logger.addHandler(_MESSAGES)
    logger.setLevel(logging.INFO)
    # Dask logs a traceback for a lost scheduler, which we report in one line.
    logging.getLogger("distributed.client").disabled = True
    if sys.stdout is None:
        print("Error: standard output is closed", file=sys.stderr)
        return 2
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    if sys.platform == "win32":
        import colorama

        colorama.just_fix_windows_console()  # turns on colour and cursor codes
    try:
        try:
            if instruction := os.environ.get(_COMPLETION_VARIABLE):
                return _complete(instruction)
            words = with_cards_as_one_word(program, arguments)
            # Not program.main(), which turns both of those into status 1.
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
        # Files report their own errors, so this is standard output. Windows says EINVAL for a pipe.
        if error.errno == errno.EPIPE or (sys.platform == "win32" and error.errno == errno.EINVAL):
            raise BrokenPipeError from None
        place = error.filename or "the output"
        print(f"Error: cannot write {place}: {error.strerror or error}", file=sys.stderr)
        return 2
    return 0


# --- Words that the parser would misread: cards without quotes, and a list for --exclude


_POSITION = re.compile(r"--(?:[\s,;|]|--)")  # begins with a card that is gone, and is no flag
_FLAG = re.compile(r"--?[a-z]")
_NUMBERS = re.compile(r"\d[\d,_-]*")


def with_cards_as_one_word(program: click.Group, arguments: Sequence[str]) -> list[str]:
    words = list(arguments)
    command = program.commands.get(words[0]) if words else None
    if command and any(parameter.name == "boards" for parameter in command.params):
        places = _bare_words(command, words)
        if _are_one_board([words[place] for place in places]):
            words[places[0]] = " ".join(words[place] for place in places)
            for place in reversed(places[1:]):
                del words[place]
        elif places[1:]:
            _check_excluded(words, places)
    return [f" {word}" if _POSITION.match(word) else word for word in words]


def _bare_words(command: click.Command, words: list[str]) -> list[int]:
    """The places of the words that are neither flags nor their values."""
    options = [option for option in command.params if isinstance(option, click.Option)]
    take_values = {flag for option in options if not option.is_flag for flag in option.opts}
    return [
        place
        for place in range(1, len(words))
        if words[place - 1] not in take_values and not _FLAG.match(words[place])
    ]


def _are_one_board(words: list[str]) -> bool:
    # A first -- may only end the flags, and bare numbers are always board numbers.
    others = words[1:] if words[:1] == ["--"] else words
    doubtful = [w for w in others if not (_NUMBERS.fullmatch(w) or w == "-" or os.path.exists(w))]
    if not (doubtful and others[1:]):
        return False
    from tripeaks_cli.typed.lex import is_a_card, looks_like_cards

    return any(map(is_a_card, doubtful)) and looks_like_cards(" ".join(words))


def _check_excluded(words: list[str], places: list[int]) -> None:
    """`--exclude old/*.csv` would leave out the first file, and export the others."""
    for place in places:
        if place > 2 and words[place - 2] == "--exclude" and words[place] != "--":
            advice = "--exclude takes one BOARDS: repeat it for each"
            if place != places[0]:
                raise TripeaksError(f"{advice}, or put {words[place]} before it to export that")
            _log.warning("Exporting %s and what follows. %s.", words[place], advice)
