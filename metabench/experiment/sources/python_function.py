"""A function given from Python, pickled with all that it uses of the user's own modules."""

import hashlib
import io
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle
from cloudpickle.cloudpickle import _DYNAMIC_CLASS_TRACKER_BY_ID

from metabench.core.errors import InputError
from metabench.experiment.sources import user_modules
from metabench.experiment.sources.code import Code


class _Fingerprint(cloudpickle.Pickler):
    """Pickles only for a digest. It leaves out what differs between processes or notebook cells."""

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, str):
            return b"a class" if value in _DYNAMIC_CLASS_TRACKER_BY_ID else value.encode(errors="replace")
        if type(value) in (set, frozenset):
            return sorted(map(_fingerprint, value))
        if isinstance(value, CodeType):
            return value.replace(co_filename="", co_firstlineno=1, co_linetable=b"")
        if user_modules.is_compiled(value):
            return value.py_func, value.targetoptions
        return None


def _fingerprint(value: Any) -> str:
    content = io.BytesIO()
    _Fingerprint(content).dump(value)
    return hashlib.sha256(content.getvalue()).hexdigest()


def find(function: Any, base: Path) -> Code | None:
    if not callable(function):
        return None
    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [sys.modules[name] for name in user_modules.loaded() if name not in registered]
    modules = [module for module in modules if sys.modules.get(module.__name__) is module]
    for module in set(modules):
        cloudpickle.register_pickle_by_value(module)
    try:
        pickled, digest = cloudpickle.dumps(function), _fingerprint(function)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"{function!r} cannot be sent to a worker: {error}") from None
    finally:
        for module in set(modules):
            cloudpickle.unregister_pickle_by_value(module)
    name = getattr(function, "__name__", "search")
    parcel = pickle.dumps((user_modules.search_path(), pickled))
    return Code("python_function", name, name, digest, pickled=parcel)


def load(code: Code) -> Callable[..., Any]:
    search_path, pickled = pickle.loads(code.pickled)
    user_modules.serve({}, search_path)  # for what it imports only as it runs
    return pickle.loads(pickled)
