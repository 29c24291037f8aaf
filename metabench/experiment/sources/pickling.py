"""Pickling what a user's script defines, for a worker that cannot import it and for a digest."""

import hashlib
import io
import random
import re
import sys
import threading
from functools import lru_cache
from types import CodeType
from typing import Any

import cloudpickle
import numpy as np

from metabench.experiment.sources import user_modules

_CACHED = type(lru_cache(len))
_REGISTRY = threading.RLock()  # cloudpickle has one list of modules to pickle by value


def _global_generator(library: str) -> Any:
    generators: dict[str, Any] = {"random": random.random, "numpy": np.random.rand}
    return generators[library].__self__


def _cached(function: Any, settings: dict[str, Any]) -> Any:
    return lru_cache(**settings)(function)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """`from random import random` must mean the worker's generator, which each run seeds, not a copy."""
        for library in ("random", "numpy"):
            if value is _global_generator(library):
                return _global_generator, (library,)
        if isinstance(value, _CACHED) and value.__module__ in ("__main__", *user_modules.loaded()):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


class _Fingerprint(_Pickler):
    """Pickles only for a digest. It leaves out what differs between processes or notebook cells."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._class_ids: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        """Note the random id that cloudpickle gives each class which it pickles by value."""
        reduced = super().reducer_override(value)
        if isinstance(value, type) and isinstance(reduced, tuple):
            texts = [argument for argument in reduced[1] if isinstance(argument, str)]
            self._class_ids.update(text for text in texts if re.fullmatch("[0-9a-f]{32}", text))
        return reduced

    def persistent_id(self, value: Any) -> Any:
        """Return a stand-in for a value whose pickle would differ between processes, or else None.

        Equal strings must pickle alike whether or not they are one object, and the random ids of classes
        all count as one. Sets are sorted. Code loses its file and line numbers. A numba function is
        reduced to its Python function and options.
        """
        if isinstance(value, str):
            return b"a class" if value in self._class_ids else value.encode(errors="replace")
        if type(value) in (set, frozenset):
            return sorted(map(fingerprint, value))
        if isinstance(value, CodeType):
            return value.replace(co_filename="", co_firstlineno=1, co_linetable=b"")
        if user_modules.is_compiled(value):
            return value.py_func, value.targetoptions
        return None


def pickled(value: Any, pickler: type[_Pickler] = _Pickler) -> bytes:
    """Pickle a value with all that it uses of the user's own modules."""
    content = io.BytesIO()
    with _REGISTRY:
        names = user_modules.loaded().keys() - cloudpickle.list_registry_pickle_by_value()
        modules = [sys.modules[name] for name in names if sys.modules[name].__name__ == name]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            pickler(content).dump(value)
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
    return content.getvalue()


def fingerprint(value: Any) -> str:
    """Return a digest of a value that is the same in every process, until it or the user's code changes."""
    return hashlib.sha256(pickled(value, _Fingerprint)).hexdigest()
