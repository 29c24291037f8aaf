"""Summaries and significance tests. Data frames go in and come out, and no file is read or written."""
