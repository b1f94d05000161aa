"""The compiled players. The dealer in `state.py` shows a player only what a person would see."""
