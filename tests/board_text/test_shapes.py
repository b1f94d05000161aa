"""Each layout is read by its own shapes, and any doubtful reading gets a note or an error."""

import json
import random
from pathlib import Path

import pytest
from support import DATA, GAMES, PLAIN_GAMES, opening, random_deal_line, read_csv

import tripeaks_cli
from tripeaks_cli.game.cards import CARD_NAMES, DRAW, NO_CARD, spell
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.observation import Observation

DEAL = read_csv("tripeaks.csv")[0]["deal"]


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("games cover-key.json", 0, ["deals: blockedBy.", "no spot covers any other"]),
        ("games layers-only.json", 0, ["deals: depth.", "covered_by"]),
        ("stats 1-9 --game special-cards.json", 0, ["deals: type."]),
        ("show 1 --game fixed-cards.json", 0, ["deals: card."]),
        ("solve columns-in-game-file.txt --game columns-game.toml", 0, ["QD AD QH 2C TS 6C;"]),
        ("solve waste-none.txt", 0, ["5H was drawn first", 'first_waste = "none"']),
        ("solve open-card-first.txt --open-row-first", 0, ["cards JS 7S 9H 2D", "Unsolvable"]),
        ("solve piles-side-by-side.txt --game black-hole", 2, ["the piles of Black Hole"]),
        ("solve no-stock-shape.txt", 0, ["as one deal line", "--game black-hole"]),
        ("solve no-stock-shape.txt --game black-hole", 0, ["cards 5D 2D 7S KH", "Solvable"]),
        ("solve solvitaire-black-hole.json", 0, ["cards 9S 4S 8D 3H", "Solvable"]),
        ("solve other-hole-card.txt", 2, ['first_waste = "dealt"']),
        ("solve joker-word.txt --game jokers-game.toml", 0, ["in 8 draws"]),
        ("solve card-numbers.json", 2, ["cards numbered 0 to 51"]),
        ("solve foreign-labels.txt", 2, ["'Naipes del mazo' is not known", "Waste: and Stock:"]),
        ("solve empty-column.txt", 0, ["Golf", "cards AC AD 2S 5S KS KC;"]),
        ("solve no-talon.txt", 0, ["Golf", "cards AC AD 2S 7C 5S KS KC;"]),
        ("solve one-card-gone.txt", 0, ["cards 9S 4S AC AH KC", "from here"]),
        ("show dots-in-groups.txt --json", 0, ['"deal": "?? 3C 3D 8C ?? ?? 5H 2D TC 3H']),
        ("solve short-line.txt", 2, ["Type ??", "put Waste: before"]),
        ("solve solvitaire-text.txt", 2, ["'Hole Card'", "Waste:", "--stock-reversed"]),
        ("solve xml-save.kpat", 2, ["XML or HTML, which is not read"]),
        ("solve card-objects.json", 2, ['a card is text such as "7H"']),
        ("solve waste-key.json", 2, ['"foundation" are not read', '"waste"']),
        ("solve stock-first-line.txt", 0, ["read in this order", "Tableau:", "--open-row-first"]),
        ("games cover-repeated.json", 0, ["spot 1: covered_by lists spot 4 more than once"]),
        ("games marks-touch.toml", 0, ["cards in row 1 overlap"]),
        ("show title-with-cards.txt", 0, ["line 1 was read as a title, so the cards in it"]),
        ("show folded-line.txt --game all-in-a-row", 0, ["read as one deal line"]),
        ("show rows-from-the-peaks.txt --open-row-first", 0, ["--open-row-first has no effect"]),
        ("replay draws-named.jsonl --json", 0, ['"won"', '"move_count": 48, "draws": 20']),
        ("replay moves-with-commas.csv --json", 0, ['"won"', '"move_count": 39, "draws": 11']),
        ("solve moves-by-column.txt --after 3,d,5,6,d,3", 2, ["read as a rank", "@spot"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_as_people_have_them(cli, monkeypatch, words, status, said):
    monkeypatch.chdir(DATA / "reports")
    done = cli(words, status=status)
    assert [(done.out + done.err).count(phrase) > 0 for phrase in said] == [True] * len(said)


def by_coordinate(layout, outer, inner):
    """Group spots into lines by the coordinate `outer`, and sort each line by `inner`."""
    spots = sorted(range(layout.size), key=lambda spot: getattr(layout.spots[spot], inner))
    places = sorted({getattr(spot, outer) for spot in layout.spots})
    return [[s for s in spots if getattr(layout.spots[s], outer) == place] for place in places]


def typed(lines, deal, mark=""):
    """Return a deal as labelled text, with its spots on `lines` that each begin with `mark`."""
    cards = ([deal.tableau[spot] for spot in line] for line in lines)
    text = "".join(f"{mark}{spell(c for c in line if c != NO_CARD)}\n" for line in cards)
    return f"{text}Waste: {CARD_NAMES[deal.waste]}\nStock: {spell(deal.stock) or 'empty'}\n"


def read(cli, text, flags):
    return cli(f"show - --json {flags}", stdin=text).json()["deal"]


@pytest.mark.parametrize(
    "game", [*PLAIN_GAMES, GAMES / "crown.toml", GAMES / "ridge.toml"], ids=str
)
def test_rows_either_way_up(cli, game):
    variant = choose_variant(game)
    line, rows = (
        random_deal_line(variant, random.Random(1)),
        by_coordinate(variant.layout, "y", "x"),
    )
    deal, flags = variant.deal(line), f"--game {game}"
    assert read(cli, typed(rows, deal), flags) == spell(line)
    assert read(cli, typed(rows[::-1], deal), f"{flags} --open-row-first") == spell(line)
    if list(map(len, rows)) != list(map(len, rows[::-1])):
        assert read(cli, typed(rows[::-1], deal), flags) == spell(line)
        done = cli(f"show - --json {flags} --open-row-first", stdin=typed(rows, deal))
        assert done.json()["deal"] == spell(line) and "has no effect" in done.err


@pytest.fixture
def pile_game():
    """Write a game of five uneven piles whose spots are numbered at random. Return its path."""
    places = [(x, y) for x, height in enumerate([3, 6, 4, 6, 2]) for y in range(height)]
    random.Random(2).shuffle(places)
    spots = [
        {"x": x, "y": y, "covered_by": [i for i, at in enumerate(places) if at == (x, y + 1)]}
        for x, y in places
    ]
    Path("piles.json").write_text(json.dumps({"spots": spots, "stock": 12}))
    return "piles.json"


def game_under_way(variant, rng):
    position = opening(variant, random_deal_line(variant, rng))
    while position.legal_moves():
        yield Observation.of(position).deal
        position = position.play(rng.choice(position.playable() or [DRAW]))


@pytest.mark.parametrize("game", ["golf", "all-in-a-row", DATA / "reports/columns-game.toml", None])
def test_piles_from_either_end_all_through_a_game(cli, pile_game, game):
    variant, flags = choose_variant(game or pile_game), f"--game {game or pile_game}"
    piles = by_coordinate(variant.layout, "x", "y")
    for count, deal in enumerate(game_under_way(variant, random.Random(3))):
        if count not in (1, 2):  # A board that is one card short is refused as a likely typo.
            line = spell(variant.deal_line(deal))
            has_empty_pile = "\n\n" in "\n" + typed(piles, deal)
            mark = ": " if has_empty_pile or count % 2 else ""
            assert read(cli, typed(piles, deal, mark), flags) == line
            turned = typed([pile[::-1] for pile in piles], deal, mark)
            assert read(cli, turned, f"{flags} --open-row-first") == line


def test_lines_that_are_both_rows_and_piles(cli):
    Path("square.toml").write_text('rows = ["o o o", "o o o", "o o o"]\nstock = 3')
    variant = choose_variant("square.toml")
    line = random_deal_line(variant, random.Random(4))
    piles = by_coordinate(variant.layout, "x", "y")
    assert read(cli, typed(piles, variant.deal(line), ": "), "--game square.toml") == spell(line)
    done = cli("show - --game square.toml", stdin=typed(piles, variant.deal(line)))
    assert "read as rows" in done.err


def exported(variant, deal, mark=""):
    """Return a position as PySolFC writes it, or as black-hole-solver does if `mark` is ": "."""
    piles = typed(by_coordinate(variant.layout, "x", "y"), deal, mark).partition("Waste:")[0]
    talon = f"Talon: {spell(deal.stock)}\n" if deal.stock else ""
    return f"{talon}Foundations: {CARD_NAMES[deal.waste].replace('--', '-')}\n{piles}"


@pytest.mark.parametrize("game", ["golf", "black-hole", "all-in-a-row"])
def test_other_programs_positions_from_the_first_move_to_the_last(cli, game):
    variant, won = choose_variant(game), tripeaks_cli.solve(1, game=game)
    position, deals = opening(variant, won["deal"]), []
    for word in won["solution"].split():
        deals.append(Observation.of(position).deal)
        position = position.play(DRAW if word == "d" else won["deal"].split().index(word))
    for deal in deals:
        assert read(cli, exported(variant, deal), "") == spell(variant.deal_line(deal))
    between = "\nMove a card from stack 4 to the foundations\n\nInfo: Card moved is AH\n\n"
    boards = [f"\n[START BOARD]\n{exported(variant, deal, ': ')}[END BOARD]\n" for deal in deals]
    log = f"Solved!\n{(between + '=' * 20).join(boards)}\nTotal number of states checked is 9.\n"
    found = cli("show - --json", stdin=log).lines()
    assert [board["deal"] for board in found] == [spell(variant.deal_line(deal)) for deal in deals]


@pytest.mark.parametrize("game", PLAIN_GAMES)
def test_lines_of_no_shape_are_never_flattened_in_silence(cli, game):
    cards = spell(random_deal_line(choose_variant(game), random.Random(5))).split()
    text = "\n".join(" ".join(cards[start : start + 19]) for start in range(0, len(cards), 19))
    assert "do not match the rows or piles of" in cli(f"show - --game {game}", stdin=text).err


@pytest.mark.parametrize(
    ("game", "front"), [("tripeaks", ""), ("tripeaks", "?? ?? "), ("golf", ""), ("bridge", "")]
)
def test_a_short_line_is_not_shifted_into_place(refused, game, front):
    cards = spell(random_deal_line(choose_variant(game), random.Random(6))).split()
    assert "Type ??" in refused(f"show - --game {game}", stdin=front + " ".join(cards[4:]))


@pytest.mark.parametrize("title", ["Comodín QS 7D", "blank qs as", "Extra cards: 7H"])
def test_a_title_with_cards_is_skipped_with_a_note(cli, title):
    done = cli("show - --json", stdin=f"{title}\n{DEAL}")
    assert done.json()["deal"] == DEAL and "line 1 was read as a title, so the cards" in done.err


@pytest.mark.parametrize("line", ["7H 8S 9D TC JH queen", "Sun Q 7"])
def test_a_line_of_cards_with_a_slip_is_no_title(refused, line):
    assert "line 1" in refused("show -", stdin=f"{line}\n{DEAL}")


def test_cards_above_a_header_are_skipped_with_a_note(cli):
    done = cli("show - --json", stdin=f"Spare 7H 8S\nnumber,deal\n1,{DEAL}")
    assert done.json()["deal"] == DEAL and "line 1 was read as a title, so the cards" in done.err


def test_notes_that_are_left_out_are_mentioned(cli):
    done = cli("show - --json", stdin=f"Spare 7H 8S\n{DEAL}\n\n" * 6)
    assert (
        done.err.count("read as a title") == 3
        and done.err.count("further notes are not shown") == 1
    )


@pytest.mark.parametrize(
    ("game", "width"),
    [("all-in-a-row", 12), ("tripeaks", 3), ("golf", 6), ("valley", 22), ("valley", 23)],
)
def test_a_folded_deal_line_is_read_with_a_note(cli, game, width):
    cards = spell(random_deal_line(choose_variant(game), random.Random(7))).split()
    text = "\n".join(" ".join(cards[start : start + width]) for start in range(0, 52, width))
    done = cli("show - --json" + ("" if game == "tripeaks" else f" --game {game}"), stdin=text)
    assert done.json()["deal"].split() == cards and "were read" in done.err


def test_the_order_of_a_bare_line_is_named_only_when_nothing_shows_it(cli):
    assert "read in this order" in cli("show -", stdin=DEAL).err
    assert "order" not in cli("show -", stdin=cli("export 1 --format line").out).err
    assert "order" not in cli("show - --game tripeaks", stdin=DEAL).err


@pytest.mark.parametrize(
    "title", ["A hard one", "As good as it gets", "Level 3 - part 2", "Ah well"]
)
def test_words_that_happen_to_spell_cards_are_a_title(cli, title):
    assert read(cli, f"{title}\n{DEAL}", "") == DEAL


def test_an_order_flag_that_cannot_apply_changes_nothing_and_gets_a_note(cli):
    cli("generate 1 -o c.parquet")
    Path("hole.txt").write_text(cli("export 1 --game black-hole --format pysol").out)
    Path("row.toml").write_text('rows = ["o o o"]\nstock = 1')
    Path("row.txt").write_text("2C 3C 4C 5C 6C")
    for boards, flag in [
        ("1", "--open-row-first"),
        ("42 --raw", "--stock-reversed"),
        ("c.parquet", "--stock-reversed"),
        ("hole.txt", "--stock-reversed"),
        ("row.txt --game row.toml", "--open-row-first"),
    ]:
        done = cli(f"show {boards} {flag}")
        assert done.out == cli(f"show {boards}").out and f"{flag} has no effect" in done.err


def test_a_note_on_a_game_file_is_said_once_and_only_if_it_is_due(cli):
    Path("plan.csv").write_text("stock\n9\n10\n")
    done = cli("levels plan.csv -o p.json --game", DATA / "reports" / "special-cards.json")
    assert done.err.count("play no part") == 1
    assert "play no part" not in cli("games", GAMES / "fans.json").err
