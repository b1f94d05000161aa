"""The shuffle behind every board number: Fisher-Yates, driven by the SplitMix64 generator.

Its output must never change, because a board number must always give the same deal.
docs/reference/numbering.md specifies it.
"""

from collections import Counter

import numpy as np

from tripeaks_cli.game.cards import UNKNOWN, WILD
from tripeaks_cli.game.layout import spots_in
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import GAMMA, mix
from tripeaks_cli.jit.kernel import kernel
from tripeaks_cli.jit.simd import Array


def shuffled_decks(
    variant: Variant, numbers: Array, redeals: Array | int = 0, fixed: bytes | None = None
) -> Array:
    """Return the whole shuffled deck for each board number and count of redeals, one per row.

    `fixed` is a deal line that has passed `Variant.check_deck_order`. Its known cards keep their
    places, and only the other cards are shuffled.
    """
    if fixed is None:
        return _shuffled(variant.deck.parts, numbers, redeals)
    deck = variant.deck_for(fixed)
    free_parts = [
        bytes((Counter(part) - Counter(deck[places])).elements())
        for part, places in zip(variant.deck.parts, variant.deck.part_places, strict=True)
    ]
    decks = np.tile(np.frombuffer(deck, np.uint8), (len(numbers), 1))
    decks[:, free_places(variant, fixed)] = _shuffled(free_parts, numbers, redeals)
    return decks


def free_places(variant: Variant, fixed: bytes | None) -> Array:
    """Return the places in the deck whose cards the deal line `fixed` leaves to the shuffle."""
    if fixed is None:
        return np.arange(len(variant.deck.shuffled))
    return np.flatnonzero(np.frombuffer(variant.deck_for(fixed), np.uint8) == UNKNOWN)


def _shuffled(parts: list[bytes], numbers: Array, redeals: Array | int) -> Array:
    """Shuffle each part separately, and return the joined parts, one row for each number."""
    decks = np.tile(np.frombuffer(b"".join(parts), np.uint8), (len(numbers), 1)).copy()
    attempts = np.broadcast_to(redeals, numbers.shape)
    part_sizes = np.array([len(part) for part in parts], np.int64)
    _shuffle(numbers.astype(np.uint64), attempts.astype(np.uint64), part_sizes, decks)
    return decks


def dealt(variant: Variant, decks: Array) -> Array:
    """Deal from the top of each deck, and return the deal lines, one per row."""
    named_waste = list(variant.deck.named_waste)  # the first waste card, if the game names one
    from_deck = decks[:, : variant.cards_dealt]
    deals = np.insert(from_deck, [variant.layout.size] * len(named_waste), named_waste, axis=1)
    deals[:, list(spots_in(variant.layout.wild))] = WILD
    return np.ascontiguousarray(deals)


def shuffles(variant: Variant, numbers: Array, redeals: Array | int = 0) -> Array:
    """Return the deal line for each board number and count of redeals, one per row."""
    return dealt(variant, shuffled_decks(variant, numbers, redeals))


@kernel
def _shuffle(numbers: Array, redeals: Array, part_sizes: Array, decks: Array) -> None:
    for row in range(len(decks)):
        rng = mix(mix(numbers[row]) + redeals[row])
        start = 0
        for size in part_sizes:  # the generator runs on from one part to the next
            part = decks[row][start : start + size]
            start += size
            for i in range(size - 1, 0, -1):
                rng += GAMMA
                j = mix(rng) % np.uint64(i + 1)
                part[i], part[j] = part[j], part[i]
