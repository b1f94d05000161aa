"""Turn the card names of one typed board into a deal or a position, checked against its game."""

from collections import Counter
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from tripeaks_cli.board_text.arrange import Arranged, arrange, pile_sizes
from tripeaks_cli.board_text.board import TypedBoard
from tripeaks_cli.board_text.games import Expected, Games, Stated
from tripeaks_cli.board_text.identify import check_one_deck, identify
from tripeaks_cli.board_text.lex import (
    UNSEEN,
    Pile,
)
from tripeaks_cli.board_text.mistakes import check_words
from tripeaks_cli.board_text.shapes import rows_of
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.cards import (
    CARD_NAMES,
    DECK_SIZE,
    NO_CARD,
    UNKNOWN,
    Deal,
)
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.wording import counted, listed

_NOTHING: Mapping[str, Any] = MappingProxyType({})


class Entry(NamedTuple):
    """One board that has been read from text of any format."""

    line_number: int
    deal_line: bytes  # empty if the board is a position
    stated: Mapping[str, Any] = _NOTHING  # the game, rules and numbering that the text states
    fields: Mapping[str, Any] = _NOTHING  # the values of other catalogue columns
    made_up_suits: bool = False  # whether the text gave only ranks, so that suits were invented
    note: str = ""  # what the reader had to assume
    position: Observation | None = None
    assumes_order: bool = False  # whether nothing showed which cards are the tableau
    is_one_line: bool = True  # whether the tableau's lines did not show its rows or piles
    place: str = ""  # where a row of a table is, such as "item 3"
    own: Mapping[str, Any] = _NOTHING  # the cells of the user's own columns

    def with_note(self, note: str) -> "Entry":
        """Return this entry with `note` in front of any note that it has."""
        return self._replace(note="; ".join(filter(None, (note, self.note))))


MID_GAME = "a typed position (give the whole deal, and the moves with --after)"
_FOR_POSITIONS = "For a position, use `tripeaks advise` or `tripeaks solve --goal reveal`"


def entry_of(board: TypedBoard, stated: Stated, games: Games) -> Entry:
    """Check and arrange the cards of a typed board, and return it as a deal or a position."""
    card_lines = [line for line in board.lines if line.words or line.stock_count is not None]
    card_lines = card_lines or board.lines
    first, last = card_lines[0].number, card_lines[-1].number
    place = f"line {first}" if first == last else f"lines {first}-{last}"
    expected = games.expected(first, stated)
    with located(place):
        _check_special_cards(board, expected)
    check_words(board)
    with located(place):
        may_lack_one = games.positions and board.is_exported
        if expected.whole_deck:
            names = [token.name for token in board.tokens + board.pile(Pile.GONE)]
            check_one_deck(names, expected, may_be_short=may_lack_one or _says_it_is_played(board))
        if not board.rows and not board.is_exported:
            raise TripeaksError("there is no tableau")
        piles = arrange(board, expected)
        _check_illustration(board, piles)
        _check_rows_are_in_order(board, piles.variant)
        if len(piles.waste) > 1:
            raise TripeaksError(
                f"{pile_sizes(board, expected)}: give only the top card after Waste:, "
                "and those beneath it after Gone:"
            )
        if piles.shows_game and expected.rivals:
            stated = _with_game(piles.variant.name, first, stated, games)
        entry = _deal_or_position(first, board, piles, expected)
        if entry.position and not games.positions:
            raise _not_a_deal(entry.position)
    entry = entry.with_note(_ineffective_flags_note(piles, expected))
    assumes_order = not piles.shows_game and Pile.TABLEAU not in board.labels
    is_one_line = not piles.shows_game or max(board.lengths, default=0) >= len(piles.tableau)
    return entry._replace(stated=stated, assumes_order=assumes_order, is_one_line=is_one_line)


def _ineffective_flags_note(piles: Arranged, expected: Expected) -> str:
    """Return a note if --stock-reversed or --open-row-first cannot affect this game, else ""."""
    variant = piles.variant
    notes = []
    if expected.options.stock_reversed and not variant.stock_size and not piles.stock:
        notes.append(
            f"the flag --stock-reversed has no effect, because {variant.title} has no stock"
        )
    if expected.options.open_row_first and len(rows_of(variant.layout).lines) == 1:
        notes.append(
            f"the flag --open-row-first has no effect, because {variant.title} has one row"
        )
    return "; ".join(notes)


