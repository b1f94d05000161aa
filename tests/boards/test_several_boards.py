"""Several BOARDS at once: numbers, files, unquoted cards, lists, DataFrames and mixed games."""

import random
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tripeaks_cli
from tripeaks_cli import TripeaksError
from tripeaks_cli.boards.numbers import NumberRuns
from tripeaks_cli.boards.open import open_boards
from tripeaks_cli.boards.source import NumberedSource
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.jobs.selection import Filter
from tripeaks_cli.play.game import Game
from tripeaks_cli.play.playlist import playlist
from tripeaks_cli.play.resume import resume_command


def column(result, name="number"):
    return [row[name] for row in result.lines()]


def numbers_of(batches):
    return [number for batch in batches for number in batch.values("number")]


@pytest.fixture
def mixed(cli):
    cli("export 1-6 -o peaks.parquet")
    cli("export 11-16 --game golf -o golf.parquet")
    return "peaks.parquet golf.parquet"


@pytest.mark.parametrize("command", ["show --json", "solve --json", "export --format jsonl"])
def test_numbers_keep_their_order(cli, command):
    together = cli(f"{command} 200 5-6 --raw 100 5").lines()
    alone = [cli(f"{command} {number} --raw").json() for number in (200, 5, 6, 100, 5)]
    assert together == alone


def test_bare_numbers_are_never_ranks(cli):
    numbers = [*range(1, 14)] * 4
    assert column(cli("show --json", *numbers)) == numbers
    assert column(cli("show --json -- 5 7")) == [5, 7]


def test_commas_make_one_number_and_say_so(cli, refused):
    result = cli("show 5,100,200 --json")
    assert column(result) == [5_100_200] and "one board number" in result.err
    assert cli("export 1-1,000,000 --limit 1").err.startswith("The last number")
    assert "spaces between" in refused("show 5, 6, 7")


def test_a_list_is_batched_as_a_range_is():
    numbers = random.Random(1).sample(range(1, 10**9), 10_000)
    batches = list(open_boards(numbers, BoardOptions()).batches(4096))
    assert [len(batch) for batch in batches] == [4096, 4096, 1808]
    assert numbers_of(batches) == numbers


@pytest.mark.parametrize("seed", range(20))
def test_number_lists_agree_with_plain_lists(seed):
    rng, origin = random.Random(seed), open_boards(1, BoardOptions()).origin
    runs, cuts = (
        [range(n, n + rng.randint(1, 12)) for n in rng.choices(range(1, 50), k=5)] for _ in "ab"
    )
    left = NumberedSource(NumberRuns(runs).without(NumberRuns(cuts)).runs, origin)
    expected = [n for run in runs for n in run if not any(n in cut for cut in cuts)]
    start, stop = sorted(rng.choices(range(30), k=2))
    assert numbers_of(left.batches(4, start, stop)) == expected[start:stop]
    assert list(map(left.numbers.at, range(left.total))) == expected
    assert list(map(left.row_of, expected)) == list(map(expected.index, expected))


def test_a_sample_of_a_vast_list_keeps_its_order(cli):
    words = "export 900000000000-999999999999 1-99999999999 --sample 20 --format jsonl"
    numbers = column(cli(words))
    high, low = (sorted(n for n in numbers if (n > 10**11) == side) for side in (True, False))
    assert high and low and numbers == high + low


def test_files_without_numbers_are_counted_on(cli):
    cli("export 7-8 -o a.txt")
    cli("export 3 -o b.txt")
    result = cli("solve a.txt 50 b.txt --json")
    assert column(result) == [1, 2, 50, 3]
    assert column(result, "deal") == column(cli("solve 7 8 50 3 --json"), "deal")
    assert cli("generate a.txt b.txt -o c.parquet --json").json()["boards"] == 3
    assert cli("play a.txt b.txt --board 3 --json").json()["number"] == 3


@pytest.mark.parametrize("output", ["c.parquet", "parts/"])
def test_a_list_makes_a_sound_catalogue(cli, refused, output):
    cli("generate 1-3 50-52 9 -o", output)
    assert cli("verify --json", output).json() == {"boards": 7, "faults": []}
    assert "7 of boards 1-52" in cli("stats", output).out
    assert "appears twice" in refused("generate 1-3 2 --force -o", output)


def test_a_position_without_quotes_is_one_board(cli):
    cards = tripeaks_cli.solve(42)["deal"].split()
    assert cli("solve", *cards[:9], "--json", *cards[9:]).json()["deal"].split() == cards
    cards[18:20] = ["--", "--"]
    assert cli("show --json", *cards).json() == cli("show --json", " ".join(cards)).json()


def test_quoted_deals_stay_apart(cli):
    deals = tripeaks_cli.load("1-9").deal.tolist()
    assert column(cli("solve --json --game tripeaks", *deals), "deal") == deals


