"""The functions that `import metabench` offers for long jobs. They show progress as the commands do."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from metabench.cli.terminal import Terminal, print_line
from metabench.core.events import listening

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def showing_progress(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Return a function of the `api` package, with its messages and progress shown on standard error."""

    @wraps(function)
    def shown(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        with listening(Terminal()):
            return function(*arguments, **keywords)

    return shown


@showing_progress
def verify(path: str | Path, *, runs: int = 5, jobs: int | None = None) -> bool:
    """Check a pack and print what is found. Returns False only if something in it is not as it claims.

    `runs` runs of each algorithm are made again, on `jobs` workers.
    """
    from metabench.api import verify as api

    print_line("This runs the code in the pack, with your rights. Verify only a pack that you trust.")
    findings = api.verify(path, runs=runs, jobs=jobs, tell=print_line)
    print_line(findings.verdict)
    return not findings.faults
