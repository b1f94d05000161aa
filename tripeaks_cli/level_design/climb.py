"""Make one level by hill climbing: swap two cards, and keep the swap that comes nearest."""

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
from tripeaks_cli.solver.shuffle import dealt, shuffled_decks
from tripeaks_cli.store.level import ABSENT, RATES, Band, Targets
from tripeaks_cli.store.pack import typed_json

# --- How far a deal is from its targets
#
# Only arithmetic and square roots are used, as every machine rounds those alike.


UNSOLVED = 1000.0  # the distance of any deal with no known win is at least this
_STANDARD_ERRORS = 4  # between an accepted rate and the end of its band
_MOST_MARGIN = 0.35  # of a band's width, at each end
# What each of these counts for, beside a whole rate from 0 to 1:
_A_SPARE_CARD, _A_LINK, _A_CARD_LEFT = 0.08, 0.04, 0.1
_WINS_FOR_CLOSE_WINS = 0.25  # of the most that are allowed, unless the row gives its own least
_WITNESS_MARGIN = 0.6  # of the row's own, as a witness decides nothing about `met`
_NOVICES_BELOW, _NOVICES_ABOVE = 0.08, 0.03  # how far they may be outside the row's band
_ON_ANOTHER_SCALE = {Strategy.RANDOM, Strategy.NOVICE, Strategy.SKILLED}
_ON_ANOTHER_SCALE |= {Strategy.EXPERT, Strategy.EAGER_EXPERT}


@dataclass
class Candidates:
    """A row for each deal, with what is known of it so far."""

    decks: Array  # the unused cards too
    deals: Array
    plays: Array
    wins: Array
    near_misses: Array
    close_wins: Array
    cards_left: Array  # summed over the plays
    witness_wins: Array  # [deal, strategy]
    min_left: Array  # ABSENT until proved
    spare: Array  # ABSENT until a line is found
    excess_links: Array  # 0 if no chain is too long

    @classmethod
    def untried(cls, decks: Array, deals: Array) -> "Candidates":
        def zeros(*shape: int) -> Array:
            return np.zeros((len(decks), *shape), np.int64)

        counts = zeros(), zeros(), zeros(), zeros(), zeros(), zeros(len(Strategy))
        min_left, spare = np.full((2, len(decks)), ABSENT)
        return cls(decks, deals, *counts, min_left, spare, np.zeros(len(decks)))

    def rows(self, which: slice | Array) -> "Candidates":
        return Candidates(*(getattr(self, field.name)[which] for field in fields(self)))

    def unplayed(self) -> "Candidates":
        """With what is proved, a win included, but none of the counts."""
        blank, proved = self.untried(self.decks, self.deals), np.where(self.wins, 0, self.min_left)
        return replace(blank, min_left=proved, spare=self.spare, excess_links=self.excess_links)

    @property
    def counts(self) -> tuple[tuple[Array, Array], ...]:
        """For each of RATES: how many, and of how many."""
        return (self.wins, self.plays), (self.near_misses, self.plays), (self.close_wins, self.wins)

    @property
    def solvable(self) -> Array:
        return np.asarray((self.wins > 0) | (self.min_left == 0))


def excess_links(counts: Array, chain_max: int) -> Array:
    """From `chain_counts`. It falls with each long chain that is broken, not only the longest."""
    excess = np.maximum(np.arange(counts.shape[1]) - chain_max, 0)
    too_many = (counts * excess**2).sum(axis=1)
    return np.asarray(
        np.maximum(longest_of(counts) - chain_max, 0) / 4 + np.sqrt(np.sqrt(too_many))
    )


def _inset(band: Band, noise: float) -> Band:
    least, most = band.filled()

    def margin(end: float) -> float:
        # No rate can stray beyond 0 or 1, so those ends get none.
        spread = math.sqrt(min(0.25, 1.5 * end * (1 - end)))
        return min(_STANDARD_ERRORS * noise * spread, _MOST_MARGIN * (most - least))

    return Band(least + margin(least), most - margin(most))


class Witness(NamedTuple):
    """Another player, whose win rate should agree with that of the row's own."""

    player: Strategy
    band: Band
    steps: int  # after so many, a deal is sought without it
    part: int = 1  # it plays once for so many plays of the row's own player


