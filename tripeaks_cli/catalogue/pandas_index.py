"""Columns that pandas saved as an index.

Evenly spaced whole numbers, such as those of `set_index("number")`, go into the metadata alone.
"""

import json
from collections.abc import Collection

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.rows.columns import MAX_STORED_NUMBER
from tripeaks_cli.stored_files import check_size

PANDAS_KEY = b"pandas"


def range_columns(
    encoded: bytes | None, wanted: Collection[str], rows: int, name: str
) -> dict[str, range]:
    """The values of each column in `wanted` that the metadata holds as a range."""
    if encoded is None or not wanted:
        return {}
    check_size(encoded, f"the pandas metadata of {name}")
    try:
        found = {
            index["name"]: range(index["start"], index["stop"], index["step"])
            for index in json.loads(encoded).get("index_columns", ())
            if isinstance(index, dict) and index.get("name") in wanted
        }
        fits = all(
            len(values) == rows and all(abs(n) <= MAX_STORED_NUMBER for n in _ends(values))
            for values in found.values()
        )
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise TripeaksError(f"the pandas metadata of {name} is damaged") from None
    if not fits:
        raise TripeaksError(
            f"{name} keeps {min(found)} as a pandas index that does not fit its {rows:,} rows: "
            "save it again from pandas, after reset_index()"
        )
    return found


def _ends(values: range) -> list[int]:
    return [*values[:1], *values[-1:]]
