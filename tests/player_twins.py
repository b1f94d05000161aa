"""Slow, obvious twins of the players and of exact advice, written on the referee alone."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import count

from tripeaks_cli.game.cards import DRAW, UNKNOWN, rank_of
from tripeaks_cli.game.observation import Observation


def best_takes(strategy, position):
    """The moves among which a rule of thumb picks."""
    layout, takes = position.variant.layout, position.playable()
    in_sight = Observation.of(position).blind().deal.tableau

    def run(at):
        further = [spot for spot in at.playable() if in_sight[spot] != UNKNOWN]
        return 1 + max((run(at.play(spot)) for spot in further), default=0)

    def heights(spot):
        return [(pile & position.tableau).bit_count() for pile in layout.piles if pile >> spot & 1]

    if strategy == "random":
        return position.legal_moves()
    merit = {
        "greedy": lambda spot: 0,
        "uncover": lambda spot: len(position.play(spot).open_spots()),
        "longest-run": lambda spot: run(position.play(spot)),
        "even": lambda spot: max(heights(spot)),
        "dig": lambda spot: -min(heights(spot)),
    }[strategy]
    best = max(map(merit, takes), default=None)
    return [spot for spot in takes if merit(spot) == best] or [DRAW]


def planned_move(position):
    """The expert's move where the whole tableau shows, and the stock holds all unseen cards."""
    ranks, stock, cards = range(13), len(position.stock), position.deal.tableau
    weights = [1 + 16 * sum(rank_of(card) == rank for card in position.stock) for rank in ranks]

    def takes(tableau, waste_rank):
        at = position._replace(tableau=tableau, waste=4 * waste_rank)
        return [(worth(at.play(s).tableau)[rank_of(cards[s])], s) for s in at.playable()]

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

    waste_rank = rank_of(position.waste)
    best = worth(position.tableau)[waste_rank]
    best_spots = [spot for value, spot in takes(position.tableau, waste_rank) if value == best]
    return best_spots[-1] if best_spots else DRAW


def win_chances(known):
    """Each legal move's chance under best play, as a fraction."""

    def turned_up(position, place, card):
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
        for place in places + [None] * (position.waste == UNKNOWN):
            return sum(
                Fraction(copies, len(unseen))
                * chance(turned_up(position, place, card), unseen.replace(bytes([card]), b"", 1))
                for card, copies in Counter(unseen).items()
            )
        return max((after(position, m, unseen) for m in position.legal_moves()), default=0)

    unseen = bytes(sorted(4 * rank_of(card) for card in known.unseen().elements()))
    return {move: after(known.position, move, unseen) for move in known.position.legal_moves()}


def dice_of(seed, stream):
    """A function that rolls the dice of a board's first play."""

    def mix(word):
        word %= 2**64
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        return word ^ word >> 31

    states = count(mix(mix(mix(seed) + stream)) + 0x9E3779B97F4A7C15, 0x9E3779B97F4A7C15)
    return lambda sides: (mix(next(states)) >> 32) * sides >> 32


def novice_moves(position, seed, stream):
    """A whole game by one of the crowd's weakest third, who go by habit alone."""
    roll, layout, moves = dice_of(seed, stream), position.variant.layout, []
    skill = roll(100)
    sight, overlooks = 2 ** (skill // 50 + roll(2)), 40 * (200 - skill) // 200
    a_link, an_opening = roll(2000), roll(3000)
    a_buried, a_side = roll(2001) - 1000, roll(10001) - 5000

    def run(at, in_sight):
        further = [spot for spot in at.playable() if in_sight[spot] != UNKNOWN]
        return 1 + max((run(at.play(spot), in_sight) for spot in further), default=0)

    def liking(spot):
        after, in_sight = position.play(spot), Observation.of(position).blind().deal.tableau
        opened = len(after.open_spots()) - len(position.open_spots()) + 1
        piles = [index for index, pile in enumerate(layout.piles) if pile >> spot & 1]
        side = 256 * sum(piles) // (len(piles) * max(len(layout.piles) - 1, 1))
        counts = a_link * min(run(after, in_sight), sight) + an_opening * opened
        counts += a_buried * layout.buries[spot].bit_count()
        return 256 * counts + a_side * side + roll(256 * 5000)

    while position.legal_moves():
        takes = [s for s in position.playable() if not position.stock or roll(1000) >= overlooks]
        moves.append(max(takes, key=liking) if takes[1:] else [*takes, DRAW][0])
        position = position.play(moves[-1])
    return moves
