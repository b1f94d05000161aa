"""The text output of `advise`."""

from tripeaks_cli.advice.chances import MoveChance
from tripeaks_cli.game.cards import DRAW, UNKNOWN
from tripeaks_cli.game.notation import spell_move
from tripeaks_cli.game.position import Position
from tripeaks_cli.jobs.advise import BoardAdvice
from tripeaks_cli.wording import capitalised, counted, percent


def advice_text(answer: BoardAdvice, as_read: str) -> str:
    """Return the advice for one board. `as_read` says how a typed board was read, or is empty."""
    position = answer.known.position
    lines = [f"{capitalised(answer.start.name)}: {position.variant}", as_read, _heading(answer)]
    lines += [_row(position, move) for move in answer.advice.moves]
    in_sight = [position.waste, *(position.deal.tableau[s] for s in position.open_spots())]
    if UNKNOWN in in_sight:
        lines.append(
            "An open card or the waste card is unknown. Type that card in place of its ??, "
            "because it may allow another move."
        )
    return "\n".join(filter(None, lines))


def _heading(answer: BoardAdvice) -> str:
    if not answer.advice.moves:
        return "No move is left." if answer.known.position.tableau else "The board is cleared."
    unknown = counted(answer.known.unknown_count, "card")
    if answer.advice.exact:
        return f"Exact chances of a win under best play, with {unknown} unknown:"
    return (
        f"Estimated chances of a win, with {unknown} unknown (with perfect play, the chances would "
        "be higher):"
    )


def _row(position: Position, chance: MoveChance) -> str:
    move = chance.move
    low, high = chance.ci95
    place = "draw" if move == DRAW else position.variant.layout.describe(move)
    interval = f"  (95% interval {percent(low)} to {percent(high)})" if low != high else ""
    return f"  {spell_move(position, move):<6}{place:<16}{percent(chance.win_chance):>6}{interval}"
