"""The game object, and play from a pipe."""

import json
import random
import subprocess

import pytest
from support import (
    GOLF,
    TRIPEAKS,
    deck_of,
    each_game,
    each_rules,
    legal_moves,
    random_deck,
    start,
)

import tripeaks_cli
from tripeaks_cli.game.cards import CARD_NAMES, spell
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.rules import Rules
from tripeaks_cli.play.game import Game
from tripeaks_cli.solver.draws import Lines, solve
from tripeaks_cli.solver.inputs import Positions


@each_game
def test_solved_lines_win_with_the_score_reported(cli, game):
    answers = cli("solve 1-200 --json --game", game).lines()
    script = " next ".join(cli("solve 1-200 --moves --game", game).out.splitlines())
    states = cli("play 1-200 --json --game", game, stdin=script).lines()
    won = [(state["number"], state["score"]) for state in states if state["status"] == "won"]
    assert won == [(answer["number"], answer["score"]) for answer in answers]


@each_game
def test_following_hints_alone_wins(game):
    rules = Rules.of(game)
    deals = tripeaks_cli.load("1-200", game=game).deal
    games = [Game(1, Position.opening(rules, deck_of(deal)), undo=False) for deal in deals]
    # All games ask together, which is far quicker; a few ask alone, to show that it is the same.
    while playing := [g for g in games if g.position.status == "playing"]:
        lines = solve(Positions.of([g.position for g in playing]), Lines.WINNING).lines
        hints = [int(line[line <= 52][0]) for line in lines]
        assert [g.advice().move for g in playing[:2]] == hints[:2]
        for one, hint in zip(playing, hints, strict=True):
            one.play(hint)
    assert {g.position.status for g in games} == {"won"}


@each_rules
def test_undo_to_the_start_gives_back_the_opening(rules):
    dice = random.Random(7)
    for _ in range(30):
        opening = Position.opening(rules, random_deck(dice))
        game, passed = Game(1, opening, undo=True), []
        while (moves := legal_moves(game.position)) and dice.random() < 0.97:
            passed.append(game.position)
            game.play(dice.choice(moves))
        while passed:
            game.undo()
            assert game.position == passed.pop()
        assert game.position == opening


@pytest.mark.parametrize("rules", [TRIPEAKS, GOLF], ids=str)
@pytest.mark.parametrize("form", ["", "--json"])
def test_unseen_cards_make_no_difference(cli, rules, form):
    dice = random.Random(8)
    for _ in range(8):
        deck, words = random_deck(dice), []
        game = Game(1, Position.opening(rules, deck), undo=True)
        for _ in range(dice.randrange(16)):
            game.play(move := dice.choice(legal_moves(game.position)))
            words.append(spell([move]))
        unseen = [card for card in deck if card not in game.seen]
        words += ["undo"] * (len(words) // 2) + [CARD_NAMES[card] for card in unseen if form]
        hidden = spell(unseen).split()
        dice.shuffle(unseen)
        other = bytes(card if card in game.seen else unseen.pop() for card in deck)
        one, two = (
            cli(f"play --undo --game {rules.game} {form}", spell(d), stdin=" ".join(words)).out
            for d in (deck, other)
        )
        assert one == two
        assert not [name for name in hidden if name in one]


def test_the_json_conversation(cli):
    script = "KH\n5s  hint\tcheck undo undo next nonsense restart quit d"
    opening, wrong, took, hint, check, undone, *refusals, restarted = cli(
        "play 42 --json", stdin=script
    ).lines()
    assert opening["tableau"][17:20] == ["??", "KH", "4S"]
    assert (opening["stock"], opening["waste"], opening["playable"]) == (23, "6D", ["5S"])
    assert wrong == opening | {"error": "wrong rank: KH does not go on 6D"}
    assert (took["tableau"][26], took["score"], took["chain"], took["moves"]) == (None, 1, 1, 1)
    assert hint == took | {"hint": "4S", "solvable": True}
    assert check == took | {"solvable": True}
    assert undone == restarted == opening
    assert [refusal["error"][:16] for refusal in refusals] == [
        "there is nothing",
        "there are no mor",
        "that is not a co",
    ]


def test_text_stops_at_an_illegal_command(cli):
    result = cli("play 42", stdin="5S KH d", status=2)
    assert "command 2 (KH): wrong rank" in result.err
    assert result.out.count("Cards left") == 2


def test_a_hint_says_how_many_undos_bring_a_win_back(cli):
    dead = cli("play 42 --json", stdin="d " * 15 + "hint").lines()[-1]
    assert (dead["hint"], dead["solvable"]) == (None, False)
    verdicts = cli("play 42 --json", stdin="d " * 15 + "undo check " * dead["undos"]).lines()
    *before, last = [state["solvable"] for state in verdicts if "solvable" in state]
    assert last and not any(before)
    assert "never had one" in cli("play 1 --game golf --raw", stdin="hint").out


def test_cards_seen_before_an_undo_stay_known(cli):
    assert "(5H)" in cli("play 42", stdin="d undo").out


def test_golf_has_no_undo_unless_asked(cli, refused):
    assert "--undo" in refused("play 1 --game golf", stdin="d undo")
    assert cli("play 1 --game golf --undo --json", stdin="d undo").lines()[-1]["stock"] == 16


def test_a_lost_game_keeps_its_score_and_the_process_lives(cli):
    out = cli("play 1 --game golf", stdin="8D 7S 6H 5D" + " d" * 16 + " QH JD check").out
    assert "CHAIN OF 4" in out
    assert "You lost board 1, with 29 cards left.\nScore 13." in out
    assert "No win is left" in out


def test_after(cli, refused):
    played = cli("play 42 --json", stdin="5S 4S d").lines()[-1]
    assert cli("play 42 --json --after", "5S 4S d").json() == played
    assert cli("show 42 --json --after", "5S 4S d").json()["waste"] == played["waste"]
    for command in ("play", "show", "solve"):
        assert "move 2 (KH)" in refused(f"{command} 42 --after", "5S KH")


def test_difficulty_picks_the_boards(cli):
    hard = cli("export 1-40 --difficulty hard --limit 3 --format jsonl").lines()
    states = cli("play 1-40 --difficulty hard --json", stdin="next next").lines()
    assert [state["number"] for state in states] == [board["number"] for board in hard]


def test_a_pipe_needs_boards(refused):
    assert "needs BOARDS" in refused("play")
    assert "standard input" in refused("play -")


def test_replies_are_flushed_one_by_one():
    with start("play 42 --json", stdin=subprocess.PIPE) as game:
        assert json.loads(game.stdout.readline())["stock"] == 23
        print("d", file=game.stdin, flush=True)
        assert json.loads(game.stdout.readline())["stock"] == 22
        game.stdin.close()
    assert game.returncode == 0
