"""Decide which game a text is read as.

The decision rests on the command's flags, on the comments and headings in the text, and on the
shape of the text's first board.
"""

import json
import logging
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any

from tripeaks_cli.board_text.lex import COMMENT
from tripeaks_cli.board_text.shapes import piles_of
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.board_options import ORDERS, BoardOptions
from tripeaks_cli.game.cards import DECK_SIZE, WILD
from tripeaks_cli.game.choice import GAME_KEYS, choose_variant
from tripeaks_cli.game.gamefile import BUILT_IN
from tripeaks_cli.game.scoring import DEFAULT_SCORING
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.store.batch import Origin
from tripeaks_cli.store.cells import parse_value, with_usual_name
from tripeaks_cli.store.columns import json_word
from tripeaks_cli.wording import as_word

_log = logging.getLogger(__name__)

# The settings that a text states, such as its game and rules. The keys are the names of the
# catalogue columns that have the same value for every board.
Stated = Mapping[str, Any]

# The games that can be recognised by the shape of a board. The first is the default.
_TOLD_BY_SHAPE = ("tripeaks", "golf", "black-hole", "all-in-a-row")


class WrongGameError(Exception):
    """The game that a text states is unknown, or contradicts the flags or the boards above.

    The parser catches TripeaksError in order to try another reading of the cards. No other reading
    would help here, so this class deliberately does not inherit from TripeaksError.
    """


@lru_cache(maxsize=64)
def usual(name: str, stock: int | None = None) -> Variant:
    """Return a built-in game, with a stock of `stock` cards if the game allows that size.

    An impossible size is ignored here, because the board may turn out to be of another game.
    """
    with suppress(TripeaksError):
        return choose_variant(name, stock=stock)
    return choose_variant(name)


def _has_a_stock(variant: Variant) -> bool:
    return variant.deck.left_for_stock(variant.layout) > 0


@dataclass(frozen=True)
class Expected:
    """What is known about the game of a board before its shape has been examined."""

    variant: Variant  # the game to assume, unless the shape shows another
    named: bool  # whether a flag, a comment or an earlier board has named the game
    rivals: tuple[Variant, ...]  # the other games whose shapes are looked for
    options: BoardOptions

    @cached_property
    def whole_deck(self) -> bool:
        """Return whether the game normally deals each of the 52 cards once, and has a stock."""
        variant = usual(self.variant.name) if self.variant.built_in else self.variant
        is_one_deck = variant.cards == Counter(range(DECK_SIZE)) and not variant.specials
        return is_one_deck and variant.deal_line_length == DECK_SIZE and variant.stock_size > 0

    @property
    def variants(self) -> list[Variant]:
        """Return the expected game, followed by the rivals that have a stock.

        These games are tried whether or not a board has labels. A rival without a stock is tried
        only for a board that labels its waste or stock.
        """
        return [self.variant, *filter(_has_a_stock, self.rivals)]

    @property
    def whole_stocks(self) -> tuple[int, ...]:
        """Return the sizes that a typed stock may have if the board is one whole deck.

        There are two for each game in `variants`: the size of its full stock, and one more than
        that, since the waste card may be typed as part of the stock.
        """
        sizes = [variant.deck.left_for_stock(variant.layout) for variant in self.variants]
        return (*sizes, *(size + 1 for size in sizes))

    @property
    def longest(self) -> int:
        """Return the most cards that one typed board may have."""
        return DECK_SIZE if self.whole_deck else self.variant.deal_line_length

    def could_be(self, variant: Variant) -> bool:
        """Return whether `variant` is the game that was named, or no game was named."""
        return not self.named or variant is self.variant

    def is_deal_line(self, cards: bytes) -> bool:
        """Return whether these cards are a whole, valid deal line."""
        if len(cards) != self.variant.deal_line_length:
            return False
        if self.whole_deck and not self.variant.deck.named_waste:
            return len(set(cards)) == len(cards) and WILD not in cards
        with suppress(TripeaksError):
            self.variant.check_deal_line(cards)
            return True
        return False

    def deal_line_in(self, cards: bytes) -> bytes:
        """Return the deal line that these cards give, or nothing if that needs the parser."""
        if len(cards) != len(self._places):
            return b""
        if self.options.by_columns:
            cards = bytes(itemgetter(*self._places)(cards))
        return cards if self.is_deal_line(cards) else b""

    @cached_property
    def _places(self) -> list[int]:
        """Return where each card of a deal line is found. It is empty if only the parser knows."""
        places = list(range(self.variant.deal_line_length))
        if not self.options.order_flags:
            return places
        piles = piles_of(self.variant.layout)
        if not piles or self.options.order_flags != ["--by-columns"]:
            return []
        for place, spot in enumerate(chain(*piles.lines)):
            places[spot] = place
        return places


