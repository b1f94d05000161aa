"""The picture for `stats --plot`."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tripeaks_cli.analysis.wording import headline, subject, unit
from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BLUE = "#31688e"


def plot_format(path: PathLike) -> str:
    """The picture's format, if it can be drawn."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".png", ".svg"):
        raise TripeaksError(f"cannot plot to {path}: its name must end in .png or .svg")
    if find_spec("matplotlib") is None:
        raise TripeaksError(
            "--plot needs matplotlib, from the plot extra: run `pip install matplotlib`"
        )
    return suffix[1:]


def stats_figure(figures: dict[str, Any]) -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    grades = figures.get("stored", {}).get("difficulty")
    panels = 3 if grades else 2
    figure = Figure(figsize=(4.6 * panels, 4.2), dpi=120, layout="constrained")
    figure.suptitle(f"{subject(figures)}\n{headline(figures)}", fontsize=11)
    axes = figure.subplots(1, panels)
    nouns = f"{unit(figures)}s"

    by_stock = figures["solvable_by_stock"]
    axes[0].bar(list(figures["min_draws"]), list(figures["min_draws"].values()), color=_BLUE)
    axes[0].set(xlabel="Fewest draws that clear the board", ylabel=f"Solvable {nouns}")
    axes[0].yaxis.set_major_locator(MaxNLocator(integer=True))
    axes[0].yaxis.set_major_formatter("{x:,.0f}")
    axes[1].plot(list(by_stock), list(by_stock.values()), marker="o", markersize=4, color=_BLUE)
    axes[1].set(
        xlabel="Cards in the stock", ylabel=f"Share of {nouns} solvable", ylim=(-0.02, 1.02)
    )
    axes[1].yaxis.set_major_formatter(PercentFormatter(1))
    for panel in axes[:2]:
        panel.set_xlim(-0.7, max(by_stock) + 0.7)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    if grades:
        axes[2].bar_label(
            axes[2].bar(list(grades), list(grades.values()), color=_BLUE), fmt="{:,.0f}"
        )
        axes[2].set(xlabel="Difficulty", ylabel="Boards as stored")
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
        panel.set_axisbelow(True)
        panel.grid(axis="y", alpha=0.3)
    return figure
