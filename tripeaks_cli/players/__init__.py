"""Compiled players. The dealer in `state.py` hands each only what a person would see."""
