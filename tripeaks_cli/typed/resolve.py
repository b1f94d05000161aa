"""Turn the card names of one typed board into a deal or a position, checked against its game."""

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
    Tokens,
    TypedLine,
    has_suit,
    scan,
    with_counts_read,
)
from tripeaks_cli.typed.shapes import rows_of
from tripeaks_cli.wording import as_word, counted, listed, quoted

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

    def with_note(self, note: str) -> "Entry":
        """Return this entry with `note` in front of any note that it has."""
        return self._replace(note="; ".join(filter(None, (note, self.note))))


# --- Errors for wrong words and cards, which name the likeliest cause


_COUNT_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight")
_NEEDS_HEADER = "a table needs a header that names its deal column"
_UNKNOWN_LABEL = re.compile(r"\s*([^\W\d][^:]{0,40}):")  # such as `Naipes del mazo:`
_ASSIGNMENT = re.compile(r"\s*(\w+)\s*=")  # such as `cards =`
# Matches a run of ranks with a 1 that is not part of a 10, such as `Q9152`.
_ONE_AMONG_RANKS = re.compile(r"(?=.*1(?!0))[0-9atjqk.*?-]+", re.I)
# Patterns for words that are not cards, each with the advice to add to the error.
_LIKELY_CAUSES = [
    (re.compile(pattern, re.I), advice)
    for pattern, advice in [
        (r".*\ufffd.*", " (save the file as UTF-8)"),
        (r"\d+", f" (ranks are 1 to 13, and {_NEEDS_HEADER})"),
        (r"jokers|wilds", " (a wild is WW, in a game that has them)"),
        (r"1?o[cdhs]", " (a ten is T, 10 or 0, but this word has the letter O in place of a zero)"),
        (r"[x_#]+", " (type ?? for a card not seen, and -- for one that is gone)"),
    ]
]


def not_a_card(word: str, line_number: int, advice: str = "") -> TripeaksError:
    """Return the error for a word that is not a card.

    The cause is guessed from the word if no `advice` is given, or if the word was wrongly decoded.
    """
    shown = as_word(word)
    if "\ufffd" in shown or not advice:
        for pattern, likely_cause in _LIKELY_CAUSES:
            if pattern.fullmatch(shown):
                advice = likely_cause
                break
    return TripeaksError(f"line {line_number}: {shown} is not a card{advice}")


def check_words(board: TypedBoard) -> None:
    """Raise an error if a word is not a card, or is spelt in a different style from the others."""
    tokens = [token for line in board.lines for token in line.tokens]
    if all(has_suit(token.name) for token in tokens):
        return
    _check_card_numbers(tokens)
    _check_ones(tokens)
    for line in board.lines:
        if unknown := [token for token in line.tokens if token.name == NOT_A_CARD]:
            raise _unknown_word_error(line, unknown)
    ranks = [token for token in tokens if len(token.name) == 1]
    suited = [token for token in tokens if has_suit(token.name)]
    if ranks and suited:
        # Some cards have suits and some do not. Report a card of whichever kind is rarer.
        if len({token.word for token in ranks}) > len(suited):
            raise not_a_card(
                suited[0].word,
                suited[0].line_number,
                " here, because it has a suit and the other cards do not",
            )
        first_rank = ranks[0]
        advice = " here, because the other cards have suits and it does not"
        if first_rank is tokens[0] and first_rank.word.isdigit():  # It may be a board number.
            advice += f" ({_NEEDS_HEADER})"
        raise not_a_card(first_rank.word, first_rank.line_number, advice)


def _unknown_word_error(line: TypedLine, unknown: Tokens) -> TripeaksError:
    """Return the error for a line, given those of its tokens that are not cards."""
    word = unknown[0].word
    assignment = _ASSIGNMENT.match(line.text)
    if assignment and assignment[1] == word:
        return TripeaksError(
            f"line {line.number}: a name followed by = is not read as a label: begin the lines "
            "with Tableau:, Waste: and Stock:"
        )
    label = _UNKNOWN_LABEL.match(line.text)
    if label and word in label[1] and not line.labels:
        return TripeaksError(
            f"line {line.number}: the label {quoted(label[1])} is not known: "
            "use Tableau:, Waste: and Stock:, or put # before a comment"
        )
    is_prose = (line.title_word or len(unknown) > 1) and len(line.words) > 1 and not line.labels
    return not_a_card(word, line.number, " (a comment starts with #)" if is_prose else "")


def _check_card_numbers(tokens: list[Token]) -> None:
    """Refuse cards given as 0 to 51 or 1 to 52, because programs number the deck differently."""
    words = {token.word for token in tokens}
    are_numbers = all(word.isascii() and word.isdigit() and len(word) <= 2 for word in words)
    if are_numbers and sum(int(word) > len(RANKS) for word in words) > 2:
        raise TripeaksError(
            f"line {tokens[0].line_number}: cards numbered 0 to 51, or 1 to 52, are not read: "
            "name them, as in 7H"
        )


