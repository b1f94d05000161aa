"""Game files, in TOML or JSON. The built-in games are such files too."""

import json
import os
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from tripeaks_cli.decoding import decode
from tripeaks_cli.errors import TripeaksError, file_errors, located
from tripeaks_cli.files import PathLike
from tripeaks_cli.game.definition import Definition

DEFAULT_GAME = "tripeaks"
MAX_FILE_BYTES = 1_000_000
_MOST_DIGITS = 400  # any float has fewer, and Python refuses to print many more
_TOO_LARGE = 10**_MOST_DIGITS
_MOST_KEY_PARTS = 30  # tomllib's time and memory grow with their square
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(rf"(?:\.{_KEY_PART}){{{_MOST_KEY_PARTS}}}")
_FOLDER = Path(__file__).with_name("built_in")
# In the order of `tripeaks games`: the classics, then TriPeaks shapes from a first lesson on.
BUILT_IN = (
    *(DEFAULT_GAME, "golf", "black-hole", "all-in-a-row"),
    *("hill", "twins", "valley", "diamonds", "bridge", "volcano", "fortress"),
)


class GameFile(NamedTuple):
    definition: Definition  # with its name
    path: str | None = None  # None for a built-in game, or one that a catalogue brought


@cache
def built_in(name: str) -> GameFile:
    return GameFile(
        {"name": name} | parse_definition((_FOLDER / f"{name}.toml").read_text("utf-8"))
    )


def game_file(game: PathLike, encoding: str | None = None) -> GameFile:
    """A built-in game by its name, or the file at a path."""
    if isinstance(game, str) and game.lower() in BUILT_IN:
        return built_in(game.lower())
    path = os.fspath(game)
    if not os.path.exists(path):
        raise TripeaksError(
            f"unknown game {path!r}: there is no such file, and the built-in games are "
            f"{', '.join(BUILT_IN)}"
        )
    with file_errors("read", path), open(path, "rb") as stream:
        encoded = stream.read(MAX_FILE_BYTES + 1)
    with located(path):
        if len(encoded) > MAX_FILE_BYTES:
            raise TripeaksError("a game file may be 1 MB at most")
        keys = parse_definition(decode(encoded, path, encoding))
    return GameFile({"name": Path(path).stem} | keys, path)


def parse_definition(text: str) -> dict[str, Any]:
    """The keys and values of a game file. No TOML begins with a brace, so that tells JSON."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.lstrip().startswith("```"):
        raise TripeaksError("remove the lines of ``` around the game")
    content = (line for line in text.split("\n") if not line.lstrip().startswith(("#", "//")))
    is_json = "".join("".join(content).split()).startswith(("{", "[{", "[]", "/*"))
    if not is_json and _LONG_KEY.search(text):
        raise TripeaksError(f"a dotted key may have {_MOST_KEY_PARTS} parts at most")
    try:
        parsed = json.loads(text, object_pairs_hook=_once_each) if is_json else tomllib.loads(text)
    except ValueError as error:
        kind = "JSON, which has no comments or trailing commas" if is_json else "TOML"
        raise TripeaksError(f"this is not valid {kind}: {error}") from None
    except RecursionError:
        raise TripeaksError("this is nested too deeply to be a game") from None
    if any(type(value) is int and abs(value) >= _TOO_LARGE for value in _values_in(parsed)):
        raise TripeaksError(f"a number may have {_MOST_DIGITS:,} digits at most")
    if not isinstance(parsed, dict):
        raise TripeaksError('a game is one JSON object: put a list of spots under "spots"')
    return parsed


def _values_in(parsed: object) -> Iterator[object]:
    waiting = [parsed]
    while waiting:
        yield (value := waiting.pop())
        if isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value


def _once_each(members: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in members).items():
        if count > 1:
            raise ValueError(f"the key {json.dumps(key[:40])} is given twice")
    return dict(members)
