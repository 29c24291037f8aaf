"""`metabench verify`: establish that a pack's runs are real, and that its tables follow from them."""

import tempfile
from contextlib import chdir
from pathlib import Path

from metabench.analysis import results
from metabench.api.pack_results import RESULTS
from metabench.api.run import messages
from metabench.api.verification import planned
from metabench.api.verification.opened import Findings, OpenedPack
from metabench.api.verification.repeats import Answers, check_sample_repeats
from metabench.api.verification.solutions import check_solutions
from metabench.api.verification.tables import check_tables
from metabench.core.errors import InputError
from metabench.core.phrases import one_line
from metabench.experiment import archive
from metabench.experiment.dispatch import Todo, count_workers, workers
from metabench.experiment.plan import Plan
from metabench.experiment.runner import made


def _working_folder(pack: OpenedPack) -> Path:
    """Return the folder from which the pack's code opens relative paths."""
    folder = (pack.folder / pack.manifest.get("working_folder", ".")).resolve()
    if not folder.is_relative_to(pack.folder):
        raise InputError("Its working folder leaves the archive's folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _check(pack: OpenedPack, runs: int, jobs: int | None, findings: Findings) -> None:
    """Make the four checks. They stop at the first that finds a fault."""
    beside = Path.cwd()
    paths = [path for part in (RESULTS, "data") for path in (pack.folder / part).rglob("*") if path.is_file()]
    held = {path.relative_to(pack.folder).as_posix(): path.read_bytes() for path in paths}
    config, file = planned.read_pack_config(pack, findings)
    if findings.faults:
        return
    with chdir(_working_folder(pack)):
        plan = planned.plan_here(pack, config, file, beside, findings)
        planned.check_runs_are_planned(pack, config, plan, findings)
        if plan:
            planned.check_code_and_data(pack, plan, findings)
        if not findings.faults:
            check_solutions(pack, plan, findings)
        if not findings.faults:
            check_tables(pack, held, findings)
        if findings.faults or not plan:
            return
        with workers(count_workers(plan, jobs), None, messages().print) as dispatch:

            def make_runs(plan: Plan, todo: Todo) -> Answers:
                return {(cell.key, n): answer for cell, n, answer in made(plan, todo, dispatch, messages())}

            check_sample_repeats(pack, plan, runs, make_runs, findings)


def _verdict(findings: Findings) -> str:
    if findings.faults:
        return f"NOT VERIFIED. {findings.faults[0]}"
    if unchecked := findings.unchecked:
        shown = (
            unchecked if len(unchecked) <= 8 else [*unchecked[:7], f"{len(unchecked) - 7} more, listed above"]
        )
        return f"Partly verified. Nothing is wrong in what was checked. Not checked: {'; '.join(shown)}."
    return "Verified."


def verify(path: str | Path, *, runs: int = 5, jobs: int | None = None) -> bool:
    """Check a pack and print what is found. Returns False only if something in it is not as it claims.

    `runs` runs of each algorithm are made again, on `jobs` workers.
    """
    findings = Findings(lambda line: print(one_line(line), flush=True))
    findings.say("This runs the code in the pack, with your rights. Verify only a pack that you trust.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        if altered := archive.unpack(Path(path), folder):
            findings.fault(f"Altered since it was packed: {', '.join(map(repr, altered[:10]))}.")
        else:
            manifest = results.read_manifest(folder / RESULTS / results.MANIFEST)
            if not manifest.get("cells"):
                raise InputError(f"{path} is not a pack: it holds no results.")
            try:
                _check(OpenedPack(folder, manifest), runs, jobs, findings)
            except (InputError, LookupError) as error:
                reason = str(error) if isinstance(error, InputError) else f"its records lack {error}."
                findings.fault(
                    f"The pack is not as `metabench pack` writes one: {reason.replace(f'{folder}/', '')}"
                )
    findings.say(_verdict(findings))
    return not findings.faults
