"""What `export` and `repair` share: the format, the usual columns, and the writing of text."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from tripeaks_cli.boards.source import Source
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike, published
from tripeaks_cli.game.choice import GAME_KEYS
from tripeaks_cli.jobs.selection import Filter
from tripeaks_cli.options import EXPORT_FORMATS
from tripeaks_cli.store.columns import DATE, FACTS, PAR
from tripeaks_cli.wording import quoted

_CALENDAR_COLUMNS = (DATE, "number", "redeals", "deal", "difficulty", PAR)
_BY_SUFFIX = {
    **{f".{form}": form for form in EXPORT_FORMATS},
    ".ndjson": "jsonl",
    ".htm": "html",
    ".board": "pysol",
    ".txt": "line",
}


def write_text(pieces: Iterator[str], output: PathLike | None, *, force: bool) -> int:
    """Write the pieces as UTF-8, and return the number of bytes written."""
    target = nullcontext(sys.stdout.buffer) if output is None else published(output, force=force)
    with target as stream:
        size = sum(stream.write(piece.encode()) for piece in pieces)
        stream.flush()
    return size


def format_of(form: str | None, output: PathLike | None, usual: str) -> str:
    """Return the format to write. By default the output's suffix chooses it, or else `usual`."""
    suffix = Path(output).suffix.lower() if output else ""
    if form is None and suffix and suffix not in _BY_SUFFIX:
        raise TripeaksError(
            f"export does not know the format {suffix}: give --format, "
            "or end the name in .txt, .csv, .json, .jsonl, .html or .parquet"
        )
    form = form or _BY_SUFFIX.get(suffix, usual)
    if form not in EXPORT_FORMATS:
        raise TripeaksError(
            f"unknown format {quoted(form)}: choose from {', '.join(EXPORT_FORMATS)}"
        )
    if (form == "parquet" and not output) or (form != "parquet" and suffix == ".parquet"):
        raise TripeaksError(
            "to write a Parquet catalogue, give -o with a name that ends in .parquet. Such a name "
            "cannot be used with any other --format"
        )
    return form


def usual_columns(source: Source, chosen: Filter, form: str, *, daily: bool = False) -> list[str]:
    """Return the columns that a table gets unless the user names them."""
    carried = source.carried_columns
    more = [*source.stored.facts, *chosen.facts]
    if "redeals" in source.stored.columns:  # Our own facts are kept, or else computed again.
        more += source.stored.columns
    usual = source.origins.column_names(set(more) & set(FACTS), with_definition=form == "parquet")
    if daily:
        usual = [*_CALENDAR_COLUMNS, *(name for name in usual if name in GAME_KEYS)]
    first = [DATE] if DATE in carried else []
    return list(dict.fromkeys([*first, *usual, *carried]))
