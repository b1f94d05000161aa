"""Play from a pipe: words in, one flushed reply each out."""

import io
import json
import logging
from collections.abc import Iterator
from typing import Any, TextIO

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import MOVE_NAMES, Move, parse_move
from tripeaks_cli.play import messages
from tripeaks_cli.play.drawing import Style, draw_piles, draw_tableau
from tripeaks_cli.play.game import Game
from tripeaks_cli.play.session import COMMANDS, Reply, Session

_LONGEST_WORD = 40

_log = logging.getLogger(__name__)


def play_piped(
    session: Session, commands: io.BufferedIOBase, out: TextIO, *, as_json: bool
) -> None:
    def answer(reply: Reply, **more: str) -> None:
        if reply.records_problem:
            _log.warning("%s", reply.records_problem)
        game = session.game
        text = json.dumps(_as_json(game, reply) | more) if as_json else _as_text(game, reply)
        print(text, file=out, flush=True)

    answer(session.opening())
    for count, word in enumerate(_words(commands), 1):
        if word.lower() == "quit":
            return
        try:
            answer(session.do(_parse(word)))
        except IllegalMoveError as refusal:
            if not as_json:
                raise IllegalMoveError(f"command {count} ({word}): {refusal}") from None
            answer(Reply(), error=str(refusal))


def _words(stream: io.BufferedIOBase) -> Iterator[str]:
    """Each word as soon as the space after it arrives, so that a bot need not end its lines."""
    unfinished = b""
    while chunk := stream.read1():
        words = (unfinished + chunk).split()
        unfinished = b"" if chunk[-1:].isspace() else words.pop()[:_LONGEST_WORD]
        yield from map(_decoded, words)
    if unfinished:
        yield _decoded(unfinished)


def _decoded(word: bytes) -> str:
    return word[:_LONGEST_WORD].decode("utf-8-sig", "replace")


def _parse(word: str) -> str | Move:
    if word.lower() in COMMANDS:
        return word.lower()
    try:
        return parse_move(word)
    except IllegalMoveError:
        known = ", ".join(("a card such as 7H", "d", *COMMANDS))
        raise IllegalMoveError(f"that is not a command: give {known} or quit") from None


def _as_json(game: Game, reply: Reply) -> dict[str, Any]:
    state = game.state()
    if reply.advice is not None:
        solvable, move, undos = reply.advice
        state["solvable"] = solvable
        if reply.command == "hint":
            state["hint"] = None if move is None else MOVE_NAMES[move]
        if not solvable:
            state["undos"] = undos
    if reply.new_records:
        state["new_records"] = reply.new_records
    return state


def _as_text(game: Game, reply: Reply) -> str:
    style, position, remembered = Style(), game.position, game.remembered()
    said = [messages.chain_banner(game), messages.advice_message(game, reply, style)]
    lines = [
        messages.status_line(game),
        *filter(None, draw_tableau(position, style, remembered=remembered)),
        *draw_piles(position, style, remembered=remembered),
        *filter(None, said),
        *messages.ending(game, reply),
    ]
    return "\n".join(lines) + "\n"
