"""A faster `rng.random(shape)` for large arrays, which gives the same numbers and leaves the same state.

Drawing was a third of a firefly run on small data. NumPy's PCG64 (O'Neill 2014) steps a 128-bit state s to
s * multiplier + increment, one number at a time. Any count of steps is again such a step, so 64 consecutive
states can each go 64 steps at once, which vectorises.
"""

import math

import numpy as np

from metabench.core.compiled import inner, kernel

_LEAST = 6_000  # fewer numbers do not repay the set-up
_STREAMS, _MULTIPLIER = 64, 0x2360ED051FC65DA44385DF649FCCF645
_LONG_MULTIPLIER = _MULTIPLIER**_STREAMS % 2**128
_LONG_FACTOR = sum(_MULTIPLIER**power for power in range(_STREAMS)) % 2**128  # of the increment
_HALF, _LOW_HALF = np.uint64(32), np.uint64(2**32 - 1)
_BITS_OF_ONE = np.float64(1.0).view(np.uint64)


def uniform(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Return the same array as `rng.random(shape)`, but faster if the array is large."""
    size = math.prod(shape)
    if size < _LEAST or type(rng.bit_generator) is not np.random.PCG64:
        return rng.random(shape)
    saved = rng.bit_generator.state
    state, increment = saved["state"]["state"], saved["state"]["inc"]
    numbers = state, _MULTIPLIER, increment, _LONG_MULTIPLIER, increment * _LONG_FACTOR % 2**128
    words = np.frombuffer(b"".join([number.to_bytes(16, "little") for number in numbers]), "<u8")
    drawn, low, high = np.empty((math.ceil(size / _STREAMS), _STREAMS)), *np.empty((2, _STREAMS), np.uint64)
    _draw(words, low, high, drawn)
    last = (size - 1) % _STREAMS
    saved["state"]["state"] = int(high[last]) << 64 | int(low[last])
    rng.bit_generator.state = saved
    return drawn.ravel()[:size].reshape(shape)


Wide = tuple[np.uint64, np.uint64]
"""A 128-bit number: its low word, and its high word."""


@inner
def _step(state: Wide, multiplier: Wide, increment: Wide) -> Wide:
    """Return state * multiplier + increment, modulo 2^128.

    The low words are multiplied in 32-bit halves, which vector instructions can do.
    """
    a0, a1, b0, b1 = (
        state[0] & _LOW_HALF,
        state[0] >> _HALF,
        multiplier[0] & _LOW_HALF,
        multiplier[0] >> _HALF,
    )
    bottom = a0 * b0 + (increment[0] & _LOW_HALF)
    left = a1 * b0 + (bottom >> _HALF) + (increment[0] >> _HALF)
    right = a0 * b1 + (left & _LOW_HALF)
    carry = a1 * b1 + (left >> _HALF) + (right >> _HALF)
    high = state[1] * multiplier[0] + state[0] * multiplier[1] + increment[1] + carry
    return right << _HALF | bottom & _LOW_HALF, high


@inner
def _number(state: Wide) -> float:
    """Return the uniform number in [0, 1) that PCG64 outputs for a state.

    The exclusive or of the two words is rotated by the state's top six bits. Its top 53 bits make the double.
    """
    mixed, turn = state[0] ^ state[1], state[1] >> np.uint64(58)
    rotated = mixed >> turn | mixed << (-turn & np.uint64(63))
    # (rotated >> 11) * 2.0**-53, without the conversion to a double, which AVX2 lacks
    first_52 = np.uint64(rotated >> np.uint64(12) | _BITS_OF_ONE).view(np.float64) - 1.0
    return first_52 + (2.0**-53 if rotated & np.uint64(1 << 11) else 0.0)


@kernel
def _draw(words: np.ndarray, low: np.ndarray, high: np.ndarray, drawn: np.ndarray) -> None:
    """Fill `drawn` with uniform numbers, and leave the states that gave its last row in `low` and `high`."""
    state, multiplier, increment = (words[0], words[1]), (words[6], words[7]), (words[8], words[9])
    for stream in range(len(low)):
        state = _step(state, (words[2], words[3]), (words[4], words[5]))
        low[stream], high[stream] = state
        drawn[0, stream] = _number(state)
    for row in range(1, len(drawn)):
        for stream in range(len(low)):
            state = _step((low[stream], high[stream]), multiplier, increment)
            low[stream], high[stream] = state
            drawn[np.uint64(row), stream] = _number(state)
