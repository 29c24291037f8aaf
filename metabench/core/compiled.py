"""numba's decorators, with a disk cache that cannot go stale and cannot stop a run."""

import contextlib
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from platformdirs import user_cache_path

# numba notices an edit only in the file that defines a function, not in those it calls. Compiled functions
# call across files only into `clustering/kernels`, so the cache folder is named after that.
_SOURCE = b"".join(
    path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("clustering/kernels/*.py"))
)
_HOME = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("metabench") / "numba")
_FOLDER = _HOME / hashlib.sha256(_SOURCE).hexdigest()[:16]


class _Cache(FunctionCache):
    """A damaged entry is compiled again; an entry that cannot be saved is compiled next time too."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(sig, data)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. No fastmath: infinities and the order of sums are kept."""
    compiled: Any = numba.njit(function, error_model="numpy")
    config: Any = numba.config
    previous, config.CACHE_DIR = config.CACHE_DIR, str(_FOLDER)
    with contextlib.suppress(OSError):
        _FOLDER.mkdir(parents=True, exist_ok=True)
        if os.access(_FOLDER, os.W_OK):
            compiled._cache = _Cache(function)
    config.CACHE_DIR = previous
    return compiled


def inner(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It may not allocate, and so counts no references."""
    options: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(function, error_model="numpy", forceinline=True, **options)
