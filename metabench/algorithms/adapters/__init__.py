"""Adapters that run code that was not written for metabench as its algorithms."""
