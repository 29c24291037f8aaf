"""Encodings, compiled objectives and scores of a partition."""
