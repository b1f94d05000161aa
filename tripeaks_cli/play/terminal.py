"""Play at a terminal. Each move is one key press, and every layout fits a screen of 80 x 24."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import CARD_BY_NAME, DRAW, Move
from tripeaks_cli.game.grid import MARGIN, ROOMY_PITCH, WIDTH, grid_of
from tripeaks_cli.game.layout import Layout
from tripeaks_cli.game.notation import spell_move
from tripeaks_cli.play import messages
from tripeaks_cli.play.game import Game
from tripeaks_cli.play.session import Command, Reply, Session
from tripeaks_cli.render.text import (
    BLUE,
    DIM,
    GOLD,
    INDENT,
    KeyPlace,
    Style,
    draw_legend,
    draw_piles,
    draw_with_keys,
    faces_of,
    keys_of,
)
from tripeaks_cli.solver.engine import is_swept
from tripeaks_cli.wording import fitted, wrapped

# --- The keyboard. The terminal's settings are restored, no matter how the game ends


CTRL_C, CTRL_D, CTRL_Z = "\x03", "\x04", "\x1a"
_ENTER_SCREEN = "\x1b[?1049h\x1b[?25l"  # switch to the alternate screen, and hide the cursor
_LEAVE_SCREEN = "\x1b[?25h\x1b[?1049l"  # show the cursor, and switch back
# An arrow or function key sends several characters, which must not be taken for moves.
_KEY = re.compile(r"\x1b[\[O][0-?]*[ -/]*[@-~]?|\x1b.?|.", re.DOTALL)


def can_redraw() -> bool:
    return os.environ.get("TERM") != "dumb"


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

        def keys() -> Iterator[str]:
            with suppress(OSError):
                while pressed := os.read(terminal, 4096):
                    yield from _KEY.findall(pressed.decode(errors="ignore"))

        try:
            termios.tcsetattr(terminal, termios.TCSANOW, raw)
            yield keys()
        finally:
            with suppress(termios.error):
                termios.tcsetattr(terminal, termios.TCSANOW, before)


# --- The screen


HEIGHT = 24
_MESSAGE_LINES = 4
# Two limits on the total number of screen lines for the tableau and the rules of special cards.
_ROOMY_TABLEAU = 12  # Up to this many, every other part of the screen fits too.
_TALLEST_TABLEAU = 16  # Up to this many, a compact screen fits, which leaves out `_legend`.


class Notices(NamedTuple):
    """What the screen shows besides the position."""

    ending: list[str]  # the summary of a finished game
    message: str = ""  # the answer to the last key
    hint: Move | None = None  # the move to highlight


def key_place(layout: Layout, legend_lines: int = 0) -> KeyPlace:
    """Return the clearest way to show the cards' keys that still fits on the screen."""
    room = _TALLEST_TABLEAU - legend_lines
    if (grid := grid_of(layout)) and 2 * len(grid) <= room:
        return KeyPlace.BELOW
    if (grid := grid_of(layout, ROOMY_PITCH)) and len(grid) <= room:
        return KeyPlace.BESIDE
    return KeyPlace.LISTED


def screen(game: Game, notices: Notices, style: Style) -> list[str]:
    """Return the lines of the whole screen."""
    position = game.position
    # The rules of special cards take fewer lines as those cards leave. The screen is arranged for
    # the lines that they took at the start, so that the arrangement stays the same during play.
    legend_lines = len(draw_legend(game.history[0], style))
    place = key_place(game.variant.layout, legend_lines)
    rules = draw_legend(position, style)
    faces = faces_of(position, style, remembered=game.remembered_spots, hint=notices.hint)
    tableau = draw_with_keys(position, faces, place)
    piles, *rest = draw_piles(position, style, remembered=game.remembered_stock, hint=notices.hint)
    seen_stock = rest[0] if rest else ""
    status = style.paint(messages.status_line(game)[:WIDTH], bold=True)
    chain = messages.chain_banner(game)
    banner = style.paint(chain, **GOLD) if chain else ""
    if len(tableau) + legend_lines <= _ROOMY_TABLEAU:
        banner_line = " " * 14 + banner if banner else ""
        top = [status, banner_line, *tableau, piles, seen_stock]
        bottom = [*rules, *_key_help(game, place), _legend(game, style)]
    else:
        if banner:
            piles += " " * 6 + banner
        top = [status, *tableau, piles, seen_stock]
        bottom = [*rules, *_key_help(game, place)]
    room = max(HEIGHT - len(top) - len(bottom), 1)
    return [*top, *_notice_lines(notices, style, room), *bottom]


def _notice_lines(notices: Notices, style: Style, room: int) -> list[str]:
    """Return `notices.ending` and `notices.message`, in at most `room` lines."""
    width = WIDTH - MARGIN - 1
    ending = wrapped("\n".join(notices.ending), width)
    message = wrapped(notices.message, width)
    if ending:
        ending[0] = style.paint(ending[0], bold=True)
    # If there are too few lines, shorten the game's summary rather than the message, because the
    # summary is printed again when the player quits.
    lines = ending[: max(1, room - len(message))] + message
    lines += [""] * (_MESSAGE_LINES - len(lines))
    return [INDENT + line for line in lines[:room]]


