"""Reading typed text: positions, the spellings that people use, and boards of any game."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest
from support import (
    DATA,
    GAMES,
    GOLF,
    PLAIN_GAMES,
    ROOT,
    TRIPEAKS,
    opening,
    random_deal_line,
    random_variant,
    read_csv,
)

from tripeaks_cli.board_text.lex import looks_like_cards
from tripeaks_cli.boards.text import quoted_text
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.game.cards import NO_CARD, UNKNOWN, spell
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.gamefile import definition_of
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.render.board import Shown
from tripeaks_cli.render.text import Style

DEAL, OTHER = (row["deal"] for row in read_csv("tripeaks.csv")[:2])
CARDS = DEAL.split()
ENDGAME = (DATA / "endgames" / "tripeaks-01.txt").read_text()
REFUSALS = {
    "half-played-whole-waste.txt": "already taken, type -- for each of them",
    "one-for-ace.txt": "uses 1 for an Ace",
    "pyramid-shape.txt": "1, 2, 3, 4, 5, 6, 7, 24 cards are not the rows of TriPeaks",
    "thirty-card-peaks.txt": "3, 6, 9, 12, 1, 21 cards are not the rows of TriPeaks",
    "unknown-left-out.txt": "Type ?? for each of the 18 hidden cards",
}


def read(text, positions=True, **flags):
    source = quoted_text(text, "text", BoardOptions(**flags), positions)
    return [known for batch in source.batches(100) for known in batch.observations()]


def refusal(text, **flags):
    with pytest.raises(TripeaksError) as error:
        read(text, **flags)
    return str(error.value)


def deal_line_of(known):
    return spell(known.variant.deal_line(known.deal))


def rows(cards, *lengths):
    """Return the cards as text, in lines of the given lengths."""
    cards = iter(cards)
    return "".join(" ".join(next(cards) for _ in range(n)) + "\n" for n in lengths)


def labelled(known):
    deal = known.deal
    piles = {"Waste": [deal.waste], "Stock": deal.stock, "Gone": known.gone}
    return "".join(f"{label}: {spell(cards)}\n" for label, cards in piles.items())


def partly_played(variant, rng):
    """Return a random deal, and its position after a random number of moves."""
    position = start = opening(variant, random_deal_line(variant, rng))
    for _ in range(rng.randint(0, variant.deal_line_length)):
        if moves := position.legal_moves():
            position = position.play(rng.choice(position.playable() or moves))
    return Observation.of(start), position


@pytest.mark.parametrize("case", read_csv("typed/expected.csv"), ids=lambda case: case["file"])
def test_boards_as_people_type_them(cli, refused, case):
    words, path = f"show --json {case['flags']}", DATA / "typed" / case["file"]
    if case["file"] in REFUSALS:
        assert case["error_names"] and REFUSALS[case["file"]] in refused(words, path)
    else:
        assert cli(words, path).json()["deal"][::3] == case["ranks"]


@pytest.mark.parametrize("path", sorted(DATA.glob("endgames/*.txt")), ids=lambda path: path.name)
def test_endgames(path):
    text = path.read_text()
    (known,) = read(text)
    in_play, gone = text.replace("Waste:", "").replace("Stock:", "").split("Gone:")
    assert known.variant.name == path.name.split("-")[0]
    assert (deal_line_of(known).split(), spell(known.gone).split()) == (
        in_play.split(),
        gone.split(),
    )


@pytest.mark.parametrize(
    "text",
    [
        ENDGAME.lower().replace(" ", ", "),
        ENDGAME.replace("?? " * 6 + "??", "7 cards"),
        ENDGAME.replace("?? " * 6 + "??", "7"),
        ENDGAME.replace("??", "."),
        ENDGAME.replace("??", "*").replace("--", "\N{EM DASH}"),
        ENDGAME.replace("??", "0"),
        ENDGAME.replace("??", "##"),
        ENDGAME.replace("\n", "\n\n").replace(": ", ":\n"),
        ENDGAME.replace("\n", " | "),
        ENDGAME.replace("\n", " "),
        ENDGAME.replace("Waste: ", "").replace("Stock: ", ""),
        ENDGAME.replace("-- " * 9 + "--\n", "").replace("-- " * 8 + "--\n", ""),
        ENDGAME.replace("2H", "Two of Hearts").replace("AH", "1H").replace("QD", "12d"),
        ENDGAME.replace(" AC ", "\nAC "),
        "Stuck again\n" + ENDGAME,
        "".join(ENDGAME.splitlines(True)[i] for i in (6, 5, 4, 0, 1, 2, 3)),
        "".join(ENDGAME.splitlines(True)[i] for i in (3, 2, 1, 0, 4, 5, 6)),
    ],
    ids=range(17),
)
def test_one_position_in_many_spellings(text):
    assert read(text) == read(ENDGAME)
    assert read(f"{text}\n\n{text}") == read(ENDGAME) * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ENDGAME.replace("Gone: 6S", "Gone: TD"), "TD appears twice"),
        (ENDGAME.replace("?? ?? ??\nTD", "-- ?? ??\nTD"), "row 1, card 1 is gone, but row 2"),
        (ENDGAME.replace("Waste: 2H\n", ""), "waste card is missing"),
        (ENDGAME.replace("2H", "2H 6S").replace("Gone: 6S", "Gone:"), "only the top card"),
        (ENDGAME.replace("Stock: ", "Stock: ?? ?? ?? ?? ?? "), "instead of 52"),
        (ENDGAME.replace("Stock: ", "Stock: 9 cards "), "said to have 9 cards, but 7 follow"),
        (ENDGAME.replace("TS -- AH", "TS AH"), "type -- for each card"),
        (ENDGAME.replace("TD QD", "TD QX"), "line 2: QX is not a card"),
        (rows(CARDS, 3, 6, 9, 10, 1, 22), f"51 cards instead of 52: {CARDS[51]} is missing"),
        (rows(CARDS, 2, 4, 6, 8, 1, 15), "not the rows of TriPeaks"),
        (rows(DEAL[::3], 28) + f"Waste: {DEAL[84]}\nStock: 7", "`Stock: 7 cards`"),
        ("Stock: empty\ntableau_cards = []", "there is no tableau"),
        (f"cards = {CARDS}", "a name followed by = is not read"),
        (DEAL.replace("TS", "1OS"), "letter O"),
        (" ".join(["--"] * 3 + CARDS[:27] + ["--"] * 5 + CARDS[40:]), "If this is another game"),
    ],
    ids=lambda value: value[:14],
)
def test_refusals_name_the_cause(text, cause):
    assert cause in refusal(text)


def test_other_commands_refuse_positions_and_say_where_to_go():
    hidden, drawn = " ".join(["??"] * 18 + CARDS[18:]), rows(CARDS[:28] + CARDS[36:], 28, 16)
    for text, cause in ((hidden, "18 unknown cards"), (drawn, "half-played")):
        message = refusal(text, positions=False)
        assert cause in message and "advise" in message and "--goal reveal" in message


def test_marks_are_separators_where_the_deal_is_whole_without_them():
    assert deal_line_of(*read(f"## Mine\n{DEAL}\n--\n## end\n")) == DEAL
    for mark in ("--", ".", "*"):
        assert deal_line_of(*read(DEAL.replace(" ", f" {mark} "))) == DEAL
        short = " ".join(CARDS[:44])
        assert deal_line_of(*read(short.replace(" ", f" {mark} "), stock=15)) == short


def test_missing_cards_are_named_unless_the_text_says_it_is_played(caplog):
    (known,) = read(rows(CARDS[:28] + CARDS[30:], 28, 22))
    assert sorted(spell(known.gone).split()) == sorted(CARDS[28:30])
    assert all(card in caplog.text for card in CARDS[28:30])
    caplog.clear()
    (known,) = read(f"# game=tripeaks\n{' '.join(CARDS[:28] + CARDS[29:])}\nGone: {CARDS[28]}")
    assert (spell(known.gone), caplog.text) == (CARDS[28], "")


def test_a_lone_unknown_card_is_deduced_only_if_it_can_be():
    in_play = " ".join(["??", *CARDS[1:28], *CARDS[30:]])
    assert deal_line_of(*read(f"{in_play}\nGone: {CARDS[28]} {CARDS[29]}"))[:2] == CARDS[0]
    assert read(f"{in_play}\nGone: {CARDS[28]}")[0].unknown_count == 1


def test_the_two_orders_that_need_flags():
    tableau, waste, stock = " ".join(CARDS[:28]), CARDS[28], " ".join(CARDS[:28:-1])
    for text in (
        f"{tableau} {stock} {waste}",
        f"{tableau}\n{stock}\n{waste}",
        f"{tableau}\nWaste: {waste}\nStock: {stock}",
        f"Stock: {stock} {waste}\n{tableau}",
    ):
        assert deal_line_of(*read(text, stock_reversed=True)) == DEAL
    upside_down = CARDS[18:28] + CARDS[9:18] + CARDS[3:9] + CARDS[:3] + CARDS[28:]
    for text in (
        rows(upside_down, 52),
        rows(upside_down, 10, 9, 6, 3, 24),
    ):
        assert deal_line_of(*read(text, open_row_first=True)) == DEAL


def test_a_whole_deck_is_cut_to_the_stock(caplog):
    short = " ".join(CARDS[:44])
    text = f"{DEAL}\n{short}\n{rows(CARDS, 3, 6, 9, 10, 1, 15)}{rows(CARDS, 22, 22, 8)}{short}"
    assert list(map(deal_line_of, read(text, stock=15))) == [short] * 5
    assert "line 1: the deal was cut to a stock of 15" in caplog.text
    assert "48 cards instead of 44" in refusal(" ".join(CARDS[:48]), stock=15)


def test_positions_of_any_game_read_back_from_every_form():
    rng = random.Random(13)
    named = [*PLAIN_GAMES, *map(str, sorted(GAMES.iterdir()))]
    variants = [*map(choose_variant, named), *(random_variant(rng) for _ in range(12))]
    for variant in [*variants, TRIPEAKS, GOLF, choose_variant(stock=9)]:
        Path("game.json").write_text(json.dumps(definition_of(variant)))
        shown = [Shown(n, *partly_played(variant, rng)) for n in range(1, 6)]
        blind = shown[-1].now.blind()
        shown.append(Shown(6, blind, blind.position))
        expected = [board.now for board in shown]
        if expected[-1].unknown_count == 1:
            del expected[-1], shown[-1]  # The reader may deduce a lone unknown card.
        states = [{**board.to_json(), "deal": None} for board in shown]
        for text in (
            "\n\n".join("\n".join(board.lines(Style())) for board in shown),
            "\n".join(map(json.dumps, states)),
            "\n".join(f"Tableau: {spell(k.deal.tableau)}\n{labelled(k)}" for k in expected),
        ):
            found = read(text, game="game.json")
            assert [k.deal for k in found] == [k.deal for k in expected], text
            assert [Counter(k.gone) for k in found] == [Counter(k.gone) for k in expected], text


def test_deals_of_any_game_on_any_lines_and_as_ranks_alone():
    rng = random.Random(10)
    for path in sorted(GAMES.iterdir()):
        variant = choose_variant(path)
        deals = [spell(random_deal_line(variant, rng)) for _ in range(3)]
        text = "\n".join(deals)
        for typed in (text, text.lower().replace(" ", ", "), text.replace(" ", "\n")):
            assert list(map(deal_line_of, read(typed, game=path))) == deals
        ranks = "\n".join(" ".join(deal[::3]) for deal in deals)
        assert [deal_line_of(k)[::3] for k in read(ranks, game=path)] == [d[::3] for d in deals]
        assert f"instead of {variant.deal_line_length}" in refusal(f"{deals[0]} AS KS", game=path)


def test_a_deal_that_does_not_fit_its_game():
    crown = GAMES / "crown.toml"
    cards = CARDS[: choose_variant(crown).deal_line_length]
    assert "spot 0 is always a wild" in refusal(" ".join(cards), game=crown)
    assert "appears twice" in refusal(" ".join(["WW", cards[2], *cards[2:]]), game=crown)
    assert "first_waste is AS" in refusal(DEAL, game="black-hole")
    assert "WW appears once" in refusal(DEAL.replace(CARDS[3], "WW"))


def test_a_picture_must_agree_with_its_tableau_line(cli, refused):
    shown = cli("show -", stdin=ENDGAME).out
    assert "Tableau: line does not" in refused("show -", stdin=shown.replace("[??]", "[JS]", 1))


def test_the_heading_of_show_gives_the_rules_unless_flags_do(cli):
    shown = cli("show 1 --no-wrap --stock 20 --scoring microsoft").out
    assert read(shown)[0].variant == choose_variant(wrap=False, stock=20, scoring="microsoft")
    assert read(shown, wrap=True)[0].variant.wrap
    assert read(cli("show 1 --game hill").out)[0].variant.name == "hill"


def test_a_state_of_play_reads_back_with_the_cards_it_remembers(cli):
    *_, drawn, undone = cli("play 1 --json --no-wrap", stdin="d d undo").lines()
    (known,) = read(json.dumps(undone))
    assert known.variant == choose_variant(wrap=False) and spell(known.gone) == undone["gone"][0]
    for count in (str(undone["stock"]), float(undone["stock"])):
        assert read(json.dumps(undone | {"stock": count})) == [known]
    assert spell(known.deal.stock[:1]) == drawn["waste"]
    assert set(known.deal.stock[1:]) == set(known.deal.tableau[:18]) == {UNKNOWN}


@pytest.mark.parametrize("game", ["golf", "black-hole", "all-in-a-row"])
def test_black_hole_solvers_boards_need_no_flag(cli, game):
    written = cli("export 1-2 --numbering pysolfc --format pysol --game", game).out
    first, second = read(written)
    deals = cli("export 1-2 --numbering pysolfc --format line --game", game).out.splitlines()[1:]
    assert (first.variant.name, [deal_line_of(first), deal_line_of(second)]) == (game, deals)
    lines = written.split("\n\n")[0].splitlines()
    heads = [line for line in lines if ":" in line]
    emptied, *others = (line for line in lines if ":" not in line)
    heads[-1] = f"Foundations: {emptied[:2]}"
    text = "\n".join(["[START BOARD]", *heads, ":", *(f": {c}" for c in others), "[END BOARD]\n"])
    for known in read(text * 2):
        gaps = [spot for spot, card in enumerate(known.deal.tableau) if card == NO_CARD]
        assert gaps == list(range(0, len(known.deal.tableau), len(others) + 1))


def test_the_position_in_the_docs():
    page = (ROOT / "docs" / "reference" / "typing.md").read_text("utf-8")
    (known,) = read(page.split("```txt")[1].split("```")[0])
    assert known.deal == read(ENDGAME)[0].deal


def test_cards_on_the_command_line(cli):
    assert cli(f"show --stock 23 {DEAL} --json").json()["deal"] == DEAL
    position = deal_line_of(*read((DATA / "endgames" / "tripeaks-09.txt").read_text()))
    assert cli("show --json", position).json()["deal"] == position
    assert cli(f"show --json {position}").json()["deal"] == position
    assert all(map(looks_like_cards, ["-- 7H 8S", "7H8S9C", "A 2 3", DEAL.replace("TS", "XY")]))
    assert not any(map(looks_like_cards, ["7h", "boards.txt", "a/b", "data", "my boards", "2024"]))


HIDDEN = "?? " * 18
SUITED, BY_RANK = f"{HIDDEN}KH 4S AD QS TC 8S 9D 8C -- 9C", f"{HIDDEN}K 4 A Q 10 8 9 8 -- 9"


@pytest.mark.parametrize(
    "piles",
    [
        " Waste: 5S Stock: 22",
        " Stock: 22 Waste: 5S",
        "\nWaste: 5S\nStock:\n22",
        "\nWaste: 5S\n22",
        "\n5S\n22",
        " Waste: 5S Stock (22):",
        "\nWaste: 5S\nDeck: 22 cards",
    ],
)
def test_a_counted_stock(cli, refused, piles):
    assert cli("show - --json", stdin=SUITED + piles).json()["stock"] == ["??"] * 22
    among_ranks = BY_RANK + piles.replace("5S", "5")
    if "(" in piles or "cards" in piles:
        assert cli("show - --json", stdin=among_ranks).json()["stock"] == ["??"] * 22
    else:
        for count in ("22", "7", "12"):
            assert "could be the stock's size" in refused(
                "show -", stdin=among_ranks.replace("22", count)
            )


def test_a_stock_is_not_taken_as_empty_in_silence(cli, refused):
    piles = {"tableau": SUITED.split(), "waste": "5S"}
    for text in (f"{SUITED} Waste: 5S", json.dumps(piles)):
        assert "the stock is missing" in refused("solve - --goal reveal", stdin=text)
    for text in (f"{SUITED} Waste: 5S Stock:", f"{SUITED} 5S"):
        assert "taken as empty" in cli("show -", stdin=text).err
    for text in (f"{SUITED} Waste: 5S Stock: empty", json.dumps(piles | {"stock": []})):
        assert "taken as empty" not in cli("show -", stdin=text).err
    assert "said to have 12" in refused("show -", stdin=f"{SUITED} Waste: 5S Stock (12): ? ? ?")


@pytest.mark.parametrize("mark", ["*", ".", "--"])
def test_marks_between_all_52_cards_only_separate(refused, mark):
    text = rows(DEAL.split(), 3, 6, 9, 10, 23, 1).replace(" ", f" {mark} ")
    assert "could be the waste card or a stock card" in refused("advise -", stdin=text)


def test_a_waste_card_without_a_tableau_is_refused_with_a_message(refused):
    assert "line 1" in refused("show -", stdin="Foundations: 3D\n")


def test_a_board_with_too_many_cards_above_a_title_is_refused_with_a_message(cli, refused):
    deal = cli("show 1 --raw --game black-hole --json").json()["deal"]
    text = f"{deal} 2C 3C 4C\nMy other board\n7H 8S\n"
    assert "line" in refused("show - --game black-hole", stdin=text)


def test_a_lone_surrogate_is_not_read_as_an_unknown_card(cli, refused):
    ranks = [card[0] for card in cli("show 1 --json").json()["deal"].split()]
    assert "is not a card" in refused("show", " ".join([*ranks[:5], "\udcff", *ranks[6:]]))
