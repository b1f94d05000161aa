"""How messages put things: counts, chances, times, and text from a file made safe to show."""

import json
import os
import shlex
import sys
import textwrap
import unicodedata
from collections.abc import Iterable
from typing import TextIO

_LONGEST_VALUE = 60  # characters
_IN_WORDS = "\N{SOFT HYPHEN}\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"


def is_printable(text: str) -> bool:
    """As `str.isprintable`, but with the no-break spaces and joiners that ordinary names hold."""
    return text.isprintable() or all(
        c.isprintable() or c in _IN_WORDS or unicodedata.category(c) == "Zs" for c in text
    )


def printable(value: object, limit: int = 500) -> str:
    """`value` as one line, cut at `limit`, with control characters spelt out as in `\\x1b`."""
    text = str(value)
    if len(text) > limit:
        text = f"{text[:limit]}..."
    return "".join(c if is_printable(c) else c.encode("unicode_escape").decode() for c in text)


def quoted(value: object) -> str:
    """A value of any type, as a message shows it: text in quotes, and the rest as JSON has it."""
    if isinstance(value, str):
        return f"'{printable(value, _LONGEST_VALUE)}'"
    try:
        return printable(json.dumps(value, ensure_ascii=False), _LONGEST_VALUE)
    except (TypeError, ValueError, RecursionError):
        return f"this {type(value).__name__}"


def as_word(value: object) -> str:
    """As `quoted`, for a name or a setting, whose text needs no quotes."""
    return printable(value, _LONGEST_VALUE) if isinstance(value, str) else quoted(value)


def wrapped(text: str, width: int) -> list[str]:
    """At spaces only, so that a path or a flag stays whole. Line breaks are kept."""
    wrap = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False).wrap
    return [piece for line in text.splitlines() for piece in wrap(line) or [""]]


def fitted(text: str, stream: TextIO) -> str:
    """Wrapped for a terminal, which would break words. A program gets whole lines."""
    if not stream.isatty():
        return text
    width = os.get_terminal_size(stream.fileno()).columns or 80
    return "\n".join(wrapped(text, width - 1)) + " " * text.endswith(" ")


def command_line(words: Iterable[str]) -> str:
    """Quoted for this system's shell."""
    if sys.platform == "win32":
        from subprocess import list2cmdline

        return list2cmdline(words)
    return shlex.join(words)


def board_name(number: int | None, level: str | None) -> str:
    """Such as `board 3`, or for one of a pack `level 4 (board 3)`."""
    if level is None:
        return f"board {number}"
    return f"level {as_word(level)}" + f" (board {number})" * (level != str(number))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(chance: float) -> str:
    """Rounding never makes a certainty."""
    if 0 < chance < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < chance < 1 else f"{chance:.1%}"


def duration(seconds: float) -> str:
    for noun, length in (("year", 31_557_600), ("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), noun)
    return counted(round(seconds), "second")


def listed(items: list[str], most: int = 8) -> str:
    items = items if len(items) <= most else [*items[: most - 1], "more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
