"""Tests that run the real program on a pseudo-terminal, and read its screen through an emulator."""

import os
import re
import shlex
import signal
from datetime import date, timedelta
from itertools import count, takewhile

import pexpect
import pyte
import pytest
from support import DATA, GOLF, PROGRAM, TRIPEAKS, deck_of, posix_only, wait_until

import tripeaks_cli
from tripeaks_cli.game.cards import DRAW
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.notation import read_moves
from tripeaks_cli.game.position import Position
from tripeaks_cli.render.text import keys_of

pytestmark = posix_only
GOLD, BLUE = "ffd700", "005fd7"


class Terminal:
    def __init__(self, words, columns=80, lines=24, ready="q quit", **settings):
        env = os.environ | {"TERM": "xterm", "LC_ALL": "C.UTF-8", "NO_COLOR": ""} | settings
        program, *arguments = PROGRAM + words
        self.child = pexpect.spawn(program, arguments, env=env, dimensions=(lines, columns))
        self.screen, self.received = pyte.Screen(columns, lines), b""
        self.stream = pyte.ByteStream(self.screen)
        self.press("", ready)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def press(self, keys, until):
        self.child.send(keys)

        def shown():
            try:
                data = self.child.read_nonblocking(65536, 0.05)
            except pexpect.TIMEOUT:
                return until in self.text
            self.received += data
            self.stream.feed(data)
            return False

        wait_until(shown, 60)

    def resize(self, columns, lines, until):
        self.screen.resize(lines, columns)
        self.screen.reset()
        self.child.setwinsize(lines, columns)
        self.press("", until)

    def painted(self, colour):
        """Return the text above the legend that has this background colour."""
        lines = takewhile(lambda y: "q quit" not in self.screen.display[y], count())
        cells = (self.screen.buffer[y][x] for y in lines for x in range(self.screen.columns))
        return "".join(cell.data for cell in cells if cell.bg == colour)

    def end(self):
        """Wait for the exit. Return what was printed after the game's screen, and the status."""
        self.child.expect(pexpect.EOF)
        assert self.child.getecho()
        self.child.close()
        _, restored, after = self.child.before.decode().partition("\x1b[?25h\x1b[?1049l")
        assert restored
        return after, self.child.exitstatus


def winning_keys(variant, number, game=None):
    answer = tripeaks_cli.solve(number, game=game or variant.name)
    opening = Position.opening(variant, variant.deal(deck_of(answer["deal"])))
    moves, _ = read_moves(opening, answer["solution"])
    keys = [" " if move == DRAW else keys_of(variant.layout)[move] for move in moves]
    return "".join(keys), answer["score"]


def test_a_hint_an_undo_a_win_and_quitting(cli):
    keys, score = winning_keys(TRIPEAKS, 42)
    terminal = Terminal(["play", "42"])
    assert terminal.text.count("[##]") == 18 + 1
    assert terminal.painted(GOLD) == "*5♠*"
    terminal.press("1", "Wrong rank: K♥ does not go on 6♦")
    terminal.press("\x1b[Ah", "Hint: take 5♠")
    assert terminal.painted(BLUE) == ">5♠<"
    terminal.press("9d", "Stock [##] 22")
    terminal.press("\x1a", "(5♥)")
    terminal.press("u", "Cards left 28   Chain 0   Score 0")
    terminal.press(keys, "You won board 42! Moves 45, par 45.")
    assert f"Score {score}, with 50" in terminal.text and "New record" in terminal.text
    terminal.press("nd", "board 43")
    terminal.press("g5\x1b", "q quit")
    terminal.press("g10q\x7f7", "Go to board: 107_")
    terminal.press("\rn", "board 108")
    terminal.press("g0\r", "There is no board 0")
    terminal.press("g43\rd", "board 43")
    terminal.press("r", "Press b to go back")
    terminal.press("b", "Stock [##] 22")
    terminal.child.send("q")
    after, status = terminal.end()
    assert (after.splitlines()[-1], status) == ("tripeaks play 43 --record --after d", 0)
    assert cli("records --json").json()["best_score"]["value"] == score


def test_golf_in_plain_ascii_and_resumed(cli):
    keys, _ = winning_keys(GOLF, 1)
    terminal = Terminal(["play", "1", "--game", "golf"], NO_COLOR="1", LC_ALL="C")
    assert "*8D*" in terminal.text
    terminal.press("u", "Golf has no undo")
    terminal.press("4235", "CHAIN OF 4")
    terminal.press("r" + keys[:5] + "c", "can still be won")
    assert terminal.received.isascii() and not re.search(rb"\x1b\[[\d;]*m", terminal.received)
    terminal.child.send("q")
    resumed = Terminal(shlex.split(terminal.end()[0].splitlines()[-1])[1:])
    resumed.press(keys[5:], "You won board 1")
    assert "Golf board 1   Cards left 0" in resumed.text
    resumed.child.send("q")
    resumed.end()
    assert cli("records").out.count("board 1, with hints, after a restart") == 3


