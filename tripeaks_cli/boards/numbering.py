"""Board numbers: reading them, and the deals that they stand for."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tripeaks_cli.catalogue.columns import MAX_STORED_NUMBER
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import CARD_BY_NAME, DECK_SIZE, RANKS, Deck
from tripeaks_cli.game.rules import Rules
from tripeaks_cli.solver.draws import Lines, Verdicts, solve
from tripeaks_cli.solver.inputs import Positions
from tripeaks_cli.solver.shuffle import shuffles
from tripeaks_cli.solver.sweep import LANES

LAST_NUMBER = {"native": 10**15 - 1, "pysolfc": 10**20 - 1}
_PYSOLFC_SWITCH = 32_000

_NUMBER = r"(\d{1,3}(?:[,_]\d{3}){1,30}|\d{1,100})"
_RANGE = re.compile(rf"\s*{_NUMBER}(?:\s*[-\N{{EN DASH}}]\s*{_NUMBER})?\s*", re.ASCII)
_PYSOLFC_MARK = re.compile(r"(?:#\s*(?:ms)?|ms)(?=\d)", re.ASCII | re.IGNORECASE)


def parse_range(text: str) -> range | None:
    """`42` or `1-5,000`, inclusive; None if the text is neither."""
    if not (match := _RANGE.fullmatch(text)):
        return None
    first, last = (int(re.sub("[,_]", "", end or match[1])) for end in match.groups())
    if last < first:
        raise TripeaksError(f"the range {text} is reversed: write {last}-{first}")
    return range(first, last + 1)


def parse_pysolfc_range(text: str) -> range | None:
    """Numbers as PySolFC shows them: `#ms24`, `#47038300998351211829`; None for other text."""
    if not _PYSOLFC_MARK.match(text.strip()):
        return None
    numbers = parse_range(_PYSOLFC_MARK.sub("", text))
    if numbers and "ms" in text.lower() and numbers[-1] >= _PYSOLFC_SWITCH:
        other = max(numbers[0], _PYSOLFC_SWITCH)
        raise TripeaksError(
            f"ms{other} is a Microsoft deal, and not PySolFC's deal {other}: "
            f"tripeaks deals ms1 to ms{_PYSOLFC_SWITCH - 1} only"
        )
    return numbers


def check_numbers(first: int, last: int, numbering: str) -> None:
    if first < 1:
        raise TripeaksError(f"there is no board {first}: numbers start at 1")
    if last > LAST_NUMBER[numbering]:
        raise TripeaksError(
            f"{last} is too large: {numbering} numbers end at {LAST_NUMBER[numbering]:,}"
        )


def number_column(numbers: range) -> NDArray[Any]:
    if numbers.stop > MAX_STORED_NUMBER:
        return np.array(list(numbers), object)
    return np.arange(numbers.start, numbers.stop, dtype=np.int64)


def first_shuffles(numbers: NDArray[Any], numbering: str) -> NDArray[np.uint8]:
    if numbering == "native":
        return shuffles(numbers)
    decks = bytearray().join(_pysolfc_deck(number) for number in numbers.tolist())
    return np.frombuffer(decks, np.uint8).reshape(-1, DECK_SIZE)


def _pysolfc_deck(number: int) -> Deck:
    from pysol_cards.cards import createCards, ms_rearrange
    from pysol_cards.random import LCRandom31, MTRandom

    # Not pysol_cards' own shuffle(), which keeps the older generator for one deal too many.
    if number < _PYSOLFC_SWITCH:
        talon = LCRandom31(number).shuffle(ms_rearrange(createCards(1)))
    else:
        talon = MTRandom(number).shuffle(createCards(1))
    return bytes(CARD_BY_NAME[RANKS[card.rank - 1] + card.suit_s()] for card in reversed(talon))


def first_solvable(
    numbers: NDArray[Any], rules: Rules, *, with_lines: bool
) -> tuple[NDArray[np.int64], NDArray[np.uint8], Verdicts]:
    """Each number's `redeals`, the shuffle that it then gets, and its verdict."""
    count, lines = len(numbers), Lines.WINNING if with_lines else Lines.NONE
    redeals = np.zeros(count, np.int64)
    found = Verdicts.blank(count, lines)
    pending = np.arange(count)
    while len(pending):
        # Sweep only full lanes while there are enough; then fill them with later shuffles.
        full = len(pending) // LANES * LANES
        rows, waiting = (pending[:full], pending[full:]) if full else (pending, pending[:0])
        tries = max(1, LANES // len(rows))
        attempts = (redeals[rows, None] + np.arange(tries)).ravel()
        decks = shuffles(numbers[rows].repeat(tries), attempts)
        verdicts = solve(Positions.openings(rules, decks), lines)
        solvable = (verdicts.min_left == 0).reshape(-1, tries)
        done, first = solvable.any(axis=1), solvable.argmax(axis=1)
        redeals[rows] += np.where(done, first, tries)
        chosen = (np.arange(len(rows)) * tries + first)[done]
        for kept, new in zip(found, verdicts, strict=True):
            kept[rows[done]] = new[chosen]
        pending = np.concatenate([waiting, rows[~done]])
    return redeals, shuffles(numbers, redeals), found
