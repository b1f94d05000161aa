"""Levels that are dealt deck by deck, or that fix some of their cards."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from player_twins import mix
from support import DATA, deck_of, random_specials, random_variant

import tripeaks_cli
from tripeaks_cli import TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.game.cards import UNKNOWN, WILD, spell
from tripeaks_cli.game.gamefile import definition_of, variant_of
from tripeaks_cli.level_design.climb import Evaluator
from tripeaks_cli.level_design.plan import read_plan
from tripeaks_cli.solver.shuffle import shuffled_decks, shuffles

ROWS = [" # # #", "# # # #"]
BY_DECK = {"name": "mine", "rows": ROWS, "decks": 2, "stock": 6, "shuffle": "deck-by-deck"}
HILL = "TS 6H 5C 4H 9H 6S QC 3H 2S 4S 2H JC"  # a tableau


def saved(definition):
    Path("game.json").write_text(json.dumps(definition))
    return "game.json"


def order_for(deal, game="hill", **options):
    [order] = read_plan(pd.DataFrame({"deal": [deal]}), BoardOptions(game=game, **options))
    return order


def slow_shuffle(decks, number, redeals):
    state = mix(mix(number) + redeals)
    for deck in decks:
        for i in range(len(deck) - 1, 0, -1):
            state += 0x9E3779B97F4A7C15
            j = mix(state) % (i + 1)
            deck[i], deck[j] = deck[j], deck[i]
    return [card for deck in decks for card in deck]


def test_each_deck_is_shuffled_by_itself_with_one_generator():
    variant = variant_of(BY_DECK | {"decks": 3, "wilds": 2, "first_waste": "AD"})
    for number, redeals in [(1, 0), (42, 3), (10**15 - 1, 0)]:
        decks = [[0, *range(2, 52), WILD, WILD], list(range(52)), list(range(52))]
        [found] = shuffled_decks(variant, np.array([number]), redeals).tolist()
        assert found == slow_shuffle(decks, number, redeals)


def test_a_deck_that_is_never_opened_changes_no_answer():
    def answers(game):
        board = tripeaks_cli.load("3", game=game).deal[0]
        played = tripeaks_cli.simulate("1-300", "skilled", game=game, raw=True)
        advice = tripeaks_cli.advise("3", game=game, blind=True)
        return board, played.mean_score[0], advice["exact"], advice["moves"]

    one_deck = {"rows": ROWS, "stock": 6}
    assert answers(BY_DECK) == answers(one_deck) != answers(one_deck | {"decks": 2})


def test_advice_is_refused_where_unknown_cards_come_from_several_decks(refused):
    game = saved(BY_DECK | {"stock": 50})
    assert "shuffled separately" in refused("advise 1 --blind --game", game)
    assert tripeaks_cli.advise("1", game=game)["exact"]


def test_the_setting_is_part_of_the_game(cli, refused):
    by_deck, together = variant_of(BY_DECK), variant_of(BY_DECK | {"shuffle": "Together"})
    assert by_deck != together and "shuffle" not in definition_of(together)
    assert variant_of(definition_of(by_deck)) == by_deck
    assert "shuffled deck by deck" in cli("games", saved(BY_DECK)).out
    message = refused("games", saved(BY_DECK | {"shuffle": "deck by deck"}))
    assert 'shuffle must be "together" or "deck-by-deck"' in message


def test_stored_files_keep_the_setting(cli):
    cli("generate 1-3 -o c.parquet --game", saved(BY_DECK | {"stock": 60}))
    cli("verify c.parquet")
    pack = cli("export c.parquet --format pack").json()
    assert (pack["format_version"], pack["games"][0]["shuffle"]) == (3, "deck-by-deck")
    cli("verify -", stdin=json.dumps(pack))
    assert cli("export - --format pack", stdin=json.dumps(pack)).json() == pack


def test_pack_3_opens_whole(cli):
    sample = DATA / "pack-3" / "levels.json"  # never rewritten: every release must read it
    assert cli("verify --json", sample).json() == {"boards": 3, "faults": []}
    pack = json.loads(sample.read_text())
    pack["games"][2]["shuffle"] = "together"
    assert cli("export --format pack", sample).json() == pack
    assert [row["met"] for row in cli("audit --json", sample).lines()] == [True] * 3


def test_an_older_pack_may_have_its_own_key_named_shuffle(cli):
    pack = cli("export 1 --game hill --format pack").json()
    pack["games"][0]["shuffle"] = True
    cli("verify -", stdin=json.dumps(pack | {"format_version": 2}))


@pytest.mark.parametrize(
    ("stock", "deal", "cause"),
    [
        (6, "AS AS ?? ?? ?? ?? ??", "a further deck is opened only when"),
        (50, "AS AS ?? ?? ?? ?? ??", "deck 1 has too few AS"),
        (6, "AS 2S 3S 4S 5S 6S", "6 cards instead of 14"),
        (6, "AS 2S 3S 4S 5S 6S 7S 8S 9S", "9 cards instead of 14"),
        (6, "AS" + " ??" * 14, "15 cards instead of 14"),
    ],
)
def test_a_deal_that_the_game_cannot_deal_is_refused(stock, deal, cause):
    with pytest.raises(TripeaksError, match=f"column deal: .*{cause}"):
        order_for(deal, BY_DECK, stock=stock)


@pytest.mark.parametrize("ending", ["", " ??", " ?? ??", " AH", " AH ?? KC ??"])
def test_a_deal_may_stop_early(ending):
    order = order_for(HILL + ending, stock=9)
    given = (HILL + ending).split()
    assert spell(order.deal_line).split() == given + ["??"] * (22 - len(given))
    assert order.own_deal is None


def test_cards_that_the_game_fixes_may_be_unknown():
    game = {"rows": ["W #"], "first_waste": "AS", "stock": 1}
    assert order_for("?? 2H ?? 3H", game).own_deal == deck_of("WW 2H AS 3H")


def test_shuffles_and_swaps_keep_the_fixed_cards_and_the_decks():
    rng = random.Random(3)
    for count in range(60):
        game = definition_of((random_specials if count % 2 else random_variant)(rng))
        if count % 3:
            game |= {"decks": 2, "shuffle": "deck-by-deck", "stock": rng.choice([5, 55])}
        variant = variant_of(game)
        [line] = shuffles(variant, np.array([count + 1])).tolist()
        order = order_for(spell(rng.choice([card, card, UNKNOWN]) for card in line), game)
        if order.own_deal:
            continue
        evaluator = Evaluator(order, count, 1, 32)
        shuffled = evaluator.shuffles()
        fixed = np.frombuffer(order.deal_line, np.uint8)
        for candidates in (shuffled, evaluator.neighbours(shuffled.decks[0])):
            assert ((candidates.deals == fixed) | (fixed == UNKNOWN)).all()
            assert len(np.unique(candidates.deals, axis=0)) > 1
            for part, places in zip(variant.deck.parts, variant.deck.part_places, strict=True):
                assert (np.sort(candidates.decks[:, places]) == sorted(part)).all()


def test_each_remaining_card_is_equally_likely_at_a_free_place():
    order = order_for("AC 2C 3C 4C 5C 6C 7C", {"rows": ROWS, "decks": 2, "stock": 6})
    decks = shuffled_decks(order.variant, np.arange(1, 20_001), fixed=order.deal_line)
    counts = Counter(decks[:, 7].tolist())
    for card in range(52):
        copies = 1 if card in order.deal_line else 2
        assert counts[card] == pytest.approx(20_000 * copies / 97, rel=0.25)


def test_audit_deals_the_unknown_cards_afresh_for_each_play():
    plan = pd.DataFrame({"deal": [HILL, "?? " * 12, ""], "win_rate": 0.5})
    fixed, unknown, empty = tripeaks_cli.audit(plan, game="hill", stock=14, plays=300).itertuples()
    assert (unknown.win_rate, unknown.solvable) == (empty.win_rate, empty.solvable)
    assert 0 < fixed.solvable < 1 and fixed.win_rate != empty.win_rate
    best = tripeaks_cli.audit(plan[:1], game="hill", stock=int(fixed.stock_for_target), plays=300)
    assert fixed.target_in_reach and best.met[0]


def test_no_stock_is_suggested_if_that_would_move_fixed_cards_into_the_reserve():
    deal = tripeaks_cli.load("1", game="harbour").deal[0].split()
    plan = pd.DataFrame({"deal": [" ".join(deal[:19]), " ".join(["??", *deal[1:]])]})
    found = tripeaks_cli.audit(plan.assign(win_rate=0.5), game="harbour", plays=20, effort=9)
    assert found.stock_for_target.isna().tolist() == found.target_in_reach.isna().tolist()
    assert found.stock_for_target.isna().tolist() == [False, True]


def test_levels_chooses_the_unknown_cards_and_keeps_the_others():
    plan = pd.DataFrame({"deal": HILL, "win_rate": [0.8, 0.3]})
    easy, hard = tripeaks_cli.levels(plan, game="hill", stock=14)["pack"]["levels"]
    assert easy["tableau"] == hard["tableau"] == HILL.split()
    assert easy["met"] and hard["met"]
