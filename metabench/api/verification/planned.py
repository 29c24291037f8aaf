"""Check 1: the pack holds exactly the runs that its config plans, with the code and data that made them."""

from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

from metabench.api.pack_results import CONFIG, RESULTS
from metabench.api.verification.opened import CellName, Findings, OpenedPack, describe
from metabench.clustering.task import ClusteringTask
from metabench.core.errors import InputError
from metabench.core.phrases import listing
from metabench.experiment import originals, store, tasks
from metabench.experiment.cells import seed_of
from metabench.experiment.config import Config, ConfigFile, read_config, validate
from metabench.experiment.entries import AlgorithmEntry, DatasetEntry
from metabench.experiment.plan import Plan, make_plan
from metabench.experiment.variants import variants_of

Entry = TypeVar("Entry")

_STAND_IN = AlgorithmEntry(name="random_search", label="(none that can run here)")
"""Gives a plan its tasks when none of the pack's algorithms can be loaded."""


def read_pack_config(pack: OpenedPack, findings: Findings) -> tuple[Config, ConfigFile]:
    """Read the pack's config, which must be the one that its results describe."""
    config, file = read_config(pack.folder / CONFIG)
    recorded = validate(pack.manifest["config"], file)
    if config.model_dump(exclude={"name"}) != recorded.model_dump(exclude={"name"}):
        findings.fault(f"The settings in {CONFIG} were altered since the runs were made.")
    return config, file


def _at_hand(pack: OpenedPack, entry: DatasetEntry, beside: Path, findings: Findings) -> DatasetEntry | None:
    """Return the entry of a dataset that is built in, in the pack, or withheld but in the folder `beside`."""
    if not entry.path or (pack.folder / entry.path).is_file():
        return entry
    alone = entry.model_dump(exclude_defaults=True) | {"path": Path(entry.path).name}
    described = [about | {"withheld": False} for about in pack.manifest["datasets"]]
    sought = {"config": {"datasets": [alone]}, "datasets": described}
    found = originals.find_dataset(beside / RESULTS, sought, entry.title)
    if found and found[1]:
        return entry.model_copy(update={"path": str(found[1].resolve())})
    findings.not_checked(
        f"the runs on {entry.title}", "Its data is not in the pack or in the current folder."
    )
    return None


def _loadable(
    entries: list[Entry], load: Callable[[Entry], object], pack: OpenedPack, findings: Findings
) -> list[Entry]:
    """Return the entries whose code can be loaded here, and say why any other cannot."""
    usable = []
    for entry in entries:
        name = str(getattr(entry, "suite", None) or getattr(entry, "name", ""))
        file = Path(originals.split_name(name)[0])
        if file.suffix.lower() in (".py", ".m") and not (pack.folder / file).is_file():
            findings.fault(f"The pack lacks {file}, which its config names.")
            continue
        try:
            load(entry)
            usable.append(entry)
        except InputError as error:
            reason = str(error).splitlines()[-1]
            findings.not_checked(f"the runs that need {name}", f"It cannot be loaded here: {reason}")
    return usable


def plan_here(
    pack: OpenedPack, config: Config, file: ConfigFile, beside: Path, findings: Findings
) -> Plan | None:
    """Plan as much of the experiment as can be run here. None if no problem can."""
    datasets = [found for entry in config.datasets if (found := _at_hand(pack, entry, beside, findings))]
    algorithms = _loadable(config.algorithms, lambda entry: variants_of(entry, file, ()), pack, findings)
    objectives = _loadable(
        config.objective, lambda entry: tasks.objective_of(entry, file, ()), pack, findings
    )
    functions = _loadable(
        config.functions, lambda entry: tasks.function_tasks(entry, file, ()), pack, findings
    )
    if not objectives:
        datasets = []
    if not datasets and not functions:
        return None
    has_auto_k = "auto" in [config.k, *(entry.k for entry in datasets)]
    changes: dict[str, Any] = {
        "algorithms": algorithms or [_STAND_IN],
        "objective": objectives or config.objective,
        "datasets": datasets,
        "functions": functions,
        "control": None,
        "k_max": config.k_max if has_auto_k else None,
        "start": config.start if datasets else "uniform",
    }
    try:
        plan = make_plan(config.model_copy(update=changes), file)
    except InputError as error:
        findings.not_checked("the runs", f"The config cannot be run here: {str(error).splitlines()[-1]}")
        return None
    for name, reason in plan.unavailable.items():
        findings.not_checked(f"the runs on {name}", reason)
    plan.cells = [cell for cell in plan.cells if cell.algorithm != _STAND_IN.label]
    return plan


def _planned_cells(pack: OpenedPack, config: Config, plan: Plan | None) -> set[CellName]:
    objectives = [entry.label or str(entry.name).rpartition(":")[2] for entry in config.objective]
    problems = list(product(objectives, (entry.title for entry in config.datasets)))
    if plan and len(plan.config.functions) == len(config.functions):
        problems += [("function", name) for name, target in plan.targets.items() if target.function]
    elif config.functions:  # only code that loads can tell their names
        problems += [("function", about["name"]) for about in pack.manifest["functions"]]
    return {(*problem, str(entry.label)) for problem in problems for entry in config.algorithms}


