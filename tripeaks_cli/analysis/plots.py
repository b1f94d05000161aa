"""Files for `--plot`, and the picture of `stats`."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.files import PathLike, published

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from tripeaks_cli.analysis.figures import Figures

BLUE = "#31688e"
Save = Callable[["Figure"], None]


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


def plot_file(path: PathLike | None, *, force: bool) -> AbstractContextManager[Save | None]:
    """Checks the name at once. Enter it before the work, so that a bad target is known early."""
    return nullcontext() if path is None else _saving(path, plot_format(path), force)


@contextmanager
def _saving(path: PathLike, form: str, force: bool) -> Iterator[Save]:
    with published(path, force=force) as stream:
        yield lambda figure: figure.savefig(stream, format=form)


def stats_figure(figures: "Figures") -> "Figure":
    from matplotlib.figure import Figure

    painters = [_draws_panel, _stock_panel] if figures.has_draws else [_verdicts_panel]
    painters += [_grades_panel] if figures.grades else []
    figure = Figure(figsize=(max(7.5, 4.6 * len(painters)), 4.2), dpi=120, layout="constrained")
    figure.suptitle(f"{figures.subject}\n{figures.headline}", fontsize=11, parse_math=False)
    panels = figure.subplots(1, len(painters), squeeze=False)[0]
    for paint, panel in zip(painters, panels, strict=True):
        paint(panel, figures)
        plain_frame(panel)
    return figure


def plain_frame(panel: "Axes") -> None:
    panel.spines[["top", "right"]].set_visible(False)
    panel.set_axisbelow(True)
    panel.grid(axis="y", alpha=0.3)


def _draws_panel(panel: "Axes", figures: "Figures") -> None:
    panel.bar(list(figures.min_draws), list(figures.min_draws.values()), color=BLUE)
    panel.set(xlabel="Fewest draws that clear the board", ylabel=f"Solvable {figures.unit}s")
    panel.locator_params(integer=True)
    panel.yaxis.set_major_formatter("{x:,.0f}")
    panel.set_xlim(-0.7, figures.origin.variant.stock_size + 0.7)


def _stock_panel(panel: "Axes", figures: "Figures") -> None:
    shares = figures.solvable_by_stock
    panel.plot(list(shares), list(shares.values()), marker="o", markersize=4, color=BLUE)
    panel.set(xlabel="Cards in the stock", ylabel=f"Share of {figures.unit}s solvable")
    panel.set(xlim=(-0.7, max(shares) + 0.7), ylim=(-0.02, 1.02))
    panel.locator_params(axis="x", integer=True)
    panel.yaxis.set_major_formatter("{x:.0%}")


def _verdicts_panel(panel: "Axes", figures: "Figures") -> None:
    counts = {"solvable": figures.tally.first_shuffles.total(), "unsolvable": figures.unsolvable}
    _labelled_bars(panel, counts | ({"undecided": figures.undecided} if figures.undecided else {}))
    panel.set(ylabel=f"{figures.unit.capitalize()}s")


def _grades_panel(panel: "Axes", figures: "Figures") -> None:
    _labelled_bars(panel, figures.grades)
    panel.set(xlabel="Difficulty", ylabel="Boards as stored")


def _labelled_bars(panel: "Axes", counts: dict[str, int]) -> None:
    panel.bar_label(panel.bar(list(counts), list(counts.values()), color=BLUE), fmt="{:,.0f}")
