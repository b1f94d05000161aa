"""Tests of the `Game` object, and of play from a pipe."""

import json
import random
import re
import subprocess
from datetime import date
from pathlib import Path

import pytest
from support import (
    DATA,
    GAMES,
    GOLF,
    TRIPEAKS,
    deck_of,
    each_game,
    each_rules,
    random_deal_line,
    random_position,
    random_specials,
    random_variant,
    start,
)

import tripeaks_cli
from tripeaks_cli.game.cards import CARD_NAMES, TILE, spell
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.notation import spell_move
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.options import Numbering
from tripeaks_cli.play.game import Board, Game
from tripeaks_cli.store.batch import Origin

FANS = choose_variant(GAMES / "fans.json")


def game_of(variant, line, *, undo=True):
    origin = Origin(variant, Numbering.IMPORTED, True)
    return Game(Board(origin, 1, Observation(variant, variant.deal(line))), undo=undo)


def saved(**keys):
    Path("small.json").write_text(json.dumps({"decks": 2, **keys}))
    return "--game small.json"


@each_game
def test_solved_lines_win_with_the_score_reported(cli, game):
    answers = cli("solve 1-200 --json --game", game).lines()
    script = " next ".join(cli("solve 1-200 --moves --game", game).out.splitlines())
    states = cli("play 1-200 --json --game", game, stdin=script).lines()
    won = [(state["number"], state["score"]) for state in states if state["status"] == "won"]
    assert won == [(answer["number"], answer["score"]) for answer in answers]


@each_game
def test_following_hints_alone_wins(game):
    variant = choose_variant(game)
    for deal in tripeaks_cli.load("1-200", game=game).deal:
        played = game_of(variant, deck_of(deal), undo=False)
        while played.position.status == "playing":
            played.play(played.hint().move)
        assert played.position.status == "won"


@each_rules
def test_undo_to_the_start_gives_back_the_opening(rules):
    rng = random.Random(7)
    for _ in range(30):
        game = game_of(rules, random_deal_line(rules, rng))
        opening, passed = game.position, []
        while (moves := game.position.legal_moves()) and rng.random() < 0.97:
            passed.append(game.position)
            game.play(rng.choice(moves))
        while passed:
            game.undo()
            assert game.position == passed.pop()
        assert game.position == opening


