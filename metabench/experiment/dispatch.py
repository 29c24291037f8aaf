"""Handing runs to workers, on this machine or on a Dask cluster."""

import uuid
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import joblib
import psutil

from metabench.core.errors import InputError, needs_extra
from metabench.core.events import say
from metabench.experiment.cells import Cell, Failure, Run
from metabench.experiment.plan import Plan
from metabench.experiment.provenance import version
from metabench.experiment.worker_pool import Request, keep_one_worker, run_in_worker, stop_workers

Todo = dict[tuple[str, int], Cell]
"""The cell of each (key, run number) to make."""
Answers = Generator[tuple[str, int, Run | Failure], None, None]
Dispatch = Callable[[Plan, Todo], Answers]
"""Makes runs, and gives each one's key, number and outcome as it arrives."""

_CLUSTER_TRIES = 3  # in a row with no run finished
_WORKER_BYTES = 300e6  # with the tables that the kernels keep
_SMALL_JOB = 5e8  # of effort: over long before a second worker could start


def count_workers(plan: Plan, jobs: int | None) -> int:
    """Return the number of workers: as many as asked for or as there are cores, if they fit in memory."""
    need = _WORKER_BYTES
    for cell in plan.cells:
        size = cell.task.size
        need = max(need, _WORKER_BYTES + size.memory + 100 * cell.budget.population * size.dimension)
    free = psutil.virtual_memory().available
    if need > free:
        raise InputError(
            f"A run needs about {need / 1e9:.1f} GB of memory and {free / 1e9:.1f} GB are free. "
            "Use a smaller population, k or dataset."
        )
    small = plan.config.runs * sum(cell.effort for cell in plan.cells) < _SMALL_JOB
    if small and not jobs and not any(cell.isolation_key for cell in plan.cells):
        return 1
    return min(jobs or joblib.cpu_count(), int(free // need))


def _connect(address: str) -> Any:
    """Return a client of the Dask scheduler at this address."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(needs_extra("--scheduler", "Dask", "dask")) from None
    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None


def _answers(token: str, plan: Plan, todo: Todo, jobs: int, **backend: Any) -> Answers:
    """Send the runs to the workers through joblib, and yield each result as it arrives."""
    shared = plan.config.time_limit, plan.base, version("metabench")
    tasks = (
        joblib.delayed(run_in_worker)(
            token,
            Request(
                key,
                number,
                cell.seed(number),
                cell.budget,
                cell.params,
                cell.isolation_key,
                cell.uses_octave,
                *shared,
                traced=plan.is_traced(cell.algorithm) and number == 1,
            ),
            cell.task,
            cell.code,
        )
        for (key, number), cell in list(todo.items())
    )
    with joblib.parallel_config(n_jobs=jobs, **backend), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="joblib")  # it remarks on tasks left when we stop early
        yield from joblib.Parallel(return_as="generator_unordered", batch_size=1)(tasks)


def _from_cluster(token: str, plan: Plan, todo: Todo, client: Any) -> Answers:
    """Make runs on Dask.

    It repeats a lost worker's tasks unless their data was lost too, which we then resend.
    """
    left, fruitless = dict(todo), 0
    while left:
        before = len(left)
        large = list({id(part): part for cell in left.values() for part in (cell.task, cell.code)}.values())
        try:
            if not client.nthreads():
                say("Waiting for a Dask worker.")
                client.wait_for_workers(1)
            for key, number, answer in _answers(
                token, plan, left, -1, backend="dask", client=client, scatter=large
            ):
                del left[key, number]
                yield key, number, answer
        except Exception as error:
            fruitless = fruitless + 1 if len(left) == before else 0
            if fruitless == _CLUSTER_TRIES:
                yield from [(*run, Failure(f"the Dask cluster failed: {error!r}")) for run in left]
                return


@contextmanager
def workers(jobs: int, scheduler: str | None) -> Iterator[Dispatch]:
    """Provide workers that start when first needed, serve any number of plans, and end with the block.

    One local worker may stay for the next experiment, until it has been idle for ten minutes.
    """
    token = uuid.uuid4().hex
    with ExitStack() as stack:
        client = stack.enter_context(_connect(scheduler)) if scheduler else None
        latest: list[Answers] = []

        def dispatch(plan: Plan, todo: Todo) -> Answers:
            """Start the runs in `todo`, on a Dask cluster or in local workers, and return their results."""
            if client:
                latest[:] = [_from_cluster(token, plan, todo, client)]
            else:
                latest[:] = [_answers(token, plan, todo, max(1, min(jobs, len(todo))), backend="threading")]
            return latest[0]

        try:
            yield dispatch
            keep_one_worker(token)
        finally:
            stop_workers(token)
            for answers in latest:
                answers.close()
            if client:
                with suppress(Exception):
                    client.run(stop_workers, token, on_error="ignore")