def _check_ones(tokens: list[Token]) -> None:
    """Refuse ranks that are written as 1 to 13 where they could be misread.

    Such ranks must be separate words. A board may not have both 1 (an Ace) and 0 (a ten), and it
    may not give the same rank both as a number and as a letter.
    """
    if any(has_suit(token.name) for token in tokens):
        return
    words = {word.upper() for word in {token.word for token in tokens}}  # A run repeats its word.
    for token in tokens:
        in_run = token.name == NOT_A_CARD and _ONE_AMONG_RANKS.fullmatch(token.word[:200])
        if (in_run and len(token.word) > 2) or (token.word == "1" and "0" in words):
            raise TripeaksError(
                f"line {token.line_number}: this board uses 1 for an Ace, so 10 could be a ten, or "
                "an Ace followed by a ten that is written as 0. Write A for each Ace, or write "
                "the ranks as 1 to 13 with spaces between them"
            )
        if NUMBERED_RANKS.get(token.word) in words:
            rank = NUMBERED_RANKS[token.word]
            raise not_a_card(
                token.word,
                token.line_number,
                f" here, because the same rank is written as {rank} elsewhere on this board",
            )


def one_deck_faults(names: list[str]) -> str:
    """Describe how the cards or ranks in `names` differ from one whole deck.

    If very many are repeated or missing, they are not listed one by one.
    """
    if any(map(has_suit, names)):
        return _card_faults(names)
    return _rank_faults(Counter(name for name in names if name not in (UNSEEN, GAP, WILD)))


def _card_faults(names: list[str]) -> str:
    """Describe which cards are repeated, and which are missing."""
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
    """Describe the ranks that do not appear four times, such as `five Qs and three 9s`."""
    wrong_ranks = [rank for rank in RANKS if typed[rank] != len(SUITS)]
    if len(wrong_ranks) > 8 or typed.total() < DECK_SIZE - 8:
        # So many cards are missing that the list would be long. Name only the ranks that appear
        # more than four times.
        wrong_ranks = [rank for rank in wrong_ranks if typed[rank] > len(SUITS)]
    faults = []
    for rank in sorted(wrong_ranks, key=lambda rank: -typed[rank]):
        count = typed[rank]
        amount = _COUNT_WORDS[count] if count < len(_COUNT_WORDS) else str(count)
        faults.append(f"{amount} {rank}" if count == 1 else f"{amount} {rank}s")
    return f"{listed(faults)}, where a deck has four of each rank" if faults else ""


# --- From names to cards: suits are made up, and a lone unknown card is deduced


_CARD_BY_NAME = {name: card for card, name in CARD_NAMES.items()}
# In Golf, the cards at these indexes of the deal line get their made-up suits first. They are
# really the indexes of the face-up cards of TriPeaks. Earlier releases used them for Golf too, and
# changing them would change the suits that a Golf board gets.
_SHOWN_FIRST_IN_GOLF = range(18, 29)


class Identified(NamedTuple):
    """The cards that a list of names stands for, with notes on what had to be assumed."""

    cards: bytes
    made_up_suits: bool
    notes: list[str]


def check_one_deck(names: list[str], expected: Expected, *, may_be_short: bool) -> None:
    """Raise an error if a board of a one-deck game repeats a card or has more than 52 cards.

    A board that is exactly one card short is also refused, unless `may_be_short` is true. `names`
    must be in the order typed, so that the message numbers the cards as the typist would.
    """
    names = _without_one_suit(names, expected.variant) or names
    typed = Counter(name for name in names if name not in (UNSEEN, GAP, WILD))
    repeats = any(count > (1 if has_suit(name) else len(SUITS)) for name, count in typed.items())
    count = len(names) - names.count(GAP)
    is_whole_deal = count == expected.variant.deal_line_length
    one_short = count == DECK_SIZE - 1 and not is_whole_deal and not may_be_short
    if repeats or one_short or count > DECK_SIZE:
        is_miscounted = count > DECK_SIZE or (count < DECK_SIZE and not may_be_short)
        size = f"{count} cards instead of {DECK_SIZE}" if is_miscounted else ""
        hint = (
            ". If the missing card has been played, list it after Gone:"
            if one_short and not repeats
            else ""
        )
        raise TripeaksError(": ".join(filter(None, (size, one_deck_faults(names)))) + hint)


def identify(names: list[str], variant: Variant) -> Identified:
    """Turn names into cards, making up any missing suits and deducing a lone unknown card.

    `names` lists the tableau in spot order, then the waste card, and then any other cards.
    """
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
        left = Counter(_deck_names(variant, ranks_only)) - Counter(names)
        if len(left) == 1:
            (missing,) = left
            names[names.index(UNSEEN)] = missing
            notes.append(f"the unknown card must be {missing}")
    if ranks_only:
        _make_up_suits(names, variant)
    return Identified(bytes(map(_CARD_BY_NAME.__getitem__, names)), ranks_only, notes)


def _deck_names(variant: Variant, ranks_only: bool) -> list[str]:
    """Return the name, or only the rank, of every card in a game's deck."""
    names = [CARD_NAMES[card] for card in sorted(variant.cards.elements())]
    return [name[0] if ranks_only and has_suit(name) else name for name in names]


