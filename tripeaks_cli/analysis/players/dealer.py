"""The dealer: it alone holds the hidden cards, and shows a player each one as it turns up."""

from typing import Any, NamedTuple, Protocol

from numba.extending import overload

from tripeaks_cli.analysis.players.view import (
    CARD_RANKS,
    Turn,
    View,
    after_draw,
    after_take,
    roll,
    see,
)
from tripeaks_cli.game.cards import DRAW, UNKNOWN_RANK, Move
from tripeaks_cli.game.layout import Bitboard
from tripeaks_cli.solver.bits import lowest, without_lowest
from tripeaks_cli.solver.compiling import inlined
from tripeaks_cli.solver.inputs import Table
from tripeaks_cli.solver.vectors import Array


class Player(Protocol):
    """A named tuple of a player's own arrays. Its methods are compiled into the dealer's kernel.

    So there is one kernel for each kind of player, and nobody waits for a kind they do not use.
    """

    def begin(self) -> None:
        """Forget the last game."""

    def choose(self, table: Table, view: View, turn: Turn, takes: Bitboard, dice: Array) -> Move:
        """A spot among `takes`, which is not empty, or DRAW."""


def _compiled_method(name: str) -> Any:
    """A function with which kernels call this method of a player: numba knows no such methods."""

    def call(player: Player, *arguments: Any) -> Any:
        return getattr(player, name)(*arguments)

    call.__qualname__ = name
    compile_as = overload(call, strict=False, jit_options={"forceinline": True, "_nrt": False})
    compile_as(lambda player, *arguments: getattr(player.instance_class, name))
    return call


begin, choose = _compiled_method("begin"), _compiled_method("choose")


class Truth(NamedTuple):
    """The rank at every place, laid out as in a view."""

    ranks: Array
    stock: Array


@inlined
def turn_up(table: Table, view: View, truth: Truth, cards: Bitboard) -> None:
    while cards:
        spot = lowest(cards)
        cards = without_lowest(cards)
        if view.ranks[spot] == UNKNOWN_RANK:
            see(table, view, spot, truth.ranks[spot])


@inlined
def make_move(table: Table, view: View, truth: Truth, turn: Turn, move: Move) -> Turn:
    if move == DRAW:
        rank = truth.stock[turn.stock_count - 1]
        view.unseen[rank] -= view.stock[turn.stock_count - 1] == UNKNOWN_RANK
        return after_draw(turn, rank)
    after = after_take(table, turn, move, view.ranks[move])
    turn_up(table, view, truth, after.open_cards & ~turn.open_cards)
    return after


@inlined
def play_on(
    player: Player, table: Table, view: View, truth: Truth, turn: Turn, dice: Array, line: Array
) -> tuple[Turn, int]:
    """Play until no move is left. Gives the last turn, and how many moves `line` holds."""
    moves = 0
    while turn.tableau:
        takes = turn.open_cards & view.fitting[turn.waste_rank]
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
def imagine(view: View, turn: Turn, pool: Array, count: int, dice: Array, truth: Truth) -> None:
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
