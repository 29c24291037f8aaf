"""Make the runs that the store lacks, in parallel, and store each as it arrives."""

import contextlib
import uuid
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import joblib
import psutil
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from metabench.core.errors import InputError
from metabench.experiment import store
from metabench.experiment.cells import Cell, Failure, Run
from metabench.experiment.plan import Plan
from metabench.experiment.workers import run_in_worker, stop_workers

Todo = dict[tuple[str, int], Cell]
"""The cell of each (key, run) still to make."""

_CLUSTER_TRIES = 3  # in a row with no run finished


def _effort(plan: Plan, cell: Cell) -> float:
    """A guess at a run's time, for the order of work and the time remaining."""
    n, d = plan.datasets[cell.dataset].points.shape
    evaluations = cell.evaluations or cell.population * (cell.iterations or 0)
    per_point = {"cs": 10, "cs_yarpiz": 10, "silhouette": n / 2}.get(cell.objective, 1)
    return evaluations * (2000 + n * (d * cell.slots) ** 0.5 * per_point)


def count_workers(plan: Plan, jobs: int | None) -> int:
    """As many as were asked for, or as there are cores, but no more than fit in memory."""
    need = 300e6
    for cell in plan.cells:
        n, d = plan.datasets[cell.dataset].points.shape
        arrays = 4 * n * d + 10 * n + 12 * cell.population * cell.slots * (d + 1) + n * cell.slots / 64
        need = max(need, 300e6 + 8 * arrays)
    free = psutil.virtual_memory().available
    if need > free:
        raise InputError(
            f"A run needs about {need / 1e9:.1f} GB of memory and {free / 1e9:.1f} GB are free. "
            "Use a smaller population, k or dataset."
        )
    return min(jobs or joblib.cpu_count(), int(free // need))


def connect(address: str) -> Any:
    """A client of a Dask scheduler that has at least one worker."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. In metabench's folder, run: pip install '.[dask]'"
        ) from None
    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None


def _dispatch(
    plan: Plan, todo: Todo, token: str, jobs: int, **backend: Any
) -> Iterator[tuple[str, int, Run | Failure]]:
    tasks = (
        joblib.delayed(run_in_worker)(
            token,
            cell,
            run,
            plan.datasets[cell.dataset],
            plan.variants[cell.algorithm].code,
            plan.config.time_limit,
        )
        for (_, run), cell in list(todo.items())
    )
    with joblib.parallel_config(n_jobs=jobs, **backend), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="joblib")  # it remarks on tasks left when we stop early
        yield from joblib.Parallel(return_as="generator_unordered", batch_size=1)(tasks)


def _on_cluster(
    plan: Plan, todo: Todo, token: str, client: Any, console: Console
) -> Iterator[tuple[str, int, Run | Failure]]:
    """Dask repeats a lost worker's tasks, but not if their data went with it. Then we send it anew."""
    cargo = [*plan.datasets.values(), *{variant.code for variant in plan.variants.values()}]
    fruitless = 0
    while todo:
        left = len(todo)
        try:
            if not client.nthreads():
                console.print("Waiting for a Dask worker.")
                client.wait_for_workers(1)
            yield from _dispatch(plan, todo, token, -1, backend="dask", client=client, scatter=cargo)
        except Exception as error:
            fruitless = fruitless + 1 if len(todo) == left else 0
            if fruitless == _CLUSTER_TRIES:
                yield from [(key, run, Failure(f"the Dask cluster failed: {error!r}")) for key, run in todo]


def run_missing(
    plan: Plan, folder: Path, jobs: int, client: Any, console: Console
) -> dict[tuple[str, int], Failure]:
    """Returns the failure of each (key, run) that could not be made."""
    effort = {cell.key: _effort(plan, cell) for cell in plan.cells}
    heaviest = {
        cell.dataset: effort[cell.key] for cell in sorted(plan.cells, key=lambda cell: effort[cell.key])
    }
    # Longest first, so that no core idles at the end; a dataset at a time, so that it is laid out once.
    cells = sorted(plan.cells, key=lambda cell: (-heaviest[cell.dataset], cell.dataset, -effort[cell.key]))
    numbers = range(1, plan.config.runs + 1)
    todo = {
        (cell.key, run): cell for cell in cells for run in numbers if not store.read(folder, cell.key, run)
    }
    total = len(cells) * len(numbers)
    console.print(f"{total:,} runs: {total - len(todo):,} already stored, {len(todo):,} to make.")
    failures: dict[tuple[str, int], Failure] = {}
    if not todo:
        return failures

    token, told = uuid.uuid4().hex, set()
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TimeElapsedColumn(),
        "elapsed,",
        TimeRemainingColumn(),
        "left",
    )
    answers: Any = (
        _on_cluster(plan, todo, token, client, console)
        if client
        else _dispatch(plan, todo, token, min(jobs, len(todo)), backend="threading")
    )
    try:
        with Progress(*columns, console=console, refresh_per_second=2, speed_estimate_period=120) as progress:
            bar = progress.add_task("Starting", total=sum(effort[key] for key, _ in todo))
            for key, run, answer in answers:
                cell = todo.pop((key, run))
                if isinstance(answer, Run):
                    store.save(folder, key, answer)
                else:
                    failures[key, run] = answer
                    if (cell.algorithm, answer.detail or answer.reason) not in told:
                        told.add((cell.algorithm, answer.detail or answer.reason))
                        console.print(
                            f"{cell.algorithm} failed on {cell.dataset}, run {run}: {answer.reason}"
                        )
                        console.print(answer.detail, end="\n" * bool(answer.detail))
                progress.update(bar, advance=effort[key], description=f"{total - len(todo):,}/{total:,} runs")
    finally:
        stop_workers(token)
        answers.close()
        if client:
            with contextlib.suppress(Exception):
                client.run(stop_workers, token, on_error="ignore")
    return failures
