"""Board numbers, and BOARDS of any kind as a stream of batches."""
