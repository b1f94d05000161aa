"""Parse and check the JSON that this program stored, which may be damaged or newer."""

import json
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.files import MAX_SMALL_FILE, check_size
from tripeaks_cli.version import __version__
from tripeaks_cli.wording import printable

Typed = TypeVar("Typed")


def versioned_object(
    content: bytes | str, name: object, newest: int, limit: int = MAX_SMALL_FILE
) -> dict[str, Any]:
    """Parse a JSON object that this program stored.

    Raise an error if it is damaged, or if its `format_version` is above `newest`.
    """
    check_size(content, name, limit)
    try:
        stored = json.loads(content, parse_float=_parse_float)
    except (ValueError, RecursionError) as error:
        raise TripeaksError(f"{name} is damaged: {printable(error, 100)}") from None
    with located(f"{name} is damaged"):
        version = typed(stored, _Versioned).format_version
    if version > newest:
        raise TripeaksError(
            f"{name} has format version {version}, which is newer than tripeaks {__version__} "
            f"reads (version {newest}): upgrade tripeaks"
        )
    return cast(dict[str, Any], stored)


@dataclass
class _Versioned:
    format_version: int = 1

    def __post_init__(self) -> None:
        if self.format_version < 1:
            raise ValueError(f"format_version must be 1 or more, not {self.format_version}")


def _parse_float(digits: str) -> float:
    """Parse a JSON float, as an int if it is a whole number. Other tools write 3 as 3.0."""
    value = float(digits)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def typed(value: object, kind: type[Typed]) -> Typed:
    """Check parsed JSON and convert it to a dataclass or a TypedDict. Unknown keys are ignored."""
    import msgspec  # This is imported late, because many commands read no JSON.

    try:
        return msgspec.convert(value, kind, str_keys=True)
    except UnicodeEncodeError:
        # JSON can express a lone surrogate, which msgspec rejects. None of the program's own keys
        # contains one, so it is safe to replace each lone surrogate with a question mark.
        encodable = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        return typed(json.loads(encodable), kind)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).replace("`", "").partition(" - at $.")
        raise TripeaksError(printable(f"{key}: {problem}" if key else problem)) from None
