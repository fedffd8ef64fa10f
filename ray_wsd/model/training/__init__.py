"""The one training loop, for hard or soft labels, in one process or many."""
