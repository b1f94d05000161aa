"""Tests of `replay`, which checks games that other people played."""

import csv
import io
import json
import random
import subprocess
from collections import Counter
from itertools import chain
from pathlib import Path

import pandas as pd
import pytest
import twins
from support import (
    DATA,
    opening,
    random_deal_line,
    random_specials,
    random_variant,
    start,
)

import tripeaks_cli
from tripeaks_cli import decoding
from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import CARD_NAMES, DRAW, spell
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.gamefile import definition_of
from tripeaks_cli.game.notation import after, parse_move, spell_move
from tripeaks_cli.jit import memory
from tripeaks_cli.solver.search import Searcher
from tripeaks_cli.tables.write import unguarded

PACK = DATA / "pack-2" / "levels.json"


def jsonl(*rows):
    return "".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows)


def some_game(position, rng):
    """Return a move list that may be complete, unfinished or illegal, in varying spellings."""
    cards, words, cut = position.deal.tableau, [], rng.choice([1, 1, 0.9])
    while position.legal_moves() and rng.random() < cut:
        move = rng.choice(position.playable() or position.legal_moves())
        is_named_draw = move == DRAW and rng.random() < 0.3
        words.append(CARD_NAMES[position.stock[0]] if is_named_draw else spell_move(position, move))
        position = position.play(move)
    if rng.random() < 0.4:
        name, spot = CARD_NAMES[rng.choice(cards)], rng.randrange(len(cards) + 1)
        slip = rng.choice(["d", "d", name, f"{name}@{spot}", f"@{spot:03}", "7", "é", "d@1", "@"])
        words.insert(rng.choice([len(words), rng.randint(0, len(words))]), slip)
    if rng.random() < 0.3:
        return " \t".join(words).lower().replace("t", "10").replace("h", "♥") + " "
    return rng.choice([" ", " ", ",", ", "]).join(words)


def by_the_rules(position, moves):
    answer = {"legal": True, "error": None, "failed_at": None}
    for count, word in enumerate(moves.replace(",", " ").split(), 1):
        try:
            position = position.play(parse_move(position, word, named_draws=True))
        except IllegalMoveError as error:
            answer = {"legal": False, "error": f"move {count} ({word}): {error}"}
            answer["failed_at"] = count
            break
    answer |= {"status": position.status, "move_count": position.moves}
    keys = ("score", "draws", "longest_chain", "cards_left")
    return position, answer | {key: getattr(position, key) for key in keys}


def test_every_key_agrees_with_the_plain_rules(cli):
    rng, met = random.Random(21), Counter()
    for make in [random_variant, random_specials] * 45:
        variant = make(rng, 7, 7)
        Path("game.json").write_text(json.dumps(definition_of(variant)))
        deals = [random_deal_line(variant, rng) for _ in range(3)] * 4
        games = [(deal, some_game(opening(variant, deal), rng)) for deal in deals]
        rows = [{"deal": spell(deal), "moves": moves} for deal, moves in games]
        found = tripeaks_cli.replay(pd.DataFrame(rows), game="game.json", hint=True)
        found = found.astype(object).where(found.notna(), None).to_dict("records")
        for (deal, moves), row, answer in zip(games, rows, found, strict=True):
            end, expected = by_the_rules(opening(variant, deal), moves)
            expected["par"] = twins.fewest_moves_to_win(opening(variant, deal))
            expected["solvable"] = twins.fewest_moves_to_win(end) is not None
            hint = answer.pop("hint")
            assert answer == row | expected
            assert bool(hint) == (expected["solvable"] and end.status == "playing")
            assert not hint or twins.fewest_moves_to_win(after(end, hint)) is not None
            met[expected["legal"], end.status] += 1
    assert len(met) == 6 and min(met.values()) > 20


