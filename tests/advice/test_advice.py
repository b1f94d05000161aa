import random
from pathlib import Path
from statistics import fmean

import numpy as np
import player_twins as twins
import pytest
from support import (
    DATA,
    GAMES,
    GOLF,
    PLAIN_GAMES,
    TRIPEAKS,
    late_positions,
    opening,
    random_deal_line,
    random_position,
    random_variant,
    read_csv,
)
from twins import fewest

import tripeaks_cli
from tripeaks_cli.advice import chances as advising
from tripeaks_cli.advice.chances import advice_for
from tripeaks_cli.advice.estimate import Estimator
from tripeaks_cli.advice.exact import Allowance, allowance_for, exact_chances
from tripeaks_cli.game.cards import CARD_BY_NAME, DRAW, NO_CARD, UNKNOWN, Deal, spell
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.gamefile import BUILT_IN, variant_of
from tripeaks_cli.game.notation import after
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.options import DEFAULT_EFFORT
from tripeaks_cli.solver.shuffle import shuffles

ENDGAMES = read_csv("endgames/expected.csv")


def chances(answer):
    return {move["move"]: move["win_chance"] for move in answer["moves"]}


def partly_hidden(position, rng, most):
    """Return an observation with up to `most` random tableau or stock cards unknown.

    All but two of the undealt cards are marked as gone, so that few cards are unseen.
    """
    known = Observation.of(position)
    size, wild = len(known.deal.tableau), position.variant.layout.wild
    cards = bytearray(known.deal.tableau + known.deal.stock)
    places = [i for i, card in enumerate(cards) if card != NO_CARD and not wild >> i & 1]
    undealt = list(known.unseen().elements())
    gone = known.gone + bytes(rng.sample(undealt, max(len(undealt) - 2, 0)))
    for place in rng.sample(places, min(most, len(places))):
        cards[place] = UNKNOWN
    deal = Deal(bytes(cards[:size]), position.waste, bytes(cards[size:]))
    return Observation(position.variant, deal, gone)


@pytest.mark.parametrize("file", sorted({row["file"] for row in ENDGAMES}))
def test_the_endgames_are_exact(file):
    answer = tripeaks_cli.advise(DATA / "endgames" / file, game=file.partition("-")[0])
    expected = {row["move"]: float(row["win_chance"]) for row in ENDGAMES if row["file"] == file}
    assert answer["exact"] and chances(answer) == pytest.approx(expected, abs=1e-8)
    assert list(chances(answer).values()) == sorted(chances(answer).values(), reverse=True)
    assert all(move["ci95"] == [move["win_chance"]] * 2 for move in answer["moves"])


@pytest.mark.parametrize("memo_rows", [8, 10_000])
def test_exact_chances_agree_with_the_twin_in_any_game(memo_rows):
    rng = random.Random(memo_rows)
    in_doubt = 0
    for _ in range(150):
        variant = random_variant(rng, most_spots=5, most_stock=6)
        known = partly_hidden(random_position(variant, rng), rng, 3)
        expected = twins.win_chances(known)
        assert exact_chances(known, Allowance(10**7, memo_rows)) == pytest.approx(expected)
        in_doubt += any(0 < chance < 1 for chance in expected.values())
    assert in_doubt > 20


def test_exact_chances_agree_with_the_twin_through_long_known_stocks():
    rng = random.Random(5)
    in_doubt = 0
    for _ in range(100):
        variant = random_variant(rng, most_spots=5, most_stock=12)
        known = partly_hidden(random_position(variant, rng), rng, 2)
        expected = twins.win_chances(known)
        assert exact_chances(known, Allowance(10**7, 1000)) == pytest.approx(expected)
        in_doubt += any(0 < chance < 1 for chance in expected.values())
    assert in_doubt > 5


