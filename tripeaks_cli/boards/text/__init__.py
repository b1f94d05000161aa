"""Boards as text. `reader.py` is the way in, and `writers.py` the way out.

Typed text goes through these steps, each with its own file:

    typed      cut the text into boards
    one_board  choose the spelling that one board is read in
    lines      split a line into labels and words, by a `spelling` of cards and marks
    board      gather the words of one board into rows and piles
    forms      recognise how the rows lie, with the help of `shapes` and `pictures`
    dealing    check the cards against the pack, and make a deal or a position
"""
