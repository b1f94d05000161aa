"""From the names on one typed board to a deal or a position, checked against its game."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter
from types import MappingProxyType
from typing import Any, NamedTuple

from tripeaks_cli.errors import TripeaksError, located
from tripeaks_cli.game.cards import (
    CARD_BY_NAME,
    CARD_NAMES,
    DECK_NAMES,
    DECK_SIZE,
    NO_CARD,
    NUMBERED_RANKS,
    RANKS,
    SUITS,
    UNKNOWN,
    Deal,
)
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.typed.arrange import Arranged, arrange, pile_sizes
from tripeaks_cli.typed.board import TypedBoard
from tripeaks_cli.typed.games import Expected, Games, Stated
from tripeaks_cli.typed.lex import (
    ANY_SPELLING,
    GAP,
    MAX_TYPED,
    NOT_A_CARD,
    UNSEEN,
    WILD,
    FreeSpelling,
    Pile,
    Token,
    TypedLine,
    has_suit,
    scan,
    with_counts_read,
)
from tripeaks_cli.typed.shapes import rows_of
from tripeaks_cli.wording import as_word, counted, listed, quoted

_NOTHING: Mapping[str, Any] = MappingProxyType({})


class Entry(NamedTuple):
    line: int
    cards: bytes  # the deal line, unless this is a position
    stated: Mapping[str, Any] = _NOTHING  # game, rules and numbering, as far as the text shows them
    fields: Mapping[str, Any] = _NOTHING  # the values of other catalogue columns
    made_up_suits: bool = False
    note: str = ""  # what the reader had to assume
    position: Observation | None = None
    assumes_order: bool = False  # whether nothing showed which cards are the tableau

    def with_note(self, note: str) -> "Entry":
        """Return this entry with `note` in front of any note that it has."""
        return self._replace(note="; ".join(filter(None, (note, self.note))))


# --- What is wrong with some words or cards, with the likeliest cause first


_COUNT_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight")
_NEEDS_HEADER = "a table needs a header that names its deal column"
_OWN_LABEL = re.compile(r"\s*([^\W\d][^:]{0,40}):")
_ASSIGNMENT = re.compile(r"\s*(\w+)\s*=")
_ONE_AMONG_RANKS = re.compile(r"(?=.*1(?!0))[0-9atjqk.*?-]+", re.I)
# Each is a word that is no card, and why it may have been typed.
_LIKELY_CAUSES = [
    (re.compile(pattern, re.I), advice)
    for pattern, advice in [
        (r".*\ufffd.*", " (save the file as UTF-8)"),
        (r"\d+", f" (ranks are 1 to 13, and {_NEEDS_HEADER})"),
        (r"jokers|wilds", " (a wild is WW, in a game that has them)"),
        (r"1?o[cdhs]", " (a ten is T, 10 or 0: this has the letter O)"),
        (r"[x_#]+", " (type ?? for a card not seen, and -- for one that is gone)"),
    ]
]


def not_a_card(word: str, line: int, advice: str = "") -> TripeaksError:
    shown = as_word(word)
    if "\ufffd" in shown or not advice:
        advice = next((why for typed, why in _LIKELY_CAUSES if typed.fullmatch(shown)), advice)
    return TripeaksError(f"line {line}: {shown} is not a card{advice}")


def check_words(board: TypedBoard) -> None:
    """Refuse a word that is no card, or that is spelt unlike the others."""
    tokens = [token for line in board.lines for token in line.tokens]
    if all(has_suit(token.name) for token in tokens):
        return
    _check_card_numbers(tokens)
    _check_ones(tokens)
    for line in board.lines:
        for token in (token for token in line.tokens if token.name == NOT_A_CARD):
            if (name := _ASSIGNMENT.match(line.text)) and name[1] == token.word:
                raise TripeaksError(
                    f"line {line.number}: names before = are not read: begin the lines with "
                    "Tableau:, Waste: and Stock:"
                )
            if (
                (label := _OWN_LABEL.match(line.text))
                and token.word in label[1]
                and not line.labels
            ):
                raise TripeaksError(
                    f"line {line.number}: the label {quoted(label[1])} is not known: "
                    "use Tableau:, Waste: and Stock:, or put # before a comment"
                )
            others = sum(token.name == NOT_A_CARD for token in line.tokens)
            is_prose = (line.title_word or others > 1) and len(line.words) > 1 and not line.labels
            raise not_a_card(token.word, token.line, " (a comment starts with #)" * bool(is_prose))
    ranks = [token for token in tokens if len(token.name) == 1]
    suited = [token for token in tokens if has_suit(token.name)]
    if ranks and suited:
        if len({token.word for token in ranks}) > len(suited):
            raise not_a_card(suited[0].word, suited[0].line, " here: the others have no suit")
        counts = f" ({_NEEDS_HEADER})" if ranks[0] is tokens[0] and ranks[0].word.isdigit() else ""
        raise not_a_card(
            ranks[0].word, ranks[0].line, f": it has no suit, and the others do{counts}"
        )


def _check_card_numbers(tokens: list[Token]) -> None:
    """Programs number a deck in too many ways for us to guess."""
    words = {token.word for token in tokens}
    are_numbers = all(word.isascii() and word.isdigit() and len(word) <= 2 for word in words)
    if are_numbers and sum(int(word) > len(RANKS) for word in words) > 2:
        raise TripeaksError(
            f"line {tokens[0].line}: cards numbered 0 to 51, or 1 to 52, are not read: "
            "name them, as in 7H"
        )


def _check_ones(tokens: list[Token]) -> None:
    """Ranks as 1 to 13 can be read only as words of their own, and never beside A, J, Q or K."""
    if any(has_suit(token.name) for token in tokens):
        return
    words = {word.upper() for word in {token.word for token in tokens}}
    for token in tokens:
        in_run = token.name == NOT_A_CARD and _ONE_AMONG_RANKS.fullmatch(token.word[:200])
        if (in_run and len(token.word) > 2) or (token.word == "1" and "0" in words):
            raise TripeaksError(
                f"line {token.line}: with 1 for an Ace, 10 may be a ten, or an Ace and a 0 for "
                "ten: write A for each Ace, or ranks as 1 to 13 with spaces between"
            )
        if NUMBERED_RANKS.get(token.word) in words:
            rank = NUMBERED_RANKS[token.word]
            raise not_a_card(token.word, token.line, f" here: its rank is {rank} elsewhere")


def one_deck_faults(names: list[str]) -> str:
    """How these cards, or ranks, differ from one whole deck. Empty if in too many ways."""
    if any(map(has_suit, names)):
        return _card_faults(names)
    return _rank_faults(Counter(name for name in names if name not in (UNSEEN, GAP, WILD)))


def _card_faults(names: list[str]) -> str:
    faults = []
    missing = [name for name in DECK_NAMES if name not in names]
    for name, count in Counter(names).items():
        if count > 1 and has_suit(name):
            places = listed([str(i) for i, other in enumerate(names, 1) if other == name])
            times = "twice" if count == 2 else f"{count} times"
            faults.append(f"{name} appears {times} (cards {places})")
    if len(faults) > 6:
        return f"{len(faults)} cards appear more than once"
    if 0 < len(missing) <= 8:
        faults.append(f"{listed(missing)} {'is' if len(missing) == 1 else 'are'} missing")
    return listed(faults)


def _rank_faults(typed: Counter[str]) -> str:
    counts = [(typed[rank], rank) for rank in RANKS if typed[rank] != len(SUITS)]
    if len(counts) > 8 or typed.total() < DECK_SIZE - 8:
        counts = [(count, rank) for count, rank in counts if count > len(SUITS)]
    faults = [
        f"{_COUNT_WORDS[count] if count < len(_COUNT_WORDS) else count} {rank}{'s' * (count != 1)}"
        for count, rank in sorted(counts, key=lambda pair: -pair[0])
    ]
    return f"{listed(faults)}, where a deck has four of each rank" if faults else ""


# --- From names to cards: suits are made up, and a lone unknown card is deduced


_CARD_BY_NAME = {name: card for card, name in CARD_NAMES.items()}
# As released, Golf's suits are made up from the places that TriPeaks shows first.
_SHOWN_FIRST_IN_GOLF = range(18, 29)


class Identified(NamedTuple):
    cards: bytes
    made_up_suits: bool
    notes: list[str]


def check_one_deck(names: list[str], expected: Expected, *, may_be_short: bool) -> None:
    """For a game of one whole deck. In the order typed, a message counts as the typist would."""
    names = _without_one_suit(names, expected.variant) or names
    typed = Counter(name for name in names if name not in (UNSEEN, GAP, WILD))
    repeats = any(count > (1 if has_suit(name) else len(SUITS)) for name, count in typed.items())
    count = len(names) - names.count(GAP)
    one_short = count == DECK_SIZE - 1 != expected.variant.line_length and not may_be_short
    if repeats or one_short or count > DECK_SIZE:
        is_miscounted = count > DECK_SIZE or (count < DECK_SIZE and not may_be_short)
        size = f"{count} cards instead of {DECK_SIZE}" * is_miscounted
        hint = "" if repeats or not one_short else ". If it has been played, list it after Gone:"
        raise TripeaksError(": ".join(filter(None, (size, one_deck_faults(names)))) + hint)


def identify(names: list[str], variant: Variant) -> Identified:
    """`names` are those of the tableau in spot order, the waste card, and then any others."""
    notes = []
    if ranks := _without_one_suit(names, variant):
        names = ranks
        notes.append("every card has the same suit, so only the ranks were read")
    ranks_only = any(len(name) == 1 for name in names)
    names = [
        WILD if name == UNSEEN and variant.layout.wild >> place & 1 else name
        for place, name in enumerate(names)
    ]
    if names.count(UNSEEN) == 1:
        left = Counter(_pack_names(variant, ranks_only)) - Counter(names)
        if len(left) == 1:
            names[names.index(UNSEEN)] = missing = next(iter(left))
            notes.append(f"the unknown card must be {missing}")
    if ranks_only:
        _make_up_suits(names, variant)
    return Identified(bytes(map(_CARD_BY_NAME.__getitem__, names)), ranks_only, notes)


def _pack_names(variant: Variant, ranks_only: bool) -> list[str]:
    names = [CARD_NAMES[card] for card in sorted(variant.cards.elements())]
    return [name[0] if ranks_only and has_suit(name) else name for name in names]


def _without_one_suit(names: list[str], variant: Variant) -> list[str] | None:
    """The ranks alone, if every card was given the same suit."""
    suited = list(filter(has_suit, names))
    if len({name[1] for name in suited}) != 1 or len(suited) <= len(RANKS) * variant.deck.decks:
        return None
    return [name[0] if has_suit(name) else name for name in names]


def _make_up_suits(names: list[str], variant: Variant) -> None:
    """The cards on show get theirs first, so that a suit says nothing of the hidden cards."""
    size, decks = variant.layout.size, variant.deck.decks
    unused = {rank: [rank + suit for suit in SUITS * decks] for rank in RANKS}
    for named in map(CARD_NAMES.__getitem__, variant.deck.named_waste):
        if names[size : size + 1] == [named[0]]:
            names[size] = named
            unused[named[0]].remove(named)
    shown = [spot for spot in range(size) if variant.layout.face_up >> spot & 1] + [size]
    first = _SHOWN_FIRST_IN_GOLF if variant.built_in and variant.name == "golf" else shown
    for place in sorted(range(len(names)), key=lambda place: place not in first):
        if (rank := names[place]) in unused:
            if not unused[rank]:
                raise TripeaksError(
                    f"too many {rank}s: the pack of {variant.title} has {len(SUITS) * decks}"
                )
            names[place] = unused[rank].pop(0)


# --- From cards to a whole deal or a position


MID_GAME = "a typed position (give the whole deal, and the moves with --after)"
_FOR_POSITIONS = "For a position, use `tripeaks advise` or `tripeaks solve --goal reveal`"


def entry_of(board: TypedBoard, stated: Stated, games: Games) -> Entry:
    numbers = [line.number for line in board.lines if line.words or line.stock_count is not None]
    numbers = numbers or [line.number for line in board.lines]
    first, last = numbers[0], numbers[-1]
    place = f"line {first}" if first == last else f"lines {first}-{last}"
    expected = games.expected(first, stated)
    with located(place):
        _check_it_suits_specials(board, expected)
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
        entry = _dealt(first, board, piles, expected)
        if entry.position and not games.positions:
            raise _not_a_deal(entry.position)
    entry = entry.with_note(_idle_order_flags(piles, expected))
    assumes_order = not piles.shows_game and Pile.TABLEAU not in board.labels
    return entry._replace(stated=stated, assumes_order=assumes_order)


def _idle_order_flags(piles: Arranged, expected: Expected) -> str:
    """Return a note on the order flags that cannot change this board, or an empty string."""
    notes, variant = [], piles.variant
    if expected.options.stock_reversed and not variant.stock_size and not piles.stock:
        notes.append(f"--stock-reversed has no effect, because {variant.title} has no stock")
    if expected.options.open_row_first and len(rows_of(variant.layout).lines) == 1:
        notes.append(f"--open-row-first has no effect, because {variant.title} has one row")
    return "; ".join(notes)


def _with_game(name: str, line: int, stated: Stated, games: Games) -> Stated:
    """What the text states, with the game that a board's shape shows."""
    if stated.get("game", name) != name:
        raise TripeaksError(f"this board is laid out as {name} but marked as {stated['game']}")
    expected = games.expected(line, stated)
    if expected.named and name == expected.variant.name:
        return stated
    if expected.named:
        games.expected(line, {**stated, "game": name})  # says what the shape contradicts
    return {**stated, "game": name}


