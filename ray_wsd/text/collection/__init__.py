"""Raw collections: find the files, read their records, and cut them into shards."""
