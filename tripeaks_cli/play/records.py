"""Best score, longest chain and fewest moves, kept on this device for each game and rules."""

import json
import os
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_data_path

from tripeaks_cli.catalogue.columns import json_number
from tripeaks_cli.catalogue.metadata import versioned_object
from tripeaks_cli.errors import TripeaksError, file_errors
from tripeaks_cli.files import published
from tripeaks_cli.game.cards import spell
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.rules import RULE_NAMES, Rules

FORMAT_VERSION = 1
KINDS = {
    "best_score": "best score",
    "longest_chain": "longest chain",
    "fewest_moves": "fewest moves",
}
_LOCK_SECONDS = 10


def store_path() -> Path:
    home = os.environ.get("TRIPEAKS_HOME") or user_data_path("tripeaks", appauthor=False)
    return Path(home, "records.json")


def read_records() -> list[dict[str, Any]]:
    """One entry for each game and rules that has been played to an end."""
    path = store_path()
    with file_errors("read", path):
        try:
            encoded = path.read_bytes()
        except FileNotFoundError:
            return []
    advice = "It is kept as it is: mend it, or move it away to start afresh"
    try:
        stored = versioned_object(encoded, f"the records file {path}", FORMAT_VERSION)
    except TripeaksError as error:
        raise TripeaksError(f"{error}. {advice}") from None
    entries = stored.get("records")
    if not isinstance(entries, list) or not all(map(_is_sound, entries)):
        raise TripeaksError(f"the records file {path} is damaged. {advice}")
    return entries


def rules_of(entry: dict[str, Any]) -> Rules:
    return Rules.of(*(entry[name] for name in RULE_NAMES))


def _is_sound(entry: Any) -> bool:
    try:
        rules_of(entry)
        records = [entry[kind] for kind in KINDS if entry[kind] is not None]
        return all(
            isinstance(r["value"], int) and {"number", "numbering", "raw", "deal"} <= r.keys()
            for r in records
        )
    except (TripeaksError, KeyError, TypeError):
        return False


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
            entries = read_records()
            entry = next((entry for entry in entries if rules_of(entry) == end.rules), None)
            if entry is None:
                entries.append(entry := end.rules.as_dict() | dict.fromkeys(KINDS))
            beaten = [kind for kind, value in values.items() if _beats(kind, value, entry[kind])]
            entry.update({kind: {"value": values[kind], **board} for kind in beaten})
            if beaten:
                stored = {"format_version": FORMAT_VERSION, "records": entries}
                with published(path, force=True) as stream:
                    stream.write(json.dumps(stored, indent=2).encode())
    return beaten


def _beats(kind: str, value: int, record: dict[str, Any] | None) -> bool:
    if record is None:
        return value > 0
    return bool(value < record["value"] if kind == "fewest_moves" else value > record["value"])
