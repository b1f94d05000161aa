"""The parser for boards that people type. Text passes through these modules, in this order:

split     cuts the text into boards.
lex       finds the labels and cards on each line.
board     gathers the cards of one board into rows and piles.
arrange   decides where each card lies, by matching the typed lines against the rows or piles of
          a layout.
identify  turns the names into cards.
resolve   checks the cards against the game, and makes a deal or a position.

`read` runs these steps for one board. `shapes` lists the ways in which a layout can be typed,
`games` decides which game a board belongs to, and `mistakes` words the errors.
docs/reference/typing.md describes the accepted input.
"""
