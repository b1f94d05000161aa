"""Readers and writers for the text formats that programs use: CSV, JSON and other solvers' files.

docs/reference/formats.md describes the formats.
"""
