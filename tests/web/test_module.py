"""The JavaScript module, run under Node and held to the Python rules."""

import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import DATA, needs_node, opening, random_specials, random_variant

import tripeaks_cli
from tripeaks_cli.game.cards import CARD_NAMES, DECK_NAMES, NO_CARD, spell
from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.game.gamefile import BUILT_IN, definition_of, variant_of
from tripeaks_cli.game.notation import after, spell_move
from tripeaks_cli.game.specials import Kind
from tripeaks_cli.solver.shuffle import shuffles
from tripeaks_cli.store.pack import game_json

pytestmark = needs_node


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Return a project of ES modules that holds the module."""
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text('{"type": "module"}')
    printed = subprocess.check_output([sys.executable, "-m", "tripeaks_cli.web"])
    (folder / "tripeaks.js").write_bytes(printed)
    return folder


@pytest.fixture
def node(project):
    def run(function, cases):
        """Call a JavaScript function on each case. `t` is the module. An error becomes its text."""
        script = f"""
            import {{ readFileSync }} from "node:fs";
            import * as t from "./tripeaks.js";
            const answer = (each) => {{
              try {{ return ({function})(each); }} catch (error) {{ return error.message; }}
            }};
            console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(answer)));
        """
        words = ["node", "--input-type=module", "-e", script]
        text = json.dumps(cases)
        return json.loads(subprocess.check_output(words, input=text, text=True, cwd=project))

    return run


def random_games(count):
    """Yield a variant, a case for Node that describes a random play of it, and each position."""
    rng = random.Random(28)
    variants = [choose_variant(name) for name in BUILT_IN] if count > 500 else []
    while len(variants) < count:
        variants.append(rng.choice([random_variant, random_specials, random_specials])(rng))
    for variant in variants:
        if variant.name not in BUILT_IN and rng.random() < 0.1:
            variant = variant_of(definition_of(variant) | {"decks": 3, "shuffle": "deck-by-deck"})
        number, redeals = rng.randrange(1, 10**15), rng.randrange(3)
        deal_line = shuffles(variant, np.array([number]), redeals)[0].tobytes()
        positions, moves = [opening(variant, deal_line)], []
        while legal := positions[-1].legal_moves():
            move = rng.choice(positions[-1].playable() + legal)
            moves.append(spell_move(positions[-1], move))
            positions.append(positions[-1].play(move))
        entry = rng.choice([game_json(variant), definition_of(variant)])
        case = {"entry": entry, "number": number, "redeals": redeals, "moves": moves}
        yield variant, case | {"deal": spell(deal_line)}, positions


def seen(position):
    cards = [
        [
            spot,
            CARD_NAMES[position.deal.tableau[spot]] if position.is_face_up(spot) else None,
            position.is_open(spot),
            spell_move(position, spot) if spot in position.playable() else None,
            position.is_roped(spot),
            position.special.fuses[spot] if spot in position.variant.specials.at[Kind.FUSE] else 0,
            [place.x, place.y],
        ]
        for spot, place in enumerate(position.variant.layout.spots)
        if position.holds(spot)
    ]
    return {
        "cards": cards,
        "waste": None if position.waste == NO_CARD else CARD_NAMES[position.waste],
        "stock": spell(position.stock),
        "legal": [spell_move(position, move) for move in position.legal_moves()],
        "figures": [position.score, position.chain, position.longest_chain, position.cards_left],
        "status": position.status,
    }


SEEN = """({ entry, number, redeals, deal, moves }) => {
  const rules = t.rulesOf(entry);
  const games = [moves.length % 2 ? t.deal(rules, number, redeals) : t.fromDeal(rules, deal)];
  for (const move of moves) games.push(t.play(games.at(-1), move));
  return games.map((game) => ({
    cards: t.cards(game).map((c) =>
      [c.spot, c.card, c.open, c.move, c.rope, c.fuse?.left ?? 0, [c.x, c.y]]),
    waste: game.waste,
    stock: game.stock.join(" "),
    legal: t.legalMoves(game),
    figures: [game.score, game.chain, game.longestChain, t.cardsLeft(game)],
    status: t.status(game),
  }));
}"""


def test_random_games_follow_the_python_rules(node):
    variants, cases, plays = zip(*random_games(800), strict=True)
    for case, positions, answer in zip(cases, plays, node(SEEN, cases), strict=True):
        assert answer == list(map(seen, positions)), case
    kinds = Counter(entry.kind for variant in variants for entry in variant.specials.entries)
    assert min(kinds[kind] for kind in Kind) > 50
    assert min(Counter(positions[-1].status for positions in plays).values()) > 100


def can_be_won(position, lost):
    """The slow twin of the module's searches."""
    key = position._replace(score=0, longest_chain=0)
    if position.status == "won" or key in lost:
        return position.status == "won"
    lost.add(key)
    return any(can_be_won(position.play(move), lost) for move in position.legal_moves())


