"""The metadata of a catalogue, and the comparison of recorded settings with those of a run.

docs/reference/catalogue.md describes the keys. Checkpoints record settings in the same way.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.store.columns import BASIC_CONSTANTS, COLUMNS, CONSTANTS
from tripeaks_cli.stored_json import typed, versioned_object
from tripeaks_cli.version import __version__
from tripeaks_cli.wording import as_word, quoted

CATALOGUE_FORMAT = 3
METADATA_KEY = b"tripeaks"


@dataclass(frozen=True)
class Metadata:
    format_version: int = CATALOGUE_FORMAT
    tool_version: str = __version__
    # The recorded range: every number from `first` to `last` belongs in the catalogue.
    first: int | None = None
    last: int | None = None
    boards: int | None = None
    selection: bool = False
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def constants(self) -> dict[str, Any]:
        """Return the settings that are also columns."""
        return {name: value for name, value in self.settings.items() if name in CONSTANTS}

    def encode(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def decode(cls, encoded: bytes | None, name: object) -> "Metadata":
        """Parse and check the metadata of the file `name`. If it has none, return the defaults."""
        if encoded is None:
            return cls()
        stored = versioned_object(encoded, f"the metadata of {name}", CATALOGUE_FORMAT)
        with located(f"the metadata of {name} is damaged"):
            metadata = typed(stored, cls)
            metadata._check()
        return metadata

    def _check(self) -> None:
        if min(self.first or 0, self.boards or 0) < 0:
            raise TripeaksError("first or boards is negative")
        if (self.first is None) != (self.last is None) or (self.first or 0) > (self.last or 0):
            raise TripeaksError("first and last are not a range")
        for key, value in self.constants.items():
            with located(key):
                typed(value, COLUMNS[key].kind)


# --- Comparing this run's settings with those that were recorded


# Every release has recorded these settings wherever they apply. Any other setting may have been
# introduced after a file was written, and so may be missing from it.
_ALWAYS_RECORDED = (*BASIC_CONSTANTS, "input", "first", "with")

# These settings were introduced later, and they change results. Each has here the value to assume
# if a file lacks that setting.
IMPLIED_SETTINGS: dict[str, Any] = {"game_key": None, "rate_only": False}

# These settings are digests, so messages describe a difference instead of showing the values.
_DIGEST_MESSAGES = {
    "game_key": "another layout, deck, stock or scoring",
    "input": "other boards as input",
    "stored": "other stored values in the input",
}


def changed_settings(before: Mapping[str, Any], now: Mapping[str, Any]) -> str:
    """Describe how the settings of this run differ from the recorded ones, if they do."""
    recorded = {**dict.fromkeys(_ALWAYS_RECORDED), **IMPLIED_SETTINGS, **before}
    return disagreements(recorded, {**IMPLIED_SETTINGS, **now})


def disagreements(found: Mapping[str, Any], wanted: Mapping[str, Any]) -> str:
    """Describe each setting that is in both mappings but has different values in them.

    Two games with the same `game_key` are the same game, even if they have different names or
    their layouts look different.
    """
    if wanted.get("game_key") and wanted["game_key"] == found.get("game_key"):
        wanted = {n: value for n, value in wanted.items() if n not in ("game", "definition")}
    return ", ".join(
        _DIGEST_MESSAGES.get(name) or f"{as_word(name)} {quoted(found[name])}, not {quoted(value)}"
        for name, value in wanted.items()
        if found.get(name, value) != value
    )
