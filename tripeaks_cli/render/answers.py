"""The text output of `solve`."""

from tripeaks_cli.game.cards import DRAW, NO_CARD, RANKS, UNKNOWN
from tripeaks_cli.game.position import Position
from tripeaks_cli.jobs.solve import Answer, rank_taken, revealed_by
from tripeaks_cli.options import Goal
from tripeaks_cli.wording import capitalised, counted


def verdict_word(answer: Answer) -> str:
    return {True: "solvable", False: "unsolvable", None: "undecided"}[answer.proof.solvable]


def answer_text(answer: Answer, as_read: str = "") -> str:
    """Return the answer for one board. `as_read` says how a typed board was read, or is empty."""
    heading = f"{capitalised(answer.start.name)}: {answer.origin.variant}"
    lines = [heading, as_read, _verdict(answer)]
    if answer.provisional:
        lines.append(
            "If this shuffle proves unsolvable, the board with this number will be a different "
            "deal. A larger --effort may decide the shuffle."
        )
    if answer.end is not None:
        lines.append(f"{_title(answer)}: {answer.solution or '(no more moves)'}")
        lines += [_outcome(answer, answer.end), *_places(answer)]
    return "\n".join(filter(None, lines))


def _verdict(answer: Answer) -> str:
    start = answer.start.position
    solvable, min_draws, min_left = answer.proof
    here = " from here" if start.moves or NO_CARD in start.deal.tableau else ""
    if solvable and min_draws is None:
        return f"Solvable{here}. The solver could not prove how few draws a win needs."
    if solvable:
        return f"Solvable{here}, in {counted(min_draws or 0, 'draw')} at best."
    if solvable is False:
        least = f"leaves {counted(min_left, 'card')} or more" if min_left else "loses"
        return f"Unsolvable{here}: every line of play {least}."
    if unknown := answer.start.known.unknown_count:
        text = f"Undecided, with {counted(unknown, 'card')} unknown."
        if UNKNOWN in start.stock:
            text += (
                " The solver cannot use stock cards that are unknown. Draw through the whole "
                "stock in your game, type those cards in, and solve again."
            )
        return text
    return (
        f"Undecided{here}: with --effort {answer.origin.effort}, the solver found no win, and no "
        "proof that there is none. Try a larger --effort."
    )


def _title(answer: Answer) -> str:
    """Return the label for the solution, which says in what way it is the best."""
    goal, proof = answer.objective.goal, answer.proof
    if answer.objective.rank is not None:
        return f"Most {RANKS[answer.objective.rank]}s"
    if goal is Goal.REVEAL and answer.end and revealed_by(answer.end):
        return "Most cards turned up"
    if goal in (Goal.DRAWS, Goal.REVEAL):
        if proof.solvable is None:
            return "Best line using only the known cards"
        if proof.solvable:
            return "A winning line" if proof.min_draws is None else "Fewest draws"
        return "Fewest cards left"
    titles = {Goal.SCORE: "Best score", Goal.WINNING_SCORE: "Best winning score"}
    return titles.get(goal, "Longest chain")


def _outcome(answer: Answer, end: Position) -> str:
    """Return a sentence on what the solution achieves. `end` is the position after it."""
    draws = counted(end.draws, "draw")
    rank = answer.objective.rank
    if spots := revealed_by(end):
        places = "; ".join(map(end.variant.layout.describe, spots))
        return (
            f"That line uses {draws} and turns up {counted(len(spots), 'unknown card')}: "
            f"{places}.\nPlay the line, type those cards in, restart the game, and solve again."
        )
    if end.cards_left:
        what = f"leaves {counted(end.cards_left, 'card')} on the tableau"
    elif end.tableau:  # with special cards, a win need not clear every spot
        what = "wins"
    else:
        what = "clears the board"
    taken = "" if rank is None else f", takes {counted(rank_taken(end, rank), RANKS[rank])}"
    return (
        f"That line uses {draws}{taken} and {what}: score {end.score}, "
        f"longest chain {end.longest_chain}."
    )


def _places(answer: Answer) -> list[str]:
    """Return the solution move by move with each card's place, if the suits had to be made up."""
    if not (answer.made_up_suits and answer.moves):
        return []
    layout = answer.origin.variant.layout
    words = (answer.solution or "").split()
    steps = [
        "draw" if move == DRAW else f"{word[0]} at {layout.describe(move)}"
        for move, word in zip(answer.moves, words, strict=True)
    ]
    return [
        "The suits were made up, so each move is listed with its card's place (row 1 is the most "
        "buried row):",
        *(f"{count:>4}. {step}" for count, step in enumerate(steps, 1)),
    ]
