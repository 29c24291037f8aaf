"""Messages and progress from work that is under way. Nothing is shown unless a front end is listening."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Advance = Callable[[float, str], None]
"""Reports that so much more work is done, with a description of where the work stands."""


class Listener:
    """Receives messages and progress. This base class ignores them."""

    def say(self, text: str) -> None:
        """Receive a message for the user."""

    def progress(self, total: float | None) -> AbstractContextManager[Advance]:
        """Follow a piece of work of this size, or of unknown size, for the length of a `with` block."""
        return nullcontext(lambda amount, description: None)


_listeners = [Listener()]


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the messages and the progress of a block to `listener`."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def say(text: str) -> None:
    """Tell the user something about the work that is under way."""
    _listeners[-1].say(text)


def progress(total: float | None) -> AbstractContextManager[Advance]:
    """Start a piece of work of this size. The block gets a function with which to report its progress."""
    return _listeners[-1].progress(total)