def _says_it_is_played(board: TypedBoard) -> bool:
    """If not, a card that is missing may be a slip of typing."""
    return board.has_gaps or Pile.GONE in board.piles or board.stock_count is not None


def _check_it_suits_specials(board: TypedBoard, expected: Expected) -> None:
    """Cards alone do not tell which ropes are cut, or how far the fuses have burnt."""
    if _says_it_is_played(board) or any(token.name == UNSEEN for token in board.tokens):
        expected.variant.require_plain(MID_GAME)
    if expected.options.stock_reversed and expected.variant.reserve_size:
        expected.variant.require_plain("--stock-reversed")


def _check_illustration(board: TypedBoard, piles: Arranged) -> None:
    """Whoever fills in a card on the picture alone must not be passed over."""
    typed = {UNSEEN, *(token.name for token in piles.tableau)}
    for name in (token.name for token in board.illustration):
        if name not in typed:
            raise TripeaksError(
                f"the picture has {name}, but the Tableau: line does not: it is that line "
                "which is read, so change it too"
            )


def _check_rows_are_in_order(board: TypedBoard, variant: Variant) -> None:
    """Unless their lengths show which way up they are."""
    numbers = [number for line in board.lines for number in line.row_numbers]
    lengths = rows_of(variant.layout).lengths
    if numbers != sorted(numbers) and lengths == lengths[::-1]:
        raise TripeaksError(
            "the rows are not numbered in order: type the most buried first, as row 1"
        )


