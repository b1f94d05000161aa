"""Rebuild golf-survey.csv: the share of first shuffles that can be cleared, for each shape of Golf.

Each shape is dealt from one deck, and the cards that are left over are its stock.
"""

from pathlib import Path

import pandas as pd

import tripeaks_cli

COLUMNS = range(5, 11)
CARDS_PER_COLUMN = range(3, 7)
MOST_TABLEAU_CARDS = 51
PRECISION = 0.5  # in percentage points


def survey(columns: int, cards_per_column: int) -> pd.DataFrame:
    # Of the four combinations, wrap with nothing on a King cannot exist, and is skipped.
    rows = tripeaks_cli.compare(
        game=f"golf-{columns}x{cards_per_column}",
        wrap=[False, True],
        queens_on_kings=[True, False],
        precision=PRECISION,
        progress=True,
    )
    rows = rows.assign(columns=columns, cards_per_column=cards_per_column)
    rows[["ci95_low", "ci95_high"]] = rows.ci95.tolist()
    shape = ["game", "columns", "cards_per_column", "stock_size", "wrap", "queens_on_kings"]
    return rows[[*shape, "boards", "wins", "undecided", "rate", "ci95_low", "ci95_high"]]


if __name__ == "__main__":
    table = pd.concat(
        survey(columns, cards)
        for columns in COLUMNS
        for cards in CARDS_PER_COLUMN
        if columns * cards <= MOST_TABLEAU_CARDS
    )
    table.to_csv(Path(__file__).with_name("golf-survey.csv"), index=False, float_format="%.6f")
