"""Temporary folders that can be found and removed after the worker that made them was killed."""

import os
import shutil
import tempfile
from pathlib import Path

OWNER_VARIABLE = "METABENCH_WORKER"
"""The environment variable that holds a worker's unique name."""


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """Make a temporary folder that is named after this worker."""
    prefix = f"metabench-{os.environ.get(OWNER_VARIABLE, 'main')}-"
    return tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True)


def remove_scratch_folders(owner: str) -> None:
    """Remove the temporary folders that the worker of this name has left."""
    for folder in Path(tempfile.gettempdir()).glob(f"metabench-{owner}-*"):
        shutil.rmtree(folder, ignore_errors=True)
