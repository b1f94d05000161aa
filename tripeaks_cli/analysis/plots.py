"""The output file of `--plot`, and the figures that `stats`, `simulate` and `compare` draw."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tripeaks_cli.analysis.intervals import percent_with_interval
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike, published
from tripeaks_cli.options import NEAR_MISS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from tripeaks_cli.analysis.comparison import Comparison, Result
    from tripeaks_cli.analysis.simulation import Simulation
    from tripeaks_cli.analysis.stats import Stats


BLUE = "#31688e"
Save = Callable[["Figure"], None]


def plot_format(path: PathLike) -> str:
    """Return the file format for this path. Raise an error if the plot cannot be drawn."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".png", ".svg", ".pdf"):
        raise TripeaksError(f"cannot plot to {path}: its name must end in .png, .svg or .pdf")
    if find_spec("matplotlib") is None:
        raise TripeaksError(
            "--plot needs matplotlib, from the plot extra: run `pip install matplotlib`"
        )
    return suffix[1:]


def plot_file(path: PathLike | None, *, force: bool) -> AbstractContextManager[Save | None]:
    """Return a context manager that gives a function for saving a figure to `path`.

    If `path` is None, the context manager gives None. The file's name is checked at once. Enter the
    context before the work starts, so that a file that cannot be written is reported early.
    """
    return nullcontext() if path is None else _saving(path, plot_format(path), force)


@contextmanager
def _saving(path: PathLike, file_format: str, force: bool) -> Iterator[Save]:
    with published(path, force=force) as stream:
        yield lambda figure: figure.savefig(stream, format=file_format)


# --- The plot of `stats`


def stats_figure(stats: Stats) -> Figure:
    from matplotlib.figure import Figure

    painters = [_draws_panel, _stock_panel] if stats.has_draws else [_verdicts_panel]
    if stats.min_left and stats.unsolvable:
        painters.append(_cards_left_panel)
    if stats.grades:
        painters.append(_grades_panel)
    figure = Figure(figsize=(max(7.5, 4 * len(painters)), 4.2), dpi=120, layout="constrained")
    figure.suptitle(f"{stats.subject}\n{stats.headline}", fontsize=11, parse_math=False)
    panels = figure.subplots(1, len(painters), squeeze=False)[0]
    for paint, panel in zip(painters, panels, strict=True):
        paint(panel, stats)
        plain_frame(panel)
    return figure


def plain_frame(panel: Axes) -> None:
    """Remove a panel's top and right borders, and draw a faint grid behind its data."""
    panel.spines[["top", "right"]].set_visible(False)
    panel.set_axisbelow(True)
    panel.grid(axis="y", alpha=0.3)


def _draws_panel(panel: Axes, stats: Stats) -> None:
    """Plot a histogram of the fewest draws that the solvable boards need."""
    panel.bar(list(stats.min_draws), list(stats.min_draws.values()), color=BLUE)
    panel.set(xlabel="Fewest draws that clear the board", ylabel=f"Solvable {stats.unit}s")
    panel.locator_params(integer=True)
    panel.yaxis.set_major_formatter("{x:,.0f}")
    panel.set_xlim(-0.7, stats.origin.variant.stock_size + 0.7)


def _stock_panel(panel: Axes, stats: Stats) -> None:
    """Draw the share of boards that are solvable with each size of stock."""
    shares = stats.solvable_by_stock
    panel.plot(list(shares), list(shares.values()), marker="o", markersize=4, color=BLUE)
    panel.set(xlabel="Cards in the stock", ylabel=f"Share of {stats.unit}s solvable")
    panel.set(xlim=(-0.7, max(shares) + 0.7), ylim=(-0.02, 1.02))
    panel.locator_params(axis="x", integer=True)
    panel.yaxis.set_major_formatter("{x:.0%}")


def _cards_left_panel(panel: Axes, stats: Stats) -> None:
    """Plot a histogram of the fewest cards that the unsolvable boards leave."""
    counts = {cards: count for cards, count in (stats.min_left or {}).items() if cards}
    panel.bar(list(counts), list(counts.values()), color=BLUE)
    panel.set(xlabel="Fewest cards left", ylabel=f"Unsolvable {stats.unit}s")
    panel.set_xlim(0.3, max(*counts, 2) + 0.7)
    panel.locator_params(integer=True)
    panel.yaxis.set_major_formatter("{x:,.0f}")


def _verdicts_panel(panel: Axes, stats: Stats) -> None:
    counts = {"solvable": stats.tally.first_shuffles.total(), "unsolvable": stats.unsolvable}
    if stats.undecided:
        counts["undecided"] = stats.undecided
    _labelled_bars(panel, counts)
    panel.set(ylabel=f"{stats.unit.capitalize()}s")


def _grades_panel(panel: Axes, stats: Stats) -> None:
    _labelled_bars(panel, stats.grades)
    panel.set(xlabel="Difficulty", ylabel="Boards as stored")


def _labelled_bars(panel: Axes, counts: dict[str, int]) -> None:
    bars = panel.bar(list(counts), list(counts.values()), color=BLUE)
    panel.bar_label(bars, fmt="{:,.0f}")


