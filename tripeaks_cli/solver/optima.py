"""Exact best scores and longest chains of a swept game, by dynamic programming over its graph.

A take has one *link* for each earlier take in its chain, so a chain of four takes has
0 + 1 + 2 + 3 = 6 links. A move list's score depends only on the tableau at which it ends, its
number of draws and its total of links, and more links never score less. So it is enough to know
the most links with which each tableau can be reached after each number of draws.

`links.py` counts those links, but only for the move lists that meet a cutoff, which saves most of
the work. This file has two sections:

1. Convert links to points. `optima` applies the game's scoring, and lowers the cutoffs until no
   move list that was left out can be among the best.
2. Recover the moves, if they are wanted. `optimal_moves` walks back from the best node, one chain
   at a time.

See "Optima" in docs/internals/sweep.md.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import DRAW, Move, rank_of
from tripeaks_cli.game.position import Position
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.options import Goal
from tripeaks_cli.solver.engine import sweeper_for
from tripeaks_cli.solver.graph import count_cards
from tripeaks_cli.solver.interface import Starts, words
from tripeaks_cli.solver.links import UNLIMITED, Cutoffs, Links
from tripeaks_cli.solver.sweep import LANES

# The cutoffs to try in turn, as fractions of the upper bound on the links. Each try is one pass
# over the graph, made by `Links.count`, and a lower cutoff makes the pass slower. The last
# fraction must be 0, and the others affect only the speed.
_FRACTIONS = (0.8, 0.65, 0.5, 0)

# --- Convert links to points


class Optima(NamedTuple):
    """The most points that can still be won from a position, and the longest possible chain.

    The chain that is under way in the position counts, but chains that have already ended do not.
    """

    score: int
    winning_score: int | None  # None if no move list clears the board
    chain: int


def optima_of_all(starts: Sequence[Position]) -> Iterator[Optima]:
    """Yield each start's optima. One sweep first finds the tableaux that 64 of them can reach."""
    for first in range(0, len(starts), LANES):
        some = starts[first : first + LANES]
        reachable = sweeper_for(some[0].variant).reachable(Starts.of(some))
        for lane, start in enumerate(some):
            yield optima(start, reachable & words([1 << lane]) != 0)


def optima(start: Position, reachable: Array | None = None) -> Optima:
    links = Links(start, reachable)
    score, winning = _best_scores(start, links, ties=False)
    links.count(Cutoffs(chain=links.longest.length + 1))
    return Optima(score, None if winning < 0 else winning, links.longest.length)


def _best_scores(start: Position, links: Links, *, ties: bool) -> tuple[int, int]:
    """Return the best score, and the best winning score or -1 if there is no win.

    If `ties` is true, the cutoffs are set low enough to include every move list that reaches
    either score. The list that `optimal_moves` returns then does not depend on the cutoffs.
    """
    # ceilings[n] is the most that a move list with n links can score, apart from a win's bonus.
    none_left = np.zeros(1, np.int64)
    ceilings = points(start, none_left, none_left, np.arange(links.upper_bound + 1))
    largest_bonus = start.variant.scoring.for_win(len(start.stock))
    margin = 0 if ties else 1
    # `for_score` is the fewest links that a move list needs to beat (or tie) the best score so far.
    # `for_win` is the same for the best winning score. Each becomes UNLIMITED once a pass has
    # included every move list with at least that many links.
    for_score = 0
    for_win = 0 if links.can_win else UNLIMITED
    empty_tableau = len(links.graph.tableau) - 1
    for fraction in _FRACTIONS:
        guess = int(fraction * links.upper_bound)
        links.count(Cutoffs(links=max(guess, for_score), winning_links=max(guess, for_win)))
        winning = int(winning_points(start, links.at(empty_tableau)).max())
        _, scores = _endings(start, links)
        score = max(int(scores.max()), winning)
        for_score = int(ceilings.searchsorted(score + margin))
        for_win = int(ceilings.searchsorted(winning + margin - largest_bonus))
        if for_score >= guess:
            for_score = UNLIMITED
        if for_win >= guess or not links.can_win:
            for_win = UNLIMITED
        if for_score == for_win == UNLIMITED:
            break
    return score, winning


def _endings(start: Position, links: Links) -> tuple[Array, Array]:
    """Return the nodes reached so far, and the most points at each, without a win's bonus."""
    graph = links.graph
    nodes = np.flatnonzero(links.most >= 0)
    peaks_left = count_cards(graph.tableau[nodes] & words([start.variant.layout.peaks]))
    return nodes, points(start, graph.cards_left[nodes], peaks_left, links.most[nodes])


