"""Measure a level's deal, and check a stored level's solution and figures by measuring again."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from tripeaks_cli.errors import IllegalMoveError
from tripeaks_cli.game.cards import DRAW, Move
from tripeaks_cli.game.notation import read_moves, spell_moves
from tripeaks_cli.game.position import Position
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.level_design.plan import Order
from tripeaks_cli.options import STRATEGIES, Strategy
from tripeaks_cli.players.run import PLAYER_VERSION, play_games, plays_as_in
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
    RATES,
    UNPLAYED,
    Level,
    LevelFigures,
    Sampling,
    spell_figure,
)
from tripeaks_cli.wording import as_word, counted, printable

_log = logging.getLogger(__name__)


# --- Measuring, which `levels`, `export` and `verify` share


# Every level is played with the random numbers of board 1. So its rates do not depend on its place
# in the level pack, and `simulate` can repeat them from the deal alone.
_STREAM = 1
# The players whose win rates every level reports. Each player's number of plays is the level's
# number of plays, divided by the divisor given here.
_CROWD_PLAYS_DIVISORS = {Strategy.CROWD: 1, Strategy.NOVICE: 4, Strategy.SKILLED: 4}


def as_row(deal_line: bytes) -> Array:
    """Return a deal line as an array of deals that has one row."""
    return np.frombuffer(deal_line, np.uint8)[None]


def _share(counts: Array, total: int) -> float:
    return round(int(counts.sum()) / total, 6) if total else ABSENT


def _played(
    variant: Variant, deal_line: bytes, player: Strategy, plays: int, seed: int
) -> Outcomes:
    return play_games(player, variant, as_row(deal_line), plays, seed, np.array([_STREAM]))


def rates_in(outcomes: Outcomes, plays: int) -> LevelFigures:
    """Return the rates over all the deals in `outcomes`. `plays` is their total number of plays."""
    return LevelFigures(
        win_rate=_share(outcomes.wins, plays),
        near_miss=_share(outcomes.near_misses, plays),
        close_win=_share(outcomes.close_wins, int(outcomes.wins.sum())),
    )


def _crowd_rates(
    variant: Variant, deal_line: bytes, sampling: Sampling, own_win_rate: float
) -> dict[str, Any]:
    """Return the win rates of the crowd players, keyed by their fields in `LevelFigures`.

    If one of these players is the level's own player, its rate is `own_win_rate`, and it does not
    play again.
    """
    rates = {}
    for player, divisor in _CROWD_PLAYS_DIVISORS.items():
        if player.label == sampling.player:
            rate = own_win_rate
        else:
            plays = -(-sampling.plays // divisor)  # rounded up
            rate = _share(_played(variant, deal_line, player, plays, sampling.seed).wins, plays)
        rates[f"{player.label}_win_rate"] = rate
    return rates


def _figures(
    variant: Variant, deal_line: bytes, sampling: Sampling, *, crowd: bool
) -> LevelFigures:
    """Measure every figure except `spare`. The crowd's rates are skipped unless `crowd` is set."""
    if sampling == UNPLAYED:
        return LevelFigures()
    player = STRATEGIES[sampling.player]
    outcomes = _played(variant, deal_line, player, sampling.plays, sampling.seed)
    figures = rates_in(outcomes, sampling.plays)
    crowd_rates = _crowd_rates(variant, deal_line, sampling, figures.win_rate) if crowd else {}
    return replace(figures, chain=longest_chain(variant, deal_line), **crowd_rates)


def longest_chain(variant: Variant, deal_line: bytes) -> int:
    """Return the longest chain that the deal allows, or ABSENT in a searched game."""
    if not is_swept(variant):
        return ABSENT
    return int(longest_of(chain_counts(variant, as_row(deal_line)))[0])


def spots_of(moves: Sequence[Move]) -> tuple[int, ...]:
    """Return the moves as a level pack stores them in `solution_spots`."""
    return tuple(DRAW_SPOT if move == DRAW else move for move in moves)


def spare_after(variant: Variant, deal_line: bytes, moves: Sequence[Move]) -> int:
    """Return how many stock cards the moves leave, including any that special cards added."""
    position = Position.opening(variant, variant.deal(deal_line))
    for move in moves:
        position = position.play(move)
    return len(position.stock)


def sampling_of(player: Strategy, seed: int, plays: int) -> Sampling:
    return Sampling(player.label, PLAYER_VERSION, seed, plays)


@dataclass(frozen=True)
class MeasuredDeal:
    """The parts of a level that take work to find. The journal stores them by these field names."""

    line: bytes  # the deal line
    win: list[Move]  # moves that clear the board; empty if none are known
    figures: LevelFigures
    sampling: Sampling

    @classmethod
    def of(cls, variant: Variant, deal_line: bytes, win: list[Move], sampling: Sampling) -> Self:
        """Measure the deal in the way that `sampling` describes."""
        spare = spare_after(variant, deal_line, win) if win else ABSENT
        figures = replace(_figures(variant, deal_line, sampling, crowd=True), spare=spare)
        return cls(deal_line, win, figures, sampling)


def level_of(order: Order, deal: MeasuredDeal) -> Level:
    """Combine a row of the plan and its measured deal into a level."""
    variant = order.variant
    return Level(
        name=order.name,
        variant=variant,
        deal_line=deal.line,
        solution=spell_moves(Position.opening(variant, variant.deal(deal.line)), deal.win),
        solution_spots=spots_of(deal.win),
        figures=deal.figures,
        met=bool(deal.win) and not any(order.targets.misses(deal.figures)),
        targets=order.targets,
        sampling=deal.sampling,
        extra=order.extra,
    )


