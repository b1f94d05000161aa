"""Where each card's name goes in a picture, so that all can be read. Lengths are in card widths."""

import math
from collections.abc import Iterator, Sequence
from itertools import count, product
from typing import NamedTuple

from tripeaks_cli.game.geometry import Rectangle

_WIDTH, _HEIGHT = 0.64, 0.36
_SCALES = (1, 0.8, 0.6)  # a smaller name is better than one that is off its card
_MARGIN = 0.03
_STEPS = 4  # from edge to edge of a card
_RING_STEP = 0.2  # between the rings in which a tag seeks room


class Label(NamedTuple):
    box: Rectangle
    is_tag: bool = False  # too little of its card shows, so it lies on top and points to it


def labels_for(cards: Sequence[Rectangle]) -> list[Label]:
    """For cards in the order that they are drawn. No label overlaps another."""
    on_cards = [_on_card(card, cards[index + 1 :]) for index, card in enumerate(cards)]
    taken, labels = [box for box in on_cards if box], []
    for card, box in zip(cards, on_cards, strict=True):
        if box is None:
            taken.append(next(tag for tag in _around(card) if not any(map(tag.overlaps, taken))))
        labels.append(Label(box) if box else Label(taken[-1], is_tag=True))
    return labels


def _on_card(card: Rectangle, later: Sequence[Rectangle]) -> Rectangle | None:
    above = [other for other in later if other.overlaps(card)]
    return next((box for box in _places(card) if not any(map(box.overlaps, above))), None)


def _places(card: Rectangle) -> Iterator[Rectangle]:
    """The best first: large, upright, and near the top left corner."""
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
    """Ever further from its centre."""
    for ring in count():
        for step in range(places := 6 * ring or 1):
            angle, radius = 2 * math.pi * step / places, ring * _RING_STEP
            x, y = card.x + radius * math.sin(angle), card.y + radius * math.cos(angle)
            yield Rectangle(x, y, 0.8 * _WIDTH, 0.8 * _HEIGHT)
