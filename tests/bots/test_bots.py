"""`simulate --bot`, with real programs as the bots."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import PROGRAM, ROOT, needs_jq, posix_only, wait_until

import tripeaks_cli
from tripeaks_cli.game.gamefile import BUILT_IN
from tripeaks_cli.wording import command_line

FIRST_CARD = "print((state['playable'] or ['d'])[0], flush=True)"


def first_card(state):
    return (state["playable"] or ["d"])[0]


def bot(each_state=FIRST_CARD, *, before="", after="", name="bot.py"):
    """Write a bot that runs `each_state` for every line, and return its command."""
    loop = f"for line in sys.stdin:\n    state = json.loads(line)\n    {each_state}"
    Path(name).write_text("\n".join(["import json, os, sys, time", before, loop, after]))
    return command_line([sys.executable, name])


def recording_bot():
    return bot(f"log.write(line); {FIRST_CARD}", before="log = open('states.jsonl', 'w')")


def recorded_states():
    return [json.loads(line) for line in Path("states.jsonl").read_text().splitlines()]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("tripeaks_cli.bots.program._PATIENCE_SECONDS", 0.3)


@pytest.mark.parametrize("game", BUILT_IN)
def test_a_bot_and_a_function_with_one_rule_play_the_same_games(cli, game):
    cli("simulate 1-12 --raw --plays 2 -o bot.csv --game", game, "--bot", recording_bot())
    states = []

    def function(state):
        states.append(state)
        return first_card(state)

    tripeaks_cli.simulate("1-12", function, raw=True, plays=2, game=game, output="function.csv")
    assert states == [state for state in recorded_states() if state["status"] == "playing"]
    assert len(recorded_states()) == len(states) + 24
    rows = [pd.read_csv(name).drop(columns="strategy") for name in ("bot.csv", "function.csv")]
    pd.testing.assert_frame_equal(*rows)


def test_a_bot_reads_the_lines_of_piped_play(cli):
    cli("simulate 41-42 --bot", recording_bot())
    words = [first_card(s) if s["status"] == "playing" else "next" for s in recorded_states()]
    piped = cli("play 41-42 --json", stdin=" ".join(words[:-1]))
    assert piped.out == Path("states.jsonl").read_text()


def test_a_bot_cannot_see_hidden_cards(cli):
    def opening(cards):
        cli("simulate", " ".join(cards), "--bot", recording_bot())
        return recorded_states()[0]

    cards = tripeaks_cli.solve(42)["deal"].split()
    assert opening(cards) == opening(cards[17::-1] + cards[18:29] + cards[:28:-1])


def test_bots_are_compared_with_each_other_and_with_strategies(cli):
    first = bot()
    drawing = bot(f"print('d', flush=True) if state['stock'] else {FIRST_CARD}", name="draw.py")
    words = ("simulate 1-20 --jobs 2 --bot", first, "--strategy", "greedy", "--bot", drawing)
    greedy, one, two = cli(*words, "--json").lines()
    assert [row["strategy"] for row in (greedy, one, two)] == ["greedy", "bot", "bot-2"]
    assert (greedy.get("command"), one["command"], two["command"]) == (None, first, drawing)
    assert one["versus"]["bot-2"]["difference"] == one["win_rate"] > 0
    assert cli(*words).out.endswith(f"The player bot-2 is: {drawing}\n")


@needs_jq
@posix_only
def test_a_bot_in_jq(cli):
    result = cli("simulate 1-30 --json --bot", r'''jq --unbuffered -r ".playable[0] // \"d\""''')
    assert result.json()["mean_score"] == tripeaks_cli.simulate("1-30", first_card).mean_score[0]


def test_the_example_bot_has_the_win_rate_that_the_guide_shows(cli):
    command = command_line([sys.executable, str(ROOT / "docs" / "bot.py")])
    table = cli("simulate 1-1000 --strategy greedy --strategy uncover --bot", command).out
    rows = "\n".join(table.splitlines()[2:6])
    assert rows in (ROOT / "docs" / "guides" / "scripting.md").read_text("utf-8")


def test_an_answer_may_be_spelled_as_on_windows(cli):
    answer = "f' {(state[\"playable\"] or \"d\")[0].lower()} \\r\\n'.encode('utf-8-sig')"
    spelled = cli("simulate 1-3 --json --bot", bot(f"os.write(1, {answer})")).json()
    assert spelled["mean_score"] == tripeaks_cli.simulate("1-3", first_card).mean_score[0]


@pytest.mark.parametrize(
    ("each_state", "message"),
    [
        ("print('d', flush=True)", "board 42, move 24 ('d'): the stock is empty"),
        ("print('@0', flush=True)", "board 42, move 1 ('@0'): that card is not open"),
        ("print('hint', flush=True)", "move 1 ('hint'): that is not a move"),
        ("print(flush=True)", "move 1 (''): that is not a move"),
        (r"os.write(1, b'\x1b\xff\n')", "move 1 ('\\x1b\ufffd'): that is not a move"),
        ("while True: os.write(1, b'd' * 99)", "board 42, move 1: the answer is longer than 1,000"),
        (
            f"state['moves'] < 2 or sys.exit(3); {FIRST_CARD}",
            "move 3: the bot exited with status 3",
        ),
        (
            f"state['status'] == 'playing' or sys.exit(); {FIRST_CARD}",
            "board 42, after the game ended at move",
        ),
        pytest.param("os.kill(os.getpid(), 9)", "was killed by signal 9", marks=posix_only),
    ],
)
def test_a_faulty_bot_ends_the_run_and_nothing_is_written(refused, each_state, message):
    [line] = refused("simulate 42-43 -o rows.csv --bot", bot(each_state)).splitlines()
    assert line.startswith("Error: bot '") and message in line
    assert os.listdir() == ["bot.py"]


def test_a_bot_that_closes_its_output_is_not_waited_for(refused, impatient):
    assert "closed its output" in refused("simulate 1 --bot", bot("os.close(1)"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (" ", "--bot needs a command"),
        ("./no-such-bot --fast", "cannot start the bot './no-such-bot --fast'"),
        pytest.param("jq '.playable", "No closing quotation", marks=posix_only),
    ],
)
def test_a_command_that_cannot_run(refused, command, message):
    assert message in refused("simulate 1 --bot", command)


def test_a_bot_is_refused_on_a_cluster_before_anything_starts(refused, monkeypatch):
    monkeypatch.delattr("tripeaks_cli.jobs.runner.Workers.start")
    assert "cannot be used with --scheduler" in refused("simulate 1 --scheduler x --bot", bot())


def test_a_slow_bot_gets_one_note_and_plays_on(cli, impatient):
    slow = bot(f"state['moves'] < 2 and time.sleep(0.8); {FIRST_CARD}")
    result = cli("simulate 1 --json --bot", slow)
    assert result.err.count("must flush its output") == 1 and result.json()["games"] == 1


def test_a_bot_that_does_not_exit_is_stopped(cli, impatient):
    assert "was stopped" in cli("simulate 1 --bot", bot(after="time.sleep(600)")).err


def test_standard_error_reaches_the_user_and_a_bot_may_finish_its_work():
    command = bot(after="time.sleep(0.3); print('My summary.', file=sys.stderr)")
    done = subprocess.run([*PROGRAM, "simulate", "1-2", "--bot", command], capture_output=True)
    assert (done.returncode, done.stderr.strip()) == (0, b"My summary.")


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_process_behind(number):
    stubborn = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"
    child = bot("open('asked', 'w'); time.sleep(60)", before=stubborn)
    command = shlex.join(["sh", "-c", f"{child}; true"])
    words = [*PROGRAM, "simulate", "1-9", "--bot", command]
    with subprocess.Popen(words, stderr=subprocess.PIPE) as process:
        wait_until(Path("asked").exists)
        process.send_signal(number)
        # The shell and its child share this standard error, so it ends only once both are gone.
        _, errors = process.communicate(timeout=20)
    assert process.returncode == 128 + number and b"Traceback" not in errors


@posix_only
def test_the_home_folder_is_expanded(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    bot(name=str(tmp_path / "bot.py"))
    assert cli("simulate 1-2 --json --bot", f"{sys.executable} ~/bot.py").json()["games"] == 2


@pytest.mark.parametrize("answer", ["25", "p25", "-1"])
def test_a_bot_that_answers_with_a_spot_is_told_how_to_write_one(refused, answer):
    message = refused("simulate 1 --bot", bot(f"print('{answer}', flush=True)"))
    assert "a spot as @12, and a draw as d" in message