@pytest.mark.parametrize("variant", [TRIPEAKS, GOLF, FANS], ids=str)
@pytest.mark.parametrize("form", ["", "--json"])
def test_unseen_cards_make_no_difference(cli, variant, form):
    rng = random.Random(8)
    for _ in range(8):
        deck, words = random_deal_line(variant, rng), []
        game = game_of(variant, deck)
        for _ in range(rng.randrange(16)):
            move = rng.choice(game.position.legal_moves())
            words.append(spell_move(game.position, move))
            game.play(move)
        spots = range(variant.layout.size)
        down = [s for s in spots if not any(past.is_face_up(s) for past in game.history)]
        places = [*down, *range(variant.stock_start + game.position.draws, len(deck))]
        unseen = [deck[place] for place in places]
        words += ["undo"] * (len(words) // 2)
        if form:
            words += [*(CARD_NAMES[card] for card in unseen), *(f"AC@{spot}" for spot in down)]
        hidden = [CARD_NAMES[card] for card in unseen if deck.count(card) == unseen.count(card)]
        rng.shuffle(unseen)
        other = bytes(unseen.pop() if place in places else card for place, card in enumerate(deck))
        one, two = (
            cli(f"play --undo {form}", *variant.flags, spell(d), stdin=" ".join(words)).out
            for d in (deck, other)
        )
        assert one == two
        assert not [name for name in hidden if name in one]


def test_the_state_names_the_same_cards_as_the_plain_rules():
    def name_at(position, spot):
        card = position.deal.tableau[spot]
        if not position.holds(spot):
            return None
        return CARD_NAMES[card] if position.is_face_up(spot) or card == TILE else "??"

    rng = random.Random(9)
    for variant in (make(rng) for make in (random_variant, random_specials) for _ in range(150)):
        game = game_of(variant, random_deal_line(variant, rng))
        if not variant.specials:  # Start from a half-played board.
            game = Game(game.board._replace(known=Observation.of(random_position(variant, rng))))
            game.allows_undo = True
        while moves := game.position.legal_moves():
            if game.moves and rng.random() < 0.2:
                game.undo()
            else:
                game.play(rng.choice(moves))
            if rng.random() < 0.3:  # The names must also be right after several moves at once.
                continue
            state, position = game.to_json(), game.position
            assert state["tableau"] == [name_at(position, s) for s in range(variant.layout.size)]
            gone = Observation.of(position, game.board.known.gone).gone
            assert state["gone"] == spell(gone).split()
            state["tableau"].clear()  # A strategy may change the state that it is given.
            state["gone"].append("AC")


def test_the_json_conversation(cli):
    script = "KH\n5s  hint\tcheck undo undo next nonsense restart quit d"
    opening, wrong, took, hint, check, undone, *refusals, restarted = cli(
        "play 42 --json", stdin=script
    ).lines()
    assert opening["tableau"][17:20] == ["??", "KH", "4S"]
    assert (opening["stock"], opening["waste"], opening["playable"]) == (23, "6D", ["5S"])
    assert wrong == opening | {"error": "wrong rank: KH does not go on 6D"}
    assert (took["tableau"][26], took["score"], took["chain"], took["moves"]) == (None, 1, 1, 1)
    assert hint == took | {"hint": "4S", "solvable": True}
    assert check == took | {"solvable": True}
    assert undone == restarted == opening
    assert [refusal["error"][:16] for refusal in refusals] == [
        "there is nothing",
        "there are no mor",
        "that is not a co",
    ]


def test_text_stops_at_an_illegal_command(cli):
    result = cli("play 42", stdin="5S KH d", status=2)
    assert "command 2 (KH): wrong rank" in result.err
    assert result.out.count("Cards left") == 2


def test_a_hint_says_how_many_undos_bring_a_win_back(cli):
    dead = cli("play 42 --json", stdin="d " * 15 + "hint").lines()[-1]
    assert (dead["hint"], dead["solvable"]) == (None, False)
    verdicts = cli("play 42 --json", stdin="d " * 15 + "undo check " * dead["undos"]).lines()
    *before, last = [state["solvable"] for state in verdicts if "solvable" in state]
    assert last and not any(before)
    assert "cannot be won, whatever you play" in cli("play 1 --game golf --raw", stdin="hint").out


def test_cards_seen_before_an_undo_stay_known(cli):
    assert "(5H)" in cli("play 42", stdin="d undo").out


def test_golf_has_no_undo_unless_asked(cli, refused):
    assert "--undo" in refused("play 1 --game golf", stdin="d undo")
    assert cli("play 1 --game golf --undo --json", stdin="d undo").lines()[-1]["stock"] == 16


def test_a_lost_game_keeps_its_score_and_the_process_lives(cli):
    out = cli("play 1 --game golf", stdin="8D 7S 6H 5D" + " d" * 16 + " QH JD check").out
    assert "CHAIN OF 4" in out
    assert "You lost board 1, with 29 cards left.\nScore 13." in out
    assert "can no longer be won. It could still be won" in out


def test_after(cli, refused):
    played = cli("play 42 --json", stdin="5S 4S d").lines()[-1]
    assert cli("play 42 --json --after", "5S 4S d").json() == played
    assert cli("show 42 --json --after", "5S 4S d").json()["waste"] == played["waste"]
    for command in ("play", "show", "solve"):
        assert "move 2 (KH)" in refused(f"{command} 42 --after", "5S KH")


def test_difficulty_picks_the_boards(cli):
    hard = cli("export 1-40 --difficulty hard --limit 3 --format jsonl").lines()
    states = cli("play 1-40 --difficulty hard --json", stdin="next next").lines()
    assert [state["number"] for state in states] == [board["number"] for board in hard]


def test_a_pipe_needs_boards(refused):
    assert "needs BOARDS" in refused("play")
    assert "standard input" in refused("play -")


def test_replies_are_flushed_one_by_one():
    with start("play 42 --json", stdin=subprocess.PIPE) as game:
        assert json.loads(game.stdout.readline())["stock"] == 23
        print("d", file=game.stdin, flush=True)
        assert json.loads(game.stdout.readline())["stock"] == 22
        game.stdin.close()
    assert game.returncode == 0


def test_letters_stand_for_commands(cli):
    words = cli("play 42-43", stdin="d hint check undo d restart next quit d").out
    assert cli("play 42-43", stdin="d h C u d r n Q d").out == words


def test_the_exit_status_tells_whether_the_last_game_was_won(cli):
    win = cli("solve 42 --moves").out
    assert cli("play 42 --exit-status", stdin=win).out == cli("play 42", stdin=win).out
    for unwon in ("", "d " * 23 + "AD KH QS", f"{win} undo", f"{win} next"):
        cli("play 42-43 --exit-status --json", stdin=unwon, status=1)
    cli("play 42 --exit-status", stdin="KH", status=2)


def test_the_exit_status_tells_whether_every_board_is_proved_solvable(cli):
    cli("solve 1-3 --game golf --exit-status")
    last = next(row for row in cli("solve 2-9 --game golf --raw --json").lines() if row["solvable"])
    words = f"solve 1 {last['number']} --game golf --raw --json"
    assert cli(words, "--exit-status", status=1).out == cli(words).out
    cli("solve 42 --exit-status --after", "d " * 15, status=1)
    undecided = cli("solve 1 --game black-hole --raw --effort 1 --json --exit-status", status=1)
    assert undecided.json()["solvable"] is None


def test_a_card_that_a_streak_adds_is_hidden_even_if_its_twin_was_just_drawn(cli):
    flags = saved(rows=["# # #"], stock=1, specials=[{"kind": "streak", "count": 2}])
    last = cli(f"play --json {flags}", "6C 7C KC 9D 5H 5H", stdin="d 6C 7C").lines()[-1]
    assert last["stock"] == 1 and "remembered" not in last


@pytest.mark.parametrize("name", ["crown.toml", "fans.json", "no-stock.toml", "scored.toml"])
def test_solved_lines_win_any_game(cli, name):
    answers = cli("solve 1-10 --json --game", GAMES / name).lines()
    script = " next ".join(answer["solution"] for answer in answers)
    states = cli("play 1-10 --json --game", GAMES / name, stdin=script).lines()
    won = [state["score"] for state in states if state["status"] == "won"]
    assert won == [answer["score"] for answer in answers]


def test_twins_an_empty_waste_and_the_cards_gone(cli):
    flags = saved(rows=["  #", "# # #"], stock=2, first_waste="none")
    script = "7H h 7H@3 d undo undo"
    opening, twins, hint, took, drew, undone, _ = cli(
        f"play --json {flags}", "8S 7H 9C 7H 8S 6D", stdin=script
    ).lines()
    assert (opening["waste"], opening["playable"]) == (None, ["7H@1", "9C", "7H@3"])
    assert "write 7H@1 or 7H@3" in twins["error"] and hint["hint"] in [*opening["playable"], "d"]
    assert (took["gone"], drew["gone"]) == ([], ["7H"])
    # The 8S under the 9C is a different copy from the one just drawn, so it stays hidden.
    assert (undone["remembered"], undone["tableau"][0]) == ({"4": "8S"}, "??")


def test_the_ending_follows_the_scoring(cli):
    flags = saved(rows=["# #"], stock=2, scoring={"peaks": [5], "clear": 30, "stock_left": 4})
    out = cli(f"play {flags}", "2C 3C AC 9D 9H", stdin="2C 3C").out
    assert "Score 46, with 5 for peaks, 30 for clearing the board and 8 for the stock saved." in out
    plain = cli(f"play {saved(rows=['# #'], stock=0, scoring={})}", "2C 3C AC", stdin="2C 3C").out
    assert "Score 3. Longest chain 2." in plain


def test_a_layout_too_wide_to_draw_lists_its_open_cards(cli):
    out = cli(f"play 1 --raw {saved(rows=['# ' * 30], stock=5)}").out
    assert "  Open  " in out and max(map(len, out.splitlines())) < 80
    assert len(re.findall(r"[\[*]\w\w[\]*]", out)) == 30 + 1


def test_after_takes_a_rank_alone(cli):
    assert cli("play 42 --after", "5 4").out == cli("play 42 --after", "5S 4S").out


def test_a_position_is_played_if_all_its_cards_are_known(cli, refused):
    Path("mid.txt").write_text(cli("show 42 --after", "5S 4S d").out)
    played = cli("play mid.txt --json --record", stdin=cli("solve mid.txt --moves").out)
    first, *_, last = played.lines()
    assert (first["stock"], sorted(first["gone"])) == (22, ["4S", "5S", "6D"])
    assert last["status"] == "won" and "Not recorded" in played.err
    Path("unseen.json").write_text(json.dumps(first))
    assert "advise" in refused("play unseen.json")


def test_an_undecided_number_is_refused_or_passed_over(cli, refused):
    flags = ("--game", GAMES / "field.toml", "--effort", 500)
    rows = cli("export 1-12 --format jsonl --columns number,solvable", *flags).lines()
    decided = [row["number"] for row in rows if row["solvable"]]
    undecided = next(
        row["number"] for row in rows if row["number"] > decided[0] and not row["solvable"]
    )
    for command in (f"show {undecided}", f"play {undecided}", f"play 1-12 --board {undecided}"):
        assert "--raw" in refused(command, *flags)
    assert cli(f"play {undecided} --raw --json", *flags).json()["number"] == undecided
    states = cli("play 1-12 --json", *flags, stdin="next " * (len(decided) - 1)).lines()
    assert [state["number"] for state in states] == decided


def test_the_daily_board(cli, refused):
    daily = cli("play --daily 2027-03-14 --game golf --json", stdin="check").lines()
    assert daily == cli("play 20270314 --game golf --json", stdin="check").lines()
    days = [date.today()]
    number = cli("play --daily --json").json()["number"]
    assert str(number) in [f"{day:%Y%m%d}" for day in (*days, date.today())]
    assert "a date such as" in refused("play --daily 14/3/2027")
    assert "cannot be used with --raw" in refused("play --daily --raw")
    assert "cannot be used with --numbering" in refused("play --daily --numbering pysolfc")
    cli("play --daily --numbering native")
    assert "cannot be used with BOARDS" in refused("play 5 --daily")


def test_a_board_is_opened_by_its_number(cli):
    states = cli("play 1 --json", stdin="go 900 next g x").lines()
    assert [state["number"] for state in states] == [1, 900, 901, 901] and "error" in states[-1]
    pack = DATA / "pack-2" / "levels.json"
    assert cli("play --json", pack, stdin="go ropes").lines()[-1]["number"] == 3
    cli("generate 5-7 -o c.parquet")
    states = cli("play c.parquet --json", stdin="go 7 next go 8").lines()
    assert [state["number"] for state in states] == [5, 7, 5, 5] and "not in" in states[-1]["error"]