def _declared_missing(pack: OpenedPack, cell: CellName) -> int:
    """Return how many of a cell's runs the pack itself reports as missing."""
    objective, dataset, algorithm = cell
    for entry in pack.manifest.get("missing") or []:
        if (entry["dataset"], entry["algorithm"]) == (dataset, None):
            return int(pack.manifest["config"]["runs"])
        if (entry["objective"], entry["dataset"], entry["algorithm"]) == (objective, dataset, algorithm):
            return int(entry["runs"])
    return 0


def _check_rows(pack: OpenedPack, config: Config, findings: Findings) -> None:
    """Each run must carry its own names and seed, and the store must hold no other file."""
    for cell, runs in pack.claimed.items():
        for number, run in runs.items():
            names = tuple(run.row[name] for name in ("objective", "dataset", "algorithm"))
            if names != cell or run.row["seed"] != seed_of(config.seed, *cell[1:], number):
                findings.fault(f"Run {number} of {describe(cell)} has the name or the seed of another run.")
                return
    stored = sum(map(len, store.contents(pack.results_folder).values()))
    if pack.has_store and stored != sum(map(len, pack.claimed.values())):
        findings.fault("The pack's store holds runs that are damaged, or that its tables leave out.")


def check_runs_are_planned(pack: OpenedPack, config: Config, plan: Plan | None, findings: Findings) -> None:
    """Compare the pack's runs with those that its config plans."""
    planned, numbers = _planned_cells(pack, config, plan), set(range(1, config.runs + 1))
    lacking, surplus = [], []
    for cell in sorted(planned | pack.claimed.keys()):
        held = set(pack.claimed.get(cell, {}))
        if cell not in planned or held - numbers:
            surplus.append(describe(cell))
        elif len(numbers - held) != _declared_missing(pack, cell):
            lacking.append(f"{len(numbers - held)} of {describe(cell)}")
        elif held != numbers:
            findings.not_checked(f"the missing runs of {describe(cell)}", "The pack says that they failed.")
    if surplus:
        findings.fault(f"The pack holds runs that its config does not plan: {listing(surplus, 4)}.")
    if lacking:
        findings.fault(f"The pack lacks runs that its config plans: {listing(lacking, 4)}.")
    if not surplus and not lacking:
        _check_rows(pack, config, findings)
    if not findings.faults:
        findings.say(
            f"The pack's {sum(map(len, pack.claimed.values())):,} runs are those that its config plans."
        )


def _altered_code(pack: OpenedPack, plan: Plan) -> list[str]:
    """List the user's algorithms, objectives and functions whose code is not what the results recorded."""
    codes = {("algorithms", label): variant.code for label, variant in plan.variants.items()}
    codes |= {("objectives", objective.name): code for objective, code in plan.objectives if code}
    codes |= {("functions", name): target.code for name, target in plan.targets.items() if target.code}
    # The digest of MATLAB code covers its data files, which may be withheld, and once covered unused ones.
    skip_matlab = bool(pack.manifest.get("left_out")) or not pack.has_store
    altered = []
    for section, key in (("algorithms", "label"), ("objectives", "name"), ("functions", "name")):
        for about in pack.manifest[section]:
            code = codes.get((section, about[key]))
            if (
                code
                and about.get("code", code.digest) != code.digest
                and not (code.source == "matlab" and skip_matlab)
            ):
                altered.append(about[key])
    return altered


def _misdescribed(pack: OpenedPack, plan: Plan) -> list[str]:
    """List the problems and algorithms whose data, marks or parameters are not what the results say."""
    facts = {(task["objective"], task["dataset"]): task for task in pack.manifest["tasks"]}
    checksums = {about["name"]: about["checksum"] for about in pack.manifest["datasets"]}
    keys = ["group", "uses_labels", "stand_in"] + ([] if pack.differences else ["best_known", "lower_bound"])
    found = []
    for task in plan.tasks:
        ours = task.facts._asdict()
        theirs = facts.get((task.facts.objective, task.facts.dataset), ours)
        other_points = (
            isinstance(task, ClusteringTask)
            and checksums.get(task.dataset.name, task.dataset.checksum) != task.dataset.checksum
        )
        if other_points or any(ours[key] != theirs[key] for key in keys):
            found.append(task.facts.dataset)
    for about in pack.manifest["algorithms"]:
        params = plan.variants[about["label"]].params if about["label"] in plan.variants else {}
        if any(
            about["params"].get(name) != value
            for name, value in params.items()
            if isinstance(value, int | float)
        ):
            found.append(about["label"])
    return found


def check_code_and_data(pack: OpenedPack, plan: Plan, findings: Findings) -> None:
    """Compare the pack's code, data and settings with what its results recorded of them."""
    if altered := [*_altered_code(pack, plan), *_misdescribed(pack, plan)]:
        findings.fault(f"The code, data or settings were altered since the runs of {altered[0]}.")
