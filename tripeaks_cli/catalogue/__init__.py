"""The Parquet files and folders of a catalogue."""
