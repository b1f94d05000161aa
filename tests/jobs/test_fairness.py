import random

import numpy as np
import pandas as pd
import pytest
from support import GOLF, TRIPEAKS, as_rows, random_deal_line

import tripeaks_cli
from tripeaks_cli.game.cards import DRAW
from tripeaks_cli.options import Strategy
from tripeaks_cli.players.run import PLAYER_VERSION, play_games


@pytest.mark.parametrize("game", ["golf", "tripeaks", "harbour"])
def test_fairness_is_the_share_that_sound_wins_whatever_the_number(game):
    rows = tripeaks_cli.load("1-12", game=game, raw=True, extras="fairness")
    assert rows.fairness.nunique() > 2 and set(rows.player_version) == {PLAYER_VERSION}
    for deal, fairness in zip(rows.deal[:5], rows.fairness, strict=False):
        as_board_0 = pd.DataFrame({"number": [0], "deal": deal})
        assert (
            tripeaks_cli.simulate(as_board_0, "sound", plays=100, game=game).win_rate[0] == fairness
        )
    backwards = tripeaks_cli.load(rows.deal[::-1].tolist(), game=game, extras="fairness")
    assert backwards.fairness.tolist() == rows.fairness[::-1].tolist()


@pytest.mark.parametrize("variant", [GOLF, TRIPEAKS], ids=str)
def test_sound_never_peeks_even_when_it_reuses_its_work(variant):
    rng = random.Random(1)
    hidden = [spot for spot in range(variant.layout.size) if not variant.layout.face_up >> spot & 1]
    hidden += range(variant.stock_start, 52)
    takes = 0
    for _ in range(10):
        deal = list(random_deal_line(variant, rng))
        other = deal.copy()
        for place, source in zip(hidden, rng.sample(hidden, len(hidden)), strict=True):
            other[place] = deal[source]
        deals, streams = as_rows([deal, other]), np.zeros(2, int)
        firsts = play_games(
            Strategy.SOUND, variant, deals, 20, 0, streams, all_moves=True
        ).last_moves[:, 0]
        assert firsts[:20].tolist() == firsts[20:].tolist()
        takes += (firsts != DRAW).any()
    assert takes > 3


def test_sound_is_strong_and_varies():
    rates = tripeaks_cli.simulate("1-60", "skilled,sound", game="golf", plays=20, output="r.csv")
    assert rates.win_rate[1] > 2 * rates.win_rate[0]
    assert pd.read_csv("r.csv").query("strategy == 'sound'").wins.between(1, 19).sum() > 20


def test_seeing_the_cards_does_not_hurt_the_skilled():
    table = tripeaks_cli.compare("1-20000", game=["tripeaks", "tripeaks-open"], strategy="skilled")
    assert table.difference_ci95[1][0] > 0


def test_fair_is_the_same_in_every_command(cli):
    cli("generate 1-30 --game golf --with fairness -o golf.parquet")
    stored = pd.read_parquet("golf.parquet")
    fair = stored.number[stored.fairness >= 0.5].tolist()
    assert 3 < len(fair) < 20
    for boards in ("golf.parquet", "1-30 --game golf"):
        rows = cli(f"export {boards} --fair --format jsonl").lines()
        assert [row["number"] for row in rows] == fair and rows[0]["fairness"] >= 0.5
        states = cli(f"play {boards} --fair --json", stdin="next next").lines()
        assert [state["number"] for state in states] == fair[:3]
    cli("repair 1-30 --game golf --fair -o fair.parquet")
    fixed = pd.read_parquet("fair.parquet")
    assert fixed.number[fixed.replaced.isna()].tolist() == fair and fixed.fairness.min() >= 0.5
    cli("verify fair.parquet")


def test_verify_checks_fairness_of_this_player_version(cli):
    rows = tripeaks_cli.load("1-5", extras="fairness")
    rows.loc[2, "fairness"] = 0.123
    rows.to_parquet("wrong.parquet")
    assert "Board 3: fairness is 0.123" in cli("verify wrong.parquet", status=1).out
    rows.assign(player_version=99).to_parquet("later.parquet")
    assert "fairness that went unchecked in 5" in cli("verify later.parquet").err
