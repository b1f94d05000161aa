"""Find the faults in stored levels, by working out again all that they state."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

import numpy as np

from tripeaks_cli.analysis.players.games import PLAYER_VERSION
from tripeaks_cli.analysis.wording import counted
from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.notation import read_line
from tripeaks_cli.game.position import Position
from tripeaks_cli.making.measuring import longest_chain, rates, spots_of
from tripeaks_cli.options import STRATEGIES
from tripeaks_cli.packs.level import ABSENT, RATE_TOLERANCE, Figures, Level, spell_figure
from tripeaks_cli.quoting import printable
from tripeaks_cli.rows.batch import Batch, Fault
from tripeaks_cli.rows.columns import LEVEL
from tripeaks_cli.solver.inputs import Starts
from tripeaks_cli.solver.verdicts import UNPROVED, Detail, Verdicts

_WITHOUT_SOLUTION = {
    1: "the solution is missing",
    0: "unsolvable: every line loses",
    UNPROVED: "undecided: there is no win and no proof",
}

_log = logging.getLogger(__name__)


def warn_of_levels(name: str, levels: Sequence[Level]) -> None:
    """Say what is no fault, but should be known before a pack is handed out."""
    if unchecked := sum(not _can_replay(level) for level in levels):
        _log.warning(
            "%s has rates from another player_version than this release's, which went unchecked "
            "(%s).",
            name,
            counted(unchecked, "level"),
        )
    if missed := [printable(level.name, 40) for level in levels if not level.met]:
        count = counted(len(missed), "level")
        _log.warning(
            "%s has %s with met false: %s.", name, count, printable(", ".join(missed), 200)
        )


def _can_replay(level: Level) -> bool:
    """Whether this release has the player that measured its rates."""
    return level.sampling.player_version == PLAYER_VERSION


def level_faults(batch: Batch, *, allow_unsolvable: bool) -> list[Fault]:
    origin, levels = batch.origin, batch.columns[LEVEL].tolist()
    # In a searched game, a level's own solution is its proof.
    rows = [
        row for row, level in enumerate(levels) if not (origin.may_be_undecided and level.solution)
    ]
    proved = Verdicts.blank(origin.variant, len(levels), Detail.COUNTS)
    if rows:
        starts = Starts.openings(origin.variant, batch.columns["deal"][rows])
        proved.put(np.array(rows), origin.solver.solve(starts, Detail.COUNTS))
    faults = []
    for row, (number, level) in enumerate(zip(batch.values("number"), levels, strict=True)):
        solvable, min_draws = int(proved.solvable[row]), int(proved.min_draws[row])
        problems = list(_problems(level, min_draws))
        if not level.solution and (solvable or not allow_unsolvable):
            problems.insert(0, _WITHOUT_SOLUTION[solvable])
        name = "" if level.name == str(number) else f" (level {printable(level.name, 40)})"
        faults += [Fault(number, printable(problem) + name) for problem in problems]
    return faults


def _problems(level: Level, min_draws: int) -> Iterator[str]:
    variant, figures = level.variant, level.figures
    spare = ABSENT if min_draws == UNPROVED else variant.stock_size - min_draws
    try:
        moves, end = read_line(Position.opening(variant, variant.deal(level.line)), level.solution)
    except IllegalMoveError as error:
        yield f"the solution is illegal at {error}"
        spare = figures.spare if spare == ABSENT else spare
    else:
        if spots_of(moves) != level.solution_spots:
            yield "solution_spots does not agree with the solution"
        if moves and end.cards_left:
            yield f"the solution leaves {end.cards_left} on the tableau"
        elif moves and min_draws == UNPROVED:
            spare = len(end.stock)
        elif moves and end.draws != min_draws:
            yield f"the solution takes {end.draws} draws, not the fewest, {min_draws}"
    true = replace(figures, spare=spare, chain=longest_chain(variant, level.line))
    if _can_replay(level) and level.sampling.player not in STRATEGIES:
        yield f"unknown player {printable(level.sampling.player, 40)}"
    elif _can_replay(level):
        true = Figures(*rates(variant, level.line, level.sampling), true.spare, true.chain)
    yield from _wrong_claims(level, true)


def _wrong_claims(level: Level, true: Figures) -> Iterator[str]:
    for name, value in asdict(true).items():
        if abs((stated := getattr(level.figures, name)) - value) > RATE_TOLERANCE:
            has, should = spell_figure(name, stated), spell_figure(name, value)
            yield f"{name} is {has}, but should be {should}"
    misses = [*level.targets.misses(true), *["there is no solution"] * (not level.solution)]
    if level.met and misses:
        yield f"met is true, but {'; '.join(misses)}"
    elif not level.met and not misses:
        yield "met is false, but every target is met"
