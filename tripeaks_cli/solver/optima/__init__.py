"""Exact best scores and longest chains, from one more kind of pass over the graph."""
