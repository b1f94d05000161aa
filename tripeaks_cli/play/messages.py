"""What the game says, in the same words at a terminal and in a pipe."""

from tripeaks_cli.analysis.wording import counted
from tripeaks_cli.game.cards import DRAW
from tripeaks_cli.game.rules import CLEARING_BONUS
from tripeaks_cli.play.drawing import Style
from tripeaks_cli.play.game import Game
from tripeaks_cli.play.records import KINDS
from tripeaks_cli.play.session import Reply

_ANNOUNCED_CHAIN = 4


def status_line(game: Game) -> str:
    position = game.position
    return (
        f"{position.rules.layout.title} board {game.number}   Cards left {position.cards_left}   "
        f"Chain {position.chain}   Score {position.score}"
    )


def chain_banner(game: Game) -> str:
    chain = game.position.chain
    return f"*** CHAIN OF {chain}! ***" if chain >= _ANNOUNCED_CHAIN else ""


def advice_message(game: Game, reply: Reply, style: Style) -> str:
    if reply.advice is None:
        return ""
    solvable, move, undos = reply.advice
    if solvable and move is None:
        return "The board is cleared."
    if move is not None and reply.command == "hint":
        return "Hint: draw." if move == DRAW else f"Hint: take {style.name(move)}."
    if solvable:
        return "Yes: this board can still be cleared."
    if undos is None:
        return "No win is left: this deal never had one."
    if game.allows_undo:
        return f"No win is left. {counted(undos, 'undo')} would bring one back."
    return (
        f"No win is left. It went {counted(undos, 'move')} ago; with no undo, restart to try again."
    )


def ending(game: Game, reply: Reply) -> list[str]:
    """Nothing while the game is on."""
    end = game.position
    if end.status == "playing":
        return []
    if end.status == "won":
        lines = [
            f"You won board {game.number}!",
            f"Score {end.score}, with {CLEARING_BONUS} for clearing the board.",
        ]
    else:
        lines = [
            f"You lost board {game.number}, with {counted(end.cards_left, 'card')} left.",
            f"Score {end.score}.",
        ]
    lines[1] += f" Longest chain {end.longest_chain}. Stock saved {len(end.stock)}."
    if reply.new_records:
        lines.append(f"New record: {', '.join(KINDS[kind] for kind in reply.new_records)}.")
    return lines
