import random
from functools import cache

from support import as_rows, opening, random_line, random_variant

from tripeaks_cli.solver.chains import chain_counts, longest_of


@cache
def longest_by_every_line(position):
    later = (position.play(move) for move in position.legal_moves())
    bare = (after._replace(score=0, moves=0, longest_chain=0) for after in later)
    return max([position.chain, *map(longest_by_every_line, bare)])


def test_the_longest_chain_is_that_of_any_line():
    dice, found = random.Random(12), set()
    for _ in range(120):
        variant = random_variant(dice, most_spots=8, most_stock=6)
        lines = [random_line(variant, dice) for _ in range(3)]
        longest = longest_of(chain_counts(variant, as_rows(lines))).tolist()
        assert longest == [longest_by_every_line(opening(variant, line)) for line in lines]
        found.update(longest)
    longest_by_every_line.cache_clear()
    assert found >= set(range(7))