def test_resuming_names_all_the_files(cli):
    cli("export 7-8 -o a.txt")
    cli("export 3 -o b.txt")
    words, options = ("a.txt", "b.txt"), BoardOptions()
    source = open_boards(words, options)
    game = Game(next(playlist(source, Filter(), at_random=False, number=3)), after="d")
    command = shlex.split(resume_command(words, options, source, game))
    assert command[2:4] == list(words)
    assert cli("play --json", *command[2:]).json() == game.to_json()


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, lambda n: np.array(n, float)])
def test_functions_take_numbers(kind):
    assert tripeaks_cli.load(kind([9, 2, 30])).number.tolist() == [9, 2, 30]


@pytest.mark.parametrize(
    "wrong", [[1, 2.5], [1, None], pd.Series([True]), [3, 0], [], b"12", np.ones((2, 2), int)]
)
def test_functions_refuse_what_is_no_number(wrong):
    with pytest.raises(TripeaksError):
        tripeaks_cli.load(wrong)


def test_a_frame_keeps_its_numbers_and_is_checked():
    rows = tripeaks_cli.load("1-20", game="golf", stock=15).iloc[[17, 3, 8]]
    assert tripeaks_cli.load(rows).equals(rows.reset_index(drop=True))
    assert tripeaks_cli.solve_many(rows.set_index("number")).number.tolist() == [18, 4, 9]
    assert tripeaks_cli.verify(rows)["faults"] == []
    assert len(tripeaks_cli.verify(rows.assign(number=[1, 2, 9]))["faults"]) >= 2
    for wrong, cause in [
        (rows.assign(min_draws=99), "the DataFrame, board 18: min_draws is 99"),
        (rows.assign(number=[1, "x", 2]), "index 3: number is .x., not a whole number"),
        (rows[["number"]], "needs a deal column"),
        (rows[:0], "the DataFrame: no boards"),
    ]:
        with pytest.raises(TripeaksError, match=cause):
            tripeaks_cli.load(wrong)


def test_mixed_games_go_board_by_board(cli, mixed):
    games = ["tripeaks"] * 6 + ["golf"] * 6
    for command in ("show --json", "solve --json", "export --format jsonl"):
        assert column(cli(f"{command} {mixed}"), "game") == games
    assert column(cli(f"play {mixed} --json", stdin="next " * 11), "game") == games
    assert tripeaks_cli.load(mixed.split()).game.tolist() == games
    assert "12 boards of TriPeaks (Ace and King connect) and Golf" in cli(f"verify {mixed}").out


def test_mixed_games_are_simulated_together(cli, mixed):
    flags = "--strategy uncover --plays 9 --json"
    both, *each = (cli(f"simulate {boards} {flags}").json() for boards in (mixed, *mixed.split()))
    assert both["wins"] == sum(one["wins"] for one in each) and both["game"] is None
    assert [game["game"] for game in both["mixed_games"]] == ["tripeaks", "golf"]


def test_a_mixed_export_says_that_it_cannot_be_read_back(cli, refused, mixed):
    result = cli(f"export {mixed} --sample 8 -o both.txt")
    assert "cannot read it back" in result.err and "use only one value" in refused("show both.txt")
    lines = Path("both.txt").read_text().splitlines()
    assert len(lines) == 10 and sum(line.startswith("# game=") for line in lines) == 2
    assert "read" not in cli(f"export {mixed} --limit 3 -o one.csv").err
    assert "different values in the numbering column" in cli("export 1 ms1 -o dealt.csv").err


@pytest.mark.parametrize("words", ["stats", "generate -o c.parquet", "export -o c.parquet"])
def test_what_describes_one_game_refuses_several(refused, mixed, words):
    assert "mixed games" in refused(f"{words} {mixed}")
    cause = "numbering is native for some" if words == "stats" else "board 1 appears twice"
    assert cause in refused(f"{words} 1 ms1")
    assert not Path("c.parquet").exists()


def test_a_fault_names_its_file(cli, mixed):
    pd.read_parquet("golf.parquet").assign(min_draws=1).to_parquet("golf.parquet")
    faults = cli(f"verify {mixed} --json", status=1).json()["faults"]
    assert faults and all(fault["problem"].endswith("(in golf.parquet)") for fault in faults)


def test_a_list_of_numbers(cli, refused, caplog):
    assert "Give --numbers" in refused("show -", stdin="1\n2\n3\n")
    listed = cli("export - --numbers", stdin='number\r\n7\r\n"3"\r\n\r\n1,000-1,001\r\n')
    assert listed.out == cli("export 7 3 1000-1001").out
    assert "line 2: '7H' is not a board number" in refused("show - --numbers", stdin="1\n7H\n")
    assert "line 2: there is no board 0" in refused("show - --numbers", stdin="1\n0\n")
    assert cli("export 1-4 --numbers --exclude -", stdin="2\n3").out == cli("export 1 4").out
    assert "does not apply" in cli("show 1 --numbers").err
