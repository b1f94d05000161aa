"""The moves of a player version must never change.

Level packs store win rates, which `verify` measures again.
"""

import hashlib
import json

import numpy as np
import pytest
from support import DATA, GAMES, SPECIALS

from tripeaks_cli.game.choice import choose_variant
from tripeaks_cli.options import STRATEGIES
from tripeaks_cli.players.run import PLAYER_VERSION, play_games, plays_as_in
from tripeaks_cli.solver.shuffle import shuffles

# These games cover both kinds of expert, wilds, two decks, no first waste card, and the search.
PLAYED = ["tripeaks", "golf", "hill", "bridge", GAMES / "crown.toml", "black-hole"]
# The digests of version 1 for these games come from release 7429daa.
SPECIAL = ["harbour", "windmill", "quarry", SPECIALS / "fuse.json", SPECIALS / "goal.json"]
DIGESTS = json.loads((DATA / "player-moves.json").read_text())


def digest_of(name, game):
    strategy, variant = STRATEGIES[name], choose_variant(game)
    numbers = np.arange(1, 13 if strategy.plays_ahead else 101)
    played = play_games(strategy, variant, shuffles(variant, numbers), 1, 7, numbers)
    return hashlib.sha256(played.last_moves.tobytes()).hexdigest()[:12]


def check_digests(name, games, suffix):
    """A version lists only the players that it changed."""
    now = [digest_of(name, game) for game in games]
    digests = [None] * len(games)
    for version in range(1, PLAYER_VERSION + 1):
        digests = DIGESTS.get(f"{version}{suffix}", {}).get(name, digests)
        for game, new, old in zip(games, now, digests, strict=True):
            if plays_as_in(version, STRATEGIES[name], choose_variant(game)):
                assert new == old, (version, game)
    assert now == digests


@pytest.mark.parametrize("name", STRATEGIES)
def test_each_player_makes_the_moves_of_its_version(name):
    """If a change is intended, raise PLAYER_VERSION and add its digests beside the old ones."""
    check_digests(name, PLAYED, "")


@pytest.mark.parametrize("name", [name for name in STRATEGIES if not STRATEGIES[name].plays_ahead])
def test_each_player_makes_the_moves_of_its_version_with_special_cards(name):
    check_digests(name, SPECIAL, ", special cards")


@pytest.mark.parametrize(("level", "rate"), [(0, "win_rate"), (2, "skilled_win_rate")])
def test_rates_of_version_1_are_still_checked_if_their_player_is_unchanged(cli, level, rate):
    pack = json.loads((DATA / "pack-2" / "levels.json").read_text())
    pack["levels"][level][rate] += 0.001
    done = cli("verify - --json", stdin=json.dumps(pack), status=1)
    [fault] = done.json()["faults"]
    assert fault["problem"].startswith(rate) and "unchecked in 2 levels" in done.err
