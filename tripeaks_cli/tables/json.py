"""Read the rows of JSON Lines, or of one JSON document. A fault in a row never affects another."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count
from typing import Any

from tripeaks_cli.decoding import Line, Text
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.tables.rows import Row, Schema, column_names

MAX_DOCUMENT = 100_000_000  # characters
MAX_VALUE = 2_000_000  # bytes in one row of a document. Decoding can take 80 times as much memory.
MAX_NESTING = 20
_LONGEST_WORD = 12
# Matches the start of a list of objects, or of JSON that is indented.
_DOCUMENT = re.compile(r"\s*(?:\[\s*(?:\{|\]\s*$)|[\[{] *\n)")
# Matches more forms, which in a log would be a faulty row: any other list, and an object that goes
# on below its first line. It does not match a typed row such as `[7H] [8S]`.
_LOOSE_DOCUMENT = re.compile(r'\s*(?:\[\s*(?:[\["\]]|null\b)|\{.*[\[{] *\n|\{.*, *\n\s*")')
# Matches a list of short words, such as `["7H"` or `[null`, which is one value and not a table.
_LIST_OF_WORDS = re.compile(rb'\[\s*(?:"[^"]{0,%d}"|null)' % _LONGEST_WORD)
# Python writes a missing number as NaN, which is not JSON.
_NAN = re.compile(r'(?<=[^\\]": )NaN\b')


def is_document(start: str, schema: Schema) -> bool:
    """Return whether a text that begins with `start` is JSON, but not JSON Lines."""
    if _DOCUMENT.match(start):
        return True
    if not schema.listed_under:
        return False
    first_line = start[: 1 << 16].lstrip().partition("\n")[0]
    lists_rows = re.match(rf'\{{.*"{schema.listed_under}"\s*:\s*\[', first_line)
    return bool(lists_rows or _LOOSE_DOCUMENT.match(start))


def json_line_rows(lines: Iterable[Line | None], schema: Schema) -> Iterator[Row | None]:
    """Yield a row for each line that is not blank, and pass on each None of a live stream."""
    for line in lines:
        if line is None:
            yield None
        elif line.problem:
            yield Row(f"line {line.number}", line.number, {}, line.problem)
        elif line.text.strip():
            yield _row(f"line {line.number}", line.number, line.text, schema)


def document_rows(text: Text, schema: Schema) -> Iterator[Row]:
    """Yield the rows of a document. Each is decoded only when its turn comes, to save memory."""
    document = text.read(MAX_DOCUMENT)
    if len(document) > MAX_DOCUMENT:
        raise TripeaksError(
            "a single JSON document over 100 MB is not read: use JSON Lines, with one row on each "
            "line"
        )
    encoded = (_NAN.sub("null", document) if "NaN" in document else document).encode()
    del document
    for position, item in zip(count(), _items(encoded, schema)):
        place = f"item {position + 1}"
        if len(item) > MAX_VALUE:
            yield Row(place, position, {}, "this JSON value is over 2 MB")
        else:
            yield _row(place, position, bytes(item).decode(), schema)


def _items(encoded: bytes, schema: Schema) -> Iterator[Any]:
    """Yield the text of each row. A document may have several values, as the output of jq does."""
    from msgspec import DecodeError, Raw
    from msgspec.json import Decoder, decode

    try:
        for value in Decoder(Raw).decode_lines(encoded):
            if bytes(memoryview(value)[:1]) == b"{":
                members = decode(value, type=dict[str, Raw])
                listed = members.get(schema.listed_under) if schema.listed_under else None
                if listed is not None and _is_table(listed):
                    _refuse_shared(members, schema)
                    value = listed
            yield from decode(value, type=list[Raw]) if _is_table(value) else [value]
    except RecursionError:
        raise TripeaksError("this JSON is nested too deep") from None
    except DecodeError as error:
        why, _, byte = str(error).removeprefix("JSON is malformed: ").partition(" (byte ")
        above = encoded[: int(byte.rstrip(")"))] if byte else encoded.rstrip()
        line_number, column = above.count(b"\n") + 1, len(above) - above.rfind(b"\n")
        raise TripeaksError(
            f"line {line_number}, column {column}: this is not valid JSON ({why.lower()})"
        ) from None


def _is_table(value: Any) -> bool:
    return bytes(memoryview(value)[:1]) == b"[" and not _LIST_OF_WORDS.match(value)


def _refuse_shared(keys: Iterable[str], schema: Schema) -> None:
    if shared := schema.known_in(list(keys)) - {"date"}:
        raise TripeaksError(
            f"{min(shared)} is given beside the list of {schema.listed_under}, where it would be "
            "ignored. Put it in each item instead"
        )


def _row(place: str, position: int, text: str, schema: Schema) -> Row:
    try:
        members = _json_object(text, schema)
        names = column_names(tuple(members), schema)
    except TripeaksError as error:
        return Row(place, position, {}, str(error))
    return Row(place, position, dict(zip(names, members.values(), strict=True)))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, and refuse one that has a key twice.

    JSON parsers differ on which of the two values they keep. Someone could cheat by having `replay`
    check one value, while the program that relies on the check reads the other.
    """
    if len(members := dict(pairs)) < len(pairs):
        raise TripeaksError("the row has a key twice")
    return members


def _finite_or_none(digits: str) -> float | None:
    """Parse a float. NaN and infinities become None, because JSON output could not hold them."""
    return value if math.isfinite(value := float(digits)) else None


_DECODER = json.JSONDecoder(
    object_pairs_hook=_without_repeats, parse_float=_finite_or_none, parse_constant=_finite_or_none
)


def _json_object(text: str, schema: Schema) -> dict[str, Any]:
    try:
        row = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        why = error.msg.removesuffix(" at")
        raise TripeaksError(f"this is not valid JSON: {why} at column {error.colno}") from None
    except (ValueError, RecursionError):
        raise TripeaksError("the row has a number too long, or is nested too deep") from None
    if not isinstance(row, dict):
        if not schema.bare_value:
            raise TripeaksError("the row is not a JSON object")
        row = {schema.bare_value: row}
    if text.count("[") + text.count("{") > MAX_NESTING and _is_too_deep(row):
        raise TripeaksError(f"the row is nested more than {MAX_NESTING} deep")
    return row


def _is_too_deep(row: dict[str, Any]) -> bool:
    """Return whether a row has lists or objects nested more than MAX_NESTING deep."""
    level: list[Any] = [row]
    for _ in range(MAX_NESTING):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [value for value in chain(*inside) if isinstance(value, dict | list)]
    return bool(level)
