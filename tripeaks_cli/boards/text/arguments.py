"""Tell cards on the command line from a mistyped file name."""

import re

from tripeaks_cli.boards.text.tokens import count_cards, split_words

_CARDS_IN_A_DEAL = 8  # at least, or the argument is more likely a mistyped file name


def looks_like_cards(text: str) -> bool:
    if re.search(r"[/\\]|\.[a-z]+$", text) and "\n" not in text:
        return False
    return count_cards(split_words(text)) >= _CARDS_IN_A_DEAL or (len(text) > 48 and text.isalnum())