def test_cards_that_are_never_dealt_make_no_endgame():
    moves = (
        "AC KD QH d TS d d 7D 6C d d 4D 3D 4S d d 9C 8D d d d d d KC QD KH QC JD TC d 8S 7S 8C d "
        "3H 4S"
    )
    bridge = choose_variant("bridge")
    position = after(opening(bridge, tripeaks_cli.solve(3, game="bridge", raw=True)["deal"]), moves)
    assert allowance_for(Observation.of(position).blind()).states < 10**6
    assert tripeaks_cli.advise(3, game="bridge", raw=True, blind=True, after=moves)["moves"]


@pytest.mark.parametrize(
    ("keys", "board", "chance"),
    [
        # The wild that remains belongs to the deck, and not to the wild spot.
        ('wilds = 1\nrows = ["o","o","o","W"]', "WW 7H -- -- Waste: 2C", 8 / 50),
        ('wilds = 1\nrows = ["o","o","o","W"]', "7H -- -- -- Waste: 2C Gone: WW", 9 / 51),
        # One 8S was the first waste card, and the other is in the tableau.
        ('decks = 2\nfirst_waste = "8S"\nrows = ["o","o","o"]', "8S 7H -- Waste: 2C", 14 / 100),
    ],
)
def test_cards_that_the_rules_lay_out_are_not_expected_to_turn_up(keys, board, chance):
    Path("g.toml").write_text(f"stock = 5\n{keys}")
    answer = tripeaks_cli.advise(f"Tableau: {board} Stock: 1 cards", game="g.toml")
    assert answer["exact"] and chances(answer) == {"d": pytest.approx(chance)}


def test_a_wild_spot_adds_no_wild_to_the_deck(refused):
    Path("g.toml").write_text('wilds = 1\nstock = 5\nrows = ["o","o","o","W"]')
    board = "Tableau: WW WW -- -- Waste: 2C Stock: 1 cards"
    assert "one WW too many" in refused("advise --game g.toml", board)


def test_running_out_of_work_gives_no_chances():
    known = Observation.of(late_positions(TRIPEAKS, 2, 8)[1]).blind()
    assert exact_chances(known, Allowance(50, 1000)) is None


def test_ten_cards_that_turn_up_almost_at_once_are_exact():
    spots = [{"x": 0, "y": 1}, *({"x": x, "y": 0, "covered_by": [0]} for x in range(9))]
    variant = variant_of({"name": "fan", "spots": spots, "stock": 4})
    unseen, named = range(0, 40, 4), [45, 49, 1, 13, 25]
    deal = Deal(bytes([45, *[UNKNOWN] * 9]), 49, bytes([1, 13, UNKNOWN, 25]))
    gone = bytes(card for card in range(52) if card not in [*unseen, *named])
    advice = advice_for(Observation(variant, deal, gone).checked())
    assert advice.exact and advice.moves[0].win_chance > 0


def test_a_board_with_no_unknown_card_is_solved():
    rng = random.Random(3)
    for _ in range(40):
        position = random_position(random_variant(rng, most_spots=6, most_stock=6), rng)
        advice = advice_for(Observation.of(position))
        wins = {move: fewest(position.play(move))[0] == 0 for move in position.legal_moves()}
        assert advice.exact and {move: chance for move, chance, _ in advice.moves} == wins


def test_an_undecided_search_gives_an_estimate():
    variant = choose_variant("all-in-a-row")
    known = Observation.of(opening(variant, random_deal_line(variant, random.Random(1))))
    assert not advice_for(known, effort=1).exact
    assert advice_for(known, effort=DEFAULT_EFFORT).exact


@pytest.mark.parametrize("variant", [TRIPEAKS, GOLF], ids=str)
def test_estimates_are_near_the_true_chances_and_not_above(variant):
    shortfalls = []
    for position in late_positions(variant, 12, 5):
        known, moves = Observation.of(position).blind(), position.legal_moves()
        if truth := exact_chances(known, Allowance(10**5, 10**5)):
            rates = Estimator(known, 1).measure(moves).mean(axis=1)
            shortfalls += [truth[move] - rate for move, rate in zip(moves, rates, strict=True)]
    assert len(shortfalls) > 8 and min(shortfalls) > -0.02
    assert sum(shortfalls) / len(shortfalls) < 0.05


