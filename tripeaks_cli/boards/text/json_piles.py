"""One JSON object, as the text that a person would type for the same board."""

import re
from typing import Any

from tripeaks_cli.boards.text.entry import column_name
from tripeaks_cli.boards.text.tokens import GAP, UNSEEN
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import MAX_STOCK, NUMBERED_RANKS
from tripeaks_cli.rows.columns import CONSTANTS

_LONGEST_CARD = 12  # characters: more is a deal
_COUNT = re.compile(r"\d{1,3}(\.0)?", re.ASCII)  # as other programs may save one again
_PILES = ("tableau", "waste", "stock", "gone", "remembered")


def is_card_list(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(map(_is_card, value))


def _is_card(value: Any) -> bool:
    return value is None or (isinstance(value, str) and len(value) <= _LONGEST_CARD)


def typed_form(members: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The board as text, and the members that are columns."""
    if "tableau piles" in members:
        return _solvitaire(members), {}
    record = {name: cell for key, cell in members.items() if (name := column_name(key))}
    deal = record.pop("deal", None)
    if isinstance(deal, str) and "gone" not in members:
        return deal, record
    piles = {key.lower(): value for key, value in members.items() if key.lower() in _PILES}
    if isinstance(deal, str) or is_card_list(deal):
        return _with_gone(_spelt("deal", deal), piles), record
    if deal is None and "tableau" in piles:
        # The rest, such as `solvable` after a hint, speaks of one moment of play.
        kept = {n: v for n, v in record.items() if n in CONSTANTS or (n == "number" and v)}
        return _labelled(piles), kept
    raise TripeaksError(
        'expected a deal, or an object with a "deal" or with "tableau", "waste" and "stock"'
    )


def _spelt(key: str, value: Any) -> str:
    """A card, a list of them, or a list of rows. Null is a card that is gone."""
    if value is None:
        return GAP
    if isinstance(value, str) and (key == "deal" or "\n" not in value):
        return value or GAP
    if type(value) is int:
        return str(value)
    if isinstance(value, list):
        between = "\n" if all(isinstance(row, list) for row in value) else " "
        cards = [card for row in value for card in row] if between == "\n" else value
        if all(_is_card(card) or type(card) is int for card in cards):
            return between.join(_spelt(key, part) for part in value)
    raise TripeaksError(f'"{key}" must be a card or a list of cards')


def _with_gone(deal: str, piles: dict[str, Any]) -> str:
    """`gone` goes with the piles, which may be further on in play than the deal is."""
    if not is_card_list(piles.get("gone")):
        return deal
    on_table = [_spelt(key, piles[key]) for key in ("tableau", "waste", "stock") if piles.get(key)]
    is_of_deal = not on_table or " ".join(on_table).split() == deal.split()
    return f"{deal}\nGone: {_spelt('gone', piles['gone'])}" if is_of_deal else deal


def _labelled(piles: dict[str, Any]) -> str:
    tableau, stock = piles["tableau"], piles.get("stock")
    is_state = "remembered" in piles or "gone" in piles
    if _COUNT.fullmatch(str(stock)) and (is_state or not isinstance(stock, str)):
        stock = int(float(str(stock)))
    if is_counted := type(stock) is int:
        if not 0 <= stock <= MAX_STOCK:
            raise TripeaksError(f'"stock" must be a list of cards, or a count up to {MAX_STOCK}')
        stock = [UNSEEN] * stock
        if isinstance(tableau, list) and isinstance(piles.get("remembered"), dict):
            tableau, stock = _with_remembered(tableau, stock, piles["remembered"])
    lines = [f"Tableau: {_spelt('tableau', tableau)}"]
    if "waste" in piles:
        lines.append(f"Waste: {_spelt('waste', piles['waste']) or GAP}")
    count = f"{len(stock)} cards: " if isinstance(stock, list) and len(stock) == 1 else ""
    if "stock" in piles:
        lines.append(f"Stock: {count}{_spelt('stock', stock) or GAP}")
    if is_counted or "gone" in piles:
        lines.append(f"Gone: {_spelt('gone', piles.get('gone'))}")
    return "\n".join(lines)


def _with_remembered(
    tableau: list[Any], stock: list[Any], remembered: dict[str, Any]
) -> tuple[list[Any], list[Any]]:
    """Cards seen before an undo, by their place in the deal line. Those of the stock come next."""
    if not all(key.isdecimal() and len(key) <= 3 for key in remembered):
        raise TripeaksError('"remembered" must give cards by their places')
    cards = {int(place): card for place, card in remembered.items()}
    drawn_next = [cards[place] for place in sorted(cards) if place >= len(tableau)]
    tableau = [cards.get(spot, card) for spot, card in enumerate(tableau)]
    return tableau, (drawn_next + stock)[: len(stock)]


def _solvitaire(board: dict[str, Any]) -> str:
    piles, stock, hole = board["tableau piles"], board.get("stock"), [board.get("hole")]
    if not (
        isinstance(piles, list)
        and all(is_card_list(cards) and all(cards) for cards in [*piles, stock or ["-"], hole])
        and isinstance(stock, list)
        and [len(pile) for pile in piles] == [5] * 7
    ):
        raise TripeaksError(
            'a Solvitaire Golf board has 7 "tableau piles" of 5 cards, a "hole" card and a "stock"'
        )

    def spelt(cards: Any) -> str:
        return " ".join(NUMBERED_RANKS.get(card[:-1], card[:-1]) + card[-1:] for card in cards)

    return "\n".join([*map(spelt, piles), f"Waste: {spelt(hole)}", f"Stock: {spelt(stock[::-1])}"])
