"""What a catalogue says about itself, in a file's metadata or a folder's manifest."""

import json
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.rows.columns import COLUMNS, CONSTANTS
from tripeaks_cli.stored_files import is_count, versioned_object
from tripeaks_cli.version import __version__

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
