"""From one typed board to a whole deal or a position, checked against its game."""

from collections import Counter

from tripeaks_cli.boards.text.board import Piles, TypedBoard
from tripeaks_cli.boards.text.doubts import pile_sizes
from tripeaks_cli.boards.text.entry import Entry
from tripeaks_cli.boards.text.faults import check_words, listed
from tripeaks_cli.boards.text.forms import recognise
from tripeaks_cli.boards.text.games import Expected, Games, Stated
from tripeaks_cli.boards.text.lines import Pile
from tripeaks_cli.boards.text.pack import check_one_deck, identify
from tripeaks_cli.boards.text.tokens import UNSEEN
from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.cards import CARD_NAMES, DECK_SIZE, NO_CARD, UNKNOWN
from tripeaks_cli.game.deal import Deal
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.variant import Variant

_FOR_POSITIONS = "For a position, use `tripeaks advise` or `tripeaks solve --goal reveal`"


def entry_of(board: TypedBoard, stated: Stated, games: Games) -> Entry:
    check_words(board)
    numbers = [line.number for line in board.lines if line.words or line.stock_count is not None]
    numbers = numbers or [line.number for line in board.lines]
    first, last = numbers[0], numbers[-1]
    expected = games.expected(first, stated)
    with located(f"line {first}" if first == last else f"lines {first}-{last}"):
        if expected.guessing:
            names = [token.name for token in board.tokens + board.pile(Pile.GONE)]
            check_one_deck(names, expected, may_be_short=_says_it_is_played(board))
        if not board.rows:
            raise TripeaksError("there is no tableau")
        piles = recognise(board, expected)
        _check_illustration(board, piles)
        _check_rows_are_in_order(board, piles, expected)
        if len(piles.waste) > 1:
            raise TripeaksError(
                f"{pile_sizes(board, expected)}: give only the top card after Waste:, "
                "and those beneath it after Gone:"
            )
        if piles.game:
            if stated.get("game", piles.game) != piles.game:
                raise TripeaksError(
                    f"this board is laid out as {piles.game} but marked as {stated['game']}"
                )
            if not expected.named or piles.game != expected.variant.name:
                stated = {**stated, "game": piles.game}
                if expected.named:
                    games.expected(first, stated)  # says what the shape contradicts
        entry = _dealt(first, board, piles, expected.rival(piles.game), expected)
        if entry.position and not games.positions:
            raise _not_a_deal(entry.position)
    return entry._replace(stated=stated)


def _says_it_is_played(board: TypedBoard) -> bool:
    """If not, a card that is missing may be a slip of typing."""
    return board.has_gaps or Pile.GONE in board.piles or board.stock_count is not None


def _check_illustration(board: TypedBoard, piles: Piles) -> None:
    """Whoever fills in a card on the picture alone must not be passed over."""
    typed = {UNSEEN, *(token.name for token in piles.tableau)}
    for name in (token.name for token in board.illustration):
        if name not in typed:
            raise TripeaksError(
                f"the picture has {name}, but the Tableau: line does not: it is that line "
                "which is read, so change it too"
            )


def _check_rows_are_in_order(board: TypedBoard, piles: Piles, expected: Expected) -> None:
    numbers = [number for line in board.lines for number in line.row_numbers]
    if numbers != sorted(numbers) and (piles.game == "golf" or not expected.guessing):
        raise TripeaksError(
            "the rows are not numbered in order: type the most buried first, as row 1"
        )


