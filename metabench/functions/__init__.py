"""Benchmark functions as tasks: the classic 23, the CEC suites and users' own."""
