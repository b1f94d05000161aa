"""Tests of `solve --goal reveal` and `--goal rank`."""

import random

import pytest
import twins
from support import TRIPEAKS, opening, played, random_position, random_variant

import tripeaks_cli
from tripeaks_cli.game.cards import UNKNOWN, rank_of
from tripeaks_cli.game.notation import after
from tripeaks_cli.jobs.solve import Objective, Proof, rank_taken, revealed_by
from tripeaks_cli.options import Goal


def test_rank_agrees_with_the_twin():
    rng = random.Random(40)
    for _ in range(150):
        start = random_position(random_variant(rng), rng)
        rank = min(12, rank_of(rng.choice(start.deal.tableau)))
        end = played(start, Objective(Goal.RANK, rank).settle(start, Proof(), None)[1])
        best = max((rank_taken(p, rank), -p.draws) for p in twins.reachable(start))
        assert (rank_taken(end, rank), -end.draws) == best


def test_reveal_agrees_with_the_twin():
    rng = random.Random(41)
    for _ in range(200):
        start = random_position(random_variant(rng), rng)
        cards = enumerate(start.deal.tableau)
        hidden = bytes(UNKNOWN if start.holds(s) and not start.is_open(s) else c for s, c in cards)
        start = start._replace(deal=start.deal._replace(tableau=hidden))
        end = played(start, Objective(Goal.REVEAL).settle(start, Proof(), [])[1])
        assert len(revealed_by(end)) == max(len(revealed_by(p)) for p in twins.reachable(start))


def test_revealing_in_rounds_ends_in_the_true_verdict():
    boards, verdicts = tripeaks_cli.load("1-60", raw=True), set()
    for board in boards.itertuples():
        cards = board.deal.split()
        typed = ["??"] * 18 + cards[18:]
        for _ in range(19):
            answer = tripeaks_cli.solve(" ".join(typed), goal="reveal", game="tripeaks")
            end = after(opening(TRIPEAKS, board.deal), answer["solution"])
            if not answer["reveals"]:
                break
            assert answer["solvable"] is None
            for spot in answer["reveals"]:
                assert typed[spot] == "??" and end.is_open(spot)
                typed[spot] = cards[spot]
        assert (answer["solvable"], end.cards_left) == (board.solvable, board.min_left)
        verdicts.add(answer["solvable"])
    assert verdicts == {True, False}


def test_an_unknown_stock_proves_nothing():
    cards = tripeaks_cli.solve(1)["deal"].split()
    for typed in (["??"] * 18 + cards[18:29], cards[:29]):
        answer = tripeaks_cli.solve(" ".join(typed + ["??"] * 23), goal="reveal", game="tripeaks")
        assert (answer["solvable"], answer["min_left"]) == (None, None)


@pytest.mark.parametrize("rank", ["K", "k", "13"])
def test_the_rank_goal(cli, rank):
    answer = cli("solve 42 --json --goal rank --rank", rank).json()
    kings = [move for move in answer["solution"].split() if move[0] == "K"]
    assert (answer["rank"], answer["rank_taken"], len(kings)) == ("K", 2, 2)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--goal rank", "both --goal rank and --rank"),
        ("--rank K", "both --goal rank and --rank"),
        ("--goal rank --rank Z", "not a"),
    ],
)
def test_bad_goals(refused, flags, cause):
    assert cause in refused(f"solve 42 {flags}")


def test_one_typed_board_is_echoed(cli):
    deal = tripeaks_cli.solve(42)["deal"]
    said = "open cards KH 4S AD QS TC 8S 9D 8C 5S 9C; waste 6D; next stock card 5H"
    assert said in cli("solve", deal).out and said in cli("solve --moves", deal).err
    assert "open cards" not in cli("solve 42").out + cli("solve -", stdin=f"{deal}\n{deal}").out
    by_rank = cli("solve 42 --json --after", "5 4 d").out
    assert by_rank == cli("solve 42 --json --after", "5S 4S d").out
