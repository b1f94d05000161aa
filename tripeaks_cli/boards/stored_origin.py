"""The game, rules and numbering of stored boards: what they say, and what the flags add."""

import logging
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.choice import contradiction, flag, usual_variant
from tripeaks_cli.game.files import BUILT_IN
from tripeaks_cli.options import DEFAULT_EFFORT, MAX_EFFORT, BoardOptions, Numbering
from tripeaks_cli.quoting import printable
from tripeaks_cli.rows.columns import FORMAT_1_CONSTANTS
from tripeaks_cli.rows.origin import Origin

_log = logging.getLogger(__name__)


class Claim(NamedTuple):
    """How stored boards say they were dealt, even if too few columns are left to rely on it."""

    numbering: Numbering
    raw: bool | None  # None if they do not say


def are_catalogue_rows(columns: Collection[str]) -> bool:
    """Whether rows say which game their facts are for, so that those can be used as stored."""
    return {*FORMAT_1_CONSTANTS, "number", "redeals"} <= set(columns)


def stored_origin(
    options: BoardOptions, stated: Mapping[str, Any], name: str, columns: Collection[str]
) -> Origin:
    """What stored boards say of themselves, filled in from the flags and checked by them."""
    claimed = stated.get("numbering", options.numbering or Numbering.IMPORTED)
    if claimed not in list(Numbering):
        raise TripeaksError(f"{name}: unknown numbering {printable(repr(claimed), 40)}")
    if options.numbering not in (None, claimed):
        raise contradiction(flag("numbering", options.numbering), name, "numbering", claimed)
    if options.numbering not in (None, Numbering.IMPORTED) and "number" not in columns:
        raise TripeaksError(
            f"--numbering {options.numbering} contradicts {name}, whose deals have no numbers"
        )
    # Without both columns, nothing ties these deals to their shuffles any more.
    numbering = claimed if {"number", "redeals"} <= set(columns) else Numbering.IMPORTED
    # Only native boards are ever dealt again.
    raw = numbering != Numbering.NATIVE or stated.get("raw", bool(options.raw))
    if options.raw and not raw:
        raise contradiction("--raw", name, "raw", raw)
    effort = options.effort or stated.get("effort", DEFAULT_EFFORT)
    if not 1 <= effort <= MAX_EFFORT:
        raise TripeaksError(f"{name}: effort is {effort}, but must be from 1 to {MAX_EFFORT:,}")

    if are_catalogue_rows(columns):
        stated = _with_usual_rules(stated)
    if not (options.choice.names_a_game or stated.keys() & {"game", "definition"}):
        _log.warning("The game is not shown by %s: assuming TriPeaks (see --game).", name)
    return Origin(options.choice.variant(stated, name), Numbering(numbering), raw, effort)


def _with_usual_rules(stated: Mapping[str, Any]) -> Mapping[str, Any]:
    """Format 1 has no column for the stock or the scoring: they are the game's usual ones."""
    if stated.get("game") not in BUILT_IN or stated.keys() & {"definition", "game_key"}:
        return stated
    return usual_variant(stated["game"]).to_json() | dict(stated)
