"""An algorithm's code as a value: it has a digest for the store, and travels to workers by itself."""

import ast
import hashlib
import importlib.abc
import importlib.util
import linecache
import pickle
import re
import site
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import cloudpickle

from metabench.algorithms.adapters import libraries
from metabench.algorithms.registry import ALGORITHMS
from metabench.core.errors import InputError, unknown
from metabench.problem import Search

_PACKAGE = Path(__file__).parent.parent
_PLUGIN = "metabench_plugin"

Sources = dict[str, tuple[str, bytes]]
"""The file name and content of each module."""


@dataclass(frozen=True, eq=False)
class Code:
    origin: Literal["built-in", "plug-in", "clypto"]
    name: str
    digest: str
    sources: Sources = field(default_factory=dict)
    pickled: bytes = b""


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@cache
def core_digest() -> str:
    """Of all that every run depends on."""
    paths = [
        *sorted(_PACKAGE.glob("clustering/**/*.py")),
        _PACKAGE / "problem.py",
        _PACKAGE / "experiment/execute.py",
    ]
    return _digest([path.read_text("utf-8") for path in paths])


def _imports(content: bytes, package: str) -> Iterator[str]:
    """Every module that the source may import, with the packages on the way to it."""
    for node in ast.walk(ast.parse(content)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            stem: list[str] = []
            if isinstance(node, ast.ImportFrom):
                stem = package.split(".")[: len(package.split(".")) + 1 - node.level] if node.level else []
                stem += node.module.split(".") if node.module else []
            for alias in node.names:
                parts = stem + alias.name.split(".")
                yield from (".".join(parts[:n]) for n in range(1, len(parts) + 1))


def _gather(module: str, path: Path, root: Path, wanted: Callable[[str], bool]) -> Sources:
    """A file and the wanted modules under `root` that it imports, directly or not."""
    sources, waiting = {}, [(module, path)]
    while waiting:
        module, path = waiting.pop()
        if module in sources:
            continue
        content = path.read_bytes() if path.is_file() else b""
        sources[module] = (str(path), content)
        try:
            names = set(_imports(content, module if path.stem == "__init__" else module.rpartition(".")[0]))
        except (SyntaxError, ValueError):
            continue  # loading it will say where
        for name in sorted(filter(wanted, names)):
            place = root.joinpath(*name.split("."))
            if place.with_suffix(".py").is_file():
                waiting.append((name, place.with_suffix(".py")))
            elif (place / "__init__.py").is_file() or any(
                (root / other.replace(".", "/")).with_suffix(".py").is_file()
                for other in names
                if other.startswith(f"{name}.")
            ):
                waiting.append((name, place / "__init__.py"))
    return sources


def _of_sources(sources: Sources, *more: object) -> str:
    return _digest(sorted((module, content.splitlines()) for module, (_, content) in sources.items()), *more)


def _own(origin: Literal["built-in", "clypto"], name: str, module: str, library: str | None) -> Code:
    path = Path(str(sys.modules[module].__file__))
    sources = _gather(module, path, _PACKAGE.parent, lambda name: name.startswith("metabench.algorithms."))
    return Code(origin, name, _of_sources(sources, name, library and version(library)))


def _borrowed(content: bytes) -> list[str]:
    """A plug-in that builds on our algorithms changes with them."""
    paths = (
        sorted(_PACKAGE.glob("algorithms/*.py"))
        if re.search(rb"metabench(\.| import )algorithms", content)
        else []
    )
    return [path.read_text("utf-8") for path in paths]


def _of_function(function: Search) -> Code:
    """Pickled with all that it uses of the user's own modules, which workers could not import."""
    installed = (*site.getsitepackages(), site.getusersitepackages())
    own = [
        module
        for name, module in list(sys.modules.items())
        if name.split(".")[0] not in {*sys.stdlib_module_names, "metabench"}
        and isinstance(module, ModuleType)
        and name == module.__name__
        and not (vars(module).get("__file__") or installed[0]).startswith(installed)
        and name not in cloudpickle.list_registry_pickle_by_value()
    ]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        pickled = cloudpickle.dumps(function)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"{function!r} cannot be sent to a worker: {error}") from None
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
    return Code(
        "plug-in",
        getattr(function, "__name__", "search"),
        _digest(pickled, _borrowed(pickled)),
        pickled=pickled,
    )


