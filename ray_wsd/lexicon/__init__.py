"""The sense inventory and the surface forms that lead to it."""
