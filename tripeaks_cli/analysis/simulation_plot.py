"""The picture for `simulate --plot`."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tripeaks_cli.analysis.players.games import NEAR_MISS
from tripeaks_cli.analysis.plots import BLUE, plain_frame
from tripeaks_cli.analysis.simulation import Simulation

_PALE = "#b5cfe0"


def simulation_figure(simulation: Simulation) -> Figure:
    figure = Figure(figsize=(11, 4.6), dpi=120, layout="constrained")
    figure.suptitle(textwrap.fill(simulation.subject, 130), fontsize=11, parse_math=False)
    for paint, panel in zip((_rates_panel, _left_panel), figure.subplots(1, 2), strict=True):
        paint(panel, simulation)
        plain_frame(panel)
        panel.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    return figure


def _rates_panel(panel: Axes, simulation: Simulation) -> None:
    standings = simulation.standings
    places, rates = np.arange(len(standings)), np.array([s.win_rate for s in standings])
    errors = abs(np.array([s.ci95 for s in standings]).T - rates)
    near = [s.near_miss_rate for s in standings]
    panel.bar(
        places - 0.2, rates, 0.4, yerr=errors, capsize=3, color=BLUE, label="won (95% interval)"
    )
    panel.bar(places + 0.2, near, 0.4, color=_PALE, label=f"lost by 1 to {NEAR_MISS} cards")
    panel.set_xticks(places, simulation.names, rotation=20, parse_math=False)
    panel.set(ylabel="Share of games")
    panel.legend(frameon=False, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))


def _left_panel(panel: Axes, simulation: Simulation) -> None:
    totals, most = simulation.totals, max(variant.layout.size for variant in simulation.variants)
    shares = totals.boards_by_left[:, : most + 1].cumsum(axis=1) / totals.boards
    lines = panel.plot(shares.T.astype(float), marker="o", markersize=3)
    on_average = ", on average over a board's plays" * (simulation.plays > 1)
    panel.set(xlabel=f"Cards left{on_average}", ylabel="Share of boards with at most so many")
    panel.set(ylim=(-0.02, 1.02))
    panel.locator_params(axis="x", integer=True)
    panel.legend(lines, simulation.names, frameon=False, loc="lower right")
