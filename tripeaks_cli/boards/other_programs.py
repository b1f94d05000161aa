"""Deal the boards that other programs' deal numbers stand for.

docs/reference/numbering.md describes each program's numbering.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import CARD_BY_NAME, DECK_SIZE, RANKS
from tripeaks_cli.game.choice import dealt_alike, usual_variant
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import PROGRAM_NAMES, Numbering
from tripeaks_cli.wording import listed

_ACE_OF_SPADES = bytes([CARD_BY_NAME["AS"]])


def _with_ace_last(deck: bytes) -> bytes:
    return deck.replace(_ACE_OF_SPADES, b"") + _ACE_OF_SPADES


# --- PySolFC and KPat


NEW_GENERATOR_FROM = 32_000  # PySolFC uses another random generator from this number on


def _pysolfc_deal(game: str, number: int) -> bytes:
    from pysol_cards.cards import createCards
    from pysol_cards.random import MTRandom

    # pysol_cards' own shuffle() is not used, because it deals number 32000 with the older random
    # generator, whereas PySolFC deals it with the newer one.
    if number < NEW_GENERATOR_FROM:
        deck = _microsoft_deal(game, number)
    else:
        deck = _in_dealing_order(MTRandom(number).shuffle(createCards(1)))
    return _with_ace_last(deck) if game in ("black-hole", "all-in-a-row") else deck


def _microsoft_deal(game: str, number: int) -> bytes:
    """Return the deck that Microsoft FreeCell's shuffle gives. It is the same for every game."""
    from pysol_cards.cards import createCards, ms_rearrange
    from pysol_cards.random import LCRandom31

    return _in_dealing_order(LCRandom31(number).shuffle(ms_rearrange(createCards(1))))


def _in_dealing_order(cards: list[Any]) -> bytes:
    """Convert a deck of `pysol_cards`, which is dealt from its end."""
    return bytes(CARD_BY_NAME[RANKS[card.rank - 1] + card.suit_s()] for card in reversed(cards))


# --- Solvitaire


_SOLVITAIRE_DECK = bytes(CARD_BY_NAME[rank + suit] for rank in RANKS for suit in "CHSD")
_SOLVITAIRE_STOCK = 16  # in Golf


def _solvitaire_deal(game: str, seed: int) -> bytes:
    words = _mersenne_twister(seed)
    deck = bytearray(_SOLVITAIRE_DECK)
    for i in range(DECK_SIZE - 1, 0, -1):
        j = _random_below(i + 1, words)
        deck[i], deck[j] = deck[j], deck[i]
    # Solvitaire deals from the end of the deck.
    dealt = bytes(reversed(deck))
    if game == "black-hole":
        return _with_ace_last(dealt)
    # In Golf it deals the stock first, with the last of those cards on top. Then it deals the
    # tableau, and the card that remains is the waste card.
    stock, tableau_and_waste = dealt[:_SOLVITAIRE_STOCK], dealt[_SOLVITAIRE_STOCK:]
    return tableau_and_waste + stock[::-1]


def _mersenne_twister(seed: int) -> Iterator[int]:
    """Yield the 32-bit words of C++'s `mt19937(seed)`. NumPy's legacy generator gives the same."""
    rng = np.random.RandomState(seed)
    while True:
        yield from rng.randint(2**32, size=DECK_SIZE, dtype=np.uint32).tolist()


def _random_below(count: int, words: Iterator[int]) -> int:
    """Return a random integer below `count`, in the same way as Boost's uniform_int_distribution.

    The words are divided into `count` buckets of equal size. A word beyond them is rejected.
    """
    bucket_size = 2**32 // count
    buckets = (word // bucket_size for word in words)
    return next(bucket for bucket in buckets if bucket < count)


# --- All the programs


class _Program(NamedTuple):
    games: tuple[str, ...]  # the built-in games that the program also has
    deal: Callable[[str, int], bytes]  # takes a game and a number, and returns a whole deal line


_PROGRAMS = {
    Numbering.PYSOLFC: _Program(("tripeaks", "golf", "black-hole", "all-in-a-row"), _pysolfc_deal),
    Numbering.KPAT: _Program(("golf",), _microsoft_deal),
    Numbering.SOLVITAIRE: _Program(("golf", "black-hole"), _solvitaire_deal),
}


def game_in(numbering: Numbering, variant: Variant) -> str:
    """Return the name of the other program's game that deals like `variant`, or raise an error."""
    games = _PROGRAMS[numbering].games
    for game in games:
        if dealt_alike(variant, usual_variant(game)):
            return game
    raise TripeaksError(
        f"{PROGRAM_NAMES[numbering]} has no deals of {variant.title}: its deal numbers work only "
        f"for {listed(list(games))}. Give --game"
    )


def deals_of(numbering: Numbering, variant: Variant, numbers: NDArray[Any]) -> NDArray[np.uint8]:
    """Return the deal line of each of another program's deal numbers, one in each row."""
    game, deal = game_in(numbering, variant), _PROGRAMS[numbering].deal
    decks = b"".join(deal(game, number) for number in numbers.tolist())
    rows = np.frombuffer(decks, np.uint8).reshape(-1, DECK_SIZE)
    return rows[:, : variant.deal_line_length].copy()
