"""A function in a user's Python file, with the user's own modules that it imports, wherever they lie."""

import ast
import importlib
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from metabench.core.errors import InputError, unknown
from metabench.experiment.sources import user_modules
from metabench.experiment.sources.code import Code, Files, digest_of
from metabench.experiment.tracebacks import users_traceback

MAIN = "metabench_plugin"
"""The module name of the file itself."""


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


def _locate(module: str, beside: set[str], roots: Sequence[Path]) -> Path | None:
    """A folder without __init__.py is a package only if one of the modules `beside` lies in it."""
    if module.split(".")[0] in {*sys.stdlib_module_names, "metabench"}:
        return None
    inside = [other for other in beside if other.startswith(f"{module}.")]
    for root in roots:
        place = root.joinpath(*module.split("."))
        if place.with_suffix(".py").is_file():
            return place.with_suffix(".py")
        members = [root.joinpath(*other.split(".")).with_suffix(".py") for other in inside]
        if any(path.is_file() for path in (place / "__init__.py", *members)):
            return place / "__init__.py"
    return None


def _gather(known: Files, more: dict[str, Path], roots: Sequence[Path]) -> Files:
    """These modules and all under `roots` that they may import, also from inside a function."""
    files: Files = {}
    waiting = [*((module, Path(file)) for module, (file, _) in known.items()), *more.items()]
    for module, path in waiting:
        if module in files:
            continue
        files[module] = known.get(module) or (str(path), path.read_bytes() if path.is_file() else b"")
        package = module if path.stem == "__init__" else module.rpartition(".")[0]
        try:
            names = set(_imports(files[module][1], package))
        except (SyntaxError, ValueError):
            continue  # loading it will say where
        waiting += [(name, found) for name in sorted(names) if (found := _locate(name, names, roots))]
    return files


def _member(files: Files, function: str) -> Callable[..., Any]:
    file = files[MAIN][0]
    user_modules.serve(files, [str(Path(file).parent)])
    try:
        with user_modules.seeded(0):
            members = vars(importlib.import_module(MAIN))
    except (Exception, SystemExit) as error:
        raise InputError(f"{file} failed as it was loaded.\n{users_traceback(error)}") from None
    if not callable(members.get(function)):
        defined = [name for name, member in members.items() if getattr(member, "__module__", None) == MAIN]
        raise InputError(f"{file}: {unknown('function', function, defined)}")
    return members[function]


def find(name: Any, base: Path) -> Code | None:
    """The files are read once, here; later edits change no run."""
    if name.lower().endswith(".py"):
        raise InputError(f"name the function too, as in {name}:search.")
    file, _, function = name.rpartition(":")
    path = (base / Path(file).expanduser()).resolve()
    if not file.lower().endswith(".py") and not path.is_file():
        return None
    if not path.is_file():
        raise InputError(f"there is no file {base / file}. Your own code is written FILE.py:FUNCTION.")
    files = _gather({}, {MAIN: path}, [path.parent])
    with user_modules.isolated():
        _member(files, function)
        roots = [path.parent, *map(Path, user_modules.search_path())]
        files = _gather(files, user_modules.loaded(), roots)
    content = sorted((module, source.splitlines()) for module, (_, source) in files.items())
    return Code("python_file", function, function, digest_of(content, function), files, path=str(path))


def load(code: Code) -> Callable[..., Any]:
    return _member(code.files, code.name)


def layout(code: Code) -> dict[str, bytes]:
    """The files by their places in one folder, where `find` meets the same code."""
    places = {}
    for module, (file, content) in code.files.items():
        ending = "/__init__.py" if Path(file).stem == "__init__" else ".py"
        places[Path(file).name if module == MAIN else module.replace(".", "/") + ending] = content
    return places
