"""Tests of the compiled referee against the rules in plain Python."""

import ast
import random

from support import GAMES, ROOT, as_rows, opening, random_deal_line, random_variant

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import CARD_NAMES
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.notation import after, spell_move
from tripeaks_cli.solver.referee import Stop, replay


def random_words(position, rng):
    """Return a legal move list as text, often with one mistake put into it."""
    cards, words = position.deal.tableau, []
    while (moves := position.legal_moves()) and rng.random() < 0.98:
        move = rng.choice(position.playable() or moves)
        words.append(spell_move(position, move))
        position = position.play(move)
    if rng.random() < 0.6:
        spot, name = rng.randrange(len(cards) + 1), CARD_NAMES[rng.choice(cards)]
        mistake = rng.choice(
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
        at = rng.randint(0, len(words))
        words[at : at + rng.randint(0, 1)] = [mistake]
    return " ".join(words)


def by_the_rules(position, moves_text):
    stop = Stop.END_OF_MOVES
    try:
        for word in moves_text.split():
            position = after(position, word)
    except IllegalMoveError:
        stop = Stop.REJECTED
    return stop, position.cards_left, position.draws


def test_it_agrees_with_the_plain_rules():
    rng, endings = random.Random(30), []
    large = [choose_variant(game) for game in ("tripeaks", "golf", GAMES / "towers.toml")]
    for variant in large * 5 + [random_variant(rng) for _ in range(200)]:
        deals = [random_deal_line(variant, rng) for _ in range(12)]
        starts = [opening(variant, deal) for deal in deals]
        move_lists = [random_words(start, rng) for start in starts]
        found = replay(variant, as_rows(deals), move_lists)[
            ["stop", "cards_left", "draws"]
        ].tolist()
        assert found == list(map(by_the_rules, starts, move_lists))
        endings += [-1 if stop else min(left, 1) for stop, left, _ in found]
    assert min(map(endings.count, (-1, 0, 1))) > 200


def test_it_shares_nothing_with_the_solvers():
    source = ast.parse((ROOT / "tripeaks_cli" / "solver" / "referee.py").read_bytes())
    modules = {node.module for node in ast.walk(source) if isinstance(node, ast.ImportFrom)}
    assert "tripeaks_cli.jit.kernel" in modules
    assert not any(".solver" in name for name in modules)
