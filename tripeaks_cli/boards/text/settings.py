"""The game and rules, as a comment or the heading of `show` gives them."""

import json
import re
from typing import Any

from tripeaks_cli.boards.text.entry import parse_value, with_usual_name
from tripeaks_cli.boards.text.games import usual
from tripeaks_cli.boards.text.lines import COMMENT
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.files import BUILT_IN
from tripeaks_cli.game.scoring import DEFAULT_SCORING
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.rows.columns import json_word
from tripeaks_cli.rows.origin import Origin

_NAMES = ("game", "wrap", "queens_on_kings", "stock_size", "scoring", "game_key")
_BARE_VALUE = r"[\w-]*"
_QUOTED_VALUE = r'"(?:[^"\\]|\\.)*+"'
_SPELLINGS = "|".join(_NAMES).replace("_", "[-_]")
_SETTING = re.compile(
    rf"\b(no[-_])?({_SPELLINGS})\s*=\s*({_QUOTED_VALUE}|{_BARE_VALUE})", re.I | re.A
)
# As `Variant.__str__` writes it.
_HEADING = re.compile(
    r"\s*Board \d+: (?P<title>.{1,200}) \("
    r"(?:(?P<wrap>Ace and King connect)|no wrap, (?:Queens on Kings|(?P<kings>nothing on a King)))"
    r"(?:, stock of (?P<stock>\d{1,3}))?(?:, (?P<scoring>\w+) scoring)?\)",
    re.A,
)


def comment_of(origin: Origin) -> str:
    """The comment that `read_comment` reads back."""
    names = [name for name in origin.usual_constants(with_definition=False) if name in _NAMES]
    return "# " + " ".join(f"{name}={_quoted(origin.constants[name])}" for name in names)


def _quoted(value: object) -> str:
    word = json_word(value)
    return word if re.fullmatch(_BARE_VALUE, word, re.A) else json.dumps(word, ensure_ascii=False)


def read_comment(number: int, line: str) -> dict[str, Any]:
    """The settings in a comment such as `# game=golf wrap=false`."""
    if "=" not in line:
        return {}
    settings = {}
    with located(f"line {number}"):
        for negation, spelled, value in _SETTING.findall("".join(COMMENT.split(line, 1)[1:])):
            name = spelled.lower().replace("-", "_")
            if negation:
                raise TripeaksError(f"write {name}=true or {name}=false, not {negation}{spelled}")
            settings[name] = parse_value(name, _unquoted(name, value))
    return with_usual_name(settings)


def _unquoted(name: str, value: str) -> str:
    try:
        return str(json.loads(value)) if value.startswith('"') else value
    except ValueError:
        raise TripeaksError(f"{name} has a stray backslash or tab between its quotes") from None


def _heading_in(line: str) -> re.Match[str] | None:
    return _HEADING.match(line.replace("\N{NO-BREAK SPACE}", " "))


def is_heading(line: str) -> bool:
    return bool(_heading_in(line))


def read_heading(line: str, options: BoardOptions) -> dict[str, Any]:
    """The settings in `Board 7: Golf (no wrap, Queens on Kings)`. Flags override its rules."""
    heading = _heading_in(line)
    if not heading:
        return {}
    settings: dict[str, Any] = {}
    stock_size = heading["stock"] and int(heading["stock"])
    title = heading["title"]
    if options.game is None or title.split() != _title_of_file(options).split():
        settings["game"] = next((name for name in BUILT_IN if usual(name).title == title), title)
    if settings.get("game") in BUILT_IN and stock_size is None:
        game = usual(settings["game"])
        stock_size = game.pack.left_for_stock(game.layout)
    if options.wrap is None and options.queens_on_kings is None:
        settings |= {"wrap": bool(heading["wrap"]), "queens_on_kings": not heading["kings"]}
    if options.stock is None and stock_size is not None:
        settings["stock_size"] = stock_size
    if options.scoring is None:
        settings["scoring"] = heading["scoring"] or DEFAULT_SCORING
    return settings


def _title_of_file(options: BoardOptions) -> str:
    """A game file may share its name with a built-in game."""
    variant = options.choice.variant()
    return "" if variant.built_in else variant.title
