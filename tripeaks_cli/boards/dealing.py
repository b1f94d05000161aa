"""The deals that board numbers stand for: our own, and PySolFC's."""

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

MAX_SHUFFLES = 20_000  # of one number. It may rise, but not fall: boards would vanish


class Dealt(NamedTuple):
    redeals: NDArray[np.int64]
    deals: NDArray[np.uint8]
    verdicts: Verdicts


def shuffles_of(
    origin: Origin, numbers: NDArray[Any], redeals: NDArray[Any] | int = 0
) -> NDArray[np.uint8]:
    """By default, each number's first shuffle."""
    if origin.numbering is Numbering.PYSOLFC:
        return pysolfc_deals(origin.variant, numbers)
    return shuffles(origin.variant, numbers, redeals)


def first_solvable(origin: Origin, numbers: NDArray[Any], detail: Detail) -> Dealt:
    """Each number's first shuffle that is not proved unsolvable.

    An undecided one is kept, as board N must not depend on the solver's strength.
    """
    variant, solver = origin.variant, origin.solver
    detail = min(detail, Detail.WINNING_LINES)
    redeals, found = np.zeros(len(numbers), np.int64), Verdicts.blank(variant, len(numbers), detail)
    pending, hopeful = np.arange(len(numbers)), True
    while len(pending):
        # Fill whole sweeps with numbers while there are enough, and then with later shuffles.
        # After a round with no win, one number goes on alone: a hopeless game ends soon.
        count = (len(pending) // solver.lanes * solver.lanes or len(pending)) if hopeful else 1
        rows, tries = pending[:count], max(1, solver.lanes // count)
        attempts = redeals[rows, None] + np.arange(tries)
        deals = shuffles(variant, numbers[rows].repeat(tries), attempts.ravel())
        verdicts = solver.solve(Starts.openings(variant, deals), detail)
        kept = (verdicts.solvable != 0).reshape(count, tries) & (attempts < MAX_SHUFFLES)
        done, first = kept.any(axis=1), kept.argmax(axis=1)
        redeals[rows] += np.where(done, first, tries)
        found.put(rows[done], verdicts.rows((np.arange(count) * tries + first)[done]))
        pending, hopeful = np.concatenate([rows[~done], pending[count:]]), bool(done.any())
        for number in numbers[redeals >= MAX_SHUFFLES][:1]:
            raise TripeaksError(
                f"none of the first {MAX_SHUFFLES:,} shuffles of board {number} can be cleared: "
                f"{variant} is almost never solvable. Give --raw for first shuffles as they are, "
                "a longer --stock, or let `tripeaks levels` build deals that can be won"
            )
    return Dealt(redeals, shuffles(variant, numbers, redeals), found)


# --- PySolFC


NEW_GENERATOR_FROM = 32_000
# The games that PySolFC shares with us, and whether it moves the Ace of Spades to the end.
_ACE_LAST = {"tripeaks": False, "golf": False, "black-hole": True, "all-in-a-row": True}
_ACE = bytes([CARD_BY_NAME["AS"]])


def check_in_pysolfc(variant: Variant) -> None:
    _moves_the_ace(variant)


def _moves_the_ace(variant: Variant) -> bool:
    for name, ace_last in _ACE_LAST.items():
        if dealt_alike(variant, usual_variant(name)):
            return ace_last
    raise TripeaksError(
        f"PySolFC has no deals of {variant.title}: its numbers serve {', '.join(_ACE_LAST)}"
    )


def pysolfc_deals(variant: Variant, numbers: NDArray[Any]) -> NDArray[np.uint8]:
    decks = [_deck(number) for number in numbers.tolist()]
    if _moves_the_ace(variant):
        decks = [deck.replace(_ACE, b"") + _ACE for deck in decks]
    rows = np.frombuffer(b"".join(decks), np.uint8).reshape(-1, DECK_SIZE)
    return rows[:, : variant.line_length].copy()


def _deck(number: int) -> bytes:
    from pysol_cards.cards import createCards, ms_rearrange
    from pysol_cards.random import LCRandom31, MTRandom

    # Not pysol_cards' own shuffle(), which keeps the older generator for one deal too many.
    if number < NEW_GENERATOR_FROM:
        talon = LCRandom31(number).shuffle(ms_rearrange(createCards(1)))
    else:
        talon = MTRandom(number).shuffle(createCards(1))
    return bytes(CARD_BY_NAME[RANKS[card.rank - 1] + card.suit_s()] for card in reversed(talon))
