"""Decode the bytes of any text file that the program reads."""

import codecs
import logging

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.wording import quoted

# The code page that is assumed, with a warning, for a file that is not Unicode. It is not detected,
# because a file often has only a word or two outside ASCII, which is too little to go on.
_USUAL_CODE_PAGE = "cp1252"
_UNICODE = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
]
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# The first bytes of some formats that are not plain text, and how a message describes each.
_NOT_TEXT = {
    b"PAR1": "a Parquet file, but text is needed here: `tripeaks export` writes boards as CSV",
    b"PK\3\4": "a zip archive or a workbook: unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Office document or workbook: save it as CSV or plain text",
    b"\x1f\x8b": "compressed with gzip: unpack it, or pipe it through zcat",
    b"%PDF": "a PDF: save it as plain text",
    b"{\\rtf": "rich text: save it as plain text",
}
_log = logging.getLogger(__name__)


def check_encoding(encoding: str) -> None:
    try:
        b"    ".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise TripeaksError(
            f"unknown encoding {quoted(encoding)}: give a name such as cp1251 or shift_jis"
        ) from None


def encoding_of(start: bytes, name: str, code_page: str | None, *, flag_wins: bool = False) -> str:
    """Detect a file's encoding from its first bytes.

    `code_page` is the value of --encoding. One command may read several files, so that flag
    normally applies only to the files that are not Unicode. With `flag_wins`, it applies to any
    file without a byte-order mark, because text in a code page can be valid UTF-8 by chance.
    """
    for signature, what in _NOT_TEXT.items():
        if start.startswith(signature):
            raise TripeaksError(f"this is {what}")
    # ASCII without zero bytes is neither UTF-16 nor UTF-32, so there is nothing to detect.
    if code_page is None and start.isascii() and b"\0" not in start:
        return "utf-8"
    import chardet  # This is imported late, because it takes longer to start than a short command.

    found = chardet.detect(
        start.rstrip(b"\x1a"),  # DOS ends a file with Ctrl+Z.
        max_bytes=len(start) + 1,
        include_encodings=["ascii", *_UNICODE, _USUAL_CODE_PAGE],
        compat_names=False,
    )["encoding"]
    if code_page is None:
        if found == _USUAL_CODE_PAGE and not start.isascii():
            _log.warning(
                "%s is not Unicode, and was read as Windows-1252. If its letters come out wrong, "
                "give its --encoding, such as cp1251.",
                name,
            )
            return found
        return found if found in _UNICODE else "utf-8"

    given = codecs.lookup(code_page).name
    if found in _UNICODE and start:
        if given.startswith(found[:5]):  # The flag names the same kind of Unicode.
            return found
        if not flag_wins or start.startswith(_BYTE_ORDER_MARKS):
            _log.warning("%s is %s, so --encoding does not apply to it.", name, found.upper())
            return found
        _log.warning(
            "%s was read as %s, because --encoding says so. If the file is really %s, leave that "
            "flag out.",
            name,
            code_page,
            found.upper(),
        )
    # Python's stream decoders for "utf-16" and "utf-32" require a byte-order mark, which this file
    # lacks, so assume that it is little-endian.
    return f"{given}-le" if given in ("utf-16", "utf-32") else code_page


def decode(content: bytes, name: str, code_page: str | None) -> str:
    """Decode a whole file, or raise an error that names the first line that cannot be decoded."""
    encoding = encoding_of(content, name, code_page)
    try:
        return content.decode(encoding).removeprefix("\ufeff").rstrip("\x1a")
    except UnicodeDecodeError as error:
        line_number = content.count(b"\n", 0, error.start) + 1
        raise TripeaksError(
            f"line {line_number} is not {encoding} text: "
            "save the file as UTF-8, or give its --encoding"
        ) from None
