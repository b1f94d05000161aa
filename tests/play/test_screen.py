"""Every layout must fit a screen of 80 x 24, with a key shown for every open card."""

import random
import re
from itertools import pairwise

import numpy as np
import pytest
from support import DATA, GOLF, SPECIALS, TRIPEAKS, random_specials, random_variant

from tripeaks_cli.game.cards import CARD_NAMES, TILE
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.gamefile import BUILT_IN, variant_of
from tripeaks_cli.game.grid import CARD_WIDTH, grid_of
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.options import Numbering
from tripeaks_cli.play.game import Board, Game
from tripeaks_cli.play.terminal import (
    BACK_KEYS,
    COMMAND_KEYS,
    GO_KEYS,
    QUIT_KEYS,
    Notices,
    key_place,
    screen,
)
from tripeaks_cli.render.text import CARD_KEYS, KeyPlace, Style, draw_legend, keys_of
from tripeaks_cli.solver.shuffle import shuffles
from tripeaks_cli.store.batch import Origin


def made(name, **keys):
    return variant_of({"name": name, "decks": 2, "wilds": 8, "stock": 40, **keys})


def scattered(rng):
    unit, size = 10 ** rng.randint(-6, 9), rng.randint(1, 64)
    spots = [
        {
            "x": rng.choice([0, 1, rng.random()]) * unit,
            "y": round(rng.random(), rng.randrange(3)) * unit,
            "covered_by": rng.sample(range(spot), min(spot, rng.randrange(3))),
        }
        for spot in range(size)
    ]
    return made("scattered", spots=spots)


HEAPS = [{"x": s % 3, "y": 0, "covered_by": [s - 3] if s > 2 else []} for s in range(12)]
ARC = [{"x": 90 * s, "y": abs(s - 3) * 5} for s in range(7)]
DRAWN = [
    *map(choose_variant, [*BUILT_IN, *sorted((DATA / "games").iterdir())]),
    *map(choose_variant, sorted(SPECIALS.glob("*.toml"))),
    made("heaps", spots=HEAPS),
    made("arc", spots=ARC),
    made("eight rows", rows=["# # #"] * 8),
    made("one card", rows=["#"]),
]
LISTED = [
    made("all open " * 9, rows=["# " * 64]),
    made("deep", rows=["# #"] * 32),
    made("wide and tall", rows=["# " * 14, *["#"] * 9]),
]


def check_every_screen_of_a_game(variant, rng):
    deal = variant.deal(shuffles(variant, np.array([rng.randrange(99)]))[0].tobytes())
    board = Board(Origin(variant, Numbering.NATIVE, True), 2**64 - 1, Observation(variant, deal))
    game, keys = Game(board, undo=True), keys_of(variant.layout)
    place = key_place(variant.layout, len(draw_legend(game.position, Style())))
    while True:
        position = game.position
        lines = screen(game, Notices(["ending " * 15] * 3, "message " * 30), Style())
        assert len(lines) <= 24 and max(map(len, lines)) < 80
        assert len({keys[spot] for spot in position.open_spots()}) == len(position.open_spots())
        for spot in position.open_spots():
            card = position.deal.tableau[spot]
            assert card == TILE or shows_key(lines, place, keys[spot], CARD_NAMES[card])
        if not position.legal_moves():
            return
        game.play(rng.choice(position.playable() or position.legal_moves()))


def shows_key(lines, place, key, name):
    if place is not KeyPlace.BELOW:
        return re.search(rf"{re.escape(key)}[\[*]{name}", "\n".join(lines))
    return any(
        below[found.start() :].startswith(key)
        for line, below in pairwise(lines)
        for found in re.finditer(name, line)
    )


@pytest.mark.parametrize("variant", DRAWN + LISTED, ids=lambda variant: variant.name[:20])
def test_a_game_fits_and_shows_every_key(variant):
    assert (key_place(variant.layout) is KeyPlace.LISTED) == (variant in LISTED)
    check_every_screen_of_a_game(variant, random.Random(1))


def test_random_layouts_fit_and_no_card_hides_another():
    rng = random.Random(2)
    for variant in (
        make(rng) for make in (random_variant, random_specials, scattered) for _ in range(20)
    ):
        check_every_screen_of_a_game(variant, rng)
        if grid := grid_of(variant.layout):
            assert sorted(s for row in grid for s, _ in row) == list(range(variant.layout.size))
            assert all((np.diff([column for _, column in row]) >= CARD_WIDTH).all() for row in grid)


def test_a_fan_is_one_row_and_a_heap_is_spread_upwards():
    assert len(grid_of(made("arc", spots=ARC).layout)) == 1
    rows = [[spot for spot, _ in row] for row in grid_of(made("heaps", spots=HEAPS).layout)]
    assert rows == [[9, 10, 11], [6, 7, 8], [3, 4, 5], [0, 1, 2]]


def test_the_classics_keep_their_keys():
    assert keys_of(TRIPEAKS.layout) == "147" + "124578" + "123456789" + "1234567890"
    assert keys_of(GOLF.layout) == "1234567" * 5


def test_no_card_key_is_a_command():
    assert len(set(CARD_KEYS)) == 64
    assert not set(CARD_KEYS.lower()) & {*COMMAND_KEYS, *QUIT_KEYS, *BACK_KEYS, *GO_KEYS}


def opened(game):
    variant = choose_variant(game)
    deal = variant.deal(shuffles(variant, np.array([1]))[0].tobytes())
    return Game(Board(Origin(variant, Numbering.NATIVE, True), 1, Observation(variant, deal)))


def test_covered_cards_that_show_are_dimmed():
    text = "".join(screen(opened("golf"), Notices([]), Style(colour=True)))
    assert len(re.findall(r"\x1b\[2m\[", text)) == 28


def test_a_game_with_no_stock_shows_none():
    for game, has_stock in (("golf", True), ("black-hole", False)):
        text = "".join(screen(opened(game), Notices([]), Style()))
        assert ("Stock" in text, "draw" in text, "Waste" in text) == (has_stock, has_stock, True)
