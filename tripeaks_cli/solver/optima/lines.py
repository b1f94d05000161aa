"""Find the lines of play behind the optima."""

from collections.abc import Iterator

import numpy as np

from tripeaks_cli.game.cards import DRAW, Move, rank_of
from tripeaks_cli.game.position import Position
from tripeaks_cli.options import Goal
from tripeaks_cli.solver.graph import count_cards, graph_of, nodes_of
from tripeaks_cli.solver.inputs import words
from tripeaks_cli.solver.optima.values import Links, links_from, points, winning_points


def optimal_line(start: Position, goal: Goal) -> list[Move] | None:
    """For the goals of score and chain. None if a win is wanted and there is none."""
    links = links_from(start, keep_nodes=True)
    tracer = _Tracer(start, links)
    if goal is Goal.CHAIN:
        return tracer.line(links.longest.node, links.longest.draws, links.longest.length)
    wins = winning_points(start, links.at(-1))
    if goal is Goal.SCORE:
        graph = tracer.graph
        peaks_left = count_cards(graph.tableau & words([start.variant.layout.peaks]))
        scores = points(start, graph.cards_left, peaks_left, links.by_node.max(axis=(0, 2)))
        if scores.max() > wins.max():
            node = int(scores.argmax())
            return tracer.line(node, int(links.at(node).argmax()))
    empty_tableau = len(tracer.graph.tableau) - 1
    return None if wins.max() < 0 else tracer.line(empty_tableau, int(wins.argmax()))


class _Tracer:
    """Goes back a chain at a time, through the most links of each node and count of draws."""

    def __init__(self, start: Position, links: Links) -> None:
        self.start, self.links = start, links
        self.graph = graph_of(start.variant.layout)
        self.start_node = int(nodes_of(self.graph, words([start.tableau]))[0])

    def line(self, node: int, draws: int, last_chain: int | None = None) -> list[Move]:
        """The best line to `node` in `draws` draws; or any that ends in a chain of `last_chain`."""
        line: list[Move] = []
        while node != self.start_node:
            carried = 0 if draws else self.start.chain
            for source, chain in self._chains(node, draws, [], set()):
                earlier = int(np.argmax(self.links.at(source)[:draws])) if draws else 0
                before = self.links.at(source)[earlier]
                if before < 0 or (not draws and source != self.start_node):
                    continue
                length = carried + len(chain)
                after = before + sum(range(carried, length))
                if length == last_chain if last_chain else after == self.links.at(node)[draws]:
                    break
            else:
                raise AssertionError("the links have no line behind them")
            line = [DRAW] * (draws - earlier) + chain + line
            node, draws, last_chain = source, earlier, None
        return line

    def _chains(
        self, node: int, draws: int, tail: list[Move], seen: set[tuple[int, int]]
    ) -> Iterator[tuple[int, list[Move]]]:
        """Chains on the card of that draw which go through `node` and then `tail`, with sources."""
        graph, fits, cards = self.graph, self.start.variant.fits, self.start.deal.tableau
        base = self.start.stock[draws - 1] if draws else self.start.waste
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            spot, source = int(graph.in_spot[take]), int(graph.in_source[take])
            rank = rank_of(cards[spot])
            if (source, rank) in seen or (tail and not fits[rank][rank_of(cards[tail[0]])]):
                continue
            seen.add((source, rank))
            if fits[rank_of(base)][rank]:
                yield source, [spot, *tail]
            if self.links.at(source)[draws] >= 0:
                yield from self._chains(source, draws, [spot, *tail], seen)
