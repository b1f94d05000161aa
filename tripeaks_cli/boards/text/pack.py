"""From names to the cards of a game's pack: suits made up, and a lone unknown card deduced."""

from collections import Counter
from typing import NamedTuple

from tripeaks_cli.boards.text.faults import one_deck_faults
from tripeaks_cli.boards.text.games import GUESSED, Expected, is_one_of
from tripeaks_cli.boards.text.tokens import GAP, UNSEEN, WILD, has_suit
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import CARD_NAMES, DECK_SIZE, RANKS, SUITS
from tripeaks_cli.game.variant import Variant

_CARD_BY_NAME = {name: card for card, name in CARD_NAMES.items()}
# The places of the cards that TriPeaks shows first. Golf shows them too.
_SHOWN_FIRST = range(18, 29)


class Identified(NamedTuple):
    cards: bytes
    made_up_suits: bool
    notes: list[str]


def check_one_deck(names: list[str], expected: Expected, *, may_be_short: bool) -> None:
    """For TriPeaks and Golf, in the order typed: a message then counts as the typist would."""
    names = _without_one_suit(names, expected.variant) or names
    typed = Counter(name for name in names if name not in (UNSEEN, GAP, WILD))
    repeats = any(count > (1 if has_suit(name) else len(SUITS)) for name, count in typed.items())
    count = len(names) - names.count(GAP)
    one_short = count == DECK_SIZE - 1 != expected.variant.line_length and not may_be_short
    if repeats or one_short or count > DECK_SIZE:
        is_miscounted = count > DECK_SIZE or (count < DECK_SIZE and not may_be_short)
        size = f"{count} cards instead of {DECK_SIZE}" * is_miscounted
        hint = "" if repeats or not one_short else ". If it has been played, list it after Gone:"
        raise TripeaksError(": ".join(filter(None, (size, one_deck_faults(names)))) + hint)


def identify(names: list[str], variant: Variant) -> Identified:
    """`names` are those of the tableau in spot order, the waste card, and then any others."""
    notes = []
    if ranks := _without_one_suit(names, variant):
        names = ranks
        notes.append("every card has the same suit, so only the ranks were read")
    ranks_only = any(len(name) == 1 for name in names)
    names = [
        WILD if name == UNSEEN and variant.layout.wild >> place & 1 else name
        for place, name in enumerate(names)
    ]
    if names.count(UNSEEN) == 1:
        left = Counter(_pack_names(variant, ranks_only)) - Counter(names)
        if len(left) == 1:
            names[names.index(UNSEEN)] = missing = next(iter(left))
            notes.append(f"the unknown card must be {missing}")
    if ranks_only:
        _make_up_suits(names, variant)
    return Identified(bytes(map(_CARD_BY_NAME.__getitem__, names)), ranks_only, notes)


def _pack_names(variant: Variant, ranks_only: bool) -> list[str]:
    names = [CARD_NAMES[card] for card in sorted(variant.cards.elements())]
    return [name[0] if ranks_only and has_suit(name) else name for name in names]


def _without_one_suit(names: list[str], variant: Variant) -> list[str] | None:
    """The ranks alone, if every card was given the same suit."""
    suited = list(filter(has_suit, names))
    if len({name[1] for name in suited}) != 1 or len(suited) <= len(RANKS) * variant.pack.decks:
        return None
    return [name[0] if has_suit(name) else name for name in names]


def _make_up_suits(names: list[str], variant: Variant) -> None:
    """The cards on show get theirs first, so that a suit says nothing of the hidden cards."""
    size, decks = variant.layout.size, variant.pack.decks
    unused = {rank: [rank + suit for suit in SUITS * decks] for rank in RANKS}
    for named in map(CARD_NAMES.__getitem__, variant.pack.named_waste):
        if names[size : size + 1] == [named[0]]:
            names[size] = named
            unused[named[0]].remove(named)
    shown = [spot for spot in range(size) if variant.layout.face_up >> spot & 1] + [size]
    first = _SHOWN_FIRST if is_one_of(variant, GUESSED) else shown
    for place in sorted(range(len(names)), key=lambda place: place not in first):
        if (rank := names[place]) in unused:
            if not unused[rank]:
                raise TripeaksError(
                    f"too many {rank}s: the pack of {variant.title} has {len(SUITS) * decks}"
                )
            names[place] = unused[rank].pop(0)
