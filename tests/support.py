"""Boards, positions and processes that several test files use."""

import csv
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from tripeaks_cli.game.cards import CARD_BY_NAME, DRAW, NO_MOVE, spell
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.rules import Rules

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
PROGRAM = [sys.executable, "-m", "tripeaks_cli"]
TRIPEAKS, GOLF = Rules.of("tripeaks"), Rules.of("golf")
ALL_RULES = [
    Rules(game, wrap, queens)
    for game in ("tripeaks", "golf")
    for wrap, queens in ((True, True), (False, True), (False, False))
]

each_rules = pytest.mark.parametrize("rules", ALL_RULES, ids=str)
each_game = pytest.mark.parametrize("game", ["tripeaks", "golf"])
# The rule sets with reference values, and the prefix of their columns.
each_reference = pytest.mark.parametrize(
    ("rules", "prefix"), [(TRIPEAKS, ""), (Rules.of(wrap=False), "no_wrap_"), (GOLF, "")], ids=str
)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals or a pseudo-terminal")


def read_csv(name):
    with open(DATA / name, newline="") as stream:
        return list(csv.DictReader(stream))


def deck_of(line):
    return bytes(CARD_BY_NAME[name] for name in line.split())


def as_rows(decks):
    return np.array([list(deck) for deck in decks], np.uint8)


def line_of(moves):
    return spell(move for move in moves.tolist() if move != NO_MOVE)


def random_deck(dice):
    return bytes(dice.sample(range(52), 52))


def legal_moves(position):
    return position.playable() + [DRAW] * bool(position.stock and position.tableau)


def late_positions(rules, count, most_left):
    """Positions of real games, late enough for the slow twins, and some of them finished."""
    dice, found = random.Random(str(rules)), []
    while len(found) < count:
        position = Position.opening(rules, random_deck(dice))
        left = dice.randint(most_left // 2, most_left) if len(found) % 10 else 0
        while position.cards_left > left and position.status == "playing":
            position = position.play(dice.choice(position.playable() or [DRAW]))
        if position.stock and dice.random() < 0.3 and position.tableau:
            position = position.play(DRAW)
        if position.cards_left <= most_left and (position.stock or not left):
            found.append(position)
    return found


def start(words, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*PROGRAM, *words.split()], **(pipes | options))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
