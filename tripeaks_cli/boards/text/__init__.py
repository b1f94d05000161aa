"""Boards as people type them and as other programs save them."""
