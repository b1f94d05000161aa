"""Board numbers, and the sources that turn any BOARDS argument into a stream of batches."""
