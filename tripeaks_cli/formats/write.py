"""Boards as text for other programs. `read.py` reads every one of these back."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tripeaks_cli.formats.csv import guarded
from tripeaks_cli.game.variant import Variant
from tripeaks_cli.store.batch import Batch, Origin
from tripeaks_cli.store.columns import json_number, json_word
from tripeaks_cli.typed.games import IN_COLUMNS, comment_of, is_one_of
from tripeaks_cli.typed.shapes import columns

Batches = Iterable[Batch]
_GAMES_OF_FORMAT = {"pysol": IN_COLUMNS, "solvitaire": ("golf",)}  # the others hold any game


def holds_game(form: str, variant: Variant) -> bool:
    """Whether boards of this game can be written in this format."""
    return form not in _GAMES_OF_FORMAT or is_one_of(variant, _GAMES_OF_FORMAT[form])


def as_text(form: str, origin: Origin, names: Sequence[str], batches: Batches) -> Iterator[str]:
    """The whole file, a piece at a time. `origin` heads a file that has no boards."""
    if form == "csv":
        yield _csv_rows([names])
    started, comment = False, ""
    for batch in filter(len, batches):
        if form == "line" and comment != comment_of(batch.origin):
            comment = comment_of(batch.origin)
            yield f"{comment}\n"
        variant = batch.origin.variant
        if form == "csv":
            yield _csv_rows(zip(*(map(_cell, batch.values(name)) for name in names), strict=True))
        elif form == "json":
            yield (",\n" if started else "[\n") + ",\n".join(_objects(batch, names))
        elif form == "jsonl":
            yield "".join(f"{line}\n" for line in _objects(batch, names))
        elif form == "pysol":
            boards = (_pysol(deal, variant) for deal in batch.values("deal"))
            yield "\n" * started + "\n".join(boards)
        elif form == "solvitaire":
            yield "".join(_solvitaire(deal, variant) for deal in batch.values("deal"))
        else:
            yield "\n".join(batch.values("deal")) + "\n"
        started = True
    if form == "json":
        yield "\n]\n" if started else "[]\n"
    elif form == "line" and not started:
        yield f"{comment_of(origin)}\n"


def _csv_rows(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return json_word(value)
    return guarded(value) if isinstance(value, str) else value


def _objects(batch: Batch, names: Sequence[str]) -> Iterator[str]:
    values = [
        map(json_number, batch.values(name)) if name == "number" else batch.values(name)
        for name in names
    ]
    return (json.dumps(dict(zip(names, row, strict=True))) for row in zip(*values, strict=True))


def _piles(deal: str, variant: Variant) -> tuple[list[list[str]], str, list[str]]:
    """The columns, the waste card and the stock."""
    cards = deal.split()
    waste = cards[variant.layout.size] if variant.has_first_waste else "-"
    tableau = [[cards[spot] for spot in column] for column in columns(variant.layout).lines]
    return tableau, waste, cards[variant.stock_start :]


def _pysol(deal: str, variant: Variant) -> str:
    tableau, waste, stock = _piles(deal, variant)
    talon = [["Talon:", *stock]] if variant.name == "golf" else []
    return "".join(" ".join(line) + "\n" for line in [*talon, ["Foundations:", waste], *tableau])


def _solvitaire(deal: str, variant: Variant) -> str:
    tableau, waste, stock = _piles(deal.replace("T", "10"), variant)
    return json.dumps({"tableau piles": tableau, "stock": stock[::-1], "hole": waste}) + "\n"
