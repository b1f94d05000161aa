"""Find a deal that meets a level's targets, by hill climbing.

Few shuffles meet a given set of targets, so one deal is improved a little at a time. Its
*distance* from the targets (`Aim.distance`) is 0 when it meets them all. The method has five parts:

1. Shuffle. Start with a few random deals as the candidates (`Evaluator.shuffles`).
2. Select. Play every candidate a few times, give the best ones more plays, and keep the one with
   the least distance (`_Climb._select`).
3. Confirm. If that deal seems to meet the targets, play it many more times (`_Climb._confirm`).
   If it still meets them, the climb ends.
4. Swap. Otherwise the next candidates are that deal and copies of it with two cards swapped
   (`Evaluator.neighbours`). Go back to part 2, or to part 1 after many swaps without progress.
5. Measure. Find a solution, and measure the figures that the level reports (`make_deal`).

One pass through parts 2 to 4 is a *step*. If the steps run out, the level gets the deal that came
nearest to its targets (`_Climb.nearest`).

Rates are estimated from random plays, and the best of many estimates is partly luck. That is why
parts 3 and 5 use fresh plays. It is also why the climb keeps away from the ends of each target
*band*, which is the range of values that the plan allows for a rate.

Players have three roles:

- The *target player* is the one that the plan names. The targets are for its rates.
- The *proxy player* plays the candidates in part 2. It is normally the target player itself. An
  expert is too slow for this, so `reference` is the proxy for an expert.
- *Cross-check players* must win about as often as the target player, so that the deal does not
  just exploit the habits of one program. If no deal is found on which the players agree, the
  cross-check players are dropped one at a time (`_find_deal`).

All limits are counts, never times, so every machine finds the same deal.
docs/internals/level-design.md gives the numbers.
"""

import hashlib
import json
import math
from bisect import bisect_left
from dataclasses import dataclass, fields, replace
from threading import Event
from typing import NamedTuple

import numpy as np

from tripeaks_cli.game.cards import NO_MOVE, Move
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.level_design.measure import MeasuredDeal, as_row, sampling_of, spare_after
from tripeaks_cli.level_design.plan import Order
from tripeaks_cli.options import Strategy
from tripeaks_cli.players.run import play_games
from tripeaks_cli.players.state import Outcomes
from tripeaks_cli.solver.chains import chain_counts, longest_of
from tripeaks_cli.solver.engine import is_swept, solver_for, tableaux_up_to_limit
from tripeaks_cli.solver.interface import Detail, Starts
from tripeaks_cli.solver.shuffle import dealt, free_places, shuffled_decks
from tripeaks_cli.store.level import ABSENT, RATES, Band, Targets
from tripeaks_cli.store.pack import typed_json

# --- How far a deal is from its targets
#
# The distance uses only arithmetic and square roots, because every machine rounds those alike.


UNSOLVED = 1000.0  # the distance of a deal with no known win is at least this

# Weights in the distance. For comparison, a rate that is one percentage point too high adds 0.01.
_SPARE_CARD_WEIGHT = 0.08
_CHAIN_EXCESS_WEIGHT = 0.04
_CARD_LEFT_WEIGHT = 0.1

# The climb aims at a band that is narrower than the plan's by a margin at each end.
_MARGIN_IN_STANDARD_ERRORS = 4
_MAX_MARGIN = 0.35  # as a share of the band's width
# The margin for the crowd's cross-check, as a share of the usual margin. It can be smaller, because
# a cross-check does not decide whether a level is reported as `met`.
_CROWD_MARGIN = 0.6

# Close wins are a share of the wins, so a target for them needs some wins. If the plan has such a
# target but no minimum win rate, the climb takes this share of the maximum win rate as the minimum.
_MIN_WINS_FOR_CLOSE_WINS = 0.25

# How far the novices' win rate may lie below and above the plan's band.
_NOVICES_BELOW = 0.08
_NOVICES_ABOVE = 0.03

# These target players get no cross-check. Each wins much more often, or much less often, than the
# crowd, so the crowd could not be expected to agree with it.
_NOT_CROSS_CHECKED = {
    Strategy.RANDOM,
    Strategy.NOVICE,
    Strategy.SKILLED,
    Strategy.EXPERT,
    Strategy.EAGER_EXPERT,
}


class Tally(NamedTuple):
    """The numerator and denominator of one rate, for each candidate."""

    hits: Array
    trials: Array


