"""The compiled referee of `verify`, against the plain rules."""

import ast
import random

from support import GAMES, ROOT, as_rows, opening, random_line, random_variant

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import CARD_NAMES
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.notation import after, spell_move
from tripeaks_cli.solver.referee import Stop, replay


def random_words(position, dice):
    """A legal line, and often a slip in it."""
    cards, words = position.deal.tableau, []
    while (moves := position.legal_moves()) and dice.random() < 0.98:
        move = dice.choice(position.playable() or moves)
        words.append(spell_move(position, move))
        position = position.play(move)
    if dice.random() < 0.6:
        spot, name = dice.randrange(len(cards) + 1), CARD_NAMES[dice.choice(cards)]
        slip = dice.choice(
            [
                "d",
                name,
                name,
                f"{name}@{spot}",
                f"{name}@",
                "dd",
                "7",
                "é",
                "7H@123",
                f"@{spot}",
                "@",
            ]
        )
        at = dice.randint(0, len(words))
        words[at : at + dice.randint(0, 1)] = [slip]
    return " ".join(words)


def by_the_rules(position, line):
    stop = Stop.END_OF_LINE
    try:
        for word in line.split():
            position = after(position, word)
    except IllegalMoveError:
        stop = Stop.TURNED_DOWN
    return stop, position.cards_left, position.draws


def test_it_agrees_with_the_plain_rules():
    dice, endings = random.Random(30), []
    large = [choose_variant(game) for game in ("tripeaks", "golf", GAMES / "towers.toml")]
    for variant in large * 5 + [random_variant(dice) for _ in range(200)]:
        deals = [random_line(variant, dice) for _ in range(12)]
        starts = [opening(variant, deal) for deal in deals]
        lines = [random_words(start, dice) for start in starts]
        found = replay(variant, as_rows(deals), lines)[["stop", "cards_left", "draws"]].tolist()
        assert found == list(map(by_the_rules, starts, lines))
        endings += [-1 if stop else min(left, 1) for stop, left, _ in found]
    assert min(map(endings.count, (-1, 0, 1))) > 200


def test_it_shares_nothing_with_the_solvers():
    source = ast.parse((ROOT / "tripeaks_cli" / "solver" / "referee.py").read_bytes())
    modules = {node.module for node in ast.walk(source) if isinstance(node, ast.ImportFrom)}
    assert "tripeaks_cli.jit.kernel" in modules
    assert not any(".solver" in name for name in modules)