def _without_one_suit(names: list[str], variant: Variant) -> list[str] | None:
    """Return the names without suits if one suit was used for every card, or else None.

    The suit is dropped only if `names` has more cards of that suit than the deck has.
    """
    suited = list(filter(has_suit, names))
    if len({name[1] for name in suited}) != 1 or len(suited) <= len(RANKS) * variant.deck.decks:
        return None
    return [name[0] if has_suit(name) else name for name in names]


def _make_up_suits(names: list[str], variant: Variant) -> None:
    """Give a suit to each rank in `names`, in place.

    The face-up cards get their suits first, so that those suits reveal nothing about hidden cards.
    """
    size = variant.layout.size  # This is also the index of the waste card in `names`.
    decks = variant.deck.decks
    unused = {rank: [rank + suit for suit in SUITS * decks] for rank in RANKS}
    if variant.deck.named_waste:
        # The rules name the first waste card. If the typed waste card has the same rank, it is
        # assumed to be that card.
        first_waste = CARD_NAMES[variant.deck.named_waste[0]]
        rank = first_waste[0]
        if len(names) > size and names[size] == rank:
            names[size] = first_waste
            unused[rank].remove(first_waste)
    shown = [spot for spot in range(size) if variant.layout.face_up >> spot & 1] + [size]
    first = _SHOWN_FIRST_IN_GOLF if variant.built_in and variant.name == "golf" else shown
    for place in sorted(range(len(names)), key=lambda place: place not in first):
        if (rank := names[place]) in unused:
            if not unused[rank]:
                raise TripeaksError(
                    f"too many {rank}s: the deck of {variant.title} has {len(SUITS) * decks}"
                )
            names[place] = unused[rank].pop(0)


# --- From cards to a whole deal or a position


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
    return entry._replace(stated=stated, assumes_order=assumes_order)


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


# --- Choosing the spelling in which a board is read


def plain_cards(text: str) -> bytes:
    """Return the cards of a line that is spelt exactly as we write it, or else empty bytes.

    This is the fast path for files that we wrote ourselves.
    """
    if " " not in text:
        return b""  # For a single word, itemgetter would return a number instead of a tuple.
    try:
        # itemgetter looks up all the words in one call, which is faster than a loop.
        return bytes(itemgetter(*text.split(" "))(CARD_BY_NAME))
    except KeyError:
        return b""


def read_deal(line_number: int, text: str, stated: Stated, games: Games) -> Entry:
    """Read text that holds exactly one board, such as a CSV cell or a JSON string."""
    expected = games.expected(line_number, stated)
    cards = plain_cards(text)
    if expected.is_deal_line(cards):
        return Entry(line_number, cards, stated)
    if len(text) > MAX_TYPED:
        raise TripeaksError(f"line {line_number}: this is too long to be one deal")
    lines = text.splitlines()
    if expected.whole_deck:
        board = TypedBoard(expected.whole_stocks)
        for line in lines:
            board.add(scan(line_number, line))
        with suppress(TripeaksError):
            return whole_deal(board, stated, games)
    scanned = [scan(line_number, line, ANY_SPELLING) for line in lines]
    if not any(line.words for line in scanned):
        raise TripeaksError(f"line {line_number}: the deal is empty")
    return read_freely(scanned, stated, games)


def whole_deal(board: TypedBoard, stated: Stated, games: Games) -> Entry:
    """Return the entry for a board that is a deal of 52 cards. Raise an error for any other."""
    if board.size != DECK_SIZE or Pile.GONE in board.piles:
        raise TripeaksError("this is not one whole deck")
    entry = entry_of(board, stated, games)
    if entry.position:
        raise TripeaksError("this is a position, which may go on below")
    return entry


def read_freely(
    lines: list[TypedLine], stated: Stated, games: Games, last_line_number: int = 0
) -> Entry:
    """Read the lines of one board in the free spelling that suits them.

    In a game of one whole deck, marks such as `--` stand for cards only if the lines do not make a
    whole deal without them. `last_line_number` is the number of the board's last line, which may be
    a blank line after its cards.
    """
    spelling = FreeSpelling.of(lines)
    expected = games.expected(lines[0].number, stated)
    if expected.whole_deck:
        unmarked = _gathered(lines, replace(spelling, marks_are_cards=False, dots_are_cards=False))
        if unmarked.size == DECK_SIZE and Pile.GONE not in unmarked.piles:
            return entry_of(unmarked, stated, games)
        if unmarked.size in (variant.deal_line_length for variant in expected.variants):
            with suppress(TripeaksError):
                entry = entry_of(unmarked, stated, games)
                if not entry.position:
                    return entry
    board = _gathered(lines, spelling)
    board.last_line_number = last_line_number
    return entry_of(board, stated, games)


def _gathered(lines: list[TypedLine], spelling: FreeSpelling) -> TypedBoard:
    """Scan the lines again in `spelling`, and gather their cards into a board."""
    rescanned = [scan(line.number, line.text, spelling) for line in lines]
    board = TypedBoard()
    for line in with_counts_read(rescanned, spelling):
        board.add(line)
    return board
