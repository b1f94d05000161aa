"""One module for each command: parse, call, print. Heavy imports happen inside the command."""
