"""The four checks that `metabench verify` makes of a pack, one module each."""
