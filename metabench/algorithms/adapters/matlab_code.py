"""MATLAB code before it runs: the files that it uses, what its arguments mean, and Octave's copy of it."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from metabench.core.errors import InputError

USUAL = ("population", "budget", "lower", "upper", "dimension", "cost")
"""What the arguments of `MYALG(N, MaxIter, lb, ub, dim, fobj)` are."""

_NAMES = {  # in lower case and without underscores; the first that fits decides
    "population": r"n|np|nop|.*(pop|agent|swarm|particles).*",
    "budget": r"t|tmax|maxt|maxtime|.*(iter|maxit|gen|fes|nfe|maxfe|eval).*",
    "lower": r"lb|low|lower.*|lbound|(x|var)min|min(x|var)",
    "upper": r"ub|up|upper.*|ubound|(x|var)max|max(x|var)",
    "dimension": r"d|nd|n?dim.*|nvars?|.*variables.*|problemsize",
    "cost": r"f|fhd|fitness|.*(obj|fun|fcn|cost).*",
}
_COMMENTS = re.compile(r"^[ \t]*%\{[ \t]*\r?$.*?^[ \t]*%\}|^[ \t]*[%#][^\r\n]*", re.MULTILINE | re.DOTALL)
_HEAD = re.compile(r"\s*function\b[^(\r\n%]*(?:\(([^)]*)\))?")

# These do nothing: there is no screen and nobody to wait for, and the seeds are ours.
_IGNORED = """
    axes axis bar box cla clc clf close colorbar colormap contour drawnow figure gca gcf grid hold legend line
    loglog mesh metabench_ignore pause plot plot3 rng saveas scatter scatter3 semilogx semilogy subplot surf
    surfc text title waitbar xlabel xlim ylabel ylim zlabel zlim
"""
_NOTHING = b"function varargout = ignored(varargin)\nvarargout(1:nargout) = {[]};\nend\n"
# Calls that would replace our seeds or close our pipes. A wrapper around `rand` would slow every draw.
_NOT_THEIRS = re.compile(
    rb"""\b(randn?|fclose)(?=(\s*\(\s*['"]| +)(seed|state|twister|all)\b)|\bRandStream(\.\w+)?"""
)
_INITIALIZATION = re.compile(rb"(?m)^((?![ \t]*function\b)[^\n%]*?)\binitiali[sz]ation(?=\s*\()")


class MatlabCode(NamedTuple):
    main: str
    """The name of the file that holds the algorithm."""
    files: dict[str, bytes]
    """It and all that it uses, by their paths from its folder."""

    def text(self) -> str:
        return "\n".join(_text(content) for name, content in self.files.items() if name.endswith(".m"))


def _text(content: bytes) -> str:
    """Without whole-line comments. Names are ASCII, so the encoding of the rest does not matter."""
    text = _COMMENTS.sub("", content.decode("ascii", "ignore"))
    return re.sub(r"\.\.\.[^\r\n]*\s*", " ", text)


def read(path: Path) -> MatlabCode:
    """The file, and those beside it or in a subfolder that its code names, directly or not."""
    main = f"{path.stem}.m"
    code = MatlabCode(main, {main: path.read_bytes()})
    while True:
        text = code.text()
        words = {*re.findall(r"\w+", text), "private"}
        found = {}
        for folder, subfolders, names in os.walk(path.parent):
            subfolders[:] = [name for name in subfolders if name.lstrip("+@") in words]
            for file in (Path(folder, name) for name in sorted(names)):
                place = file.relative_to(path.parent).as_posix()
                named = file.stem in words if file.suffix in (".m", ".mat") else f"{file.name}'" in text
                if named and place not in code.files and file.is_file():
                    found[place] = file.read_bytes()
        if not found:
            return code
        code.files.update(found)


def for_octave(code: MatlabCode, our_start: bool) -> tuple[str, dict[str, bytes]]:
    """The function to call, and the copies that Octave gets, in which lines keep their numbers.

    `problem.sample` stands in for the usual helper `initialization` with `our_start`, or if that is missing.
    """
    defined = {Path(name).stem for name in code.files}
    defined.update(re.findall(r"\bfunction\b[^(\n]*?(\w+)\s*\(", code.text()))
    files = dict(code.files)
    for name in filter(lambda name: name.endswith(".m"), code.files):
        files[name] = _NOT_THEIRS.sub(b"metabench_ignore", files[name])
        if our_start or {"initialization", "initialisation"}.isdisjoint(defined):
            files[name] = _INITIALIZATION.sub(rb"\1metabench_sample", files[name])
    function = re.sub(r"[^A-Za-z0-9_]|^(?=\d)", "_", code.main.removesuffix(".m"))
    files[f"{function}.m"] = files.pop(code.main)
    text = b"".join(files.values())
    ignored = {f"{name}.m": _NOTHING for name in _IGNORED.split() if name.encode() in text}
    return function, ignored | files


def arguments(code: MatlabCode) -> dict[str, str | None]:
    """Each argument's name and its role in `USUAL`, or None for a parameter of the algorithm's own.

    The usual order stands unless a name of more than one letter contradicts it. Then the names decide.
    """
    head = _HEAD.match(_text(code.files[code.main]))
    usual = "function [score, pos, curve] = MYALG(N, MaxIter, lb, ub, dim, fobj)"
    if not head:
        raise InputError(f"{code.main} is a script. It must begin with a function such as `{usual}`.")
    given = re.findall(r"\w+|~", head[1] or "")
    names = [f"~{place}" if name == "~" else name for place, name in enumerate(given) if name != "varargin"]
    guesses = [_role(name) for name in names]
    agreed = zip(names, guesses, USUAL, strict=False)
    if len(names) >= len(USUAL) and all(
        guess in (role, None) or len(name) == 1 for name, guess, role in agreed
    ):
        return {name: USUAL[place] if place < len(USUAL) else None for place, name in enumerate(names)}

    roles: dict[str, str | None] = dict.fromkeys(names)
    for name in sorted(names, key=lambda name: len(name) == 1):
        if _role(name) not in roles.values():
            roles[name] = _role(name)
    if not {"budget", "lower", "upper", "cost"} <= set(roles.values()):
        raise InputError(
            f"the arguments of {code.main}, ({', '.join(given)}), are not understood. Write a file beside it "
            f"that begins `{usual}` and calls it."
        )
    return roles


def counts_evaluations(name: str) -> bool:
    """Whether the argument for the budget is like `MaxFEs`, and not a number of iterations."""
    return bool(re.search("fes|nfe|maxfe|eval", name.lower().replace("_", "")))


def _role(name: str) -> str | None:
    plain = name.lower().replace("_", "")
    return next((role for role, pattern in _NAMES.items() if re.fullmatch(pattern, plain)), None)
