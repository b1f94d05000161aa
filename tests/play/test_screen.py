"""Every layout must fit a window of 80 x 24 or more, with a key shown for every open card."""

import random
import re
from os import terminal_size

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
from tripeaks_cli.play.screen import STANDARD_WINDOW, Notices, drawing_for, game_lines, help_pages
from tripeaks_cli.play.terminal import BACK_KEYS, COMMAND_KEYS, GO_KEYS, HELP_KEY, QUIT_KEYS
from tripeaks_cli.render.text import CARD_KEYS, Style, keys_of
from tripeaks_cli.solver.shuffle import shuffles
from tripeaks_cli.store.batch import Origin

LARGE, SMALL = terminal_size((160, 48)), terminal_size((50, 16))
WINDOWS = [STANDARD_WINDOW, LARGE, SMALL, terminal_size((110, 30)), terminal_size((40, 30))]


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


def opened(variant, number=1, *, undo=None):
    variant = choose_variant(variant) if isinstance(variant, str) else variant
    deal = variant.deal(shuffles(variant, np.array([number % 99]))[0].tobytes())
    board = Board(Origin(variant, Numbering.NATIVE, True), number, Observation(variant, deal))
    return Game(board, undo=undo)


def text_of(game, window=STANDARD_WINDOW, **style):
    return "\n".join(game_lines(game, Notices([]), Style(**style), window))


def check_every_screen_of_a_game(variant, rng, window):
    game = opened(variant, 2**64 - rng.randrange(1, 99), undo=True)
    keys, drawing = keys_of(variant.layout), drawing_for(game, window)
    if drawing is None:
        assert window.columns < 80 or window.lines < 24
        assert "too small" in text_of(game, window).replace("\n", " ")
        return
    for page in help_pages(game, window):
        assert fits(page, window)
    while True:
        position = game.position
        lines = game_lines(game, Notices(["ending " * 15] * 3, "message " * 30), Style(), window)
        assert fits(lines, window)
        if not position.legal_moves():
            return
        assert len({keys[spot] for spot in position.open_spots()}) == len(position.open_spots())
        for spot in position.open_spots():
            card = position.deal.tableau[spot]
            assert card == TILE or shows_key(lines, drawing.size, keys[spot], CARD_NAMES[card])
        game.play(rng.choice(position.playable() or position.legal_moves()))


def fits(lines, window):
    return len(lines) <= window.lines and max(map(len, lines)) < window.columns


def shows_key(lines, size, key, name):
    if size.key_is_beside:
        return re.search(rf"{re.escape(key)}[\[*]{name}", "\n".join(lines))
    return any(
        key in below[found.start() : found.end()]
        for line, below in zip(lines, lines[size.height // 2 :], strict=False)
        for found in re.finditer(name, line)
    )


@pytest.mark.parametrize("variant", DRAWN + LISTED, ids=lambda variant: variant.name[:20])
def test_a_game_fits_and_shows_every_key(variant):
    assert (drawing_for(opened(variant), STANDARD_WINDOW).grid is None) == (variant in LISTED)
    for window in WINDOWS:
        check_every_screen_of_a_game(variant, random.Random(1), window)


def test_random_layouts_fit_and_no_card_hides_another():
    rng = random.Random(2)
    for variant in (
        make(rng) for make in (random_variant, random_specials, scattered) for _ in range(20)
    ):
        window = terminal_size((rng.randint(30, 200), rng.randint(8, 60)))
        check_every_screen_of_a_game(variant, rng, rng.choice([window, STANDARD_WINDOW]))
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
    assert not set(CARD_KEYS.lower()) & {*COMMAND_KEYS, *QUIT_KEYS, *BACK_KEYS, *GO_KEYS, HELP_KEY}


def test_covered_cards_that_show_are_dimmed():
    assert len(re.findall(r"\x1b\[2m\[", text_of(opened("golf"), colour=True))) == 28


def test_a_game_with_no_stock_shows_none():
    for game, has_stock in (("golf", True), ("black-hole", False)):
        for window in (STANDARD_WINDOW, LARGE):
            text = text_of(opened(game), window)
            assert ("Stock" in text, "draw" in text) == (has_stock, has_stock) and "Waste" in text


def test_a_special_card_keeps_its_outline():
    assert "[##~]" in text_of(opened("harbour")) and "[##$]" in text_of(opened("quarry"))
    assert re.search(r"([\[*])\w\w~[\]*]", text_of(opened("harbour")))
    assert re.search(r"\|#+ \$ #+\|", text_of(opened("quarry"), LARGE))


def test_a_tile_has_no_key():
    pair = {"kind": "pair", "spots": [2], "partners": [0]}
    game = opened(made("tiles", rows=["#", "# # #"], specials=[pair]))
    assert game.position.open_spots() == [1, 2, 3]
    assert re.search(r"&A.*(\n.*)*\n +1 +3\n", text_of(game))


def test_a_finished_game_offers_no_moves():
    game = opened("golf")
    offers = ["take the card", "draw", "can be taken", "1     2     3"]
    assert all(offer in text_of(game) for offer in offers)
    while moves := game.position.legal_moves():
        game.play(moves[-1])
    assert not any(offer in text_of(game) for offer in offers)
    assert not re.search(r"^[ \d]*\d$", text_of(game), re.MULTILINE)


@pytest.mark.parametrize("game", BUILT_IN)
def test_the_help_is_one_page_with_the_rules_of_this_game(game):
    variant = choose_variant(game)
    [page] = help_pages(opened(game), STANDARD_WINDOW)
    text = " ".join(page)
    assert ("Ace and King are neighbours" in text) == variant.wrap
    assert ("Draw a card" in text) == variant.has_stock
    assert ("Undo" in text) == variant.undo_by_default
    assert ("goal cards" in text) == (game == "quarry")
