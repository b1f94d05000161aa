"""Say what is wrong with some words or cards, with the likeliest cause first."""

import re
from collections import Counter

from tripeaks_cli.boards.text.board import TypedBoard
from tripeaks_cli.boards.text.tokens import GAP, NOT_A_CARD, UNSEEN, WILD, Token, has_suit
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import DECK_NAMES, DECK_SIZE, NUMBERED_RANKS, RANKS, SUITS

_COUNT_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight")
_NEEDS_HEADER = "a table needs a header that names its deal column"
_ASSIGNMENT = re.compile(r"\s*(\w+)\s*=")
_ONE_AMONG_RANKS = re.compile(r"(?=.*1(?!0))[0-9atjqk.*?-]+", re.I)
# Each is a word that is no card, and why it may have been typed.
_LIKELY_CAUSES = [
    (re.compile(pattern, re.I), advice)
    for pattern, advice in [
        (r".*\ufffd.*", " (save the file as UTF-8)"),
        (r"\d+", f" (ranks are 1 to 13, and {_NEEDS_HEADER})"),
        (r"jokers?|wild", " (a wild is WW, in a game that has them)"),
        (r"1?o[cdhs]", " (a ten is T, 10 or 0: this has the letter O)"),
        (r"[x_#]+", " (type ?? for a card not seen, and -- for one that is gone)"),
    ]
]


def not_a_card(word: str, line: int, advice: str = "") -> TripeaksError:
    shown = "".join(c if c.isprintable() else "?" for c in word[:60])
    if "\ufffd" in shown or not advice:
        advice = next((why for typed, why in _LIKELY_CAUSES if typed.fullmatch(shown)), advice)
    return TripeaksError(f"line {line}: {shown} is not a card{advice}")


def check_words(board: TypedBoard) -> None:
    """Refuse a word that is no card, or that is spelt unlike the others."""
    tokens = [token for line in board.lines for token in line.tokens]
    if all(has_suit(token.name) for token in tokens):
        return
    _check_ones(tokens)
    for line in board.lines:
        for token in (token for token in line.tokens if token.name == NOT_A_CARD):
            if (name := _ASSIGNMENT.match(line.text)) and name[1] == token.word:
                raise TripeaksError(
                    f"line {line.number}: names before = are not read: begin the lines with "
                    "Tableau:, Waste: and Stock:"
                )
            is_prose = line.title_word and len(line.words) > 1 and not line.labels
            raise not_a_card(token.word, token.line, " (a comment starts with #)" * bool(is_prose))
    ranks = [token for token in tokens if len(token.name) == 1]
    suited = [token for token in tokens if has_suit(token.name)]
    if ranks and suited:
        if len({token.word for token in ranks}) > len(suited):
            raise not_a_card(suited[0].word, suited[0].line, " here: the others have no suit")
        counts = f" ({_NEEDS_HEADER})" if ranks[0] is tokens[0] and ranks[0].word.isdigit() else ""
        raise not_a_card(
            ranks[0].word, ranks[0].line, f": it has no suit, and the others do{counts}"
        )


def _check_ones(tokens: list[Token]) -> None:
    """Ranks as 1 to 13 can be read only as words of their own, and never beside A, J, Q or K."""
    if any(has_suit(token.name) for token in tokens):
        return
    words = {word.upper() for word in {token.word for token in tokens}}
    for token in tokens:
        in_run = token.name == NOT_A_CARD and _ONE_AMONG_RANKS.fullmatch(token.word[:200])
        if (in_run and len(token.word) > 2) or (token.word == "1" and "0" in words):
            raise TripeaksError(
                f"line {token.line}: with 1 for an Ace, 10 may be a ten, or an Ace and a 0 for "
                "ten: write A for each Ace, or ranks as 1 to 13 with spaces between"
            )
        if NUMBERED_RANKS.get(token.word) in words:
            rank = NUMBERED_RANKS[token.word]
            raise not_a_card(token.word, token.line, f" here: its rank is {rank} elsewhere")


def one_deck_faults(names: list[str]) -> str:
    """How these cards, or ranks, differ from one whole deck. Empty if in too many ways."""
    if any(map(has_suit, names)):
        return _card_faults(names)
    return _rank_faults(Counter(name for name in names if name not in (UNSEEN, GAP, WILD)))


def _card_faults(names: list[str]) -> str:
    faults = []
    missing = [name for name in DECK_NAMES if name not in names]
    for name, count in Counter(names).items():
        if count > 1 and has_suit(name):
            places = listed([str(i) for i, other in enumerate(names, 1) if other == name])
            times = "twice" if count == 2 else f"{count} times"
            faults.append(f"{name} appears {times} (cards {places})")
    if len(faults) > 6:
        return f"{len(faults)} cards appear more than once"
    if 0 < len(missing) <= 8:
        faults.append(f"{listed(missing)} {'is' if len(missing) == 1 else 'are'} missing")
    return listed(faults)


def _rank_faults(typed: Counter[str]) -> str:
    counts = [(typed[rank], rank) for rank in RANKS if typed[rank] != len(SUITS)]
    if len(counts) > 8 or typed.total() < DECK_SIZE - 8:
        counts = [(count, rank) for count, rank in counts if count > len(SUITS)]
    faults = [
        f"{_COUNT_WORDS[count] if count < len(_COUNT_WORDS) else count} {rank}{'s' * (count != 1)}"
        for count, rank in sorted(counts, key=lambda pair: -pair[0])
    ]
    return f"{listed(faults)}, where a deck has four of each rank" if faults else ""


def listed(items: list[str], most: int = 8) -> str:
    items = items if len(items) <= most else [*items[: most - 1], "more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
