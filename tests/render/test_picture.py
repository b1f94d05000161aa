"""How special cards and long stocks look in a picture."""

import io
from itertools import combinations

import numpy as np
from matplotlib.image import imread
from support import opening

from tripeaks_cli.game.gamefile import variant_of
from tripeaks_cli.render.picture import laid_out, write_sheet


def stack(fuses, stock=0):
    """Return a board with two cards in one place. Spot 1 lies on top."""
    spots = [{"x": 0, "y": 0}] * 2
    game = {"name": "stack", "card_size": [1, 1.4], "cover": "overlap", "spots": spots}
    specials = [{"kind": "fuse", "spots": fuses, "count": 5}]
    variant = variant_of(game | {"stock": stock, "specials": specials})
    return opening(variant, bytes(range(variant.deal_line_length)))


def purple_height(position):
    """Return how many rows of pixels have any of the purple that frames a special card."""
    stream = io.BytesIO()
    write_sheet([("", position)], stream, "png")
    stream.seek(0)
    is_purple = np.abs(imread(stream)[..., :3] * 255 - [0x6A, 0x2C, 0x91]).max(axis=2) < 12
    return is_purple.any(axis=1).sum()


def test_the_frame_of_a_buried_card_does_not_show():
    # The buried card still has a small tag, with a frame of its own.
    assert 0 < purple_height(stack([0])) < purple_height(stack([1])) / 3


def test_rows_of_the_stock_do_not_overlap():
    stock = [placed.body for placed in laid_out(stack([0], stock=30))[-30:]]
    assert len({body.y for body in stock}) == 3
    assert not any(a.overlaps(b) for a, b in combinations(stock, 2) if a.y != b.y)
