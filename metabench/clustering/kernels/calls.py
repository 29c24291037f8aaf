"""Call a compiled kernel repeatedly with less overhead."""

from collections.abc import Callable
from functools import partial
from typing import Any


def bound(kernel: Any, *fixed: Any) -> Callable[..., Any]:
    """Bind a kernel's first arguments as `functools.partial` does, looking up types at the first call only.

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
