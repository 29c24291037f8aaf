"""A cheaper way to call a kernel again and again."""

from collections.abc import Callable
from functools import partial
from typing import Any


def bound(kernel: Any, *fixed: Any) -> Callable[..., Any]:
    """Like `functools.partial`, but the arguments' types are looked up at the first call only.

    Looking them up takes longer than scoring a solution on small data. Nothing checks later calls, so every
    array must keep its dtype and its number of axes, and be in C order.
    """
    compiled = None

    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            from metabench.core.numba_internals import entry_point

            compiled = partial(entry_point(kernel, fixed + arguments), *fixed)
        return compiled(*arguments)

    return call
