"""The key that takes the card at each spot."""

from functools import lru_cache

from tripeaks_cli.game.layout import Layout, spots_in

# One for each of 64 spots. The letters of commands are left out, in either case.
CARD_KEYS = "1234567890aefgijkmpstvwxyzloAEFGJKLMPSTVWXYZ-=,./;!@$%&+:?_|{}IO"


@lru_cache(maxsize=64)
def keys_of(layout: Layout) -> str:
    """By spot. Spots share a key only if each buries the next, so two open cards never do."""
    runs: list[list[int]] = []

    def place(spot: int) -> tuple[float, float]:
        return layout.spots[spot].x, layout.spots[spot].y

    depth = [0] * layout.size
    for spot in layout.open_first:
        depth[spot] = max((depth[s] + 1 for s in spots_in(layout.covered_by[spot])), default=0)
    for spot in sorted(range(layout.size), key=lambda spot: (depth[spot], place(spot))):
        above = [run for run in runs if layout.buried_by[spot] >> run[-1] & 1]
        if above:
            # For choice the key of the leftmost card right on it, where the hand already is.
            min(above, key=lambda run: (-depth[run[-1]], place(run[-1]))).append(spot)
        else:
            runs.append([spot])
    keys = {spot: key for key, run in zip(CARD_KEYS, runs, strict=False) for spot in run}
    return "".join(keys[spot] for spot in range(layout.size))
