"""Deal the boards that numbers stand for, in our own numbering and in PySolFC's.

docs/reference/numbering.md defines both numberings.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import CARD_BY_NAME, DECK_SIZE, RANKS
from tripeaks_cli.game.choice import dealt_alike, usual_variant
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.options import Numbering
from tripeaks_cli.solver.interface import Detail, Starts, Verdicts
from tripeaks_cli.solver.shuffle import shuffles
from tripeaks_cli.store.batch import Origin

# The most shuffles that are tried for one number. A later release may raise this limit, but must
# not lower it, or some boards would cease to exist.
MAX_SHUFFLES = 20_000


class Dealt(NamedTuple):
    redeals: NDArray[np.int64]
    deals: NDArray[np.uint8]
    verdicts: Verdicts


def shuffles_of(
    origin: Origin, numbers: NDArray[Any], redeals: NDArray[Any] | int = 0
) -> NDArray[np.uint8]:
    """Return each number's shuffle after `redeals` redeals. By default, return first shuffles."""
    if origin.numbering is Numbering.PYSOLFC:
        return pysolfc_deals(origin.variant, numbers)
    return shuffles(origin.variant, numbers, redeals)


def first_solvable(origin: Origin, numbers: NDArray[Any], detail: Detail) -> Dealt:
    """Return, for each number, the first of its shuffles that is not proved unsolvable.

    An undecided shuffle is kept, because board N must not depend on the solver's strength.
    """
    variant, solver = origin.variant, origin.solver
    detail = min(detail, Detail.WINNING_MOVES)
    redeals = np.zeros(len(numbers), np.int64)
    found = Verdicts.blank(variant, len(numbers), detail)
    pending = np.arange(len(numbers))  # the rows that have no board yet
    made_progress = True
    while len(pending):
        # The solver works on `solver.lanes` deals at once. While enough numbers are pending, each
        # number gets one lane. Once there are fewer numbers than lanes, the lanes are divided among
        # them, so that several shuffles of each number can be tried at once.
        if made_progress:
            in_full_sweeps = len(pending) // solver.lanes * solver.lanes
            count = in_full_sweeps or len(pending)
        else:
            # The last round found no board. Go on with a single number, so that a game that is
            # almost never solvable soon reaches MAX_SHUFFLES and gives its error.
            count = 1
        rows = pending[:count]
        tries = max(1, solver.lanes // count)
        attempts = redeals[rows, None] + np.arange(tries)
        deals = shuffles(variant, numbers[rows].repeat(tries), attempts.ravel())
        verdicts = solver.solve(Starts.openings(variant, deals), detail)
        kept = (verdicts.solvable != 0).reshape(count, tries) & (attempts < MAX_SHUFFLES)
        done = kept.any(axis=1)
        first = kept.argmax(axis=1)
        redeals[rows] += np.where(done, first, tries)
        found.put(rows[done], verdicts.rows((np.arange(count) * tries + first)[done]))
        pending = np.concatenate([rows[~done], pending[count:]])
        made_progress = bool(done.any())
        exhausted = numbers[redeals >= MAX_SHUFFLES]
        if len(exhausted):
            number = exhausted[0]
            raise TripeaksError(
                f"none of the first {MAX_SHUFFLES:,} shuffles of board {number} can be cleared: "
                f"{variant} is almost never solvable. Give --raw for first shuffles as they are, "
                "a longer --stock, or let `tripeaks levels` build deals that can be won"
            )
    return Dealt(redeals, shuffles(variant, numbers, redeals), found)


# --- PySolFC


NEW_GENERATOR_FROM = 32_000  # PySolFC uses another random generator from this number on
# Our games that PySolFC also has, and whether it moves the Ace of Spades to the end of the deck.
_ACE_LAST = {"tripeaks": False, "golf": False, "black-hole": True, "all-in-a-row": True}
_ACE = bytes([CARD_BY_NAME["AS"]])


def check_in_pysolfc(variant: Variant) -> None:
    """Raise an error unless PySolFC has deals for this game."""
    _moves_the_ace(variant)


def _moves_the_ace(variant: Variant) -> bool:
    """Return whether PySolFC deals the Ace of Spades last. Refuse a game that PySolFC lacks."""
    for name, ace_last in _ACE_LAST.items():
        if dealt_alike(variant, usual_variant(name)):
            return ace_last
    raise TripeaksError(
        f"PySolFC has no deals of {variant.title}: its deal numbers work only for "
        f"{', '.join(_ACE_LAST)}"
    )


def pysolfc_deals(variant: Variant, numbers: NDArray[Any]) -> NDArray[np.uint8]:
    decks = [_deck(number) for number in numbers.tolist()]
    if _moves_the_ace(variant):
        decks = [deck.replace(_ACE, b"") + _ACE for deck in decks]
    rows = np.frombuffer(b"".join(decks), np.uint8).reshape(-1, DECK_SIZE)
    return rows[:, : variant.deal_line_length].copy()


def _deck(number: int) -> bytes:
    """Return PySolFC's shuffled deck for a number, in the order in which it is dealt."""
    from pysol_cards.cards import createCards, ms_rearrange
    from pysol_cards.random import LCRandom31, MTRandom

    # pysol_cards' own shuffle() is not used, because it deals number 32000 with the older random
    # generator, whereas PySolFC deals it with the newer one.
    if number < NEW_GENERATOR_FROM:
        talon = LCRandom31(number).shuffle(ms_rearrange(createCards(1)))
    else:
        talon = MTRandom(number).shuffle(createCards(1))
    return bytes(CARD_BY_NAME[RANKS[card.rank - 1] + card.suit_s()] for card in reversed(talon))
