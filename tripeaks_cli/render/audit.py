"""The text output of `audit`: a table that lists the levels with problems first."""

from collections.abc import Iterator

from tripeaks_cli.jobs.audit import Audit
from tripeaks_cli.level_design.audit import Finding
from tripeaks_cli.level_design.plan import BadRow, Order
from tripeaks_cli.render.text import INDENT
from tripeaks_cli.wording import percent, printable

_HEADINGS = [
    "Level",
    "Game",
    "Stock",
    "Solvable",
    "Target",
    "Wins",
    "Novice",
    "Skilled",
    "Best stock",
]
_TEXT_COLUMNS = 2  # the first columns hold text, and are aligned to the left
_LONGEST_NAME = 24


def audit_lines(audit: Audit) -> Iterator[str]:
    results = list(zip(audit.levels, audit.findings, strict=True))
    failed = [(level, finding) for level, finding in results if not finding.met]
    passed = [(level, finding) for level, finding in results if finding.met]
    rows = [(_cells(level, finding), finding.problems) for level, finding in failed + passed]
    table = [_HEADINGS, *(cells for cells, _ in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    yield _aligned(_HEADINGS, widths)
    for cells, problems in rows:
        yield _aligned(cells, widths)
        for problem in problems:
            yield f"{INDENT}! {problem}"
    yield ""
    yield audit.headline
    if players := dict.fromkeys(r.player.label for r in audit.levels if isinstance(r, Order)):
        yield f"These win rates come from a program ({', '.join(players)}), not from people."


def _aligned(cells: list[str], widths: list[int]) -> str:
    padded = [
        cell.ljust(width) if column < _TEXT_COLUMNS else cell.rjust(width)
        for column, (cell, width) in enumerate(zip(cells, widths, strict=True))
    ]
    return "  ".join(padded).rstrip()


def _cells(row: Order | BadRow, found: Finding) -> list[str]:
    name = printable(row.name, _LONGEST_NAME)
    if isinstance(row, BadRow):
        return [name] + [""] * (len(_HEADINGS) - 1)
    band = row.targets.band("win_rate")
    target = "{:.0%}-{:.0%}".format(*band.filled()) if band.is_set else ""
    rates = found.solvable, found.win_rate, found.novice_win_rate, found.skilled_win_rate
    solvable, *wins = (percent(rate or 0) for rate in rates)
    best = "" if found.stock_for_target is None else str(found.stock_for_target)
    game = printable(row.variant.name, _LONGEST_NAME)
    return [name, game, str(row.variant.stock_size), solvable, target, *wins, best]
