"""Proofs by one pass over every tableau of a layout."""
