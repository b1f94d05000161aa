"""The plots of `levels` and `audit`, which show each level's measurements against its targets."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from tripeaks_cli.analysis.plots import BLUE, plain_frame
from tripeaks_cli.level_design.audit import Finding
from tripeaks_cli.level_design.plan import BadRow, Order
from tripeaks_cli.store.level import ABSENT, RATES, Band, Level
from tripeaks_cli.wording import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


_PALE_BLUE = "#c6dbef"
_GREY = "#a0a0a0"
_RED = "#c0392b"
_TITLES = {
    "win_rate": "Win rate",
    "near_miss": "Near misses",
    "close_win": "Close wins",
    "spare": "Spare stock",
    "chain": "Longest chain",
}
_MAX_LABELS = 12  # the most level names that are written along the x axis
_MAX_OUTLIERS = 8  # the most levels that are named beside their dots


def levels_figure(orders: Sequence[Order], levels: Sequence[Level | None], title: str) -> "Figure":
    """Return a plot with a panel for the win rate.

    Any other measurement also gets a panel, if some level has a target for it.
    """
    names = [
        name
        for name in _TITLES
        if name == "win_rate" or any(order.targets.band(name).is_set for order in orders)
    ]
    with _panels(title, [order.name for order in orders], len(names)) as (figure, panels):
        for name, panel in zip(names, panels, strict=True):
            bands = [order.targets.band(name) for order in orders]
            values = {x: getattr(level.figures, name) for x, level in enumerate(levels) if level}
            _draw_panel(panel, name, bands, values, "Left out")
    return figure


def audit_figure(
    rows: Sequence[Order | BadRow], findings: Sequence[Finding], title: str
) -> "Figure":
    """Return a plot of each level's win rate and its target band.

    A grey line runs from the win rate of `novice` to the win rate of `skilled`. The levels that
    miss their bands by the most are named.
    """
    bands = [row.targets.band("win_rate") if isinstance(row, Order) else Band() for row in rows]
    measured = {x: found for x, found in enumerate(findings) if found.win_rate is not None}
    with _panels(title, [row.name for row in rows], 1) as (figure, [panel]):
        lows = [found.novice_win_rate or 0 for found in measured.values()]
        highs = [found.skilled_win_rate or 0 for found in measured.values()]
        style: dict[str, Any] = {"linewidth": min(3, 250 / len(rows)), "zorder": 1.5}
        panel.vlines(list(measured), lows, highs, _GREY, label="Novice to skilled", **style)
        rates = {x: found.win_rate or 0 for x, found in measured.items()}
        _draw_panel(panel, "win_rate", bands, rates, "Not read")
        _name_outliers(panel, [row.name for row in rows], bands, rates)
    return figure


def _name_outliers(
    panel: "Axes", names: list[str], bands: list[Band], rates: dict[int, float]
) -> None:
    """Write the names of the levels that miss their bands by the most, each beside its dot."""
    misses = {x: abs(bands[x].excess(rate)) for x, rate in rates.items()}
    worst = sorted(filter(misses.get, misses), key=lambda x: -misses[x])[:_MAX_OUTLIERS]
    written: list[tuple[int, float]] = []
    for x in sorted(worst, key=lambda x: rates[x]):
        # Raise the name above any earlier one that is near enough to overlap it.
        y = rates[x] + 0.03
        for other_x, other_y in written:
            if abs(x - other_x) < len(names) / 7:
                y = max(y, other_y + 0.05)
        written.append((x, y))
        panel.annotate(
            printable(names[x], 16),
            (x, rates[x]),
            (x, y),
            ha="center",
            va="bottom",
            color=_RED,
            fontsize=8,
            parse_math=False,
            zorder=1.8,  # beneath the dots
            bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1},
            arrowprops={"arrowstyle": "-", "color": _RED, "linewidth": 0.5},
        )


@contextmanager
def _panels(
    title: str, level_names: list[str], count: int
) -> Iterator[tuple["Figure", list["Axes"]]]:
    """Yield a `Figure` and its `count` stacked panels, which share an x axis of levels.

    The x axis's labels and the legend are added after the `with` block has drawn on the panels.
    """
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.4 + 1.6 * count), dpi=120, layout="constrained")
    figure.suptitle(f"{title}\nThe rates come from a program, not from people.", fontsize=11)
    heights = [2] + [1] * (count - 1)
    panels = list(figure.subplots(count, sharex=True, squeeze=False, height_ratios=heights)[:, 0])
    yield figure, panels
    label_every = -(-len(level_names) // _MAX_LABELS)  # rounded up
    places = range(0, len(level_names), label_every)
    labels = [printable(level_names[place], 10) for place in places]
    panels[-1].set_xticks(places, labels, parse_math=False, fontsize=8)
    panels[-1].set(xlabel="Level", xlim=(-1, len(level_names)))
    handles = {}  # by label, so that a label which several panels use is listed once
    for panel in panels:
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True):
            handles[label] = handle
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=5, frameon=False)


def _draw_panel(
    panel: "Axes", name: str, bands: list[Band], values: dict[int, float], missing_label: str
) -> None:
    """Draw the measurement `name` for every level: the target band as a bar, the value as a dot.

    `values` is keyed by the level's index. A level that is missing from `values` gets a cross,
    which the legend calls `missing_label`.
    """
    plain_frame(panel)
    reached = {x: value for x, value in values.items() if value != ABSENT}
    highest = max([*reached.values(), *(end for band in bands for end in band), 0.1])
    top = 1 if name == "win_rate" else 1.1 * highest
    # For a count, the bar extends beyond both ends of the band, so that a dot at an end is inside.
    pad = 0.0 if name in RATES else 0.4
    if wanted := {x: band for x, band in enumerate(bands) if band.is_set}:
        lows = [max(least, 0) - pad for least, _ in wanted.values()]
        highs = [(top if most == ABSENT else most) + pad for _, most in wanted.values()]
        heights = [max(high - low, top / 200) for low, high in zip(lows, highs, strict=True)]
        panel.bar(list(wanted), heights, 1, lows, color=_PALE_BLUE, label="Wanted")
    size = 24 if len(bands) <= 60 else 7
    for holds, colour, label in ((True, BLUE, "Reached"), (False, _RED, "Missed")):
        if places := [x for x, value in reached.items() if bands[x].holds(value) == holds]:
            panel.scatter(places, [reached[x] for x in places], size, colour, label=label, zorder=2)
    if missing := [x for x in range(len(bands)) if x not in values]:
        panel.scatter(missing, [0] * len(missing), 30, _RED, marker="x", label=missing_label)
    panel.set(ylabel=_TITLES[name], ylim=(-0.04 * top - pad, 1.04 * top + pad))
    if name in RATES:
        panel.yaxis.set_major_formatter("{x:.0%}")
    else:
        panel.locator_params(axis="y", integer=True)
