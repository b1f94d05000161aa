"""The shuffles from which `compare` deals each of its variants."""

import logging
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.boards.given import Boards
from tripeaks_cli.boards.numbers import LAST_NUMBER, NumberRuns
from tripeaks_cli.boards.open import open_boards
from tripeaks_cli.boards.source import Source, numbered_origin
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.board_options import BoardOptions
from tripeaks_cli.game.choice import dealt_alike
from tripeaks_cli.game.combinations import Combinations
from tripeaks_cli.game.gamefile import definition_of
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import Numbering
from tripeaks_cli.store.batch import Origins

_log = logging.getLogger(__name__)


class Shuffles(NamedTuple):
    numbers: NumberRuns
    # For imported deals, each row holds the top of the deck that its deal line was dealt from.
    decks: NDArray[np.uint8] | None = None


def shuffles_to_compare(
    boards: Boards | None, combinations: Combinations, options: BoardOptions
) -> tuple[Shuffles, Origins]:
    """Return the shuffles, which by default are all, and the origin of each variant."""
    if boards is None:
        boards = range(1, LAST_NUMBER[Numbering(options.numbering or Numbering.NATIVE)] + 1)
    if combinations.games:
        variants = combinations.variants(options.encoding)
        # A file is read as the first game, with the longest stock that will be needed.
        of_first_game = (each for each in variants if dealt_alike(each, variants[0]))
        longest = max(of_first_game, key=lambda each: each.stock_size)
        source = open_boards(boards, replace(options, game=longest)).rereadable()
    else:
        source = open_boards(boards, options).rereadable()
        own_game = definition_of(source.origin.variant)
        variants = combinations._replace(games=[own_game]).variants()
    first = source.origin
    if any(origin.numbering != first.numbering for origin in source.origins):
        source.origins.require_one("compare", source.name)
    numbers = _numbers_of(source)
    if first.numbering is not Numbering.IMPORTED:
        options = replace(options, numbering=first.numbering, raw=True)
        # Each variant is put back into its origin, because it remembers which file it came from.
        origins = (
            replace(numbered_origin(replace(options, game=each)), variant=each) for each in variants
        )
        return Shuffles(numbers), Origins(origins)
    source.origins.require_one("compare", source.name)
    deals = np.concatenate([batch.columns["deal"] for batch in source.batches(facts=False)])
    if first.variant.deck.named_waste:
        deals = np.delete(deals, first.variant.layout.size, axis=1)
    possible = _dealt_from(source, variants)
    return Shuffles(numbers, deals), Origins(replace(first, variant=each) for each in possible)


def _numbers_of(source: Source) -> NumberRuns:
    if all(part.numbers for part in source.parts):
        runs = [run for part in source.parts if part.numbers for run in part.numbers.runs]
    else:
        batches = source.batches(facts=False)
        runs = NumberRuns(range(n, n + 1) for batch in batches for n in batch.values("number")).runs
    for earlier, later in pairwise(sorted(runs, key=lambda run: run.start)):
        if later.start < earlier.stop:
            raise TripeaksError(f"board {later.start} appears twice: give each board once")
    return NumberRuns(runs)


def _dealt_from(source: Source, variants: list[Variant]) -> list[Variant]:
    """Return the variants that need only cards that the source's deal lines show."""
    own = source.origin.variant
    possible = [
        variant
        for variant in variants
        if variant.deck.parts == own.deck.parts
        and variant.cards_dealt <= own.cards_dealt
        and not own.layout.wild & ~variant.layout.wild
    ]
    if impossible := [variant for variant in variants if variant not in possible]:
        cause = f"{impossible[0]} needs cards that the deals of {source.name} do not have"
        if not possible:
            raise TripeaksError(cause)
        _log.warning("Skipping %s of the variants: %s.", len(impossible), cause)
    return possible
