"""Tests of hints and checks, in swept games and in searched games, where effort may run out."""

import random

import numpy as np
from support import DATA, TRIPEAKS

from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Status
from tripeaks_cli.options import DEFAULT_EFFORT, Numbering
from tripeaks_cli.play.game import Board, Game
from tripeaks_cli.solver.engine import solver_for
from tripeaks_cli.solver.interface import Detail, Starts
from tripeaks_cli.solver.search import Searcher
from tripeaks_cli.solver.shuffle import shuffles
from tripeaks_cli.store.batch import Origin

FIELD = choose_variant(DATA / "games" / "field.toml")


def raw_game(variant, number, effort=DEFAULT_EFFORT):
    deal = variant.deal(shuffles(variant, np.array([number]))[0].tobytes())
    origin = Origin(variant, Numbering.NATIVE, True, effort)
    return Game(Board(origin, number, Observation(variant, deal)), undo=True)


def count_searches(monkeypatch):
    sizes, solve = [], Searcher.solve

    def counting(self, starts, detail):
        sizes.append(starts.size)
        return solve(self, starts, detail)

    monkeypatch.setattr(Searcher, "solve", counting)
    return sizes


def test_undos_lead_to_the_latest_position_with_a_win():
    rng = random.Random(3)
    lost = 0
    for number in range(1, 25):
        game = raw_game(TRIPEAKS, number)
        for _ in range(80):
            if not game.position.legal_moves() or (game.moves and rng.random() < 0.1):
                game.undo()
            else:
                game.play(rng.choice(game.position.legal_moves()))
            if rng.random() < 0.1:
                back = solver_for(TRIPEAKS).solve(Starts.of(game.history[::-1]), Detail.VERDICT)
                wins, hint = back.solvable.tolist(), game.hint()
                assert hint.solvable == bool(wins[0])
                if not hint.solvable:
                    lost += 1
                    assert hint.undos == (wins.index(1) if any(wins) else None)
                    assert hint.lost_since == wins.count(0) - 1
    assert lost > 20


def test_following_hints_wins_a_large_game_on_one_search(monkeypatch):
    games = (raw_game(FIELD, number, effort=20_000) for number in range(1, 30))
    game = next(game for game in games if game.hint().solvable)
    searches = count_searches(monkeypatch)
    while game.position.status is Status.PLAYING:
        game.play(game.hint().move)
    assert game.position.status is Status.WON and not searches


def test_a_lost_large_game_is_bisected(monkeypatch):
    def played_out(game):
        while moves := game.position.legal_moves():
            game.play(moves[0])
        return game

    games = (played_out(raw_game(FIELD, number, effort=20_000)) for number in range(1, 30))
    game = next(g for g in games if g.position.status is Status.LOST and len(g.moves) > 28)
    searches = count_searches(monkeypatch)
    hint = game.hint()
    assert hint.solvable is False and sum(searches) <= 7
    for _ in range(hint.undos):
        game.undo()
    assert game.hint().solvable


def test_too_little_effort_is_undecided_and_never_no_win(cli):
    command = "play 1 --game black-hole --numbering pysolfc --effort 1"
    text = cli(command, stdin="h c").out
    assert text.count("Undecided: the solver reached its limit") == 2 and "No win" not in text
    state = cli(f"{command} --json", stdin="h").lines()[-1]
    assert (state["solvable"], state["hint"], state["undos"]) == (None, None, None)
