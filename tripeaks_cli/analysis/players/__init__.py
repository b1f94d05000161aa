"""Compiled players. The dealer in `dealer.py` hands each only what a person would see."""
