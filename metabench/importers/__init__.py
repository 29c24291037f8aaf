"""Read other people's tables of results. All guessing about what such a table means is done here.

`blocks` cuts a file's grids into tables. `columns` and `recognition` give each table a `Layout`, by the words
in vocabulary.yaml, and `observations` lists its values under their labels. From those, `runs` makes the runs
that `stats` compares, and `printed` the values that the audit checks. `named_formats` reads the files whose
layout a program or a competition has fixed.
"""
