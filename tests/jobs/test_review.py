import json
import random
from itertools import accumulate
from pathlib import Path

import pandas as pd
import pytest
import twins
from player_twins import win_chances
from support import GAMES, opening

import tripeaks_cli
from tripeaks_cli.advice import mistakes
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.notation import read_moves, spell_move
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Position


def log_of(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def history_of(row, **rules):
    start = opening(choose_variant(**rules), row["deal"])
    moves, _ = read_moves(start, row["moves"])
    return moves, list(accumulate(moves, Position.play, initial=start))


# --- simulate --log


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--game golf --wrap --stock 12",
        "--raw",
        "--game golf --numbering kpat",
        "--game harbour",
    ],
)
def test_the_log_holds_the_games_that_were_counted(cli, flags):
    players = "--strategy greedy --strategy skilled --plays 3"
    counted = cli(f"simulate 1-8 {flags} {players} --log g.jsonl --json").lines()
    assert counted == cli(f"simulate 1-8 {flags} {players} --json").lines()
    rules = flags.replace("--raw", "").replace("--numbering kpat", "")
    replayed = pd.DataFrame(cli(f"replay g.jsonl {rules} --json").lines())
    assert replayed.status.equals(replayed.given_status)
    for player in counted:
        games = replayed[replayed.strategy == player["strategy"]]
        assert games.number.tolist() == [n for n in range(1, 9) for _ in range(3)]
        assert games.score.mean() == pytest.approx(player["mean_score"])


def test_a_function_is_logged_too(cli, refused):
    rng = random.Random(0)

    def any_card(state):
        return rng.choice(state["playable"] or ["d"])

    done = tripeaks_cli.simulate("1-4", any_card, plays=2, log="g.jsonl")
    assert tripeaks_cli.replay("g.jsonl").score.mean() == done.mean_score[0]
    assert len({row["moves"] for row in log_of("g.jsonl")}) > 4
    assert "--force" in refused("simulate 1 --log g.jsonl")
    assert ".jsonl" in refused("simulate 1 --log g.csv")


# --- review


def test_lost_at_agrees_with_the_twin(cli, monkeypatch):
    rules = {"game": "hill", "stock": 14}
    tripeaks_cli.simulate("1-30", "greedy", raw=True, log="g.jsonl", **rules)
    monkeypatch.setattr(mistakes, "mistake_in", lambda *_: None)
    rows = cli("review g.jsonl --json").lines()  # The rows state their game.
    for row in rows:
        _, history = history_of(row, **rules)
        can_win = [twins.fewest_draws_to_win(position) is not None for position in history]
        assert row["lost_at"] == (None if all(can_win) else can_win.index(False))
        if row["lost_at"]:
            before = history[row["lost_at"] - 1]
            _, better = read_moves(before, row["winning_move"])
            assert twins.fewest_draws_to_win(better) is not None
    assert {row["verdict"] for row in rows} == {"won", "unsolvable", "bad luck"}


def test_exact_mistakes_agree_with_the_twin(cli, monkeypatch):
    """Late in a game of Golf, the twin can judge every move. Earlier ones are not judged here."""
    judge = mistakes.mistake_in
    monkeypatch.setattr(mistakes, "_SECONDS_FOR_PILES", 0.05)
    monkeypatch.setattr(mistakes, "mistake_in", lambda *given: given[-1] and judge(*given))
    games = tripeaks_cli.load("1-10", game="golf")
    # Each game follows a win until shortly before its end, and then only draws.
    begun = [solution.split()[:-8] for solution in games.solution]
    games["moves"] = [" ".join(moves + ["d"] * (16 - moves.count("d"))) for moves in begun]
    games[["game", "deal", "moves"]].to_json("g.jsonl", orient="records", lines=True)
    found = 0
    for row in cli("review g.jsonl --json").lines():
        moves, history = history_of(row, game="golf")
        for at, (position, move) in enumerate(zip(history, moves, strict=False), 1):
            if len(position.stock) > 6 or position.cards_left > 8:
                continue
            chances = win_chances(Observation.of(position).blind())
            listed = [each for each in row["mistakes"] if each["at"] == at]
            assert bool(listed) == (20 * (max(chances.values()) - chances[move]) >= 1)
            for mistake in listed:
                found += 1
                assert mistake["move"] == spell_move(position, move) and mistake["exact"]
                assert mistake["chance"] == pytest.approx(chances[move])
                assert mistake["best_chance"] == pytest.approx(max(chances.values()))
        if row["lost_at"]:
            in_time = any(each["at"] <= row["lost_at"] for each in row["mistakes"])
            assert row["verdict"] == ("mistake" if in_time else "bad luck")
    assert found


def test_a_move_is_judged_only_by_what_could_be_seen():
    cards = tripeaks_cli.solve(42)["deal"].split()
    other = [*cards[:3][::-1], *cards[3:36], *cards[36:][::-1]]
    one, two = (tripeaks_cli.review(" ".join(deal), moves="d " * 7) for deal in (cards, other))
    assert one["mistakes"] == two["mistakes"]
    last = one["mistakes"][-1]
    assert (last["at"], last["move"], last["best"], last["exact"]) == (7, "d", "8S", False)


def test_with_every_card_known_the_move_that_lost_is_the_mistake(cli):
    tripeaks_cli.simulate("1-2", "greedy", game="black-hole", log="g.jsonl")
    for row in tripeaks_cli.review("g.jsonl").itertuples():
        [mistake] = row.mistakes
        assert (row.verdict, mistake["at"], mistake["best_chance"]) == ("mistake", row.lost_at, 1)


def test_a_game_that_advice_refuses_has_no_verdict(cli):
    tripeaks_cli.simulate("1-3", "random", game="harbour", log="g.jsonl")
    for row in cli("review g.jsonl --json").lines():
        assert row["lost_at"] and row["mistakes"] is None and row["verdict"] is None


def test_an_illegal_row_does_not_stop_the_others(cli, refused):
    Path("g.csv").write_text("who,strategy,number,moves\nx,a,42,KH\ny,b,42,5S\n")
    illegal, legal = cli("review g.csv --json", status=1).lines()
    assert "move 1 (KH)" in illegal["error"] and illegal["verdict"] is None
    assert (legal["who"], legal["status"], legal["verdict"]) == ("y", "playing", "unfinished")
    lines = [line.split() for line in cli("review g.csv", status=1).out.splitlines()]
    assert ["a", "b"] in lines and ["Illegal", "1", "0"] in lines
    assert "--moves: move 1 (KH)" in refused("review 42 --moves KH")
    assert "--moves" in refused("review 42")
    assert "one board" in refused("review 1-2 --moves d")


def test_a_log_of_a_game_file_needs_that_file(cli):
    crown = GAMES / "crown.toml"
    cli(f"simulate 1 --game {crown} --strategy greedy --log g.jsonl")
    assert "give its game file" in cli("review g.jsonl", status=1).out
    cli(f"review g.jsonl --game {crown}")


def test_play_names_the_move_that_lost(cli):
    moves = "d 4H 3C 2D 3S d 5D" + " d" * 10
    review = tripeaks_cli.review(2, moves=moves)
    at, better = review["lost_at"], review["winning_move"]
    state = cli("play 2 --json", stdin=f"{moves} check").lines()[-1]
    assert (state["lost_at"], state["winning_move"]) == (at, better)
    said = cli("play 2", stdin=f"{moves} check").out
    assert at in [each["at"] for each in review["mistakes"]]
    assert f"Move {at} (a draw) lost it, and {better} would not have. That was a mistake" in said
