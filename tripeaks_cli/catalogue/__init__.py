"""The columns of a catalogue, and its Parquet files and folders."""