SEARCHED = """({ entry, deal, moves }) =>
  t.search(moves.reduce(t.play, t.fromDeal(t.rulesOf(entry), deal)))"""


def test_the_searches_prove_their_answers(node):
    cases, starts = [], []
    for _, case, positions in random_games(500):
        made = len(case["moves"]) // 4
        cases.append(case | {"moves": case["moves"][:made]})
        starts.append(positions[made])
    answers = node(SEARCHED, cases)
    for case, start, answer in zip(cases, starts, answers, strict=True):
        if answer["solvable"]:
            assert after(start, " ".join(answer["moves"])).status == "won", case
        else:
            assert answer == {"solvable": False, "moves": None}
            assert not can_be_won(start, set()), case
    assert 100 < sum(answer["solvable"] for answer in answers) < 400


# In these games, positions often differ only in what the special cards remember.
@pytest.mark.parametrize(
    "special",
    [
        {"kind": "rope", "spots": [0, 1, 2]},
        {"kind": "fuse", "spots": [0, 1, 2], "count": 3},
        {"kind": "tick", "spots": [0, 1, 2]},
        {"kind": "streak", "count": 3},
    ],
    ids=lambda special: special["kind"],
)
def test_verdicts_with_special_cards_are_the_toolkits(node, special):
    game = {"rows": ["o o o", "o o o"], "stock": 9, "specials": [special]}
    boards = tripeaks_cli.load("1-800", game=game, raw=True, effort=20_000)
    entry = definition_of(choose_variant(game))
    function = """([entry, deals]) =>
      deals.map((deal) => t.solve(t.fromDeal(t.rulesOf(entry), deal)).solvable)"""
    assert node(function, [[entry, boards.deal.tolist()]]) == [boards.solvable.tolist()]
    assert boards.solvable.nunique() == 2


@pytest.mark.parametrize("game", ["black-hole", "harbour"])
def test_a_search_that_reaches_its_bound_is_undecided(node, game):
    function = "([entry, effort]) => t.solve(t.deal(t.rulesOf(entry), 1, 0), { effort })"
    entry = definition_of(choose_variant(game))
    assert node(function, [[entry, 15]]) == [{"solvable": None, "hint": None}]


def test_decks_that_are_shuffled_one_after_another(node):
    def mix(z):
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    decks = [[*DECK_NAMES[1:], "WW", "WW"], list(DECK_NAMES)]
    rng = mix(mix(7) + 1)
    for deck in decks:
        for i in range(len(deck) - 1, 0, -1):
            rng = (rng + 0x9E3779B97F4A7C15) % 2**64
            j = mix(rng) % (i + 1)
            deck[i], deck[j] = deck[j], deck[i]
    keys = {"decks": 2, "wilds": 2, "first_waste": "AC", "stock": 77, "shuffle": "deck-by-deck"}
    entry = definition_of(choose_variant()) | keys
    [game] = node("(entry) => t.deal(t.rulesOf(entry), 7, 1)", [entry])
    assert game["waste"] == "AC" and game["tableau"] + game["stock"] == decks[0] + decks[1]