class Aim(NamedTuple):
    """The targets, with the rates' bands drawn in so far that fresh plays will agree."""

    rates: tuple[Band, ...]  # for each of RATES
    spare: Band
    witnesses: tuple[Witness, ...] = ()

    @classmethod
    def of(cls, targets: Targets, noise: float) -> "Aim":
        wins, close_wins = targets.band("win_rate"), targets.band("close_win")
        if close_wins.is_set and wins.least == ABSENT:
            wins = wins._replace(least=_WINS_FOR_CLOSE_WINS * wins.filled().most)
        close_noise = noise / math.sqrt(max(wins.least, noise))  # only the wins count
        near_misses = _inset(targets.band("near_miss"), noise)
        bands = _inset(wins, noise), near_misses, _inset(close_wins, close_noise)
        return cls(bands, targets.band("spare"))

    def distance(self, some: Candidates, slack: float = 0) -> Array:
        """0 for a deal that meets every target, with its rates within `slack`."""
        mean_left = some.cards_left / some.plays
        total = _A_LINK * some.excess_links
        for (least, most), (count, trials) in zip(self.rates, some.counts, strict=True):
            if (least, most) != (0, 1):
                trials = np.maximum(trials, 1)
                rate, leeway = count / trials, slack * np.sqrt(some.plays / trials)
                # While nothing is won or nearly won, fewer cards left is the only sign of progress.
                total += np.maximum(least - leeway - rate, 0) * (1 + _A_CARD_LEFT * mean_left)
                total += np.maximum(rate - most - leeway, 0)
        for player, (least, most), _, part in self.witnesses:
            rate = some.witness_wins[:, player] / (some.plays // part)
            total += np.maximum(np.maximum(least - rate, rate - most) - slack * math.sqrt(part), 0)
        if self.spare.is_set:
            least, most = self.spare
            total += _A_SPARE_CARD * np.maximum(least - some.spare, 0)
            total += _A_SPARE_CARD * np.maximum(some.spare - most, 0) * (most != ABSENT)
        hopeless = UNSOLVED + np.maximum(some.min_left, 0) + _A_CARD_LEFT * mean_left
        return np.where(some.solvable, total, hopeless)

    def for_stand_in(self, stand_in: Candidates, real: Candidates) -> "Aim":
        """The aim for a quick player, given how it and the real one fared on the same deal."""
        bands = []
        for band, its, theirs in zip(self.rates, stand_in.counts, real.counts, strict=True):
            ratio = _odds(*its) / _odds(*theirs)
            bands.append(Band(*(ratio * end / (ratio * end + 1 - end) for end in band)))
        return self._replace(rates=tuple(bands))


def _odds(count: Array, trials: Array) -> float:
    return float((count[0] + 0.5) / (trials[0] - count[0] + 0.5))


def witnesses_for(order: Order, noise: float) -> list[Witness]:
    """A deal that is aimed at one program exploits it. One that others agree on holds for more."""
    band = order.targets.band("win_rate")
    if order.player in _ON_ANOTHER_SCALE or not band.is_set:
        return []
    crowd = Witness(Strategy.CROWD, _inset(band, _WITNESS_MARGIN * noise), _MOST_STEPS // 2)
    if follows_long_chains(Strategy.CROWD, order.variant):  # plays are dear, and novices never win
        return [crowd._replace(steps=_STEPS_FOR_TWO)] * (order.player is not Strategy.CROWD)
    # Without the novices, a rate of 30% may be a deal that only the strongest third ever win.
    least, most = band.filled()
    novices = Band(least - _NOVICES_BELOW, most + _NOVICES_ABOVE)
    if order.player is Strategy.CROWD:
        return [Witness(Strategy.NOVICE, novices, _STEPS_FOR_TWO, part=2)]
    return [crowd, Witness(Strategy.NOVICE, novices, _STEPS_FOR_THREE, part=2)]


# --- How much work a level may take, in counts that are the same on any machine


_MOST_STEPS, _FEWEST_STEPS, _SEARCHED_STEPS = 1200, 150, 400
_STEPS_FOR_TWO, _STEPS_FOR_THREE = 32, 250  # players to agree, where that is hard or dear
_TABLEAUX_TO_PROVE = 100_000_000  # over all the steps of a swept game, as each may need a sweep
_USUAL_WIDTH, _MOST_MULTIPLE = 0.1, 16  # a narrower band gets more plays
_WIDE_CHOICE = 300  # face-up cards times open ones; Golf has 245, and All in a Row 676


class ClimbStep(NamedTuple):
    """A heat of all the candidates, and a final of the best."""

    candidates: int
    heat_plays: int
    finalists: int
    final_plays: int


_QUICK_STEP, _SLOW_STEP = ClimbStep(32, 20, 5, 100), ClimbStep(8, 8, 3, 32)


def follows_long_chains(player: Strategy, variant: Variant) -> bool:
    """Whether the player tries out so many chains that a play takes hundreds of times longer."""
    layout = variant.layout
    on_show, open_cards = layout.face_up.bit_count(), len(layout.open_in(layout.full))
    is_wide = on_show * open_cards > _WIDE_CHOICE
    return is_wide and (player.is_crowd or player in (Strategy.REFERENCE, Strategy.LONGEST_RUN))


class Budget(NamedTuple):
    pilot: Strategy  # who plays the steps: an expert is too slow, and only confirms
    step: ClimbStep
    steps: int
    checks: int  # how many deals may come up for confirmation
    rounds: tuple[int, ...]  # the plays of a confirmation, which ends at the first round failed
    reported: int  # the plays behind a level's figures

    @classmethod
    def of(cls, order: Order) -> "Budget":
        pilot = Strategy.REFERENCE if order.player.plays_ahead else order.player
        is_slow = follows_long_chains(pilot, order.variant)
        step, steps = (_SLOW_STEP, _FEWEST_STEPS) if is_slow else (_QUICK_STEP, _steps(order))
        if order.player.plays_ahead:
            return cls(pilot, step, steps, 24, (40, 80, 280), 400)
        if is_slow:
            return cls(pilot, step, steps, 40, (100, 300, 1100), 1500)
        width = min(b.most - b.least for b in (order.targets.band(n).filled() for n in RATES))
        ratio = _USUAL_WIDTH / max(width, 0.001)
        multiple = min(math.ceil(round(ratio * ratio, 6)), _MOST_MULTIPLE)
        rounds = (600, 1400 * multiple, 3000 * multiple)
        return cls(pilot, step, steps, 300, rounds, 8000 * multiple)

    @property
    def noise(self) -> float:
        """The standard error between a confirmation and the figures, at a variance of 1 a play."""
        return math.sqrt(1 / sum(self.rounds) + 1 / self.reported)


def _steps(order: Order) -> int:
    if not is_swept(order.variant):
        return _SEARCHED_STEPS
    affordable = _TABLEAUX_TO_PROVE // tableaux_up_to_limit(order.variant)
    return min(max(affordable, _FEWEST_STEPS), _MOST_STEPS)


# --- Testing candidates: play them, and prove what plays cannot show


_QUICK_EFFORT = 30_000  # for a candidate of a searched game


class Tester:
    """All its chance comes from `entropy`, in the order of the calls."""

    def __init__(self, order: Order, entropy: int, effort: int, candidates: int) -> None:
        self._candidates = candidates  # in each step
        self._variant, self._targets, self._effort = order.variant, order.targets, effort
        self._dice = np.random.PCG64(entropy)  # NumPy keeps its raw stream in every release
        self._solver = solver_for(order.variant, min(effort, _QUICK_EFFORT))
        self.is_swept = is_swept(order.variant)
        self._excesses: dict[bytes, float] = {}
        # For each deal that a player won, how to play that again: a search may not find a win.
        self._replays: dict[bytes, tuple[Strategy, int, int]] = {}

    def _roll(self, count: int) -> Array:
        return self._dice.random_raw(count)

    def _untried(self, decks: Array) -> Candidates:
        return Candidates.untried(decks, dealt(self._variant, decks))

    def shuffles(self) -> Candidates:
        return self._untried(shuffled_decks(self._variant, self._roll(self._candidates)))

    def neighbours(self, deck: Array) -> Candidates:
        """Each with a dealt card swapped for any other, even an unused one. The last is `deck`."""
        decks, rows = np.tile(deck, (self._candidates, 1)), np.arange(self._candidates - 1)
        in_play = self._variant.line_length - len(self._variant.deck.named_waste)
        one, other = self._roll(len(rows)) % in_play, self._roll(len(rows)) % len(deck)
        decks[rows, one], decks[rows, other] = deck[other], deck[one]
        return self._untried(decks)

    def play(self, some: Candidates, player: Strategy, plays: int) -> None:
        """Add to their counts, with new dice that all of them share."""
        seed, streams = int(self._roll(1)[0]), np.zeros(len(some.deals), np.int64)
        found = play_games(player, self._variant, some.deals, plays, seed, streams)
        some.plays += plays
        some.wins += found.wins
        some.near_misses += found.near_misses
        some.close_wins += found.close_wins
        some.cards_left += found.cards_left
        if not self.is_swept:
            for row in np.flatnonzero(found.wins).tolist():
                self._replays.setdefault(some.deals[row].tobytes(), (player, plays, seed))

    def hear_witnesses(self, some: Candidates, aim: Aim, plays: int) -> None:
        for player, *_, part in aim.witnesses:
            seed, streams = int(self._roll(1)[0]), np.zeros(len(some.deals), np.int64)
            found = play_games(player, self._variant, some.deals, plays // part, seed, streams)
            some.witness_wins[:, player] += found.wins

    def count_chains(self, some: Candidates) -> None:
        if self._targets.chain_max != ABSENT:
            some.excess_links = np.array([self._excess_of(deal) for deal in some.deals])

    def _excess_of(self, deal: Array) -> float:
        if (key := deal.tobytes()) not in self._excesses:
            counts = chain_counts(self._variant, deal[None])
            self._excesses[key] = excess_links(counts, self._targets.chain_max)[0]
        return self._excesses[key]

    def solve(self, some: Candidates) -> None:
        starts = Starts.openings(self._variant, some.deals)
        if self.is_swept:
            found = self._solver.solve(starts, Detail.COUNTS)
            spare = self._variant.stock_size - found.min_draws
        elif self._targets.band("spare").is_set:
            found = self._solver.solve(starts, Detail.FEWEST_DRAWS)
            lines = zip(some.deals, map(found.line, range(len(some.deals))), strict=True)
            spare = np.array([spare_after(self._variant, d.tobytes(), win) for d, win in lines])
        else:
            found, spare = self._solver.solve(starts, Detail.VERDICT), some.spare
        some.min_left = np.where(some.solvable, 0, found.min_left)
        some.spare = np.where(found.solvable == 1, spare, ABSENT)

    def winning_line(self, deal: Array) -> list[Move]:
        """The one with the fewest draws, as far as they were sought. Empty if none is found."""
        starts = Starts.openings(self._variant, deal[None])
        found = self._solver.solve(starts, Detail.FEWEST_DRAWS)
        if found.solvable[0] == 1:
            return found.line(0)
        if deal.tobytes() in self._replays:
            return self._replayed_win(deal, *self._replays[deal.tobytes()])
        found = solver_for(self._variant, self._effort).solve(starts, Detail.WINNING_LINES)
        return found.line(0) if found.solvable[0] == 1 else []

    def _replayed_win(self, deal: Array, player: Strategy, plays: int, seed: int) -> list[Move]:
        """Plays give only the last one's line, so stop them at their first win."""

        def first(count: int) -> Outcomes:
            return play_games(player, self._variant, deal[None], count, seed, np.zeros(1, np.int64))

        count = bisect_left(range(plays), 1, key=lambda count: first(count).wins[0])
        return [move for move in first(count).last_line[0].tolist() if move != NO_MOVE]


# --- The climb


_PATIENCE = 150  # steps that come no nearer, before a fresh start
_RUNNERS_UP = 6
_STAND_IN_PLAYS = 1000


def fingerprint(order: Order, seed: int) -> bytes:
    """Of all that a level's dice depend on."""
    identity = [seed, order.name, order.variant.key, order.player.label, typed_json(order.targets)]
    return hashlib.sha256(json.dumps(identity).encode()).digest()


def make_deal(order: Order, seed: int, effort: int, stop: Event) -> MeasuredDeal | None:
    """The row's own deal, one that meets it, or the nearest. None if no win is known."""
    budget = Budget.of(order)
    tester = Tester(order, int.from_bytes(fingerprint(order, seed)), effort, budget.step.candidates)
    if order.line is None:
        deal = _sought(order, tester, budget, stop).deals[0]
    else:
        [deal] = row = as_row(order.line)
        if not tester.is_swept:  # a player may win where the search does not
            tester.play(Candidates.untried(row, row), budget.pilot, _STAND_IN_PLAYS)
    if stop.is_set() or not (win := tester.winning_line(deal)):
        return None
    sampling = sampling_of(order.player, seed, budget.reported)
    return MeasuredDeal.of(order.variant, deal.tobytes(), win, sampling)


def _sought(order: Order, tester: Tester, budget: Budget, stop: Event) -> Candidates:
    """With the witnesses' agreement if that can be had, and else by the row's own targets alone."""
    aim, some = Aim.of(order.targets, budget.noise), tester.shuffles()
    witnesses = witnesses_for(order, budget.noise)
    while witnesses:
        shorter = budget._replace(steps=min(witnesses[-1].steps, budget.steps // 2))
        climb = _Climb(order, tester, shorter, aim._replace(witnesses=tuple(witnesses)))
        if agreed := climb.run(some, stop):
            return agreed
        some = tester.neighbours(climb.best_seen().decks[0])
        witnesses.pop()
    climb = _Climb(order, tester, budget, aim)
    return climb.run(some, stop) or climb.nearest()


class _Climb:
    def __init__(self, order: Order, tester: Tester, budget: Budget, aim: Aim) -> None:
        self._player, self._tester, self._budget = order.player, tester, budget
        self._has_rates = any(order.targets.band(name).is_set for name in RATES)
        self._aim = self._steering = aim
        self._pilot = budget.pilot
        self._seen: list[tuple[float, Candidates]] = []  # each step's best, by its distance
        self._checked: list[Candidates] = []

    def run(self, some: Candidates, stop: Event) -> Candidates | None:
        """From these candidates to a deal that is confirmed, if one is found."""
        record, record_step = math.inf, 0
        for step in range(self._budget.steps):
            best = self._best_of(some)
            distance = float(self._steering.distance(best)[0])
            self._seen.append((distance, best))
            if not self._steering.distance(best, _error(best))[0] and self._confirms(best):
                return best
            if stop.is_set():
                return best
            if len(self._checked) == self._budget.checks:
                break
            if distance < record:
                record, record_step = distance, step
            if step - record_step < _PATIENCE:
                some = self._tester.neighbours(best.decks[0])
            else:
                some, record = self._tester.shuffles(), math.inf
        return None

    def _play(self, some: Candidates, player: Strategy, plays: int) -> None:
        self._tester.play(some, player, plays)
        self._tester.hear_witnesses(some, self._aim, plays)

    def _best_of(self, some: Candidates) -> Candidates:
        """A few plays of each, and more of the finalists."""
        tester, aim, step = self._tester, self._steering, self._budget.step
        self._play(some, self._pilot, step.heat_plays)
        # A win is a proof, so the solver is spared while the last step's deal is being won.
        needs_solver = aim.spare.is_set or not some.wins[-1]
        if needs_solver and tester.is_swept:
            tester.solve(some)
        # The last step's deal is always a finalist, so that luck does not undo progress.
        others = np.argsort(aim.distance(some)[:-1], kind="stable")[: step.finalists - 1]
        some = some.rows(np.append(others, -1))
        self._play(some, self._pilot, step.final_plays)
        tester.count_chains(some)
        if needs_solver and not tester.is_swept:
            tester.solve(some)
        return some.rows(np.argsort(aim.distance(some), kind="stable")[:1])

    def _confirms(self, best: Candidates) -> bool:
        """By new plays, as those that chose a deal flatter it."""
        if not self._has_rates:
            return True
        self._checked.append(real := best.unplayed())
        for plays in self._budget.rounds:
            self._play(real, self._player, plays)
            is_last = real.plays[0] == sum(self._budget.rounds)
            if self._aim.distance(real, 0 if is_last else _error(real))[0]:
                if self._pilot is not self._player:
                    self._tester.play(stand_in := best.unplayed(), self._pilot, _STAND_IN_PLAYS)
                    self._steering = self._aim.for_stand_in(stand_in, real)
                return False
        return True

    def best_seen(self) -> Candidates:
        return min(self._seen, key=lambda seen: seen[0])[1]

    def nearest(self) -> Candidates:
        """Of the deals that looked best, the one that does so in a longer trial."""
        self._seen.sort(key=lambda seen: seen[0])
        if self._seen[0][0] >= UNSOLVED or not self._has_rates:
            return self._seen[0][1]
        self._checked.sort(key=lambda some: self._aim.distance(some, _error(some) / 2)[0])
        hopes = self._checked[: _RUNNERS_UP // 2] + [some for _, some in self._seen[:_RUNNERS_UP]]
        hopes = [some.unplayed() for some in hopes[:_RUNNERS_UP]]
        for some in hopes:
            self._play(some, self._player, self._budget.rounds[1])
        return min(hopes, key=lambda some: self._aim.distance(some)[0])


def _error(some: Candidates) -> float:
    """The most that the standard error of one deal's rates can be."""
    return 0.5 / math.sqrt(some.plays[0])
