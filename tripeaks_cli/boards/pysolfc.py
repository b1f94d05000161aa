"""PySolFC's deals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import CARD_BY_NAME, DECK_SIZE, RANKS
from tripeaks_cli.game.choice import dealt_alike, usual_variant
from tripeaks_cli.game.variant import Variant

NEW_GENERATOR_FROM = 32_000
# The games that PySolFC shares with us, and whether it moves the Ace of Spades to the end.
_ACE_LAST = {"tripeaks": False, "golf": False, "black-hole": True, "all-in-a-row": True}
_ACE = bytes([CARD_BY_NAME["AS"]])


def check_in_pysolfc(variant: Variant) -> None:
    _moves_the_ace(variant)


def _moves_the_ace(variant: Variant) -> bool:
    for name, ace_last in _ACE_LAST.items():
        if dealt_alike(variant, usual_variant(name)):
            return ace_last
    raise TripeaksError(
        f"PySolFC has no deals of {variant.title}: its numbers serve {', '.join(_ACE_LAST)}"
    )


def pysolfc_deals(variant: Variant, numbers: NDArray[Any]) -> NDArray[np.uint8]:
    decks = [_deck(number) for number in numbers.tolist()]
    if _moves_the_ace(variant):
        decks = [deck.replace(_ACE, b"") + _ACE for deck in decks]
    rows = np.frombuffer(b"".join(decks), np.uint8).reshape(-1, DECK_SIZE)
    return rows[:, : variant.line_length].copy()


def _deck(number: int) -> bytes:
    from pysol_cards.cards import createCards, ms_rearrange
    from pysol_cards.random import LCRandom31, MTRandom

    # Not pysol_cards' own shuffle(), which keeps the older generator for one deal too many.
    if number < NEW_GENERATOR_FROM:
        talon = LCRandom31(number).shuffle(ms_rearrange(createCards(1)))
    else:
        talon = MTRandom(number).shuffle(createCards(1))
    return bytes(CARD_BY_NAME[RANKS[card.rank - 1] + card.suit_s()] for card in reversed(talon))
