"""Datasets: the catalogue, downloads, reading of files, preparation and generators."""
