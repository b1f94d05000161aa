import random

import numpy as np
import pytest
import twins
from support import GOLF, TRIPEAKS, as_rows, each_rules, legal_moves, line_of, random_deck

import tripeaks_cli
from tripeaks_cli.analysis.intervals import wilson
from tripeaks_cli.analysis.players.games import play_games
from tripeaks_cli.game.cards import DRAW, parse_move
from tripeaks_cli.game.position import Position
from tripeaks_cli.options import QUICK_STRATEGIES, STRATEGIES


def play(name, rules, decks):
    streams = np.zeros(len(decks), np.int64)
    return play_games(STRATEGIES[name], rules, as_rows(decks), 1, 7, streams)


def steps(rules, deck, line):
    """Each position of a game, with the move chosen there."""
    position = Position.opening(rules, deck)
    for move in map(parse_move, line_of(line).split()):
        yield position, move
        position = position.play(move)


@each_rules
@pytest.mark.parametrize("name", STRATEGIES)
def test_games_replay_under_the_referee(rules, name):
    dice = random.Random(5)
    decks = [random_deck(dice) for _ in range(3 if STRATEGIES[name].plays_ahead else 15)]
    for deck, won, score, left, line in zip(decks, *play(name, rules, decks), strict=True):
        end = Position.opening(rules, deck).after(line_of(line))
        assert not legal_moves(end)
        assert (end.status == "won", end.score, end.cards_left) == (won, score, left)
        for position, move in steps(rules, deck, line):
            if name in QUICK_STRATEGIES:
                assert move in twins.best_takes(name, position)
            elif name != "expert":
                assert move != DRAW or not position.playable()


def test_the_golf_expert_agrees_with_the_twin_late_in_the_game():
    dice = random.Random(9)
    decks = [random_deck(dice) for _ in range(10)]
    games = zip(decks, play("expert", GOLF, decks).last_line, strict=True)
    turns = [turn for deck, line in games for turn in steps(GOLF, deck, line)]
    late = [(at, move) for at, move in turns if at.cards_left <= 12 and at.playable()]
    assert len(late) > 30
    assert [move for _, move in late] == [twins.planned_move(at) for at, _ in late]


@pytest.mark.parametrize("rules", [TRIPEAKS, GOLF], ids=str)
@pytest.mark.parametrize("name", STRATEGIES)
def test_shuffling_the_unseen_cards_changes_no_choice(rules, name):
    dice = random.Random(6)
    for _ in range(8 if STRATEGIES[name].plays_ahead else 40):
        deck = random_deck(dice)
        line = play(name, rules, [deck]).last_line[0]
        positions = [position for position, _ in steps(rules, deck, line)]
        turns = dice.randint(1, len(positions))
        seen = set().union(*(position.visible() for position in positions[:turns]))
        unseen = [card for card in deck if card not in seen]
        dice.shuffle(unseen)
        other = bytes(card if card in seen else unseen.pop() for card in deck)
        assert play(name, rules, [other]).last_line[0][:turns].tolist() == line[:turns].tolist()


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
    assert 5 * np.diff(wilson(result["win_rate"], 20_000)) < width
    assert width <= np.diff(wilson(result["win_rate"], 100))
