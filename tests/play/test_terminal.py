"""Tests that run the real program on a pseudo-terminal of 80 x 24."""

import os
import re
import shlex
import signal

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
    def __init__(self, words, **settings):
        env = os.environ | {"TERM": "xterm", "LC_ALL": "C.UTF-8", "NO_COLOR": ""} | settings
        self.child = pexpect.spawn(PROGRAM[0], [*PROGRAM[1:], *words], env=env, dimensions=(24, 80))
        self.screen, self.received = pyte.Screen(80, 24), b""
        self.stream = pyte.ByteStream(self.screen)
        self.press("", "q quit")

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

    def painted(self, colour):
        """Return the text above the legend that has this background colour."""
        rows = (self.screen.buffer[y] for y in range(1, 13))
        return "".join(row[x].data for row in rows for x in range(80) if row[x].bg == colour)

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
    terminal.press("r" + keys[:5] + "c", "can still be cleared")
    assert terminal.received.isascii() and not re.search(rb"\x1b\[[\d;]*m", terminal.received)
    terminal.child.send("q")
    resumed = Terminal(shlex.split(terminal.end()[0].splitlines()[-1])[1:])
    resumed.press(keys[5:], "You won board 1")
    assert resumed.screen.display[0].startswith("Golf board 1")
    resumed.child.send("q")
    resumed.end()
    assert cli("records").out.count("board 1, with hints, after a restart") == 3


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
    terminal.press(keys[:9] + "c", "can still be cleared")
    terminal.child.send("q")
    resumed = Terminal(shlex.split(terminal.end()[0].splitlines()[-1])[1:])
    resumed.press(keys[9:].upper(), "You won board 1")
    resumed.child.send("q")
    resumed.end()


def test_a_message_wraps_at_words():
    child = pexpect.spawn(PROGRAM[0], [*PROGRAM[1:], "solve", "nowhere"], dimensions=(24, 40))
    lines = child.read().decode().splitlines()
    assert max(map(len, lines)) < 40 and "give a number such as 42, a range" in " ".join(lines)
