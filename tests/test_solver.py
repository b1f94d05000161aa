import random

import numpy as np
import pytest
import twins
from support import (
    GOLF,
    TRIPEAKS,
    as_rows,
    deck_of,
    each_reference,
    each_rules,
    late_positions,
    line_of,
    random_deck,
    read_csv,
)

from tripeaks_cli.game.position import Position
from tripeaks_cli.game.rules import Rules
from tripeaks_cli.solver.draws import Lines, solve
from tripeaks_cli.solver.graph import graph_of
from tripeaks_cli.solver.inputs import Positions


def solved_and_replayed(starts):
    """(min_left, draws) of each position, once its line has got there under the referee."""
    verdicts = solve(Positions.of(starts), Lines.ALL)
    results = list(zip(verdicts.min_left.tolist(), verdicts.draws.tolist(), strict=True))
    ends = [start.after(line_of(line)) for start, line in zip(starts, verdicts.lines, strict=True)]
    assert [(end.cards_left, end.draws) for end in ends] == results
    return results


def openings(rules, rows):
    return [Position.opening(rules, deck_of(row["deal"])) for row in rows]


@each_reference
def test_reference_draws_and_cards_left(rules, prefix):
    rows = read_csv(f"{rules.game}.csv")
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
        (Rules.of("golf", wrap=True), "solvable_wrap"),
        (Rules.of("golf", queens_on_kings=False), "solvable_nothing_on_kings"),
    ],
    ids=str,
)
def test_reference_verdicts(rules, column):
    rows = read_csv(f"{rules.game}.csv")
    found = [left == 0 for left, _ in solved_and_replayed(openings(rules, rows))]
    assert found == [row[column] == "true" for row in rows]


@each_rules
def test_mid_game_agrees_with_the_twin(rules):
    starts = late_positions(rules, 70, most_left=16)
    assert solved_and_replayed(starts) == [twins.fewest(start) for start in starts]


@each_rules
def test_a_lane_does_not_depend_on_its_neighbours(rules):
    dice = random.Random(1)
    decks = as_rows(random_deck(dice) for _ in range(130))
    together = solve(Positions.openings(rules, decks), Lines.ALL)
    for row in (0, 63, 64, 129):
        alone = solve(Positions.openings(rules, decks[row : row + 1]), Lines.ALL)
        assert all((one[0] == many[row]).all() for one, many in zip(alone, together, strict=True))


@each_rules
def test_a_stacked_deck(rules):
    """Up and down the ranks in the order of play: one chain clears the board with no draw."""
    ranks = [*range(12), *range(10, -1, -1), *range(1, 12), 10, 9]
    size, unused = rules.layout.size, list(range(52))
    chain = [unused.pop([card // 4 for card in unused].index(rank)) for rank in ranks[: size + 1]]
    perfect = Position.opening(rules, bytes(chain[::-1] + unused))
    assert solved_and_replayed([perfect]) == [(0, 0)]


def test_the_graph_agrees_with_the_twin():
    graph = graph_of(TRIPEAKS.layout)
    takes = np.split(graph.out_position, graph.first_out[1:-1])
    assert dict(zip(graph.tableau.tolist(), map(list, takes), strict=True)) == twins.tableaux(
        TRIPEAKS.layout
    )
    assert len(graph_of(GOLF.layout).tableau) == 6**7


def test_kernels_are_kept_from_bad_cards():
    with pytest.raises(ValueError, match="52 cards"):
        Positions.openings(GOLF, np.full((1, 52), 52))
