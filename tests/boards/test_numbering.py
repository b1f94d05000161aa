import hashlib
import random

import numpy as np
import pytest
import twins
from support import DATA, GOLF, as_rows, each_game, each_rules, read_csv, switches

import tripeaks_cli
from tripeaks_cli.boards.other_programs import deals_of
from tripeaks_cli.boards.seen import NumberSet
from tripeaks_cli.game.cards import spell
from tripeaks_cli.options import Numbering
from tripeaks_cli.solver.engine import solver_for
from tripeaks_cli.solver.interface import Detail, Starts
from tripeaks_cli.solver.shuffle import shuffles


@pytest.mark.parametrize(
    ("number", "redeals", "begins"),
    [
        (1, 0, "QD 9C 4S 5H 2C 5S"),
        (1, 1, "2C AS 4S 5C KC 9C"),
        (10**15 - 1, 3, "6S AD AS JC 9H 4C"),
    ],
)
def test_golden_shuffles(number, redeals, begins):
    assert spell(shuffles(GOLF, np.array([number]), redeals)[0]).startswith(begins)


@pytest.mark.parametrize(
    ("game", "digest"), [("tripeaks", "ffc75452d8f30037"), ("golf", "7c070d1f846b625e")]
)
def test_boards_never_change(cli, game, digest):
    deals = cli("export 1-1000 --game", game).out.partition("\n")[2]
    assert hashlib.sha256(deals.encode()).hexdigest()[:16] == digest


def test_the_shuffle_agrees_with_the_twin():
    rng = random.Random(2)
    pairs = [(rng.randrange(1, 10**15), rng.randrange(40)) for _ in range(200)]
    decks = shuffles(GOLF, *np.array(pairs).T)
    assert [deck.tobytes() for deck in decks] == [twins.shuffle(*pair) for pair in pairs]


@each_rules
def test_a_board_is_its_first_solvable_shuffle(rules):
    boards = tripeaks_cli.load("1-150", **switches(rules))
    tried = [(b.number, n, b) for b in boards.itertuples() for n in range(b.redeals + 1)]
    decks = [twins.shuffle(number, n) for number, n, _ in tried]
    verdicts = solver_for(rules).solve(Starts.openings(rules, as_rows(decks)), Detail.COUNTS)
    assert (verdicts.min_left == 0).tolist() == [n == board.redeals for _, n, board in tried]
    kept = [deck for deck, left in zip(decks, verdicts.min_left, strict=True) if not left]
    assert list(map(spell, kept)) == boards.deal.tolist()


@each_game
def test_rows_depend_on_neither_jobs_nor_range(game):
    whole = tripeaks_cli.load("1-700", game=game, jobs=1)
    assert whole.equals(tripeaks_cli.load("1-700", game=game, jobs=5))
    for first, last in ((1, 1), (333, 333), (90, 410)):
        some = tripeaks_cli.load(f"{first}-{last}", game=game)
        assert some.equals(whole[first - 1 : last].reset_index(drop=True))


def test_pysolfc_deals(cli):
    rows = read_csv("golf.csv")
    decks = deals_of(Numbering.PYSOLFC, GOLF, np.array([int(row["number"]) for row in rows]))
    assert list(map(spell, decks)) == [row["deal"] for row in rows]
    kept = cli("solve 1-20 --game golf --numbering pysolfc --json").lines()
    assert [(board["deal"], board["solvable"]) for board in kept] == [
        (row["deal"], row["solvable"] == "true") for row in rows[:20]
    ]


def test_pysolfc_switches_generator_at_32000(cli):
    """From 32000 on, PySolFC shuffles its deck with Python's own generator."""
    for number, switched in ((31_999, False), (32_000, True), (10**20 - 1, True)):
        talon = [rank + suit for suit in "CSHD" for rank in "A23456789TJQK"]
        rng = random.Random(number)
        for i in range(51, 0, -1):
            j = int(rng.random() * (i + 1))
            talon[i], talon[j] = talon[j], talon[i]
        answer = cli("solve --json --numbering pysolfc", number).json()
        assert (answer["deal"].split() == talon[::-1]) == switched
        assert answer["number"] == (str(number) if number > 2**53 else number)


