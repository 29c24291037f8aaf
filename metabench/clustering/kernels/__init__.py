"""The compiled kernels for clustering. docs/development.md explains their tiles and lanes."""
