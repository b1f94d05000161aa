import io
import random
import re

import pytest
from support import DATA, GAMES, opening, random_deal_line

from tripeaks_cli.advice import estimate
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import CARD_NAMES, DRAW
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.play.follow import Companion, follow, with_moves

ENDGAME = DATA / "endgames" / "tripeaks-02.txt"
PLACE = r"[Rr]ow \d+, card \d+"


@pytest.fixture(autouse=True)
def brief_estimates(monkeypatch):
    monkeypatch.setattr(estimate, "_MOST_DEALS", 50)


@pytest.fixture
def followed(cli):
    def run(lines, status=0):
        return cli("advise --follow --game tripeaks", ENDGAME, stdin=lines, status=status)

    return run


@pytest.mark.parametrize("game", ["hill", GAMES / "crown.toml", GAMES / "no-stock.toml"])
def test_a_whole_game_needs_only_the_ranks_that_turn_up(game):
    variant, out = choose_variant(game), io.StringIO()
    position = opening(variant, random_deal_line(variant, random.Random(1)))
    spots = {variant.layout.describe(spot): spot for spot in range(variant.layout.size)}
    companion, named = Companion(Observation.undealt(variant), 0, 1, out), 0
    while True:
        for line in out.getvalue().splitlines()[named:]:
            place, named = re.search(PLACE, line), named + 1
            position = position.play(spots[place[0]] if place else DRAW)
        if "Press Enter" in companion.prompt:
            break
        place = re.search(
            PLACE, re.split(r" and (?=end|row|the)", companion.prompt.splitlines()[-1])[0]
        )
        assert not place or position.is_face_up(spots[place[0].lower()])
        card = position.deal.tableau[spots[place[0].lower()]] if place else position.waste
        assert companion.hear(CARD_NAMES[card][0].lower())
    assert not position.legal_moves()
    assert ("cleared" in companion.prompt) == (position.status == "won")


def test_undo_goes_back_one_line(followed):
    first = followed("").out.splitlines()
    assert followed("made d\n3\nundo\nundo\n").out.splitlines()[-2:] == first[-2:]


def test_other_moves_replace_those_named(followed):
    text = followed("made d\nquit\nnever read\n").out
    assert text.endswith("? made d\nThe waste card? quit\n")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("undo", "line 1: there is nothing to undo"),
        ("made d\n\x1b[2J", r"line 2: \x1b[2J is not a card"),
        ("made d\n3 3", "2 cards, but only 1"),
        ("made d\nW", "no wild that is still unseen"),
        ("made d d", "a card turns up before the move d"),
        ("made 8", "does not go on the 10"),
        ("made 2", "not open"),
        ("made K", "write K@4 or K@5 (row 2, card 2; row 2, card 3)"),
        ("made @99", "no spot 99"),
        ("made", "which moves"),
    ],
)
def test_a_pipe_stops_at_a_slip(followed, lines, cause):
    assert cause in followed(lines, status=2).err


def test_a_person_is_asked_again_after_a_slip():
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    known, out = Observation.undealt(choose_variant("golf")), io.StringIO()
    follow(known, 0, 1, Terminal(b"7 7 7 7 7\n7H, 10\n"), out)
    assert "no 7 that is still unseen" in out.getvalue()
    assert re.findall(r"Type the (\d+) cards", out.getvalue()) == ["36", "36", "34"]


def test_a_spot_must_hold_the_rank_named():
    variant = choose_variant("all-in-a-row")
    known = Observation(variant, variant.deal(bytes(range(52))))
    assert with_moves(known, ["K@51"]) == with_moves(known, ["@51"])
    with pytest.raises(TripeaksError, match="holds K, not Q"):
        with_moves(known, ["Q@51"])


def test_refusals(refused):
    assert "standard input" in refused("advise - --follow")
    assert "one board" in refused("advise 1-2 --follow")
