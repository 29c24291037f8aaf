"""The compiled code of clustering. docs/development.md explains its tiles and lanes."""
