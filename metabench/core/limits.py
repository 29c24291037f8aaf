"""Limits that more than one package must agree on."""

MAX_ALGORITHMS = 500
"""The most algorithms in one comparison. The table of all pairs grows with the square of this."""
