"""Turn the names of cards into cards. Suits are made up, and a lone unknown card is deduced."""

from collections import Counter
from typing import NamedTuple

from tripeaks_cli.board_text.games import Expected
from tripeaks_cli.board_text.lex import (
    GAP,
    UNSEEN,
    WILD,
    has_suit,
)
from tripeaks_cli.board_text.mistakes import one_deck_faults
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import (
    CARD_NAMES,
    DECK_SIZE,
    RANKS,
    SUITS,
)
from tripeaks_cli.game.variant import Variant

_CARD_BY_NAME = {name: card for card, name in CARD_NAMES.items()}


class Identified(NamedTuple):
    """The cards that a list of names stands for, with notes on what had to be assumed."""

    cards: bytes
    made_up_suits: bool
    notes: list[str]


def check_one_deck(names: list[str], expected: Expected, *, may_be_short: bool) -> None:
    """Raise an error if a board of a one-deck game repeats a card or has more than 52 cards.

    A board that is exactly one card short is also refused, unless `may_be_short` is true. `names`
    must be in the order typed, so that the message numbers the cards as the typist would.
    """
    names = _without_one_suit(names, expected.variant) or names
    typed = Counter(name for name in names if name not in (UNSEEN, GAP, WILD))
    repeats = any(count > (1 if has_suit(name) else len(SUITS)) for name, count in typed.items())
    count = len(names) - names.count(GAP)
    is_whole_deal = count == expected.variant.deal_line_length
    one_short = count == DECK_SIZE - 1 and not is_whole_deal and not may_be_short
    if repeats or one_short or count > DECK_SIZE:
        is_miscounted = count > DECK_SIZE or (count < DECK_SIZE and not may_be_short)
        size = f"{count} cards instead of {DECK_SIZE}" if is_miscounted else ""
        hint = (
            ". If the missing card has been played, list it after Gone:"
            if one_short and not repeats
            else ""
        )
        raise TripeaksError(": ".join(filter(None, (size, one_deck_faults(names)))) + hint)


def identify(names: list[str], variant: Variant) -> Identified:
    """Turn names into cards, making up any missing suits and deducing a lone unknown card.

    `names` lists the tableau in spot order, then the waste card, and then any other cards.
    """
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
        left = Counter(_deck_names(variant, ranks_only)) - Counter(names)
        if len(left) == 1:
            (missing,) = left
            names[names.index(UNSEEN)] = missing
            notes.append(f"the unknown card must be {missing}")
    if ranks_only:
        _make_up_suits(names, variant)
    return Identified(bytes(map(_CARD_BY_NAME.__getitem__, names)), ranks_only, notes)


def _deck_names(variant: Variant, ranks_only: bool) -> list[str]:
    """Return the name, or only the rank, of every card in a game's deck."""
    names = [CARD_NAMES[card] for card in sorted(variant.cards.elements())]
    return [name[0] if ranks_only and has_suit(name) else name for name in names]


def _without_one_suit(names: list[str], variant: Variant) -> list[str] | None:
    """Return the names without suits if one suit was used for every card, or else None.

    The suit is dropped only if `names` has more cards of that suit than the deck has.
    """
    suited = list(filter(has_suit, names))
    if len({name[1] for name in suited}) != 1 or len(suited) <= len(RANKS) * variant.deck.decks:
        return None
    return [name[0] if has_suit(name) else name for name in names]


def _make_up_suits(names: list[str], variant: Variant) -> None:
    """Give a suit to each rank in `names`, in place.

    The face-up cards get their suits first, so that those suits reveal nothing about hidden cards.
    """
    size = variant.layout.size  # This is also the index of the waste card in `names`.
    decks = variant.deck.decks
    unused = {rank: [rank + suit for suit in SUITS * decks] for rank in RANKS}
    if variant.deck.named_waste:
        # The rules name the first waste card. If the typed waste card has the same rank, it is
        # assumed to be that card.
        first_waste = CARD_NAMES[variant.deck.named_waste[0]]
        rank = first_waste[0]
        if len(names) > size and names[size] == rank:
            names[size] = first_waste
            unused[rank].remove(first_waste)
    shown = [spot for spot in range(size) if variant.layout.face_up >> spot & 1] + [size]
    for place in sorted(range(len(names)), key=lambda place: place not in shown):
        if (rank := names[place]) in unused:
            if not unused[rank]:
                raise TripeaksError(
                    f"too many {rank}s: the deck of {variant.title} has {len(SUITS) * decks}"
                )
            names[place] = unused[rank].pop(0)
