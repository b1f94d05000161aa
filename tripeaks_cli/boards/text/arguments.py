"""Tell cards on the command line from a mistyped file name."""

import re

from tripeaks_cli.boards.text.lines import scan
from tripeaks_cli.boards.text.spelling import ANY_SPELLING
from tripeaks_cli.boards.text.tokens import NOT_A_CARD, has_suit

_CARDS_IN_A_DEAL = 8  # with this many, other words are likelier slips than part of a name
_LONGEST_NAME = 48


def looks_like_cards(text: str) -> bool:
    """Whether an argument that names no file is a board or a position, even a faulty one."""
    if "\n" in text.strip():
        return True
    if re.search(r"[/\\]|\.[a-z]+$", text):
        return False
    line = scan(1, text, ANY_SPELLING)
    names = [token.name for token in line.tokens if token.name != NOT_A_CARD]
    if len(names) >= _CARDS_IN_A_DEAL or (len(text) > _LONGEST_NAME and text.isalnum()):
        return True
    is_all_cards = len(names) == len(line.tokens) > 1
    return is_all_cards and (len(line.words) > 1 or all(map(has_suit, names)))


def is_a_card(word: str) -> bool:
    """Whether a word is one card, or the mark for one, and so no board by itself."""
    tokens = scan(1, word, ANY_SPELLING).tokens
    return word in ("--", "??") or (len(tokens) == 1 and tokens[0].name != NOT_A_CARD)
