"""Players that follow one rule of thumb, and break ties at random.

`reference` defines the difficulty grades. A change to what it does, or to its use of the dice,
changes stored results: see GRADER in `difficulty.py`.
"""

from tripeaks_cli.analysis.players.view import Table, Turn, View, any_of, opened_by, roll
from tripeaks_cli.game.cards import DECK_SIZE, DRAW
from tripeaks_cli.options import Strategy
from tripeaks_cli.solver.bits import lowest, popcount
from tripeaks_cli.solver.compiling import helper, inlined

_LAPSE = 5  # the reference player takes any card, without looking, one time in this many
_MAX_RUN_STEPS = 10_000  # only a stacked deck comes near it


@helper
def choose_simply(strategy: int, table: Table, view: View, turn: Turn, takes: int) -> int:
    """A position among `takes`, which is not empty, or DRAW."""
    if strategy == Strategy.RANDOM and turn.stock_count and not roll(view, popcount(takes) + 1):
        return DRAW
    if popcount(takes) == 1:
        return int(lowest(takes))
    if strategy == Strategy.REFERENCE:
        strategy = Strategy.LONGEST_RUN.value if roll(view, _LAPSE) else Strategy.GREEDY.value
    best, best_merit = 0, -DECK_SIZE
    while takes:
        position = lowest(takes)
        takes &= takes - 1
        merit = _merit(strategy, table, view, turn, position)
        if merit > best_merit:
            best, best_merit = 0, merit
        if merit == best_merit:
            best |= 1 << position
    return any_of(view, best)


@inlined
def _merit(strategy: int, table: Table, view: View, turn: Turn, position: int) -> int:
    if strategy == Strategy.UNCOVER:
        return int(popcount(opened_by(table, turn.tableau, position)))
    if strategy == Strategy.LONGEST_RUN:
        return _longest_run(table, view, turn, position)
    if strategy in (Strategy.EVEN.value, Strategy.DIG.value):
        sign, merit = 1 if strategy == Strategy.EVEN else -1, -DECK_SIZE
        for pile in table.piles:
            if pile >> position & 1:
                merit = max(merit, sign * popcount(pile & turn.tableau))
        return merit
    return 0


@inlined
def _longest_run(table: Table, view: View, turn: Turn, first: int) -> int:
    """The longest chain of face-up cards that begins with `first`."""
    tableau, open_cards, untried = view.scrap[0], view.scrap[1], view.scrap[2]
    tableau[0], open_cards[0], untried[0] = turn.tableau, turn.open_cards, 1 << first
    depth = longest = 0
    for _ in range(_MAX_RUN_STEPS):
        while depth >= 0 and not untried[depth]:
            depth -= 1
        if depth < 0:
            break
        position = lowest(untried[depth])
        untried[depth] &= untried[depth] - 1
        opened = opened_by(table, tableau[depth], position)
        tableau[depth + 1] = tableau[depth] ^ 1 << position
        open_cards[depth + 1] = open_cards[depth] ^ 1 << position | opened
        depth += 1
        untried[depth] = open_cards[depth] & view.fitting[view.ranks[position]]
        longest = max(longest, depth)
    return longest
