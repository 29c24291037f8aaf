"""Read the raw values of a built-in dataset, whether it is bundled, downloaded or generated."""

import gzip
import hashlib
from importlib.resources import files

import numpy as np

from metabench.core.errors import Unavailable
from metabench.data.catalogue import Listing
from metabench.data.downloads import fetch
from metabench.data.generators import generate


def read_builtin(entry: Listing) -> tuple[np.ndarray, np.ndarray]:
    """Return the points, with NaN for missing values, and each point's class as in the original file.

    The classes are returned as text.
    """
    if entry.origin == "generated":
        points, classes = generate(entry.name)
    elif entry.origin == "bundled":
        [(name, sha256)] = entry.files.items()
        content = (files("metabench.datasets") / name).read_bytes()
        if hashlib.sha256(content).hexdigest() != sha256:
            raise Unavailable(f"The bundled file {name} is damaged. Install metabench again.")
        cells = np.loadtxt(content.decode().splitlines(), dtype=str, delimiter=",", skiprows=1)
        points, classes = np.where(cells == "", "nan", cells)[:, :-1].astype(float), cells[:, -1]
    elif len(contents := fetch(entry)) == 1:  # the leaves datasets: the species, then the features
        cells = np.loadtxt(contents[0].decode().splitlines(), dtype=str, delimiter=",")
        points, classes = cells[:, 1:].astype(float), cells[:, 0]
    else:
        points, classes = (np.loadtxt(gzip.decompress(part).decode().splitlines()) for part in contents)
        classes = np.take(entry.codes, classes.astype(int) - 1) if entry.codes else classes.astype(int)
    return points, classes.astype(str)
