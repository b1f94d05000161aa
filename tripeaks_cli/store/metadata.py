"""What a catalogue or a checkpoint records of itself, and how that differs from this run."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import is_count, versioned_object
from tripeaks_cli.store.columns import COLUMNS, CONSTANTS, FORMAT_1_CONSTANTS
from tripeaks_cli.version import __version__
from tripeaks_cli.wording import printable

NEWEST_FORMAT = 2
METADATA_KEY = b"tripeaks"


@dataclass(frozen=True)
class Metadata:
    format_version: int = 1
    tool_version: str = __version__
    # The recorded range: every number from `first` to `last` belongs in the catalogue.
    first: int | None = None
    last: int | None = None
    boards: int | None = None
    selection: bool = False
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def constants(self) -> dict[str, Any]:
        """The settings that are also columns."""
        return {name: value for name, value in self.settings.items() if name in CONSTANTS}

    def encode(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def decode(cls, encoded: bytes | None, name: object) -> "Metadata":
        if encoded is None:
            return cls()
        stored = versioned_object(encoded, f"the metadata of {name}", NEWEST_FORMAT)
        metadata = cls(**{f.name: stored[f.name] for f in fields(cls) if f.name in stored})
        if problem := metadata._problem():
            raise TripeaksError(f"the metadata of {name} is damaged: {problem}")
        return metadata

    def _problem(self) -> str | None:
        for key in ("first", "last", "boards"):
            if (count := getattr(self, key)) is not None and not is_count(count):
                return f"{key} is not a whole number"
        if (self.first is None) != (self.last is None) or (self.first or 0) > (self.last or 0):
            return "first and last are not a range"
        if not isinstance(self.selection, bool):
            return "selection is not true or false"
        if not isinstance(self.settings, dict):
            return "settings is not an object"
        for key, value in self.constants.items():
            if not isinstance(value, COLUMNS[key].kind):
                return f"{key} has the wrong type"
        return None


# --- Comparing this run's settings with those that were recorded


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
