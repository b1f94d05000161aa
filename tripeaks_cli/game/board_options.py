"""The flags that go with BOARDS. This module has no slow imports, because `--help` needs it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from tripeaks_cli.decoding import check_encoding
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike
from tripeaks_cli.options import MAX_EFFORT

if TYPE_CHECKING:
    from tripeaks_cli.game.choice import GameChoice
    from tripeaks_cli.game.gamefile import Definition, GameFile
    from tripeaks_cli.game.variant import Variant

ORDERS = ("stock_reversed", "open_row_first", "by_columns")


@dataclass(frozen=True)
class BoardOptions:
    """The flags that go with BOARDS. A value is None if its flag was not given."""

    game: "PathLike | Definition | GameFile | Variant | None" = None
    wrap: bool | None = None
    queens_on_kings: bool | None = None
    numbering: str | None = None
    raw: bool | None = None
    stock: int | None = None
    scoring: str | None = None
    effort: int | None = None
    stock_reversed: bool = False
    open_row_first: bool = False
    by_columns: bool = False
    numbers: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.effort is not None and not 1 <= self.effort <= MAX_EFFORT:
            raise TripeaksError(f"effort must be from 1 to {MAX_EFFORT:,}, not {self.effort}")
        if self.encoding is not None:
            check_encoding(self.encoding)

    @property
    def order_flags(self) -> list[str]:
        """Return the flags that were given to read cards in another order than ours."""
        given = (name for name in ORDERS if getattr(self, name))
        return [f"--{name.replace('_', '-')}" for name in given]

    @cached_property
    def choice(self) -> "GameChoice":
        from tripeaks_cli.game.choice import GameChoice

        return GameChoice(
            game=self.game,
            wrap=self.wrap,
            queens_on_kings=self.queens_on_kings,
            stock=self.stock,
            scoring=self.scoring,
            encoding=self.encoding,
        )
