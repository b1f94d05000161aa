"""Slow, obvious twins of the kernels, written with `Position` and no solver code."""

from functools import cache

_MASK = 2**64 - 1


def shuffle(number, redeals, cards=bytes(range(52))):
    """Return `cards` in the order that a board number gives after `redeals` redeals."""

    def mix(z):
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & _MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & _MASK
        return z ^ z >> 31

    deck = list(cards)
    rng = mix(mix(number) + redeals & _MASK)
    for i in range(len(deck) - 1, 0, -1):
        rng = rng + 0x9E3779B97F4A7C15 & _MASK
        j = mix(rng) % (i + 1)
        deck[i], deck[j] = deck[j], deck[i]
    return bytes(deck)


def fewest(start):
    """Return the fewest cards that can be left, and the fewest draws that leave that many."""

    @cache
    def search(position):
        after = (position.play(move) for move in position.legal_moves())
        results = [search(p._replace(chain=0, longest_chain=0, score=0, moves=0)) for p in after]
        return min([(position.cards_left, position.draws), *results])

    return search(start)


def optima(start):
    """Return the most points to come, the most in a win (or None), and the longest chain."""

    @cache
    def search(position):
        points = 0
        winning = None if position.tableau else 0
        chain = position.chain
        for move in position.legal_moves():
            after = position.play(move)
            more, more_winning, longest = search(after._replace(score=0, longest_chain=0, moves=0))
            points, chain = max(points, after.score + more), max(chain, longest)
            if more_winning is not None:
                winning = max(winning or 0, after.score + more_winning)
        return points, winning, chain

    return search(start._replace(score=0, longest_chain=0))


def tableaux(layout):
    """Map every reachable bitboard to the spots that can be taken from it."""
    found, waiting = {}, [layout.full]
    while waiting:
        tableau = waiting.pop()
        if tableau not in found:
            held = (p for p in range(layout.size) if tableau >> p & 1)
            found[tableau] = [p for p in held if not tableau & layout.covered_by[p]]
            waiting += [tableau ^ 1 << p for p in found[tableau]]
    return found


def reachable(start):
    """Return every position that some move list reaches."""
    found, waiting = set(), [start]
    while waiting:
        position = waiting.pop()._replace(chain=0, longest_chain=0, score=0, moves=0)
        if position not in found:
            found.add(position)
            waiting += map(position.play, position.legal_moves())
    return found


def fewest_draws_to_win(start):
    """Return the fewest draws that win, or None. This works with special cards too."""

    @cache
    def search(position):
        if position.status == "won":
            return position.draws
        after = (position.play(move) for move in position.legal_moves())
        found = [search(p._replace(longest_chain=0, score=0, moves=1)) for p in after]
        return min((draws for draws in found if draws is not None), default=None)

    return search(start)


def fewest_moves_to_win(start):
    """Return the fewest moves that win, or None if the position is unsolvable."""
    positions, moves = {start}, 0
    while positions and not any(position.status == "won" for position in positions):
        after = (position.play(move) for position in positions for move in position.legal_moves())
        positions, moves = {p._replace(longest_chain=0, score=0) for p in after}, moves + 1
    return moves if positions else None
