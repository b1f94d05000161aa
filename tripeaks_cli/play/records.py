"""The player's records: best score, longest chain and fewest moves.

They are kept in one JSON file on this device, with an entry for each variant.
"""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

from filelock import FileLock
from platformdirs import user_data_path

from tripeaks_cli.errors import TripeaksError, file_errors, located
from tripeaks_cli.files import check_size, published, read_small
from tripeaks_cli.game.cards import spell
from tripeaks_cli.game.choice import GameChoice
from tripeaks_cli.game.gamefile import definition_of
from tripeaks_cli.game.layout import Layout
from tripeaks_cli.game.position import Status
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import MARKS
from tripeaks_cli.play.game import Game
from tripeaks_cli.store.columns import board_json
from tripeaks_cli.stored_json import typed, versioned_object

FORMAT_VERSION = 2
KINDS = {
    "best_score": "best score",
    "longest_chain": "longest chain",
    "fewest_moves": "fewest moves",
}
_LOCK_SECONDS = 10


class _Record(TypedDict):
    value: int
    number: int | str
    numbering: str
    raw: bool
    deal: str


class _Entry(TypedDict):
    game: str


class _Store(TypedDict):
    records: list[_Entry]


def store_path() -> Path:
    home = os.environ.get("TRIPEAKS_HOME") or user_data_path("tripeaks", appauthor=False)
    return Path(home, "records.json")


def read_records() -> list[dict[str, Any]]:
    """Return an entry for each variant that has been played, with this or any other release."""
    entries: list[dict[str, Any]] = _read_store()["records"]
    return entries


def _read_store() -> dict[str, Any]:
    """Return the checked content of the records file, or an empty store if there is no file."""
    path = store_path()
    advice = "It is kept as it is: mend it, or move it away to start afresh"
    try:
        if (encoded := read_small(path)) is None:
            return {"records": []}
        stored = versioned_object(encoded, f"the records file {path}", FORMAT_VERSION)
        with located(f"the records file {path} is damaged"):
            typed(stored, _Store)
            # An entry of a game that this release does not know is left unchecked.
            for entry in filter(variant_in, stored["records"]):
                typed([entry[kind] for kind in KINDS if entry.get(kind) is not None], list[_Record])
    except TripeaksError as error:
        raise TripeaksError(f"{error}. {advice}") from None
    return stored


def variant_in(entry: dict[str, Any]) -> Variant | None:
    """Return an entry's variant, or None if this release does not know its game or rules.

    If the entry leaves out a rule such as `wrap`, the game's default for that rule is used.
    """
    try:
        return GameChoice().variant({k: value for k, value in entry.items() if value is not None})
    except (TripeaksError, TypeError):
        return None


def submit(game: Game) -> list[str]:
    """Update the records from a finished or abandoned game. Return the KINDS that it set."""
    origin, number, known, level = game.board
    end = game.position
    if known.is_half_played:
        raise TripeaksError("this board was already half played")
    values = {"best_score": end.score, "longest_chain": end.longest_chain}
    if end.status is Status.WON:
        values["fewest_moves"] = end.moves
    board = {
        **board_json(number, level),
        "numbering": origin.numbering.value,
        "raw": origin.raw,
        "deal": spell(game.variant.deal_line(known.deal)),
        **{mark: mark in game.marks for mark in MARKS},
    }
    path = store_path()
    with file_errors("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        # Read and write under one lock, so that two games that end at once lose nothing.
        with FileLock(path.with_suffix(".lock"), timeout=_LOCK_SECONDS):
            stored = _read_store()
            entries = stored["records"]
            entry = next((entry for entry in entries if variant_in(entry) == game.variant), None)
            if entry is None:
                entry = _variant_keys(game.variant) | dict.fromkeys(KINDS)
                entries.append(entry)
            stored["format_version"] = FORMAT_VERSION
            beaten = [
                kind for kind, value in values.items() if _beats(kind, value, entry.get(kind))
            ]
            entry.update({kind: {"value": values[kind], **board} for kind in beaten})
            if beaten:
                encoded = json.dumps(stored, indent=2).encode()
                # Do not write a file that is too large to be read back.
                check_size(encoded, f"the records file {path}")
                with published(path, force=True) as stream:
                    stream.write(encoded)
    return beaten


def _variant_keys(variant: Variant) -> dict[str, Any]:
    """Return the keys that identify a variant in its entry."""
    # The custom keys of the spots can be large, and records do not need them.
    bare = Layout(tuple(spot._replace(extra=()) for spot in variant.layout.spots))
    definition = json.dumps(definition_of(replace(variant, layout=bare)), separators=(",", ":"))
    return variant.to_json() | {"game_key": variant.key, "definition": definition}


def _beats(kind: str, value: int, record: dict[str, Any] | None) -> bool:
    if record is None:
        return value > 0
    if kind == "fewest_moves":
        return bool(value < record["value"])
    return bool(value > record["value"])
