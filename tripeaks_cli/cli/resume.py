"""The command that goes on with a game from where it was left."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace

from tripeaks_cli.boards.source import RangeSource, Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import Deck, spell
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.play.game import Game
from tripeaks_cli.play.playlist import playlist


def resume_command(boards: str, source: Source, game: Game) -> str:
    rules = source.origin.rules
    words = [*_naming(boards, source, game.number, game.position.deck), *rules.flags()]
    if game.allows_undo != rules.undo_by_default:
        words.append("--undo" if game.allows_undo else "--no-undo")
    if game.line:
        words += ["--after", spell(game.line)]
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join(["tripeaks", "play", *words])


def _naming(boards: str, source: Source, number: int, deck: Deck) -> list[str]:
    """Words for this very deal. A file may be wrong about its numbers, so each way is tried."""
    with suppress(TripeaksError):
        for words, named in _by_number(source, number):
            if isinstance(source, RangeSource) or _deck_of(named, number) == deck:
                return words
    is_pipe = os.path.exists(boards) and not (os.path.isfile(boards) or os.path.isdir(boards))
    with suppress(TripeaksError):
        if not is_pipe and _deck_of(source, number) == deck:
            return [boards] if source.total == 1 else [boards, "--board", str(number)]
    return [spell(deck)]  # the last resort, as it shows the hidden cards


def _by_number(source: Source, number: int) -> Iterator[tuple[list[str], Source]]:
    origin = source.origin
    if origin.numbering == "imported":
        return
    for raw in (origin.raw, not origin.raw):
        flags = (
            ["--raw"] * raw if origin.numbering == "native" else ["--numbering", origin.numbering]
        )
        options = replace(BoardOptions(**origin.as_dict()), raw=raw)
        yield [str(number), *flags], RangeSource(range(number, number + 1), options)


def _deck_of(source: Source, number: int) -> Deck:
    with closing(playlist(source, (), at_random=False, number=number)) as boards:
        return next(boards)[1].deck