def _dealt(line: int, board: TypedBoard, piles: Arranged, expected: Expected) -> Entry:
    variant = piles.variant
    tokens = piles.tableau + piles.waste + piles.stock + board.pile(Pile.GONE)
    cards, made_up_suits, notes = identify([token.name for token in tokens], variant)
    if variant.specials:
        variant.check_line(cards)
        return Entry(line, cards, made_up_suits=made_up_suits, note="; ".join(notes + piles.notes))
    size, stock_start = variant.layout.size, variant.layout.size + len(piles.waste)
    stock_end = stock_start + len(piles.stock)
    if expected.whole_deck and stock_end == DECK_SIZE > variant.line_length and not board.has_gaps:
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
    note = "; ".join(filter(None, [*notes, *piles.notes]))
    line_of_cards = b"" if position else variant.line(deal)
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
    if is_given or board.is_exported or not (position.variant.stock_size and has_cards_for_one):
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
    has_moved = bytes([position.deal.waste]) != variant.deck.named_waste
    if short == 1 and board.stock_count is None and not (board.is_exported and has_moved):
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
    note = f"{counted(short, 'card')} missing, and taken as gone: {listed(names, DECK_SIZE)}"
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


# --- Choosing the spelling that one board is read in


def plain_cards(text: str) -> bytes:
    """The cards of a line spelt as we write it, quickly. Empty for any other line."""
    try:
        # One call looks up every word. Given one word alone, it gives a number and no tuple.
        return bytes(itemgetter(*text.split(" "))(CARD_BY_NAME)) if " " in text else b""
    except KeyError:
        return b""


