"""A player for `simulate --bot`: a program that reads states and prints moves, one on each line."""

import json
import logging
import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, cast

from tripeaks_cli.bots.function import UserPlayer
from tripeaks_cli.errors import IllegalMoveError, TripeaksError, file_errors
from tripeaks_cli.game.notation import parse_move
from tripeaks_cli.game.position import Status
from tripeaks_cli.play.game import Game
from tripeaks_cli.wording import quoted

_LONGEST_ANSWER = 1000  # bytes
_PATIENCE_SECONDS = 5  # how long a bot may be silent without a note, and may take to exit
_POLL_SECONDS = 0.1

_log = logging.getLogger(__name__)


@contextmanager
def running_bot(command: str) -> Iterator["Bot"]:
    """Start a bot. When the block ends, for any reason, stop it and its process group."""
    with _started(command) as process:
        stopped = threading.Event()
        try:
            bot = Bot(command, process)
            threading.Thread(target=bot.warn_if_silent, args=[stopped], daemon=True).start()
            yield bot
            bot.let_finish()
        finally:
            stopped.set()
            _kill(process)


def _words_of(command: str) -> list[str]:
    """Split a command as a shell would, expand `~`, and look the program up on the PATH."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if sys.platform == "win32":  # Paths hold backslashes there, and only double quotes group words.
        lexer.escape = ""
        lexer.quotes = '"'
    try:
        words = [os.path.expanduser(word) for word in lexer]
    except ValueError as error:
        raise TripeaksError(f"cannot read the bot's command {quoted(command)}: {error}") from None
    if not words:
        raise TripeaksError('--bot needs a command, such as "python bot.py"')
    # Windows would search the folder of the base Python first, and miss a virtual environment.
    program, *arguments = words
    return [shutil.which(program) or program, *arguments]


def _started(command: str) -> subprocess.Popen[bytes]:
    arguments = _words_of(command)
    with file_errors("start the bot", quoted(command)):
        # The pipes have no buffer, because a buffered pipe cannot be closed while another thread
        # waits on it. The new session makes the bot and its children a process group, for `_kill`.
        pipe = subprocess.PIPE
        return subprocess.Popen(
            arguments, stdin=pipe, stdout=pipe, bufsize=0, start_new_session=True
        )


def _kill(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(OSError):  # Every process of the group may have ended already.
            os.killpg(process.pid, signal.SIGKILL)


class Bot(UserPlayer):
    """The conversation with a bot's process."""

    name = "bot"

    def __init__(self, command: str, process: subprocess.Popen[bytes]) -> None:
        self._title = f"bot {quoted(command)}"
        self._process = process
        self._states = cast(IO[bytes], process.stdin)
        self._answers = cast(IO[bytes], process.stdout)
        self._waiting_since: float | None = None  # when the unanswered state was sent, if any

    def play_to_end(self, game: Game) -> None:
        while game.position.status is Status.PLAYING:
            word = self._ask(game)
            try:
                game.play(parse_move(game.position, word))
            except IllegalMoveError as refusal:
                raise IllegalMoveError(f"{self._place(game)} ({quoted(word)}): {refusal}") from None
        self._ask(game)  # The bot is shown how the game ended, and its answer is ignored.

    def _ask(self, game: Game) -> str:
        """Send the game's state, and return the bot's answer."""
        self._waiting_since = time.monotonic()
        with suppress(OSError):  # If the bot has exited, the read finds the end of its output.
            self._states.write(f"{json.dumps(game.to_json())}\n".encode())
        line = self._answers.readline(_LONGEST_ANSWER + 1)
        self._waiting_since = None
        if not line:
            raise TripeaksError(f"{self._place(game)}: the bot {self._fate()} without answering")
        if len(line) > _LONGEST_ANSWER:
            raise TripeaksError(
                f"{self._place(game)}: the answer is longer than {_LONGEST_ANSWER:,} bytes. A bot "
                "must print one move on each line, and send any other text to standard error"
            )
        return line.decode("utf-8-sig", "replace").strip()

    def _place(self, game: Game) -> str:
        """Return the start of an error message, which names the bot, the board and the move."""
        if game.position.status is Status.PLAYING:
            return f"{self._title}, {game.board.name}, move {len(game.moves) + 1}"
        return f"{self._title}, {game.board.name}, after the game ended at move {len(game.moves)}"

    def _fate(self) -> str:
        """Return why the bot's output has ended, as in "exited with status 1"."""
        try:
            status = self._process.wait(_PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its output"
        return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"

    def warn_if_silent(self, stopped: threading.Event) -> None:
        """Watch the bot until `stopped` is set, and log a note the first time that it is slow."""
        while not stopped.wait(_POLL_SECONDS):
            since = self._waiting_since
            if since is not None and time.monotonic() - since > _PATIENCE_SECONDS:
                _log.warning(
                    "Still waiting for the %s after %s seconds. A bot must flush its output after "
                    "each line, as `jq --unbuffered` and `python -u` do. It must also answer every "
                    "state, even the last one of a game.",
                    self._title,
                    _PATIENCE_SECONDS,
                )
                return

    def let_finish(self) -> None:
        """End the bot's input, and give it time to exit. It may have a summary to print or save."""
        self._states.close()
        try:
            self._process.wait(_PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            _log.warning(
                "The %s was stopped, as it was still running %s seconds after its input ended.",
                self._title,
                _PATIENCE_SECONDS,
            )
