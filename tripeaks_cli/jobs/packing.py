"""Any boards as a level pack, for `export`. A pack's own levels stay whole."""

from collections import Counter
from collections.abc import Iterable, Iterator

from tripeaks_cli.errors import TripeaksError
from tripeaks_cli.jobs.runner import Runner
from tripeaks_cli.making.budget import follows_long_chains
from tripeaks_cli.making.measuring import measured_level
from tripeaks_cli.making.plan import Order
from tripeaks_cli.options import Strategy
from tripeaks_cli.packs.level import Level
from tripeaks_cli.packs.writing import check_room, pack_json, pack_text
from tripeaks_cli.quoting import printable
from tripeaks_cli.rows.batch import Batch
from tripeaks_cli.rows.columns import LEVEL
from tripeaks_cli.solver.inputs import Starts
from tripeaks_cli.solver.verdicts import Detail

_SEED, _PLAYS, _SLOW_PLAYS = 0, 1000, 100
_BATCH = 32


def pack_of(batches: Iterable[Batch], runner: Runner) -> Iterator[str]:
    pieces, boards = [], 0
    for batch in batches:
        check_room(boards := boards + len(batch))
        pieces += [batch.rows(slice(row, row + _BATCH)) for row in range(0, len(batch), _BATCH)]
    runner.track(boards, unit="levels")
    levels = [level for some in runner.map(_levels_of, pieces) for level in some]
    for name, count in Counter(level.name for level in levels).most_common(1):
        if count > 1:
            raise TripeaksError(
                f"{count} levels would be named {printable(name, 40)}, "
                "but each level of a pack has its own name"
            )
    yield pack_text(pack_json(levels))


def _levels_of(batch: Batch) -> list[Level]:
    if LEVEL in batch.columns:
        return list(batch.columns[LEVEL])
    variant, deals = batch.origin.variant, batch.columns["deal"]
    found = batch.origin.solver.solve(Starts.openings(variant, deals), Detail.WINNING_LINES)
    levels = []
    plays = _SLOW_PLAYS if follows_long_chains(Strategy.REFERENCE, variant) else _PLAYS
    for row, number in enumerate(batch.values("number")):
        win = found.line(row) if found.solvable[row] == 1 else []
        order = Order(str(number), variant)
        levels.append(measured_level(order, deals[row].tobytes(), win, _SEED, plays))
    return levels