def _key_help(game: Game, place: KeyPlace) -> list[str]:
    count = len(set(keys_of(game.variant.layout)))
    side = "above" if place is KeyPlace.BELOW else "after"
    take = f"each key takes the card {side} it"
    if count <= 10:
        digits = {1: "1", 10: "1-9,0"}.get(count, f"1-{count}")
        take = f"{digits} take the card {side} that key"
    undo = "u/Ctrl+Z undo" if game.allows_undo else "no undo (see --undo)"
    draw = "space/d draw   " if game.variant.has_stock else ""
    return [
        f"{INDENT}{take}   {draw}{undo}",
        f"{INDENT}h hint   c does it still solve?   r restart   n next board   g go to   q quit",
    ]


def _legend(game: Game, style: Style) -> str:
    """Return the line that explains the characters around a card, such as the stars of *7H*."""
    marks = [f"{style.paint('*..*', **GOLD)} can be taken", f"{style.paint('>..<', **BLUE)} hint"]
    layout = game.variant.layout
    if layout.wild & ~layout.face_up:
        marks.append(f"{style.paint('(..)', **DIM)} face down, but known")
    elif game.allows_undo:
        marks.append(f"{style.paint('(..)', **DIM)} seen before an undo")
    return INDENT + "   ".join(marks)


# --- The game


QUIT_KEYS = ("q", "Q", CTRL_D)
BACK_KEYS = ("b", "B")
GO_KEYS = ("g", "G")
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
    session: Session, resume: Callable[[Game, bool | None], str], greeting: str = ""
) -> None:
    """Run the session until the player quits. `resume` returns the command that resumes a game."""
    terminal = _Terminal(session, Style.of(sys.stdout))
    try:
        with game_screen() as keys:
            terminal.paint(greeting or terminal.records_problem)
            for key in keys:
                if key == CTRL_C:
                    raise KeyboardInterrupt
                if key in QUIT_KEYS and terminal.typed is None:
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

    def __init__(self, session: Session, style: Style) -> None:
        self._session = session
        self._style = style
        self._last_change = session.opening()  # the latest reply that was not a hint or a check
        self._abandoned: Game | None = None  # the unfinished game that `b` goes back to
        self.typed: str | None = None  # the text at the "Go to board" prompt, while that is open
        self.records_problem = self._last_change.records_problem

    def ending(self) -> list[str]:
        return messages.ending(self._session.game, self._last_change)

    def paint(self, message: str = "", hint: Move | None = None) -> None:
        lines = screen(self._session.game, Notices(self.ending(), message, hint), self._style)
        if can_redraw():
            print("\x1b[H" + "\x1b[K\n".join(lines) + "\x1b[J", end="", flush=True)
        else:
            print(*lines, "", sep="\n", flush=True)

    def press(self, key: str) -> None:
        try:
            if self.typed is not None:
                self._go_on_typing(self.typed, key)
            elif key in GO_KEYS:
                self._ask_for_board("")
            elif key in BACK_KEYS and self._abandoned:
                game, self._abandoned = self._abandoned, None
                self._show(game, self._session.go_back(game))
            else:
                self._do(_command(self._session.game, key))
        except IllegalMoveError as refusal:
            self.paint(_sentence(str(refusal), self._style))

    def _ask_for_board(self, typed: str) -> None:
        self.typed = typed[:_LONGEST_NAME]
        self.paint(f"Go to board: {self.typed}_   (Enter opens it, Esc stays here)")

    def _go_on_typing(self, typed: str, key: str) -> None:
        """Handle a key at the "Go to board" prompt. A key with no use there closes the prompt."""
        self.typed = None
        if key in _ERASE_KEYS:
            self._ask_for_board(typed[:-1])
        elif key.isprintable():
            self._ask_for_board(typed + key)
        elif key in _ENTER_KEYS and typed.strip():
            self._show(self._session.game, self._session.go_to(typed.strip()))
        else:
            self.paint()

    def _do(self, command: Command | Move) -> None:
        if command in _SEARCHING_COMMANDS and not is_swept(self._session.game.variant):
            self.paint("Searching...")
        self._show(self._session.game, self._session.do(command))

    def _show(self, before: Game, reply: Reply) -> None:
        """Paint the reply to a command. `before` is the game that the command was given in."""
        self.records_problem = reply.records_problem or self.records_problem
        if reply.hint is None:
            self._last_change = reply
        said = [reply.records_problem or messages.hint_message(before, reply, self._name_of_take)]
        if not self.ending():
            said += messages.new_records(reply)
        # One wrong key press can restart the board or open the next, so offer a way to go back.
        if before is not self._session.game and before.is_under_way:
            self._abandoned = before
            said.append("Press b to go back to the game you left.")
        self.paint("\n".join(filter(None, said)), reply.hinted_move)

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
    if key.lower() in COMMAND_KEYS:
        return COMMAND_KEYS[key.lower()]
    keys = list(keys_of(game.variant.layout))
    if key not in keys:
        key = key.lower()  # Caps Lock may be on, since no card has this capital as its key.
    if key not in keys:
        raise IllegalMoveError("that key does nothing: the keys are listed below")
    for spot in game.position.open_spots():
        if keys[spot] == key:
            return spot
    raise IllegalMoveError(f"no open card has the key {key}")
