"""The built-in algorithms, one per file. `registry.ALGORITHMS` lists them by name."""