# --- Faults in stored levels


# The fault to report for a level that has no solution, keyed by the verdict on its deal.
_WITHOUT_SOLUTION = {
    1: "the solution is missing",
    0: "unsolvable: every line loses",
    UNPROVED: "undecided: there is no win and no proof",
}


def warn_of_levels(name: str, levels: Sequence[Level]) -> None:
    """Warn about levels whose rates cannot be checked, and about levels that miss their targets.

    Neither is a fault, but the designer should know of them before releasing the level pack.
    """
    if unchecked := sum(not _can_replay_all(level) for level in levels):
        _log.warning(
            "%s has rates that went unchecked in %s, because they were measured with a different "
            "version of the players (player_version).",
            name,
            counted(unchecked, "level"),
        )
    if missed := [as_word(level.name) for level in levels if not level.met]:
        count = counted(len(missed), "level")
        _log.warning(
            "%s has %s with a missed target: %s.", name, count, printable(", ".join(missed), 200)
        )


def _can_replay(level: Level, player: Strategy) -> bool:
    """Return whether a player still makes the moves with which the level was measured."""
    return plays_as_in(level.sampling.player_version, player, level.variant)


def _can_replay_all(level: Level) -> bool:
    """Return whether every rate of a level can be measured again."""
    players = [p for p in Strategy if p.is_crowd or p.label == level.sampling.player]
    return level.sampling == UNPLAYED or all(_can_replay(level, player) for player in players)


def level_faults(batch: Batch, *, allow_unsolvable: bool) -> list[Fault]:
    """Prove and measure the batch's levels again, and return every fault that is found."""
    origin, levels = batch.origin, batch.levels
    # In a searched game, a level's own solution proves it solvable, so the solver gets only the
    # levels that have no solution.
    rows = [
        row for row, level in enumerate(levels) if not (origin.may_be_undecided and level.solution)
    ]
    proved = Verdicts.blank(origin.variant, len(levels), Detail.COUNTS)
    if rows:
        starts = Starts.openings(origin.variant, batch.columns["deal"][rows])
        proved.put(np.array(rows), origin.solver.solve(starts, Detail.COUNTS))
    faults = []
    for row, (number, level) in enumerate(zip(batch.values("number"), levels, strict=True)):
        solvable = int(proved.solvable[row])
        problems = list(_problems(level, int(proved.min_draws[row])))
        if not level.solution and (solvable or not allow_unsolvable):
            problems.insert(0, _WITHOUT_SOLUTION[solvable])
        faults += [Fault(number, printable(problem), level.name) for problem in problems]
    return faults


def _problems(level: Level, min_draws: int) -> Iterator[str]:
    """Yield what is wrong with a level's solution and figures. `min_draws` may be UNPROVED."""
    variant, figures = level.variant, level.figures
    spare = ABSENT if min_draws == UNPROVED else variant.stock_size - min_draws
    try:
        moves, end = read_moves(
            Position.opening(variant, variant.deal(level.deal_line)), level.solution
        )
    except IllegalMoveError as error:
        yield f"the solution is illegal at {error}"
        if spare == ABSENT:  # the stated `spare` cannot be checked, so accept it
            spare = figures.spare
    else:
        if spots_of(moves) != level.solution_spots:
            yield "solution_spots does not agree with the solution"
        if moves and end.cards_left:
            yield f"the solution leaves {end.cards_left} on the tableau"
        elif moves and min_draws == UNPROVED:
            spare = len(end.stock)
        elif moves and end.draws != min_draws:
            yield f"the solution takes {end.draws} draws, not the fewest, {min_draws}"
    player = STRATEGIES.get(level.sampling.player)
    if _can_replay_all(level) and (player is not None or level.sampling == UNPLAYED):
        crowd_rates = figures.crowd_win_rate, figures.novice_win_rate, figures.skilled_win_rate
        has_crowd_rates = max(crowd_rates) != ABSENT
        measured = _figures(variant, level.deal_line, level.sampling, crowd=has_crowd_rates)
    elif player is not None and _can_replay(level, player):  # The crowd's rates stand as stated.
        own = _figures(variant, level.deal_line, level.sampling, crowd=False)
        measured = replace(figures, **{name: getattr(own, name) for name in (*RATES, "chain")})
    else:  # the rates cannot be measured again, so they are taken as stated
        measured = replace(figures, chain=longest_chain(variant, level.deal_line))
        if player is None and level.sampling.player_version <= PLAYER_VERSION:
            yield f"unknown player {as_word(level.sampling.player)}"
    yield from _wrong_claims(level, replace(measured, spare=spare))


def _wrong_claims(level: Level, measured: LevelFigures) -> Iterator[str]:
    """Yield a message for each stated figure that is wrong, and for `met` if that is wrong."""
    for name, value in asdict(measured).items():
        stated = getattr(level.figures, name)
        if stated == ABSENT and name in OPTIONAL_KEYS:
            continue
        if abs(stated - value) > RATE_TOLERANCE:
            has, should = spell_figure(name, stated), spell_figure(name, value)
            yield f"{name} is {has}, but should be {should}"
    misses = list(level.targets.misses(measured))
    if not level.solution:
        misses.append("there is no solution")
    if level.met and misses:
        yield f"met is true, but {'; '.join(misses)}"
    elif not level.met and not misses:
        yield "met is false, but every target is met"
