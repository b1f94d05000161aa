import random
import subprocess
import sys

import numpy as np
import player_twins as twins
import pytest
from support import (
    GAMES,
    GOLF,
    TRIPEAKS,
    as_rows,
    each_rules,
    opening,
    played,
    random_deal_line,
    random_variant,
)

import tripeaks_cli
from tripeaks_cli.analysis.intervals import share_interval
from tripeaks_cli.game.cards import DRAW, NO_MOVE, UNKNOWN, WILD
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.gamefile import definition_of, variant_of
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.options import QUICK_STRATEGIES, STRATEGIES
from tripeaks_cli.players.crowd import CrowdPlayer
from tripeaks_cli.players.run import play_games

each_strategy = pytest.mark.parametrize("name", STRATEGIES)


def play(name, variant, deals, plays=1):
    streams = np.zeros(len(deals), np.int64)
    return play_games(STRATEGIES[name], variant, as_rows(deals), plays, 7, streams)


def moves_of(move_row):
    return [move for move in move_row.tolist() if move != NO_MOVE]


def steps(variant, deal, move_row):
    """Yield each position of a play, with the move that was chosen there."""
    position = opening(variant, deal)
    for move in moves_of(move_row):
        yield position, move
        position = position.play(move)


def check_games(name, variant, deals):
    for deal, *figures, move_row in zip(deals, *play(name, variant, deals), strict=True):
        end = played(opening(variant, deal), moves_of(move_row))
        won, left = end.status == "won", end.cards_left
        assert not end.legal_moves()
        spare = len(end.stock) if won else 0
        assert figures == [won, 1 <= left <= 3, end.score, left, spare, won and spare <= 2]
        for position, move in steps(variant, deal, move_row):
            if name in QUICK_STRATEGIES:
                assert move in twins.best_takes(name, position)
            elif name == "skilled":
                assert move != DRAW or all(deal[spot] == WILD for spot in position.playable())
            elif name not in ("expert", "sound", "crowd", "novice"):
                assert move != DRAW or not position.playable()


def all_face_up(variant):
    definition = definition_of(variant)
    spots = [spot | {"face_up": True} for spot in definition["spots"]]
    return variant_of(definition | {"spots": spots})


@each_rules
@each_strategy
def test_games_replay_under_the_referee(rules, name):
    rng = random.Random(5)
    count = 3 if STRATEGIES[name].plays_ahead else 15
    check_games(name, rules, [random_deal_line(rules, rng) for _ in range(count)])


@each_strategy
def test_games_with_any_options_replay_under_the_referee(name):
    rng = random.Random(name)
    for count in range(40):
        variant = random_variant(rng, most_spots=7)
        variant = all_face_up(variant) if count % 3 == 0 else variant
        check_games(name, variant, [random_deal_line(variant, rng) for _ in range(2)])


@each_strategy
@pytest.mark.parametrize("game", [GAMES / "towers.toml", GAMES / "range.toml"], ids=["64", "large"])
def test_the_largest_games_replay_under_the_referee(game, name):
    variant = choose_variant(game)
    check_games(name, variant, [random_deal_line(variant, random.Random(2))])


def test_what_the_crowd_recalls_of_a_deal_changes_no_move(monkeypatch):
    deals = [random_deal_line(TRIPEAKS, random.Random(seed)) for seed in range(30)]
    recalled = play("skilled", TRIPEAKS, deals, 40)
    assert recalled.score.tolist() == [play("skilled", TRIPEAKS, [d], 40).score[0] for d in deals]
    # Make a memo that forgets: all its slots share one address, so each entry overwrites the last.
    player = CrowdPlayer.of(STRATEGIES["skilled"], TRIPEAKS)
    one_slot = np.lib.stride_tricks.as_strided(player.memo.entries, strides=(0, 8))
    forgetful = player._replace(memo=player.memo._replace(entries=one_slot))
    monkeypatch.setattr(CrowdPlayer, "of", lambda *_: forgetful)
    assert play("skilled", TRIPEAKS, deals, 40).score.tolist() == recalled.score.tolist()


def test_a_board_sums_its_plays():
    deals = [random_deal_line(TRIPEAKS, random.Random(seed)) for seed in range(20)]
    before = np.zeros((6, len(deals)), np.int64)
    for plays in range(1, 5):
        *sums, move_rows = play("greedy", TRIPEAKS, deals, plays)
        games = zip(deals, move_rows, strict=True)
        ends = [played(opening(TRIPEAKS, deal), moves_of(move_row)) for deal, move_row in games]
        _, _, score, _, spare, _ = sums - before
        assert score.tolist() == [end.score for end in ends]
        assert spare.tolist() == [len(end.stock) for end in ends]
        before = np.array(sums)