def _with_game(name: str, line_number: int, stated: Stated, games: Games) -> Stated:
    """Return `stated` with its game set to `name`, which is the game that a board's shape shows.

    Raise an error if the text, a flag or an earlier board has named a different game.
    """
    if stated.get("game", name) != name:
        raise TripeaksError(f"this board is laid out as {name} but marked as {stated['game']}")
    expected = games.expected(line_number, stated)
    if expected.named and name == expected.variant.name:
        return stated
    if expected.named:
        # This call raises the error that names the flag or board that the shape contradicts.
        games.expected(line_number, {**stated, "game": name})
    return {**stated, "game": name}


def _says_it_is_played(board: TypedBoard) -> bool:
    """Return whether the text shows that play has begun.

    The signs are a gap, a `Gone:` label, or a stock that is given as a number. Without any of them,
    a missing card may be a typing mistake.
    """
    return board.has_gaps or Pile.GONE in board.piles or board.stock_count is not None


def _check_special_cards(board: TypedBoard, expected: Expected) -> None:
    """Refuse input that cannot describe a board with special cards.

    A position is refused, because its cards do not show the state of the special cards, such as
    which ropes are cut. --stock-reversed is refused if the deal line has reserve cards after its
    stock. These are the cards that special cards bring into play later.
    """
    if _says_it_is_played(board) or any(token.name == UNSEEN for token in board.tokens):
        expected.variant.require_plain(MID_GAME)
    if expected.options.stock_reversed and expected.variant.reserve_size:
        expected.variant.require_plain("--stock-reversed")


def _check_illustration(board: TypedBoard, piles: Arranged) -> None:
    """Raise an error if the picture has a card that the `Tableau:` line below it lacks.

    Only that line is read, so a card that was typed into the picture alone would be silently lost.
    """
    typed = {UNSEEN, *(token.name for token in piles.tableau)}
    for name in (token.name for token in board.illustration):
        if name not in typed:
            raise TripeaksError(
                f"the picture has {name}, but the Tableau: line does not: only the Tableau: line "
                "is read, so add the card there too"
            )


def _check_rows_are_in_order(board: TypedBoard, variant: Variant) -> None:
    """Refuse a board whose prefixes, such as `Row 2:`, are not in ascending order.

    They are allowed in any order if the lengths of the layout's rows show which row is the top one.
    """
    numbers = [number for line in board.lines for number in line.row_numbers]
    lengths = rows_of(variant.layout).lengths
    if numbers != sorted(numbers) and lengths == lengths[::-1]:
        raise TripeaksError(
            "the rows are not numbered in order: type the most buried row first, as row 1"
        )


def _deal_or_position(
    line_number: int, board: TypedBoard, piles: Arranged, expected: Expected
) -> Entry:
    """Return the arranged cards as a deal if none is gone or unknown, or else as a position."""
    variant = piles.variant
    tokens = piles.tableau + piles.waste + piles.stock + board.pile(Pile.GONE)
    cards, made_up_suits, notes = identify([token.name for token in tokens], variant)
    if variant.specials:
        variant.check_deal_line(cards)
        note = "; ".join(notes + piles.notes)
        return Entry(line_number, cards, made_up_suits=made_up_suits, note=note)
    size = variant.layout.size
    stock_start = size + len(piles.waste)
    stock_end = stock_start + len(piles.stock)
    is_whole_deck = expected.whole_deck and stock_end == DECK_SIZE and not board.has_gaps
    if is_whole_deck and variant.deal_line_length < DECK_SIZE:
        stock_end = stock_start + variant.stock_size
        notes.append(
            f"the deal was cut to a stock of {variant.stock_size}: "
            f"its last {DECK_SIZE - stock_end} cards are not used"
        )
    deal = Deal(
        tableau=cards[:size],
        waste=cards[size] if piles.waste else NO_CARD,
        stock=cards[stock_start:stock_end],
    )
    gone = bytes(card for card in cards[stock_end:] if card != UNKNOWN)
    deal_line = b""
    position: Observation | None = None
    if _is_whole(deal, variant):
        deal_line = variant.deal_line(deal)
        if not expected.is_deal_line(deal_line) or variant is not expected.variant:
            variant.check_deal_line(deal_line)
        if gone:
            variant.check_counts(deal_line + gone)
    else:
        position = Observation(variant, deal, gone).checked()
        notes.append(_check_stock_is_given(position, board))
        if not (board.has_gaps or Pile.GONE in board.piles):
            position, note = _with_missing_as_gone(position, board, made_up_suits)
            notes.append(note)
    note = "; ".join(filter(None, [*notes, *piles.notes]))
    return Entry(line_number, deal_line, made_up_suits=made_up_suits, note=note, position=position)


