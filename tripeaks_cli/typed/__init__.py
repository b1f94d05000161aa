"""The parser for boards that people type. Text passes through these modules, in this order:

split     cuts the text into boards.
lex       finds the labels and cards on each line.
board     gathers the cards of one board into rows and piles.
arrange   decides where each card lies, by matching the typed lines against the rows or piles of
          a layout.
resolve   checks the cards against the deck, and makes a deal or a position.

Two more modules support them: `shapes` lists the ways in which a layout can be typed, and `games`
decides which game a board belongs to. docs/reference/typing.md describes the accepted input.
"""
