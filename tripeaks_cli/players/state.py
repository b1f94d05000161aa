"""What a player may know, and the dealer: the code that holds the hidden cards and runs a game.

A player is given a `View` and a `Turn`. Only the dealer reads the `TrueRanks`, so no player can
peek. docs/internals/strategies.md describes the players.
"""

from functools import lru_cache
from typing import Any, NamedTuple, Protocol, TypeAlias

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
from tripeaks_cli.solver.interface import RuleArrays, words

# A `RuleArrays`, or a `SteppedRules` if the game has special cards. Each `@method` runs the code
# for the actual type, which a type checker cannot follow.
AnyRules: TypeAlias = Any

# --- What a player is given: the rules, the cards it has seen, and a random number generator


CARD_RANKS = WILD_RANK + 1  # the number of ranks that a real card can have, counting the wild
# The most takes and cuts that a player can try in a row while it looks ahead. Each card may need
# two moves: one to cut its rope, and one to take it.
MOST_PLIES = 2 * MAX_SPOTS


class Turn(NamedTuple):
    """The part of a position that changes with each move."""

    tableau: Bitboard
    open_cards: Bitboard
    waste_rank: int
    stock_count: int
    # While a player looks ahead, this is the number of takes that lead from the real position to
    # this turn. Only `SteppedRules` reads it.
    ply: int = 0

    @classmethod
    def of(cls, known: Observation) -> "Turn":
        position = known.position
        tableau, open_cards = words([position.tableau, bitboard(position.open_spots())]).tolist()
        return cls(tableau, open_cards, rank_of(position.waste), len(position.stock))


class View(NamedTuple):
    """The ranks of the cards that a player knows. Every other card has UNKNOWN_RANK."""

    ranks: Array  # [spot]
    stock: Array  # [place]: from the bottom up, so the next card is at `stock_count - 1`
    fitting: Array  # [waste rank]: the bitboard of the known cards that go on it
    unseen: Array  # [rank]: how many cards of this rank the player has not seen yet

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
        target.fitting[rank] = source.fitting[rank]
        target.unseen[rank] = source.unseen[rank]


@inlined
def reveal(rules: AnyRules, view: View, spot: int, rank: int) -> None:
    """Record the rank of an unknown tableau card, and remove the card from the unseen count."""
    view.unseen[rank] -= 1
    set_rank(rules.goes_on, view, spot, rank)


@inlined
def conceal(view: View, spot: int) -> None:
    """Undo `reveal`."""
    view.unseen[view.ranks[spot]] += 1
    clear_rank(view, spot)


@inlined
def set_rank(goes_on: Array, view: View, spot: int, rank: int) -> None:
    """Set the rank of an unknown spot in `ranks` and `fitting`. Leave `unseen` unchanged."""
    view.ranks[spot] = rank
    waste_ranks = goes_on[rank]
    for waste_rank in range(RANK_CODES):
        view.fitting[waste_rank] |= (waste_ranks >> waste_rank & 1) << spot


@inlined
def clear_rank(view: View, spot: int) -> None:
    """Mark a spot as unknown in `ranks` and `fitting`. Leave `unseen` unchanged."""
    view.ranks[spot] = UNKNOWN_RANK
    for waste_rank in range(RANK_CODES):
        view.fitting[waste_rank] &= ~(1 << spot)


@inlined
def count_to_come(view: View, stock_count: int, counts: Array) -> None:
    """Set `counts[rank]` to the number of cards that are unseen or known to be in the stock."""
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
def opened_by(rules: RuleArrays, tableau: Bitboard, spot: int) -> Bitboard:
    """Return the cards that become open when `spot` is taken."""
    rest = tableau & ~(1 << spot)
    beneath = rules.covers[spot]
    opened = 0
    while beneath:
        below = lowest(beneath)
        opened |= ((rest & rules.covered_by[below]) == 0) << below
        beneath = without_lowest(beneath)
    return opened


# The next four functions apply the rules of a game without special cards. In a game with special
# cards, `rules` is a `SteppedRules`, and its methods of the same names are called instead.


@method
def takes_in(rules: AnyRules, view: View, turn: Turn) -> Bitboard:
    """Return the known cards that can be taken."""
    return int(turn.open_cards & view.fitting[turn.waste_rank])


