"""The pictures of `levels` and `audit`: the curve wanted beside the curve reached."""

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


_PALE, _GREY, _RED = "#c6dbef", "#a0a0a0", "#c0392b"
_TITLES = {
    "win_rate": "Win rate",
    "near_miss": "Near misses",
    "close_win": "Close wins",
    "spare": "Spare stock",
    "chain": "Longest chain",
}
_MOST_LABELS = 12


def levels_figure(orders: Sequence[Order], levels: Sequence[Level | None], title: str) -> "Figure":
    """A panel for the win rate, and for each other figure that has a target."""
    names = [n for n in _TITLES if n == "win_rate" or any(o.targets.band(n).is_set for o in orders)]
    with _panels(title, [order.name for order in orders], len(names)) as (figure, panels):
        for name, panel in zip(names, panels, strict=True):
            made = {x: getattr(level.figures, name) for x, level in enumerate(levels) if level}
            _paint(panel, name, [order.targets.band(name) for order in orders], made, "Left out")
    return figure


def audit_figure(
    rows: Sequence[Order | BadRow], findings: Sequence[Finding], title: str
) -> "Figure":
    """Each level's win rate against its target, and the band from novice to skilled."""
    bands = [row.targets.band("win_rate") if isinstance(row, Order) else Band() for row in rows]
    measured = {x: found for x, found in enumerate(findings) if found.win_rate is not None}
    with _panels(title, [row.name for row in rows], 1) as (figure, [panel]):
        lows = [found.novice_win_rate or 0 for found in measured.values()]
        highs = [found.skilled_win_rate or 0 for found in measured.values()]
        style: dict[str, Any] = {"linewidth": min(3, 250 / len(rows)), "zorder": 1.5}
        panel.vlines(list(measured), lows, highs, _GREY, label="Novice to skilled", **style)
        rates = {x: found.win_rate or 0 for x, found in measured.items()}
        _paint(panel, "win_rate", bands, rates, "Not read")
    return figure


@contextmanager
def _panels(title: str, levels: list[str], count: int) -> Iterator[tuple["Figure", list["Axes"]]]:
    """One above the other, with the levels across. The legend is added after the block."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.4 + 1.6 * count), dpi=120, layout="constrained")
    figure.suptitle(f"{title}\nRates are a program's, not people's.", fontsize=11)
    heights = [2] + [1] * (count - 1)
    panels = list(figure.subplots(count, sharex=True, squeeze=False, height_ratios=heights)[:, 0])
    yield figure, panels
    places = range(0, len(levels), -(-len(levels) // _MOST_LABELS))
    labels = [printable(levels[place], 10) for place in places]
    panels[-1].set_xticks(places, labels, parse_math=False, fontsize=8)
    panels[-1].set(xlabel="Level", xlim=(-1, len(levels)))
    keys = {k: h for p in panels for h, k in zip(*p.get_legend_handles_labels(), strict=True)}
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=5, frameon=False)


def _paint(
    panel: "Axes", name: str, bands: list[Band], made: dict[int, float], absence: str
) -> None:
    """`made` has the figures by the levels' places, and `absence` says why a level has none."""
    plain_frame(panel)
    reached = {x: value for x, value in made.items() if value != ABSENT}
    top = max([*reached.values(), *(end for band in bands for end in band), 0.1])
    top, pad = (1, 0.0) if name == "win_rate" else (1.1 * top, 0.0 if name in RATES else 0.4)
    if wanted := {x: band for x, band in enumerate(bands) if band.is_set}:
        lows = [max(least, 0) - pad for least, _ in wanted.values()]
        highs = [(top if most == ABSENT else most) + pad for _, most in wanted.values()]
        heights = [max(high - low, top / 200) for low, high in zip(lows, highs, strict=True)]
        panel.bar(list(wanted), heights, 1, lows, color=_PALE, label="Wanted")
    size = 24 if len(bands) <= 60 else 7
    for holds, colour, label in ((True, BLUE, "Reached"), (False, _RED, "Missed")):
        if places := [x for x, value in reached.items() if bands[x].holds(value) == holds]:
            panel.scatter(places, [reached[x] for x in places], size, colour, label=label, zorder=2)
    if left_out := [x for x in range(len(bands)) if x not in made]:
        panel.scatter(left_out, [0] * len(left_out), 30, _RED, marker="x", label=absence)
    panel.set(ylabel=_TITLES[name], ylim=(-0.04 * top - pad, 1.04 * top + pad))
    if name in RATES:
        panel.yaxis.set_major_formatter("{x:.0%}")
    else:
        panel.locator_params(axis="y", integer=True)
