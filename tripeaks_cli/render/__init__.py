"""Boards and games drawn, as text and as pictures."""
