"""Convert a board that JSON gives as lists of cards to the text that a person would type for it.

The board may be a state that `play --json` prints, or a board of the solver Solvitaire. Its text is
then read by the parser for typed boards, so that both kinds of input get the same checks.
"""

import json
import re
from typing import Any

from tripeaks_cli.board_text.lex import GAP, MAX_TYPED, UNSEEN, has_suit, names_in, split_words
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import MAX_STOCK, NUMBERED_RANKS
from tripeaks_cli.store.columns import FACTS
from tripeaks_cli.wording import listed

_LONGEST_CARD = 12  # in characters; a longer string is read as a whole deal
# Matches the size of a stock: `23`, or `23.0` after another program has saved it as a float.
_COUNT = re.compile(r"\d{1,3}(\.0)?", re.ASCII)
_PILES = ("tableau", "waste", "stock", "gone", "remembered")
_CARD_IS_TEXT = 'where a card is text such as "7H"'


def is_card_list(value: Any) -> bool:
    """Return whether a value is a non-empty list whose items are each null or a short string."""
    return bool(value) and isinstance(value, list) and all(map(_is_card, value))


def _is_card(value: Any) -> bool:
    return value is None or (isinstance(value, str) and len(value) <= _LONGEST_CARD)


def typed_form(members: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Return a row's board as typed text, and the row's cells that are not part of the board."""
    if "tableau piles" in members:
        return _solvitaire_text(members), {}
    others = dict(members)
    deal = others.pop("deal", None)
    if isinstance(deal, str) and "gone" not in members:
        return deal, others
    piles = {key.lower(): value for key, value in members.items() if key.lower() in _PILES}
    if isinstance(deal, str) or is_card_list(deal):
        return _with_gone(_as_text("deal", deal), piles), others
    if deal is None and "tableau" in piles:
        # Keep the board's number, its settings and the user's own columns. A fact, such as the
        # `solvable` that a hint adds, describes one moment of play and not the board.
        kept = {
            name: value
            for name, value in others.items()
            if name.lower() not in (*_PILES, *FACTS, "redeals") and (name != "number" or value)
        }
        return _labelled_text(piles), kept
    if deal is None and "deal" in members:
        raise TripeaksError("the deal is empty")
    raise TripeaksError(
        'expected a deal, or an object with a "deal" or with "tableau", "waste" and "stock", '
        + _CARD_IS_TEXT
    )


def unread_piles(members: dict[str, Any]) -> str:
    """Return a message if a needed key is missing and an unknown key holds cards, or else ""."""
    if "deal" in members:
        return ""
    if "tableau piles" in members:
        needed = ["tableau piles", "hole", "stock"]
    else:
        needed = ["tableau", "waste", "stock"]
    keys = {key.lower() for key in members}
    if "deal" in keys or keys.issuperset(needed):
        return ""
    unread = [
        json.dumps(key[:40], ensure_ascii=False)
        for key, value in members.items()
        if key.lower() not in (*needed, *_PILES) and _has_cards(value)
    ]
    if not unread:
        return ""
    known = listed(list(map(json.dumps, needed)))
    return f"the cards under {listed(unread)} are not read, because the keys for cards are {known}"


def _has_cards(value: Any) -> bool:
    """Return whether a value is one card or several, as text or in lists."""
    try:
        words = split_words(_as_text("", value)[:MAX_TYPED])
    except (TripeaksError, RecursionError):
        return False
    return bool(words) and all(any(map(has_suit, names_in(word))) for word in words)


def _as_text(key: str, value: Any) -> str:
    """Return a card, a list of cards or a list of rows as text. Null is a card that is gone."""
    if value is None:
        return GAP
    if isinstance(value, str) and (key == "deal" or "\n" not in value):
        return value or GAP
    if type(value) is int:
        return str(value)
    if isinstance(value, list):
        is_rows = all(isinstance(row, list) for row in value)
        cards = [card for row in value for card in row] if is_rows else value
        separator = "\n" if is_rows else " "
        if all(_is_card(card) or type(card) is int for card in cards):
            return separator.join(_as_text(key, part) for part in value)
    raise TripeaksError(f'"{key}" must be a card or a list of cards, {_CARD_IS_TEXT}')


def _with_gone(deal: str, piles: dict[str, Any]) -> str:
    """Return the text of a deal, with a `Gone:` line if the object's `gone` applies to it.

    `gone` belongs with `tableau`, `waste` and `stock`, which may show a later point in play than
    `deal` does. So it is added only if those piles are absent, or hold the same cards as the deal.
    """
    if not is_card_list(piles.get("gone")):
        return deal
    shown = [_as_text(key, piles[key]) for key in ("tableau", "waste", "stock") if piles.get(key)]
    matches_deal = not shown or " ".join(shown).split() == deal.split()
    return f"{deal}\nGone: {_as_text('gone', piles['gone'])}" if matches_deal else deal


def _labelled_text(piles: dict[str, Any]) -> str:
    """Return the piles of an object as lines labelled `Tableau:`, `Waste:` and so on."""
    tableau, stock = piles["tableau"], piles.get("stock")
    # A string such as "7" could be a rank, so it is a count only in a state from `play --json`.
    is_state = "remembered" in piles or "gone" in piles
    if _COUNT.fullmatch(str(stock)) and (is_state or not isinstance(stock, str)):
        stock = int(float(str(stock)))
    is_counted = type(stock) is int
    if type(stock) is int:
        if not 0 <= stock <= MAX_STOCK:
            raise TripeaksError(f'"stock" must be a list of cards, or a count up to {MAX_STOCK}')
        stock = [UNSEEN] * stock
        if isinstance(tableau, list) and isinstance(piles.get("remembered"), dict):
            tableau, stock = _with_remembered(tableau, stock, piles["remembered"])
    lines = [f"Tableau: {_as_text('tableau', tableau)}"]
    if "waste" in piles:
        lines.append(f"Waste: {_as_text('waste', piles['waste']) or GAP}")
    if "stock" in piles:
        # A stock of one card is given an explicit size, because `Stock: 7` could mean seven cards.
        count = "1 cards: " if isinstance(stock, list) and len(stock) == 1 else ""
        lines.append(f"Stock: {count}{_as_text('stock', stock) or GAP}")
    if is_counted or "gone" in piles:
        lines.append(f"Gone: {_as_text('gone', piles.get('gone'))}")
    return "\n".join(lines)


def _with_remembered(
    tableau: list[Any], stock: list[Any], remembered: dict[str, Any]
) -> tuple[list[Any], list[Any]]:
    """Return the tableau and the stock, with the cards in `remembered` filled in.

    `remembered` comes from `play --json`. It holds the cards that were seen during play, and that
    an undo has hidden again. Its keys are their indexes in the deal line. Any of these cards that
    belong to the stock are the next ones to be drawn.
    """
    if not all(key.isdecimal() and len(key) <= 3 for key in remembered):
        raise TripeaksError('the keys of "remembered" must be indexes in the deal line')
    cards = {int(place): card for place, card in remembered.items()}
    drawn_next = [cards[place] for place in sorted(cards) if place >= len(tableau)]
    tableau = [cards.get(spot, card) for spot, card in enumerate(tableau)]
    return tableau, (drawn_next + stock)[: len(stock)]


def _solvitaire_text(board: dict[str, Any]) -> str:
    """Return a Solvitaire board as typed text. Solvitaire draws from the end of its stock list."""
    piles = board["tableau piles"]
    stock = board.get("stock", [])
    hole = board.get("hole")
    waste = [hole] if hole else []
    if not isinstance(piles, list) or not all(
        cards == [] or (is_card_list(cards) and all(cards)) for cards in [*piles, stock, waste]
    ):
        raise TripeaksError(
            'a Solvitaire board has "tableau piles" and "stock" as lists, and a "hole" card, '
            + _CARD_IS_TEXT
        )

    def spelt(cards: list[str]) -> str:
        return " ".join(NUMBERED_RANKS.get(card[:-1], card[:-1]) + card[-1:] for card in cards)

    lines = [f"Waste: {spelt(waste) or GAP}", *(f": {spelt(pile)}" for pile in piles)]
    if "stock" in board:
        lines.append(f"Stock: {spelt(stock[::-1]) or GAP}")
    return "\n".join(lines)
