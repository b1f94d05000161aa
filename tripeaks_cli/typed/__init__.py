"""Boards as people type them."""
