"""The JavaScript module, and the playable page that `export` builds on it."""