@pytest.mark.parametrize("sample", ["pack-1", "pack-2", "pack-3"])
def test_the_levels_of_a_pack(node, sample):
    pack = json.loads((DATA / sample / "levels.json").read_text())
    function = """(pack) => pack.levels.map(({ level, solution_spots }) => {
      const moves = solution_spots.map((spot) => (spot < 0 ? "d" : `@${spot}`));
      const end = moves.reduce(t.play, t.fromPack(pack, level));
      return [t.status(end), end.stock.length, end.moves.join(" ")];
    })"""
    ends, newer = node(function, [pack, pack | {"format_version": 4}])
    assert ends == [["won", level["spare"], level["solution"]] for level in pack["levels"]]
    assert "does not know the level pack format 4" in newer


def test_what_the_module_does_not_know_is_refused(node):
    entry = definition_of(choose_variant())
    changes = {
        'rule "passes"': {"passes": 2},
        'shuffle "riffle"': {"shuffle": "riffle"},
        'scoring "vegas"': {"scoring": "vegas"},
        'scoring rule "draw"': {"scoring": {"draw": -5}},
        'special card "bomb"': {"specials": [{"kind": "bomb", "spots": [1]}]},
        'rope setting "cuts"': {"specials": [{"kind": "rope", "spots": [1], "cuts": 2}]},
        '"cut"': {"specials": [{"kind": "fuse", "spots": [1], "count": 2, "on": "cut"}]},
    }
    errors = node("t.rulesOf", [entry | change for change in changes.values()])
    assert all(named in error for named, error in zip(changes, errors, strict=True)), errors

    deal = tripeaks_cli.solve(1, stock=20)["deal"]
    function = "([more, deal]) => t.fromDeal({ ...t.TRIPEAKS, ...more }, deal).stock.length"
    cases = [[{"stock": 20}, deal], [{}, deal], [{"stock_size": 20}, deal], [{"stock": 24}, deal]]
    assert node(function, [*cases, [{}, "10H"]]) == [
        20,
        "the deal has 49 cards, but these rules deal 52, with a stock of 23",
        'this module does not know the rule "stock_size"',
        "stock must be from 0 to 23, not 24",
        'this module does not know the card "10H"',
    ]


@pytest.mark.parametrize("game", ["tripeaks", "golf"])
def test_the_constants_are_the_built_in_games(node, game):
    function = """(entry) => [t[entry.name.toUpperCase()], t.rulesOf(entry)].map((rules) => {
      const start = t.deal(rules, 1, 1);
      return [t.cards(start), start.stock, t.search(start), rules.scoring];
    })"""
    [[constant, from_entry]] = node(function, [definition_of(choose_variant(game))])
    assert constant == from_entry


def test_the_module_is_plain_ascii_so_that_any_server_can_send_it(project):
    assert Path(project, "tripeaks.js").read_bytes().isascii()


def test_the_search_wins_black_hole_boards_1_to_200(node):
    function = """([entry, deal]) => {
      const game = t.fromDeal(t.rulesOf(entry), deal);
      return t.status(t.search(game).moves.reduce(t.play, game));
    }"""
    entry = definition_of(choose_variant("black-hole"))
    deals = tripeaks_cli.load("1-200", game="black-hole").deal
    assert node(function, [[entry, deal] for deal in deals]) == ["won"] * 200


def test_the_beam_search_draws_when_it_must(node):
    function = """([entry, deal]) => {
      const game = t.fromDeal(t.rulesOf(entry), deal);
      return t.search(game, { effort: 40_000 }).moves?.join(" ");
    }"""
    entry = definition_of(choose_variant("golf-9x4"))
    deals = tripeaks_cli.load("1-20", game="golf-9x4").deal.tolist()
    wins = [
        (deal, moves)
        for deal, moves in zip(deals, node(function, [[entry, d] for d in deals]), strict=True)
        if moves
    ]
    games = pd.DataFrame(wins, columns=["deal", "moves"])
    assert len(wins) > 10 and set(tripeaks_cli.replay(games, game="golf-9x4").status) == {"won"}
