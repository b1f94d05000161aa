import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import twins
from support import (
    GOLF,
    TRIPEAKS,
    each_reference,
    each_rules,
    late_positions,
    opening,
    played,
    random_position,
    random_variant,
    read_csv,
)

import tripeaks_cli
from tripeaks_cli.game.cards import DRAW, rank_of
from tripeaks_cli.game.gamefile import variant_of
from tripeaks_cli.game.notation import after
from tripeaks_cli.game.scoring import Scoring
from tripeaks_cli.options import Goal
from tripeaks_cli.solver.graph import graph_of
from tripeaks_cli.solver.link_bounds import GraphDeal, bounds_of, deadline, links_to_come, run
from tripeaks_cli.solver.links import Cutoffs, Links
from tripeaks_cli.solver.optima import optima, optima_of_all, optimal_moves

COLUMNS = ("best_score", "best_winning_score", "best_chain")
GOALS = (Goal.SCORE, Goal.WINNING_SCORE, Goal.CHAIN)


def expected(row, prefix):
    return tuple(int(row[prefix + name]) if row[prefix + name] else None for name in COLUMNS)


def replayed(start):
    """Replay the solution for each goal, and return the score, winning score and chain reached."""
    start = start._replace(score=0, longest_chain=start.chain)
    solutions = [optimal_moves(start, goal) for goal in GOALS]
    best, winning, chain = (None if moves is None else played(start, moves) for moves in solutions)
    assert winning is None or winning.status == "won"
    return best.score, winning and winning.score, chain.longest_chain


@each_reference
def test_reference_values(cli, rules, prefix):
    rows = read_csv(f"{rules.name}.csv")
    deals = "\n".join(row["deal"] for row in rows)
    found = cli("export - --format jsonl --columns", ",".join(COLUMNS), *rules.flags, stdin=deals)
    assert [tuple(line.values()) for line in found.lines()] == [expected(r, prefix) for r in rows]


@pytest.mark.parametrize("seed", range(6))
def test_skipping_unreachable_tableaux_changes_no_optimum(seed):
    rng = random.Random(seed)
    variant = random_variant(rng)
    starts = [random_position(variant, rng) for _ in range(70)]
    assert list(optima_of_all(starts)) == [optima(start) for start in starts]


@each_reference
def test_lines_replay_to_the_reference_values(rules, prefix):
    for row in read_csv(f"{rules.name}.csv")[:25]:
        assert replayed(opening(rules, row["deal"])) == expected(row, prefix)


def check_against_the_twin(starts):
    truth = [twins.optima(start) for start in starts]
    assert [optima(start) for start in starts] == truth
    assert [replayed(start) for start in starts] == truth


@each_rules
def test_mid_game_agrees_with_the_twin(rules):
    check_against_the_twin(late_positions(rules, 12, most_left=14))


def test_random_games_agree_with_the_twin():
    rng = random.Random(12)
    check_against_the_twin([random_position(random_variant(rng), rng) for _ in range(300)])


def test_long_stocks_agree_with_the_twin():
    rng = random.Random(13)
    for stock in (31, 32, 33, 64, 100) * 6:
        variant = random_variant(rng, most_spots=5)
        variant = replace(variant, deck=variant.deck._replace(decks=3), stock_size=stock)
        check_against_the_twin([random_position(variant, rng)])


def test_bounds_hold_in_every_reachable_position():
    @cache
    def longest_run(position):
        takes = [move for move in position.legal_moves() if move != DRAW]
        return max((1 + longest_run(position.play(take)) for take in takes), default=0)

    rng = random.Random(14)
    for _ in range(60):
        variant = replace(random_variant(rng, 7, 5), scoring=Scoring(chain=(0, 1)))  # 1 a link
        start = random_position(variant, rng)
        graph = graph_of(variant.layout)
        bounds, _, _ = bounds_of(graph, GraphDeal.of(start), np.ones(len(graph.tableau), bool))
        for position in twins.reachable(start):
            node = graph.tableau.tolist().index(position.tableau)
            place = (bounds, node, rank_of(position.waste))
            links, winning, chain = twins.optima(position)
            assert links_to_come(*place, max(position.chain, 1)) >= links
            assert run(*place) == longest_run(position)
            assert max(position.chain + run(*place), bounds.longest_chain[node]) >= chain
            draws = len(start.stock) - len(position.stock)
            assert (draws < deadline(*place)) == (winning is not None)


@pytest.mark.parametrize("rules", [TRIPEAKS, GOLF], ids=str)
def test_the_bounds_rule_out_most_tableaux(rules):
    for row in read_csv(f"{rules.name}.csv")[:3]:
        links = Links(opening(rules, row["deal"]))
        links.count(Cutoffs(links=int(row["best_score"]) - rules.layout.size))
        assert (links.most >= 0).mean() < 0.1


def test_move_lists_do_not_depend_on_the_cutoffs(monkeypatch):
    rng = random.Random(15)
    starts = [random_position(random_variant(rng), rng) for _ in range(200)]
    # With no points for links there are many ties, and a stock bonus makes the draws matter.
    for scoring in (Scoring(clear=50), Scoring(chain=(1, 0)), Scoring(stock_left=20)):
        rules = replace(TRIPEAKS, scoring=scoring)
        starts += [opening(rules, row["deal"]) for row in read_csv("tripeaks.csv")[:8]]

    def move_lists():
        return [optimal_moves(start, goal) for start in starts for goal in GOALS]

    pruned = move_lists()
    count = Links.count
    monkeypatch.setattr(Links, "count", lambda links, _: count(links, Cutoffs(links=0)))
    assert move_lists() == pruned


def test_one_chain_of_64_wilds():
    game = {
        "name": "wild",
        "rows": ["W W W W"] * 16,
        "decks": 2,
        "stock": 3,
        "scoring": "microsoft",
    }
    start = opening(variant_of(game), "WW " * 64 + "AS 2S 3S 4S")
    best = 64 * 100 + 200 * 63 * 32 + 6500
    assert optima(start) == replayed(start) == (best, best, 64)


def test_after_counts_the_whole_game():
    whole = tripeaks_cli.solve(42, goal="score")
    moves = whole["solution"].split()
    rest = tripeaks_cli.solve(42, goal="score", after=" ".join(moves[:10]))
    assert rest["score"] == whole["score"]
    line = " ".join([*moves[:10], rest["solution"]])
    assert after(opening(TRIPEAKS, whole["deal"]), line).score == whole["score"]


def test_no_winning_line_is_null():
    answer = tripeaks_cli.solve(1, game="golf", raw=True, goal="winning-score")
    assert (answer["solvable"], answer["solution"], answer["score"]) == (False, None, None)
