"""What a catalogue says about itself, in a file's metadata or a folder's manifest."""

import json
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.version import __version__

FORMAT_VERSION = 1
METADATA_KEY = b"tripeaks"


@dataclass(frozen=True)
class Metadata:
    format_version: int = FORMAT_VERSION
    tool_version: str = __version__
    # The recorded range: every number from `first` to `last` belongs in the catalogue.
    first: int | None = None
    last: int | None = None
    boards: int | None = None
    selection: bool = False
    settings: dict[str, Any] = field(default_factory=dict)

    def encode(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def decode(cls, encoded: bytes | None, name: object) -> "Metadata":
        if encoded is None:
            return cls()
        stored = versioned_object(encoded, f"the metadata of {name}", FORMAT_VERSION)
        metadata = cls(**{f.name: stored[f.name] for f in fields(cls) if f.name in stored})
        counts = (metadata.first, metadata.last, metadata.boards)
        if (
            not all(isinstance(count, int | None) for count in counts)
            or (metadata.first is None) != (metadata.last is None)
            or not isinstance(metadata.settings, dict)
        ):
            raise TripeaksError(f"the metadata of {name} is damaged")
        return metadata


def versioned_object(encoded: bytes, name: object, newest: int) -> dict[str, Any]:
    """A JSON object of ours, if this release understands its `format_version`."""
    try:
        stored: dict[str, Any] = json.loads(encoded)
        version = stored.get("format_version", 1)
        too_new = version > newest
    except (ValueError, AttributeError, TypeError, RecursionError):
        raise TripeaksError(f"{name} is damaged") from None
    if too_new:
        raise TripeaksError(
            f"{name} has format version {version}, which is newer than tripeaks {__version__} "
            f"reads (version {newest}): upgrade tripeaks"
        )
    return stored


def changed_settings(before: dict[str, Any], now: dict[str, Any]) -> str:
    """How two sets of settings differ, in words; empty if they do not."""
    return ", ".join(
        "other boards as input"
        if name == "input"
        else f"{name} {json.dumps(before.get(name))}, not {json.dumps(value)}"
        for name, value in now.items()
        if before.get(name) != value
    )
