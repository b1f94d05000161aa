"""Tests of special cards: the rules' three implementations, the general search and the players."""

import inspect
import random
import zlib
from collections import Counter
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
import twins
from support import (
    SPECIALS,
    TRIPEAKS,
    as_rows,
    deck_of,
    opening,
    played,
    random_deal_line,
    random_position,
    random_specials,
    random_variant,
    read_csv,
)

from tripeaks_cli.game.cards import DRAW, NO_MOVE, TILE, WILD
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.gamefile import variant_of
from tripeaks_cli.game.layout import bitboard
from tripeaks_cli.game.notation import after, spell_moves
from tripeaks_cli.jit.kernel import kernel
from tripeaks_cli.options import DEFAULT_EFFORT, STRATEGIES, Strategy
from tripeaks_cli.players.run import play_games
from tripeaks_cli.solver import referee, step
from tripeaks_cli.solver.engine import fewest_moves, solver_for
from tripeaks_cli.solver.general import GeneralSearcher
from tripeaks_cli.solver.interface import UNPROVED, Detail, Starts
from tripeaks_cli.solver.shuffle import shuffles
from tripeaks_cli.solver.step import apply, moves_needed, takes, write_key

EXPECTED = {
    game: list(rows)
    for game, rows in groupby(read_csv("specials/expected.csv"), lambda row: row["game"])
}
QUICK = [name for name, strategy in STRATEGIES.items() if not strategy.plays_ahead]


@pytest.mark.parametrize("game", EXPECTED)
def test_the_answers_of_a_separate_program(game):
    variant, rows = choose_variant(SPECIALS / game), EXPECTED[game]
    numbers = np.array([int(row["number"]) for row in rows])
    deals = shuffles(variant, numbers)
    found = solver_for(variant).solve(Starts.openings(variant, deals), Detail.FEWEST_DRAWS)
    wins = play_games(Strategy.GREEDY, variant, deals, 4000, 0, numbers).wins
    for index, row in enumerate(rows):
        start = opening(variant, row["deal"])
        assert deals[index].tobytes() == deck_of(row["deal"])
        assert found.solvable[index] == bool(row["line"])
        if row["line"]:
            for end in (after(start, row["line"]), played(start, found.moves(index))):
                assert (end.status, end.draws) == ("won", int(row["min_draws"]))
            assert found.min_draws[index] == int(row["min_draws"])
        rate, theirs = wins[index] / 4000, float(row["greedy_wins"])
        assert abs(rate - theirs) <= 4 * (rate * (1 - rate) / 800) ** 0.5 + 0.002


def kernel_of_the_step(function):
    """Make a kernel whose name includes a checksum of `step.py`.

    The kernel cache does not notice edits in another package, so the name has to change instead.
    """
    function.__qualname__ += f"_{zlib.crc32(inspect.getsource(step).encode())}"
    return kernel(function)


@kernel_of_the_step
def make_move(game, states, move):
    if move != NO_MOVE:
        apply(game[0], states[0], move)
    return takes(game[0], states[0])


def live_fields(state):
    """Return a state's fields, without stale values past the ends of the stock and the waste."""
    fields = {name: state[name].tolist() for name in step.STATE.names}
    piles = {name: fields[name][: fields[f"{name}_count"]] for name in ("stock", "waste")}
    return fields | piles


def test_position_the_compiled_step_and_the_referee_agree():
    rng, met = random.Random(20), Counter()
    for _ in range(400):
        variant = random_specials(rng, most_spots=14)
        deal = random_deal_line(variant, rng)
        positions, moves = [opening(variant, deal)], [NO_MOVE]
        while legal := positions[-1].legal_moves():
            moves.append(rng.choice(rng.choice([legal, positions[-1].playable() or legal])))
            positions.append(positions[-1].play(moves[-1]))
        words = spell_moves(positions[0], moves[1:]).split()
        lines = [" ".join(words[:count]) for count in range(len(positions))]
        endings = referee.replay(variant, as_rows([deal] * len(lines)), lines)
        states = step.opening_states(variant, as_rows([deal]))
        for position, move, ending in zip(positions, moves, endings, strict=True):
            assert make_move(step.rules_of(variant), states, move) == bitboard(position.playable())
            assert live_fields(states[0]) == live_fields(step.states_of([position])[0])
            assert (ending["stop"], ending["stock_left"]) == (0, len(position.stock))
            assert ending["can_move"] == bool(position.legal_moves())
            for name in set(referee.ENDING.names) & {*position._fields, "cards_left"} - {"special"}:
                assert ending[name] == getattr(position, name), name
        # At one random turn, the referee must accept the legal moves and refuse all the others.
        turn = rng.randrange(len(positions))
        tried = [*range(variant.layout.size), DRAW]
        lines = [" ".join([*words[:turn], "d" if m == DRAW else f"@{m}"]) for m in tried]
        stops = referee.replay(variant, as_rows([deal] * len(lines)), lines)["stop"]
        assert np.array(tried)[stops == 0].tolist() == positions[turn].legal_moves()
        end = positions[-1]
        met.update([end.status, *(entry.kind for entry in variant.specials.entries)])
        met.update(burnt=end.special.burnt_out, cut=bool(end.special.thrown))
    assert len(met) == 11 and min(met.values()) > 30