def points(start: Position, cards_left: Array, peaks_left: Array, links: Array) -> Array:
    """Return the points earned from `start` to each ending, without the bonus for a win.

    An ending is a position at which play stops, and the three arrays have an element for each one.
    The result is -1 where `links` is negative.
    """
    scoring = start.variant.scoring
    peaks = start.variant.layout.peaks
    peaks_to_come = range((peaks & ~start.tableau).bit_count(), peaks.bit_count())
    for_peaks = np.array([0, *accumulate(map(scoring.for_peak, peaks_to_come))])  # [peaks taken]
    takes = start.cards_left - cards_left.astype(np.int64)
    peaks_taken = np.maximum(len(peaks_to_come) - peaks_left.astype(np.int64), 0)
    total = scoring.for_takes(takes, links.astype(np.int64)) + for_peaks[peaks_taken]
    return np.where(links >= 0, total, -1)


def winning_points(start: Position, links: Array) -> Array:
    """Return the points of the best win after each number of draws, or -1 where there is no win.

    `links` holds the most links at the empty tableau, indexed by the number of draws.
    """
    none_left = np.zeros(len(links), np.int64)
    stock_left = len(start.stock) - np.arange(len(links))
    # A game that is already won has had its bonus.
    bonus = start.variant.scoring.for_win(stock_left) if start.tableau else 0
    return np.where(links >= 0, points(start, none_left, none_left, links) + bonus, -1)


# --- Recover the moves


def optimal_moves(start: Position, goal: Goal) -> list[Move] | None:
    """Return a move list with the best score, the best winning score or the longest chain.

    Return None if `goal` asks for a win and there is none.
    """
    links = Links(start)
    # `_best_scores` also records the longest chain that it meets. For Goal.CHAIN, that length is a
    # good cutoff, because shorter chains can be ignored.
    _best_scores(start, links, ties=goal is not Goal.CHAIN)
    tracer = _Tracer(start, links)
    if goal is Goal.CHAIN:
        links.count(Cutoffs(chain=links.longest.length))
        return tracer.moves_to(links.longest.node, links.longest.draws, links.longest.length)
    empty_tableau = len(links.graph.tableau) - 1
    wins = winning_points(start, links.at(empty_tableau))
    if goal is Goal.SCORE:
        nodes, scores = _endings(start, links)
        if scores.max() > wins.max():
            node = int(nodes[scores.argmax()])
            return tracer.moves_to(node, int(links.at(node).argmax()))
    if wins.max() < 0:
        return None
    return tracer.moves_to(empty_tableau, int(wins.argmax()))


class _Tracer:
    """Rebuilds a move list from `Links.at`, last chain first.

    A pass stores no parent pointers. So the tracer tries the chains that can end at a node until
    it finds one that accounts for the node's links, and then repeats from where that chain began.
    """

    def __init__(self, start: Position, links: Links) -> None:
        self.start = start
        self.links = links
        self.graph = links.graph
        self.start_node = links.start_node

    def moves_to(self, node: int, draws: int, last_length: int | None = None) -> list[Move]:
        """Return the move list with the most links that reaches `node` in `draws` draws.

        If `last_length` is given, return one that ends in a chain of that length instead.
        """
        moves: list[Move] = []
        while node != self.start_node:
            chain, node, earlier_draws = self._last_chain(node, draws, last_length)
            moves = [DRAW] * (draws - earlier_draws) + chain + moves
            draws = earlier_draws
            last_length = None
        return moves

    def _last_chain(
        self, node: int, draws: int, wanted_length: int | None
    ) -> tuple[list[Move], int, int]:
        """Return the last chain of the move list that `moves_to` wants.

        Also return the node at which that chain begins, and the draws made to reach that node.
        """
        # Before the first draw, takes extend the chain that is already under way in `start`.
        carried = 0 if draws else self.start.chain
        for origin, chain in self._chains(node, draws, [], set()):
            if not draws and origin != self.start_node:
                continue
            earlier_draws = int(np.argmax(self.links.at(origin)[:draws])) if draws else 0
            links_before = self.links.at(origin)[earlier_draws]
            if links_before < 0:
                continue
            length = carried + len(chain)
            if wanted_length:
                found = length == wanted_length
            else:
                found = links_before + sum(range(carried, length)) == self.links.at(node)[draws]
            if found:
                return chain, origin, earlier_draws
        raise AssertionError("no chain accounts for the links")

    def _chains(
        self, node: int, draws: int, tail: list[Move], seen: set[tuple[int, int]]
    ) -> Iterator[tuple[int, list[Move]]]:
        """Yield (first node, takes) for the chains that reach `node` and continue with `tail`.

        Each chain begins on the card of draw number `draws`, or on the start's waste card if
        `draws` is 0. `seen` holds the (node, rank taken from it) pairs that have been tried.
        """
        graph = self.graph
        fits = self.start.variant.fits
        cards = self.start.deal.tableau
        base = self.start.stock[draws - 1] if draws else self.start.waste
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            spot = int(graph.in_spot[take])
            origin = int(graph.in_source[take])
            rank = rank_of(cards[spot])
            if (origin, rank) in seen or (tail and not fits[rank][rank_of(cards[tail[0]])]):
                continue
            seen.add((origin, rank))
            if fits[rank_of(base)][rank]:
                yield origin, [spot, *tail]
            if self.links.at(origin)[draws] >= 0:
                yield from self._chains(origin, draws, [spot, *tail], seen)
