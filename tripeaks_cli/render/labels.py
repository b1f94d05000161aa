"""Place each card's name in a picture so that all can be read. Lengths are in card widths."""

import math
from collections.abc import Iterator, Sequence
from itertools import count, product
from typing import NamedTuple

from tripeaks_cli.game.geometry import Rectangle

_WIDTH, _HEIGHT = 0.64, 0.36  # the size of a label
_SCALES = (1, 0.8, 0.6)  # a smaller name is better than one that is off its card
_MARGIN = 0.03
_STEPS = 4  # a label is moved across its card, and down it, in this many steps
_RING_STEP = 0.2  # the distance between the rings on which a tag is tried


class Label(NamedTuple):
    """Where a card's name is drawn.

    If too little of the card shows, the label is a tag: it is drawn over all the cards, and a line
    joins it to the card that it names.
    """

    box: Rectangle
    is_tag: bool = False


def labels_for(cards: Sequence[Rectangle]) -> list[Label]:
    """Return a label for each card, none overlapping another. `cards` must be in drawing order."""
    on_cards = [_on_card(card, cards[index + 1 :]) for index, card in enumerate(cards)]
    taken = [box for box in on_cards if box]
    labels = []
    for card, box in zip(cards, on_cards, strict=True):
        if box is None:
            tag = next(place for place in _around(card) if not any(map(place.overlaps, taken)))
            taken.append(tag)
            labels.append(Label(tag, is_tag=True))
        else:
            labels.append(Label(box))
    return labels


def _on_card(card: Rectangle, later: Sequence[Rectangle]) -> Rectangle | None:
    """Return the best box on the card that no card drawn later hides, or None if there is none."""
    above = [other for other in later if other.overlaps(card)]
    return next((box for box in _places(card) if not any(map(box.overlaps, above))), None)


def _places(card: Rectangle) -> Iterator[Rectangle]:
    """Yield the label boxes that fit on a card, best first: large, upright and at the top left."""
    upright = (card.degrees + 45) % 90 - 45
    for scale, degrees in product(_SCALES, (upright, upright + 90)):
        box = Rectangle(0, 0, scale * _WIDTH, scale * _HEIGHT, degrees)
        across = card.width / 2 - box.reach(card.degrees) - _MARGIN
        down = card.height / 2 - box.reach(card.degrees + 90) - _MARGIN
        if min(across, down) >= 0:
            steps = [2 * step / _STEPS - 1 for step in range(_STEPS + 1)]
            for below, right in product(steps, steps):
                x, y = card.point(right * across, below * down)
                yield box._replace(x=x, y=y)


def _around(card: Rectangle) -> Iterator[Rectangle]:
    """Yield an endless series of boxes for a tag, on ever wider rings around the card's centre."""
    for ring in count():
        places = max(6 * ring, 1)
        radius = ring * _RING_STEP
        for step in range(places):
            angle = 2 * math.pi * step / places
            x, y = card.x + radius * math.sin(angle), card.y + radius * math.cos(angle)
            yield Rectangle(x, y, 0.8 * _WIDTH, 0.8 * _HEIGHT)