def _is_whole(deal: Deal, variant: Variant) -> bool:
    """Return whether no move has been made in `deal`, and all its cards are known."""
    cards = variant.deal_line(deal)
    has_its_waste = (deal.waste != NO_CARD) == variant.has_first_waste
    is_all_there = len(deal.stock) == variant.stock_size and NO_CARD not in cards
    return has_its_waste and is_all_there and UNKNOWN not in cards


def _check_stock_is_given(position: Observation, board: TypedBoard) -> str:
    """Guard against a stock that was left out by mistake, which would give a false verdict.

    Raise an error if the board has labels, but none for the stock. Return a note if the stock is
    only assumed to be empty, and otherwise an empty string.
    """
    is_given = position.deal.stock or board.piles.get(Pile.STOCK) or board.stock_count is not None
    has_cards_to_spare = position.unseen().total() > position.unknown_count
    if is_given or board.is_exported or not (position.variant.stock_size and has_cards_to_spare):
        return ""
    if board.is_labelled and Pile.STOCK not in board.piles:
        raise TripeaksError(
            "the stock is missing: add `Stock:` followed by the stock's cards, by a count such as "
            "`12 cards`, or by `empty`"
        )
    return "no stock is given, so it is taken as empty"


def _with_missing_as_gone(
    position: Observation, board: TypedBoard, ranks_only: bool
) -> tuple[Observation, str]:
    """Treat the cards that a position lacks as played, although the text does not say so.

    Return the position and a note on what was assumed. A single missing card is more likely to be
    a typing mistake, so it is usually an error.
    """
    variant = position.variant
    count = _card_count(position)
    shortfall = variant.deal_line_length - count
    if shortfall < 1:
        return position, ""
    has_moved = bytes([position.deal.waste]) != variant.deck.named_waste
    if shortfall == 1 and board.stock_count is None and not (board.is_exported and has_moved):
        raise TripeaksError(
            f"there are {count} cards instead of {variant.deal_line_length}. If the missing card "
            "has been played, list it after Gone:"
        )
    missing = variant.cards - Counter(variant.deal_line(position.deal))
    verb = "is" if shortfall == 1 else "are"
    if missing.total() != shortfall:
        # Some cards are unknown or were never dealt, so we cannot tell which ones were played.
        return (
            position,
            f"{shortfall} of the deal's cards {verb} missing, and assumed to have been played",
        )
    gone = bytes(sorted(missing.elements()))
    names = [CARD_NAMES[card][0] if ranks_only else CARD_NAMES[card] for card in gone]
    note = (
        f"{counted(shortfall, 'card')} {verb} missing, and assumed to have been played: "
        f"{listed(names, DECK_SIZE)}"
    )
    return position._replace(gone=gone), note


def _card_count(position: Observation) -> int:
    """Return the number of cards in the tableau, the waste and the stock, seen or not."""
    cards = position.variant.deal_line(position.deal)
    return len(cards) - cards.count(NO_CARD)


def _not_a_deal(position: Observation) -> TripeaksError:
    """Return the error for a position that was given to a command that needs a whole deal."""
    if position.unknown_count:
        cause = (
            f"the board has {counted(position.unknown_count, 'unknown card')}, but this command "
            "needs every card"
        )
    else:
        count, whole = _card_count(position), position.variant.deal_line_length
        size = f"there are {count} cards instead of {whole}, so " if count < whole else ""
        cause = f"{size}this board is half-played, and this command needs a whole deal"
    return TripeaksError(f"{cause}. {_FOR_POSITIONS}")
