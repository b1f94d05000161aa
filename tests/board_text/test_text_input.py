import gzip
import io
import json
import random
from pathlib import Path

import pytest
from support import DATA, read_csv

from tripeaks_cli.boards.text import open_text
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.tables import json as json_boards

INPUTS = read_csv("inputs/expected.csv")
DEAL, OTHER = (row["deal"] for row in read_csv("tripeaks.csv")[:2])
CARDS = DEAL.split()
BASE_FIRST = CARDS[18:28] + CARDS[9:18] + CARDS[3:9] + CARDS[:3] + CARDS[28:]
LABELLED = f"Waste: {CARDS[28]}\nStock (23 cards): {' '.join(CARDS[29:])}\n"


def rows(cards, *lengths):
    """Return the cards as text, in lines of the given lengths."""
    cards = iter(cards)
    return "".join(" ".join(next(cards) for _ in range(n)) + "\n" for n in lengths)


@pytest.mark.parametrize("case", INPUTS, ids=lambda case: case["file"])
def test_boards_as_people_save_them(cli, refused, case):
    path = DATA / "inputs" / case["file"]
    if case["error_names"]:
        message = refused("solve", path).replace(" appears", "").replace(" is missing", " missing")
        assert all(name in message for name in case["error_names"].split(", "))
    else:
        answer = cli("solve --json", path).json()
        assert (answer["game"], answer["deal"][::3]) == (case["game"], case["ranks"])
        assert answer["min_draws"] == int(case["min_draws"])


@pytest.mark.parametrize(
    "text",
    [
        DEAL.lower().replace("t", "10").replace(" ", "; "),
        DEAL.replace(" ", "\t") + "\r\n",
        DEAL.replace(" ", "\n"),
        DEAL.replace(" ", ""),
        DEAL.translate(str.maketrans("CDHS", "♣♦♥♠")),
        f"My board from Tuesday\n\n# stuck!\n{DEAL}  // the whole deal\n",
        rows(CARDS, 13, 13, 13, 13),
        rows(CARDS, 3, 6, 9, 10, 1, 23),
        rows(BASE_FIRST, 10, 9, 6, 3, 24),
        rows(BASE_FIRST, 10, 9, 6, 3, 1, 23).replace("\n", " | "),
        rows(BASE_FIRST, 10, 9, 6, 3, 1, 23).replace(" ", "").replace("\n", " "),
        rows(CARDS, 18, 10) + LABELLED,
        rows(CARDS, 3, 6, 9, 10) + LABELLED.replace("Stock (23 cards)", "Draw pile"),
        f"Stock: {' '.join(CARDS[29:])}\nWaste: {CARDS[28]}\n{rows(CARDS, 3, 6, 9, 10)}",
        DEAL.replace(CARDS[7], "??"),
        json.dumps(CARDS),
        json.dumps([{"Deal": DEAL}], indent=2),
        f"Number;Deal;Note\n1e+00;{DEAL};mine\n;;\n",
        f"```\nnumber,deal\n1,{DEAL}\n```\n",
        *(DEAL.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-32")),
    ],
    ids=lambda text: repr(text[:14]),
)
def test_one_deal_in_many_spellings(cli, text):
    answer = cli("solve - --json", stdin=text).json()
    assert (answer["number"], answer["deal"]) == (1, DEAL)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DEAL.replace(CARDS[1], CARDS[0]), f"{CARDS[0]} appears twice (cards 1 and 2)"),
        (DEAL.replace(CARDS[7], "??").replace(CARDS[8], "??"), "needs every card"),
        (f"{DEAL}\n{DEAL[3:]}\n{OTHER}\n", "line 2: 51 cards"),
        (rows(CARDS, 3, 6, 9, 10, 23, 1), "could be the waste card or a stock card"),
        (rows(CARDS, 10, 9, 6, 3, 12, 11, 1), "could be the waste card or a stock card"),
        (rows(CARDS, 1, 10, 9, 6, 3, 23), "before the tableau"),
        (rows(CARDS, 16, *[5] * 7, 1), "before the tableau"),
        (rows(CARDS, 24, 28), "before the tableau"),
        (rows(CARDS, 5, 5, 9, 6, 3, 1, 23), "rows of TriPeaks have 10, 9, 6, 3"),
        (rows(CARDS, 6, 6, 6, 10) + LABELLED, "lines have 6, 6, 6, 10 cards"),
        ("Row 2: " + rows(CARDS, *[7] * 5, 1, 16).replace("\n", "\nRow 1: ", 1), "in order"),
        (" ".join(["##"] * 18 + CARDS[18:]), "18 unknown cards"),
        (" ".join(["[##]", "XX", *CARDS[2:]]), "2 unknown cards"),
        (f"# no-wrap=true\n{DEAL}", "write wrap=true or wrap=false"),
        (f"1,{DEAL}", "header"),
        (rows(CARDS, 1, 23, 3, 6, 9, 10), "before the tableau"),
        (rows(CARDS, *[5] * 10, 2), "piles of Golf, or one deal line that was broken"),
        (rows(CARDS, 10, 8, 7, 3, 1, 23), "on the wrong line"),
        (f"# game=golf\n{DEAL}\n# game=tripeaks\n{OTHER}\n", "line 4: game is tripeaks here"),
        (f"number,deal\n1.23457E+14,{DEAL}\n", "rounded"),
        (f"number,deal\n1.000,{DEAL}\n", "two ways"),
        (f'{{"deal": "{DEAL}"}}\n{{"deal": \n', "line 2"),
        (f'// mine\n{{"deal": "{DEAL}"}}\n', "line 1: this is not valid JSON"),
        ("AS " * 400_000, "longer than 1,000,000"),
        (bytes(range(256)), "binary"),
        (gzip.compress(DEAL.encode(), mtime=0), "gzip"),
        (f"\x1b[31m{DEAL}", "colour codes"),
    ],
    ids=lambda value: repr(value[:14]),
)
def test_refusals_name_the_cause(refused, text, cause):
    assert cause in refused("solve -", stdin=text)


