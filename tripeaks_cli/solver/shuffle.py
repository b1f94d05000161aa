"""SplitMix64 and Fisher-Yates: the shuffle behind every board number. It never changes."""

import numpy as np

from tripeaks_cli.game.cards import WILD
from tripeaks_cli.game.layout import spots_in
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import GAMMA, mix
from tripeaks_cli.jit.kernel import kernel
from tripeaks_cli.jit.simd import Array


def shuffled_decks(variant: Variant, numbers: Array, redeals: Array | int = 0) -> Array:
    """The whole deck of each (number, redeals), a row each."""
    decks = np.tile(np.frombuffer(variant.deck.shuffled, np.uint8), (len(numbers), 1)).copy()
    attempts = np.broadcast_to(redeals, numbers.shape)
    _shuffle(numbers.astype(np.uint64), attempts.astype(np.uint64), decks)
    return decks


def dealt(variant: Variant, decks: Array) -> Array:
    """The deal lines that come off the top of these decks."""
    named, size = list(variant.deck.named_waste), variant.layout.size
    deals = np.insert(decks[:, : variant.line_length - len(named)], [size] * len(named), named, 1)
    deals[:, list(spots_in(variant.layout.wild))] = WILD
    return np.ascontiguousarray(deals)


def shuffles(variant: Variant, numbers: Array, redeals: Array | int = 0) -> Array:
    """The deal line of each (number, redeals), a row each."""
    return dealt(variant, shuffled_decks(variant, numbers, redeals))


@kernel
def _shuffle(numbers: Array, redeals: Array, decks: Array) -> None:
    for row in range(len(decks)):
        deck = decks[row]
        state = mix(mix(numbers[row]) + redeals[row])
        for i in range(len(deck) - 1, 0, -1):
            state += GAMMA
            j = mix(state) % np.uint64(i + 1)
            deck[i], deck[j] = deck[j], deck[i]
