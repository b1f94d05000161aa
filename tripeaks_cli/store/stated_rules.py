"""Check the game and rules that a row states against those with which it is to be used."""

from functools import lru_cache
from typing import Any

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.choice import dealt_alike
from tripeaks_cli.game.gamefile import named_game, variant_of
from tripeaks_cli.game.scoring import CUSTOM, SCORINGS
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import Numbering
from tripeaks_cli.store.batch import Origin
from tripeaks_cli.store.cells import parse_value
from tripeaks_cli.store.columns import CONSTANTS
from tripeaks_cli.tables.cells import slug
from tripeaks_cli.wording import as_word

_RULES = {*CONSTANTS} - {"effort", "definition"}


def stated_otherwise(row: dict[str, Any], origin: Origin, *, by_number: bool) -> str:
    """Return a message if a row states another game or rule than its board has, or else "".

    A row cannot choose its rules, because a player could then send a win under easier ones.
    `by_number` says that the row gives no deal, so that its board depends on how numbers are dealt.
    """
    is_dealt = by_number and origin.numbering is not Numbering.IMPORTED
    for heading, name in _rule_headings(tuple(row)):
        if name in ("numbering", "raw") and not is_dealt:
            continue
        if _differs(name, row[heading], origin):
            advice = "--game, or --game-from for a log of several games"
            return (
                f"{as_word(heading)} is {as_word(row[heading])} in this row, but "
                f"{as_word(origin.constants[name])} in this run: give "
                f"{advice if name in ('game', 'game_key') else 'the flag for that setting'}"
            )
    return ""


@lru_cache(maxsize=16)
def _rule_headings(headings: tuple[str, ...]) -> list[tuple[str, str]]:
    """Return each heading that names a rule, with the name of that rule."""
    return [(heading, name) for heading in headings if (name := slug(heading)) in _RULES]


def _differs(name: str, cell: object, origin: Origin) -> bool:
    """Return whether a cell states another value of a rule.

    A cell that is no value of that rule states nothing. For example, `game` may hold an id.
    """
    if name == "game":
        return _is_another_game(slug(str(cell), "-"), origin.variant, origin.variant.name)
    try:
        value = parse_value(name, cell)
    except TripeaksError:
        return False
    choices: dict[str, list[str]] = {"scoring": [*SCORINGS, CUSTOM], "numbering": list(Numbering)}
    return value != origin.constants[name] and value in choices.get(name, [value])


@lru_cache(maxsize=256)
def _is_another_game(name: str, variant: Variant, variant_name: str) -> bool:
    """`variant_name` is for the cache, because variants with different names may be equal."""
    if name == slug(variant_name, "-"):
        return False
    try:
        game = named_game(name)
    except TripeaksError:  # an impossible shape of Golf
        return True
    return game is not None and not dealt_alike(variant_of(game.definition), variant)
