"""Convert whole arrays of deals and move lists to text, and deal lines back to arrays.

`game/` has simpler functions that convert one deal or move list at a time.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tripeaks_cli.game.cards import (
    CARD_BY_NAME,
    CARD_NAMES,
    DRAW,
    MAX_SPOTS,
    NO_MOVE,
    UNKNOWN,
    WILD,
)
from tripeaks_cli.game.layout import spots_in
from tripeaks_cli.game.notation import spell_moves
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.interface import words

# Text is built from codes of one byte. A card's code is its usual number, and the codes below
# come after those of the cards.
_DRAWING = UNKNOWN + 1  # a draw
_NOTHING = UNKNOWN + 2  # padding, which gives no text
_LINE_END = UNKNOWN + 3
_FIRST_SPOT = UNKNOWN + 4  # the suffix "@0", and the next codes are "@1", "@2" and so on

_SPELLINGS = {card: f" {name}" for card, name in CARD_NAMES.items()}
_SPELLINGS |= {_DRAWING: " d", _LINE_END: "\n"}
_SPELLINGS |= {_FIRST_SPOT + spot: f"@{spot}" for spot in range(MAX_SPOTS)}
# The text of each code, padded to four bytes with zeros.
_WORDS = np.array([_SPELLINGS.get(code, "") for code in range(256)], "S4").view(np.uint32)

# Indexed by a card's name as a 16-bit integer, this gives the card, or UNKNOWN for any other name.
_CARD_BY_NAME = np.full(1 << 16, UNKNOWN, np.uint8)
for _name, _card in CARD_BY_NAME.items():
    _CARD_BY_NAME[int.from_bytes(_name.encode(), "little")] = _card


def deal_letters(deals: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return each deal line as a row of ASCII codes, with a space between its cards."""
    letters = np.full((len(deals), 3 * deals.shape[1] - 1), ord(" "), np.uint8)
    spelled = _WORDS.take(deals).view(np.uint8)  # a space, a rank, a suit and a zero for each card
    letters[:, 0::3] = spelled[:, 1::4]
    letters[:, 1::3] = spelled[:, 2::4]
    return letters


def spell_deals(deals: NDArray[np.uint8]) -> list[str]:
    """Return a line of text for each row of cards, or of any other codes."""
    line_ends = np.full((len(deals), 1), _LINE_END, np.uint8)
    text = _WORDS.take(np.hstack([deals, line_ends])).tobytes().translate(None, b"\0").decode()
    return [line[1:] for line in text.split("\n")[:-1]]


def spell_move_lists(
    variant: Variant, deals: NDArray[np.uint8], move_lists: NDArray[np.uint8]
) -> list[str]:
    """Return each deal's move list as text, as `notation.spell_moves` writes it.

    The moves start at the opening position, and each row is padded with NO_MOVE.
    """
    if variant.specials:  # special cards can change during play, so each move is played out
        openings = (Position.opening(variant, variant.deal(deal.tobytes())) for deal in deals)
        played = ([move for move in moves if move != NO_MOVE] for moves in move_lists.tolist())
        return list(map(spell_moves, openings, played))
    code_by_move = np.full((len(deals), NO_MOVE + 1), _NOTHING, np.uint8)
    code_by_move[:, : variant.layout.size] = deals[:, : variant.layout.size]
    code_by_move[:, DRAW] = _DRAWING
    codes = np.take_along_axis(code_by_move, move_lists, axis=1)
    if max(variant.cards.values()) > 1:
        # Follow each card with its spot wherever the card alone would be ambiguous.
        is_ambiguous = _has_open_copy(variant, deals, move_lists)
        spots = np.where(is_ambiguous, move_lists + _FIRST_SPOT, _NOTHING)
        codes = np.stack([codes, spots], axis=2).reshape(len(deals), 2 * move_lists.shape[1])
    return spell_deals(codes)


def _has_open_copy(
    variant: Variant, deals: NDArray[np.uint8], move_lists: NDArray[np.uint8]
) -> NDArray[np.bool_]:
    """Return, for each move, whether the card that it takes is identical to another open card."""
    layout = variant.layout
    rows = np.arange(len(deals))
    bits = words([1 << spot if spot < layout.size else 0 for spot in range(NO_MOVE + 1)])
    # In a row that has no copy left, `copy_spot` below is MAX_SPOTS. So `covered_by` is padded to
    # make that a valid index.
    padding = [0] * (MAX_SPOTS + 1 - layout.size)
    covered_by = words([*layout.covered_by, *padding])
    spots_of_card = np.zeros((len(deals), UNKNOWN + 1), np.int64)
    for spot in range(layout.size):
        spots_of_card[rows, deals[:, spot]] |= bits[spot]
    tableau = words([layout.full]).repeat(len(deals))
    found = np.zeros(move_lists.shape, bool)
    for step, moves in enumerate(move_lists.T):
        taken = deals[rows, np.minimum(moves, layout.size - 1)]
        copies = np.where(moves < DRAW, spots_of_card[rows, taken] & tableau & ~bits[moves], 0)
        while copies.any():
            copy = copies & -copies  # the lowest bit
            copy_spot = np.bitwise_count((copy - 1).view(np.uint64))
            found[:, step] |= (copy != 0) & (tableau & covered_by[copy_spot] == 0)
            copies ^= copy
        tableau &= ~bits[moves]
    return found


def parse_deals(
    variant: Variant, letters: NDArray[np.uint8]
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Return a row of cards for each row of ASCII codes, and a mask of the rows that are valid.

    A valid row is spelled exactly as `deal_letters` spells it, and is a possible deal of the game.
    The cards of an invalid row are meaningless.
    """
    names = sliding_window_view(letters, 2, axis=1)[:, ::3].view("<u2")[..., 0]
    deals = _CARD_BY_NAME.take(names)
    is_spaced = (letters[:, 2::3] == ord(" ")).all(axis=1)
    return deals, is_spaced & _can_deal(variant, deals)


def _can_deal(variant: Variant, deals: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Return a mask of the deals that `Variant.check_deal_line` would accept."""
    in_deck = np.array([variant.cards[code] for code in range(UNKNOWN + 1)], np.int64)
    if in_deck.max() == 1:
        # No card may repeat, so a bit set can count the cards. That is several times as fast.
        dealt = np.bitwise_or.reduce(np.left_shift(1, deals, dtype=np.int64), axis=1)
        deck = (in_deck << np.arange(len(in_deck))).sum()
        valid = np.bitwise_count(dealt & deck) == deals.shape[1]
    else:
        # Each row gets its own range of bins, so that one call counts the cards of every row.
        cells = deals + len(in_deck) * np.arange(len(deals))[:, None]
        counts = np.bincount(cells.ravel(), minlength=len(in_deck) * len(deals))
        valid = np.all(counts.reshape(-1, len(in_deck)) <= in_deck, axis=1)
    for spot in spots_in(variant.layout.wild):
        valid &= deals[:, spot] == WILD
    if named_waste := variant.deck.named_waste:
        valid &= deals[:, variant.layout.size] == named_waste[0]
    return np.asarray(valid)
