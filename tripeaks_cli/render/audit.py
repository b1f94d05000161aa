"""The text output of `audit`: a table with a line for each level, and the worst misses first."""

import math
from collections.abc import Iterator

from tripeaks_cli.jobs.audit import Audit
from tripeaks_cli.level_design.audit import Finding
from tripeaks_cli.level_design.plan import BadRow, Order, readings
from tripeaks_cli.wording import counted, percent, printable

_HEADINGS = [
    "Level",
    "Game",
    "Stock",
    "Solvable",
    "Undecided",
    "Target",
    "Wins",
    "Novice",
    "Skilled",
    "Best stock",
    "Problem",
]
_LEFT_ALIGNED = ("Level", "Game", "Problem")
_LEFT_OUT_IF_EMPTY = ("Undecided", "Problem")
_LONGEST_NAME = 24


def audit_lines(audit: Audit) -> Iterator[str]:
    results = list(zip(audit.levels, audit.findings, strict=True))
    results.sort(key=lambda result: _severity(*result), reverse=True)
    yield from _table([_cells(level, finding) for level, finding in results])
    yield ""
    yield audit.headline
    yield from readings(audit.levels)
    if count := sum(finding.target_in_reach is False for finding in audit.findings):
        yield (
            f"The target is out of reach in {counted(count, 'level')}: "
            "no stock that the decks allow meets it."
        )
    if any(finding.undecided for finding in audit.findings):
        yield "An undecided deal may be solvable too. Give --effort to search each one for longer."
    if players := dict.fromkeys(r.player.label for r in audit.levels if isinstance(r, Order)):
        yield f"These win rates come from a program ({', '.join(players)}), not from people."


def _severity(row: Order | BadRow, found: Finding) -> tuple[float, bool]:
    """Return a sort key that is higher for a worse level.

    The worst levels cannot be read, or have a deal of their own with no known win. The others are
    ordered by how far they miss their win rates, and then by whether they have any problem.
    """
    if isinstance(row, BadRow) or (row.own_deal and not found.solvable):
        return math.inf, True
    return abs(_win_rate_excess(row, found)), not found.met


def _win_rate_excess(row: Order, found: Finding) -> float:
    return row.targets.band("win_rate").excess(found.win_rate or 0)


def _table(rows: list[dict[str, str]]) -> Iterator[str]:
    """Yield the headings and the rows, with their cells lined up."""
    columns = []
    for heading in _HEADINGS:
        cells = [row.get(heading, "") for row in rows]
        if any(cells) or heading not in _LEFT_OUT_IF_EMPTY:
            width = max(map(len, [heading, *cells]))
            pad = str.ljust if heading in _LEFT_ALIGNED else str.rjust
            columns.append([pad(cell, width) for cell in (heading, *cells)])
    for line in zip(*columns, strict=True):
        yield "  ".join(line).rstrip()


def _cells(row: Order | BadRow, found: Finding) -> dict[str, str]:
    """Return a level's cells, by heading."""
    name = printable(row.name, _LONGEST_NAME)
    if isinstance(row, BadRow):
        return {"Level": name, "Problem": row.problem}
    band = row.targets.band("win_rate")
    return {
        "Level": name,
        "Game": printable(row.variant.name, _LONGEST_NAME),
        "Stock": str(row.variant.stock_size),
        "Solvable": percent(found.solvable or 0),
        "Undecided": percent(found.undecided) if found.undecided else "",
        "Target": "{:.0%}-{:.0%}".format(*band.filled()) if band.is_set else "",
        "Wins": percent(found.win_rate or 0),
        "Novice": percent(found.novice_win_rate or 0),
        "Skilled": percent(found.skilled_win_rate or 0),
        "Best stock": _best_stock(found),
        "Problem": "; ".join(_short_problems(row, found)),
    }


def _best_stock(found: Finding) -> str:
    if found.stock_for_target is None:
        return ""
    if found.target_in_reach:
        return str(found.stock_for_target)
    return f"out of reach ({found.stock_for_target})"


def _short_problems(row: Order, found: Finding) -> Iterator[str]:
    """Yield the level's problems. A missed win rate is shortened, as the table has its figures."""
    for problem in found.problems:
        if problem.startswith("win_rate "):
            yield "too easy" if _win_rate_excess(row, found) > 0 else "too hard"
        else:
            yield problem
