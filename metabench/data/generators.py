"""Generate substitutes for the ten synthetic datasets of the AutoTLBO paper.

The paper gives neither data nor parameters, so every size, mean, covariance and curve here is our choice.
"""

import zlib

import numpy as np
from numpy.typing import ArrayLike

_TILTED = [[1, 0.7], [0.7, 1]]
_EYE = np.eye(2)

GAUSSIANS: dict[str, list[tuple[int, tuple[int, ...], ArrayLike]]] = {  # size, mean, covariance
    "synthetic1": [
        (175, (2, 3, 4), [[1, 1 / 2, 1 / 3], [1 / 2, 1, 2 / 3], [1 / 3, 2 / 3, 1]]),
        (175, (7, 6, 9), [[1, 1, 1], [1, 2, 2], [1, 2, 3]]),
    ],
    "synthetic2": [
        (100, (-1, -1), 0.65 * _EYE),
        (100, (2, 2), _TILTED),
        (100, (-3, 3), 0.78 * _EYE),
        (100, (-3, -3), 0.5 * _EYE),
    ],
    "synthetic3": [(100, (-1, -1), _EYE), (100, (2, 2), _EYE), (100, (-3, 3), 0.7 * _EYE)],
    "synthetic4": [
        (134, (-1, -1), 0.65 * _EYE),
        (134, (-8, -6), _TILTED),
        (133, (-3, 6), 0.78 * _EYE),
        (133, (-8, 14), 0.5 * _EYE),
        (133, (10, 12), 0.5 * _EYE),
        (133, (14, -14), 0.5 * _EYE),
    ],
}

SHAPE_POINTS = 150
NOISE = 0.05
_u = (np.arange(SHAPE_POINTS) + 0.5) / SHAPE_POINTS
_moon = np.column_stack([np.cos(np.pi * _u), np.sin(np.pi * _u)])
_circle = np.column_stack([np.cos(2 * np.pi * _u), np.sin(2 * np.pi * _u)])
_wave = np.column_stack([-np.sin(2 * np.pi * _u), 4 * _u])

SHAPES: dict[str, tuple[np.ndarray, np.ndarray]] = {  # the two classes, before noise
    "s_shape": (_wave, np.add((0.8, 0), _wave)),
    "nested_circles": (_circle, 2 * _circle),
    "close_moons": (_moon, np.subtract((1, 0.7), _moon)),
    "separate_moons": (_moon, np.subtract((1, 0.5), _moon)),
    "joint_circles": (_circle, np.add((1.2, 0), _circle)),
    "separate_circles": (_circle, np.add((2.5, 0), _circle)),
}


def generate(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the points and class numbers (from 1) of a generated dataset, the same on every call.

    RandomState is used because NumPy promises a fixed stream only for it. Rounding to six decimals hides the
    differences in how platforms round a sine.
    """
    state = np.random.RandomState(zlib.crc32(name.encode()))
    if name in SHAPES:
        parts = [curve + NOISE * state.standard_normal(curve.shape) for curve in SHAPES[name]]
    else:
        parts = [
            mean + state.standard_normal((size, len(mean))) @ np.linalg.cholesky(np.asarray(covariance)).T
            for size, mean, covariance in GAUSSIANS[name]
        ]
    return np.vstack(parts).round(6), np.repeat(np.arange(1, len(parts) + 1), [len(part) for part in parts])
