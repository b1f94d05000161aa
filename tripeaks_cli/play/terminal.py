"""Play at a terminal, where each move is one key press. `screen.py` lays out what is shown."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import CARD_BY_NAME, DRAW, Move
from tripeaks_cli.game.notation import spell_move
from tripeaks_cli.game.position import Status
from tripeaks_cli.play import messages
from tripeaks_cli.play.game import Board, Game
from tripeaks_cli.play.screen import STANDARD_WINDOW, Notices, drawing_for, game_lines, help_pages
from tripeaks_cli.play.session import Command, Reply, Session
from tripeaks_cli.render.text import Style, keys_of
from tripeaks_cli.solver.engine import is_swept
from tripeaks_cli.wording import fitted

# --- The keyboard. The terminal's settings are restored, no matter how the game ends


CTRL_C, CTRL_D, CTRL_Z = "\x03", "\x04", "\x1a"
RESIZED = "resized"  # arrives like a key when the window's size has changed
_RESIZE_POLL_SECONDS = 0.2
_ENTER_SCREEN = "\x1b[?1049h\x1b[?25l"  # switch to the alternate screen, and hide the cursor
_LEAVE_SCREEN = "\x1b[?25h\x1b[?1049l"  # show the cursor, and switch back
# An arrow or function key sends several characters, which must not be taken for moves.
_KEY = re.compile(r"\x1b[\[O][0-?]*[ -/]*[@-~]?|\x1b.?|.", re.DOTALL)


def can_redraw() -> bool:
    return os.environ.get("TERM") != "dumb"


def window_size() -> os.terminal_size:
    """Return the size of the terminal, or the standard size if the terminal does not tell."""
    size = os.get_terminal_size(sys.stdout.fileno())
    return size if size.columns and size.lines else STANDARD_WINDOW


@contextmanager
def game_screen() -> Iterator[Iterator[str]]:
    """Switch to the terminal's alternate screen, and yield an iterator over the keys pressed."""
    with _raw_keys() as keys:
        try:
            print(_ENTER_SCREEN if can_redraw() else "", end="", flush=True)
            yield keys
        finally:
            with suppress(OSError):  # the terminal may be gone
                print(_LEAVE_SCREEN if can_redraw() else "", end="", flush=True)


def windows_keys(console: Any) -> Iterator[str]:
    """Yield the keys pressed on Windows. `console` is the module `msvcrt`.

    An arrow key arrives as two characters, of which the first can be 0xE0. That is also the code
    of the letter à, which arrives with no second character.
    """
    while True:
        key = console.getwch()
        if key in "\x00\xe0":
            # Push back a NUL, so that the next read cannot block after an à. If a second character
            # is waiting, it already fills the push-back buffer. Pushing the NUL then fails, and the
            # next read returns that second character.
            with suppress(OSError):
                console.ungetwch("\x00")
            key += console.getwch().strip("\x00")
        yield key


if sys.platform == "win32":

    @contextmanager
    def _raw_keys() -> Iterator[Iterator[str]]:
        import msvcrt

        yield windows_keys(msvcrt)

else:
    import select
    import termios
    import tty

    @contextmanager
    def _raw_keys() -> Iterator[Iterator[str]]:
        # click.getchar is not used, because it restores the terminal's settings after each read.
        # Between two reads, Ctrl+Z would suspend the program, and typed keys would be lost.
        terminal = sys.stdin.fileno()
        before, raw = termios.tcgetattr(terminal), termios.tcgetattr(terminal)
        raw[tty.LFLAG] &= ~(termios.ICANON | termios.ECHO | termios.IEXTEN)
        control = raw[tty.CC]
        # A read returns as soon as there is one byte, and never times out.
        control[termios.VMIN] = 1
        control[termios.VTIME] = 0
        # The suspend and quit keys send no signal. Ctrl+Z is undo.
        control[termios.VSUSP] = control[termios.VQUIT] = os.fpathconf(terminal, "PC_VDISABLE")

        def keys(size: os.terminal_size) -> Iterator[str]:
            with suppress(OSError):
                while True:
                    is_ready, _, _ = select.select([terminal], [], [], _RESIZE_POLL_SECONDS)
                    if size != window_size():
                        size = window_size()
                        yield RESIZED
                    if is_ready:
                        pressed = os.read(terminal, 4096)
                        if not pressed:
                            return
                        yield from _KEY.findall(pressed.decode(errors="ignore"))

        try:
            termios.tcsetattr(terminal, termios.TCSANOW, raw)
            yield keys(window_size())
        finally:
            with suppress(termios.error):
                termios.tcsetattr(terminal, termios.TCSANOW, before)


