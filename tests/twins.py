"""Slow, obvious twins of the kernels, written on the referee alone."""

from functools import cache

from support import legal_moves

from tripeaks_cli.game.cards import DRAW

_MASK = 2**64 - 1


def shuffle(number, redeals):
    def mix(z):
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & _MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & _MASK
        return z ^ z >> 31

    deck, state = list(range(52)), mix(mix(number) + redeals & _MASK)
    for i in range(51, 0, -1):
        state = state + 0x9E3779B97F4A7C15 & _MASK
        j = mix(state) % (i + 1)
        deck[i], deck[j] = deck[j], deck[i]
    return bytes(deck)


def fewest(start):
    """The fewest cards left, and the fewest draws that leave so few."""

    @cache
    def search(position):
        after = (position.play(move) for move in legal_moves(position))
        results = [search(p._replace(chain=0, longest_chain=0, score=0)) for p in after]
        return min([(position.cards_left, position.draws), *results])

    return search(start)


def optima(start):
    """The most points to come, the most on a line that wins (or None), and the longest chain."""

    @cache
    def search(position):
        points, winning, chain = 0, None if position.tableau else 0, position.chain
        for move in legal_moves(position):
            after = position.play(move)
            more, more_winning, longest = search(after._replace(score=0, longest_chain=0))
            points, chain = max(points, after.score + more), max(chain, longest)
            if more_winning is not None:
                winning = max(winning or 0, after.score + more_winning)
        return points, winning, chain

    return search(start._replace(score=0, longest_chain=0))


def tableaux(layout):
    """Every bitboard that can be reached, with the positions that can be taken from it."""
    found, waiting = {}, [layout.full]
    while waiting:
        tableau = waiting.pop()
        if tableau not in found:
            held = (p for p in range(layout.size) if tableau >> p & 1)
            found[tableau] = [p for p in held if not tableau & layout.covered_by[p]]
            waiting += [tableau ^ 1 << p for p in found[tableau]]
    return found


def best_takes(strategy, position):
    """The moves among which a rule of thumb picks."""
    layout, takes = position.rules.layout, position.playable()
    in_sight = position.visible()

    def open_cards(at):
        return sum(map(at.is_open, range(layout.size)))

    def run(at):
        further = [card for card in at.playable() if card in in_sight]
        return 1 + max((run(at.play(card)) for card in further), default=0)

    def heights(card):
        piles = [pile for pile in layout.piles if pile >> position.deck.index(card) & 1]
        return [(pile & position.tableau).bit_count() for pile in piles]

    if strategy == "random":
        return legal_moves(position)
    merit = {
        "greedy": lambda card: 0,
        "uncover": lambda card: open_cards(position.play(card)),
        "longest-run": lambda card: run(position.play(card)),
        "even": lambda card: max(heights(card)),
        "dig": lambda card: -min(heights(card)),
    }[strategy]
    best = max(map(merit, takes), default=None)
    return [card for card in takes if merit(card) == best] or [DRAW]


def planned_move(position):
    """The expert's move where the whole tableau shows."""
    ranks, stock = range(13), len(position.stock)
    weights = [1 + 16 * sum(card // 4 == rank for card in position.stock) for rank in ranks]

    def takes(tableau, waste_rank):
        at = position._replace(tableau=tableau, waste=4 * waste_rank)
        return [(worth(at.play(card).tableau)[card // 4], card) for card in at.playable()]

    @cache
    def worth(tableau):
        """For each waste rank, and last for drawing."""
        if not tableau:
            return [2**22] * 14
        taking, drawing = [max(takes(tableau, r), default=[0])[0] for r in ranks], 0
        for _ in range(2):
            hits = [r for r in ranks if taking[r] > drawing]
            gain = stock * sum(weights[r] * taking[r] for r in hits)
            drawing = gain // (3 * sum(weights) + stock * sum(weights[r] for r in hits))
        return [max(value, drawing) for value in [*taking, 0]]

    best = worth(position.tableau)[position.waste // 4]
    best_cards = [c for value, c in takes(position.tableau, position.waste // 4) if value == best]
    return best_cards[-1] if best_cards else DRAW
