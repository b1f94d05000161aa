import pytest
from support import GOLF, TRIPEAKS, deck_of

from tripeaks_cli.errors import IllegalMoveError, TripeaksError
from tripeaks_cli.game.cards import CARD_BY_NAME, CARD_NAMES, DRAW, RANKS, parse_move
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.rules import Rules


def tripeaks_with(base, waste, stock=""):
    """An opening with these cards on the open row, on the waste and on top of the stock."""
    placed = f"{base} {waste} {stock}".split()
    rest = [name for name in CARD_NAMES if name not in placed]
    return Position.opening(TRIPEAKS, deck_of(" ".join(rest[:18] + placed + rest[18:])))


def fits(rules, waste, rank):
    return rules.fits[RANKS.index(waste)][RANKS.index(rank)]


def test_ten_in_a_row_score_55():
    row = "2C 3C 4C 5C 6C 7C 8C 9C TC JC"
    end = tripeaks_with(row, "AC").after(row)
    assert (end.score, end.chain, end.longest_chain, end.moves) == (55, 10, 10, 10)


def test_ten_singly_score_10():
    row = "2C 3C 4C 5C 6C 7C 8C 9C TC JC"
    end = tripeaks_with(row, "AC", "2D 3D 4D 5D 6D 7D 8D 9D TD").after(row.replace(" ", " d "))
    assert (end.score, end.longest_chain, end.moves) == (10, 1, 19)


def test_clearing_adds_50_and_ends_the_game():
    last = tripeaks_with("2C 3C 4C 5C 6C 7C 8C 9C TC JC", "AC")._replace(tableau=1 << 18)
    end = last.after("2C")
    assert (end.score, end.status) == (51, "won")
    with pytest.raises(IllegalMoveError, match="already won"):
        end.play(DRAW)


def test_what_goes_on_what():
    strict = Rules.of("golf", queens_on_kings=False)
    assert fits(TRIPEAKS, "K", "A") and fits(TRIPEAKS, "A", "K")
    assert not fits(GOLF, "K", "A") and not fits(GOLF, "A", "K")
    assert fits(GOLF, "K", "Q") and not fits(strict, "K", "Q") and fits(strict, "Q", "K")
    assert not fits(TRIPEAKS, "5", "5") and not fits(TRIPEAKS, "5", "7")
    with pytest.raises(TripeaksError, match="--no-wrap"):
        Rules.of("tripeaks", queens_on_kings=False)


def test_layouts():
    peaks, golf = TRIPEAKS.layout, GOLF.layout
    assert (peaks.size, peaks.stock_size, golf.size, golf.stock_size) == (28, 23, 35, 16)
    lefts = [3, 5, 7, 9, 10, 12, 13, 15, 16, *range(18, 27)]
    assert peaks.covered_by == (*(3 << left for left in lefts), *[0] * 10)
    assert golf.covered_by == (*(1 << p + 7 for p in range(28)), *[0] * 7)


def test_a_card_turns_up_once_both_cards_on_it_are_gone():
    opening = tripeaks_with("2C 3C 4C 5C 6C 7C 8C 9C TC JC", "AC")
    assert not opening.after("2C").is_face_up(9)
    assert opening.after("2C 3C").is_face_up(9)


def test_refusals_say_why():
    opening = tripeaks_with("2C 3C 4C 5C 6C 7C 8C 9C TC JC", "AC")
    reasons = {"5C": "wrong rank", "2D": "not open", "d " * 24: "move 24 .*stock is empty"}
    for line, reason in reasons.items():
        with pytest.raises(IllegalMoveError, match=reason):
            opening.after(line)


@pytest.mark.parametrize("word", ["TH", "th", "10h", "10♥", "T♡"])
def test_moves_as_people_type_them(word):
    assert parse_move(word) == CARD_BY_NAME["TH"]
