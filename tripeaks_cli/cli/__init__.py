"""The command line, with one module for each command.

A command parses its flags, calls a function of the package `jobs`, and prints the result. Modules
that are slow to load are imported only when the command runs, so that `--help` stays quick.
"""
