"""Game files, the built-in games and `tripeaks games`."""

import json
import random
import re
from pathlib import Path

import pytest
from support import DATA, PLAIN_GAMES, ROOT, random_variant, read_csv

from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.gamefile import BUILT_IN
from tripeaks_cli.game.layout import count_tableaux, spots_in
from tripeaks_cli.game.scoring import Scoring
from tripeaks_cli.render.overview import game_file_text

SAMPLE = DATA / "format-2" / "game.toml"
PINNED = {row["game"]: row for row in read_csv("game-keys.csv")}
SHAPES = PLAIN_GAMES[4:]
ROWS = 'rows = [" #", "# #"]\n'


def saved(content, name="mine.toml"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def spots(*tables):
    return json.dumps({"spots": [{"x": x, "y": 0} | table for x, table in enumerate(tables)]})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (spots({}, {"covered_by": [2]}, {"covered_by": [1]}), r"cycle: spot [12] is covered by"),
        (spots({"covered_by": [0]}), "cycle: spot 0 is covered by spot 0"),
        (spots({}, {"covered_by": [2]}), "spot 1: covered_by has 2, which is out of range"),
        (spots({}, {"covered_by": [-1]}), "spot 1: covered_by has -1"),
        (spots({}, {"covered_by": [True]}), "spot 1: covered_by must list spot numbers"),
        (spots({}, {"covered_by": 0}), "spot 1: covered_by must be a list"),
        (spots({}, {"coveredBy": [0]}), "spot 1: unknown key .*did you mean covered_by"),
        (spots({"face_up": "yes"}), "spot 0: face_up must be true or false"),
        (spots({"x": float("nan")}), "spot 0: x must be a number"),
        ('{"spots": [{"x": 1}]}', "spot 0: y must be a number, but is missing"),
        ('{"spots": [3]}', "spot 0: give a table"),
        ("[[spots]]\nx = 0\ny = 0\nstock = 5", "spot 0: stock is a key of the game"),
        (spots(*[{}] * 65), "1 to 64 spots, but this has 65"),
        (f'rows = ["{"# " * 65}"]', "rows: a layout has 1 to 64 spots, but this has 65"),
        ("rows = []", "but this has 0"),
        ('rows = ["#", "# x"]', "rows: row 2, character 3"),
        ('rows = ["\\t#"]', "rows: row 1, character 1"),
        ("rows = 3", "rows: give a list of strings"),
        (ROWS + "spots = []", "given twice"),
        ("", "layout is missing"),
        (ROWS + "stok = 5", "unknown key 'stok': did you mean stock"),
        (ROWS + "stock = 49", "stock is 49, but the deck has only 48"),
        (ROWS + "decks = 3\nstock = 101", "stock must be a whole number from 0 to 100"),
        (ROWS + "stock = -1", "stock must be"),
        (ROWS + "stock = 2.5", "stock must be"),
        (ROWS + "decks = 3", "stock is needed"),
        (f'rows = ["{"# " * 52}"]', "deck is too small.*decks"),
        (ROWS + "decks = 9", "decks must be a whole number from 1 to 8"),
        (ROWS + "wilds = 17", "wilds must be a whole number from 0 to 16"),
        (ROWS + 'first_waste = "ZZ"', "first_waste must be"),
        (ROWS + 'first_waste = "WW"', "first_waste is WW, but the deck has no wild"),
        (ROWS + "wrap = 1", "wrap must be true or false"),
        (ROWS + "queens_on_kings = false", "wrap = false"),
        (ROWS + 'name = "a\\u001b[2J"', "name must be one line"),
        (ROWS + 'scoring = "vegas"', "unknown scoring 'vegas'"),
        (ROWS + "[scoring]\npeak = [1]", "scoring: unknown key .*did you mean peaks"),
        (ROWS + "[scoring]\nchain = [1]", "scoring: chain must be two numbers"),
        (ROWS + "[scoring]\nclear = -5", "scoring: clear must be"),
        (ROWS + "stock: 5", "not valid TOML.*line 2"),
        ('// mine\n{"rows": ["#"]}', "not valid JSON, which has no comments"),
        ('{"rows": ["#"], "stock": 1, "stock": 2}', "'stock' is given twice"),
        ('[ {"x": 0, "y": 0} ]', 'under "spots"'),
        (f"```toml\n{ROWS}```", "remove the lines of ```"),
        (ROWS + "stock=0x" + "f" * 4000, "400 digits at most"),
        (f"[[spots]]\nx=0\ny=0\ncovered_by=[0o{'7' * 9000}]", "400 digits at most"),
        (f'rows = ["{"#" * 999_000}"]', "1 to 64 spots, but this has 999000"),
        ("a" + ".a" * 20_000 + " = 1", "30 parts at most"),
        ("[a" + ' . "a"' * 20_000 + "]", "30 parts at most"),
        (ROWS + "#" * 1_000_000, "1 MB at most"),
        ('{"rows": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_bad_file_gets_one_message_that_names_the_fault(refused, content, cause):
    [message] = refused("show 1 --game", saved(content)).splitlines()
    assert message.startswith("Error: mine.toml: ") and message.isprintable()
    assert re.search(cause, message)


def test_a_game_that_is_not_there(refused):
    assert "no such file, and the built-in games are tripeaks, golf" in refused("games glof")
    assert "cannot read" in refused("show 1 --game .")
    assert "stock is 24, but the deck has only 23" in refused("games tripeaks --stock 24")
    assert "give GAME" in refused("games --stock 3")


@pytest.mark.parametrize(
    ("deal", "cause"),
    [
        ("WW 2C 3C 4C 5C 6C 7C 8C 9C TC", "10 cards instead of 9"),
        ("AC 2C 3C 4C 5C 6C 7C 8C 9C", "spot 0 is always a wild"),
        ("WW 2C 3C 5H 5C 6C 7C 8C 9C", "first_waste is 4C"),
        ("WW 2C 2C 4C 5C 6C 7C 8C 9C", "2C appears twice"),
    ],
)
def test_a_deal_that_does_not_fit_its_game(refused, deal, cause):
    saved('rows = [" W", "# #"]\nfirst_waste = "4C"\nstock = 5')
    assert cause in refused("solve - --game mine.toml", stdin=deal)


def test_a_game_that_no_shuffle_wins(refused):
    saved(f'rows = {json.dumps(["#"] * 40)}\nstock = 0\nfirst_waste = "KS"\nwrap = false')
    assert "--raw" in refused("show 1 --game mine.toml --no-queens-on-kings")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(encoding):
    text = SAMPLE.read_text().replace("\n", "\r\n")
    assert choose_variant(saved(text.encode(encoding))) == choose_variant(SAMPLE)


def test_a_picture_is_read_by_its_rules():
    layout = choose_variant(saved('rows = """\n W  #\n# o #\n\n #\n"""')).layout
    assert [spot.covered_by for spot in layout.spots] == [(2, 3), (4,), (), (), (), ()]
    assert (list(spots_in(layout.wild)), layout.spots[3].face_up) == ([0], True)


def test_a_game_is_its_content():
    plain = choose_variant(saved(ROWS))
    moved = spots({"covered_by": [2, 1], "id": 7}, {"y": 9}, {"face_up": True})
    assert choose_variant(saved(moved, "other.json")) == plain
    changes = ["stock = 9", "wilds = 1", "wrap = false", 'first_waste = "none"', "[scoring]"]
    others = [choose_variant(saved(ROWS + change)) for change in changes]
    assert len({plain, *others}) == 1 + len(changes)


@pytest.mark.parametrize("game", [*BUILT_IN, SAMPLE], ids=lambda game: Path(game).name)
def test_games_keep_their_keys_and_deals(cli, game):
    variant = choose_variant(game)
    deal = cli("show 1 --raw --json --game", game).json()["deal"]
    assert (variant.key, deal) == tuple(PINNED[variant.name][k] for k in ("key", "first_shuffle"))


def test_the_stored_sample_opens_whole():
    variant = choose_variant(SAMPLE)
    assert variant.scoring == Scoring((5, 10), (20, 40), 100, 7)
    assert (variant.deck[:2], variant.stock_size, variant.queens_on_kings) == ((2, 3), 13, False)
    assert variant.layout.spots[1] == (0, 0, (2, 3), False, True, (("id", "flame"),))


def test_the_json_of_a_game_reads_back_as_that_game(cli):
    for game in [*BUILT_IN, SAMPLE, *sorted((DATA / "games").iterdir())]:
        copy = choose_variant(saved(cli("games --json", game).out, "copy.json"))
        original = choose_variant(game)
        assert (copy, copy.name) == (original, original.name)
        assert copy.layout.spots == original.layout.spots
    rng = random.Random(1)
    for variant in (random_variant(rng) for _ in range(40)):
        assert choose_variant(saved(game_file_text(variant))) == variant


def test_flags_override_the_file(cli):
    printed = cli("games golf --json --stock 9 --wrap --scoring microsoft").json()
    assert (printed["stock"], printed["wrap"], printed["scoring"]) == (9, True, "microsoft")


def test_a_catalogue_carries_its_game(cli):
    cli("generate 1-3 -o hills.parquet --game", saved(ROWS + "stock = 30"))
    expected = cli("games mine.toml --json").out
    Path("mine.toml").unlink()
    assert cli("games hills.parquet --json").out == expected


def test_the_list_and_the_drawing(cli):
    listed = {row["game"]: row for row in cli("games --json").lines()}
    assert tuple(listed) == BUILT_IN
    assert (listed["golf"]["tableaux"], listed["golf"]["solver"]) == (6**7, "sweep")
    assert (listed["black-hole"]["tableaux"], listed["black-hole"]["solver"]) == (4**17, "search")
    drawn = cli("games", DATA / "games" / "crown.toml").out
    assert re.findall(r"[(\[{] ?(\d+)[)\]}]", drawn) == [str(spot) for spot in range(25)]
    assert "{ 0}" in drawn and "[ 8]" in drawn and "( 1)" in drawn
    wide = cli("games", saved(f'rows = ["#", "{"# " * 20}"]')).out
    assert "( 0) at x 0, y 0, covered by 1\n" in wide


def test_the_shapes_are_quick_and_grow_harder(cli):
    assert all(count_tableaux(choose_variant(game).layout) < 100_000 for game in SHAPES)
    command = "simulate 1-300 --strategy reference --plays 10 --json --game"
    wins = [cli(command, game).json()["win_rate"] for game in SHAPES]
    assert wins == sorted(wins, reverse=True) and wins[0] > 0.8 and wins[-1] < 0.1


def test_the_examples_in_the_docs_are_games(cli):
    pages = ("guides/own-game.md", "reference/games.md", "reference/special-cards.md")
    page = "".join((ROOT / "docs" / name).read_text("utf-8") for name in pages)
    examples = re.findall(r"^```(?:toml|json)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    drawings = [cli("games", saved(example, "tent.toml")).out for example in examples]
    assert len(drawings) == 5 and drawings[0] in page


@pytest.mark.parametrize("name", ["Niveau\xa01", "Niveau\u202f: 1", "می\u200cشود"])
def test_a_name_may_hold_special_spaces(cli, name):
    saved(f'{ROWS}name = "{name}"')
    deal = cli("show 1 --game mine.toml --json").json()
    assert deal["game"] == name
    for command in ("show 1", "export 1", "export 1 --format csv"):
        text = cli(f"{command} --game mine.toml").out
        assert cli("show - --game mine.toml --json", stdin=text).json() == deal


def test_a_key_of_the_game_below_the_spots_is_not_taken_for_a_misspelling(refused):
    path = saved("[[spots]]\nx = 0\ny = 0\nwilds = 2\n")
    assert "wilds is a key of the game" in refused("games", path)
