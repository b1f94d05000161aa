"""Format values for messages: counts, chances, times, and untrusted text made safe to show."""

import json
import os
import shlex
import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TextIO

_LONGEST_VALUE = 60  # characters
_INVISIBLE_IN_WORDS = "\N{SOFT HYPHEN}\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"


def is_printable(text: str) -> bool:
    """Return whether text is safe to show.

    Unlike `str.isprintable`, this accepts the no-break spaces and joiners that ordinary names
    contain.
    """
    return text.isprintable() or all(
        c.isprintable() or c in _INVISIBLE_IN_WORDS or unicodedata.category(c) == "Zs" for c in text
    )


def printable(value: object, limit: int = 500) -> str:
    """Return a value as one line, cut off after `limit` characters.

    Control characters are written as escapes, such as `\\x1b`.
    """
    text = str(value)
    if len(text) > limit:
        text = f"{text[:limit]}..."
    return "".join(c if is_printable(c) else c.encode("unicode_escape").decode() for c in text)


def quoted(value: object) -> str:
    """Return a value of any type for a message. Text is quoted, and other values look like JSON."""
    if isinstance(value, str):
        return f"'{printable(value, _LONGEST_VALUE)}'"
    try:
        return printable(json.dumps(value, ensure_ascii=False), _LONGEST_VALUE)
    except (TypeError, ValueError, RecursionError):
        return f"this {type(value).__name__}"


def as_word(value: object) -> str:
    """Return a value as `quoted` does, but without quotes. Use this for names and settings."""
    return printable(value, _LONGEST_VALUE) if isinstance(value, str) else quoted(value)


def wrapped(text: str, width: int) -> list[str]:
    """Wrap text at spaces only, so that paths and flags stay whole. Line breaks are kept."""
    wrap = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False).wrap
    return [piece for line in text.splitlines() for piece in wrap(line) or [""]]


def fitted(text: str, stream: TextIO) -> str:
    """Wrap text if the stream is a terminal, because a terminal breaks long lines inside words.

    Text for a pipe or a file is returned unchanged.
    """
    if not stream.isatty():
        return text
    width = os.get_terminal_size(stream.fileno()).columns or 80
    result = "\n".join(wrapped(text, width - 1))
    # Wrapping drops a trailing space, which a prompt needs.
    return f"{result} " if text.endswith(" ") else result


def command_line(words: Iterable[str]) -> str:
    """Join words into a command, quoted for this system's shell."""
    if sys.platform == "win32":
        from subprocess import list2cmdline

        return list2cmdline(words)
    return shlex.join(words)


def board_name(number: int | None, level: str | None) -> str:
    """Return a name such as `board 3`, or `level 4 (board 3)` for a board from a level pack."""
    if level is None:
        return f"board {number}"
    if level == str(number):
        return f"level {as_word(level)}"
    return f"level {as_word(level)} (board {number})"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


def percent(chance: float) -> str:
    """Format a probability as a percentage. Only exactly 0 and 1 are shown as 0% and 100%."""
    if 0 < chance < 0.001:
        return "<0.1%"
    if 0.999 < chance < 1:
        return ">99.9%"
    return f"{chance:.1%}"


def duration(seconds: float) -> str:
    for noun, length in (("year", 31_557_600), ("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), noun)
    return counted(round(seconds), "second")


def listed(items: list[str], most: int = 8) -> str:
    """Join items as in "a, b and c". If there are more than `most`, end with "and more"."""
    if len(items) > most:
        items = [*items[: most - 1], "more"]
    if not items:
        return ""
    *others, last = items
    return " and ".join(filter(None, [", ".join(others), last]))


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Return rows of cells as lines of text, with each column lined up on the left."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
