"""Compute exp and cos to within a few last bits, in a form that vectorises, unlike the C library's."""

import math

import numpy as np

from metabench.core.compiled import inner

_EXP = np.array([1 / math.factorial(n) for n in range(13, -1, -1)])  # Taylor series, highest power first
_SINE = np.array([(-1) ** n / math.factorial(2 * n + 1) for n in range(10, -1, -1)])
_LN2_HIGH = 0.693147180369123816490  # its last 20 bits are zero, so n times it is exact
_LN2_LOW = 1.90821492927058770002e-10


@inner
def exp(x: float) -> float:
    """Return e^x, computed as 2^n e^r for a small r. x is first clipped to [-700, 700]."""
    x = min(max(x, -700.0), 700.0)
    n = np.rint(x / _LN2_HIGH)
    r, series = x - n * _LN2_HIGH - n * _LN2_LOW, 0.0
    for term in range(len(_EXP)):
        series = series * r + _EXP[term]
    return series * np.int64((np.int64(n) + 1023) << 52).view(np.float64)


@inner
def cos_turns(u: float) -> float:
    """Return cos(2 pi u), computed as the sine of an angle within a quarter turn of zero."""
    angle, series = 2 * np.pi * (0.25 - abs(u - np.rint(u))), 0.0
    for term in range(len(_SINE)):
        series = series * (angle * angle) + _SINE[term]
    return series * angle