@dataclass
class Candidates:
    """Deals, and what is known about them so far. Each array has a row for each deal.

    A single deal is held as a `Candidates` with one row.
    """

    decks: Array  # the whole shuffled deck, including cards that are not dealt
    deals: Array  # the deal line
    plays: Array
    wins: Array
    near_misses: Array
    close_wins: Array
    cards_left: Array  # summed over the plays
    cross_check_wins: Array  # [deal, strategy]
    min_left: Array  # the fewest cards that can be left, or ABSENT until that is proved
    spare: Array  # the stock cards that the solver's win leaves, or ABSENT until a win is found
    chain_excess: Array  # see `chain_excess`; 0 if no chain is too long

    @classmethod
    def untried(cls, decks: Array, deals: Array) -> "Candidates":
        """Return candidates that have been neither played nor solved."""
        count = len(decks)
        return cls(
            decks=decks,
            deals=deals,
            plays=np.zeros(count, np.int64),
            wins=np.zeros(count, np.int64),
            near_misses=np.zeros(count, np.int64),
            close_wins=np.zeros(count, np.int64),
            cards_left=np.zeros(count, np.int64),
            cross_check_wins=np.zeros((count, len(Strategy)), np.int64),
            min_left=np.full(count, ABSENT),
            spare=np.full(count, ABSENT),
            chain_excess=np.zeros(count),
        )

    def rows(self, which: slice | Array) -> "Candidates":
        return Candidates(*(getattr(self, field.name)[which] for field in fields(self)))

    def unplayed(self) -> "Candidates":
        """Return the same deals with their play counts reset.

        What was proved is kept. That includes the fact that a deal which was won is solvable.
        """
        return replace(
            self.untried(self.decks, self.deals),
            min_left=np.where(self.wins, 0, self.min_left),
            spare=self.spare,
            chain_excess=self.chain_excess,
        )

    @property
    def tallies(self) -> tuple[Tally, ...]:
        """Return a tally for each of RATES, in that order."""
        return (
            Tally(self.wins, self.plays),
            Tally(self.near_misses, self.plays),
            Tally(self.close_wins, self.wins),
        )

    @property
    def solvable(self) -> Array:
        """Return whether a player or the solver has won each deal."""
        return np.asarray((self.wins > 0) | (self.min_left == 0))


def chain_excess(counts: Array, chain_max: int) -> Array:
    """Return how far each deal's chains exceed `chain_max`, given the result of `chain_counts`.

    The result grows with every chain that is too long, and not only with the longest chain. So the
    climb sees progress whenever a swap breaks one of those chains.
    """
    excess_by_length = np.maximum(np.arange(counts.shape[1]) - chain_max, 0)
    excess_of_all = (counts * excess_by_length**2).sum(axis=1)
    excess_of_longest = np.maximum(longest_of(counts) - chain_max, 0)
    return np.asarray(excess_of_longest / 4 + np.sqrt(np.sqrt(excess_of_all)))


def _narrowed(band: Band, noise: float) -> Band:
    """Return the band with a safety margin taken off each end. For `noise`, see `Budget.noise`."""
    least, most = band.filled()

    def margin(end: float) -> float:
        # This is the standard deviation of one play's result at this rate, overestimated for
        # safety. It is 0 if the band ends at 0 or 1. Such an end needs no margin, because no
        # measured rate can fall beyond it.
        deviation = math.sqrt(min(0.25, 1.5 * end * (1 - end)))
        return min(_MARGIN_IN_STANDARD_ERRORS * noise * deviation, _MAX_MARGIN * (most - least))

    return Band(least + margin(least), most - margin(most))


class CrossCheck(NamedTuple):
    """A further player, whose win rate should agree with the target player's."""

    player: Strategy
    band: Band  # where its win rate must lie
    steps: int  # how many steps the climb may take before this check is dropped
    plays_divisor: int = 1  # it gets the target player's number of plays, divided by this


