"""Tracebacks as users want them: their own frames, and not ours."""

import os
import re
import threading
import traceback
from pathlib import Path

from metabench.core.errors import RunError

_NOT_THEIRS = (f"{Path(__file__).parent.parent}{os.sep}", threading.__file__, "<frozen")


def users_traceback(error: BaseException) -> str:
    """All frames are kept if the fault is in ours alone."""
    report = traceback.TracebackException.from_exception(error)
    theirs = [frame for frame in report.stack if not frame.filename.startswith(_NOT_THEIRS)]
    theirs = [frame for frame in theirs if not frame.filename.endswith("importlib/__init__.py")]
    if theirs or isinstance(error, SyntaxError | RunError):
        report.stack = traceback.StackSummary.from_list(theirs)
    return "".join(report.format()).rstrip()


def users_frames(dump: str) -> str:
    """From what faulthandler wrote as a worker crashed or ran out of time."""
    frames = re.findall(r'^  File "(.*)", (line \d+.*)$', dump, re.MULTILINE)
    theirs = [f'  File "{file}", {line}' for file, line in frames if not file.startswith(_NOT_THEIRS)]
    return "\n".join(reversed(theirs))
