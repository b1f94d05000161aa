"""Board numbers, and the sources that turn a command's BOARDS argument into batches of boards."""