def test_a_huge_json_document_points_to_json_lines(refused, monkeypatch):
    monkeypatch.setattr(json_boards, "MAX_DOCUMENT", 300)
    Path("big.json").write_text(json.dumps([{"deal": DEAL}] * 3))
    assert "JSON Lines" in refused("solve big.json")


def test_the_game_is_shown_given_or_said_to_be_assumed(cli, refused):
    assert "TriPeaks is assumed" in cli("solve", DEAL).err
    assert "assumed" not in cli("solve --game golf", DEAL).err
    golf = DATA / "inputs" / "golf-columns.txt"
    assert "--game tripeaks contradicts" in refused("solve --game tripeaks", golf)
    assert "--wrap contradicts" in refused("solve - --wrap", stdin=f"# wrap=false\n{DEAL}")


def test_lines_of_no_shape_are_read_in_order_with_a_note(cli):
    result = cli("solve - --json", stdin=rows(CARDS, 20, 4, 22, 6))
    assert result.json()["deal"] == DEAL and "read as one deal line" in result.err


def test_settings_may_be_spelled_like_the_flags(cli):
    answer = cli("solve - --json", stdin=f"# Game=Golf queens-on-kings=false\n{DEAL}").json()
    assert (answer["game"], answer["queens_on_kings"]) == ("golf", False)


@pytest.mark.parametrize("game", ["tripeaks", "golf"])
def test_what_show_prints_reads_back(cli, game):
    shown = cli("show 1 --game", game).out
    assert cli("solve - --json", stdin=shown).out == cli("solve 1 --json --game", game).out


def test_a_rank_only_solution_says_where_each_card_lies(cli):
    path = DATA / "inputs" / "ranks-only.txt"
    answer = cli("solve --json", path).json()
    cards = answer["deal"].split()
    moves = ["d" if place is None else cards[place] for place in answer["positions"]]
    assert moves == answer["solution"].split()
    assert " at row 1, card 3" in cli("solve", path).out


def test_any_text_gives_boards_or_our_own_error(cli):
    samples = [(DATA / "inputs" / case["file"]).read_bytes() for case in INPUTS]
    for form in ("line", "csv", "json", "jsonl", "pysol", "solvitaire"):
        samples.append(cli("export 1-2 --game golf --format", form).out.encode())
    scraps = [*'\n\r\t ,;:"#{}[]?0-♠\0', "10", "null", "1e99", "Stock:", "deal", "game=", "9" * 30]
    rng = random.Random(4)
    outcomes = set()
    for _ in range(1500):
        data = bytearray(rng.choice(samples))
        for _ in range(rng.randint(1, 4)):
            at, other = rng.randint(0, len(data)), rng.choice(samples)
            pieces = [rng.choice(scraps).encode(), other[at : at + 40], rng.randbytes(1), b""]
            data[at : at + rng.choice([0, 1, 3, 50])] = rng.choice(pieces)
        try:
            for batch in open_text(
                io.BytesIO(data), "text", BoardOptions(), positions=False
            ).as_stored():
                assert all(sorted(deck) == list(range(52)) for deck in batch.columns["deal"])
            outcomes.add("boards")
        except TripeaksError:
            outcomes.add("error")
    assert outcomes == {"boards", "error"}
