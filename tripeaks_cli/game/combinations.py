"""Turn the repeated rule flags of `compare` into a list of variants."""

import logging
from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike
from tripeaks_cli.game.choice import GameChoice, flag
from tripeaks_cli.game.gamefile import DEFAULT_GAME, Definition, GameFile, game_file
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import MAX_VARIANTS

_log = logging.getLogger(__name__)


class Combinations(NamedTuple):
    """The values to combine. An empty list leaves that setting to each game."""

    games: Sequence[PathLike | Definition] = ()
    stocks: Sequence[range] = ()
    wraps: Sequence[bool] = ()
    queens_on_kings: Sequence[bool] = ()

    def variants(self, encoding: str | None = None) -> list[Variant]:
        """Return every combination, with the last setting varying fastest.

        Combinations that cannot exist are skipped with a note. If none can, raise an error.
        """
        self._check_count()
        files = [game_file(game, encoding) for game in self.games or [DEFAULT_GAME]]
        for file in files:
            # Raise any error in the game file itself now, so that the file is not just skipped.
            GameChoice(file, stock=0).variant()
        stocks = [size for sizes in self.stocks for size in sizes]
        variants: list[Variant] = []
        skipped: list[str] = []
        rules = [_or_default(values) for values in (stocks, self.wraps, self.queens_on_kings)]
        for file, stock, wrap, queens_on_kings in product(files, *rules):
            try:
                variants.append(GameChoice(file, wrap, queens_on_kings, stock).variant())
            except TripeaksError as error:
                words = _flags(file, stock_size=stock, wrap=wrap, queens_on_kings=queens_on_kings)
                cause = str(error).removeprefix(f"{file.path}: ")
                skipped.append(f"{words}, because {cause}")
        if not variants:
            raise TripeaksError(f"no variant can be compared. You cannot have {skipped[0]}")
        if len(skipped) == 1:
            _log.warning("Skipping %s.", skipped[0])
        elif skipped:
            _log.warning("Skipping %s combinations. The first is %s.", len(skipped), skipped[0])
        return variants

    def _check_count(self) -> None:
        stocks = sum(sizes.stop - sizes.start for sizes in self.stocks)
        counts = (len(self.games), stocks, len(self.wraps), len(self.queens_on_kings))
        count = prod(max(1, each) for each in counts)
        if count > MAX_VARIANTS:
            raise TripeaksError(
                f"these settings make {count:,} variants, but compare takes at most "
                f"{MAX_VARIANTS:,}: give fewer games or stock sizes"
            )


def _or_default(values: Sequence[Any]) -> Sequence[Any]:
    """Return the values of one rule. If there are none, None stands for the game's own value."""
    return values or [None]


def _flags(file: GameFile, **rules: object) -> str:
    """Return the flags that choose one combination."""
    given = [flag(name, value) for name, value in rules.items() if value is not None]
    return " ".join([flag("game", file.path or file.definition["name"]), *given])
