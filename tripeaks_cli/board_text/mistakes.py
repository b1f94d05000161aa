"""The errors for wrong words and cards in a typed board, which name the likeliest cause."""

import re
from collections import Counter

from tripeaks_cli.board_text.board import TypedBoard
from tripeaks_cli.board_text.lex import (
    GAP,
    NOT_A_CARD,
    UNSEEN,
    WILD,
    Token,
    Tokens,
    TypedLine,
    has_suit,
)
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import (
    DECK_NAMES,
    DECK_SIZE,
    NUMBERED_RANKS,
    RANKS,
    SUITS,
)
from tripeaks_cli.wording import as_word, listed, quoted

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
