"""Boards, positions and processes that several test files use."""

import csv
import os
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from tripeaks_cli.game.cards import CARD_BY_NAME, DECK_NAMES, DRAW
from tripeaks_cli.game.choice import choose_variant, standard_variants
from tripeaks_cli.game.gamefile import BUILT_IN, definition_of, variant_of
from tripeaks_cli.game.position import Position
from tripeaks_cli.solver.shuffle import shuffles

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
PROGRAM = [sys.executable, "-m", "tripeaks_cli"]
GAMES, SPECIALS = DATA / "games", DATA / "specials"
TRIPEAKS, GOLF = choose_variant("tripeaks"), choose_variant("golf")
ALL_RULES = standard_variants()
PLAIN_GAMES = [game for game in BUILT_IN if not choose_variant(game).specials]

each_rules = pytest.mark.parametrize("rules", ALL_RULES, ids=str)
each_game = pytest.mark.parametrize("game", ["tripeaks", "golf"])
# The rule sets with reference values, and the prefix of their columns.
each_reference = pytest.mark.parametrize(
    ("rules", "prefix"),
    [(TRIPEAKS, ""), (choose_variant(wrap=False), "no_wrap_"), (GOLF, "")],
    ids=str,
)
# In CI these tests are never skipped, so they fail there if the program is missing.
needs_jq = pytest.mark.skipif(not (shutil.which("jq") or os.getenv("CI")), reason="needs jq")
needs_node = pytest.mark.skipif(not (shutil.which("node") or os.getenv("CI")), reason="needs Node")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals or a pseudo-terminal")


def read_csv(name):
    with open(DATA / name, newline="") as stream:
        return list(csv.DictReader(stream))


def deck_of(line):
    return bytes(CARD_BY_NAME[name] for name in line.split())


def as_rows(decks):
    return np.array([list(deck) for deck in decks], np.uint8)


def switches(variant):
    """Return the keywords that choose one of the rule sets in ALL_RULES."""
    return {"game": variant.name, "wrap": variant.wrap, "queens_on_kings": variant.queens_on_kings}


def opening(variant, line):
    """Return the opening position of a deal line, which is given as text or as card codes."""
    return Position.opening(variant, variant.deal(deck_of(line) if isinstance(line, str) else line))


def random_deal_line(variant, rng):
    """Return a random deal line for a variant."""
    return shuffles(variant, np.array([rng.randrange(1, 10**15)]))[0].tobytes()


def random_variant(rng, most_spots=9, most_stock=12):
    """Return a small random game, with its spots in any order and any mix of options."""
    size = rng.randint(1, most_spots)
    order, density = rng.sample(range(size), size), rng.choice([0.1, 0.3, 0.6])
    spots = [
        {
            "x": rng.uniform(-9, 9),
            "y": -order.index(spot),
            "covered_by": [s for s in order[: order.index(spot)] if rng.random() < density],
            "face_up": rng.random() < 0.3,
            "wild": rng.random() < 0.06,
        }
        for spot in range(size)
    ]
    wrap, queens_on_kings = rng.choice([(True, True), (False, True), (False, False)])
    points = [rng.choice([0, 1, 7, 40_000]) for _ in range(7)]
    custom = {
        "chain": points[:2],
        "peaks": points[2:5],
        "clear": points[5],
        "stock_left": points[6],
    }
    return variant_of(
        {
            "name": "random",
            "spots": spots,
            "decks": rng.choice([1, 1, 2, 8]),
            "wilds": rng.choice([0, 0, 2, 16]),
            "first_waste": rng.choice(["dealt", "dealt", "none", rng.choice(DECK_NAMES)]),
            "stock": rng.choice([0, *range(most_stock + 1)]),
            "wrap": wrap,
            "queens_on_kings": queens_on_kings,
            "scoring": rng.choice(["chain", "microsoft", custom, custom]),
        }
    )


def random_specials(rng, most_spots=9, most_stock=8):
    """Return a small random game with any mix of special cards."""
    definition = definition_of(random_variant(rng, most_spots, most_stock))
    size = len(definition["spots"])
    free, entries = rng.sample(range(size), size), []

    def some(most, *, exclusive=False):
        spots = rng.sample(free, min(len(free), rng.randint(1, most)))
        if exclusive:
            free[:] = [spot for spot in free if spot not in spots]
        return spots

    for kind in [kind for kind in ("pair", "plus", "pair", "plus") if rng.random() < 0.25]:
        if kind == "pair" and len(free) > 4:
            sides = {side: some(2, exclusive=True) for side in ("spots", "partners")}
            entries.append({"kind": kind, **sides})
        elif kind == "plus" and len(free) > 2:
            keys = {"count": rng.randint(1, 3), "to": rng.choice(["top", "bottom"])}
            entries.append({"kind": kind, "spots": some(2, exclusive=True), **keys})
    choices = {
        "rope": {},
        "tick": {"step": [1, -1], "on": ["move", "draw"]},
        "fuse": {"count": range(1, 9), "on": ["move", "take"]},
        "goal": {},
        "streak": {"count": [2, 3], "gives": ["card", "wild"]},
    }
    for kind in rng.sample(list(choices), rng.randint(not entries, len(choices))):
        spots = some(4)
        # Two entries of one kind may differ in their keys.
        for part in [None] if kind == "streak" else filter(None, [spots[:2], spots[2:]]):
            keys = {key: rng.choice(values) for key, values in choices[kind].items()}
            entries.append({"kind": kind, **keys, **({"spots": part} if part else {})})
    return variant_of(definition | {"specials": rng.sample(entries, len(entries))})


def random_position(variant, rng):
    """Return an opening half of the time, and otherwise a position after some random moves."""
    position = opening(variant, random_deal_line(variant, rng))
    for _ in range(rng.choice([0, rng.randint(1, variant.deal_line_length)])):
        if moves := position.legal_moves():
            position = position.play(rng.choice(moves))
    return position


def late_positions(rules, count, most_left):
    """Return positions from real games, with few enough cards left for the slow twins.

    Some of the games are already over.
    """
    rng, found = random.Random(str(rules)), []
    while len(found) < count:
        position = opening(rules, random_deal_line(rules, rng))
        left = rng.randint(most_left // 2, most_left) if len(found) % 10 else 0
        while position.cards_left > left and position.status == "playing":
            position = position.play(rng.choice(position.playable() or [DRAW]))
        if position.stock and rng.random() < 0.3 and position.tableau:
            position = position.play(DRAW)
        if position.cards_left <= most_left and (position.stock or not left):
            found.append(position)
    return found


def played(position, moves):
    for move in moves:
        position = position.play(move)
    return position


def start(words, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*PROGRAM, *words.split()], **(pipes | options))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


def without_cards_left(text):
    """Return the output of `stats` without the histogram that old checkpoints do not have."""
    return re.sub(r"\nFewest cards left.*\n(.+\n)+", "", text)
