"""Proven lower bounds on the two sums. Only `proof`, `boxes` and `neighbours` need to be trusted."""
