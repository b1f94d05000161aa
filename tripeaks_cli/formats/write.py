"""Write boards as text for other programs. `read.py` can read all of these formats back."""

import json
from collections.abc import Iterable, Iterator, Sequence

from tripeaks_cli.board_text.games import comment_of
from tripeaks_cli.board_text.shapes import piles_of
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import json_number
from tripeaks_cli.tables.cells import text_of
from tripeaks_cli.tables.write import csv_header, csv_text

Batches = Iterable[Batch]
# The formats that can hold only certain games. The others can hold any game.
_GAMES_OF_FORMAT = {"pysol": ("golf", "black-hole", "all-in-a-row"), "solvitaire": ("golf",)}


def holds_game(form: str, variant: Variant) -> bool:
    """Return whether boards of this game can be written in this format."""
    return form not in _GAMES_OF_FORMAT or (
        variant.built_in and variant.name in _GAMES_OF_FORMAT[form]
    )


def as_text(form: str, origin: Origin, names: Sequence[str], batches: Batches) -> Iterator[str]:
    """Yield the text of a file in the format `form`, a piece at a time.

    `names` are the columns to write, in the formats that have columns. `origin` is used only if the
    format is `line` and there are no boards. It then supplies the comment that states the game.
    """
    if form == "csv":
        yield csv_header(names)
    started = False
    comment = ""
    for batch in filter(len, batches):
        if form == "line" and comment != comment_of(batch.origin):
            comment = comment_of(batch.origin)
            yield f"{comment}\n"
        variant = batch.origin.variant
        if form == "csv":
            yield csv_text(map(batch.cells, names))
        elif form == "json":
            prefix = ",\n" if started else "[\n"
            yield prefix + ",\n".join(_objects(batch, names))
        elif form == "jsonl":
            yield "".join(f"{line}\n" for line in _objects(batch, names))
        elif form == "pysol":
            boards = (_pysol(deal_line, variant) for deal_line in batch.values("deal"))
            prefix = "\n" if started else ""
            yield prefix + "\n".join(boards)
        elif form == "solvitaire":
            yield "".join(_solvitaire(deal_line, variant) for deal_line in batch.values("deal"))
        else:
            yield "\n".join(batch.values("deal")) + "\n"
        started = True
    if form == "json":
        yield "\n]\n" if started else "[]\n"
    elif form == "line" and not started:
        yield f"{comment_of(origin)}\n"


def _objects(batch: Batch, names: Sequence[str]) -> Iterator[str]:
    """Return each board of a batch as the text of a JSON object."""
    values = [
        map(json_number, batch.values(name)) if name == "number" else batch.cells(name)
        for name in names
    ]
    encode = json.JSONEncoder(default=text_of).encode
    return (encode(dict(zip(names, row, strict=True))) for row in zip(*values, strict=True))


def _piles(deal_line: str, variant: Variant) -> tuple[list[list[str]], str, list[str]]:
    """Split a deal line into the piles of its tableau, its waste card and its stock."""
    cards = deal_line.split()
    waste = cards[variant.layout.size] if variant.has_first_waste else "-"
    piles = piles_of(variant.layout)
    assert piles, "these formats hold only games of piles"
    tableau = [[cards[spot] for spot in pile] for pile in piles.lines]
    return tableau, waste, cards[variant.stock_start :]


def _pysol(deal_line: str, variant: Variant) -> str:
    tableau, waste, stock = _piles(deal_line, variant)
    lines = [["Foundations:", waste], *tableau]
    if variant.name == "golf":
        lines.insert(0, ["Talon:", *stock])
    return "".join(" ".join(words) + "\n" for words in lines)


def _solvitaire(deal_line: str, variant: Variant) -> str:
    tableau, waste, stock = _piles(deal_line.replace("T", "10"), variant)
    return json.dumps({"tableau piles": tableau, "stock": stock[::-1], "hole": waste}) + "\n"
