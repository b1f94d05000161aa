"""Single keys from a terminal, which is put back as it was however the game ends."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

CTRL_C, CTRL_D, CTRL_Z = "\x03", "\x04", "\x1a"
_ENTER_SCREEN, _LEAVE_SCREEN = "\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l"
# An arrow or function key sends several characters, which must not be taken for moves.
_KEY = re.compile(r"\x1b[\[O][0-?]*[ -/]*[@-~]?|\x1b.?|.", re.DOTALL)


def can_redraw() -> bool:
    return os.environ.get("TERM") != "dumb"


@contextmanager
def game_screen() -> Iterator[Iterator[str]]:
    """Switch to a screen of our own, and give the keys as they are pressed."""
    with _raw_keys() as keys:
        try:
            print(_ENTER_SCREEN * can_redraw(), end="", flush=True)
            yield keys
        finally:
            with suppress(OSError):  # the terminal may be gone
                print(_LEAVE_SCREEN * can_redraw(), end="", flush=True)


def windows_keys(console: Any) -> Iterator[str]:
    """From `msvcrt`, where an arrow key is two characters, of which the first is also an à."""
    while True:
        key = console.getwch()
        if key in "\x00\xe0":
            # A second character waits in the push-back buffer, which then takes no other.
            with suppress(OSError):
                console.ungetwch("\x00")
            key += console.getwch().strip("\x00")
        yield key


if sys.platform == "win32":

    @contextmanager
    def _raw_keys() -> Iterator[Iterator[str]]:
        import msvcrt

        yield windows_keys(msvcrt)

else:
    import termios

    @contextmanager
    def _raw_keys() -> Iterator[Iterator[str]]:
        # Not click.getchar: between its reads, Ctrl+Z would suspend us and typed keys be lost.
        terminal = sys.stdin.fileno()
        before, raw = termios.tcgetattr(terminal), termios.tcgetattr(terminal)
        raw[3] &= ~(termios.ICANON | termios.ECHO | termios.IEXTEN)
        raw[6][termios.VMIN], raw[6][termios.VTIME] = 1, 0
        raw[6][termios.VSUSP] = raw[6][termios.VQUIT] = os.fpathconf(terminal, "PC_VDISABLE")

        def keys() -> Iterator[str]:
            with suppress(OSError):
                while pressed := os.read(terminal, 4096):
                    yield from _KEY.findall(pressed.decode(errors="ignore"))

        try:
            termios.tcsetattr(terminal, termios.TCSANOW, raw)
            yield keys()
        finally:
            with suppress(termios.error):
                termios.tcsetattr(terminal, termios.TCSANOW, before)
