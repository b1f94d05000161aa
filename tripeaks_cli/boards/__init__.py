"""Board numbers, text formats, and BOARDS as a stream of batches."""
