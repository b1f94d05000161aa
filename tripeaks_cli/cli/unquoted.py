"""Cards on the command line, which the parser would take for flags or for many arguments."""

import re
from collections.abc import Sequence

import click

_POSITION = re.compile(r"--(?:[\s,;|]|--)")  # begins with a card that is gone, and is no flag
_FEWEST_CARDS = 8  # fewer words are likelier to be some other mistake


def with_cards_as_one_word(program: click.Group, arguments: Sequence[str]) -> list[str]:
    words = list(arguments)
    command = program.commands.get(words[0]) if words else None
    places = _bare_words(command, words) if command else []
    if len(places) >= _FEWEST_CARDS and places[-1] - places[0] + 1 == len(places):
        from tripeaks_cli.boards.text.arguments import looks_like_cards

        run = slice(places[0], places[-1] + 1)
        if looks_like_cards(joined := " ".join(words[run])):
            words[run] = [joined]
    return [f" {word}" if _POSITION.match(word) else word for word in words]


def _bare_words(command: click.Command, words: list[str]) -> list[int]:
    """The places of the words that are neither flags nor their values."""
    options = [option for option in command.params if isinstance(option, click.Option)]
    take_values = {flag for option in options if not option.is_flag for flag in option.opts}
    return [
        place
        for place in range(1, len(words))
        if words[place - 1] not in take_values and not re.match(r"--?[a-z]", words[place])
    ]
