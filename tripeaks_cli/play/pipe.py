"""Play from a pipe. Each command that is read gets one reply, which is flushed at once."""

import io
import json
import logging
import re
from collections.abc import Iterator
from functools import partial
from typing import Any, TextIO

from tripeaks_cli.errors import IllegalMoveError, NotAMoveError
from tripeaks_cli.game.cards import Move
from tripeaks_cli.game.notation import parse_move, spell_move
from tripeaks_cli.play import messages
from tripeaks_cli.play.game import Game
from tripeaks_cli.play.session import Command, Reply, Session
from tripeaks_cli.render.text import (
    INDENT,
    Style,
    draw_legend,
    draw_next_cards,
    draw_piles,
    draw_tableau,
    faces_of,
    printed_cards,
)
from tripeaks_cli.wording import printable

_LONGEST_WORD = 40
_GO = ("go", "g")
_QUIT = ("quit", "q")
_PIECE = re.compile(rb"[\s,]|[^\s,]+")  # one separator, or the text between two separators
_COMMANDS = {command.value: command for command in Command}
_COMMANDS |= {command[0]: command for command in Command}  # The first letter is enough.

_log = logging.getLogger(__name__)


def play_piped(
    session: Session, commands: io.BufferedIOBase, out: TextIO, *, as_json: bool
) -> None:
    """Run commands until `quit` or the end of the input.

    Without `as_json`, an illegal command raises an error. With `as_json`, it gets a reply with an
    `error` key, and play goes on.
    """

    def answer(reply: Reply, **more: str) -> None:
        if reply.records_problem:
            _log.warning("%s", reply.records_problem)
        game = session.game
        text = json.dumps(_as_json(game, reply) | more) if as_json else _as_text(game, reply)
        print(text, file=out, flush=True)

    answer(session.opening())
    words = _words(commands)
    for count, word in enumerate(words, 1):
        if word.lower() in _QUIT:
            break
        try:
            if word.lower() in _GO:
                answer(session.go_to(next(words, "")))
            else:
                answer(session.do(_parse(session.game, word)))
        except IllegalMoveError as refusal:
            if not as_json:
                raise IllegalMoveError(f"command {count} ({printable(word)}): {refusal}") from None
            answer(Reply(), error=str(refusal))
    left = session.leave(Reply())
    for message in filter(None, [left.records_problem, *messages.new_records(left)]):
        _log.warning("%s", message)


def _words(stream: io.BufferedIOBase) -> Iterator[str]:
    """Yield each word as soon as the separator after it arrives, without waiting for a newline.

    White space and commas separate words. The exception is a comma in the argument of `go`, which
    may be a number such as 1,000.
    """
    unfinished = b""
    follows_go = False
    while chunk := stream.read1():
        for piece in _PIECE.findall(chunk):
            is_separator = piece.isspace() or (piece == b"," and not follows_go)
            if not is_separator:
                unfinished = (unfinished + piece)[:_LONGEST_WORD]
            elif unfinished:
                word = _decoded(unfinished)
                unfinished = b""
                follows_go = word.lower() in _GO and not follows_go
                yield word
    if unfinished:
        yield _decoded(unfinished)


def _decoded(word: bytes) -> str:
    return word.decode("utf-8-sig", "replace")


def _parse(game: Game, word: str) -> Command | Move:
    if word.lower() in _COMMANDS:
        return _COMMANDS[word.lower()]
    try:
        return parse_move(game.position, word)
    except NotAMoveError:
        known = ", ".join(("a card such as 7H", "d", *Command, "go"))
        raise IllegalMoveError(f"that is not a command: give {known} or quit") from None


def _as_json(game: Game, reply: Reply) -> dict[str, Any]:
    state = game.to_json()
    hint = reply.hint
    if hint is not None:
        state["solvable"] = hint.solvable
        if reply.command is Command.HINT:
            state["hint"] = None if hint.move is None else spell_move(game.position, hint.move)
        if not hint.solvable:
            state["undos"] = hint.undos
        if hint.lost_at and hint.winning_move is not None:
            better = spell_move(game.history[hint.lost_at - 1], hint.winning_move)
            state |= {"lost_at": hint.lost_at, "winning_move": better}
    if reply.new_records:
        state["new_records"] = reply.new_records
    return state


def _as_text(game: Game, reply: Reply) -> str:
    style = Style()
    position = game.position
    faces = faces_of(position, style, remembered=game.remembered_spots)
    hint = messages.hint_message(game, reply, partial(spell_move, position))
    lines = [
        messages.status_line(game),
        *draw_tableau(position, printed_cards(faces, style)),
        INDENT + draw_piles(position, style),
        *draw_next_cards(game.remembered_stock, style),
        *draw_legend(position, style),
        messages.chain_banner(game),
        hint,
        *(messages.ending(game, reply) or messages.new_records(reply)),
    ]
    return "\n".join(filter(None, lines)) + "\n"
