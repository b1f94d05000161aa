"""Boards as rows: the columns, the batches that carry them, and their text."""
