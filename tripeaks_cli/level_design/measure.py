"""What is true of a level's deal, and where a stored level says otherwise."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

import numpy as np

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import DRAW, Move
from tripeaks_cli.game.notation import read_line, spell_line
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.level_design.plan import Order
from tripeaks_cli.options import STRATEGIES
from tripeaks_cli.players.run import PLAYER_VERSION, play_games
from tripeaks_cli.solver.chains import chain_counts, longest_of
from tripeaks_cli.solver.engine import is_swept
from tripeaks_cli.solver.interface import UNPROVED, Detail, Starts, Verdicts
from tripeaks_cli.store.batch import Batch, Fault
from tripeaks_cli.store.level import (
    ABSENT,
    DRAW_SPOT,
    RATE_TOLERANCE,
    Level,
    LevelFigures,
    Sampling,
    spell_figure,
)
from tripeaks_cli.wording import as_word, counted, printable

_log = logging.getLogger(__name__)


# --- Measuring, for `levels`, `export` and `verify` alike


# The dice of board 1: the rates do not depend on a level's place, and `simulate` can repeat them.
_STREAM = 1


def _as_row(line: bytes) -> Array:
    return np.frombuffer(line, np.uint8)[None]


def rates(variant: Variant, line: bytes, sampling: Sampling) -> tuple[float, float]:
    """The shares of wins and of near misses."""
    player, plays = STRATEGIES[sampling.player], sampling.plays
    found = play_games(player, variant, _as_row(line), plays, sampling.seed, np.array([_STREAM]))
    return round(int(found.wins[0]) / plays, 6), round(int(found.near_misses[0]) / plays, 6)


def longest_chain(variant: Variant, line: bytes) -> int:
    return int(longest_of(chain_counts(variant, _as_row(line)))[0]) if is_swept(variant) else ABSENT


def spots_of(moves: Sequence[Move]) -> tuple[int, ...]:
    return tuple(DRAW_SPOT if move == DRAW else move for move in moves)


def measured_level(order: Order, line: bytes, win: list[Move], seed: int, plays: int) -> Level:
    """`win` is a line that clears the board, or is empty if none is known."""
    variant, sampling = order.variant, Sampling(order.player.label, PLAYER_VERSION, seed, plays)
    spare = variant.stock_size - win.count(DRAW) if win else ABSENT
    figures = LevelFigures(*rates(variant, line, sampling), spare, longest_chain(variant, line))
    return Level(
        name=order.name,
        variant=variant,
        line=line,
        solution=spell_line(Position.opening(variant, variant.deal(line)), win),
        solution_spots=spots_of(win),
        figures=figures,
        met=bool(win) and not any(order.targets.misses(figures)),
        targets=order.targets,
        sampling=sampling,
        extra=order.extra,
    )


# --- Faults in stored levels


_WITHOUT_SOLUTION = {
    1: "the solution is missing",
    0: "unsolvable: every line loses",
    UNPROVED: "undecided: there is no win and no proof",
}


def warn_of_levels(name: str, levels: Sequence[Level]) -> None:
    """Say what is no fault, but should be known before a pack is handed out."""
    if unchecked := sum(not _can_replay(level) for level in levels):
        _log.warning(
            "%s has rates from another player_version than this release's, which went unchecked "
            "(%s).",
            name,
            counted(unchecked, "level"),
        )
    if missed := [as_word(level.name) for level in levels if not level.met]:
        count = counted(len(missed), "level")
        _log.warning(
            "%s has %s with met false: %s.", name, count, printable(", ".join(missed), 200)
        )


def _can_replay(level: Level) -> bool:
    """Whether this release has the player that measured its rates."""
    return level.sampling.player_version == PLAYER_VERSION


def level_faults(batch: Batch, *, allow_unsolvable: bool) -> list[Fault]:
    origin, levels = batch.origin, batch.levels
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
        name = "" if level.name == str(number) else f" (level {as_word(level.name)})"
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
        yield f"unknown player {as_word(level.sampling.player)}"
    elif _can_replay(level):
        true = LevelFigures(*rates(variant, level.line, level.sampling), true.spare, true.chain)
    yield from _wrong_claims(level, true)


def _wrong_claims(level: Level, true: LevelFigures) -> Iterator[str]:
    for name, value in asdict(true).items():
        if abs((stated := getattr(level.figures, name)) - value) > RATE_TOLERANCE:
            has, should = spell_figure(name, stated), spell_figure(name, value)
            yield f"{name} is {has}, but should be {should}"
    misses = [*level.targets.misses(true), *["there is no solution"] * (not level.solution)]
    if level.met and misses:
        yield f"met is true, but {'; '.join(misses)}"
    elif not level.met and not misses:
        yield "met is false, but every target is met"
