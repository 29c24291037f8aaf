"""From a table as a reviewer has it to tidy printed values.

`sources` turns any file into lines of cells, `grids` cuts those into tables and lines their cells up, `axes`
finds what each row and column of labels names, and `values` gives every number the labels that apply to it.
"""
