"""`tripeaks show`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from tripeaks_cli.cli.shared import (
    after_option,
    board_flags,
    json_flag,
    open_source,
    print_json,
    worker_flags,
)
from tripeaks_cli.options import BoardOptions

if TYPE_CHECKING:
    from tripeaks_cli.jobs.runner import Workers


@click.command("show")
@click.argument("boards")
@after_option
@json_flag
@board_flags
@worker_flags()
def command(
    boards: str, after: str, as_json: bool, options: BoardOptions, workers: Workers
) -> None:
    """Draw BOARDS with every card face up.

    Cards that can be taken now are marked like *7H*.

    \b
    Examples:
      tripeaks show 42
      tripeaks show 7 --game golf --after "d d"
      tripeaks show 24 --numbering pysolfc
    """
    import sys

    from tripeaks_cli.catalogue.columns import json_number
    from tripeaks_cli.game.cards import CARD_NAMES, spell
    from tripeaks_cli.jobs.solve import positions
    from tripeaks_cli.play.drawing import Style, draw_tableau

    style = Style.of(sys.stdout)
    for count, (number, position) in enumerate(
        positions(open_source(boards, options), workers, after)
    ):
        if as_json:
            cards = enumerate(position.deck[: position.rules.layout.size])
            print_json(
                {
                    "number": json_number(number),
                    **position.rules.as_dict(),
                    "deal": spell(position.deck),
                    "tableau": [CARD_NAMES[c] if position.holds(p) else None for p, c in cards],
                    "waste": CARD_NAMES[position.waste],
                    "stock": spell(position.stock).split(),
                }
            )
            continue
        progress = f", after {position.moves} moves (score {position.score})" if after else ""
        print("\n" * bool(count) + f"Board {number}: {position.rules}{progress}\n")
        print(*draw_tableau(position, style, all_face_up=True), sep="\n")
        print(f"\n  Waste  {style.face(position.waste)}")
        print(
            f"  Stock  {' '.join(style.face(card, ('', '')) for card in position.stock) or 'empty'}"
        )
