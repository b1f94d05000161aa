"""What a player may know, and the dealer, who alone holds the hidden cards."""

from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from tripeaks_cli.game.cards import (
    DRAW,
    MAX_SPOTS,
    NO_MOVE,
    RANK_CODES,
    UNKNOWN_RANK,
    WILD_RANK,
    Move,
    rank_of,
)
from tripeaks_cli.game.layout import Bitboard, bitboard
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.jit.bits import GAMMA, lowest, mix, popcount, without_lowest
from tripeaks_cli.jit.kernel import inlined, method
from tripeaks_cli.jit.simd import Array
from tripeaks_cli.options import CLOSE_WIN, NEAR_MISS
from tripeaks_cli.solver.interface import RuleTable, words

# --- What a player is given: the rules, what it has seen, and its own dice


CARD_RANKS = WILD_RANK + 1  # the ranks that a real card can have
MOST_PLIES = 2 * MAX_SPOTS  # a cut and a take of each card


class Turn(NamedTuple):
    """How far a game has come."""

    tableau: Bitboard
    open_cards: Bitboard
    waste_rank: int
    stock_count: int
    ply: int = 0  # the takes that a player has tried in its head, to come here

    @classmethod
    def of(cls, known: Observation) -> "Turn":
        position = known.position
        tableau, open_cards = words([position.tableau, bitboard(position.open_spots())]).tolist()
        return cls(tableau, open_cards, rank_of(position.waste), len(position.stock))


class View(NamedTuple):
    """The cards that a player knows. Each of the others has UNKNOWN_RANK."""

    ranks: Array  # [spot]
    stock: Array  # [cards that remain once it is drawn]: so the next card comes last
    fitting: Array  # [waste rank]: the bitboard of the known cards that go on it
    unseen: Array  # [rank]: how many are left for the unknown places, as anyone can count

    @classmethod
    def of(cls, known: Observation) -> "View":
        ranks = np.frombuffer(known.deal.tableau, np.uint8).astype(np.int64) >> 2
        stock = np.frombuffer(known.deal.stock[::-1], np.uint8).astype(np.int64) >> 2
        fits = _fits(known.variant)[:, ranks]
        fitting = fits @ words(1 << spot for spot in range(len(ranks)))
        unseen = [rank_of(card) for card in known.unseen().elements()]
        return cls(ranks, stock, fitting, np.bincount(unseen, minlength=RANK_CODES))

    def copy(self) -> "View":
        return View(*(array.copy() for array in self))


@lru_cache(maxsize=64)
def _fits(variant: Variant) -> Array:
    return np.array(variant.fits, np.int64)


@inlined
def copy_view(source: View, target: View) -> None:
    for spot in range(len(source.ranks)):
        target.ranks[spot] = source.ranks[spot]
    for place in range(len(source.stock)):
        target.stock[place] = source.stock[place]
    for rank in range(RANK_CODES):
        target.fitting[rank], target.unseen[rank] = source.fitting[rank], source.unseen[rank]


@inlined
def see(table: RuleTable, view: View, spot: int, rank: int) -> None:
    """Learn the rank of an unknown tableau card."""
    view.unseen[rank] -= 1
    set_rank(table.goes_on, view, spot, rank)


@inlined
def unsee(view: View, spot: int) -> None:
    """The reverse of `see`."""
    view.unseen[view.ranks[spot]] += 1
    clear_rank(view, spot)


@inlined
def set_rank(goes_on: Array, view: View, spot: int, rank: int) -> None:
    view.ranks[spot], wastes = rank, goes_on[rank]
    for waste_rank in range(RANK_CODES):
        view.fitting[waste_rank] |= (wastes >> waste_rank & 1) << spot


@inlined
def clear_rank(view: View, spot: int) -> None:
    view.ranks[spot] = UNKNOWN_RANK
    for waste_rank in range(RANK_CODES):
        view.fitting[waste_rank] &= ~(1 << spot)


@inlined
def count_to_come(view: View, stock_count: int, counts: Array) -> None:
    """For each rank, the cards that are unseen, or known to be in the stock."""
    for rank in range(RANK_CODES):
        counts[rank] = view.unseen[rank]
    for place in range(stock_count):
        if view.stock[place] != UNKNOWN_RANK:
            counts[view.stock[place]] += 1


@inlined
def unknown_spots(view: View) -> Bitboard:
    spots = 0
    for spot in range(len(view.ranks)):
        spots |= (view.ranks[spot] == UNKNOWN_RANK) << spot
    return spots


@inlined
def opened_by(table: RuleTable, tableau: Bitboard, spot: int) -> Bitboard:
    """The cards that taking `spot` uncovers."""
    rest, beneath, opened = tableau & ~(1 << spot), table.covers[spot], 0
    while beneath:
        below = lowest(beneath)
        opened |= ((rest & table.covered_by[below]) == 0) << below
        beneath = without_lowest(beneath)
    return opened


# These four are the plain rules. With special cards, the table is a `SteppedTable` with its own.


@method
def takes_in(table: RuleTable, view: View, turn: Turn) -> Bitboard:
    """The known cards that can be taken."""
    return int(turn.open_cards & view.fitting[turn.waste_rank])


@method
def after_take(table: RuleTable, turn: Turn, spot: int, rank: int) -> Turn:
    open_cards = turn.open_cards ^ 1 << spot | opened_by(table, turn.tableau, spot)
    return Turn(turn.tableau ^ 1 << spot, open_cards, rank, turn.stock_count, 0)


@method
def most_pressing(table: RuleTable, takes: Bitboard) -> Bitboard:
    """Those of these takes that cannot wait, or else all of them."""
    return takes


