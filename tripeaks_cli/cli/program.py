"""Run a command line, and send its errors and notes to standard error."""

import errno
import io
import logging
import os
import sys
from collections.abc import Sequence

import click

from tripeaks_cli.cli.completion import COMPLETION_VARIABLE, complete
from tripeaks_cli.cli.group import program
from tripeaks_cli.cli.shared import say
from tripeaks_cli.cli.unquoted import with_cards_as_one_word
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.wording import fitted


class _Messages(logging.Handler):
    """Prints the package's notes and warnings on standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        # If tqdm has been imported, a progress bar may be showing. Printing through tqdm keeps the
        # message from being mixed up with the bar.
        write = sys.modules["tqdm"].tqdm.write if "tqdm" in sys.modules else print
        write(fitted(record.getMessage(), sys.stderr), file=sys.stderr)


_MESSAGES = _Messages()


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
            if instruction := os.environ.get(COMPLETION_VARIABLE):
                return complete(instruction)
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
