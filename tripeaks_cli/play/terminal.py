"""Play at a terminal: one key a move."""

import sys
from collections.abc import Callable

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import CARD_BY_NAME, DRAW, Move
from tripeaks_cli.game.notation import spell_move
from tripeaks_cli.game.position import Status
from tripeaks_cli.play import messages
from tripeaks_cli.play.game import Game
from tripeaks_cli.play.keyboard import CTRL_C, CTRL_D, CTRL_Z, can_redraw, game_screen
from tripeaks_cli.play.keys import keys_of
from tripeaks_cli.play.screen import Notices, screen
from tripeaks_cli.play.session import Command, Reply, Session
from tripeaks_cli.play.style import Style
from tripeaks_cli.solver.engine import is_swept

QUIT_KEYS, BACK_KEYS = ("q", "Q", CTRL_D), ("b", "B")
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
_SEARCHING_COMMANDS = (Command.HINT, Command.CHECK, Command.NEXT)


def play_at_terminal(session: Session, resume: Callable[[Game], str], greeting: str = "") -> None:
    """`resume` gives the command that would go on from a game."""
    table = _Table(session, Style.of(sys.stdout))
    try:
        with game_screen() as keys:
            table.paint(greeting or table.records_problem)
            for key in keys:
                if key == CTRL_C:
                    raise KeyboardInterrupt
                if key in QUIT_KEYS:
                    break
                table.press(key)
    finally:
        game = session.game
        resuming = [messages.status_line(game), "Resume this game with:", resume(game)]
        print(*(table.ending() or resuming), sep="\n", flush=True)
        if table.records_problem:
            print(table.records_problem, file=sys.stderr)


class _Table:
    """A session on the screen."""

    def __init__(self, session: Session, style: Style) -> None:
        self._session, self._style = session, style
        self._last_change = session.opening()
        self._abandoned: Game | None = None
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
        if key in BACK_KEYS and self._abandoned:
            self._session.game, self._abandoned, self._last_change = self._abandoned, None, Reply()
            self.paint()
            return
        try:
            self._do(_command(self._session.game, key))
        except IllegalMoveError as refusal:
            self.paint(_sentence(str(refusal), self._style))

    def _do(self, command: Command | Move) -> None:
        before = self._session.game
        if command in _SEARCHING_COMMANDS and not is_swept(before.variant):
            self.paint("Searching...")
        reply = self._session.do(command)
        self.records_problem = reply.records_problem or self.records_problem
        if reply.hint is None:
            self._last_change = reply
        message = reply.records_problem or messages.hint_message(before, reply, self._name_of_take)
        # Restart and next are one key each, so a slip must not cost the game.
        under_way = before.line and before.position.status is Status.PLAYING
        if command in (Command.RESTART, Command.NEXT) and under_way:
            self._abandoned, message = before, "Press b to go back to the game you left."
        self.paint(message, reply.hinted_move)

    def _name_of_take(self, spot: int) -> str:
        position = self._session.game.position
        name = self._style.name(position.deal.tableau[spot])
        has_twin = "@" in spell_move(position, spot)
        return f"{name} (key {keys_of(position.variant.layout)[spot]})" if has_twin else name


def _sentence(refusal: str, style: Style) -> str:
    """With a capital and a full stop, and its cards spelled as the screen spells them."""
    words = (style.name(CARD_BY_NAME[w]) if w in CARD_BY_NAME else w for w in refusal.split())
    text = " ".join(words)
    return f"{text[0].upper()}{text[1:]}."


def _command(game: Game, key: str) -> Command | Move:
    if key.lower() in COMMAND_KEYS:
        return COMMAND_KEYS[key.lower()]
    keys = list(keys_of(game.variant.layout))
    if key not in keys:
        key = key.lower()  # Caps Lock does no harm in a game that needs no capitals
    if key not in keys:
        raise IllegalMoveError("that key does nothing: the keys are listed below")
    for spot in game.position.open_spots():
        if keys[spot] == key:
            return spot
    raise IllegalMoveError(f"no card is open at key {key}")