class Aim(NamedTuple):
    """A level's targets as the climb uses them.

    The rates' bands are narrowed, so that a deal which meets the aim will still meet the plan's
    targets when it is measured with fresh plays.
    """

    rates: tuple[Band, ...]  # a band for each of RATES
    spare: Band
    cross_checks: tuple[CrossCheck, ...] = ()

    @classmethod
    def of(cls, targets: Targets, noise: float) -> "Aim":
        wins = targets.band("win_rate")
        close_wins = targets.band("close_win")
        if close_wins.is_set and wins.least == ABSENT:
            wins = wins._replace(least=_MIN_WINS_FOR_CLOSE_WINS * wins.filled().most)
        # The close-win rate is measured on the won plays alone, so it is noisier.
        close_win_noise = noise / math.sqrt(max(wins.least, noise))
        rates = (
            _narrowed(wins, noise),
            _narrowed(targets.band("near_miss"), noise),
            _narrowed(close_wins, close_win_noise),
        )
        return cls(rates, targets.band("spare"))

    def distance(self, candidates: Candidates, slack: float = 0) -> Array:
        """Return each candidate's distance: a weighted sum of the amounts by which it misses.

        The distance is 0 for a deal that meets every target. A rate may lie outside its band by
        `slack` without adding to the distance. The close-win rate and the win rates of some
        cross-check players come from fewer plays, so they are allowed more slack.
        """
        mean_left = candidates.cards_left / candidates.plays
        total = _CHAIN_EXCESS_WEIGHT * candidates.chain_excess

        for (least, most), tally in zip(self.rates, candidates.tallies, strict=True):
            if (least, most) == (0, 1):  # this rate has no target
                continue
            trials = np.maximum(tally.trials, 1)
            rate = tally.hits / trials
            leeway = slack * np.sqrt(candidates.plays / trials)
            # A rate that is too low costs more if the plays leave many cards. Until some play is
            # won or nearly won, leaving fewer cards is the only sign of progress.
            total += np.maximum(least - leeway - rate, 0) * (1 + _CARD_LEFT_WEIGHT * mean_left)
            total += np.maximum(rate - most - leeway, 0)

        for check in self.cross_checks:
            plays = candidates.plays // check.plays_divisor
            rate = candidates.cross_check_wins[:, check.player] / plays
            outside = np.maximum(check.band.least - rate, rate - check.band.most)
            total += np.maximum(outside - slack * math.sqrt(check.plays_divisor), 0)

        if self.spare.is_set:
            total += _SPARE_CARD_WEIGHT * np.maximum(self.spare.least - candidates.spare, 0)
            if self.spare.most != ABSENT:
                total += _SPARE_CARD_WEIGHT * np.maximum(candidates.spare - self.spare.most, 0)

        # Deals with no known win rank behind all others, in order of how few cards they leave.
        unsolved = UNSOLVED + np.maximum(candidates.min_left, 0) + _CARD_LEFT_WEIGHT * mean_left
        return np.where(candidates.solvable, total, unsolved)

    def is_met_by(self, deal: Candidates, slack: float) -> bool:
        return not self.distance(deal, slack)[0]

    def for_proxy(self, by_proxy: Candidates, by_target: Candidates) -> "Aim":
        """Return the aim, translated from the target player's rates to the proxy player's.

        The arguments are the two players' results on the same deal. The odds of a rate `r` are
        `r / (1 - r)`. The translation assumes that the ratio of the two players' odds stays the
        same on similar deals.
        """
        bands = []
        tallies = zip(self.rates, by_proxy.tallies, by_target.tallies, strict=True)
        for band, proxy_tally, target_tally in tallies:
            ratio = _odds(proxy_tally) / _odds(target_tally)
            bands.append(Band(_scale_odds(band.least, ratio), _scale_odds(band.most, ratio)))
        return self._replace(rates=tuple(bands))


def _odds(tally: Tally) -> float:
    """Return the odds in one deal's tally: its hits divided by its misses.

    A half is added to both counts, to keep the odds finite and above 0.
    """
    hits, trials = tally.hits[0], tally.trials[0]
    return float((hits + 0.5) / (trials - hits + 0.5))


def _scale_odds(rate: float, ratio: float) -> float:
    """Return the rate whose odds are `ratio` times the odds of `rate`."""
    return ratio * rate / (ratio * rate + 1 - rate)


