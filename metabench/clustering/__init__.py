"""The clustering task: encodings of cluster centres, compiled objectives, and scores of a partition."""
