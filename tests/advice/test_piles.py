import random
import signal
import time

import pytest
from player_twins import win_chances
from support import GOLF, opening, posix_only, random_deal_line, read_csv, start

import tripeaks_cli
from tripeaks_cli.advice.exact import Allowance, exact_chances
from tripeaks_cli.advice.piles import PileGame
from tripeaks_cli.game.gamefile import variant_of
from tripeaks_cli.game.observation import Observation


def random_game(rng, most_height, stock):
    """Return a game of uneven piles, with any rules, and perhaps wilds or no first waste."""
    spots = []
    for pile in range(rng.randint(2, 4)):
        height = rng.randint(2 if pile == 0 else 1, most_height)
        for depth in range(height):
            above = [len(spots) + 1] if depth < height - 1 else []
            spots.append({"x": pile, "y": depth, "covered_by": above, "face_up": True})
    wrap, queens_on_kings = rng.choice([(True, True), (False, True), (False, False)])
    keys = {"wilds": rng.choice([0, 0, 3]), "first_waste": rng.choice(["dealt", "none"])}
    rules = {"stock": stock, "wrap": wrap, "queens_on_kings": queens_on_kings}
    return variant_of({"name": "piles", "spots": spots, **keys, **rules})


def views_of_a_game(variant, rng, never_drawn):
    """Return what a player sees before each random move, knowing all but a few unused cards."""
    position = opening(variant, random_deal_line(variant, rng))
    unused = list(Observation.of(position).unseen().elements())
    gone = bytes(rng.sample(unused, len(unused) - never_drawn))
    views = []
    while moves := position.legal_moves():
        views.append(Observation.of(position, gone).blind())
        position = position.play(rng.choice(moves))
    return views


@pytest.mark.parametrize("seed", range(40))
def test_one_pass_agrees_with_the_twin_at_every_move(seed):
    rng = random.Random(seed)
    views = views_of_a_game(random_game(rng, 2, rng.randint(1, 6)), rng, rng.choice([0, 0, 2]))
    for known, found in zip(views, PileGame.of(views[0]).chances(views), strict=True):
        assert found == pytest.approx(win_chances(known), abs=1e-12)


@pytest.mark.parametrize("seed", range(6))
def test_large_counts_agree_with_the_general_search(seed):
    rng = random.Random(seed)
    known = views_of_a_game(random_game(rng, 3, 14), rng, seed % 2)[0]
    expected = exact_chances(known, Allowance(10**8, 2**20))
    assert PileGame.of(known).chances([known])[0] == pytest.approx(expected, abs=1e-6)


def test_a_whole_deal_agrees_with_an_independent_program(cli):
    """The expected chance comes from a separate implementation in C."""
    done = cli("advise 16 --game golf --raw --blind --exact --json")
    assert done.json()["exact"] and "will take about" in done.err
    assert done.json()["moves"][0]["win_chance"] == pytest.approx(0.550445, abs=1e-5)
    shipped = read_csv("../../data/golf-best-boards.csv")[15]
    assert float(shipped["best_chance"]) == pytest.approx(0.550445, abs=1e-5)


def test_a_quick_position_is_exact_without_the_flag():
    after = " ".join(tripeaks_cli.solve(7, game="golf")["solution"].split()[:14])
    assert tripeaks_cli.advise(7, game="golf", blind=True, after=after)["exact"]
    assert not tripeaks_cli.advise(7, game="golf", blind=True)["exact"]


def test_the_method_needs_a_known_tableau_and_a_hidden_stock():
    whole = Observation.of(opening(GOLF, random_deal_line(GOLF, random.Random(1))))
    blind = whole.blind()
    one_known = blind.deal._replace(stock=whole.deal.stock[:1] + blind.deal.stock[1:])
    assert PileGame.of(blind)
    for known in (whole, blind._replace(deal=one_known), Observation.undealt(GOLF)):
        assert PileGame.of(known) is None


def test_exact_refuses_what_it_cannot_do(refused):
    assert "GB of memory" in refused("advise 1 --game golf-7x4 --blind --exact --stock 16")
    assert "too many different cards" in refused("advise 1 --blind --exact")
    assert "undecided" in refused("advise 6 --game black-hole --raw --exact --effort 10")
    after = " ".join(tripeaks_cli.solve(42)["solution"].split()[:36])
    assert tripeaks_cli.advise(42, blind=True, exact=True, after=after)["exact"]


@posix_only
def test_ctrl_c_stops_it(cli):
    with start("advise 2 --game golf --raw --blind --exact") as process:
        assert "will take about" in process.stderr.readline()
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130 and not process.stdout.read()