# --- The plot of `simulate`


_PALE = "#b5cfe0"


def simulation_figure(simulation: Simulation) -> Figure:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 4.6), dpi=120, layout="constrained")
    figure.suptitle(textwrap.fill(simulation.subject, 130), fontsize=11, parse_math=False)
    for paint, panel in zip((_rates_panel, _left_panel), figure.subplots(1, 2), strict=True):
        paint(panel, simulation)
        plain_frame(panel)
        panel.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    return figure


def _rates_panel(panel: Axes, simulation: Simulation) -> None:
    """Draw each player's win rate, with its interval, beside its rate of near misses."""
    standings = simulation.standings
    places = np.arange(len(standings))
    rates = np.array([s.win_rate for s in standings])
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
    """Draw each player's cumulative distribution of the cards left."""
    totals = simulation.totals
    most_cards = max(variant.layout.size for variant in simulation.origins.variants)
    shares = totals.boards_by_left[:, : most_cards + 1].cumsum(axis=1) / totals.boards
    curves = panel.plot(shares.T.astype(float), marker="o", markersize=3)
    on_average = ", on average over a board's plays" if simulation.plays > 1 else ""
    panel.set(xlabel=f"Cards left{on_average}", ylabel="Cumulative share of boards")
    panel.set(ylim=(-0.02, 1.02))
    panel.locator_params(axis="x", integer=True)
    panel.legend(curves, simulation.names, frameon=False, loc="lower right")


# --- The plot of `compare`


_MOST_INCHES = 40
_LINE_STYLES = ("-", "--", ":", "-.")
_COLOURS = 10  # the number of colours in matplotlib's cycle


def comparison_figure(comparison: Comparison) -> Figure:
    """Return a plot of the rates and their intervals. It has curves if the stock size varies."""
    from matplotlib.figure import Figure

    # A curve joins the variants that differ only in their stock size.
    curves: dict[str, list[int]] = {}
    for row in range(len(comparison.origins)):
        curves.setdefault(comparison.label(row, with_stock=False), []).append(row)
    has_curves = len(curves) < len(comparison.origins) and "Stock" in comparison.varied
    height = 1.7 + 0.4 * len(comparison.origins)
    if has_curves:
        height = max(5, 1 + 0.22 * len(curves))  # enough for the legend
    figure = Figure(figsize=(9, min(height, _MOST_INCHES)), dpi=120, layout="constrained")
    figure.suptitle(textwrap.fill(comparison.subject, 100), fontsize=11, parse_math=False)
    panel = figure.subplots()
    plain_frame(panel)
    if has_curves:
        _curves_panel(panel, comparison, list(curves.values()))
    else:
        _points_panel(panel, comparison)
    rate_axis = panel.yaxis if has_curves else panel.xaxis
    rate_axis.set_label_text(f"{comparison.rate_name}, with 95% intervals")
    rate_axis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    return figure


def _rates_and_ends(results: list[Result]) -> tuple[np.ndarray, np.ndarray]:
    """Return the rates, and an array whose two rows are their intervals' lower and upper ends."""
    return np.array([r.rate for r in results]), np.array([r.ci95 for r in results]).T


def _curves_panel(panel: Axes, comparison: Comparison, curves: list[list[int]]) -> None:
    variants = [origin.variant for origin in comparison.origins]
    lines, labels = [], []
    for index, rows in enumerate(curves):
        rows = sorted(rows, key=lambda row: variants[row].stock_size)
        stock_sizes = [variants[row].stock_size for row in rows]
        rates, ends = _rates_and_ends([comparison.results[row] for row in rows])
        style = _LINE_STYLES[index // _COLOURS % len(_LINE_STYLES)]
        bars = panel.errorbar(
            stock_sizes, rates, abs(ends - rates), fmt=f"o{style}", markersize=3, capsize=3
        )
        lines.append(bars)
        labels.append(comparison.label(rows[0], with_stock=False))
    panel.set(xlabel="Cards in the stock")
    panel.locator_params(axis="x", integer=True)
    if 1 < len(curves) <= _COLOURS * len(_LINE_STYLES):  # More curves could not be told apart.
        legend = panel.legend(lines, labels, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
        for text in legend.get_texts():
            text.set_parse_math(False)


def _points_panel(panel: Axes, comparison: Comparison) -> None:
    rates, ends = _rates_and_ends(comparison.results)
    places = np.arange(len(rates))
    panel.errorbar(rates, places, xerr=abs(ends - rates), fmt="o", capsize=4, color=BLUE)
    labels = [comparison.label(row) for row in range(len(rates))]
    panel.set_yticks(places, labels, parse_math=False)
    panel.set(ylim=(len(rates) - 0.3, -0.7))
    panel.margins(x=0.08)
    for place, result in zip(places, comparison.results, strict=True):
        rate, _, _ = percent_with_interval(result.rate, result.ci95)
        point = result.rate, float(place)
        panel.annotate(rate, point, (0, 6), textcoords="offset points", ha="center", fontsize=9)
