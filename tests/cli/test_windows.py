"""What differs on Windows, with stand-ins for its console and its shell."""

import sys
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import pytest

from tripeaks_cli.bots.program import _words_of
from tripeaks_cli.play.terminal import windows_keys


@pytest.fixture
def on_windows(cli, monkeypatch):
    """Gives a list that grows whenever colour is turned on."""
    # Libraries choose by the platform as they load, so they are loaded first.
    cli("export 1 -o b1.txt"), cli("export 2 -o b2.txt"), cli("show b1.txt")
    calls = []
    colorama = SimpleNamespace(just_fix_windows_console=lambda: calls.append(True))
    monkeypatch.setitem(sys.modules, "colorama", colorama)
    monkeypatch.setattr(sys, "platform", "win32")
    return calls


def test_patterns_are_expanded(cli, on_windows):
    assert cli("show b*.txt --json").out == cli("show b1.txt b2.txt --json").out
    assert cli("export 1-3 --exclude b?.txt --format jsonl").json()["number"] == 3
    assert "no such file" in cli("show c*.txt", status=2).err


def test_colour_is_turned_on_for_any_command(cli, on_windows):
    cli("show b1.txt")
    assert on_windows


def test_a_hint_is_quoted_for_the_shell(cli, on_windows):
    Path("my game.toml").write_text('rows = ["#"]')
    assert '--game "my game.toml"' in cli("export 1 --game", "my game.toml").err


class Console:
    """As the C runtime has it: an extended key leaves its second character pushed back."""

    def __init__(self, *presses):
        self.presses, self.pushed_back = iter(presses), ""

    def getwch(self):
        pressed = self.pushed_back or next(self.presses)
        self.pushed_back = pressed[1:]
        return pressed[0]

    def ungetwch(self, character):
        if self.pushed_back:
            raise OSError
        self.pushed_back = character


def test_an_accented_letter_is_no_arrow_key():
    presses = ["à", "d", "\xe0H", "1", "\x00;", "à", "H"]
    assert list(islice(windows_keys(Console(*presses)), len(presses))) == presses


def test_a_bots_command_is_split_and_found_on_the_path(on_windows, monkeypatch):
    monkeypatch.setattr("shutil.which", {"python": r"C:\venv\python.exe"}.get)
    words = _words_of(r"""python "my bots\bot.py" C:\O'Neil\#1.json""")
    assert words == [r"C:\venv\python.exe", r"my bots\bot.py", r"C:\O'Neil\#1.json"]
