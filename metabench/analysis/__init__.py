"""Summaries, tests and curves: data frames in, data frames out."""
