"""Read tables in the forms in which people save them. Files that metabench wrote are read elsewhere."""