def cross_checks_for(order: Order, noise: float) -> list[CrossCheck]:
    """Return the cross-checks for a level. The last in the list is the first to be dropped.

    A deal that is tuned to one program exploits that program's habits. If other players agree on
    its win rate, that rate is more likely to hold for players that were not tried.
    """
    band = order.targets.band("win_rate")
    if order.player in _NOT_CROSS_CHECKED or not band.is_set:
        return []
    target_is_crowd = order.player is Strategy.CROWD
    crowd_band = _narrowed(band, _CROWD_MARGIN * noise)

    if follows_long_chains(Strategy.CROWD, order.variant):
        # In such a game plays are expensive, and the novices never win.
        return [] if target_is_crowd else [CrossCheck(Strategy.CROWD, crowd_band, _BRIEF_STEPS)]

    # The novices are checked separately. Otherwise the crowd might reach a win rate of 30% on a
    # deal that only its strongest third can ever win.
    least, most = band.filled()
    novice_band = Band(least - _NOVICES_BELOW, most + _NOVICES_ABOVE)
    if target_is_crowd:
        return [CrossCheck(Strategy.NOVICE, novice_band, _BRIEF_STEPS, plays_divisor=2)]
    return [
        CrossCheck(Strategy.CROWD, crowd_band, _CROWD_STEPS),
        CrossCheck(Strategy.NOVICE, novice_band, _NOVICE_STEPS, plays_divisor=2),
    ]


# --- How much work a level may take, in counts that are the same on any machine


# The limit on a climb's steps. In a swept game each step may need a sweep, so a larger layout gets
# fewer steps. The limit is _TABLEAUX_TO_PROVE divided by the layout's number of tableaux, but it is
# at least _MIN_STEPS and at most _MAX_STEPS.
_MAX_STEPS = 1200
_MIN_STEPS = 150
_TABLEAUX_TO_PROVE = 100_000_000
_SEARCHED_STEPS = 400  # the limit in a searched game

# The steps after which a cross-check is dropped.
_CROWD_STEPS = _MAX_STEPS // 2
_NOVICE_STEPS = 250
_BRIEF_STEPS = 32  # where agreement is hard to reach, or plays are expensive

# A level with a band narrower than _USUAL_BAND_WIDTH gets more plays, up to _MAX_PLAYS_MULTIPLE
# times the usual number.
_USUAL_BAND_WIDTH = 0.1
_MAX_PLAYS_MULTIPLE = 16

# A layout is wide if, at the start of play, its number of face-up cards times its number of open
# cards exceeds this. The product is 245 in Golf, and 676 in All in a Row.
_WIDE_LAYOUT = 300


class StepSize(NamedTuple):
    """The amount of work in one selection.

    A selection has two rounds. In the *heat* every candidate is played, and in the *final* only
    the best few are.
    """

    candidates: int
    heat_plays: int  # for each candidate
    finalists: int
    final_plays: int  # for each finalist, on top of its plays in the heat


_USUAL_STEP = StepSize(candidates=32, heat_plays=20, finalists=5, final_plays=100)
_SMALL_STEP = StepSize(candidates=8, heat_plays=8, finalists=3, final_plays=32)  # for slow plays


def follows_long_chains(player: Strategy, variant: Variant) -> bool:
    """Return whether the player tries enough chains to make a play hundreds of times slower."""
    layout = variant.layout
    face_up_cards = layout.face_up.bit_count()
    open_cards = len(layout.open_in(layout.full))
    is_wide = face_up_cards * open_cards > _WIDE_LAYOUT
    return is_wide and (player.is_crowd or player in (Strategy.REFERENCE, Strategy.LONGEST_RUN))


class Budget(NamedTuple):
    """The limits on one level's climb, and the player who selects the candidates."""

    proxy: Strategy
    step_size: StepSize
    max_steps: int
    max_confirmations: int  # the most deals that the climb may try to confirm
    confirmation_rounds: tuple[int, ...]  # the plays in each round; a failure skips the rest
    measuring_plays: int  # the plays from which the level's figures come

    @classmethod
    def of(cls, order: Order) -> "Budget":
        is_expert = order.player.plays_ahead
        proxy = Strategy.REFERENCE if is_expert else order.player
        is_slow = follows_long_chains(proxy, order.variant)
        if is_expert:
            max_confirmations = 24
            rounds = (40, 80, 280)
            measuring_plays = 400
        elif is_slow:
            max_confirmations = 40
            rounds = (100, 300, 1100)
            measuring_plays = 1500
        else:
            multiple = _plays_multiple(order.targets)
            max_confirmations = 300
            rounds = (600, 1400 * multiple, 3000 * multiple)
            measuring_plays = 8000 * multiple
        return cls(
            proxy=proxy,
            step_size=_SMALL_STEP if is_slow else _USUAL_STEP,
            max_steps=_MIN_STEPS if is_slow else _max_steps(order.variant),
            max_confirmations=max_confirmations,
            confirmation_rounds=rounds,
            measuring_plays=measuring_plays,
        )

    @property
    def noise(self) -> float:
        """Return the standard error of the difference between a confirmed and a measured rate.

        It assumes a variance of 1 for each play. `_narrowed` scales it to the rate in question.
        """
        return math.sqrt(1 / sum(self.confirmation_rounds) + 1 / self.measuring_plays)


