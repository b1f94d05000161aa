"""Numbers that count cards instead of naming them."""

from itertools import accumulate

from tripeaks_cli.boards.text.lines import Group, Pile, TypedLine
from tripeaks_cli.boards.text.spelling import NUMBERED_RANKS, FreeSpelling
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.game.cards import RANKS


def lone_number(line: TypedLine) -> int | None:
    """The number that is the only word of a line."""
    word = line.words[0] if len(line.words) == 1 else ""
    return int(word) if word.isascii() and word.isdigit() and len(word) <= 3 else None


def with_counts_read(lines: list[TypedLine], spelling: FreeSpelling) -> list[TypedLine]:
    """Without the lines that count the cards after them, and with `Stock: 12` as a count."""
    kept = []
    for index, line in enumerate(lines):
        count = lone_number(line)
        if count is not None and line.labels == [Pile.STOCK] and line.stock_count is None:
            line = _stock_of(count, line, lines, spelling)
        is_no_rank = count and not line.labels and (spelling.suited or count > len(RANKS))
        if not (count and is_no_rank and _counts_what_follows(count, line, lines[index + 1 :])):
            kept.append(line)
    return kept


def _stock_of(
    count: int, line: TypedLine, lines: list[TypedLine], spelling: FreeSpelling
) -> TypedLine:
    if spelling.suited:
        return line._replace(groups=[Group(Pile.STOCK, [])], stock_count=count)
    others = {word for other in lines if other is not line for word in other.words}
    is_rank = line.words[0] in NUMBERED_RANKS and not others.isdisjoint(NUMBERED_RANKS)
    if is_rank or count > 99:
        return line
    ranks = " ".join(token.name for token in line.tokens) or "its cards"
    listed = "1 card" if len(line.tokens) == 1 else f"{len(line.tokens)} cards"
    raise TripeaksError(
        f"line {line.number}: {line.words[0]} may count the stock or be in it: write "
        f"`Stock: {count} cards`, or `Stock: {listed}: {ranks}`"
    )


def _counts_what_follows(count: int, line: TypedLine, later: list[TypedLine]) -> bool:
    ends = list(accumulate(len(other.tokens) for other in later))
    if count not in ends and count + 1 in ends:
        raise TripeaksError(
            f"line {line.number}: {count} is not a card, and as a count it leaves the waste card "
            f"in doubt, since {count + 1} cards follow: put Waste: and Stock: in front of them"
        )
    return count in ends
