"""Levels to order: from the rows of a plan to deals that meet their targets."""