def _dealt(
    line: int, board: TypedBoard, piles: Piles, variant: Variant, expected: Expected
) -> Entry:
    tokens = piles.tableau + piles.waste + piles.stock + board.pile(Pile.GONE)
    cards, made_up_suits, notes = identify([token.name for token in tokens], variant)
    size, stock_start = variant.layout.size, variant.layout.size + len(piles.waste)
    stock_end = stock_start + len(piles.stock)
    if expected.guessing and stock_end == DECK_SIZE > variant.line_length and not board.has_gaps:
        stock_end = stock_start + variant.stock_size
        notes.append(
            f"the deal was cut to a stock of {variant.stock_size}: "
            f"its last {DECK_SIZE - stock_end} cards are not used"
        )
    deal = Deal(cards[:size], cards[size] if piles.waste else NO_CARD, cards[stock_start:stock_end])
    gone = bytes(card for card in cards[stock_end:] if card != UNKNOWN)
    position: Observation | None = None
    if _is_whole(deal, variant):
        if not expected.is_deal_line(variant.line(deal)) or variant is not expected.variant:
            variant.check_line(variant.line(deal))
        if gone:
            variant.check_counts(variant.line(deal) + gone)
    else:
        position = Observation(variant, deal, gone).checked()
        notes.append(_check_stock_is_given(position, board))
        if not (board.has_gaps or Pile.GONE in board.piles):
            position, note = _with_missing_as_gone(position, board, made_up_suits)
            notes.append(note)
    note = "; ".join(filter(None, [*notes, piles.note]))
    line_of_cards = bytes(variant.line_length) if position else variant.line(deal)
    return Entry(line, line_of_cards, made_up_suits=made_up_suits, note=note, position=position)


def _is_whole(deal: Deal, variant: Variant) -> bool:
    cards = variant.line(deal)
    has_its_waste = (deal.waste != NO_CARD) == variant.has_first_waste
    is_all_there = len(deal.stock) == variant.stock_size and NO_CARD not in cards
    return has_its_waste and is_all_there and UNKNOWN not in cards


def _check_stock_is_given(position: Observation, board: TypedBoard) -> str:
    """A stock left out by mistake would give a false proof. Returns a note, or nothing."""
    is_given = position.deal.stock or board.piles.get(Pile.STOCK) or board.stock_count is not None
    has_cards_for_one = position.unseen().total() > position.unknown_count
    if is_given or not (position.variant.stock_size and has_cards_for_one):
        return ""
    if board.is_labelled and Pile.STOCK not in board.piles:
        raise TripeaksError(
            "the stock is missing: add `Stock: 12 cards`, its cards, or `Stock: empty`"
        )
    return "no stock is given, so it is taken as empty"


def _with_missing_as_gone(
    position: Observation, board: TypedBoard, ranks_only: bool
) -> tuple[Observation, str]:
    """Cards are missing, and nothing says that they were played. The note says what is assumed."""
    variant, count = position.variant, _count(position)
    short = variant.line_length - count
    if short < 1:
        return position, ""
    if short == 1 and board.stock_count is None:
        raise TripeaksError(
            f"{count} cards instead of {variant.line_length}: one is missing. "
            "If it has been played, list it after Gone:"
        )
    missing = variant.cards - Counter(variant.line(position.deal))
    if missing.total() != short:
        return (
            position,
            f"{short} of the deal's cards {'is' if short == 1 else 'are'} taken as gone",
        )
    gone = bytes(sorted(missing.elements()))
    names = [CARD_NAMES[card][: 1 if ranks_only else 2] for card in gone]
    note = f"{short} cards are missing, and taken as gone: {listed(names, DECK_SIZE)}"
    return position._replace(gone=gone), note


def _count(position: Observation) -> int:
    cards = position.variant.line(position.deal)
    return len(cards) - cards.count(NO_CARD)


def _not_a_deal(position: Observation) -> TripeaksError:
    if unknown := position.unknown_count:
        cause = f"{unknown} unknown card{'s' * (unknown > 1)}: this command needs every card"
    else:
        count, whole = _count(position), position.variant.line_length
        size = f"{count} cards instead of {whole}: " * (count < whole)
        cause = f"{size}this board is half-played, and this command needs a whole deal"
    return TripeaksError(f"{cause}. {_FOR_POSITIONS}")
