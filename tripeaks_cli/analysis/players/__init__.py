"""Compiled players. The dealer in `games.py` hands each only what a person would see."""
