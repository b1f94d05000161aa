"""Best score, longest chain and fewest moves, kept on this device for each game and rules."""

import json
import os
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_data_path

from tripeaks_cli.catalogue.columns import json_number
from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.files import published
from tripeaks_cli.game.cards import spell
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.rules import RULE_NAMES, Rules
from tripeaks_cli.stored_files import is_count, read_small, versioned_object

FORMAT_VERSION = 1
KINDS = {
    "best_score": "best score",
    "longest_chain": "longest chain",
    "fewest_moves": "fewest moves",
}
_BOARD_TYPES = {"number": (int, str), "numbering": (str,), "raw": (bool,), "deal": (str,)}
_LOCK_SECONDS = 10


def store_path() -> Path:
    home = os.environ.get("TRIPEAKS_HOME") or user_data_path("tripeaks", appauthor=False)
    return Path(home, "records.json")


def read_records() -> list[dict[str, Any]]:
    """One entry for each game and rules that has been played to an end, by any release."""
    entries: list[dict[str, Any]] = _read_store()["records"]
    return entries


def _read_store() -> dict[str, Any]:
    path = store_path()
    advice = "It is kept as it is: mend it, or move it away to start afresh"
    try:
        if (encoded := read_small(path)) is None:
            return {"format_version": FORMAT_VERSION, "records": []}
        stored = versioned_object(encoded, f"the records file {path}", FORMAT_VERSION)
    except TripeaksError as error:
        raise TripeaksError(f"{error}. {advice}") from None
    entries = stored.get("records")
    if not isinstance(entries, list) or not all(map(_is_sound, entries)):
        raise TripeaksError(f"the records file {path} is damaged. {advice}")
    return stored


def rules_of(entry: dict[str, Any]) -> Rules | None:
    """None for a game or rules that this release does not know. A switch left out is as usual."""
    try:
        return Rules.of(*(entry.get(name) for name in RULE_NAMES))
    except (TripeaksError, TypeError):
        return None


def _is_sound(entry: Any) -> bool:
    if not isinstance(entry, dict) or not isinstance(entry.get("game"), str):
        return False
    if rules_of(entry) is None:
        return True  # only the release that knows the game can judge it
    return all(_is_record(entry[kind]) for kind in KINDS if entry.get(kind) is not None)


def _is_record(record: Any) -> bool:
    return (
        isinstance(record, dict)
        and is_count(record.get("value"))
        and all(type(record.get(key)) in types for key, types in _BOARD_TYPES.items())
    )


def submit(end: Position, number: int, numbering: str, *, raw: bool) -> list[str]:
    """Enter a finished game, and return the kinds of record that it set."""
    values = {"best_score": end.score, "longest_chain": end.longest_chain}
    if end.status == "won":
        values["fewest_moves"] = end.moves
    board = {
        "number": json_number(number),
        "numbering": numbering,
        "raw": raw,
        "deal": spell(end.deck),
    }
    path = store_path()
    with file_errors("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        # Read and written under one lock, so that two games ending at once lose nothing.
        with FileLock(path.with_suffix(".lock"), timeout=_LOCK_SECONDS):
            stored = _read_store()
            entries = stored["records"]
            entry = next((entry for entry in entries if rules_of(entry) == end.rules), None)
            if entry is None:
                entries.append(entry := end.rules.as_dict() | dict.fromkeys(KINDS))
            beaten = [
                kind for kind, value in values.items() if _beats(kind, value, entry.get(kind))
            ]
            entry.update({kind: {"value": values[kind], **board} for kind in beaten})
            if beaten:
                with published(path, force=True) as stream:
                    stream.write(json.dumps(stored, indent=2).encode())
    return beaten


def _beats(kind: str, value: int, record: dict[str, Any] | None) -> bool:
    if record is None:
        return value > 0
    return bool(value < record["value"] if kind == "fewest_moves" else value > record["value"])
