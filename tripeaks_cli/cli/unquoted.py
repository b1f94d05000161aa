"""Rewrite or refuse the arguments that click would misread.

These are cards without quotes, and several files after one --exclude or --from.
"""

import logging
import os
import re
from collections.abc import Sequence

import click

from tripeaks_cli.errors import TripeaksError

_log = logging.getLogger(__name__)


# A position whose first card is gone begins with "--", but it is not a flag.
_POSITION = re.compile(r"--(?:[\s,;|]|--)")
_FLAG = re.compile(r"--?[a-z]")
_NUMBERS = re.compile(r"\d[\d,_-]*")


def with_cards_as_one_word(program: click.Group, arguments: Sequence[str]) -> list[str]:
    """Return the arguments, after joining the cards of an unquoted board into one argument."""
    words = list(arguments)
    command = program.commands.get(words[0]) if words else None
    if command and any(parameter.name == "boards" for parameter in command.params):
        places = _bare_words(command, words)
        if _are_one_board([words[place] for place in places]):
            words[places[0]] = " ".join(words[place] for place in places)
            for place in reversed(places[1:]):
                del words[place]
        elif len(places) > 1:
            _check_one_value(words, places)
    # A space in front keeps click from reading a position as a flag.
    return [f" {word}" if _POSITION.match(word) else word for word in words]


def _bare_words(command: click.Command, words: list[str]) -> list[int]:
    """Return the indices of the words that are neither flags nor their values."""
    options = [option for option in command.params if isinstance(option, click.Option)]
    take_values = {flag for option in options if not option.is_flag for flag in option.opts}
    return [
        place
        for place in range(1, len(words))
        if words[place - 1] not in take_values and not _FLAG.match(words[place])
    ]


def _are_one_board(words: list[str]) -> bool:
    """Return whether these arguments are the cards of one board, rather than several BOARDS."""
    # A leading -- may just mark the end of the flags. Bare numbers are always board numbers.
    others = words[1:] if words[:1] == ["--"] else words
    doubtful = [w for w in others if not (_NUMBERS.fullmatch(w) or w == "-" or os.path.exists(w))]
    if not doubtful or len(others) < 2:
        return False
    from tripeaks_cli.board_text.lex import is_a_card, looks_like_cards

    return any(map(is_a_card, doubtful)) and looks_like_cards(" ".join(words))


def _check_one_value(words: list[str], places: list[int]) -> None:
    """Refuse, or warn of, several files after one `--exclude` or `--from`.

    The shell expands `--exclude old/*.csv` to several words. Only the first file would be excluded,
    and the others would be exported.
    """
    for place in places:
        flag = words[place - 2] if place > 2 else ""
        if flag in ("--exclude", "--from") and words[place] != "--":
            advice = f"Each {flag} takes only one file or range, so repeat the flag for each one"
            if place != places[0]:
                raise TripeaksError(
                    f"{advice}. To {words[0]} {words[place]} instead, put it before {flag}"
                )
            _log.warning(
                "%s and the arguments after it are %sed. %s.", words[place], words[0], advice
            )
