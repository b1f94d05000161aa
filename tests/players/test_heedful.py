"""The crowd in games with goals or fuses."""

import random

import numpy as np
import pytest
from support import as_rows, deck_of, opening, random_deal_line, random_specials

import tripeaks_cli
from tripeaks_cli.game.cards import NO_MOVE
from tripeaks_cli.game.gamefile import variant_of
from tripeaks_cli.options import STRATEGIES
from tripeaks_cli.players.run import play_games

each_crowd = pytest.mark.parametrize("name", ["novice", "crowd", "skilled"])


def play(name, variant, deal, plays=1, seed=7):
    return play_games(STRATEGIES[name], variant, as_rows([deal]), plays, seed, np.zeros(1, int))


def game(row, stock, *specials):
    return variant_of({"name": "test", "rows": row, "stock": stock, "specials": list(specials)})


@each_crowd
def test_everyone_draws_rather_than_let_a_fuse_run_out(name):
    variant = game(["# #"], 2, {"kind": "fuse", "spots": [0], "count": 1, "on": "take"})
    # The few losses come from overlooking 5H, which only the stronger members never do.
    wins = play(name, variant, deck_of("5H 9C 8D 4S 8S"), 500).wins[0]
    assert wins == 500 if name == "skilled" else wins > 450


@each_crowd
def test_nobody_overlooks_a_take_when_a_draw_would_let_a_fuse_run_out(name):
    variant = game(["# #"], 2, {"kind": "fuse", "spots": [0], "count": 1, "on": "move"})
    assert play(name, variant, deck_of("5H 4C 6D 9S 8S"), 500).wins[0] == 500


@each_crowd
def test_everyone_takes_a_win_and_avoids_a_loss_whenever_that_is_possible(name):
    rng = random.Random(name)
    wins_on_offer = losses_on_offer = 0
    for seed in range(500):
        variant = random_specials(rng)
        if not variant.has_goals_or_fuses:
            continue
        deal = random_deal_line(variant, rng)
        position = opening(variant, deal)
        for move in play(name, variant, deal, seed=seed).last_moves[0].tolist():
            if move == NO_MOVE:
                break
            after = {option: position.play(option) for option in position.legal_moves()}
            wins = [option for option in after if after[option].status == "won"]
            safe = [option for option in after if not after[option].special.burnt_out]
            assert move in (wins or safe or after)
            wins_on_offer += 0 < len(wins) < len(after)
            losses_on_offer += 0 < len(safe) < len(after)
            position = after[move]
        assert not position.legal_moves()
    assert min(wins_on_offer, losses_on_offer) > 20


def test_members_head_for_the_goal_and_more_so_with_skill():
    # All three open cards fit the waste card, and only spot 2 covers the goal.
    variant = game(["  #", "# # #"], 3, {"kind": "goal", "spots": [0]})
    deal = deck_of("KS 6C 6D 6H 7S 2C 2D 2H")

    def share(name):
        firsts = [play(name, variant, deal, seed=seed).last_moves[0, 0] for seed in range(300)]
        return firsts.count(2) / len(firsts)

    assert 0.6 < share("novice") < share("skilled") == 1


def test_a_skilled_member_passes_up_a_take_that_would_waste_the_fuse():
    # Taking 9C is safe for now, but it would leave no time for the draw that 5H needs.
    variant = game(["# #"], 2, {"kind": "fuse", "spots": [0], "count": 2})
    deal = deck_of("5H 9C 8D 4S 8S")
    assert play("skilled", variant, deal, 50).wins[0] == 50
    assert play("greedy", variant, deal).wins[0] == 0


def test_the_crowd_runs_from_weak_to_strong():
    players = ["reference", "novice", "crowd", "skilled"]
    results = tripeaks_cli.simulate("1-4000", players, game="quarry", stock=14, raw=True)
    reference, novice, crowd, skilled = results.win_rate
    assert novice < crowd < skilled > 1.4 * reference