class Games:
    """Chooses the game for each board of one text. Later boards get the game of the first.

    `name` names the text in messages. `positions` says whether the command accepts boards that are
    half played or not fully seen.
    """

    def __init__(self, options: BoardOptions, name: str, *, positions: bool) -> None:
        self.options = options
        self.positions = positions
        self._name = name
        self._cache: dict[tuple[Any, ...], Expected] = {}  # holds only the latest result
        self._settled: Expected | None = None
        self._constants: Stated = {}  # the settings of the first board
        self._checked: Stated = {}  # the latest settings that were found to match `_constants`

    def use_our_order(self) -> None:
        """Ignore flags such as --by-columns, so that one command can read our files and others."""
        for name in self.options.order_flags:
            _log.info("%s is not applied to %s, which tripeaks wrote.", name, self._name)
        in_our_order: dict[str, Any] = dict.fromkeys(ORDERS, False)
        self.options = replace(self.options, **in_our_order)

    def settle(self, variant: Variant, constants: Stated) -> None:
        """Fix the game and settings that all later boards must share."""
        self._settled = self._expecting(variant, None, named=True)
        self._constants = constants

    def expected(self, line_number: int, stated: Stated) -> Expected:
        """Return what is known about the game of a board, given the `stated` settings.

        Raise WrongGameError if the settings contradict the flags or the first board.
        """
        if self._settled:
            if stated and stated is not self._checked:
                self._check_matches_first_board(line_number, stated)
                self._checked = stated
            return self._settled
        key = tuple(stated.get(name) for name in GAME_KEYS)
        if key not in self._cache:
            named = self.options.choice.names_a_game or bool({"game", "definition"} & set(stated))
            stock = stated.get("stock_size", self.options.stock)
            variant = self._chosen(stated) if named else usual(_TOLD_BY_SHAPE[0], stock)
            self._cache = {key: self._expecting(variant, stock, named=named)}
        return self._cache[key]

    def _chosen(self, stated: Stated) -> Variant:
        try:
            return self.options.choice.variant(stated, self._name)
        except TripeaksError as error:
            raise WrongGameError(error) from None

    def _expecting(self, variant: Variant, stock: int | None, *, named: bool) -> Expected:
        may_be_another = (
            variant.built_in and variant.name in _TOLD_BY_SHAPE and _has_a_stock(variant)
        )
        rivals: tuple[Variant, ...] = ()
        if may_be_another:
            rivals = tuple(usual(name, stock) for name in _TOLD_BY_SHAPE if name != variant.name)
        return Expected(variant, named, rivals, self.options)

    def _check_matches_first_board(self, line_number: int, stated: Stated) -> None:
        for name, value in stated.items():
            if value != self._constants[name]:
                here, above = as_word(value), as_word(self._constants[name])
                raise WrongGameError(
                    f"{self._name}: line {line_number}: {name} is {here} here, but the boards "
                    f"above were read with {name} {above}: use only one value in a file"
                )


# --- Settings that are stated in a comment, or in the heading that `show` prints


_NAMES = ("game", "wrap", "queens_on_kings", "stock_size", "scoring", "game_key")
_BARE_VALUE = r"[\w-]*"
_QUOTED_VALUE = r'"(?:[^"\\]|\\.)*+"'  # a JSON string, such as `"My \"Big\" game"`
_SPELLINGS = "|".join(_NAMES).replace("_", "[-_]")
# Matches one setting, such as `queens-on-kings=false` or `game="My game"`. It also matches
# `no-wrap=true`, so that this mistake gets an error.
_SETTING = re.compile(
    rf"\b(no[-_])?({_SPELLINGS})\s*=\s*({_QUOTED_VALUE}|{_BARE_VALUE})", re.I | re.A
)
# Matches the heading of a board, in which `Variant.__str__` describes the game. For example:
#     Board 7: Golf (no wrap, Queens on Kings)
#     Level intro (board 1): TriPeaks (Ace and King connect, stock of 20, microsoft scoring)
_HEADING = re.compile(
    r"\s*(?:Board \d+|Level \d+|Level .{0,400}? \(board \d+\)): (?P<title>.{1,200}) \("
    r"(?:(?P<wrap>Ace and King connect)|no wrap, (?:Queens on Kings|(?P<kings>nothing on a King)))"
    r"(?:, stock of (?P<stock>\d{1,3}))?(?:, (?P<scoring>\w+) scoring)?\)",
    re.A,
)


def comment_of(origin: Origin) -> str:
    """Return a comment that states the game and rules, in the form that `read_comment` reads."""
    names = [name for name in origin.usual_constants(with_definition=False) if name in _NAMES]
    return "# " + " ".join(f"{name}={_quoted(origin.constants[name])}" for name in names)


def _quoted(value: object) -> str:
    word = json_word(value)
    return word if re.fullmatch(_BARE_VALUE, word, re.A) else json.dumps(word, ensure_ascii=False)


def read_comment(line_number: int, line: str) -> dict[str, Any]:
    """Return the settings in a comment such as `# game=golf wrap=false`."""
    if "=" not in line:
        return {}
    settings = {}
    _, *comment = COMMENT.split(line, 1)
    with located(f"line {line_number}"):
        for negation, spelled, value in _SETTING.findall("".join(comment)):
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
    """Return whether a line is the heading that `show` prints above a board."""
    return bool(_heading_in(line))


def read_heading(line: str, options: BoardOptions) -> dict[str, Any]:
    """Return the settings in a heading such as `Board 7: Golf (no wrap, Queens on Kings)`.

    Any rule that a flag sets is left out, so that the flag overrides the heading.
    """
    heading = _heading_in(line)
    if not heading:
        return {}
    settings: dict[str, Any] = {}
    stock_size = int(heading["stock"]) if heading["stock"] else None
    title = heading["title"]
    if options.game is None or title.split() != _title_of_file(options).split():
        settings["game"] = next((name for name in BUILT_IN if usual(name).title == title), title)
    if settings.get("game") in BUILT_IN and stock_size is None:
        # A heading mentions the stock only if it is smaller than the deck allows.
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
    """Return the title of the game file that --game names, or "" for a built-in game.

    A game file may have the same title as a built-in game. A heading with that title then means the
    game in the file, and not the built-in game.
    """
    variant = options.choice.variant()
    return "" if variant.built_in else variant.title
