"""Boards as programs write them: CSV, JSON, and other solvers' files."""
