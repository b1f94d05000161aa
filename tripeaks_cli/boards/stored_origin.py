"""The game, rules and numbering of stored boards: what they say, and what the flags add."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

from tripeaks_cli.catalogue.columns import NUMBERINGS, Origin, json_word
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.rules import RULE_NAMES, Rules
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.quoting import printable

_log = logging.getLogger(__name__)


class Claim(NamedTuple):
    """How stored boards say they were dealt, even if too few columns are left to rely on it."""

    numbering: str
    raw: bool | None  # None if they do not say


def stored_origin(
    options: BoardOptions, stated: Mapping[str, Any], name: str, columns: Iterable[str]
) -> Origin:
    """What stored boards say of themselves, filled in from the flags and checked by them."""
    numbering = stated.get("numbering", options.numbering or "imported")
    if numbering not in NUMBERINGS:
        raise TripeaksError(f"{name}: unknown numbering {numbering!r}")
    if not {"number", "redeals"} <= set(columns):
        numbering = "imported"  # nothing ties these deals to their shuffles any more
    # Only native boards are ever dealt again.
    raw = numbering != "native" or stated.get("raw", bool(options.raw))
    stated = {**stated, "numbering": numbering, "raw": raw}
    given = {key: value for key, value in asdict(options).items() if value is not None}
    for key, value in given.items():
        if stated.get(key, value) != value and (key != "raw" or value):
            found = printable(json_word(stated[key]), 40)
            raise TripeaksError(f"{_flag(key, value)} contradicts {name}, where {key} is {found}")
    settings = given | stated
    if "game" not in settings:
        _log.warning("The game is not shown by %s: assuming TriPeaks (see --game).", name)
    with located(name):
        return Origin(Rules.of(*(settings.get(key) for key in RULE_NAMES)), numbering, raw)


def _flag(key: str, value: object) -> str:
    name = key.replace("_", "-")
    return f"--{name} {value}" if isinstance(value, str) else f"--{'' if value else 'no-'}{name}"
