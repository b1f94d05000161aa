"""The game's messages, which are the same at a terminal and in a pipe."""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from tripeaks_cli.advice.hints import Hint
from tripeaks_cli.game.cards import DRAW, Move
from tripeaks_cli.game.notation import spell_move
from tripeaks_cli.game.observation import Observation
from tripeaks_cli.game.position import Position, Status
from tripeaks_cli.play.game import Game
from tripeaks_cli.play.records import KINDS
from tripeaks_cli.play.session import Command, Reply
from tripeaks_cli.wording import counted, percent, printable

if TYPE_CHECKING:  # Advice is slow to load, and most games need none.
    from tripeaks_cli.advice.mistakes import Mistake

_ANNOUNCED_CHAIN = 4  # the shortest chain that gets a banner
_LONGEST_NAME = 20


def status_line(game: Game) -> str:
    return f"{title(game)}   {figures(game.position)}"


def title(game: Game) -> str:
    level = game.board.level
    name = game.board.name if level is None else f"level {_shortened(printable(level))}"
    return f"{_shortened(game.variant.title)} {name}"


def figures(position: Position) -> str:
    return f"Cards left {position.cards_left}   Chain {position.chain}   Score {position.score}"


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 3]}..."


def chain_banner(game: Game) -> str:
    chain = game.position.chain
    return f"*** CHAIN OF {chain}! ***" if chain >= _ANNOUNCED_CHAIN else ""


def hint_message(game: Game, reply: Reply, name_of_take: Callable[[int], str]) -> str:
    """Return the answer to a hint or a check. `name_of_take` names the card at a spot."""
    hint = reply.hint
    if hint is None:
        return ""
    if hint.solvable is None:
        return _undecided(game, hint)
    if not hint.solvable:
        return _lost(game, hint)
    if hint.move is None:
        return "You have already won this game."
    if reply.command is Command.CHECK:
        return "This game can still be won."
    if hint.move == DRAW:
        return "Hint: draw."
    verb = "cut the rope of" if game.position.is_roped(hint.move) else "take"
    return f"Hint: {verb} {name_of_take(hint.move)}."


def _undecided(game: Game, hint: Hint) -> str:
    message = "Undecided: the solver reached its limit, which you can raise with --effort."
    if hint.undos and game.allows_undo:
        message += f" Undo {counted(hint.undos, 'move')} to reach a winnable position."
    return message


def _lost(game: Game, hint: Hint) -> str:
    if hint.lost_since == len(game.moves):
        start = "position" if game.board.known.is_half_played else "deal"
        return f"This {start} cannot be won, whatever you play."
    lost = "This game can no longer be won."
    if hint.undos is None:
        return f"{lost} The solver could not decide whether it was ever winnable (see --effort)."
    moves = counted(hint.undos, "move")
    if game.allows_undo:
        advice = f"Undo {moves} to reach a winnable position."
    else:
        advice = f"It could still be won {moves} ago. Restart to try again."
    return f"{lost} {advice} {_where_it_was_lost(game, hint)}".rstrip()


def _where_it_was_lost(game: Game, hint: Hint) -> str:
    """Name the move that gave up the last win and a better one, and judge it as `review` would."""
    from tripeaks_cli.advice.chances import can_advise

    if not hint.lost_at or hint.winning_move is None:
        return ""
    before, move = game.history[hint.lost_at - 1], game.moves[hint.lost_at - 1]

    def name(move: Move) -> str:
        return "a draw" if move == DRAW else spell_move(before, move)

    text = (
        f"Move {hint.lost_at} ({name(move)}) lost it, and {name(hint.winning_move)} would not have."
    )
    seen = Observation.of(before, game.board.known.gone).blind()
    if not can_advise(seen):
        return text
    mistake = _mistake_in(seen, move, game.board.origin.effort)
    if mistake is None:
        return f"{text} That was bad luck: it was a reasonable move from what you could see."
    about = "" if mistake.exact else "about "
    return (
        f"{text} That was a mistake: from what you could see, it had {about}"
        f"{percent(mistake.chance)}, and {name(mistake.best)} had {percent(mistake.best_chance)}."
    )


@lru_cache(maxsize=16)  # A player or a script may ask again after every move.
def _mistake_in(seen: Observation, move: Move, effort: int) -> "Mistake | None":
    from tripeaks_cli.advice.mistakes import mistake_in

    return mistake_in(seen, move, 0, effort)


def ending(game: Game, reply: Reply) -> list[str]:
    """Return the lines that sum up a finished game, or an empty list for an unfinished one."""
    end = game.position
    if end.status is Status.PLAYING:
        return []
    if end.status is Status.WON:
        par = "is undecided" if game.par is None else game.par
        result = f"You won {game.board.name}! Moves {end.moves}, par {par}."
    else:
        result = f"You lost {game.board.name}, with {counted(end.cards_left, 'card')} left."
        if end.special.burnt_out:
            result += " A fuse ran out."
    score = f"Score {end.score}{_bonuses(game.history[0], end)}."
    saved = f" Stock saved {len(end.stock)}." if game.variant.has_stock else ""
    return [result, f"{score} Longest chain {end.longest_chain}.{saved}", *new_records(reply)]


def new_records(reply: Reply) -> list[str]:
    """Return a line that announces the reply's new records, or no line if there are none."""
    if not reply.new_records:
        return []
    whose = " for the game you left" if reply.command in (Command.RESTART, Command.NEXT) else ""
    kinds = ", ".join(KINDS[kind] for kind in reply.new_records)
    return [f"New record{whose}: {kinds}."]


def _bonuses(start: Position, end: Position) -> str:
    """Return a clause such as ", with 50 for peaks", or "" if no bonus was earned."""
    scoring, peaks = end.variant.scoring, end.variant.scoring_peaks
    peaks_before = (peaks & ~start.tableau).bit_count()
    peaks_after = (peaks & ~end.tableau).bit_count()
    points = {"peaks": sum(map(scoring.for_peak, range(peaks_before, peaks_after)))}
    if end.status is Status.WON and start.tableau:
        points["clearing the board"] = scoring.clear
        points["the stock saved"] = scoring.stock_left * len(end.stock)
    named = [f"{value} for {reason}" for reason, value in points.items() if value]
    if len(named) > 1:
        named[-2:] = [" and ".join(named[-2:])]
    return f", with {', '.join(named)}" if named else ""