def _plays_multiple(targets: Targets) -> int:
    """Return the number by which to multiply the usual number of plays.

    If the narrowest band is half the usual width, four times as many plays are needed.
    """
    bands = [targets.band(name).filled() for name in RATES]
    narrowest = min(band.most - band.least for band in bands)
    ratio = _USUAL_BAND_WIDTH / max(narrowest, 0.001)
    return min(math.ceil(round(ratio * ratio, 6)), _MAX_PLAYS_MULTIPLE)


def _max_steps(variant: Variant) -> int:
    if not is_swept(variant):
        return _SEARCHED_STEPS
    affordable = _TABLEAUX_TO_PROVE // tableaux_up_to_limit(variant)
    return min(max(affordable, _MIN_STEPS), _MAX_STEPS)


# --- Evaluating candidates: play them, and run the solver for facts that plays cannot give


_CANDIDATE_EFFORT = 30_000  # the most effort for one candidate in a searched game


class _WinningPlays(NamedTuple):
    """The arguments needed to repeat a series of plays that won a deal at least once."""

    player: Strategy
    plays: int
    seed: int


class Evaluator:
    """Makes, plays and solves the candidates of one level.

    All its randomness comes from one generator, seeded with `entropy`. The results therefore
    depend on the order in which its methods are called.
    """

    def __init__(self, order: Order, entropy: int, effort: int, candidates_per_step: int) -> None:
        self._variant = order.variant
        self._targets = order.targets
        self._fixed = order.deal_line  # its known cards are in every candidate
        self._free_places = free_places(order.variant, self._fixed)
        self._effort = effort
        self._candidates_per_step = candidates_per_step
        # Only `random_raw` is used, because NumPy keeps its output the same in every release.
        self._rng = np.random.PCG64(entropy)
        self._solver = solver_for(order.variant, min(effort, _CANDIDATE_EFFORT))
        self.is_swept = is_swept(order.variant)
        self._chain_excesses: dict[bytes, float] = {}  # a cache, by deal line
        # How to repeat a player's win of each deal line, in case the search finds no win.
        self._winning_plays: dict[bytes, _WinningPlays] = {}

    def _random_integers(self, count: int) -> Array:
        return self._rng.random_raw(count)

    def _new_seed(self) -> int:
        return int(self._random_integers(1)[0])

    def _untried(self, decks: Array) -> Candidates:
        return Candidates.untried(decks, dealt(self._variant, decks))

    def _outcomes(self, deals: Array, player: Strategy, plays: int, seed: int) -> Outcomes:
        """Play every deal with the same random numbers, so that deals can be compared."""
        streams = np.zeros(len(deals), np.int64)
        return play_games(player, self._variant, deals, plays, seed, streams)

    def shuffles(self) -> Candidates:
        """Return one step's candidates as new random deals."""
        numbers = self._random_integers(self._candidates_per_step)
        return self._untried(shuffled_decks(self._variant, numbers, fixed=self._fixed))

    def neighbours(self, deck: Array) -> Candidates:
        """Return one step's candidates as variations of `deck`. The last is `deck` unchanged.

        In each of the others, one dealt card is swapped with any card of the deck, dealt or not.
        Cards that the plan fixes never move, and a card stays in its part of the deck.
        """
        decks = np.tile(deck, (self._candidates_per_step, 1))
        rows = np.arange(self._candidates_per_step - 1)
        free = self._free_places
        dealt_count = int(np.searchsorted(free, self._variant.cards_dealt))
        dealt_places = free[self._random_integers(len(rows)) % dealt_count]
        other_places = self._random_partners(dealt_places)
        decks[rows, dealt_places] = deck[other_places]
        decks[rows, other_places] = deck[dealt_places]
        return self._untried(decks)

    def _random_partners(self, places: Array) -> Array:
        """Return a random free place for each of `places`, in the same part of the deck."""
        free = self._free_places
        part_ends = [part.stop for part in self._variant.deck.part_places]
        parts = np.searchsorted(part_ends, places, side="right")
        # The free places of part n are `free[bounds[n] : bounds[n + 1]]`.
        bounds = np.searchsorted(free, [0, *part_ends]).astype(np.uint64)
        offsets = self._random_integers(len(places)) % np.diff(bounds)[parts]
        return np.asarray(free[bounds[parts] + offsets])

    def play(self, candidates: Candidates, player: Strategy, plays: int) -> None:
        """Give each candidate `plays` fresh plays, and add the results to its counts."""
        seed = self._new_seed()
        outcomes = self._outcomes(candidates.deals, player, plays, seed)
        candidates.plays += plays
        candidates.wins += outcomes.wins
        candidates.near_misses += outcomes.near_misses
        candidates.close_wins += outcomes.close_wins
        candidates.cards_left += outcomes.cards_left
        if not self.is_swept:
            winning_plays = _WinningPlays(player, plays, seed)
            for row in np.flatnonzero(outcomes.wins).tolist():
                self._winning_plays.setdefault(candidates.deals[row].tobytes(), winning_plays)

    def play_cross_checks(self, candidates: Candidates, aim: Aim, plays: int) -> None:
        """Let each cross-check player play `plays // plays_divisor` times, and add up its wins."""
        for check in aim.cross_checks:
            share = plays // check.plays_divisor
            outcomes = self._outcomes(candidates.deals, check.player, share, self._new_seed())
            candidates.cross_check_wins[:, check.player] += outcomes.wins

    def count_chains(self, candidates: Candidates) -> None:
        """Fill in the candidates' `chain_excess`, if the level has a `chain_max`."""
        if self._targets.chain_max != ABSENT:
            excesses = [self._chain_excess_of(deal) for deal in candidates.deals]
            candidates.chain_excess = np.array(excesses)

    def _chain_excess_of(self, deal: Array) -> float:
        key = deal.tobytes()
        if key not in self._chain_excesses:
            counts = chain_counts(self._variant, deal[None])
            self._chain_excesses[key] = chain_excess(counts, self._targets.chain_max)[0]
        return self._chain_excesses[key]

    def solve(self, candidates: Candidates) -> None:
        """Fill in the candidates' `min_left`, and their `spare` where it is cheap or needed."""
        variant = self._variant
        starts = Starts.openings(variant, candidates.deals)
        if self.is_swept:
            found = self._solver.solve(starts, Detail.COUNTS)
            spare = variant.stock_size - found.min_draws
        elif self._targets.band("spare").is_set:
            found = self._solver.solve(starts, Detail.FEWEST_DRAWS)
            rows = enumerate(candidates.deals)
            spare = np.array(
                [spare_after(variant, deal.tobytes(), found.moves(row)) for row, deal in rows]
            )
        else:
            found = self._solver.solve(starts, Detail.VERDICT)
            spare = candidates.spare
        candidates.min_left = np.where(candidates.solvable, 0, found.min_left)
        candidates.spare = np.where(found.solvable == 1, spare, ABSENT)

    def winning_moves(self, deal: Array) -> list[Move]:
        """Return moves that win the deal, or an empty list if none are found.

        First the solver looks for the win with the fewest draws, using the reduced effort that
        each candidate gets. If it finds no win, a player's earlier win is repeated. If there was
        no such win, the solver tries again with the full effort.
        """
        starts = Starts.openings(self._variant, deal[None])
        found = self._solver.solve(starts, Detail.FEWEST_DRAWS)
        if found.solvable[0] == 1:
            return found.moves(0)
        if deal.tobytes() in self._winning_plays:
            return self._replayed_win(deal, self._winning_plays[deal.tobytes()])
        found = solver_for(self._variant, self._effort).solve(starts, Detail.WINNING_MOVES)
        return found.moves(0) if found.solvable[0] == 1 else []

    def _replayed_win(self, deal: Array, series: _WinningPlays) -> list[Move]:
        """Return the moves of the first win in a series of plays.

        `play_games` keeps only the moves of its last play. So use bisection to find how many plays
        it takes to reach the first win, and repeat exactly that many.
        """

        def first_plays(count: int) -> Outcomes:
            return self._outcomes(deal[None], series.player, count, series.seed)

        count = bisect_left(range(series.plays), 1, key=lambda count: first_plays(count).wins[0])
        return [move for move in first_plays(count).last_moves[0].tolist() if move != NO_MOVE]