def test_the_golf_expert_agrees_with_the_twin_late_in_the_game():
    rng = random.Random(9)
    deals = [random_deal_line(GOLF, rng) for _ in range(10)]
    games = zip(deals, play("expert", GOLF, deals).last_moves, strict=True)
    turns = [turn for deal, move_row in games for turn in steps(GOLF, deal, move_row)]
    late = [(at, move) for at, move in turns if at.cards_left <= 12 and at.playable()]
    assert len(late) > 30
    assert [move for _, move in late] == [twins.planned_move(at) for at, _ in late]


@pytest.mark.parametrize("variant", [TRIPEAKS, GOLF, choose_variant(GAMES / "crown.toml")], ids=str)
@each_strategy
def test_shuffling_the_unseen_cards_changes_no_choice(variant, name):
    rng = random.Random(6)
    for _ in range(8 if STRATEGIES[name].plays_ahead else 40):
        deal = random_deal_line(variant, rng)
        move_row = play(name, variant, [deal]).last_moves[0]
        positions = [position for position, _ in steps(variant, deal, move_row)]
        turns = rng.randint(1, len(positions))
        seen = Observation.of(positions[turns - 1]).blind().deal
        places = [spot for spot, card in enumerate(seen.tableau) if card == UNKNOWN]
        places += range(len(deal) - len(seen.stock), len(deal))
        other = bytearray(deal)
        for place, source in zip(places, rng.sample(places, len(places)), strict=True):
            other[place] = deal[source]
        assert (
            play(name, variant, [other]).last_moves[0][:turns].tolist() == move_row[:turns].tolist()
        )


def test_quick_players_do_not_wait_for_the_experts():
    script = """
import sys, tripeaks_cli
tripeaks_cli.simulate("1-9", "reference", game="golf", raw=True)
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    ours = {name.rpartition(".")[2] for name in loaded if name.startswith("tripeaks_cli")}
    assert "simple" in ours and not ours & {"expert"}


@pytest.mark.parametrize(
    ("game", "rates"),
    [("tripeaks", {"greedy": 0.39, "uncover": 0.50}), ("golf", {"greedy": 0.01})],
)
def test_quick_players_win_as_in_separate_trials(game, rates):
    results = tripeaks_cli.simulate("1-20000", rates, game=game, raw=True)
    assert results.win_rate.tolist() == pytest.approx(list(rates.values()), rel=0.03, abs=0.003)


@pytest.mark.parametrize(("game", "boards"), [("tripeaks", "1-150"), ("golf", "1-100")])
def test_the_expert_beats_the_rules_of_thumb(game, boards):
    results = tripeaks_cli.simulate(boards, "expert,longest-run,greedy", game=game)
    assert all(paired["ci95"][0] > 0 for paired in results.versus[0].values())


def test_novices_agree_with_the_twin():
    rng = random.Random(8)
    for variant in (TRIPEAKS, GOLF, *(random_variant(rng, 12) for _ in range(20))):
        deals = [random_deal_line(variant, rng) for _ in range(8)]
        streams = np.arange(len(deals))
        found = play_games(STRATEGIES["novice"], variant, as_rows(deals), 1, 7, streams)
        for stream, (deal, move_row) in enumerate(zip(deals, found.last_moves, strict=True)):
            assert moves_of(move_row) == twins.novice_moves(opening(variant, deal), 7, stream)


@pytest.mark.parametrize("game", ["tripeaks", "golf", "bridge"])
def test_the_crowd_runs_from_weak_to_strong(game):
    players = ["novice", "crowd", "skilled", "uncover"]
    results = tripeaks_cli.simulate("1-8000", players, game=game, raw=True)
    novice, crowd, skilled, uncover = results.win_rate
    assert novice < crowd < skilled > 1.1 * uncover


def test_results_depend_only_on_the_seed(cli):
    def results(flags):
        return cli(f"simulate 1-600 --plays 3 --json {flags}").lines()

    first = results("--seed 1 --jobs 1")
    assert first == results("--seed 1 --jobs 3") != results("--seed 2")
    (alone,) = results("--seed 1 --strategy even")
    assert alone | {"versus": first[4]["versus"]} == first[4]


def test_the_interval_treats_the_board_as_the_unit():
    (result,) = tripeaks_cli.simulate("1-100", "uncover", plays=200).to_dict("records")
    width = np.diff(result["ci95"])
    assert 5 * np.diff(share_interval(result["wins"], 20_000)) < width
    assert width <= np.diff(share_interval(result["wins"] // 200, 100))
