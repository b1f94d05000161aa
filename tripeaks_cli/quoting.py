"""Text from a file, made safe to show."""

import shlex
import sys
import unicodedata
from collections.abc import Iterable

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


def command_line(words: Iterable[str]) -> str:
    """Quoted for this system's shell."""
    if sys.platform == "win32":
        from subprocess import list2cmdline

        return list2cmdline(words)
    return shlex.join(words)
