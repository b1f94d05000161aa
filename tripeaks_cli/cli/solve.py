"""`tripeaks solve`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from tripeaks_cli.analysis.wording import counted
from tripeaks_cli.cli.shared import (
    after_option,
    board_flags,
    json_flag,
    open_source,
    print_json,
    say,
    worker_flags,
)
from tripeaks_cli.game.rules import RULE_NAMES, Rules
from tripeaks_cli.options import GOALS, BoardOptions

if TYPE_CHECKING:
    from tripeaks_cli.jobs.runner import Workers


@click.command("solve")
@click.argument("boards")
@click.option(
    "--goal",
    type=click.Choice(GOALS, case_sensitive=False),
    default="draws",
    show_default=True,
    help="Fewest draws, best score, best score that clears the board, or longest chain.",
)
@click.option("--moves", is_flag=True, help="Print the line of play alone.")
@after_option
@json_flag
@board_flags
@worker_flags()
def command(
    boards: str,
    goal: str,
    moves: bool,
    after: str,
    as_json: bool,
    options: BoardOptions,
    workers: Workers,
) -> None:
    """Prove whether BOARDS can be cleared, and give the best line.

    In a line, a card means take it, and d means draw.

    \b
    Examples:
      tripeaks solve 42
      tripeaks solve 7 --game golf --goal score
      tripeaks solve my-board.txt --after "7H 8S d"
      tripeaks solve 42 --moves | tripeaks play 42
    """
    if moves and as_json:
        raise click.UsageError("give --moves or --json, not both")
    import sys
    from dataclasses import replace

    from tripeaks_cli.jobs.solve import solve

    source = open_source(boards, options)
    # Answers on the terminal show the progress themselves, and would tear a bar.
    workers = replace(workers, progress=not sys.stdout.isatty())
    for count, answer in enumerate(solve(source, workers, goal, after)):
        if as_json:
            print_json(answer)
        elif moves:
            print(answer["solution"] or "")
            if not answer["solvable"]:
                say("unsolvable" if source.total == 1 else f"board {answer['number']}: unsolvable")
        else:
            print("\n" * bool(count) + _as_text(answer, bool(after.split())))


def _as_text(answer: dict[str, Any], mid_game: bool) -> str:
    rules = Rules(*(answer[name] for name in RULE_NAMES))
    here = " from here" if mid_game else ""
    if answer["solvable"]:
        verdict = f"Solvable{here}, in {counted(answer['min_draws'], 'draw')} at best."
    else:
        verdict = (
            f"Unsolvable{here}: every line leaves {counted(answer['min_left'], 'card')} or more."
        )
    lines = [f"Board {answer['number']}: {rules}", verdict]
    if answer["solution"] is None:
        return "\n".join(lines)
    title = {
        "draws": "Fewest draws" if answer["solvable"] else "Fewest cards left",
        "score": "Best score",
        "winning-score": "Best winning score",
        "chain": "Longest chain",
    }[answer["goal"]]
    left = answer["cards_left"]
    lines += [
        f"{title}: {answer['solution'] or '(no more moves)'}",
        f"That line {f'leaves {left}' if left else 'clears the board'} with "
        f"{counted(answer['draws'], 'draw')}: score {answer['score']}, "
        f"longest chain {answer['longest_chain']}.",
    ]
    if "positions" in answer:
        lines.append(
            "The suits are made up, so here is where each card lies (row 1 is the most buried):"
        )
        steps = zip(answer["solution"].split(), answer["positions"], strict=True)
        for step, (move, place) in enumerate(steps, 1):
            what = "draw" if place is None else f"{move[0]} at {rules.layout.describe(place)}"
            lines.append(f"{step:>4}. {what}")
    return "\n".join(lines)
