"""The only Ray code. It places and feeds work that also runs in a plain process."""