# --- The climb


_PATIENCE = 150  # the steps without progress after which the climb starts again from new shuffles
_SHORTLIST = 6  # the deals that are compared at the end, if none was confirmed
_CALIBRATION_PLAYS = 1000  # to compare the proxy player with the target player on one deal
_OWN_DEAL_PLAYS = 1000  # to look for a win of a deal that the plan gives


def fingerprint(order: Order, seed: int) -> bytes:
    """Return a digest of the seed and parts of the order. It seeds the level's random numbers."""
    identity = [seed, order.name, order.variant.key, order.player.label, typed_json(order.targets)]
    return hashlib.sha256(json.dumps(identity).encode()).digest()


def make_deal(order: Order, seed: int, effort: int, stop: Event) -> MeasuredDeal | None:
    """Return a level's deal, with its solution and figures.

    It is the plan's own deal, if the row gives all its cards. Otherwise it is a deal that meets the
    targets, or else the deal that came nearest to them. Return None if no win is known, or if
    `stop` was set.
    """
    budget = Budget.of(order)
    entropy = int.from_bytes(fingerprint(order, seed))
    evaluator = Evaluator(order, entropy, effort, budget.step_size.candidates)
    if order.own_deal is None:
        deal = _find_deal(order, evaluator, budget, stop).deals[0]
    else:
        deals = as_row(order.own_deal)
        deal = deals[0]
        if not evaluator.is_swept:  # a player may find a win that the search misses
            evaluator.play(Candidates.untried(deals, deals), budget.proxy, _OWN_DEAL_PLAYS)
    if stop.is_set():
        return None
    moves = evaluator.winning_moves(deal)
    if not moves:
        return None
    sampling = sampling_of(order.player, seed, budget.measuring_plays)
    return MeasuredDeal.of(order.variant, deal.tobytes(), moves, sampling)


