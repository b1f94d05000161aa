"""Which game the boards of a text are read as, from the flags and from what the text says."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import DECK_SIZE, WILD
from tripeaks_cli.game.choice import GAME_KEYS, choose_variant
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.quoting import printable
from tripeaks_cli.rows.columns import json_word

Stated = Mapping[str, Any]  # the constant columns that a text shows

GUESSED = ("tripeaks", "golf")  # told apart by their shapes, in any form
IN_COLUMNS = ("golf", "black-hole", "all-in-a-row")  # those of black-hole-solver's format


class WrongGameError(Exception):
    """No other reading of the cards would help, so this passes those who catch TripeaksError."""


def is_one_of(variant: Variant, names: tuple[str, ...]) -> bool:
    return variant.built_in and variant.name in names


@lru_cache(maxsize=64)
def usual(name: str, stock: int | None = None) -> Variant:
    """A built-in game. A stock that it cannot have is no error until a board proves to be of it."""
    with suppress(TripeaksError):
        return choose_variant(name, stock=stock)
    return choose_variant(name)


@dataclass(frozen=True)
class Expected:
    """What is known of a board before its shape is seen."""

    variant: Variant  # unless the shape shows another
    named: bool  # by a flag, a comment or the boards above
    rivals: tuple[Variant, ...]  # the other games whose shapes are looked for
    options: BoardOptions

    @cached_property
    def guessing(self) -> bool:
        return is_one_of(self.variant, GUESSED)

    @property
    def variants(self) -> list[Variant]:
        """The games that a tableau may be of, in any form."""
        return [self.variant, *(rival for rival in self.rivals if is_one_of(rival, GUESSED))]

    @property
    def longest(self) -> int:
        """The most cards that one board may be typed with."""
        return DECK_SIZE if self.guessing else self.variant.line_length

    def rival(self, name: str | None) -> Variant:
        return next((rival for rival in self.rivals if rival.name == name), self.variant)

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
        return self.variant.line_length if self.guessing and not self._reorders else None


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
            variant = self._chosen(stated) if named else usual(GUESSED[0], stock)
            self._known = {key: self._expecting(variant, stock, named=named)}
        return self._known[key]

    def _chosen(self, stated: Stated) -> Variant:
        try:
            return self.options.choice.variant(stated, self._name)
        except TripeaksError as error:
            raise WrongGameError(error) from None

    def _expecting(self, variant: Variant, stock: int | None, *, named: bool) -> Expected:
        others = dict.fromkeys(GUESSED + IN_COLUMNS if is_one_of(variant, GUESSED) else ())
        others.pop(variant.name, None)
        rivals = tuple(usual(name, stock) for name in others)
        return Expected(variant, named, rivals, self.options)

    def _check_as_above(self, line: int, stated: Stated) -> None:
        for name, value in stated.items():
            if value != self._constants[name]:
                here, above = (printable(json_word(v), 40) for v in (value, self._constants[name]))
                raise WrongGameError(
                    f"{self._name}: line {line}: {name} is {here} here, but the boards above were "
                    f"read with {name} {above}: keep to one in a file"
                )