def find(name: Any, base: Path = Path()) -> Code:
    """The code that a config's algorithm names. A plug-in is read once, here; later edits change no run."""
    if callable(name):
        return _of_function(name)
    name = str(name).strip()
    if name.lower() in ALGORITHMS:
        name = name.lower()
        return _own("built-in", name, ALGORITHMS[name].__module__, "cmaes" if name == "cmaes" else None)
    file, _, function = name.rpartition(":")
    if file.lower() == "clypto":
        libraries.adapt("clypto", function)
        return _own("clypto", function, libraries.__name__, "clypto")
    if name.lower().endswith(".py"):
        raise InputError(f"name the function too, as in {name}:search.")
    if not file:
        raise InputError(unknown("algorithm", name, ALGORITHMS))
    path = base / Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"there is no file {path}. Your own algorithm is written FILE.py:FUNCTION.")
    taken = {*sys.stdlib_module_names, "metabench"}
    sources = _gather(
        _PLUGIN, path.resolve(), path.resolve().parent, lambda name: name.split(".")[0] not in taken
    )
    borrowed = _borrowed(b"".join(content for _, content in sources.values()))
    return Code("plug-in", function, _of_sources(sources, function, borrowed), sources)


class _FromMemory(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Serves one plug-in's modules, so that two plug-ins can each have their own `utils`."""

    def __init__(self) -> None:
        self.sources: Sources = {}

    def serve(self, sources: Sources) -> None:
        for module in self.sources:
            sys.modules.pop(module, None)
        self.sources = sources
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(self, module: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if module not in self.sources:
            return None
        file = self.sources[module][0]
        spec = ModuleSpec(module, self, origin=file, is_package=Path(file).stem == "__init__")
        spec.has_location = True
        return spec

    def exec_module(self, module: ModuleType) -> None:
        file, content = self.sources[module.__name__]
        compiled = compile(content, file, "exec", dont_inherit=True)
        lines = importlib.util.decode_source(content).splitlines(keepends=True)
        linecache.cache[file] = (len(content), None, lines, file)
        exec(compiled, vars(module))


_MODULES = _FromMemory()


def users_traceback(error: BaseException) -> str:
    """The traceback without metabench's own frames, unless the fault is in those alone."""
    report = traceback.TracebackException.from_exception(error)
    theirs = [frame for frame in report.stack if not frame.filename.startswith((str(_PACKAGE), "<frozen"))]
    theirs = [frame for frame in theirs if not frame.filename.endswith("importlib/__init__.py")]
    if theirs or isinstance(error, SyntaxError) or type(error).__name__ == "AlgorithmError":
        report.stack = traceback.StackSummary.from_list(theirs)
    return "".join(report.format()).rstrip()


def load(code: Code) -> Search:
    """The function itself."""
    if code.origin == "built-in":
        return ALGORITHMS[code.name]
    if code.origin == "clypto":
        return libraries.adapt("clypto", code.name)
    if code.pickled:
        return pickle.loads(code.pickled)
    _MODULES.serve(code.sources)
    file = code.sources[_PLUGIN][0]
    try:
        members = vars(importlib.import_module(_PLUGIN))
    except (Exception, SystemExit) as error:
        raise InputError(f"{file} failed as it was loaded.\n{users_traceback(error)}") from None
    if not callable(members.get(code.name)):
        defined = [name for name, member in members.items() if getattr(member, "__module__", None) == _PLUGIN]
        raise InputError(f"{file}: {unknown('function', code.name, defined)}")
    return members[code.name]
