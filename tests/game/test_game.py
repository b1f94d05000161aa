import pytest
from support import GOLF, TRIPEAKS
from support import opening as opening_of

from tripeaks_cli.errors import IllegalMoveError, TripeaksError
from tripeaks_cli.game.cards import DECK_NAMES, DRAW, RANKS, UNKNOWN, spell
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.gamefile import variant_of
from tripeaks_cli.game.notation import after, parse_move, spell_moves
from tripeaks_cli.game.observation import Observation


def tripeaks_with(base, waste, stock=""):
    """Return an opening with these cards in the open row, on the waste and on top of the stock."""
    placed = f"{base} {waste} {stock}".split()
    rest = [name for name in DECK_NAMES if name not in placed]
    return opening_of(TRIPEAKS, " ".join(rest[:18] + placed + rest[18:]))


def small_game(line, **keys):
    return opening_of(variant_of({"name": "small", "decks": 2, "stock": 2, **keys}), line)


def fits(rules, waste, rank):
    return rules.fits[RANKS.index(waste)][RANKS.index(rank)]


def test_ten_in_a_row_score_55():
    row = "2C 3C 4C 5C 6C 7C 8C 9C TC JC"
    end = after(tripeaks_with(row, "AC"), row)
    assert (end.score, end.chain, end.longest_chain, end.moves) == (55, 10, 10, 10)


def test_ten_singly_score_10():
    row = "2C 3C 4C 5C 6C 7C 8C 9C TC JC"
    end = after(tripeaks_with(row, "AC", "2D 3D 4D 5D 6D 7D 8D 9D TD"), row.replace(" ", " d "))
    assert (end.score, end.longest_chain, end.moves) == (10, 1, 19)


def test_clearing_adds_50_and_ends_the_game():
    last = tripeaks_with("2C 3C 4C 5C 6C 7C 8C 9C TC JC", "AC")._replace(tableau=1 << 18)
    end = after(last, "2C")
    assert (end.score, end.status) == (51, "won")
    with pytest.raises(IllegalMoveError, match="already won"):
        end.play(DRAW)


def test_what_goes_on_what():
    strict = choose_variant("golf", queens_on_kings=False)
    assert fits(TRIPEAKS, "K", "A") and fits(TRIPEAKS, "A", "K")
    assert not fits(GOLF, "K", "A") and not fits(GOLF, "A", "K")
    assert fits(GOLF, "K", "Q") and not fits(strict, "K", "Q") and fits(strict, "Q", "K")
    assert not fits(TRIPEAKS, "5", "5") and not fits(TRIPEAKS, "5", "7")
    with pytest.raises(TripeaksError, match="--no-wrap"):
        choose_variant("tripeaks", queens_on_kings=False)


def test_layouts():
    peaks, golf = TRIPEAKS.layout, GOLF.layout
    assert (peaks.size, TRIPEAKS.stock_size, golf.size, GOLF.stock_size) == (28, 23, 35, 16)
    lefts = [3, 5, 7, 9, 10, 12, 13, 15, 16, *range(18, 27)]
    assert peaks.covered_by == (*(3 << left for left in lefts), *[0] * 10)
    assert golf.covered_by == (*(1 << p + 7 for p in range(28)), *[0] * 7)


def test_a_card_turns_up_once_both_cards_on_it_are_gone():
    opening = tripeaks_with("2C 3C 4C 5C 6C 7C 8C 9C TC JC", "AC")
    assert not after(opening, "2C").is_face_up(9)
    assert after(opening, "2C 3C").is_face_up(9)


def test_refusals_say_why():
    opening = tripeaks_with("2C 3C 4C 5C 6C 7C 8C 9C TC JC", "AC")
    reasons = {"5C": "wrong rank", "2D": "not open", "d " * 24: "move 24 .*stock is empty"}
    for line, reason in reasons.items():
        with pytest.raises(IllegalMoveError, match=reason):
            after(opening, line)


@pytest.mark.parametrize("word", ["TH", "th", "10h", "10♥", "T♡"])
def test_moves_as_people_type_them(word):
    assert parse_move(tripeaks_with("2C TH 4C 5C 6C 7C 8C 9C TC JC", "AC"), word) == 19


def test_a_wild_goes_on_anything_and_anything_on_it():
    opening = small_game("2C WW 9D KS 5C 5D", rows=["# W #"], wrap=False, queens_on_kings=False)
    assert opening.playable() == [1]
    assert after(opening, "WW").playable() == [0, 2]


def test_any_open_card_may_start_an_empty_waste():
    opening = small_game("3C 2C 9D 5C 5D", rows=[" #", "# #"], first_waste="none")
    assert opening.legal_moves() == [1, 2, DRAW]


def test_every_part_of_a_scoring_table():
    table = {"chain": [10, 5], "peaks": [100, 200], "clear": 1000, "stock_left": 7}
    opening = small_game("3C 4C 9D 2C AC 8C 5D", rows=["# # #", "#"], scoring=table)
    scores = [after(opening, line).score for line in ("2C", "2C 3C", "2C 3C 4C", "2C 3C 4C d 9D")]
    assert scores == [10, 125, 345, 345 + 10 + 1000 + 7]


def test_twins_are_told_apart_by_their_spots():
    opening = small_game("7H 7H 8S 6C 5C 5D", rows=["# # #"])
    assert spell_moves(opening, [1, 2, 0]) == "7H@1 8S 7H"
    assert after(opening, "7h@1 @2 7H@0").status == "won"
    reasons = {"7H": "write 7H@0 or 7H@1", "7H@2": "holds 8S", "@3": "no spot 3", "7": "not a move"}
    for word, reason in reasons.items():
        with pytest.raises(IllegalMoveError, match=reason):
            parse_move(opening, word)


def test_a_rank_alone_names_the_only_open_card_that_has_it():
    opening = tripeaks_with("2C 2D 4C 5C 6C 7C 8C 9C TC JC", "AC")
    assert parse_move(opening, "10", ranks_alone=True) == 26
    with pytest.raises(IllegalMoveError, match="write 2@18 or 2@19"):
        parse_move(opening, "2", ranks_alone=True)


def test_an_observation_knows_what_is_gone_and_can_be_blind():
    played = after(small_game("7H 7H 8S 6C 6C 5D", rows=[" #", "# #"]), "7H d")
    known = Observation.of(played)
    assert (spell(known.deal.tableau), spell(sorted(known.gone))) == ("7H -- 8S", "6C 7H")
    assert known.blind().deal.tableau[0] == known.blind().deal.stock[0] == UNKNOWN
    assert known.blind().unseen().total() == 104 - 4
