"""The command that `play` prints on quitting names the deal that was being played."""

import shlex
import sys
from pathlib import Path

import pytest
from support import posix_only

import tripeaks_cli
from tripeaks_cli.cli.program import run
from tripeaks_cli.game.cards import spell
from tripeaks_cli.play import terminal

pytestmark = posix_only


@pytest.fixture
def quit_at_once(capsys, monkeypatch):
    """Start a game as if at a terminal, and give its deal and the words that resume it."""
    seen = []

    def play(session, resume, greeting):
        seen.append((spell(session.game.position.deck), shlex.split(resume(session.game))[2:]))

    monkeypatch.setattr(terminal, "play_at_terminal", play)

    def start(*words):
        with monkeypatch.context() as patch:
            for stream in (sys.stdin, sys.stdout):
                patch.setattr(stream, "isatty", lambda: True)
            assert run(["play", *words]) == 0
        return seen.pop()

    return start


@pytest.mark.parametrize(
    ("rows", "begins"),
    [
        ([(1, "dealt")], "1 --game"),
        ([(1, "raw")], "1 --raw --game"),
        ([(1, "other")], "c.csv --game"),
        ([(2, "dealt"), (1, "other")], "c.csv --board 1 --game"),
    ],
)
def test_a_board_from_a_csv_file(quit_at_once, rows, begins):
    deals = {
        "dealt": tripeaks_cli.solve(1, game="golf")["deal"],
        "raw": tripeaks_cli.solve(1, game="golf", raw=True)["deal"],
        "other": tripeaks_cli.solve(9, game="golf")["deal"],
    }
    lines = [f"{number},0,native,golf,{deals[kind]}\n" for number, kind in rows]
    Path("c.csv").write_text("".join(["number,redeals,numbering,game,deal\n", *lines]))
    deal, words = quit_at_once("c.csv", "--board", "1")
    assert deal == deals[rows[-1][1]] and " ".join(words).startswith(begins)
    assert quit_at_once(*words)[0] == deal


@pytest.mark.parametrize(
    ("given", "resumed"), [("7 --raw", "7 --raw"), ("#ms24", "24 --numbering pysolfc")]
)
def test_a_numbered_board(quit_at_once, given, resumed):
    assert quit_at_once(*given.split())[1] == resumed.split()