@pytest.mark.parametrize(
    ("columns", "lines", "card"), [(80, 24, "[K♥]"), (160, 48, "│   K♥   │"), (50, 16, "[K♥]")]
)
def test_a_new_player_learns_and_wins_in_any_window(columns, lines, card):
    keys, _ = winning_keys(TRIPEAKS, 42)
    terminal = Terminal(["play", "42", "--exit-status"], columns, lines)
    assert "TriPeaks board 42" in terminal.text and "*5♠*" in terminal.painted(GOLD)
    [open_row] = [line for line in terminal.screen.display if card in line]
    assert "9♣" in open_row and abs(len(open_row.lstrip()) - len(open_row.rstrip())) <= 2
    terminal.press("?", "Clear all the cards to win")
    if lines < 24:
        terminal.press(" ", "Draw a card")
    while "return to the game" not in terminal.text:
        terminal.press(" ", "return to the game")
    terminal.press("q", "Cards left 28")
    terminal.press("1", "Wrong rank")
    assert "one rank above or below" in terminal.text
    terminal.press(keys[0] + "ur", "Cards left 28")
    assert "one rank above or below" not in terminal.text
    terminal.press(keys, "You won board 42!")
    terminal.press("1", "The game is over")
    terminal.child.send("q")
    assert terminal.end()[1] == 0


def test_a_window_that_is_too_small_says_so_until_it_is_enlarged():
    words = ["play", "1", "--game", "quarry", "--exit-status"]
    terminal = Terminal(words, 50, 16, ready="too small")
    assert "[##" not in terminal.text
    terminal.press("d", "too small")
    terminal.resize(80, 24, "Stock [##] 22")
    assert "[##$]" in terminal.text
    terminal.resize(160, 48, "Stock 22")
    terminal.press("?", "return to the game")
    terminal.resize(30, 6, "too small")
    terminal.child.send("q")
    assert terminal.end()[1] == 1


def test_each_board_after_the_daily_one_says_what_it_is():
    tomorrow = date.today() + timedelta(1)
    terminal = Terminal(["play", "--daily", "2020-03-30"])
    assert "This is the daily board for 2020-03-30." in terminal.text
    terminal.press("n", "This is the daily board for 2020-03-31.")
    terminal.press("n", "This is not a daily board.")
    terminal.press(f"g{tomorrow:%Y%m%d}\r", f"This is the daily board for tomorrow, {tomorrow}.")
    terminal.child.send("q")
    terminal.end()


def test_a_calendars_boards_say_their_dates(cli):
    cli("export 41-43 --daily 2020-03-30 -o daily.csv")
    terminal = Terminal(["play", "daily.csv", "--daily", "2020-03-31"])
    assert "board 42" in terminal.text and "daily board for 2020-03-31." in terminal.text
    terminal.press("n", "This is the daily board for 2020-04-01.")
    terminal.child.send("q")
    terminal.end()


def test_a_board_pasted_at_a_terminal_ends_with_one_ctrl_d():
    child = pexpect.spawn(PROGRAM[0], [*PROGRAM[1:], "solve", "-"])
    child.expect("Type or paste")
    child.sendline(tripeaks_cli.solve(42)["deal"])
    child.sendeof()
    assert child.expect(["Solvable, in 17 draws", pexpect.EOF]) == 0
    child.close()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_terminal_is_restored_after_a_signal(number):
    terminal = Terminal(["play"])
    assert "picked at random" in terminal.text
    terminal.child.kill(number)
    assert terminal.end()[1] == 128 + number


def test_a_game_from_a_file_is_played_by_letters_and_resumed():
    path = str(DATA / "games" / "fence.toml")
    keys, _ = winning_keys(choose_variant(path), 1, path)
    assert any(key.isalpha() for key in keys)
    terminal = Terminal(["play", "1", "--game", path])
    terminal.press(keys[:9] + "c", "can still be won")
    terminal.child.send("q")
    resumed = Terminal(shlex.split(terminal.end()[0].splitlines()[-1])[1:])
    resumed.press(keys[9:].upper(), "You won board 1")
    resumed.child.send("q")
    resumed.end()


def test_a_message_wraps_at_words():
    child = pexpect.spawn(PROGRAM[0], [*PROGRAM[1:], "solve", "nowhere"], dimensions=(24, 40))
    lines = child.read().decode().splitlines()
    assert max(map(len, lines)) < 40 and "give a number such as 42, a range" in " ".join(lines)
