"""Records, the Arrow schema, errors and storage."""