@pytest.mark.parametrize(
    ("shown", "plain"),
    [
        ("#ms24", "24"),
        ("# ms24", "24"),
        ("MS31999", "31999"),
        ("#00024", "24"),
        ("#32000", "32000"),
        ("#ms1-#ms3", "1-3"),
        ("#47038300998351211829", "47038300998351211829"),
    ],
)
def test_numbers_as_pysolfc_shows_them(cli, shown, plain):
    expected = cli("show --json --numbering pysolfc", plain).out
    assert cli("show --json", shown).out == expected
    assert cli("show --json --numbering pysolfc", shown)[1:] == (expected, "")


def test_pysolfc_numbers_are_never_taken_for_other_deals(cli, refused):
    for boards in ("ms32000", "#ms31990-32010"):
        assert "ms32000 is a Microsoft deal" in refused("show --numbering pysolfc", boards)
    assert "contradicts" in refused("show #ms24 --numbering native")
    assert "read as a PySolFC deal number" in cli("show #42").err
    cli("export 5 -o ms24")
    assert cli("show ms24 --json").json()["deal"] == cli("show 5 --json").json()["deal"]


def test_csv_warns_of_numbers_that_excel_would_round(cli):
    assert "Excel" in cli("export 100,000,000,000 --format csv").err
    assert "Excel" not in cli("export 99,999,999,999 --format csv").err
    assert "Excel" not in cli("export 100,000,000,000 --format csv --columns deal").err


def test_the_number_set_agrees_with_a_set():
    rng, numbers, plain = random.Random(3), NumberSet(), set()
    for _ in range(60):
        first = rng.randrange(1, 9000)
        more = range(first, first + rng.choice([1, 5, 1100]))
        assert numbers.add(np.array(more)) == sorted(plain.intersection(more))
        plain.update(more)
        missing = [number for gap in numbers.gaps(500, 9500) for number in gap]
        assert missing == sorted(set(range(500, 9501)) - plain)
    assert (numbers.first, numbers.last, numbers.count) == (min(plain), max(plain), len(plain))


def test_a_kpat_deal(cli):
    saved = cli("show --json", DATA / "reports" / "kpat-number.txt").json()
    assert cli("show 1608574274 --game golf --numbering kpat --json").json() == saved | {
        "number": 1608574274
    }


def test_a_solvitaire_deal(cli):
    saved = cli("solve --json", DATA / "reports" / "solvitaire-seed.json").json()
    dealt = cli("solve 3701483 --game golf --numbering solvitaire --json").json()
    assert dealt == saved | {"number": 3701483} and dealt["min_draws"] == 10


@pytest.mark.parametrize(
    ("game", "solvable", "unsolvable"),
    [
        ("golf", [37, 50, 5994, 19950, 4912819], [33, 41, 199, 18637, 1254958]),
        ("black-hole", [3833, 187212, 4814356, 6476518], [1663958, 3448330, 6492656, 6848018]),
    ],
)
def test_the_verdicts_that_resolvitaire_publishes(game, solvable, unsolvable):
    rows = tripeaks_cli.load(solvable + unsolvable, game=game, numbering="solvitaire")
    assert rows.number[rows.solvable].tolist() == solvable and not rows.redeals.any()
    assert rows.number[~rows.solvable].tolist() == unsolvable


@pytest.mark.parametrize("numbering", ["kpat", "solvitaire"])
def test_another_programs_numbers_are_stored_and_checked(cli, refused, numbering):
    flags = f"--game golf --numbering {numbering}"
    cli(f"generate 2147483640-2147483647 {flags} -o c.parquet")
    cli("verify c.parquet --allow-unsolvable")
    assert f"{numbering} deals 2147483640-" in cli("stats c.parquet").out.lower()
    assert len(cli("export c.parquet --exclude 2147483641 --format jsonl").lines()) == 7
    assert "too large" in refused(f"show 2147483648 {flags}")
    assert "has no deals of TriPeaks" in refused(f"show 1 --numbering {numbering}")
