"""Draw golf-survey.csv as a heat map. Run as a script, this saves the picture for the manual."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

HERE = Path(__file__).parent
# Each rule set's title, with its values of wrap and queens_on_kings.
RULE_SETS = {
    "Wrap": (True, True),
    "No wrap (the default)": (False, True),
    "Nothing on a King": (False, False),
}


def heat_map() -> Figure:
    survey = pd.read_csv(HERE / "golf-survey.csv").groupby(["wrap", "queens_on_kings"])
    figure = Figure(figsize=(12, 3.5), dpi=100, layout="constrained")
    figure.suptitle("The share of Golf's first shuffles that can be cleared")
    panels = figure.subplots(1, len(RULE_SETS), sharey=True)
    for panel, (title, rules) in zip(panels, RULE_SETS.items(), strict=True):
        rows = survey.get_group(rules)
        rates = rows.pivot(index="cards_per_column", columns="columns", values="rate")
        panel.pcolormesh(rates.columns, rates.index, rates, vmin=0, vmax=1, cmap="Blues")
        for row in rows.itertuples():
            colour = "white" if row.rate > 0.6 else "black"
            style = {"ha": "center", "va": "center", "color": colour, "size": 9}
            panel.text(row.columns, row.cards_per_column, f"{row.rate:.1%}", **style)
        panel.set(title=title, xlabel="Columns", xticks=rates.columns, yticks=rates.index)
    panels[0].set(ylabel="Cards in each column")
    return figure


if __name__ == "__main__":
    heat_map().savefig(HERE.parent / "docs" / "images" / "golf-survey.png")
