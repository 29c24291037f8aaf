"""Every private name of numba that metabench uses. pyproject.toml caps numba at a version that has them.

The vector kernels in `core/lanes.py` also write LLVM's intermediate code, through numba's
public extension interface, so llvmlite is capped too.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.codegen import get_host_cpu_features
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

TYPE_ATTRIBUTE = "_numba_type_"
"""The attribute through which an object tells numba its type."""
BARE_FUNCTION = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
"""The options for a function that counts no references and that only compiled code calls."""


def cpu_features() -> str:
    """Return the instruction sets that numba compiles for."""
    return numba.config.CPU_FEATURES or get_host_cpu_features()  # type: ignore[attr-defined]


class _ForgivingCache(FunctionCache):
    """A damaged entry is compiled again, and an entry that cannot be saved is compiled next time too."""

    on_miss: Callable[[], None]

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Load compiled code, or return None if it is absent or damaged, so that it is compiled again.

        numba's own method first imports the whole compiler, which takes longer than a small experiment.
        """
        load_runtime()
        try:
            found = self._load_overload(sig, target_context)
        except Exception:
            found = None
            with suppress(OSError):
                self.flush()
        if found is None:
            self.on_miss()
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def enable_cache(compiled: Any, on_miss: Callable[[], None]) -> None:
    """Give a compiled function a disk cache that never raises. `on_miss` is called before it compiles."""
    compiled._cache = _ForgivingCache(compiled.py_func)
    compiled._cache.on_miss = on_miss


def entry_point(compiled: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """Return the machine code for arguments of these types. Calling it checks no type."""
    return compiled.compile(tuple(map(compiled.typeof_pyval, arguments)))


def load_runtime() -> None:
    """Set up numba's memory management, which is all that our cached code needs in order to run."""
    rtsys.initialize(cpu_target.target_context)


def while_compiling(listener: event.Listener) -> None:
    """Tell `listener` whenever numba starts or ends compiling, or loading compiled code."""
    event.register("numba:compiler_lock", listener)