@kernel_of_the_step
def describe(game, states, keys, needed):
    for row in range(len(states)):
        write_key(game[0], states[row], keys[row])
        needed[row] = moves_needed(game[0], states[row])


def endings_from(start):
    """Map each reachable position to the (length, won) of every complete move list from it."""
    endings = {}

    def follow(position):
        if position not in endings:
            after = (position.play(move) for move in position.legal_moves())
            later = [follow(p._replace(longest_chain=0, score=0)) for p in after]
            outcomes = {(moves + 1, won) for each in later for moves, won in each}
            endings[position] = outcomes or {(0, position.status == "won")}
        return endings[position]

    follow(start)
    return endings


def test_states_with_the_same_key_have_the_same_future():
    rng, shared = random.Random(24), 0
    for _ in range(300):
        variant = random_specials(rng, most_spots=7, most_stock=5)
        endings = endings_from(opening(variant, random_deal_line(variant, rng)))
        unfinished = [position for position in endings if position.status == "playing"]
        keys = np.zeros((len(unfinished), step.key_words(variant)), np.int64)
        needed, by_key = np.zeros(len(unfinished), np.int64), {}
        describe(step.rules_of(variant), step.states_of(unfinished), keys, needed)
        for position, key, least in zip(unfinished, keys, needed, strict=True):
            future = position.moves, position.draws, endings[position]
            assert by_key.setdefault(key.tobytes(), future) == future
            assert all(moves >= least for moves, won in endings[position] if won)
        shared += len(unfinished) - len(by_key)
    assert shared > 1000


def keys_of(variant, states):
    keys = np.zeros((len(states), step.key_words(variant)), np.int64)
    describe(step.rules_of(variant), states, keys, np.zeros(len(states), np.int64))
    return [key.tobytes() for key in keys]


def test_a_key_keeps_a_value_that_spans_two_words():
    """Each stock size puts the fuse's count at another bit, and some split it across words."""
    rng, fuse = random.Random(25), {"kind": "fuse", "spots": [0], "count": 99}
    for stock in range(32):
        variant = variant_of({"name": "fuse", "rows": ["#"], "stock": stock, "specials": [fuse]})
        states = step.opening_states(variant, as_rows([random_deal_line(variant, rng)] * 99))
        states["fuses"][:, 0] = range(1, 100)
        assert len(set(keys_of(variant, states))) == 99, stock


def test_a_key_holds_the_waste_that_ropes_under_a_tile_can_uncover():
    """A tile never goes on the waste, so the two cuts here dig below the current waste card."""
    covers = [[], [], [], [], [], [4], [5], [5]]
    spots = [
        {"x": x, "y": -max(above, default=0), "covered_by": above} for x, above in enumerate(covers)
    ]
    specials = [{"kind": "plus", "spots": [5], "count": 1}, {"kind": "rope", "spots": [6, 7]}]
    variant = variant_of({"name": "buried", "spots": spots, "stock": 0, "specials": specials})
    start = opening(variant, "6S 7S 8S 7H 8H 2C 9S 8D 7D KS")
    # Both orders leave the same tableau and waste card, with an Eight or a Six beneath it.
    on_eight, on_six = played(start, [0, 1, 2, 3]), played(start, [2, 1, 0, 3])
    assert twins.fewest_moves_to_win(on_eight) == 5
    assert twins.fewest_moves_to_win(on_six) is None
    assert len(set(keys_of(variant, step.states_of([on_eight, on_six])))) == 2


