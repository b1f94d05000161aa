"""Numbers that count cards instead of naming them."""

from itertools import accumulate

from tripeaks_cli.boards.text.lines import Group, Pile, TypedLine
from tripeaks_cli.boards.text.spelling import FreeSpelling
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import RANKS

_MOST_IN_A_COUNT = 99  # more digits are ranks run together


def lone_number(line: TypedLine) -> int | None:
    """The number that is the only word of a line."""
    return _number(line.words[0]) if len(line.words) == 1 else None


def _number(word: str) -> int | None:
    return int(word) if word.isascii() and word.isdigit() and len(word) <= 3 else None


def with_counts_read(lines: list[TypedLine], spelling: FreeSpelling) -> list[TypedLine]:
    """Without the lines that count the cards after them, and with `Stock: 12` as a count."""
    kept = []
    for index, line in enumerate(lines):
        count = lone_number(line)
        if count is not None and _stands_for_the_stock(lines, index):
            line = line._replace(groups=[Group(Pile.STOCK, line.tokens)])
        line = _with_stock_counted(line, spelling)
        is_no_rank = count and not line.labels and (spelling.suited or count > len(RANKS))
        if not (count and is_no_rank and _counts_what_follows(count, line, lines[index + 1 :])):
            kept.append(line)
    return kept


def _stands_for_the_stock(lines: list[TypedLine], index: int) -> bool:
    """Whether an unlabelled line is all that follows `Stock:` or a lone waste card."""
    if not index or lines[index].labels or not all(x.labels for x in lines[index + 1 : index + 2]):
        return False
    above = lines[index - 1]
    if above.groups[-1:] == [Group(Pile.STOCK, [])]:
        return above.stock_count is None
    is_a_card_a_line = all(len(line.tokens) <= 1 for line in lines[max(0, index - 3) : index])
    has_stock = any(Pile.STOCK in line.labels for line in lines)
    return len(above.tokens) == 1 and not (is_a_card_a_line or has_stock)


def _with_stock_counted(line: TypedLine, spelling: FreeSpelling) -> TypedLine:
    """A stock that is one number is a count among cards with suits, and in doubt among ranks."""
    for index, (label, tokens) in enumerate(line.groups):
        word = tokens[0].word if label is Pile.STOCK and tokens else ""
        count, goes_on = _number(word), any(not g.label for g in line.groups[index + 1 :][:1])
        is_one_word = len(tokens) == max(1, len(spelling.names(word)))
        if count is None or goes_on or not is_one_word or line.stock_count is not None:
            continue
        if spelling.suited:
            groups = [*line.groups[:index], Group(Pile.STOCK, []), *line.groups[index + 1 :]]
            return line._replace(groups=groups, stock_count=count)
        if count <= _MOST_IN_A_COUNT:
            ranks = " ".join(token.name for token in tokens)
            listed = f", or `Stock: {len(tokens)} card{'s' * (len(tokens) > 1)}: {ranks}`"
            raise TripeaksError(
                f"line {line.number}: {word} may count the stock or be in it: "
                f"write `Stock: {count} cards`{listed if ranks else ''}"
            )
    return line


def _counts_what_follows(count: int, line: TypedLine, later: list[TypedLine]) -> bool:
    ends = list(accumulate(len(other.tokens) for other in later))
    if count not in ends and count + 1 in ends:
        raise TripeaksError(
            f"line {line.number}: {count} is not a card, and as a count it leaves the waste card "
            f"in doubt, since {count + 1} cards follow: put Waste: and Stock: in front of them"
        )
    return count in ends