def test_par_counts_a_card_that_only_saves_a_draw():
    spots = [{"x": x, "y": 0} for x in range(3)]
    game = {"spots": spots, "stock": 1, "specials": [{"kind": "goal", "spots": [0]}]}
    Path("game.json").write_text(json.dumps(game))
    games = pd.DataFrame({"deal": ["5C 4C 3C 2C 6C"], "moves": "3C 4C 5C"})
    [row] = tripeaks_cli.replay(games, game="game.json").itertuples()
    assert (row.status, row.draws, row.move_count, row.par) == ("won", 0, 3, 2)


def test_many_players_share_a_board_and_their_columns_are_passed_on(cli):
    best = tripeaks_cli.solve(42)["solution"]
    Path("g.csv").write_text(
        f"Who;Number;Moves;score\n=ann;42;{best};999\n=ann;42;{best};999\nbo;42;5S KH;1\ncy;7;;0\n"
    )
    done = cli("replay g.csv -o out.csv", status=1)
    assert done.out.splitlines() == [
        "Line 4: move 2 (KH): wrong rank: KH does not go on 5S.",
        "Checked 4 games: 2 won, 0 lost, 1 unfinished, 1 illegal.",
    ]
    first, second, *_ = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert first == second and "given_score" in done.err
    assert [first[k] for k in ("Who", "given_score", "score", "par")] == [
        "'=ann",
        "999",
        "126",
        "45",
    ]
    cli("replay g.csv -o out.jsonl", status=1)
    cli("replay g.csv -o out.parquet", status=1)
    printed = cli("replay g.csv --json", status=1)
    assert Path("out.jsonl").read_text() == printed.out
    assert pd.read_parquet("out.parquet").number.tolist() == [42, 42, 42, 7]
    again = cli("replay out.csv --json", status=1).lines()
    assert [(r["Who"], r["score"]) for r in again] == [
        (r["Who"], r["score"]) for r in printed.lines()
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("{oops", "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('{"number": 1, "moves": "", "number": 2}', "a key twice"),
        ('{"number": 1, "moves": "", "x": ' + "[" * 30 + "]" * 30 + "}", "nested"),
        ('{"x": ' + "[" * 9000, "nested"),
        ({"number": 42, "moves": "d " * 300_000}, "longer than 100,000"),
        ({"number": 42, "moves": "d " * 3000}, "move 24 (d): the stock is empty"),
        ({"number": 42, "moves": "\x1b[2J\ud800"}, r"(\x1b[2J\ud800): that is not a move"),
        ({"number": 42, "moves": 3}, "not text"),
        ({"number": 42}, "no moves"),
        ({"moves": "d"}, "names no board"),
        ({"level": "3", "moves": "d"}, "--boards"),
        ({"number": 0, "moves": ""}, "start at 1"),
        ({"number": 10**17, "moves": ""}, "too large"),
        ({"number": True, "moves": ""}, "not a whole number"),
        ({"number": [42], "moves": ""}, "not a whole number"),
        ({"deal": "AC 2C", "moves": ""}, "2 cards instead of 52"),
        ({"deal": f"?? {spell(range(51))}", "moves": ""}, "every card must be known"),
        ({"deal": spell(range(52)), "number": 42, "moves": ""}, "not that of board 42"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_row_of_json_costs_no_other(cli, row, cause):
    good = {"number": 42, "moves": ["5S", "4S", "d"]}
    rows = cli("replay - --json -o o.csv", stdin=jsonl(row, good, row, good), status=1).lines()
    assert [row["legal"] for row in rows] == [False, True] * 2 and cause in rows[2]["error"]
    assert pd.read_csv("o.csv").legal.tolist() == [False, True] * 2


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b'42,"5S', "quote is left open"),
        (b"42,5S,4S", "beyond the last column"),
        (b"42,\0\1", "not a move"),
        (b"42," + b"a\0" * 3000, "not a move"),
        (b"42,\xff", "--encoding"),
        (b"42," + b"d " * 300_000, "longer than"),
        (b'42,"' + b"d " * 100_000 + b'",' + b"x" * 200_000, "longer than"),
        (b'42,"' + b"\n42,5S" * 30_000 + b'"', "longer than"),
        (b'42,"' + b"d " * 300_000 + b'\n42,5S\n"', "longer than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_row_of_csv_costs_no_other(cli, monkeypatch, row, cause):
    text = b'number,moves\r\n42,"5S\r\n4S"\r\n' + row + b'\r\n42,5S\r\n42,"5S"'
    monkeypatch.setattr(decoding, "HEAD_BYTES", 20)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 20 if len(row) < 20 else 1 << 16)
    rows = cli("replay - --json", stdin=text, status=1).lines()
    assert [row["legal"] for row in rows] == [True, False, True, True] and cause in rows[1]["error"]


def test_a_deal_must_be_its_numbers_down_to_the_last_card(cli):
    cards = tripeaks_cli.solve(42)["deal"].split()
    swapped = [*cards[:-2], cards[-1], cards[-2]]
    rows = [{"number": 42, "deal": deal, "moves": ""} for deal in (cards, swapped)]
    found = cli("replay - --json", stdin=jsonl(*rows), status=1).lines()
    assert [row["error"] for row in found] == [None, "the deal is not that of board 42"]


@pytest.mark.parametrize("flag", ["--numbers", "--stock-reversed"])
def test_a_flag_for_boards_gets_a_note_without_them(cli, flag):
    assert f"{flag} has no effect" in cli(f"replay - {flag}", stdin="number,moves\n42,d").err


def test_a_row_of_junk_keys_costs_no_other_row_its_columns(cli, monkeypatch):
    monkeypatch.setattr("tripeaks_cli.store.checked_rows._MOST_CANDIDATES", 500)
    junk = [{f"junk {row} {key}": 1 for key in range(250)} for row in range(3)]
    good = {"player": "ann", "number": 42, "moves": "5S"}
    done = cli("replay - -o o.csv", stdin=jsonl(junk[0], junk[0], good, *junk), status=1)
    table = pd.read_csv("o.csv")
    assert table.loc[2, list(good)].to_dict() == good and "200 most used" in done.err


@pytest.mark.parametrize("read", [pd.read_csv, pd.read_parquet])
def test_keys_that_are_spelt_alike_keep_their_own_columns(cli, read):
    output = "o." + read.__name__.removeprefix("read_")
    cli("replay - -o", output, stdin=jsonl({"number": 1, "moves": "", "\ud800": 1, "\\ud800": 2}))
    assert read(output).loc[0, ["\\ud800", "\\ud800_4"]].tolist() == [1, 2]


def test_numbers_stay_numbers(cli):
    good = {"number": 42, "moves": "", "seconds": 12, "bonus": -5, "id": 2**60 + 1}
    rows = [good, good | {"seconds": 12.5, "id": 0.5}, good | {"number": "oops"}]
    cli("replay - -o o.parquet", stdin=jsonl(*rows), status=1)
    table = pd.read_parquet("o.parquet", dtype_backend="numpy_nullable")
    assert table.seconds.tolist() == [12, 12.5, 12] and table.id[0] == str(2**60 + 1)
    assert table.number.tolist() == [42, 42, pd.NA] and "oops" in table.error[2]
    Path("g.csv").write_text("number,moves,bonus\n42,,-5\n42,,+1.5e3\n")
    cli("replay g.csv -o o.csv")
    assert pd.read_csv("o.csv").bonus.tolist() == [-5, 1500]


def test_no_way_of_splitting_our_csv_gives_a_formula(cli):
    rng, parts = random.Random(22), [*"=+-@;\t\n '\"x,", "\N{FULLWIDTH EQUALS SIGN}", "A1"]
    names = ["x;=1+1;", *("".join(rng.choices(parts, k=5)) for _ in range(2000))]
    rows = [{"number": 1, "name": name, "moves": ""} for name in names]
    cli("replay - -o o.csv", stdin=jsonl(*rows))
    text = Path("o.csv").read_bytes().decode()
    for delimiter in ",;\t":
        cells = chain(*csv.reader(io.StringIO(text), delimiter=delimiter))
        signs = tuple("=+-@\N{FULLWIDTH EQUALS SIGN}")
        assert [cell for cell in cells if cell.lstrip().startswith(signs)] == []
    assert [unguarded(row["name"]) for row in csv.DictReader(io.StringIO(text))] == names
    assert """,\"x;'=1+1;\",""" in text


def test_a_day_with_no_games():
    assert tripeaks_cli.replay(pd.DataFrame(columns=["player", "number", "moves"])).player.empty


def test_a_table_has_the_keys_of_every_row(cli):
    rows = [{"number": 1, "moves": "", "a": 1, "b": 1}] * 5000
    rows.append({"number": 1, "moves": "", "b": [1], "late": True})
    cli("replay - -o o.parquet", stdin=jsonl(*rows))
    table = pd.read_parquet("o.parquet")[["a", "b", "late"]]
    assert table.iloc[0, :2].tolist() == [1, "1"] and table.iloc[-1, 1:].tolist() == ["[1]", True]


def test_the_boards_of_a_pack_or_a_catalogue(cli):
    levels = json.loads(PACK.read_text())["levels"]
    rows = [{"level": level["level"], "moves": level["solution"]} for level in levels]
    rows += [rows[0] | {"number": 2}, {"level": "no", "moves": ""}, {"number": 4, "moves": ""}]
    found = cli("replay - --json --boards", PACK, stdin=jsonl(*rows), status=1).lines()
    assert [row["status"] for row in found] == ["won"] * 3 + [None] * 3
    cli("export 9 3-5 --game golf --raw -o c.parquet")
    games = tripeaks_cli.load("3-9", game="golf", raw=True).rename(columns={"solution": "moves"})
    found = tripeaks_cli.replay(games[["number", "moves"]], boards="c.parquet")
    assert found.number[found.legal].tolist() == [3, 4, 5, 9] and "not in" in found.error[3]
    assert (found.cards_left == games.min_left).all()


@pytest.mark.parametrize(
    ("words", "text", "cause"),
    [
        ("g.csv", "number,solution\n1,d", "no header was found"),
        ("g.csv", "number,moves,Moves\n", "two moves columns"),
        ("g.csv -o g.csv --force", "", "this command's input files"),
        ("g.csv -o out.txt", "", "must end in"),
        ("g.csv --boards ms1-3 --boards ms3", "", "twice"),
        ("none.csv", "", "cannot read none.csv"),
    ],
)
def test_refusals(refused, words, text, cause):
    Path("g.csv").write_text(text)
    assert cause in refused(f"replay {words}")


@pytest.mark.parametrize("game", ["tripeaks", "quarry"])
def test_one_process_answers_each_line_at_once_and_its_hints_win(game):
    with start(f"replay - --hint --json --game {game}", stdin=subprocess.PIPE) as process:
        moves = []
        while True:
            print(json.dumps({"number": 7, "moves": moves}), file=process.stdin, flush=True)
            if not (answer := json.loads(process.stdout.readline()))["hint"]:
                break
            moves.append(answer["hint"])
    assert (answer["status"], process.returncode) == ("won", 0)


def test_a_line_once_found_serves_where_the_search_is_undecided(cli, monkeypatch):
    def only_from_the_deal(self, starts, detail):
        found = solve(self, starts, detail)
        found.solvable[starts.tableau != choose_variant("black-hole").layout.full] = -1
        return found

    words = tripeaks_cli.replay(
        pd.DataFrame({"number": [1], "moves": [""]}), game="black-hole", hint=True
    ).hint.tolist()
    solve = Searcher.solve
    monkeypatch.setattr(Searcher, "solve", only_from_the_deal)
    rows = [{"number": 1, "moves": moves} for moves in (words, [], words)]
    found = cli("replay - --hint --json --game black-hole", stdin=jsonl(*rows)).lines()
    assert [row["solvable"] for row in found] == [None, True, True]


def test_a_log_of_several_games(cli):
    names = ["tripeaks", "Golf", "golf-6x4", "Black Hole", "golf"]
    wins = [tripeaks_cli.solve(2, game=name.replace(" ", "-"))["solution"] for name in names]
    log = pd.DataFrame({"Game": names, "number": 2, "moves": wins})
    done = cli("replay - --json --game-from game", stdin=log.to_csv(index=False))
    assert [(row["Game"], row["status"]) for row in done.lines()] == [(n, "won") for n in names]
    assert tripeaks_cli.replay(log, game_from="Game").legal.all()
    assert tripeaks_cli.replay(log).legal.tolist() == [True, False, False, False, False]


def test_a_row_can_name_only_a_built_in_game(cli, refused):
    Path("mine.toml").write_text('rows = ["o o o"]')
    games = [{"game": "mine.toml"}, {"game": ""}, {}, {"game": "golf-9x9"}, {"game": "hill"}]
    rows = jsonl(*({"number": 1, "moves": "d"} | game for game in games))
    done = cli("replay - --json --game-from game", stdin=rows, status=1)
    errors = [row["error"] for row in done.lines()]
    assert "'mine.toml' is not a built-in game" in errors[0] and "81 tableau cards" in errors[3]
    assert errors[1] == errors[2] == "the row names no game in the column 'game'"
    assert errors[4] is None and not done.err
    for flag in ("--game golf", "--boards 1-9"):
        assert "only one of them" in refused(f"replay - --game-from game {flag}", stdin=rows)


@pytest.mark.parametrize(
    ("stated", "flags", "is_judged"),
    [
        ({"game": "golf"}, "", False),
        ({"Game": "Black Hole"}, "--game golf", False),
        ({"game": "golf-6x6"}, "--boards 1-9 --game golf", False),
        ({"game": "golf", "wrap": True}, "--game-from game", False),
        ({"stock_size": "12"}, "", False),
        ({"scoring": "microsoft"}, "", False),
        ({"numbering": "kpat"}, "--game golf", False),
        ({"raw": True}, "", False),
        ({"game_key": "0123456789abcdef"}, "", False),
        ({"game": "Golf", "wrap": "TRUE", "stock_size": 16}, "--game golf --wrap", True),
        ({"game": "golf"}, "--game my-golf.json", True),
        ({"game": 1207, "wrap": "", "scoring": "generous"}, "", True),
    ],
)
def test_a_row_is_never_judged_under_rules_that_it_contradicts(cli, stated, flags, is_judged):
    Path("my-golf.json").write_text(cli("games golf --json").out.replace('"golf"', '"mine"'))
    row = jsonl({"number": 7, "moves": "d"} | stated)
    answer = cli(f"replay - --json {flags}", stdin=row, status=0 if is_judged else 1).json()
    assert (answer["status"] is not None) == is_judged
    assert is_judged or answer["error"].startswith(f"{list(stated)[-1]} is ")


def test_a_game_without_boards_costs_no_other_row(cli):
    log = DATA / "reports" / "one-bad-row.csv"
    cli("replay --game-from game -o checked.csv", log, status=1)
    checked = pd.read_csv("checked.csv")
    assert checked.legal.tolist() == [True, False, True] and "almost never" in checked.error[1]


def test_a_row_cannot_ask_for_much_work_or_memory(cli, monkeypatch):
    names = ["golf-7x7", "golf-17x3", "golf-6x7", "golf-8x4", "golf-9x3", "golf-7x4", "golf"]
    rows = jsonl(*({"game": name, "number": 1, "moves": ""} for name in names))
    monkeypatch.setattr("tripeaks_cli.jobs.lookup._DEALING_SECONDS", 0.005)
    errors = [
        r["error"] for r in cli("replay - --json --game-from game", stdin=rows, status=1).lines()
    ]
    assert all("too many for a row" in error for error in errors[:2])
    assert "none of the first 27 shuffles" in errors[2] and errors[-1] is None
    graphs = [kept for key, kept in memory._shared.items() if key[0] == "graph"]
    assert 0 < sum(len(graph.tableau) for graph in graphs) <= 1_000_000


def test_moves_that_are_written_as_spots(cli):
    log = DATA / "reports" / "moves-by-spot.jsonl"
    errors = [row["error"] for row in cli("replay --json", log, status=1).lines()]
    assert ["a spot as @12, and a draw as d" in error for error in errors] == [True, True]
