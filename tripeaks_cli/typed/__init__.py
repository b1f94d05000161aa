"""Boards as people type them. The text goes through these files, in this order:

split     cuts it into boards
lex       finds each line's labels and cards
board     gathers one board's cards into rows and piles
arrange   matches those against the `shapes` of the layout, in the game that `games` expects
resolve   checks the cards against the deck, and makes a deal or a position
"""
