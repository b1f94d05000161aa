"""Many deal lines and lines of play at once, to and from text. `game/` does one at a time."""

from typing import Any

import numpy as np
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
from tripeaks_cli.game.notation import spell_line
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.solver.interface import words

_DRAWING, _NOTHING, _LINE_END = range(UNKNOWN + 1, UNKNOWN + 4)
_SPELLINGS = {card: f" {name}" for card, name in CARD_NAMES.items()}
_SPELLINGS |= {_DRAWING: " d", _LINE_END: "\n"}
_FIRST_SPOT = _LINE_END + 1
_SPELLINGS |= {_FIRST_SPOT + spot: f"@{spot}" for spot in range(MAX_SPOTS)}
_WORDS = np.array([_SPELLINGS.get(code, "") for code in range(256)], "S4").view(np.uint32)

_CARD_BY_BYTES = np.full((256, 256), UNKNOWN, np.uint8)
for _name, _card in CARD_BY_NAME.items():
    _CARD_BY_BYTES[ord(_name[0]), ord(_name[1])] = _card


def spell_deals(deals: NDArray[np.uint8]) -> list[str]:
    line_ends = np.full((len(deals), 1), _LINE_END, np.uint8)
    text = _WORDS.take(np.hstack([deals, line_ends])).tobytes().translate(None, b"\0").decode()
    return [line[1:] for line in text.split("\n")[:-1]]


def spell_lines(variant: Variant, deals: NDArray[np.uint8], lines: NDArray[np.uint8]) -> list[str]:
    """Rows of moves from the opening, as `notation.spell_line` writes them."""
    if variant.specials:  # whose cards may change as they are played
        openings = (Position.opening(variant, variant.deal(deal.tobytes())) for deal in deals)
        played = ([move for move in line if move != NO_MOVE] for line in lines.tolist())
        return list(map(spell_line, openings, played))
    by_move = np.full((len(deals), NO_MOVE + 1), _NOTHING, np.uint8)
    by_move[:, : variant.layout.size], by_move[:, DRAW] = deals[:, : variant.layout.size], _DRAWING
    codes = np.take_along_axis(by_move, lines, axis=1)
    if max(variant.cards.values()) > 1:
        spots = np.where(_has_open_twin(variant, deals, lines), lines + _FIRST_SPOT, _NOTHING)
        codes = np.stack([codes, spots], axis=2).reshape(len(deals), 2 * lines.shape[1])
    return spell_deals(codes)


def _has_open_twin(
    variant: Variant, deals: NDArray[np.uint8], lines: NDArray[np.uint8]
) -> NDArray[np.bool_]:
    """For each move, whether another open card is the same as the one taken."""
    layout, rows = variant.layout, np.arange(len(deals))
    bits = words([1 << spot if spot < layout.size else 0 for spot in range(NO_MOVE + 1)])
    covered_by = words([*layout.covered_by, *[0] * (MAX_SPOTS + 1 - layout.size)])
    spots_of_card = np.zeros((len(deals), UNKNOWN + 1), np.int64)
    for spot in range(layout.size):
        spots_of_card[rows, deals[:, spot]] |= bits[spot]
    tableau, found = words([layout.full]).repeat(len(deals)), np.zeros(lines.shape, bool)
    for step, moves in enumerate(lines.T):
        taken = deals[rows, np.minimum(moves, layout.size - 1)]
        twins = np.where(moves < DRAW, spots_of_card[rows, taken] & tableau & ~bits[moves], 0)
        while twins.any():
            twin = twins & -twins
            twin_spot = np.bitwise_count((twin - 1).view(np.uint64))
            found[:, step] |= (twin != 0) & (tableau & covered_by[twin_spot] == 0)
            twins ^= twin
        tableau &= ~bits[moves]
    return found


def parse_deals(variant: Variant, lines: list[Any]) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """The cards of exact deal lines, and which lines are such, and ones that the game can deal."""
    length = 3 * variant.line_length
    padded = [f"{line} " if line and len(line) == length - 1 else "?" * length for line in lines]
    text = np.frombuffer("".join(padded).encode("ascii", "replace"), np.uint8)
    text = text.reshape(len(lines), variant.line_length, 3)
    deals = _CARD_BY_BYTES[text[..., 0], text[..., 1]]
    return deals, (text[..., 2] == ord(" ")).all(axis=1) & _can_deal(variant, deals)


def _can_deal(variant: Variant, deals: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """As `Variant.check_line`."""
    codes = UNKNOWN + 1
    cells = deals + codes * np.arange(len(deals))[:, None]
    counts = np.bincount(cells.ravel(), minlength=codes * len(deals)).reshape(-1, codes)
    sound: NDArray[np.bool_] = np.all(counts <= [variant.cards[c] for c in range(codes)], axis=1)
    for spot in spots_in(variant.layout.wild):
        sound &= deals[:, spot] == WILD
    for named in variant.deck.named_waste:
        sound &= deals[:, variant.layout.size] == named
    return sound
