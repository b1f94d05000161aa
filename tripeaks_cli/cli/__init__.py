"""The command line, with one module for each command.

A command parses its flags, calls a job and prints the result. It imports anything heavy only when
it runs, so that `--help` stays quick.
"""
