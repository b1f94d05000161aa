"""A graph laid out for the sweep: one list of words, read in order, with every offset worked out.

For each node:

    arrivals, takes, cards left
    for each take into it      where its slot is, and the column of its spot
    for each take out of it    where its spot's row is, and where its slot is

Places are in bytes. Beside the graph's own arrays, this spares a fifth of the sweep's time.
"""

import numpy as np

from tripeaks_cli.solver.compiling import kernel
from tripeaks_cli.solver.graph import Graph
from tripeaks_cli.solver.sweep.lanes import ROW
from tripeaks_cli.solver.vectors import VECTOR_BYTES, Array

HEAD_WORDS, TAKE_WORDS = 3, 2


def steps_of(graph: Graph) -> Array:
    words = HEAD_WORDS * len(graph.tableau) + 2 * TAKE_WORDS * len(graph.in_slot)
    steps = np.empty(words, np.uint32)
    _lay_out(graph, steps)
    return steps


@kernel
def _lay_out(graph: Graph, steps: Array) -> None:
    at = 0
    for node in range(len(graph.tableau)):
        steps[at] = graph.first_in[node + 1] - graph.first_in[node]
        steps[at + 1] = graph.first_out[node + 1] - graph.first_out[node]
        steps[at + 2] = graph.cards_left[node]
        at += HEAD_WORDS
        for take in range(graph.first_in[node], graph.first_in[node + 1]):
            steps[at] = graph.in_slot[take] * VECTOR_BYTES
            steps[at + 1] = graph.in_spot[take] * VECTOR_BYTES
            at += TAKE_WORDS
        for take in range(graph.first_out[node], graph.first_out[node + 1]):
            steps[at] = graph.out_spot[take] * ROW * VECTOR_BYTES
            steps[at + 1] = graph.out_slot[take] * VECTOR_BYTES
            at += TAKE_WORDS
