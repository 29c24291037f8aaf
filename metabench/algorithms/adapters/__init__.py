"""Code that was not written for metabench, as algorithms."""
