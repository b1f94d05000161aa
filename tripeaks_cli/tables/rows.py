"""What a command asks of a table, and the rows that it gets, whatever the format."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from tripeaks_cli.decoding import MAX_LINE
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.tables.cells import is_empty, slug, text_of


class Schema(NamedTuple):
    """The table that a command wants."""

    # The columns that the command knows. Their headings may have any case, spaces or hyphens.
    names: frozenset[str]
    # A header must have a name from each of these groups. With none, one known name is enough.
    needed: tuple[tuple[str, ...], ...]
    wanted: str  # describes such a header, for messages
    longest_row: int = MAX_LINE  # characters
    fewest_cells: int = 1  # in a CSV header
    bare_value: str = ""  # the column that a JSON value stands for if it is not an object
    listed_under: str = ""  # the key under which a JSON object may list the rows

    def known_in(self, headings: Sequence[str]) -> set[str]:
        return set(map(slug, headings)) & self.names

    def accepts(self, names: Collection[str]) -> bool:
        return bool(names) and all(any(name in names for name in group) for group in self.needed)


class Row(NamedTuple):
    place: str  # such as "line 7"
    position: int  # the number of the line, or the index of the row, item or DataFrame row
    cells: dict[str, Any]  # A known column has its usual name, and any other has its heading.
    problem: str = ""  # why the row cannot be read, if it cannot
    is_text: bool = False  # whether the format has no types, so that every cell is text


@lru_cache(maxsize=16)
def column_names(headings: tuple[str, ...], schema: Schema) -> list[str]:
    """Return a different name for each heading. Raise an error if a known column is there twice."""
    names: dict[str, None] = {}
    for count, heading in enumerate(headings, 1):
        name = text_of(heading).strip().strip("\ufeff\u200b") or f"column_{count}"
        if slug(name) in schema.names:
            name = slug(name)
            if name in names:
                raise TripeaksError(f"there are two {name} columns")
        while name in names:
            name += f"_{count}"
        names[name] = None
    return list(names)


class Header:
    """The headings of a table whose rows all have the same columns."""

    def __init__(self, headings: Sequence[str], schema: Schema) -> None:
        self.names = column_names(tuple(headings), schema)
        if not schema.accepts(schema.names.intersection(self.names)):
            raise TripeaksError(f"no header was found: {schema.wanted}")
        pairs = list(zip(self.names, headings, strict=True))
        self._known = {name: text.strip().lower() for name, text in pairs if name in schema.names}
        self._unnamed = [name for name, heading in pairs if not heading.strip()]

    def cells(self, values: Sequence[Any]) -> dict[str, Any] | None:
        """Return a row's values by column, or None if the row is empty or is the header again."""
        if is_empty(values[0]) and all(map(is_empty, values)):
            return None
        cells = dict(zip(self.names, values, strict=False))
        for name, heading in self._known.items():
            if not (isinstance(cells[name], str) and cells[name].lower() == heading):
                break
        else:
            return None
        for name in self._unnamed:
            if is_empty(cells[name]):
                del cells[name]
        return cells
