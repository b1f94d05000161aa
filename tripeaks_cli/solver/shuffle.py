"""The shuffle behind every board number: Fisher-Yates, driven by the SplitMix64 generator.

Its output must never change, because a board number must always give the same deal.
docs/reference/numbering.md specifies it.
"""

import numpy as np

from tripeaks_cli.game.cards import WILD
from tripeaks_cli.game.layout import spots_in
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import GAMMA, mix
from tripeaks_cli.jit.kernel import kernel
from tripeaks_cli.jit.simd import Array


def shuffled_decks(variant: Variant, numbers: Array, redeals: Array | int = 0) -> Array:
    """Return the whole shuffled deck for each board number and count of redeals, one per row."""
    decks = np.tile(np.frombuffer(variant.deck.shuffled, np.uint8), (len(numbers), 1)).copy()
    attempts = np.broadcast_to(redeals, numbers.shape)
    _shuffle(numbers.astype(np.uint64), attempts.astype(np.uint64), decks)
    return decks


def dealt(variant: Variant, decks: Array) -> Array:
    """Deal from the top of each deck, and return the deal lines, one per row."""
    named_waste = list(variant.deck.named_waste)  # the first waste card, if the game names one
    from_deck = decks[:, : variant.deal_line_length - len(named_waste)]
    deals = np.insert(from_deck, [variant.layout.size] * len(named_waste), named_waste, axis=1)
    deals[:, list(spots_in(variant.layout.wild))] = WILD
    return np.ascontiguousarray(deals)


def shuffles(variant: Variant, numbers: Array, redeals: Array | int = 0) -> Array:
    """Return the deal line for each board number and count of redeals, one per row."""
    return dealt(variant, shuffled_decks(variant, numbers, redeals))


@kernel
def _shuffle(numbers: Array, redeals: Array, decks: Array) -> None:
    for row in range(len(decks)):
        deck = decks[row]
        rng = mix(mix(numbers[row]) + redeals[row])
        for i in range(len(deck) - 1, 0, -1):
            rng += GAMMA
            j = mix(rng) % np.uint64(i + 1)
            deck[i], deck[j] = deck[j], deck[i]