def test_the_general_search_agrees_with_its_twin():
    rng, verdicts = random.Random(21), []
    for _ in range(500):
        variant = replace(random_specials(rng, most_spots=8), stock_size=rng.randint(4, 9))
        position = random_position(variant, rng)
        found = solver_for(variant).solve(Starts.of([position]), Detail.FEWEST_DRAWS)
        draws = twins.fewest_draws_to_win(position)
        assert found.solvable[0] == (draws is not None)
        if draws is not None:
            end = played(position, found.moves(0))
            assert end.status == "won" and end.draws == draws == position.draws + found.min_draws[0]
        verdicts.append(draws is None)
    assert 100 < sum(verdicts) < 400


def test_the_general_search_agrees_with_the_sweep_on_plain_games():
    rng = random.Random(22)
    for variant in [choose_variant("twins"), TRIPEAKS, *(random_variant(rng) for _ in range(60))]:
        deals = as_rows(random_deal_line(variant, rng) for _ in range(10))
        swept = solver_for(variant).solve(Starts.openings(variant, deals), Detail.COUNTS)
        states = step.opening_states(variant, deals)
        found = GeneralSearcher(variant, DEFAULT_EFFORT).solve_states(states, Detail.FEWEST_DRAWS)
        assert found.solvable.tolist() == swept.solvable.tolist()
        assert found.min_draws.tolist() == swept.min_draws.tolist()


def test_too_little_effort_leaves_a_deal_undecided_and_never_wrong():
    variant = choose_variant(SPECIALS / "orchard.toml")
    starts = Starts.openings(variant, shuffles(variant, np.arange(1, 13)))
    full, brief = (solver_for(variant, e).solve(starts, Detail.FEWEST_DRAWS) for e in (10**7, 3000))
    assert (brief.solvable == UNPROVED).any() and (brief.solvable == 1).any()
    for truth, claim in zip(full[:3], brief[:3], strict=True):
        assert ((claim == truth) | (claim == UNPROVED)).all()


def test_par_is_given_only_when_it_is_proved():
    rng, won_without_par = random.Random(26), 0
    for _ in range(100):
        variant = replace(random_specials(rng, most_spots=8), stock_size=9)
        start = opening(variant, random_deal_line(variant, rng))
        starts, par = Starts.of([start]), twins.fewest_moves_to_win(start)
        assert fewest_moves(variant, DEFAULT_EFFORT, starts) == [par]
        for effort in (2, 5, 10):
            [claimed] = fewest_moves(variant, effort, starts)
            assert claimed in (par, None)
            won = solver_for(variant, effort).solve(starts, Detail.VERDICT).solvable[0] == 1
            won_without_par += won and claimed is None
    assert won_without_par > 20


def play_once(name, variant, deal):
    outcomes = play_games(STRATEGIES[name], variant, as_rows([deal]), 1, 7, np.zeros(1, np.int64))
    *figures, moves = (column[0].tolist() for column in outcomes)
    return figures, [move for move in moves if move != NO_MOVE]


@pytest.mark.parametrize("name", QUICK)
def test_players_keep_the_rules(name):
    rng = random.Random(name)
    for _ in range(40):
        variant = random_specials(rng, most_spots=14)
        deal = random_deal_line(variant, rng)
        figures, moves = play_once(name, variant, deal)
        end = played(opening(variant, deal), moves)
        won, left = end.status == "won", end.cards_left
        spare = len(end.stock) if won else 0
        assert not end.legal_moves()
        assert figures == [won, 1 <= left <= 3, end.score, left, spare, won and spare <= 2]


@pytest.mark.parametrize("name", ["longest-run", "reference", "skilled"])
@pytest.mark.parametrize("game", ["orchard.toml", "clockwork.toml"])
def test_players_do_not_see_hidden_cards(game, name):
    variant, rng = choose_variant(SPECIALS / game), random.Random(23)
    for _ in range(30):
        deal = random_deal_line(variant, rng)
        _, moves = play_once(name, variant, deal)
        turns = rng.randrange(len(moves))
        now = played(opening(variant, deal), moves[:turns])
        seen = {*now.special.beneath, *now.special.thrown, now.waste, WILD}
        places = [
            spot
            for spot, card in enumerate(now.deal.tableau)
            if card == TILE or (now.holds(spot) and not now.is_face_up(spot))
        ] + [at for at in range(variant.stock_start, len(deal)) if deal[at] not in seen]
        other = bytearray(deal)
        for place, source in zip(places, rng.sample(places, len(places)), strict=True):
            other[place] = deal[source]
        _, other_moves = play_once(name, variant, bytes(other))
        assert other_moves[: turns + 1] == moves[: turns + 1]
