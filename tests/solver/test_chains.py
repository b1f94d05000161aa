import random
from functools import cache

from support import as_rows, opening, random_deal_line, random_variant

from tripeaks_cli.solver.chains import chain_counts, longest_of


@cache
def longest_by_brute_force(position):
    later = (position.play(move) for move in position.legal_moves())
    bare = (after._replace(score=0, moves=0, longest_chain=0) for after in later)
    return max([position.chain, *map(longest_by_brute_force, bare)])


def test_the_longest_chain_agrees_with_brute_force():
    rng, found = random.Random(12), set()
    for _ in range(120):
        variant = random_variant(rng, most_spots=8, most_stock=6)
        deal_lines = [random_deal_line(variant, rng) for _ in range(3)]
        longest = longest_of(chain_counts(variant, as_rows(deal_lines))).tolist()
        assert longest == [longest_by_brute_force(opening(variant, deal)) for deal in deal_lines]
        found.update(longest)
    longest_by_brute_force.cache_clear()
    assert found >= set(range(7))
