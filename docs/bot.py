"""A bot for `tripeaks simulate --bot`. It prefers a take that another take could follow."""

import json
import sys

RANKS = "A23456789TJQK"


def are_neighbours(card, other):
    if card[0] not in RANKS or other[0] not in RANKS:  # a wild, a tile or a face-down card
        return False
    return abs(RANKS.index(card[0]) - RANKS.index(other[0])) == 1


def choose(state):
    def followers(move):
        return sum(are_neighbours(move, card) for card in state["tableau"] if card)

    return max(reversed(state["playable"]), key=followers, default="d")


if __name__ == "__main__":
    for line in sys.stdin:
        print(choose(json.loads(line)), flush=True)
