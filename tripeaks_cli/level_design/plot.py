"""The picture for `levels --plot`: the curve wanted beside the curve reached."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tripeaks_cli.analysis.plots import BLUE, plain_frame
from tripeaks_cli.level_design.plan import Order
from tripeaks_cli.store.level import ABSENT, RATES, Level
from tripeaks_cli.wording import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


_PALE, _RED = "#c6dbef", "#c0392b"
_TITLES = {
    "win_rate": "Win rate",
    "near_miss": "Near misses",
    "spare": "Spare stock",
    "chain": "Longest chain",
}
_MOST_LABELS = 12


def levels_figure(orders: Sequence[Order], levels: Sequence[Level | None], title: str) -> "Figure":
    """A panel for the win rate, and for each other figure that has a target."""
    from matplotlib.figure import Figure

    names = [n for n in _TITLES if n == "win_rate" or any(o.targets.band(n).is_set for o in orders)]
    figure = Figure(figsize=(10, 2.6 + 1.6 * len(names)), dpi=120, layout="constrained")
    figure.suptitle(f"{title}\nRates are a program's, not people's.", fontsize=11)
    heights = [2] + [1] * (len(names) - 1)
    panels = figure.subplots(len(names), 1, sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for name, panel in zip(names, panels, strict=True):
        _paint(panel, name, orders, levels)
        plain_frame(panel)
    places = range(0, len(orders), -(-len(orders) // _MOST_LABELS))
    labels = [printable(orders[place].name, 10) for place in places]
    panels[-1].set_xticks(places, labels, parse_math=False, fontsize=8)
    panels[-1].set(xlabel="Level", xlim=(-1, len(orders)))
    keys = {k: h for p in panels for h, k in zip(*p.get_legend_handles_labels(), strict=True)}
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=4, frameon=False)
    return figure


def _paint(
    panel: "Axes", name: str, orders: Sequence[Order], levels: Sequence[Level | None]
) -> None:
    bands = [order.targets.band(name) for order in orders]
    made = {x: getattr(level.figures, name) for x, level in enumerate(levels) if level}
    reached = {x: value for x, value in made.items() if value != ABSENT}
    top = max([*reached.values(), *(end for band in bands for end in band), 0.1])
    top, pad = (1, 0.0) if name == "win_rate" else (1.1 * top, 0.0 if name in RATES else 0.4)
    if wanted := {x: band for x, band in enumerate(bands) if band.is_set}:
        lows = [max(least, 0) - pad for least, _ in wanted.values()]
        highs = [(top if most == ABSENT else most) + pad for _, most in wanted.values()]
        heights = [max(high - low, top / 200) for low, high in zip(lows, highs, strict=True)]
        panel.bar(list(wanted), heights, 1, lows, color=_PALE, label="Wanted")
    size = 24 if len(orders) <= 60 else 7
    for holds, colour, label in ((True, BLUE, "Reached"), (False, _RED, "Missed")):
        if places := [x for x, value in reached.items() if bands[x].holds(value) == holds]:
            panel.scatter(places, [reached[x] for x in places], size, colour, label=label)
    if left_out := [x for x in range(len(orders)) if x not in made]:
        panel.scatter(left_out, [0] * len(left_out), 30, _RED, marker="x", label="Left out")
    panel.set(ylabel=_TITLES[name], ylim=(-0.04 * top - pad, 1.04 * top + pad))
    if name in RATES:
        panel.yaxis.set_major_formatter("{x:.0%}")
    else:
        panel.locator_params(axis="y", integer=True)
