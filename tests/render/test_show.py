"""Tests of `show`: its text and JSON can be read back as boards, and its pictures are legible."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from support import DATA

from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.gamefile import variant_of
from tripeaks_cli.game.notation import spell_moves
from tripeaks_cli.game.position import Position
from tripeaks_cli.render.labels import labels_for
from tripeaks_cli.render.picture import laid_out
from tripeaks_cli.solver.shuffle import shuffles

FILES = {path.stem: path for path in sorted((DATA / "games").iterdir())}
GAMES = {
    name: name for name in ("tripeaks", "golf", "black-hole", "all-in-a-row", "bridge")
} | FILES
POSITION_KEYS = ("game", "stock_size", "tableau", "waste", "stock")


def first_shuffle(variant):
    return Position.opening(variant, variant.deal(shuffles(variant, np.array([1]))[0].tobytes()))


def some_moves(variant, count):
    rng = random.Random(count)
    moves = []
    position = opening = first_shuffle(variant)
    while len(moves) < count and position.legal_moves():
        moves.append(rng.choice(position.playable() or position.legal_moves()))
        position = position.play(moves[-1])
    return spell_moves(opening, moves)


def position_in(board):
    return [board[key] for key in POSITION_KEYS], sorted(board["gone"])


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
@pytest.mark.parametrize("moves", [0, 3, 12])
def test_what_is_drawn_reads_back(cli, game, moves):
    flags = ("--game", game, "--after", some_moves(choose_variant(game), moves))
    text, board = cli("show 1 --raw", *flags).out, cli("show 1 --raw --json", *flags).json()
    assert position_in(cli("show - --json --game", game, stdin=text).json()) == position_in(board)
    assert ("Gone" in text) == bool(board["gone"])


@pytest.mark.parametrize(
    "game",
    ["tripeaks", "all-in-a-row", FILES["fans"], FILES["crown"]],
    ids=lambda game: Path(game).stem,
)
@pytest.mark.parametrize("moves", [0, 9])
def test_a_state_of_play_reads_back_as_a_position(cli, game, moves):
    after = some_moves(choose_variant(game), moves)
    state = cli("play 1 --raw --json --game", game, "--after", after).json()
    flags = () if isinstance(game, str) else ("--game", game)
    board = cli("show - --json", *flags, stdin=json.dumps(state)).json()
    wild = choose_variant(game).layout.wild
    state["tableau"] = [
        c and ("WW" if wild >> s & 1 else c) for s, c in enumerate(state["tableau"])
    ]
    assert position_in(board) == position_in(state | {"stock": ["??"] * state["stock"]})
    for again in (json.dumps(board), cli("show -", *flags, stdin=json.dumps(state)).out):
        assert position_in(cli("show - --json", *flags, stdin=again).json()) == position_in(board)


def test_a_layout_with_no_picture_reads_back(cli):
    Path("wide.json").write_text(json.dumps({"rows": ["# " * 64], "decks": 4, "stock": 100}))
    text = cli("show 1-2 --raw --game wide.json").out
    boards = cli("show 1-2 --raw --json --game wide.json").lines()
    assert cli("show - --json --game wide.json", stdin=text).lines() == boards


def test_covering_cards_are_drawn_on_top_and_turned():
    fans = choose_variant(FILES["fans"])
    position = first_shuffle(fans)
    position = position._replace(deal=position.deal._replace(tableau=bytes(range(22))))
    drawn = laid_out(position)[:22]
    order = [placed.card for placed in drawn]
    for spot, its in enumerate(fans.layout.spots):
        assert all(order.index(spot) < order.index(above) for above in its.covered_by)
    assert drawn[order.index(20)].body.degrees == 90


def test_cards_in_one_place_are_drawn_apart():
    heap = [
        {"x": 5, "y": 5, "covered_by": [s - 1] if s else [], "rotation": "no"} for s in range(4)
    ]
    drawn = laid_out(first_shuffle(variant_of({"name": "heap", "spots": heap, "stock": 0})))
    assert len({placed.body for placed in drawn}) == 4 + 1


def test_a_known_card_size_is_drawn_to_scale_with_every_name_readable():
    rng = random.Random(4)
    spots = [
        {"x": rng.uniform(0, 300), "y": rng.uniform(0, 200), "rotation": rng.randrange(360)}
        for _ in range(30)
    ]
    game = {"name": "heap", "card_size": [50, 80], "cover": "overlap", "spots": spots}
    bodies = [placed.body for placed in laid_out(first_shuffle(variant_of(game)))]
    assert bodies[:30] == [(s["x"] / 50, s["y"] / 50, 1, 1.6, s["rotation"]) for s in spots]
    labels = labels_for(bodies)
    assert 0 < sum(label.is_tag for label in labels) < 15
    for index, (box, is_tag) in enumerate(labels):
        assert not any(box.overlaps(other.box) for other in labels[:index])
        assert is_tag or box.overlaps(bodies[index])
        assert is_tag or not any(map(box.overlaps, bodies[index + 1 :]))


def test_a_sheet_of_boards(cli, refused):
    Path("mine.json").write_text(json.dumps({"name": r"$\no$ 山", "rows": ["# #"], "stock": 1}))
    cli("show 1-3 --raw --game mine.json --plot sheet.svg")
    assert Path("sheet.svg").read_text("utf-8").count('<g id="axes_') == 3
    Path("one.png").write_text("mine")
    assert "--force" in refused("show 1 --plot one.png")
    assert "1 to 24 boards" in refused("show 1-25 --plot one.png --force")
    assert ".png, .svg or .pdf" in refused("show 1 --plot one.jpg")
    assert Path("one.png").read_text() == "mine"
    cli("show 1 --plot one.png --force")
    assert Path("one.png").read_bytes().startswith(b"\x89PNG")
