"""Words of BOARDS that the parser would misread: cards without quotes, and a list for --exclude."""

import logging
import os
import re
from collections.abc import Sequence

import click

from tripeaks_cli.errors import TripeaksError

_POSITION = re.compile(r"--(?:[\s,;|]|--)")  # begins with a card that is gone, and is no flag
_FLAG = re.compile(r"--?[a-z]")
_NUMBERS = re.compile(r"\d[\d,_-]*")

_log = logging.getLogger(__name__)


def with_cards_as_one_word(program: click.Group, arguments: Sequence[str]) -> list[str]:
    words = list(arguments)
    command = program.commands.get(words[0]) if words else None
    if command and any(parameter.name == "boards" for parameter in command.params):
        places = _bare_words(command, words)
        if _are_one_board([words[place] for place in places]):
            words[places[0]] = " ".join(words[place] for place in places)
            for place in reversed(places[1:]):
                del words[place]
        elif places[1:]:
            _check_excluded(words, places)
    return [f" {word}" if _POSITION.match(word) else word for word in words]


def _bare_words(command: click.Command, words: list[str]) -> list[int]:
    """The places of the words that are neither flags nor their values."""
    options = [option for option in command.params if isinstance(option, click.Option)]
    take_values = {flag for option in options if not option.is_flag for flag in option.opts}
    return [
        place
        for place in range(1, len(words))
        if words[place - 1] not in take_values and not _FLAG.match(words[place])
    ]


def _are_one_board(words: list[str]) -> bool:
    # A first -- may only end the flags, and bare numbers are always board numbers.
    others = words[1:] if words[:1] == ["--"] else words
    doubtful = [w for w in others if not (_NUMBERS.fullmatch(w) or w == "-" or os.path.exists(w))]
    if not (doubtful and others[1:]):
        return False
    from tripeaks_cli.boards.text.arguments import is_a_card, looks_like_cards

    return any(map(is_a_card, doubtful)) and looks_like_cards(" ".join(words))


def _check_excluded(words: list[str], places: list[int]) -> None:
    """`--exclude old/*.csv` would leave out the first file, and export the others."""
    for place in places:
        if place > 2 and words[place - 2] == "--exclude" and words[place] != "--":
            advice = "--exclude takes one BOARDS: repeat it for each"
            if place != places[0]:
                raise TripeaksError(f"{advice}, or put {words[place]} before it to export that")
            _log.warning("Exporting %s and what follows. %s.", words[place], advice)