def test_estimates_suit_any_game():
    rng = random.Random(8)
    for _ in range(25):
        known = partly_hidden(random_position(random_variant(rng, 5, 6), rng), rng, 3)
        if truth := twins.win_chances(known):
            rates = Estimator(known, 0).measure(list(truth)).mean(axis=1)
            assert all(rates <= [chance + 0.02 for chance in truth.values()])


def test_no_imagined_deal_is_used_twice():
    """Reusing the deals on which a move was chosen would bias its estimate upwards."""
    known = Observation.of(opening(TRIPEAKS, random_deal_line(TRIPEAKS, random.Random(1)))).blind()
    estimator = Estimator(known, 0)
    assert len({estimator.measure([DRAW]).sum() for _ in range(4)}) > 2


@pytest.mark.parametrize("game", ["tripeaks", "golf", "twins", "volcano", GAMES / "crown.toml"])
def test_the_estimated_move_gives_little_away(game, monkeypatch):
    monkeypatch.setattr(advising, "affordable_chances", lambda *_: {})
    regrets, at_worst = [], []
    for position in late_positions(choose_variant(game), 150, 5):
        known = Observation.of(position).blind()
        if len(position.legal_moves()) > 1 and len(regrets) < 12:
            truth = exact_chances(known, Allowance(10**5, 10**5)) or {DRAW: 0}
            if (spread := max(truth.values()) - min(truth.values())) > 0.02:
                advice = advice_for(known)
                assert not advice.exact
                regrets.append(max(truth.values()) - truth[advice.moves[0].move])
                at_worst.append(spread)
    assert len(regrets) > 5 and max(regrets) < 0.04 and sum(regrets) < 0.05 * sum(at_worst)


@pytest.mark.parametrize(
    "keys",
    [
        {"game": "bridge"},
        {"game": "volcano"},
        {"game": GAMES / "ridge.toml"},
        {"game": "rows.toml"},
        {"game": "twins", "stock": 8},
    ],
    ids=str,
)
def test_an_opening_is_quoted_no_lower_than_a_rule_of_thumb_wins(keys):
    Path("rows.toml").write_text(f'stock = 16\nrows = ["{" #" * 10}", "{"# " * 10}"]')
    variant, quotes, rates = choose_variant(**keys), [], []
    for number in range(1, 5):
        deal_line = shuffles(variant, np.array([number]))[0].tobytes()
        seen = Observation.of(opening(variant, deal_line)).blind()
        quotes.append(advice_for(seen).moves[0].win_chance)
        pool, rng = list(seen.unseen().elements()), random.Random(number)
        alike = (filled(seen, rng.sample(pool, seen.unknown_count)) for _ in range(1000))
        rates.append(tripeaks_cli.simulate(list(alike), "uncover", **keys).win_rate[0])
    assert fmean(quotes) > fmean(rates) - 0.01 > 0


def filled(seen, cards):
    """Return the deal line of `seen`, with its unknown places filled from `cards`."""
    return spell(
        cards.pop() if card == UNKNOWN else card for card in seen.variant.deal_line(seen.deal)
    )


@pytest.mark.parametrize("game", [*PLAIN_GAMES, GAMES / "crown.toml"], ids=str)
def test_the_state_that_a_strategy_is_given_can_be_advised_on(game):
    states = []

    def first_card(state):
        states.append(state)
        return [*state["playable"], "d"][0]

    tripeaks_cli.simulate(2, first_card, game=game)
    state = states[-1]
    named = {} if game in BUILT_IN else {"game": game}
    moves = chances(tripeaks_cli.advise(state, **named))
    draw = ["d"] if state["stock"] else []
    assert set(moves) == {*state["playable"], *draw}
    with pytest.raises(tripeaks_cli.TripeaksError, match="the dict"):
        tripeaks_cli.advise({"cards": object()})


