"""Try out the candidates for one level: play them, and prove what plays cannot show."""

from bisect import bisect_left

import numpy as np

from tripeaks_cli.analysis.players.games import Outcomes, play_games
from tripeaks_cli.game.cards import DRAW, NO_MOVE, Move
from tripeaks_cli.making.aim import Candidates, excess_links
from tripeaks_cli.making.plan import Order
from tripeaks_cli.options import Strategy
from tripeaks_cli.packs.level import ABSENT
from tripeaks_cli.solver.chains import chain_counts
from tripeaks_cli.solver.engine import is_swept, solver_for
from tripeaks_cli.solver.inputs import Starts
from tripeaks_cli.solver.shuffle import dealt, shuffled_packs
from tripeaks_cli.solver.vectors import Array
from tripeaks_cli.solver.verdicts import Detail

_QUICK_EFFORT = 30_000  # for a candidate of a searched game


class Trials:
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

    def _untried(self, packs: Array) -> Candidates:
        return Candidates.untried(packs, dealt(self._variant, packs))

    def shuffles(self) -> Candidates:
        return self._untried(shuffled_packs(self._variant, self._roll(self._candidates)))

    def neighbours(self, pack: Array) -> Candidates:
        """Each with a dealt card swapped for any other, even an unused one. The last is `pack`."""
        packs, rows = np.tile(pack, (self._candidates, 1)), np.arange(self._candidates - 1)
        in_play = self._variant.line_length - len(self._variant.pack.named_waste)
        one, other = self._roll(len(rows)) % in_play, self._roll(len(rows)) % len(pack)
        packs[rows, one], packs[rows, other] = pack[other], pack[one]
        return self._untried(packs)

    def play(self, some: Candidates, player: Strategy, plays: int) -> None:
        """Add to their counts, with new dice that all of them share."""
        seed, streams = int(self._roll(1)[0]), np.zeros(len(some.deals), np.int64)
        found = play_games(player, self._variant, some.deals, plays, seed, streams)
        some.plays += plays
        some.wins += found.wins
        some.near_misses += found.near_misses
        some.cards_left += found.cards_left
        if not self.is_swept:
            for row in np.flatnonzero(found.wins).tolist():
                self._replays.setdefault(some.deals[row].tobytes(), (player, plays, seed))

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
            draws = found.min_draws
        else:
            found = self._solver.solve(starts, Detail.FEWEST_DRAWS)
            draws = (found.lines == DRAW).sum(axis=1)
        some.min_left = np.where(some.solvable, 0, found.min_left)
        some.spare = np.where(found.solvable == 1, self._variant.stock_size - draws, ABSENT)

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
