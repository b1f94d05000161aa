"""Play at a terminal: one key a move, on a screen of 80 x 24."""

import sys
import textwrap
from collections.abc import Callable

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import CARD_BY_NAME, DRAW, Move
from tripeaks_cli.play import messages
from tripeaks_cli.play.drawing import BLUE, GOLD, Style, draw_piles, draw_tableau, key_of
from tripeaks_cli.play.game import Game
from tripeaks_cli.play.keyboard import CTRL_C, CTRL_D, CTRL_Z, can_redraw, game_screen
from tripeaks_cli.play.session import Reply, Session

_WIDTH = 79
_MESSAGE_LINES = 4
_KEY_COMMANDS: dict[str, str | Move] = {
    " ": DRAW,
    "d": DRAW,
    "u": "undo",
    CTRL_Z: "undo",
    "h": "hint",
    "c": "check",
    "r": "restart",
    "n": "next",
}


def play_at_terminal(session: Session, resume: Callable[[Game], str], greeting: str = "") -> None:
    """`resume` gives the command that would go on from a game."""
    style, reply = Style.of(sys.stdout), session.opening()
    end_reply, message, problem = reply, greeting, reply.records_problem
    abandoned: Game | None = None
    try:
        with game_screen() as keys:
            _paint(_screen(session.game, reply, end_reply, message or problem, style))
            for key in keys:
                if key == CTRL_C:
                    raise KeyboardInterrupt
                if key in ("q", "Q", CTRL_D):
                    break
                before = session.game
                try:
                    if key in ("b", "B") and abandoned:
                        session.game, abandoned, reply = abandoned, None, Reply()
                    else:
                        reply = session.do(_command(session.game, key))
                except IllegalMoveError as refusal:
                    reply, message = Reply(), _sentence(str(refusal), style)
                else:
                    message = reply.records_problem or messages.advice_message(
                        session.game, reply, style
                    )
                    # Restart and next are one key each, so a slip must not cost the game.
                    under_way = before.line and before.position.status == "playing"
                    if reply.command in ("restart", "next") and under_way:
                        abandoned, message = before, "Press b to go back to the game you left."
                    problem = reply.records_problem or problem
                    end_reply = end_reply if reply.advice else reply
                _paint(_screen(session.game, reply, end_reply, message, style))
    finally:
        game = session.game
        resuming = [messages.status_line(game), "Resume this game with:", resume(game)]
        print(*(messages.ending(game, end_reply) or resuming), sep="\n", flush=True)
        if problem:
            print(problem, file=sys.stderr)


def _sentence(refusal: str, style: Style) -> str:
    """With a capital and a full stop, and its cards spelled as the screen spells them."""
    words = (style.name(CARD_BY_NAME[w]) if w in CARD_BY_NAME else w for w in refusal.split())
    text = " ".join(words)
    return f"{text[0].upper()}{text[1:]}."


def _command(game: Game, key: str) -> str | Move:
    if key.lower() in _KEY_COMMANDS:
        return _KEY_COMMANDS[key.lower()]
    position, layout = game.position, game.position.rules.layout
    places = [place for place in range(layout.size) if key_of(layout, place) == key]
    if not places:
        raise IllegalMoveError("that key does nothing: the keys are listed below")
    for place in places:
        if position.is_open(place):
            return position.deck[place]
    raise IllegalMoveError(f"no card is open at key {key}")


def _screen(game: Game, reply: Reply, end_reply: Reply, message: str, style: Style) -> list[str]:
    position, remembered = game.position, game.remembered()
    hint = reply.advice.move if reply.advice and reply.command == "hint" else None
    banner = messages.chain_banner(game)
    piles = draw_piles(position, style, remembered=remembered, hint=hint)
    said = [*messages.ending(game, end_reply), *textwrap.wrap(message, _WIDTH - 2)]
    if position.status != "playing":
        said[0] = style.paint(said[0], bold=True)
    said = (said + [""] * _MESSAGE_LINES)[: max(_MESSAGE_LINES, min(len(said), 6))]
    marks = [
        f"{style.paint('*..*', **GOLD)} can be taken",
        f"{style.paint('>..<', **BLUE)} hint",
        *([f"{style.paint('(..)', dim=True)} seen before an undo"] if game.allows_undo else []),
    ]
    undo = "u/Ctrl+Z undo" if game.allows_undo else "no undo (see --undo)"
    take = "1-9,0" if position.rules.game == "tripeaks" else "1-7"
    return [
        style.paint(messages.status_line(game), bold=True),
        f"{'':14}{style.paint(banner, **GOLD)}" if banner else "",
        *draw_tableau(position, style, remembered=remembered, hint=hint, keys=True),
        *[*piles, ""][:2],
        *(f"  {line}" for line in said),
        f"  {take} take the card above that key   space/d draw   {undo}",
        "  h hint   c does it still solve?   r restart   n next board   q quit",
        "  " + "   ".join(marks),
    ]


def _paint(lines: list[str]) -> None:
    if can_redraw():
        print("\x1b[H" + "\x1b[K\n".join(lines) + "\x1b[J", end="", flush=True)
    else:
        print(*lines, "", sep="\n", flush=True)
