"""Scores, breakdowns and baselines."""