# --- The game


QUIT_KEYS = ("q", "Q", CTRL_D)
BACK_KEYS = ("b", "B")
GO_KEYS = ("g", "G")
HELP_KEY = "?"
_ENTER_KEYS = ("\n", "\r")
_ERASE_KEYS = ("\x7f", "\b")
_LONGEST_NAME = 60  # the most characters that can be typed at "Go to board"
COMMAND_KEYS: dict[str, Command | Move] = {
    " ": DRAW,
    "d": DRAW,
    "u": Command.UNDO,
    CTRL_Z: Command.UNDO,
    "h": Command.HINT,
    "c": Command.CHECK,
    "r": Command.RESTART,
    "n": Command.NEXT,
}
_SEARCHING_COMMANDS = (Command.HINT, Command.CHECK, Command.NEXT)  # these may run the solver


def play_at_terminal(
    session: Session,
    resume: Callable[[Game, bool | None], str],
    greeting: str = "",
    introduce: Callable[[Board], str] | None = None,
) -> None:
    """Run the session until the player quits.

    `resume` returns the command that resumes a game. `introduce` returns a sentence to show
    whenever a board is opened, and `greeting` is shown only with the first board.
    """
    terminal = _Terminal(session, Style.of(sys.stdout), introduce)
    try:
        with game_screen() as keys:
            terminal.say(terminal.introduction(), greeting or terminal.records_problem)
            for key in keys:
                if key == CTRL_C:
                    raise KeyboardInterrupt
                if key in QUIT_KEYS and terminal.can_quit():
                    break
                terminal.press(key)
    finally:
        left = session.leave(Reply())
        if ending := terminal.ending():
            print(fitted("\n".join(ending), sys.stdout), flush=True)
        else:
            status = messages.status_line(session.game)
            parting = [status, *messages.new_records(left), "Resume this game with:"]
            print(fitted("\n".join(parting), sys.stdout), flush=True)
            print(resume(session.game, session.record), flush=True)
        if problem := left.records_problem or terminal.records_problem:
            print(fitted(problem, sys.stderr), file=sys.stderr)