@method
def after_take(rules: AnyRules, turn: Turn, spot: int, rank: int) -> Turn:
    """Return the turn after the card at `spot`, which has this `rank`, is taken."""
    open_cards = (turn.open_cards ^ (1 << spot)) | opened_by(rules, turn.tableau, spot)
    return Turn(turn.tableau ^ (1 << spot), open_cards, rank, turn.stock_count, 0)


@method
def most_urgent(rules: AnyRules, takes: Bitboard) -> Bitboard:
    """Return the urgent takes, or all of `takes` if none is urgent.

    A take is urgent if its card has a fuse, so no take is urgent without special cards.
    """
    return takes


@method
def turn_identifies_position(rules: AnyRules) -> bool:
    """Return whether two equal turns of one deal are always the same position."""
    return True


@inlined
def after_draw(turn: Turn, rank: int) -> Turn:
    """Return the turn after a card of this `rank` is drawn."""
    return Turn(turn.tableau, turn.open_cards, rank, turn.stock_count - 1, 0)


def new_rng() -> Array:
    """Return the state of a SplitMix64 random number generator. Seed it with `seed_rng`."""
    return np.zeros(1, np.uint64)


@inlined
def seed_rng(rng: Array, seed: np.uint64, stream: np.uint64, play: int) -> None:
    rng[0] = mix(mix(mix(seed) + stream) + np.uint64(play))


@inlined
def random_below(rng: Array, limit: int) -> int:
    """Return a random integer from 0 to `limit - 1`."""
    rng[0] += GAMMA
    return np.int64(mix(rng[0]) >> np.uint64(32)) * limit >> 32  # type: ignore[return-value]


@inlined
def random_spot(rng: Array, cards: Bitboard) -> int:
    """Return one of the spots in `cards`, chosen at random."""
    for _ in range(random_below(rng, popcount(cards))):
        cards = without_lowest(cards)
    return lowest(cards)  # type: ignore[no-any-return]


# --- The dealer, which shows a player each card as it turns up


class Player(Protocol):
    """A named tuple of a player's working arrays, with methods that the dealer calls.

    The methods are compiled into the dealer's kernel. Each kind of player therefore has its own
    kernel, and a run compiles only the kinds that it uses.
    """

    def begin(self, rng: Array, same_deal: bool) -> None:
        """Prepare for a new play.

        `same_deal` is true if the previous play had the same deal. A player may then reuse results
        from the earlier plays to save work, but they must never change the move that it chooses.
        """

    def choose(self, rules: AnyRules, view: View, turn: Turn, takes: Bitboard, rng: Array) -> Move:
        """Return DRAW or one of the spots in `takes`, which is never empty."""


@method
def begin(player: Player, *arguments: Any) -> Any:
    """Call `player.begin(...)` from a kernel. numba cannot call a named tuple's methods."""


@method
def choose(player: Player, *arguments: Any) -> Any:
    """Call `player.choose(...)` from a kernel."""


class TrueRanks(NamedTuple):
    """The true rank of every tableau and stock card, in the same order as in a `View`."""

    ranks: Array
    stock: Array


@inlined
def turn_up(rules: AnyRules, view: View, truth: TrueRanks, cards: Bitboard) -> None:
    """Reveal the true ranks of those `cards` that the view does not know yet."""
    while cards:
        spot = lowest(cards)
        cards = without_lowest(cards)
        if view.ranks[spot] == UNKNOWN_RANK:
            reveal(rules, view, spot, truth.ranks[spot])


@inlined
def make_move(rules: AnyRules, view: View, truth: TrueRanks, turn: Turn, move: Move) -> Turn:
    """Make a move, update `view` with the cards that it turns up, and return the new turn."""
    if move == DRAW:
        rank = truth.stock[turn.stock_count - 1]
        view.unseen[rank] -= view.stock[turn.stock_count - 1] == UNKNOWN_RANK
        return after_draw(turn, rank)
    after = after_take(rules, turn, move, view.ranks[move])
    turn_up(rules, view, truth, after.open_cards & ~turn.open_cards)
    return after