@pytest.mark.parametrize("game", ["tripeaks", "golf", GAMES / "range.toml", GAMES / "towers.toml"])
def test_blind_advice_cannot_peek(game):
    variant, rng = choose_variant(game), random.Random(4)
    deal_line = random_deal_line(variant, rng)
    seen = Observation.of(opening(variant, deal_line)).blind()
    hidden = [
        card
        for card, shown in zip(deal_line, variant.deal_line(seen.deal), strict=True)
        if shown != card
    ]
    rng.shuffle(hidden)
    other = [hidden.pop() if card == UNKNOWN else card for card in variant.deal_line(seen.deal)]
    answer = tripeaks_cli.advise(spell(deal_line), game=game, blind=True)
    assert answer == tripeaks_cli.advise(spell(other), game=game, blind=True)
    assert not answer["exact"]
    assert list(chances(answer).values()) == sorted(chances(answer).values(), reverse=True)
    assert all(m["ci95"][0] <= m["win_chance"] <= m["ci95"][1] for m in answer["moves"])


def test_the_seed_changes_an_estimate():
    assert tripeaks_cli.advise(42, blind=True, seed=1) != tripeaks_cli.advise(42, blind=True)


@pytest.mark.parametrize(
    ("column", "stock", "chance"),
    [
        ("4C 3C 2C", "AD ?? ??", 1),
        ("4C 3C 2C", "9D 9H 9S", 0),
        ("?? 3C 2C", "9D 9H 9S", 0),
        ("?? 3C 2C", "9D 9H AD", 7 / 46),  # a Four or a Two at the bottom
        ("4C ?? 2C", "9D 9H AD", 4 / 46),
    ],
)
def test_an_estimate_uses_known_cards_that_a_player_could_not_see(column, stock, chance):
    def cards(text):
        return bytes(CARD_BY_NAME.get(name, UNKNOWN) for name in text.split())

    variant = variant_of({"name": "column", "rows": ["#", "#", "#"], "stock": 3})
    known = Observation(variant, Deal(cards(column), CARD_BY_NAME["KS"], cards(stock)))
    rate = Estimator(known, 0).measure([DRAW]).mean()
    assert rate == pytest.approx(chance, abs=0.01)


def test_the_command_says_what_it_read_and_how_sure_it_is(cli):
    text = cli("advise --game tripeaks", DATA / "endgames" / "tripeaks-02.txt").out
    assert "open cards JD KS KC 8S 9S; waste TS" in text and "Exact" in text and "51.1%" in text
    assert "Estimated" in (text := cli("advise 42 --blind").out) and "95% interval" in text
    assert cli("advise 42 --blind --json").json() == tripeaks_cli.advise(42, blind=True)


def test_after_and_finished_games(cli):
    assert "4S" in chances(tripeaks_cli.advise(42, after="5"))
    won = tripeaks_cli.solve(42)["solution"]
    assert tripeaks_cli.advise(42, after=won)["moves"] == []
    assert "cleared" in cli("advise 42 --after", won).out
    drawn = cli("advise --game tripeaks --after d", DATA / "endgames" / "tripeaks-02.txt").out
    assert "waste card is unknown" in drawn


def test_refusals(refused):
    assert "BOARDS" in refused("advise")
    assert "not both" in refused("advise 1 --follow --json")
    with pytest.raises(tripeaks_cli.TripeaksError, match="one board"):
        tripeaks_cli.advise("1-2")


def test_a_plain_level_gets_advice_although_its_pack_has_special_cards():
    assert tripeaks_cli.advise(DATA / "pack-2" / "levels.json", level="plain")["moves"]
