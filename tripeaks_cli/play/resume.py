"""Build the command line that resumes a game from where the player left it."""

import os
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import asdict, replace

from tripeaks_cli.boards.source import NumberedSource, Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.game.cards import spell
from tripeaks_cli.game.choice import flag
from tripeaks_cli.game.notation import spell_moves
from tripeaks_cli.jobs.computed import complete
from tripeaks_cli.jobs.selection import Filter
from tripeaks_cli.jobs.starts import provisional_numbers
from tripeaks_cli.options import DEFAULT_EFFORT, Numbering
from tripeaks_cli.play.game import Board, Game
from tripeaks_cli.play.playlist import playlist
from tripeaks_cli.render.board import Shown
from tripeaks_cli.render.text import Style
from tripeaks_cli.store.batch import Origin
from tripeaks_cli.wording import command_line

_SWITCHES = ("wrap", "queens_on_kings")  # the only flags with a --no- form


def resume_command(
    boards: str | Sequence[str],
    options: BoardOptions,
    source: Source,
    game: Game,
    record: bool | None = None,
) -> str:
    """Return a `tripeaks play` command that resumes the game.

    `boards`, `options` and `record` are the arguments with which this session was started.
    """
    if isinstance(boards, str):
        boards = [boards]
    board = game.board
    # A file may give a deal a number that would deal different cards. So the board is named by its
    # number, or by its file, only after checking that this leads to the same deal.
    words = (
        _by_number(source, board) or _by_file(boards, options, source, board) or _by_cards(board)
    )
    if game.allows_undo != game.variant.undo_by_default:
        words.append(flag("undo", game.allows_undo))
    if record is False:
        words.append("--no-record")
    elif game.counts(record):
        if game.moves:  # without --record, a game begun with --after would not count
            words.append("--record")
        for mark in game.marks:
            words += ["--mark", mark]
    if game.moves:
        words += ["--after", spell_moves(game.history[0], game.moves)]
    return command_line(["tripeaks", "play", *words])


def _by_number(source: Source, board: Board) -> list[str]:
    """Return arguments that name the board by its number.

    Return an empty list if the number and flags are not enough to deal the same board again.
    """
    origin = board.origin
    if origin.numbering is Numbering.IMPORTED or origin.variant.flags is None:
        return []
    for raw in (origin.raw, not origin.raw):
        if source.numbers or _is_dealt(replace(origin, raw=raw), board):
            words = [str(board.number)]
            if origin.numbering is not Numbering.NATIVE:
                words += ["--numbering", origin.numbering]
            elif raw:
                words.append("--raw")
            return words + _game_flags(origin)
    return []


def _is_dealt(origin: Origin, board: Board) -> bool:
    """Return whether dealing the board's number under `origin` is sure to give the same deal."""
    with suppress(TripeaksError):
        [batch] = NumberedSource([range(board.number, board.number + 1)], origin).batches(1)
        dealt = complete(batch, ())
        return dealt.observations() == [board.known] and not provisional_numbers(dealt)
    return False


def _by_file(
    boards: Sequence[str], options: BoardOptions, source: Source, board: Board
) -> list[str]:
    """Return arguments that name the board in its file, or [] if it cannot be found there again.

    The flags are repeated as the user gave them, because the file was read correctly with them.
    """
    if any(os.path.exists(w) and not (os.path.isfile(w) or os.path.isdir(w)) for w in boards):
        return []  # a pipe cannot be read again
    number = board.number if board.level is None else None
    again = playlist(source, Filter(), at_random=False, number=number, level=board.level)
    with suppress(TripeaksError), closing(again):
        if next(again).known == board.known:
            if source.total == 1:
                which = []
            elif board.level is None:
                which = ["--board", str(number)]
            else:
                which = ["--level", board.level]
            return [*boards, *which, *_given_flags(options)]
    return []


def _by_cards(board: Board) -> list[str]:
    """Return arguments that spell out the deal. This is the last resort, as it shows every card."""
    known = board.known
    cards = spell(known.variant.deal_line(known.deal))
    if known.is_half_played:
        cards = "\n".join(Shown(board.number, known, known.position).lines(Style()))
    return [cards, *_game_flags(board.origin)]


def _game_flags(origin: Origin) -> list[str]:
    variant = origin.variant
    flags = ["--game", variant.name] if variant.flags is None else [*variant.flags]
    if origin.effort != DEFAULT_EFFORT:
        flags += ["--effort", str(origin.effort)]
    return flags


def _given_flags(options: BoardOptions) -> list[str]:
    """Return the flags that would set these options."""
    words = []
    for name, value in asdict(options).items():
        if value is not None and (value is not False or name in _SWITCHES):
            words += flag(name, value).split(" ", 1)
    return words
