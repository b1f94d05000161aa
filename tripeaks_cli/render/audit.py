"""The table of `audit`, with the levels that have problems first."""

from collections.abc import Iterator

from tripeaks_cli.jobs.audit import Audit
from tripeaks_cli.level_design.audit import Finding
from tripeaks_cli.level_design.plan import BadRow, Order
from tripeaks_cli.render.text import INDENT
from tripeaks_cli.wording import percent, printable

_HEADINGS = "Level|Game|Stock|Solvable|Target|Wins|Novice|Skilled|Best stock"
_TEXTS = 2  # the first columns, which are set to the left
_LONGEST_NAME = 24


def audit_lines(audit: Audit) -> Iterator[str]:
    pairs = sorted(zip(audit.levels, audit.findings, strict=True), key=lambda pair: pair[1].met)
    table = [_HEADINGS.split("|"), *(_cells(*pair) for pair in pairs)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells, problems in zip(table, [[], *(found.problems for _, found in pairs)], strict=True):
        justify = [str.ljust] * _TEXTS + [str.rjust] * (len(cells) - _TEXTS)
        yield "  ".join(
            fit(c, w) for fit, c, w in zip(justify, cells, widths, strict=True)
        ).rstrip()
        yield from (f"{INDENT}! {problem}" for problem in problems)
    yield ""
    yield audit.headline
    if players := dict.fromkeys(r.player.label for r in audit.levels if isinstance(r, Order)):
        yield f"The wins are a program's ({', '.join(players)}), not people's."


def _cells(row: Order | BadRow, found: Finding) -> list[str]:
    name = printable(row.name, _LONGEST_NAME)
    if isinstance(row, BadRow):
        return [name] + [""] * _HEADINGS.count("|")
    band = row.targets.band("win_rate")
    target = "{:.0%}-{:.0%}".format(*band.filled()) if band.is_set else ""
    rates = found.solvable, found.win_rate, found.novice_win_rate, found.skilled_win_rate
    solvable, *wins = (percent(rate or 0) for rate in rates)
    best = "" if found.stock_for_target is None else str(found.stock_for_target)
    game = printable(row.variant.name, _LONGEST_NAME)
    return [name, game, str(row.variant.stock_size), solvable, target, *wins, best]
