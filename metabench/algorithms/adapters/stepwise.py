"""Turn a loop that calls back after each iteration into a generator that yields after each."""

import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue

from metabench.problem import Spent


def stepwise(loop: Callable[[Callable[[], None]], None]) -> Iterator[None]:
    """Run `loop(pause)`, and yield whenever it calls `pause`.

    The loop has its own thread only so that it can be suspended. The two threads never run at the same time.
    """
    news: SimpleQueue[BaseException | bool] = SimpleQueue()
    go_on: SimpleQueue[bool] = SimpleQueue()

    def pause() -> None:
        news.put(True)
        if not go_on.get():
            raise Spent

    def run() -> None:
        try:
            loop(pause)
            news.put(False)
        except BaseException as error:
            news.put(error)

    threading.Thread(target=run, name="stepwise", daemon=True).start()
    try:
        while paused := news.get():
            if isinstance(paused, BaseException):
                raise paused
            yield
            go_on.put(True)
    finally:
        go_on.put(False)
