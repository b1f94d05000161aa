"""The solver's graph, read forwards."""

from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.layout import Bitboard, Layout
from tripeaks_cli.solver.compiling import inlined, kernel
from tripeaks_cli.solver.graph import Graph, graph_of
from tripeaks_cli.solver.keeping import shared
from tripeaks_cli.solver.vectors import Array


class Routes(NamedTuple):
    """Node `n` has takes `first[n]` to `first[n + 1] - 1`, by spot. Each leads to a later node."""

    tableau: Array
    first: Array
    spot: Array
    target: Array


def routes_of(layout: Layout) -> Routes:
    return shared(("routes", layout.covered_by), lambda: _routes_through(graph_of(layout)))


def _routes_through(graph: Graph) -> Routes:
    spot, target = np.empty_like(graph.in_spot), np.empty_like(graph.in_source)
    routes = Routes(graph.tableau, graph.first_out, spot, target)
    _turn_round(graph, routes)
    return routes


@kernel
def _turn_round(graph: Graph, routes: Routes) -> None:
    """File each take into a node under the node that it comes from."""
    for target in range(len(graph.tableau)):
        for take in range(graph.first_in[target], graph.first_in[target + 1]):
            source, spot = graph.in_source[take], graph.in_spot[take]
            place = np.int64(routes.first[source])
            for other in range(routes.first[source], routes.first[source + 1]):
                place += graph.out_spot[other] < spot
            routes.spot[place], routes.target[place] = spot, target


@inlined
def walk_to(routes: Routes, node: int, tableau: Bitboard) -> int:
    """The node of a tableau, from one that leads to it."""
    while routes.tableau[node] != tableau:
        take = np.int64(routes.first[node])
        while tableau >> routes.spot[take] & 1:
            take += 1
        node = int(np.int64(routes.target[take]))
    return node
