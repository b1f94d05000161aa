"""Cards as people spell them, and the check that they make one deck."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import (
    CARD_BY_NAME,
    DECK_NAMES,
    DECK_SIZE,
    RANKS,
    SUIT_SYMBOLS,
    SUITS,
)

UNKNOWN = "??"
_WORD = re.compile(r"[^\s,;|\"'`\u2018\u2019\u201c\u201d\[\]()<>\u200b\ufeff]+")
_LOOSE_SYMBOL = re.compile(r"(?<![^\s,;])(10|\w) (?=[♣♦♥♠♧♢♡♤][\ufe0e\ufe0f]?(?!\w))")
_GROUP_END = re.compile(r"[|;\])]")
_RANK, _SUIT = f"[{RANKS}]", f"[{SUITS}]"
_SUITED_RUN = re.compile(rf"(?:{_RANK}{_SUIT}|\?\?)+")
_RANK_RUN = re.compile(rf"(?:{_RANK}|\?)+")
_SUIT_FIRST = re.compile(_SUIT + _RANK)
_COUNT_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight")
# Suits are handed out from the cards that either game shows first, so that a made-up suit on the
# opening screen says nothing about the hidden cards.
_SUITING_ORDER = (*range(18, 29), *range(18), *range(29, DECK_SIZE))


class Token(NamedTuple):
    """A card: `name` is such as "TS", a rank alone, or UNKNOWN."""

    name: str
    line: int
    word: str  # as typed


def split_words(text: str) -> list[str]:
    if not text.isascii():
        text = _LOOSE_SYMBOL.sub(r"\1", unicodedata.normalize("NFKC", text))
    words = (word.rstrip(".").strip(":*") for word in _WORD.findall(text))
    return [word for word in words if word.strip("-=*_")]


def split_groups(text: str) -> list[list[str]]:
    """The words of a line, in the groups that bars, semicolons, brackets or runs set apart."""
    words = split_words(text)
    pieces = _GROUP_END.split(text)
    marked = list(filter(None, map(split_words, pieces))) if len(pieces) > 1 else [words]
    for groups in (marked, [[word] for word in words]):
        if 1 < len(groups) < DECK_SIZE and sum(count_cards(group) > 2 for group in groups) > 1:
            return groups
    return [words]


def count_cards(words: list[str]) -> int:
    return sum(len(names_in(word)) for word in words)


def names_in(word: str) -> list[str]:
    """The cards that a word spells: one, several run together, or none."""
    name = word.upper().translate(SUIT_SYMBOLS).replace("10", "T").replace("0", "T")
    if name in DECK_NAMES:
        return [name]
    if name == "XX":
        return [UNKNOWN]
    if _SUITED_RUN.fullmatch(name):
        return [name[i : i + 2] for i in range(0, len(name), 2)]
    if _RANK_RUN.fullmatch(name):
        return [UNKNOWN if rank == "?" else rank for rank in name]
    return [name[::-1]] if _SUIT_FIRST.fullmatch(name) else []


def tokens_in(words: list[str], line: int) -> list[Token]:
    tokens = []
    for word in words:
        if not (names := names_in(word)):
            raise not_a_card(word, line)
        tokens += [Token(name, line, word) for name in names]
    return tokens


def not_a_card(word: str, line: int, advice: str = "") -> TripeaksError:
    shown = "".join(c if c.isprintable() else "?" for c in word[:60])
    if "\ufffd" in shown:
        advice = " (save the file as UTF-8)"
    elif shown.isdigit() and not advice:
        advice = " (an Ace is A, and a table needs a header that names its deal column)"
    return TripeaksError(f"line {line}: {shown} is not a card{advice}")


def check_one_notation(tokens: list[Token]) -> None:
    """Refuse a bare rank among cards with suits, such as a count or a board number."""
    bare = [token for token in tokens if len(token.name) == 1]
    suited = [token for token in tokens if token.name in CARD_BY_NAME]
    if bare and suited:
        if len({token.word for token in bare}) > len(suited):
            raise not_a_card(suited[0].word, suited[0].line, " here: the others have no suit")
        raise not_a_card(bare[0].word, bare[0].line, ": it has no suit, and the others do")


def to_deck(names: list[str]) -> tuple[bytes, bool, str]:
    """The deck, whether its suits are made up, and a note on anything assumed."""
    unknown = names.count(UNKNOWN)
    if unknown > 1:
        raise TripeaksError(f"{unknown} unknown cards: exact solving needs every card")
    known = [name for name in names if name != UNKNOWN]
    notes = []
    suits = {name[1:] for name in known}
    if len(suits) == 1 and suits != {""} and len(known) > len(RANKS):
        notes.append("every card has the same suit, so only the ranks were read")
        names = [name if name == UNKNOWN else name[0] for name in names]
        suits = {""}
    ranks_only = suits == {""}
    whole = Counter(RANKS * len(SUITS) if ranks_only else DECK_NAMES)
    typed = Counter(name for name in names if name != UNKNOWN)
    if len(names) != DECK_SIZE or typed - whole:
        size = "" if len(names) == DECK_SIZE else f"{len(names)} cards instead of {DECK_SIZE}"
        details = _rank_faults(typed) if ranks_only else _card_faults(names)
        raise TripeaksError(": ".join(filter(None, (size, details))))
    if unknown:
        (missing,) = whole - typed
        notes.append(f"the unknown card must be {missing}")
        names = [missing if name == UNKNOWN else name for name in names]
    if ranks_only:
        unused, names = {rank: iter(SUITS) for rank in RANKS}, list(names)
        for position in _SUITING_ORDER:
            names[position] += next(unused[names[position]])
    return bytes(CARD_BY_NAME[name] for name in names), ranks_only, "; ".join(notes)


def _card_faults(names: list[str]) -> str:
    faults = []
    missing = [name for name in DECK_NAMES if name not in names]
    for name, count in Counter(names).items():
        if count > 1 and name != UNKNOWN:
            places = _listed([str(i) for i, other in enumerate(names, 1) if other == name])
            times = "twice" if count == 2 else f"{count} times"
            faults.append(f"{name} appears {times} (cards {places})")
    if len(faults) > 6 or len(missing) > 8:
        return ""
    if missing:
        faults.append(f"{_listed(missing)} {'is' if len(missing) == 1 else 'are'} missing")
    return _listed(faults)


def _rank_faults(typed: Counter[str]) -> str:
    counts = [(typed[rank], rank) for rank in RANKS if typed[rank] != len(SUITS)]
    if not counts or len(counts) > 8:
        return "" if typed.total() != DECK_SIZE else "a deck has four cards of each rank"
    faults = [
        f"{_COUNT_WORDS[count] if count < len(_COUNT_WORDS) else count} {rank}{'s' * (count != 1)}"
        for count, rank in sorted(counts, key=lambda pair: -pair[0])
    ]
    return f"{_listed(faults)}, where a deck has four of each rank"


def _listed(items: list[str]) -> str:
    items = items if len(items) <= 8 else [*items[:7], "more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
