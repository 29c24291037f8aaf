"""The command line: arguments in, and all printing out, with one file for each command.

This module is the process around a command: its streams, Ctrl-C, and errors as messages. It imports nothing
slow, and each command imports what it needs only when it runs.
"""

import atexit
import gc
import io
import os
import signal
import sys

INTERRUPTED = 130


def _prepare() -> None:
    """Set up this process: garbage collection, one thread for linear algebra, and UTF-8 output."""
    gc.set_threshold(20_000)  # at Python's 700, collecting takes a tenth of the start-up
    atexit.register(gc.freeze)  # and another tenth of a second at the end
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # our matrices are small; threads only cost time
        os.environ.setdefault(name, "1")
    for stream in (sys.stdout, sys.stderr):  # Windows would redirect them in a code page without Greek
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace"
            )


def _command() -> None:
    """Run the command, and turn the errors that a user can cause into a message and an exit status."""
    from metabench.cli.app import app
    from metabench.core.errors import InputError, Unavailable

    try:
        app(prog_name="metabench")
    except (InputError, Unavailable) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        print(f"Error: {error.strerror or error}{where}. Runs already stored are kept.", file=sys.stderr)
        sys.exit(1)


def _say_interrupted() -> None:
    print("Interrupted. Finished runs are kept; the same command goes on from there.", file=sys.stderr)


def main() -> None:
    """Run the command that the arguments name.

    Ctrl-C in the middle of an import can come out as any error, or be swallowed, so it is noted first.
    """
    interrupts = []

    def interrupt(*_: object) -> None:
        interrupts.append(True)
        raise KeyboardInterrupt

    def swallowed(event: "sys.UnraisableHookArgs") -> None:
        """Exit on a Ctrl-C that Python could not raise, as happens inside a destructor."""
        if event.exc_type is KeyboardInterrupt:
            _say_interrupted()
            os._exit(INTERRUPTED)
        sys.__unraisablehook__(event)

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = swallowed
    try:
        _prepare()
        _command()
    except BaseException as error:
        finished = isinstance(error, SystemExit) and not error.code
        if finished or not interrupts:
            raise
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        _say_interrupted()
        sys.exit(INTERRUPTED)