class _Terminal:
    """Passes keys to a session, and shows its replies on the screen."""

    def __init__(
        self, session: Session, style: Style, introduce: Callable[[Board], str] | None
    ) -> None:
        self._session = session
        self._style = style
        self._introduce = introduce
        self._last_change = session.opening()  # the latest reply that was not a hint or a check
        self._abandoned: Game | None = None  # the unfinished game that `b` goes back to
        self._typed: str | None = None  # the text at the "Go to board" prompt, while that is open
        self._help_page: int | None = None  # the page of the help, while that is open
        self._has_taken = False  # whether the player has taken a card in any game of this session
        self._notices = Notices([])
        self.records_problem = self._last_change.records_problem

    def ending(self) -> list[str]:
        return messages.ending(self._session.game, self._last_change)

    def introduction(self) -> str:
        return self._introduce(self._session.game.board) if self._introduce else ""

    def can_quit(self) -> bool:
        """Return whether `q` quits now. In the help and at a prompt, it is a key like any other."""
        return self._is_too_small() or (self._typed is None and self._help_page is None)

    def _is_too_small(self) -> bool:
        return drawing_for(self._session.game, window_size()) is None

    def say(self, *lines: str, hint: Move | None = None) -> None:
        """Paint the game, with these lines as its message. Empty lines are left out."""
        if self._session.game.position.longest_chain:
            self._has_taken = True
        message = "\n".join(filter(None, lines))
        self._notices = Notices(self.ending(), message, hint, reminder=not self._has_taken)
        self._paint()

    def _paint(self) -> None:
        game, window = self._session.game, window_size()
        lines = game_lines(game, self._notices, self._style, window)
        if self._help_page is not None and not self._is_too_small():
            pages = help_pages(game, window)
            if self._help_page < len(pages):
                lines = pages[self._help_page]
            else:
                self._help_page = None
        if can_redraw():
            print("\x1b[H" + "\x1b[K\n".join(lines) + "\x1b[J", end="", flush=True)
        else:
            print(*lines, "", sep="\n", flush=True)

    def press(self, key: str) -> None:
        try:
            # While the cards are not shown, a key must not make a move.
            if key == RESIZED or self._is_too_small():
                self._paint()
            elif self._typed is not None:
                self._go_on_typing(self._typed, key)
            elif self._help_page is not None:
                self._help_page += 1
                self._paint()
            elif key == HELP_KEY:
                self._help_page = 0
                self._paint()
            elif key in GO_KEYS:
                self._ask_for_board("")
            elif key in BACK_KEYS and self._abandoned:
                game, self._abandoned = self._abandoned, None
                self._show(game, self._session.go_back(game))
            else:
                self._do(_command(self._session.game, key))
        except IllegalMoveError as refusal:
            self.say(_sentence(str(refusal), self._style))

    def _ask_for_board(self, typed: str) -> None:
        self._typed = typed[:_LONGEST_NAME]
        self.say(f"Go to board: {self._typed}_   (Enter opens it, Esc stays here)")

    def _go_on_typing(self, typed: str, key: str) -> None:
        """Handle a key at the "Go to board" prompt. A key with no use there closes the prompt."""
        self._typed = None
        if key in _ERASE_KEYS:
            self._ask_for_board(typed[:-1])
        elif key.isprintable():
            self._ask_for_board(typed + key)
        elif key in _ENTER_KEYS and typed.strip():
            self._show(self._session.game, self._session.go_to(typed.strip()))
        else:
            self.say()

    def _do(self, command: Command | Move) -> None:
        if command in _SEARCHING_COMMANDS and not is_swept(self._session.game.variant):
            self.say("Searching...")
        self._show(self._session.game, self._session.do(command))

    def _show(self, before: Game, reply: Reply) -> None:
        """Paint the reply to a command. `before` is the game that the command was given in."""
        self.records_problem = reply.records_problem or self.records_problem
        if reply.hint is None:
            self._last_change = reply
        elif reply.hint.lost_at:
            self.say("Looking back...")  # Judging the move that lost can take a second.
        said = [reply.records_problem or messages.hint_message(before, reply, self._name_of_take)]
        if reply.command is Command.NEXT:
            said.append(self.introduction())
        if not self.ending():
            said += messages.new_records(reply)
        # One wrong key press can restart the board or open the next, so offer a way to go back.
        if before is not self._session.game and before.is_under_way:
            self._abandoned = before
            said.append("Press b to go back to the game you left.")
        self.say(*said, hint=reply.hinted_move)

    def _name_of_take(self, spot: int) -> str:
        """Return the card's name for a hint, with its key if the name alone is ambiguous."""
        position = self._session.game.position
        name = self._style.name(position.deal.tableau[spot])
        needs_key = "@" in spell_move(position, spot)
        return f"{name} (key {keys_of(position.variant.layout)[spot]})" if needs_key else name


def _sentence(refusal: str, style: Style) -> str:
    """Return an error message as a sentence, with its cards spelled as on the screen."""
    words = (style.name(CARD_BY_NAME[w]) if w in CARD_BY_NAME else w for w in refusal.split())
    text = " ".join(words)
    return f"{text[0].upper()}{text[1:]}."


def _command(game: Game, key: str) -> Command | Move:
    """Return the command or the move that a key stands for."""
    command = COMMAND_KEYS.get(key.lower())
    if isinstance(command, Command):
        return command
    if game.position.status is not Status.PLAYING:
        raise IllegalMoveError("the game is over: press r to restart, or n for the next board")
    if command == DRAW:
        return DRAW
    keys = list(keys_of(game.variant.layout))
    if key not in keys:
        key = key.lower()  # Caps Lock may be on, since no card has this capital as its key.
    if key not in keys:
        raise IllegalMoveError("that key does nothing: press ? to see the keys")
    for spot in game.position.open_spots():
        if keys[spot] == key:
            return spot
    raise IllegalMoveError(f"no open card has the key {key}")
