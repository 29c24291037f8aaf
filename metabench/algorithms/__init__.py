"""The algorithms, one file each; `registry.ALGORITHMS` names them."""