def read_deal(number: int, text: str, stated: Stated, games: Games) -> Entry:
    """The one board in a cell or a JSON string."""
    if games.expected(number, stated).is_deal_line(cards := plain_cards(text)):
        return Entry(number, cards, stated)
    lines = [(number, line) for line in text.splitlines()]
    if len(text) > MAX_TYPED:
        raise TripeaksError(f"line {number}: this is too long to be one deal")
    if (expected := games.expected(number, stated)).whole_deck:
        board = TypedBoard(expected.whole_stocks)
        for line in lines:
            board.add(scan(*line))
        with suppress(TripeaksError):
            return whole_deal(board, stated, games)
    scanned = [scan(*line, ANY_SPELLING) for line in lines]
    if not any(line.words for line in scanned):
        raise TripeaksError(f"line {number}: the deal is empty")
    return read_freely(scanned, stated, games)


def whole_deal(board: TypedBoard, stated: Stated, games: Games) -> Entry:
    if board.size != DECK_SIZE or Pile.GONE in board.piles:
        raise TripeaksError("this is not one whole deck")
    entry = entry_of(board, stated, games)
    if entry.position:
        raise TripeaksError("this is a position, which may go on below")
    return entry


def read_freely(lines: list[TypedLine], stated: Stated, games: Games, last_line: int = 0) -> Entry:
    """With one whole deck, marks stand for cards only if there is no whole deal without them."""
    spelling = FreeSpelling.of(lines)
    expected = games.expected(lines[0].number, stated)
    if expected.whole_deck:
        unmarked = _gathered(lines, replace(spelling, marks_are_cards=False, dots_are_cards=False))
        if unmarked.size == DECK_SIZE and Pile.GONE not in unmarked.piles:
            return entry_of(unmarked, stated, games)
        if unmarked.size in (variant.line_length for variant in expected.variants):
            with suppress(TripeaksError):
                if not (entry := entry_of(unmarked, stated, games)).position:
                    return entry
    board = _gathered(lines, spelling)
    board.last_line = last_line
    return entry_of(board, stated, games)


def _gathered(lines: list[TypedLine], spelling: FreeSpelling) -> TypedBoard:
    board = TypedBoard()
    for line in with_counts_read([scan(x.number, x.text, spelling) for x in lines], spelling):
        board.add(line)
    return board
