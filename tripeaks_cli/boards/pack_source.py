"""Boards from a level pack: its levels, counted from 1, each with its own game."""

from collections.abc import Iterator
from io import TextIOWrapper
from itertools import groupby
from typing import BinaryIO

import numpy as np

from tripeaks_cli.boards.source import Source
from tripeaks_cli.boards.stored_origin import stored_origin
from tripeaks_cli.boards.text.decoding import decoded
from tripeaks_cli.boards.text_source import TextSource
from tripeaks_cli.catalogue.metadata import Metadata
from tripeaks_cli.errors import NoBoardsError, TripeaksError, file_errors, located
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import BoardOptions
from tripeaks_cli.packs.level import Level
from tripeaks_cli.packs.reading import is_pack, read_pack
from tripeaks_cli.packs.writing import MAX_PACK_BYTES
from tripeaks_cli.rows.batch import Batch, Fault
from tripeaks_cli.rows.columns import LEVEL, Columns
from tripeaks_cli.rows.origin import Origin


class PackSource(Source):
    stored = ("number", "deal")
    total: int

    def __init__(self, stream: TextIOWrapper, name: str, options: BoardOptions) -> None:
        self.name, self._options = name, options
        # By identity: equal games may differ in their names and in how they are drawn.
        self._origin_of: dict[int, Origin] = {}
        stream.reconfigure(errors="strict")  # a level's name is passed on as it is read
        try:
            with file_errors("read", name):
                text = stream.read(MAX_PACK_BYTES + 1)
        except UnicodeDecodeError as error:
            raise TripeaksError(f"{name}: this level pack is damaged: {error}") from None
        self._levels = read_pack(text, name, self._add_game)
        if not self._levels:
            raise NoBoardsError(f"{name}: no boards found")
        self.origins = list(dict.fromkeys(self._origin_of.values()))
        self.origin, self.total = self.origins[0], len(self._levels)
        self.metadata = Metadata(first=1, last=self.total, boards=self.total)

    def _add_game(self, definition: str, place: str) -> Variant:
        origin = stored_origin(self._options, {"definition": definition}, place, self.stored)
        self._origin_of[id(origin.variant)] = origin
        return origin.variant

    @property
    def levels(self) -> list[Level]:
        return [level for level in self._levels if isinstance(level, Level)]

    def chunks(self) -> Iterator[Batch]:
        faults = [level for level in self._levels if isinstance(level, Fault)]
        if faults:
            yield Batch(self.origin, _columns(self.origin.variant, []), faults)
        sound = [(n, level) for n, level in enumerate(self._levels, 1) if isinstance(level, Level)]
        for game, run in groupby(sound, lambda pair: id(pair[1].variant)):
            origin = self._origin_of[game]
            yield Batch(origin, _columns(origin.variant, list(run)))


def _columns(variant: Variant, numbered: list[tuple[int, Level]]) -> Columns:
    cards = np.frombuffer(bytearray().join(level.line for _, level in numbered), np.uint8)
    return {
        "number": np.array([number for number, _ in numbered], np.int64),
        "deal": cards.reshape(len(numbered), variant.line_length),
        LEVEL: np.fromiter((level for _, level in numbered), object),
    }


def pack_or_text(
    stream: BinaryIO, name: str, options: BoardOptions, size: int | None = None, *, positions: bool
) -> Source:
    with file_errors("read", name), located(name):
        start, text = decoded(stream, name, options.encoding)
    if is_pack(start):
        return PackSource(text, name, options)
    return TextSource(text, name, options, size, positions=positions)