@inlined
def play_on(
    player: Player,
    rules: AnyRules,
    view: View,
    truth: TrueRanks,
    turn: Turn,
    rng: Array,
    moves: Array,
) -> tuple[Turn, int]:
    """Play until the tableau is cleared or no move is left, and record the moves in `moves`.

    Return the last turn and the number of moves made.
    """
    move_count = 0
    while turn.tableau:
        takes = takes_in(rules, view, turn)
        if takes:
            move = choose(player, rules, view, turn, takes, rng)
        elif turn.stock_count:
            move = DRAW
        else:
            break
        turn = make_move(rules, view, truth, turn, move)
        moves[move_count] = move
        move_count += 1
    return turn, move_count


@inlined
def gather_unseen(view: View, pool: Array) -> int:
    """Write the rank of each unseen card into `pool`, and return the number of cards."""
    count = 0
    for rank in range(CARD_RANKS):
        for _ in range(view.unseen[rank]):
            pool[count] = rank
            count += 1
    return count


@inlined
def imagine_deal(
    view: View, turn: Turn, pool: Array, count: int, rng: Array, truth: TrueRanks
) -> None:
    """Fill `truth` with a random deal that agrees with the view.

    Known cards keep their places. Each unknown place gets one of the first `count` ranks in `pool`,
    which `gather_unseen` has filled.
    """
    count = _deal_onto(view.ranks, len(view.ranks), pool, count, rng, truth.ranks)
    _deal_onto(view.stock, turn.stock_count, pool, count, rng, truth.stock)


@inlined
def _deal_onto(known: Array, places: int, pool: Array, count: int, rng: Array, out: Array) -> int:
    """Copy `known` to `out`, filling each unknown place at random from `pool[:count]`.

    Return the number of ranks still unused. This is a partial Fisher-Yates shuffle: a used rank is
    swapped to the end of the pool, so the pool can be used again without being refilled.
    """
    for place in range(places):
        out[place] = known[place]
        if known[place] == UNKNOWN_RANK:
            pick = random_below(rng, count) if count > 1 else 0
            count -= 1
            pool[pick], pool[count] = pool[count], pool[pick]
            out[place] = pool[count]
    return count


# --- The results of the plays


class Outcomes(NamedTuple):
    """Each board's results, summed over its plays, and the moves of its last play."""

    wins: Array
    near_misses: Array
    score: Array
    cards_left: Array
    spare: Array  # the stock cards left at the end of the plays that were won
    close_wins: Array
    # The move lists of each board's last play, or of all its plays, one board after another. Each
    # row is padded at the end with NO_MOVE.
    last_moves: Array

    @classmethod
    def blank(cls, variant: Variant, boards: int, plays_kept: int = 1) -> "Outcomes":
        return cls(
            wins=np.zeros(boards, np.int64),
            near_misses=np.zeros(boards, np.int64),
            score=np.zeros(boards, np.int64),
            cards_left=np.zeros(boards, np.int64),
            spare=np.zeros(boards, np.int64),
            close_wins=np.zeros(boards, np.int64),
            last_moves=np.full((boards * plays_kept, variant.most_moves), NO_MOVE, np.uint8),
        )


@inlined
def count_game(out: Outcomes, row: int, cards_left: int, score: int, stock_left: int) -> None:
    """Add the result of one finished play to the board at `row`."""
    won = cards_left == 0
    out.wins[row] += won
    out.near_misses[row] += 0 < cards_left <= NEAR_MISS
    out.score[row] += score
    out.cards_left[row] += cards_left
    if won:
        out.spare[row] += stock_left
        out.close_wins[row] += stock_left <= CLOSE_WIN


@inlined
def row_of_moves(out: Outcomes, row: int, play: int) -> int:
    """Return the row of `out.last_moves` in which to record a play of the board at `row`."""
    keeps_all = len(out.last_moves) > len(out.wins)
    return row * (len(out.last_moves) // len(out.wins)) + play if keeps_all else row


@inlined
def end_moves(moves: Array, count: int) -> None:
    """Erase whatever an earlier play left in `moves` after the first `count`."""
    while count < len(moves) and moves[count] != NO_MOVE:
        moves[count] = NO_MOVE
        count += 1
