"""Run a command in a process of its own that is forked from one with the libraries already imported.

Importing them takes longer than most commands in the tests do.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_SERVER = multiprocessing.get_context("forkserver")
_COMMANDS = [
    f"metabench.api.{name}" for name in ("audit", "check", "cluster", "pack", "run", "stats", "verify")
]
_SERVER.set_forkserver_preload(
    [*_COMMANDS, "metabench.cli.results_display", "metabench.report.plots", "numba", "scipy.stats"]
)


def _command(arguments, cwd, environment, outputs):
    from metabench.cli import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for stream, path in enumerate(outputs, start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), stream)
    sys.argv = ["metabench", *arguments]
    main()


def run_forked(arguments, cwd, *, one_stream=False):
    """Run `metabench` as `subprocess.run` would. With `one_stream`, messages go to the standard output."""
    with tempfile.NamedTemporaryFile() as out, tempfile.NamedTemporaryFile() as err:
        outputs = out.name, (out if one_stream else err).name
        process = _SERVER.Process(target=_command, args=(arguments, cwd, dict(os.environ), outputs))
        process.start()
        process.join(300)
        process.kill()
        printed = [Path(file.name).read_text("utf-8") for file in (out, err)]
    return subprocess.CompletedProcess(arguments, process.exitcode, *printed)
