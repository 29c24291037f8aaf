"""Compute certified lower bounds on the objectives `distance_sum` and `sse`.

Only `proof`, `boxes` and `neighbours` need to be trusted: the validity of a bound depends on them.
"""
