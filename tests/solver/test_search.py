"""Checks the beam search against reference verdicts, a slow twin and the sweep."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise, product

import numpy as np
import pytest
from support import GAMES, PLAIN_GAMES, opening, played, random_position, random_variant, read_csv

from tripeaks_cli.boards.other_programs import deals_of
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import DRAW, NO_CARD, NO_RANK, UNKNOWN, WILD, Deal
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.gamefile import BUILT_IN, variant_of
from tripeaks_cli.game.position import Position
from tripeaks_cli.options import DEFAULT_EFFORT, Numbering
from tripeaks_cli.solver.engine import is_swept, solver_for
from tripeaks_cli.solver.interface import UNPROVED, Detail, Starts
from tripeaks_cli.solver.pruning import OneStart, Puzzle
from tripeaks_cli.solver.search import BYTES_PER_STATE, Beam, PassResult, Searcher
from tripeaks_cli.solver.shuffle import shuffles

LARGE = ["black-hole", "all-in-a-row", "ridge.toml", "range.toml", "field.toml"]
RULES = [(True, True), (False, True), (False, False)]


def slow_fewest_draws(start):
    """Return the fewest draws that win, or None, by trying every move list with `Position`."""

    @cache
    def fewest(tableau, waste, draws):
        if not tableau:
            return draws - start.draws
        position = start._replace(tableau=tableau, waste=waste, draws=draws)
        afters = map(position.play, position.legal_moves())
        ends = (fewest(after.tableau, after.waste, after.draws) for after in afters)
        return min((end for end in ends if end is not None), default=None)

    return fewest(start.tableau, start.waste, start.draws)


def openings(variant, count, dealing=shuffles):
    return [opening(variant, deal.tobytes()) for deal in dealing(variant, np.arange(1, count + 1))]


def reference(game, count):
    """Return the first `count` openings of a large game, and their reference verdicts."""
    rows = [row for row in read_csv("large.csv") if row["game"] == game][:count]
    verdicts = np.array([int(row["solvable"] or UNPROVED) for row in rows])
    if game in BUILT_IN:
        return openings(choose_variant(game), count, partial(deals_of, Numbering.PYSOLFC)), verdicts
    return openings(choose_variant(GAMES / game), count), verdicts


def close_position(variant, rng):
    """Return a random position, sometimes a few moves into the game.

    Its cards come from a few neighbouring ranks, so that even a short stock often wins.
    """
    low = rng.randrange(13)
    span = rng.choice([2, 3, 4, 6, 13])
    unusual_share = rng.choice([0, 0, 0.15])

    def card(unusual):
        if rng.random() < unusual_share:
            return rng.choice(unusual)
        return (low + rng.randrange(span)) % 13 * 4

    tableau = bytes(card([WILD] * 8 + [UNKNOWN]) for _ in range(variant.layout.size))
    stock = bytes(card([WILD, UNKNOWN]) for _ in range(variant.stock_size))
    waste = NO_CARD if rng.random() < 0.2 else card([WILD, UNKNOWN])
    position = Position.opening(variant, Deal(tableau, waste, stock))
    while rng.random() < 0.3 and position.legal_moves():
        position = position.play(rng.choice(position.legal_moves()))
    return position


def searched(positions, detail, effort=DEFAULT_EFFORT):
    """Search the positions, check every solution by replaying it, and return the verdicts."""
    found = Searcher(positions[0].variant, effort).solve(Starts.of(positions), detail)
    assert np.array_equal(found.min_left, np.where(found.solvable == 1, 0, UNPROVED))
    for row, position in enumerate(positions):
        moves = found.moves(row)
        if found.solvable[row] != 1:
            assert not moves and found.min_draws[row] == UNPROVED
        elif detail >= Detail.WINNING_MOVES:
            assert not played(position, moves).tableau
            assert found.min_draws[row] in (UNPROVED, moves.count(DRAW))
    return found


def assert_agrees_with_the_sweep(positions):
    swept = solver_for(positions[0].variant).solve(Starts.of(positions), Detail.COUNTS)
    found = searched(positions, Detail.FEWEST_DRAWS)
    assert found.solvable.tolist() == swept.solvable.tolist()
    assert found.min_draws.tolist() == swept.min_draws.tolist()


@pytest.mark.parametrize("game", LARGE)
def test_reference_verdicts(game):
    positions, verdicts = reference(game, 80)
    found = searched(positions, Detail.WINNING_MOVES).solvable
    assert UNPROVED not in found
    assert np.array_equal(found[verdicts != UNPROVED], verdicts[verdicts != UNPROVED])


def with_random_fits(variant, rng):
    """Return a copy of the variant with random changes to which ranks go on which."""
    added, dropped = rng.choice([(0.02, 0), (0.15, 0.2), (0, 0.3)])
    fits = [list(row) for row in variant.fits]
    for waste, rank in product([*range(13), NO_RANK], range(13)):
        fits[waste][rank] ^= rng.random() < (dropped if fits[waste][rank] else added)
    changed = replace(variant)
    vars(changed).update(fits=fits, key=f"{variant.key}{fits}")
    return changed


def unchanged(variant, rng):
    return variant


each_table_of_fits = pytest.mark.parametrize("change", [unchanged, with_random_fits])


@each_table_of_fits
def test_each_direction_agrees_with_the_slow_twin(change):
    rng, beam, wins = random.Random(1), Beam.for_effort(10_000), []
    for _ in range(150):
        variant = change(random_variant(rng, most_stock=5), rng)
        positions = [close_position(variant, rng) for _ in range(8)]
        fewest = [slow_fewest_draws(position) for position in positions]
        found = searched(positions, Detail.FEWEST_DRAWS)
        assert found.solvable.tolist() == [draws is not None for draws in fewest]
        assert found.min_draws.tolist() == [
            UNPROVED if draws is None else draws for draws in fewest
        ]
        wins += found.solvable.tolist()

        # The forward pass settles most games this small, so test the backward pass on its own.
        puzzle, starts = Puzzle.blank(variant, backward=True), Starts.of(positions)
        for row in np.flatnonzero(starts.tableau):
            puzzle.load(OneStart.of(starts, row))
            won = beam.run(puzzle, width=1000, capacity=10_000) is PassResult.WON
            assert won == (fewest[row] is not None)
    assert 0.25 < np.mean(wins) < 0.75


@each_table_of_fits
def test_agrees_with_the_sweep_on_random_games(change):
    rng = random.Random(2)
    for _ in range(40):
        variant = change(random_variant(rng, most_spots=18), rng)
        makers = [close_position, random_position] * 20
        assert_agrees_with_the_sweep([make(variant, rng) for make in makers])


@pytest.mark.parametrize("game", [game for game in PLAIN_GAMES if game not in LARGE])
def test_agrees_with_the_sweep_on_built_in_games(game):
    assert is_swept(choose_variant(game))
    for wrap, queens in RULES if game in ("tripeaks", "golf") else RULES[:1]:
        variant = choose_variant(game, wrap=wrap, queens_on_kings=queens)
        assert_agrees_with_the_sweep(openings(variant, 24))


@pytest.mark.parametrize("stock", [30, 100])
def test_the_most_spots_and_the_longest_stock(stock):
    rows = ["# #"] * 32
    variant = variant_of({"name": "deep", "rows": rows, "decks": 4, "wilds": 16, "stock": stock})
    assert variant.layout.size == 64
    assert_agrees_with_the_sweep(openings(variant, 30))


@pytest.mark.parametrize("game", ["all-in-a-row", "field.toml"])
def test_too_little_effort_is_undecided_and_more_undoes_nothing(game):
    positions, verdicts = reference(game, 30)
    decided = []
    for effort in (1, 2, 100, 700, 3000, 20_000, 200_000):
        found = searched(positions, Detail.FEWEST_DRAWS, effort).solvable
        decided.append(set(np.flatnonzero(found != UNPROVED)))
        assert all(found[row] == verdicts[row] for row in decided[-1])
    assert all(fewer <= more for fewer, more in pairwise(decided))
    assert len(decided[0]) < len(decided[-3]) < len(decided[-1])


def test_fewest_draws_are_claimed_only_when_proved():
    positions = openings(choose_variant("tripeaks"), 60)
    swept = solver_for(positions[0].variant).solve(Starts.of(positions), Detail.COUNTS)
    found = searched(positions, Detail.FEWEST_DRAWS, effort=1500)
    proved = found.min_draws != UNPROVED
    assert np.array_equal(found.min_draws[proved], swept.min_draws[proved])
    assert 0 < proved.sum() < (found.solvable == 1).sum()


def test_a_verdict_depends_on_no_detail_row_or_thread():
    positions, _ = reference("ridge.toml", 24)
    verdicts = searched(positions, Detail.VERDICT, 2500).solvable.tolist()
    assert UNPROVED in verdicts and 1 in verdicts
    with ThreadPoolExecutor(3) as pool:
        backwards = pool.map(lambda detail: searched(positions[::-1], detail, 2500), Detail)
        assert all(found.solvable.tolist() == verdicts[::-1] for found in backwards)


def test_memory_is_bounded_by_the_effort():
    assert sum(array.nbytes for array in Beam.for_effort(10**6)) <= BYTES_PER_STATE * 10**6


@pytest.mark.parametrize("effort", [0, 10**16, 10**30])
def test_an_impossible_effort_is_refused(effort):
    with pytest.raises(TripeaksError, match="--effort"):
        searched(openings(choose_variant("black-hole"), 1), Detail.VERDICT, effort)
