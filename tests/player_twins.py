"""Slow, obvious twins of the players and of exact advice. They use no compiled code."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import count

from tripeaks_cli.game.cards import DRAW, UNKNOWN, rank_of
from tripeaks_cli.game.observation import Observation


def best_takes(strategy, position):
    """Return the moves among which a rule of thumb picks at random."""
    layout, takes = position.variant.layout, position.playable()
    in_sight = Observation.of(position).blind().deal.tableau

    def longest_chain(at):
        further = [spot for spot in at.playable() if in_sight[spot] != UNKNOWN]
        return 1 + max((longest_chain(at.play(spot)) for spot in further), default=0)

    def heights(spot):
        return [(pile & position.tableau).bit_count() for pile in layout.piles if pile >> spot & 1]

    if strategy == "random":
        return position.legal_moves()
    merit = {
        "greedy": lambda spot: 0,
        "uncover": lambda spot: len(position.play(spot).open_spots()),
        "longest-run": lambda spot: longest_chain(position.play(spot)),
        "even": lambda spot: max(heights(spot)),
        "dig": lambda spot: -min(heights(spot)),
    }[strategy]
    best = max(map(merit, takes), default=None)
    return [spot for spot in takes if merit(spot) == best] or [DRAW]


def planned_move(position):
    """Return the expert's move, when the tableau all shows and the stock has every unseen card."""
    ranks = range(13)
    stock = len(position.stock)
    cards = position.deal.tableau
    weights = [1 + 16 * sum(rank_of(card) == rank for card in position.stock) for rank in ranks]

    def takes(tableau, waste_rank):
        at = position._replace(tableau=tableau, waste=4 * waste_rank)
        return [(values(at.play(s).tableau)[rank_of(cards[s])], s) for s in at.playable()]

    @cache
    def values(tableau):
        """Return the tableau's value under each waste rank, followed by the value of drawing."""
        if not tableau:
            return [2**22] * 14
        taking = [max((value for value, _ in takes(tableau, r)), default=0) for r in ranks]
        drawing = 0
        for _ in range(2):
            hits = [r for r in ranks if taking[r] > drawing]
            gain = stock * sum(weights[r] * taking[r] for r in hits)
            drawing = gain // (3 * sum(weights) + stock * sum(weights[r] for r in hits))
        return [max(value, drawing) for value in [*taking, 0]]

    waste_rank = rank_of(position.waste)
    best = values(position.tableau)[waste_rank]
    best_spots = [spot for value, spot in takes(position.tableau, waste_rank) if value == best]
    return best_spots[-1] if best_spots else DRAW


def win_chances(known):
    """Return each legal move's chance of a win under best play, as a fraction."""

    def turned_up(position, place, card):
        """Put a card at the tableau spot `place`, or on the waste if `place` is None."""
        if place is None:
            return position._replace(waste=card)
        tableau = bytearray(position.deal.tableau)
        tableau[place] = card
        return position._replace(deal=position.deal._replace(tableau=bytes(tableau)))

    def after(position, move, unseen):
        moved = position.play(move)._replace(chain=0, longest_chain=0, score=0, moves=0)
        return chance(moved, unseen)

    @cache
    def chance(position, unseen):
        if not position.tableau:
            return Fraction(1)
        places = [s for s in position.open_spots() if position.deal.tableau[s] == UNKNOWN]
        if places or position.waste == UNKNOWN:
            place = places[0] if places else None
            return sum(
                Fraction(copies, len(unseen))
                * chance(turned_up(position, place, card), unseen.replace(bytes([card]), b"", 1))
                for card, copies in Counter(unseen).items()
            )
        return max((after(position, m, unseen) for m in position.legal_moves()), default=0)

    unseen = bytes(sorted(4 * rank_of(card) for card in known.unseen().elements()))
    return {move: after(known.position, move, unseen) for move in known.position.legal_moves()}


def mix(word):
    """Return SplitMix64's output for a state."""
    word %= 2**64
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
    return word ^ word >> 31


def rng_of(seed, stream):
    """Return a function that gives the same random integers as a board's first play gets."""
    states = count(mix(mix(mix(seed) + stream)) + 0x9E3779B97F4A7C15, 0x9E3779B97F4A7C15)
    return lambda limit: (mix(next(states)) >> 32) * limit >> 32


def novice_moves(position, seed, stream):
    """Return the moves of one play by a novice, who chooses by habit alone."""
    random_below = rng_of(seed, stream)
    layout = position.variant.layout
    skill = random_below(100)
    sight = 2 ** (skill // 50 + random_below(2))
    overlooks = 40 * (200 - skill) // 200
    per_link, per_opening = random_below(2000), random_below(3000)
    per_buried, for_side = random_below(2001) - 1000, random_below(10001) - 5000

    def longest_chain(at, in_sight):
        further = [spot for spot in at.playable() if in_sight[spot] != UNKNOWN]
        return 1 + max((longest_chain(at.play(spot), in_sight) for spot in further), default=0)

    def liking(spot):
        after, in_sight = position.play(spot), Observation.of(position).blind().deal.tableau
        opened = len(after.open_spots()) - len(position.open_spots()) + 1
        piles = [index for index, pile in enumerate(layout.piles) if pile >> spot & 1]
        side = 256 * sum(piles) // (len(piles) * max(len(layout.piles) - 1, 1))
        counts = per_link * min(longest_chain(after, in_sight), sight) + per_opening * opened
        counts += per_buried * layout.buries[spot].bit_count()
        return 256 * counts + for_side * side + random_below(256 * 5000)

    moves = []
    while position.legal_moves():
        takes = [
            s for s in position.playable() if not position.stock or random_below(1000) >= overlooks
        ]
        if len(takes) > 1:
            moves.append(max(takes, key=liking))
        else:  # `liking` uses a random number, so it is not called without a choice
            moves.append(takes[0] if takes else DRAW)
        position = position.play(moves[-1])
    return moves