@method
def turn_tells_all(table: RuleTable) -> bool:
    """Whether, in one deal, the same turn is always the same position."""
    return True


@inlined
def after_draw(turn: Turn, rank: int) -> Turn:
    return Turn(turn.tableau, turn.open_cards, rank, turn.stock_count - 1, 0)


def new_dice() -> Array:
    """The state of a stream of random numbers."""
    return np.zeros(1, np.uint64)


@inlined
def seed_dice(dice: Array, seed: np.uint64, stream: np.uint64, play: int) -> None:
    dice[0] = mix(mix(mix(seed) + stream) + np.uint64(play))


@inlined
def roll(dice: Array, sides: int) -> int:
    """A random number from 0 to `sides - 1`."""
    dice[0] += GAMMA
    return np.int64(mix(dice[0]) >> np.uint64(32)) * sides >> 32  # type: ignore[return-value]


@inlined
def any_of(dice: Array, cards: Bitboard) -> int:
    """A random spot of a bitboard."""
    for _ in range(roll(dice, popcount(cards))):
        cards = without_lowest(cards)
    return lowest(cards)  # type: ignore[no-any-return]


# --- The dealer, who shows a player each card as it turns up


class Player(Protocol):
    """A named tuple of a player's own arrays. Its methods are compiled into the dealer's kernel.

    So there is one kernel for each kind of player, and nobody waits for a kind they do not use.
    """

    def begin(self, dice: Array, same_deal: bool) -> None:
        """Get ready for a new game. What a `same_deal` showed before may only save work."""

    def choose(
        self, table: RuleTable, view: View, turn: Turn, takes: Bitboard, dice: Array
    ) -> Move:
        """A spot among `takes`, which is not empty, or DRAW."""


@method
def begin(player: Player, *arguments: Any) -> Any:
    """`player.begin(...)`, for kernels: numba knows no methods of named tuples."""


@method
def choose(player: Player, *arguments: Any) -> Any:
    """`player.choose(...)`, for kernels."""


class TrueRanks(NamedTuple):
    """The rank at every place, laid out as in a view."""

    ranks: Array
    stock: Array


@inlined
def turn_up(table: RuleTable, view: View, truth: TrueRanks, cards: Bitboard) -> None:
    while cards:
        spot = lowest(cards)
        cards = without_lowest(cards)
        if view.ranks[spot] == UNKNOWN_RANK:
            see(table, view, spot, truth.ranks[spot])


@inlined
def make_move(table: RuleTable, view: View, truth: TrueRanks, turn: Turn, move: Move) -> Turn:
    if move == DRAW:
        rank = truth.stock[turn.stock_count - 1]
        view.unseen[rank] -= view.stock[turn.stock_count - 1] == UNKNOWN_RANK
        return after_draw(turn, rank)
    after = after_take(table, turn, move, view.ranks[move])
    turn_up(table, view, truth, after.open_cards & ~turn.open_cards)
    return after


@inlined
def play_on(
    player: Player,
    table: RuleTable,
    view: View,
    truth: TrueRanks,
    turn: Turn,
    dice: Array,
    line: Array,
) -> tuple[Turn, int]:
    """Play until no move is left. Gives the last turn, and how many moves `line` holds."""
    moves = 0
    while turn.tableau:
        takes = takes_in(table, view, turn)
        if takes:
            move = choose(player, table, view, turn, takes, dice)
        elif turn.stock_count:
            move = DRAW
        else:
            break
        turn = make_move(table, view, truth, turn, move)
        line[moves] = move
        moves += 1
    return turn, moves


@inlined
def gather_unseen(view: View, pool: Array) -> int:
    """List the unseen ranks in `pool`, and count them."""
    count = 0
    for rank in range(CARD_RANKS):
        for _ in range(view.unseen[rank]):
            pool[count] = rank
            count += 1
    return count


@inlined
def imagine(view: View, turn: Turn, pool: Array, count: int, dice: Array, truth: TrueRanks) -> None:
    """Fill `truth` with the known cards, and the unknown places at random from the pool."""
    count = _deal_onto(view.ranks, len(view.ranks), pool, count, dice, truth.ranks)
    _deal_onto(view.stock, turn.stock_count, pool, count, dice, truth.stock)


@inlined
def _deal_onto(known: Array, places: int, pool: Array, count: int, dice: Array, out: Array) -> int:
    for place in range(places):
        out[place] = known[place]
        if known[place] == UNKNOWN_RANK:
            pick = roll(dice, count) if count > 1 else 0
            count -= 1
            pool[pick], pool[count] = pool[count], pool[pick]
            out[place] = pool[count]
    return count


# --- How the games went


class Outcomes(NamedTuple):
    """For each board, the sums over its plays, and the moves of the last."""

    wins: Array
    near_misses: Array
    score: Array
    cards_left: Array
    spare: Array  # the stock that wins leave
    close_wins: Array
    last_line: Array  # padded at the end with NO_MOVE

    @classmethod
    def blank(cls, variant: Variant, boards: int) -> "Outcomes":
        lines = np.full((boards, variant.most_moves), NO_MOVE, np.uint8)
        return cls._make([*np.zeros((len(cls._fields) - 1, boards), np.int64), lines])


@inlined
def count_game(out: Outcomes, row: int, cards_left: int, score: int, stock_left: int) -> None:
    won = cards_left == 0
    out.wins[row] += won
    out.near_misses[row] += 0 < cards_left <= NEAR_MISS
    out.score[row] += score
    out.cards_left[row] += cards_left
    out.spare[row] += won * stock_left
    out.close_wins[row] += won and stock_left <= CLOSE_WIN
