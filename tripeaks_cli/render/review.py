"""The text output of `review`."""

from collections import Counter
from typing import Any

from tripeaks_cli.game.notation import split_moves
from tripeaks_cli.jobs.replay import moves_in
from tripeaks_cli.jobs.review import MISTAKE_KINDS, VERDICTS
from tripeaks_cli.wording import aligned, as_word, capitalised, percent

_VERDICTS = {
    "won": "Won.",
    "unfinished": "Unfinished, and it can still be won.",
    "unsolvable": "Unsolvable: this deal could never be won.",
    "mistake": "Lost by a mistake.",
    "bad luck": "Lost by bad luck: no move until then was a mistake.",
    None: "Whether it was lost by a mistake cannot be told.",
}
# The summary always has a row for each of these verdicts, with this title.
_LOSSES = {"mistake": "lost by a mistake", "bad luck": "lost by bad luck"}


def review_text(name: str, row: dict[str, Any]) -> str:
    """Return the review of one game. `name` says which game it is."""
    if not row["legal"]:
        return f"{capitalised(name)}: {row['error']}."
    heading = f"{capitalised(name)}: "
    if at := row["lost_at"]:
        move = as_word(split_moves(moves_in(row))[at - 1])
        heading += f"Move {at} ({move}) gave up the last win, "
        heading += f"which {row['winning_move']} would have kept. "
    lines = [heading + _VERDICTS[row["verdict"]]]
    for mistake in row["mistakes"] or ():
        about = "" if mistake["exact"] else "about "
        lines.append(
            f"  Move {mistake['at']}: {mistake['move']} had {about}{percent(mistake['chance'])}, "
            f"and {mistake['best']} had {about}{percent(mistake['best_chance'])}."
        )
    return "\n".join(lines)


def summary_text(counts: dict[str, Counter[str]]) -> str:
    """Return a table with a column for each strategy."""
    rows = [["", *map(as_word, counts)]]
    for key in ("games", *VERDICTS, "unknown", "illegal"):
        if key in _LOSSES or any(each[key] for each in counts.values()):
            title = _LOSSES.get(key, key)
            rows.append([capitalised(title), *(f"{each[key]:,}" for each in counts.values())])
    totals = (sum(each[kind] for kind in MISTAKE_KINDS) for each in counts.values())
    rows.append(["Mistakes", *(f"{total:,}" for total in totals)])
    rows += [
        [f"  {kind}", *(f"{each[kind]:,}" for each in counts.values())] for kind in MISTAKE_KINDS
    ]
    return aligned(rows)
