"""What is true of a level's deal, and where a stored level says otherwise."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import DRAW, Move
from tripeaks_cli.game.notation import read_line, spell_line
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.level_design.plan import Order
from tripeaks_cli.options import STRATEGIES, Strategy
from tripeaks_cli.players.run import PLAYER_VERSION, play_games
from tripeaks_cli.players.state import Outcomes
from tripeaks_cli.solver.chains import chain_counts, longest_of
from tripeaks_cli.solver.engine import is_swept
from tripeaks_cli.solver.interface import UNPROVED, Detail, Starts, Verdicts
from tripeaks_cli.store.batch import Batch, Fault
from tripeaks_cli.store.level import (
    ABSENT,
    DRAW_SPOT,
    OPTIONAL_KEYS,
    RATE_TOLERANCE,
    UNPLAYED,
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
_PART_OF_THE_PLAYS = {Strategy.CROWD: 1, Strategy.NOVICE: 4, Strategy.SKILLED: 4}


def as_row(line: bytes) -> Array:
    return np.frombuffer(line, np.uint8)[None]


def _share(count: Array, total: int) -> float:
    return round(int(count.sum()) / total, 6) if total else ABSENT


def _played(variant: Variant, line: bytes, player: Strategy, plays: int, seed: int) -> Outcomes:
    return play_games(player, variant, as_row(line), plays, seed, np.array([_STREAM]))


def rates_in(found: Outcomes, plays: int) -> LevelFigures:
    """`plays` counts those of all its deals."""
    return LevelFigures(
        win_rate=_share(found.wins, plays),
        near_miss=_share(found.near_misses, plays),
        close_win=_share(found.close_wins, int(found.wins.sum())),
    )


def _crowd_rates(variant: Variant, line: bytes, sampling: Sampling, own: float) -> dict[str, Any]:
    """`own` is the win rate of the sampling's player, who need not play again."""
    rates = {}
    for player, part in _PART_OF_THE_PLAYS.items():
        rate, plays = own, -(-sampling.plays // part)
        if player.label != sampling.player:
            rate = _share(_played(variant, line, player, plays, sampling.seed).wins, plays)
        rates[f"{player.label}_win_rate"] = rate
    return rates


def _figures(variant: Variant, line: bytes, sampling: Sampling, *, crowd: bool) -> LevelFigures:
    """All but `spare`."""
    if sampling == UNPLAYED:
        return LevelFigures()
    found = _played(variant, line, STRATEGIES[sampling.player], sampling.plays, sampling.seed)
    figures = rates_in(found, sampling.plays)
    others = _crowd_rates(variant, line, sampling, figures.win_rate) if crowd else {}
    return replace(figures, chain=longest_chain(variant, line), **others)


def longest_chain(variant: Variant, line: bytes) -> int:
    return int(longest_of(chain_counts(variant, as_row(line)))[0]) if is_swept(variant) else ABSENT


def spots_of(moves: Sequence[Move]) -> tuple[int, ...]:
    return tuple(DRAW_SPOT if move == DRAW else move for move in moves)


def spare_after(variant: Variant, line: bytes, win: Sequence[Move]) -> int:
    """The stock that a winning line leaves. Special cards may have added to it."""
    return len(reduce(Position.play, win, Position.opening(variant, variant.deal(line))).stock)


def sampling_of(player: Strategy, seed: int, plays: int) -> Sampling:
    return Sampling(player.label, PLAYER_VERSION, seed, plays)


@dataclass(frozen=True)
class MeasuredDeal:
    """All of a level that takes work to find."""

    line: bytes
    win: list[Move]  # a line that clears the board; empty if none is known
    figures: LevelFigures
    sampling: Sampling

    @classmethod
    def of(cls, variant: Variant, line: bytes, win: list[Move], sampling: Sampling) -> Self:
        spare = spare_after(variant, line, win) if win else ABSENT
        figures = replace(_figures(variant, line, sampling, crowd=True), spare=spare)
        return cls(line, win, figures, sampling)


def level_of(order: Order, deal: MeasuredDeal) -> Level:
    variant, line, win, figures = order.variant, deal.line, deal.win, deal.figures
    return Level(
        name=order.name,
        variant=variant,
        line=line,
        solution=spell_line(Position.opening(variant, variant.deal(line)), win),
        solution_spots=spots_of(win),
        figures=figures,
        met=bool(win) and not any(order.targets.misses(figures)),
        targets=order.targets,
        sampling=deal.sampling,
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
    return level.sampling.player_version == PLAYER_VERSION or level.sampling == UNPLAYED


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
        faults += [Fault(number, printable(problem), level.name) for problem in problems]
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
    has_player = level.sampling.player in STRATEGIES or level.sampling == UNPLAYED
    if _can_replay(level) and has_player:
        of_crowd = figures.crowd_win_rate, figures.novice_win_rate, figures.skilled_win_rate
        true = _figures(variant, level.line, level.sampling, crowd=max(of_crowd) != ABSENT)
    else:
        true = replace(figures, chain=longest_chain(variant, level.line))
        if _can_replay(level):
            yield f"unknown player {as_word(level.sampling.player)}"
    yield from _wrong_claims(level, replace(true, spare=spare))


def _wrong_claims(level: Level, true: LevelFigures) -> Iterator[str]:
    for name, value in asdict(true).items():
        stated = getattr(level.figures, name)
        if abs(stated - value) > RATE_TOLERANCE and not (
            stated == ABSENT and name in OPTIONAL_KEYS
        ):
            has, should = spell_figure(name, stated), spell_figure(name, value)
            yield f"{name} is {has}, but should be {should}"
    misses = [*level.targets.misses(true), *["there is no solution"] * (not level.solution)]
    if level.met and misses:
        yield f"met is true, but {'; '.join(misses)}"
    elif not level.met and not misses:
        yield "met is false, but every target is met"
