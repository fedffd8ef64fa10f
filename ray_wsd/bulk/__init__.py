"""A bulk run, apart from its scheduler: the output folder and the work on one shard."""
