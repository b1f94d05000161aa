import os
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import twins
from support import (
    GAMES,
    GOLF,
    TRIPEAKS,
    as_rows,
    each_reference,
    each_rules,
    late_positions,
    opening,
    played,
    random_deal_line,
    random_position,
    random_variant,
    read_csv,
)

from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.layout import count_tableaux
from tripeaks_cli.solver.engine import is_swept, solver_for
from tripeaks_cli.solver.graph import graph_of
from tripeaks_cli.solver.interface import Detail, Starts
from tripeaks_cli.solver.shuffle import shuffles


def solved_and_replayed(starts):
    """Solve each start, replay its moves with `Position`, and return each (cards left, draws)."""
    verdicts = solver_for(starts[0].variant).solve(Starts.of(starts), Detail.ALL_MOVES)
    ends = [played(start, verdicts.moves(row)) for row, start in enumerate(starts)]
    assert verdicts.min_left.tolist() == [end.cards_left for end in ends]
    assert verdicts.solvable.tolist() == [not end.tableau for end in ends]
    draws = [
        -1 if end.tableau else end.draws - s.draws for s, end in zip(starts, ends, strict=True)
    ]
    assert verdicts.min_draws.tolist() == draws
    return [(end.cards_left, end.draws) for end in ends]


def openings(rules, rows):
    return [opening(rules, row["deal"]) for row in rows]


@each_reference
def test_reference_draws_and_cards_left(rules, prefix):
    rows = read_csv(f"{rules.name}.csv")
    found = [
        (str(left), "" if left else str(n))
        for left, n in solved_and_replayed(openings(rules, rows))
    ]
    assert found == [(row[f"{prefix}min_left"], row[f"{prefix}min_draws"]) for row in rows]


@pytest.mark.parametrize(
    ("rules", "column"),
    [
        (TRIPEAKS, "solvable"),
        (GOLF, "solvable"),
        (choose_variant("golf", wrap=True), "solvable_wrap"),
        (choose_variant("golf", queens_on_kings=False), "solvable_nothing_on_kings"),
    ],
    ids=str,
)
def test_reference_verdicts(rules, column):
    rows = read_csv(f"{rules.name}.csv")
    found = [left == 0 for left, _ in solved_and_replayed(openings(rules, rows))]
    assert found == [row[column] == "true" for row in rows]


@each_rules
def test_mid_game_agrees_with_the_twin(rules):
    starts = late_positions(rules, 70, most_left=16)
    assert solved_and_replayed(starts) == [twins.fewest(start) for start in starts]


@each_rules
def test_a_lane_does_not_depend_on_its_neighbours(rules):
    rng = random.Random(1)
    decks = as_rows(random_deal_line(rules, rng) for _ in range(130))
    together = solver_for(rules).solve(Starts.openings(rules, decks), Detail.ALL_MOVES)
    for row in (0, 63, 64, 129):
        alone = solver_for(rules).solve(
            Starts.openings(rules, decks[row : row + 1]), Detail.ALL_MOVES
        )
        assert all((one[0] == many[row]).all() for one, many in zip(alone, together, strict=True))


@each_rules
def test_a_stacked_deck(rules):
    """The cards run up and down the ranks in playing order, so one chain wins without a draw."""
    ranks = [*range(12), *range(10, -1, -1), *range(1, 12), 10, 9]
    size, unused = rules.layout.size, list(range(52))
    chain = [unused.pop([card // 4 for card in unused].index(rank)) for rank in ranks[: size + 1]]
    perfect = opening(rules, bytes(chain[::-1] + unused))
    assert solved_and_replayed([perfect]) == [(0, 0)]


def test_the_graph_agrees_with_the_twin():
    graph = graph_of(TRIPEAKS.layout)
    takes = np.split(graph.out_spot, graph.first_out[1:-1])
    assert dict(zip(graph.tableau.tolist(), map(list, takes), strict=True)) == twins.tableaux(
        TRIPEAKS.layout
    )
    assert len(graph_of(GOLF.layout).tableau) == 6**7


def test_kernels_are_kept_from_bad_cards():
    with pytest.raises(ValueError, match="52 cards"):
        Starts.openings(GOLF, np.full((1, 52), 64))


def test_random_games_agree_with_the_twins():
    rng = random.Random(10)
    for _ in range(150):
        variant = random_variant(rng)
        starts = [random_position(variant, rng) for _ in range(6)]
        assert solved_and_replayed(starts) == [twins.fewest(start) for start in starts]
        tableaux = twins.tableaux(variant.layout)
        assert sorted(graph_of(variant.layout).tableau.tolist()) == sorted(tableaux)
        assert count_tableaux(variant.layout) == len(tableaux)


def test_long_stocks_agree_with_the_twin():
    rng = random.Random(11)
    for _ in range(40):
        variant = random_variant(rng, most_spots=5, most_stock=0)
        variant = replace(variant, deck=variant.deck._replace(decks=3), stock_size=100)
        starts = [random_position(variant, rng) for _ in range(3)]
        assert solved_and_replayed(starts) == [twins.fewest(start) for start in starts]


@pytest.mark.parametrize("game", ["tripeaks", "golf", GAMES / "crown.toml", GAMES / "towers.toml"])
def test_thin_graphs_change_no_verdict(game):
    variant = choose_variant(game)
    starts = Starts.openings(variant, shuffles(variant, np.arange(1, 601)))
    quick, whole = (solver_for(variant).solve(starts, d) for d in (Detail.VERDICT, Detail.COUNTS))
    assert quick.solvable.tolist() == whole.solvable.tolist()
    assert 0 < whole.solvable.sum() < 600


WITH_THE_OTHER_MASKS = """
from tripeaks_cli.cli.program import run
from tripeaks_cli.jit import intrinsics

other_size = 8 if intrinsics._mask_size() == 64 else 64
intrinsics._mask_size = lambda: other_size
run("export 1-200 --raw --no-wrap --columns min_draws,min_left --format csv".split())
"""


def test_both_sizes_of_mask_give_the_same_results(cli, tmp_path):
    """A processor uses only one of them, so the other would go untested."""
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    other = subprocess.check_output([sys.executable, "-c", WITH_THE_OTHER_MASKS], env=env)
    usual = cli("export 1-200 --raw --no-wrap --columns min_draws,min_left --format csv").out
    assert other.decode() == usual


def test_the_count_of_tableaux_picks_the_solver():
    assert count_tableaux(choose_variant("black-hole").layout) == 4**17
    assert not is_swept(choose_variant(GAMES / "field.toml"))
    assert is_swept(choose_variant(GAMES / "fence.toml"))
