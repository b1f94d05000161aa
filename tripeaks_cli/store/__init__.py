"""Boards as rows, and the files that keep them: catalogues and level packs."""
