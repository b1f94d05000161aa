"""Compare the settings of a run with those that a folder or a checkpoint recorded."""

import json
from collections.abc import Mapping
from typing import Any

from tripeaks_cli.quoting import printable
from tripeaks_cli.rows.columns import FORMAT_1_CONSTANTS

# Every file records these, where they apply. Any other setting may be younger than the file.
_ALWAYS_RECORDED = (*FORMAT_1_CONSTANTS, "input", "first", "with")

# For each younger setting that changes results, the value that a file without it was made with.
IMPLIED_SETTINGS: dict[str, Any] = {"game_key": None, "rate_only": False}

_DIGESTS = {
    "game_key": "another layout, pack, stock or scoring",
    "input": "other boards as input",
    "stored": "other stored values in the input",
}


def changed_settings(before: Mapping[str, Any], now: Mapping[str, Any]) -> str:
    """How the settings of this run differ from the recorded ones, in words; empty if not at all."""
    recorded = {**dict.fromkeys(_ALWAYS_RECORDED), **IMPLIED_SETTINGS, **before}
    return disagreements(recorded, {**IMPLIED_SETTINGS, **now})


def disagreements(found: Mapping[str, Any], wanted: Mapping[str, Any]) -> str:
    """How the settings that both have differ, in words. A game's name does not count."""
    if wanted.get("game_key") and wanted["game_key"] == found.get("game_key"):
        wanted = {n: value for n, value in wanted.items() if n not in ("game", "definition")}
    return ", ".join(
        _DIGESTS.get(name) or f"{printable(name, 40)} {_shown(found[name])}, not {_shown(value)}"
        for name, value in wanted.items()
        if found.get(name, value) != value
    )


def _shown(value: object) -> str:
    return printable(json.dumps(value), 60)