def _find_deal(order: Order, evaluator: Evaluator, budget: Budget, stop: Event) -> Candidates:
    """Climb with all the cross-checks, and drop one each time that no deal is confirmed.

    Each climb continues from the best deal of the one before. The last climb has no cross-checks,
    and gets the whole budget. If it too confirms no deal, return the deal that came nearest to
    the targets.
    """
    aim = Aim.of(order.targets, budget.noise)
    candidates = evaluator.shuffles()
    checks = cross_checks_for(order, budget.noise)
    while checks:
        shorter = budget._replace(max_steps=min(checks[-1].steps, budget.max_steps // 2))
        climb = _Climb(order, evaluator, shorter, aim._replace(cross_checks=tuple(checks)))
        if confirmed := climb.run(candidates, stop):
            return confirmed
        candidates = evaluator.neighbours(climb.best_seen().decks[0])
        checks.pop()
    climb = _Climb(order, evaluator, budget, aim)
    return climb.run(candidates, stop) or climb.nearest()


class _Selected(NamedTuple):
    """The best deal of one step."""

    deal: Candidates
    distance: float


class _Climb:
    """One hill climb towards one aim."""

    def __init__(self, order: Order, evaluator: Evaluator, budget: Budget, aim: Aim) -> None:
        self._target_player = order.player
        self._evaluator = evaluator
        self._budget = budget
        self._has_rate_targets = any(order.targets.band(name).is_set for name in RATES)
        self._aim = aim  # what the target player must reach
        self._proxy_aim = aim  # what the proxy player must reach; `_confirm` adjusts it
        self._selected: list[_Selected] = []
        self._tried: list[Candidates] = []  # the deals that `_confirm` played, with its results

    def run(self, candidates: Candidates, stop: Event) -> Candidates | None:
        """Climb from these candidates. Return a confirmed deal, or None if the budget runs out.

        If `stop` is set, return the current deal at once, although it is not confirmed.
        """
        least_distance = math.inf
        last_progress = 0  # the step that reached `least_distance`
        for step in range(self._budget.max_steps):
            best = self._select(candidates)
            distance = float(self._proxy_aim.distance(best)[0])
            self._selected.append(_Selected(best, distance))
            if self._proxy_aim.is_met_by(best, _standard_error(best)) and self._confirm(best):
                return best
            if stop.is_set():
                return best
            if len(self._tried) == self._budget.max_confirmations:
                break
            if distance < least_distance:
                least_distance = distance
                last_progress = step
            if step - last_progress < _PATIENCE:
                candidates = self._evaluator.neighbours(best.decks[0])
            else:
                candidates = self._evaluator.shuffles()
                least_distance = math.inf
        return None

    def _play(self, candidates: Candidates, player: Strategy, plays: int) -> None:
        """Let `player` and the cross-check players play the candidates."""
        self._evaluator.play(candidates, player, plays)
        self._evaluator.play_cross_checks(candidates, self._aim, plays)

    def _select(self, candidates: Candidates) -> Candidates:
        """Return the best candidate, after a heat for all of them and a final for the best few."""
        evaluator, aim, size = self._evaluator, self._proxy_aim, self._budget.step_size
        current = -1  # the row in which `neighbours` puts the deal that the last step kept

        self._play(candidates, self._budget.proxy, size.heat_plays)
        # A win proves a deal solvable. So the solver is needed only if no play has just won the
        # current deal, or if the level has a target for spare stock. A sweep is cheap enough for
        # every candidate, whereas a search is run on the finalists alone.
        needs_solver = aim.spare.is_set or not candidates.wins[current]
        if needs_solver and evaluator.is_swept:
            evaluator.solve(candidates)

        # The current deal is always a finalist, so that bad luck in the heat cannot undo progress.
        others_by_distance = np.argsort(aim.distance(candidates)[:current], kind="stable")
        finalists = candidates.rows(np.append(others_by_distance[: size.finalists - 1], current))
        self._play(finalists, self._budget.proxy, size.final_plays)
        evaluator.count_chains(finalists)
        if needs_solver and not evaluator.is_swept:
            evaluator.solve(finalists)
        by_distance = np.argsort(aim.distance(finalists), kind="stable")
        return finalists.rows(by_distance[:1])

    def _confirm(self, deal: Candidates) -> bool:
        """Return whether the deal meets the aim in fresh plays, which have no selection bias.

        The target player plays in rounds, so that a clear failure costs few plays. After an early
        round, a rate may lie outside its band by one standard error. After the last round, every
        rate must lie within its band.
        """
        if not self._has_rate_targets:
            return True
        retried = deal.unplayed()
        self._tried.append(retried)
        rounds = self._budget.confirmation_rounds
        for plays in rounds:
            self._play(retried, self._target_player, plays)
            is_last_round = retried.plays[0] == sum(rounds)
            slack = 0 if is_last_round else _standard_error(retried)
            if not self._aim.is_met_by(retried, slack):
                if self._budget.proxy is not self._target_player:
                    self._calibrate_proxy(deal, retried)
                return False
        return True

    def _calibrate_proxy(self, deal: Candidates, by_target: Candidates) -> None:
        """Adjust the proxy player's aim, by comparing the two players' rates on this deal."""
        by_proxy = deal.unplayed()
        self._evaluator.play(by_proxy, self._budget.proxy, _CALIBRATION_PLAYS)
        self._proxy_aim = self._aim.for_proxy(by_proxy, by_target)

    def best_seen(self) -> Candidates:
        """Return the selected deal that had the least distance."""
        return min(self._selected, key=lambda selected: selected.distance).deal

    def nearest(self) -> Candidates:
        """Return the deal that comes nearest to the aim, for a climb that confirmed none.

        The deals that looked best are played again, and the fresh plays decide among them. Up to
        half of those deals are ones that failed confirmation. The rest are the best of the deals
        that `_select` returned.
        """
        selected = sorted(self._selected, key=lambda selected: selected.distance)
        best = selected[0]
        if best.distance >= UNSOLVED or not self._has_rate_targets:
            return best.deal  # more plays would not tell the deals apart
        tried = sorted(
            self._tried, key=lambda deal: self._aim.distance(deal, _standard_error(deal) / 2)[0]
        )
        promising = tried[: _SHORTLIST // 2] + [deal for deal, _ in selected[:_SHORTLIST]]
        shortlist = [deal.unplayed() for deal in promising[:_SHORTLIST]]
        plays = self._budget.confirmation_rounds[1]  # as many as in the second round
        for deal in shortlist:
            self._play(deal, self._target_player, plays)
        return min(shortlist, key=lambda deal: self._aim.distance(deal)[0])


def _standard_error(deal: Candidates) -> float:
    """Return an upper bound on the standard error of a rate measured over all the deal's plays."""
    return 0.5 / math.sqrt(deal.plays[0])
