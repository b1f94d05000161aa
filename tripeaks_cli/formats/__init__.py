"""Convert between boards and the rows or text that other programs use.

`tables/` turns files into rows. docs/reference/formats.md describes the formats.
"""
