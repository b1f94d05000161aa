"""Which game a text is read as: from the flags, its comments and headings, and its first board."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.cards import DECK_SIZE, WILD
from tripeaks_cli.game.choice import GAME_KEYS, choose_variant
from tripeaks_cli.game.gamefile import BUILT_IN
from tripeaks_cli.game.scoring import DEFAULT_SCORING
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.store.batch import Origin
from tripeaks_cli.store.cells import parse_value, with_usual_name
from tripeaks_cli.store.columns import json_word
from tripeaks_cli.typed.lex import COMMENT
from tripeaks_cli.wording import as_word

Stated = Mapping[str, Any]  # the constant columns that a text shows

# Where no game is named, a board's shape may show one of these. The first is the default.
_TOLD_BY_SHAPE = ("tripeaks", "golf", "black-hole", "all-in-a-row")


class WrongGameError(Exception):
    """No other reading of the cards would help, so this passes those who catch TripeaksError."""


@lru_cache(maxsize=64)
def usual(name: str, stock: int | None = None) -> Variant:
    """A built-in game. A stock that it cannot have is no error until a board proves to be of it."""
    with suppress(TripeaksError):
        return choose_variant(name, stock=stock)
    return choose_variant(name)


def _has_a_stock(variant: Variant) -> bool:
    return variant.deck.left_for_stock(variant.layout) > 0


@dataclass(frozen=True)
class Expected:
    """What is known of a board before its shape is seen."""

    variant: Variant  # unless the shape shows another
    named: bool  # by a flag, a comment or the boards above
    rivals: tuple[Variant, ...]  # the other games whose shapes are looked for
    options: BoardOptions

    @cached_property
    def whole_deck(self) -> bool:
        """Whether the game's usual deal is the 52 cards once each, and ends in a stock."""
        variant = usual(self.variant.name) if self.variant.built_in else self.variant
        is_one_deck = variant.cards == Counter(range(DECK_SIZE)) and not variant.specials
        return is_one_deck and variant.line_length == DECK_SIZE and variant.stock_size > 0

    @property
    def variants(self) -> list[Variant]:
        """The games that a tableau may be of in any form, and not only as a whole shape."""
        return [self.variant, *filter(_has_a_stock, self.rivals)]

    @property
    def whole_stocks(self) -> tuple[int, ...]:
        """What a whole deck leaves for the stock of each game, alone or with the waste card."""
        sizes = [variant.deck.left_for_stock(variant.layout) for variant in self.variants]
        return (*sizes, *(size + 1 for size in sizes))

    @property
    def longest(self) -> int:
        """The most cards that one board may be typed with."""
        return DECK_SIZE if self.whole_deck else self.variant.line_length

    def could_be(self, variant: Variant) -> bool:
        return not self.named or variant is self.variant

    def is_deal_line(self, cards: bytes) -> bool:
        """Whether these cards, as they stand, are a whole deal."""
        if len(cards) == self._plain_length:
            return len(set(cards)) == len(cards) and WILD not in cards
        if len(cards) != self.variant.line_length or self._reorders:
            return False
        with suppress(TripeaksError):
            self.variant.check_line(cards)
            return True
        return False

    @cached_property
    def _reorders(self) -> bool:
        return self.options.stock_reversed or self.options.open_row_first

    @cached_property
    def _plain_length(self) -> int | None:
        """That of a deal line which needs only to repeat no card."""
        is_plain = self.whole_deck and not self.variant.deck.named_waste
        return self.variant.line_length if is_plain and not self._reorders else None


class Games:
    """The game of each board of one text. The first board settles it for the rest."""

    def __init__(self, options: BoardOptions, name: str, *, positions: bool) -> None:
        self.options, self.positions, self._name = options, positions, name
        self._known: dict[tuple[Any, ...], Expected] = {}
        self._settled: Expected | None = None
        self._constants: Stated = {}
        self._checked: Stated = {}

    def settle(self, variant: Variant, constants: Stated) -> None:
        self._settled, self._constants = self._expecting(variant, None, named=True), constants

    def expected(self, line: int, stated: Stated) -> Expected:
        if self._settled:
            if stated and stated is not self._checked:
                self._check_as_above(line, stated)
                self._checked = stated
            return self._settled
        key = tuple(stated.get(name) for name in GAME_KEYS)
        if key not in self._known:
            named = self.options.choice.names_a_game or bool({"game", "definition"} & set(stated))
            stock = stated.get("stock_size", self.options.stock)
            variant = self._chosen(stated) if named else usual(_TOLD_BY_SHAPE[0], stock)
            self._known = {key: self._expecting(variant, stock, named=named)}
        return self._known[key]

    def _chosen(self, stated: Stated) -> Variant:
        try:
            return self.options.choice.variant(stated, self._name)
        except TripeaksError as error:
            raise WrongGameError(error) from None

    def _expecting(self, variant: Variant, stock: int | None, *, named: bool) -> Expected:
        may_be_another = (
            variant.built_in and variant.name in _TOLD_BY_SHAPE and _has_a_stock(variant)
        )
        rivals = tuple(
            usual(name, stock) for name in _TOLD_BY_SHAPE if may_be_another and name != variant.name
        )
        return Expected(variant, named, rivals, self.options)

    def _check_as_above(self, line: int, stated: Stated) -> None:
        for name, value in stated.items():
            if value != self._constants[name]:
                here, above = as_word(value), as_word(self._constants[name])
                raise WrongGameError(
                    f"{self._name}: line {line}: {name} is {here} here, but the boards above were "
                    f"read with {name} {above}: keep to one in a file"
                )


# --- The game and rules, as a comment or the heading of `show` gives them


_NAMES = ("game", "wrap", "queens_on_kings", "stock_size", "scoring", "game_key")
_BARE_VALUE = r"[\w-]*"
_QUOTED_VALUE = r'"(?:[^"\\]|\\.)*+"'
_SPELLINGS = "|".join(_NAMES).replace("_", "[-_]")
_SETTING = re.compile(
    rf"\b(no[-_])?({_SPELLINGS})\s*=\s*({_QUOTED_VALUE}|{_BARE_VALUE})", re.I | re.A
)
# As `Variant.__str__` writes it.
_HEADING = re.compile(
    r"\s*(?:Board \d+|Level \d+|Level .{0,400}? \(board \d+\)): (?P<title>.{1,200}) \("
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
        stock_size = game.deck.left_for_stock(game.layout) - game.reserve_size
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
