"""`metabench pack`: an experiment as one archive, from which a reviewer can make its runs again."""

import itertools
import json
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from metabench.analysis import results
from metabench.analysis.from_store import stored_runs
from metabench.api.pack_code import PackedCode, pack_code
from metabench.api.pack_results import CONFIG, RESULTS, Files, derived_files, packing_versions
from metabench.api.run import messages
from metabench.audit.tidy import PRINTED
from metabench.core.errors import InputError
from metabench.core.files import safe_name, without_paths, written
from metabench.experiment import archive, originals, store
from metabench.experiment.cells import Provenance, Run
from metabench.experiment.entries import DatasetEntry
from metabench.experiment.tuning import TRIALS
from metabench.report.tuning import tuning_sentences
from metabench.tables.yamlfile import to_yaml

_README = """\
# {name}

An experiment of metabench {version}. Open results/report.html for its findings. With metabench installed:

    pip install -r requirements.txt    # the versions that made the runs
    metabench verify THIS.zip          # checks the runs and the tables
    metabench run config.yaml          # makes them all, in the unpacked folder

The last two run the code that the config names.
"""


def _add_data(folder: Path, manifest: dict[str, Any], config: dict[str, Any], with_data: bool) -> Files:
    """Without `with_data`, the config names the places where the files would go."""
    files, described = {}, {about["name"]: about for about in manifest["datasets"]}
    for number, entry in enumerate(config.get("datasets", []), 1):
        if "path" not in entry:
            continue
        title = entry["label"] = DatasetEntry.model_validate(entry).title
        name = without_paths(entry["path"]).replace("\\", "/").rpartition("/")[2]
        entry["path"] = f"data/{number}/{name}"
        if title not in described:  # it could not be read, so it has no runs
            continue
        if not with_data:
            described[title]["withheld"] = True
        elif (found := originals.find_dataset(folder, manifest, title)) and found[1]:
            files[entry["path"]] = found[1].read_bytes()
        else:
            raise InputError(f"Cannot find {name} as it was when the runs were made. Run the config again.")
    return files


def _stored_runs(folder: Path, manifest: dict[str, Any]) -> dict[str, list[Run]]:
    """Read each cell's runs from the store, which must hold all that did not fail."""
    runs = {cell["key"]: stored_runs(folder, manifest, cell) for cell in manifest["cells"]}
    failed = sum(entry["runs"] for entry in manifest.get("missing") or [] if entry.get("algorithm"))
    lacking = len(runs) * manifest["config"]["runs"] - failed - sum(map(len, runs.values()))
    if lacking > 0 or not any(runs.values()):
        raise InputError(
            f"A pack takes its runs from {folder / 'store'}, which does not hold them all. "
            "Run the config again, which makes only those that are missing, and then pack."
        )
    return runs


def _store_files(manifest: dict[str, Any], runs: dict[str, list[Run]]) -> Files:
    """Return the runs without the paths of the files that they read, or any solution on withheld data."""
    withheld = {about["name"] for about in manifest["datasets"] if about.get("withheld")}
    files = {}
    for key, of_cell in runs.items():
        for run in of_cell:
            run = run._replace(made_with=Provenance(run.made_with.versions if run.made_with else {}, {}))
            if run.row["dataset"] in withheld:
                run = run._replace(solution=np.empty((0, 0)), labels=np.empty(0, np.int64))
            files[f"{RESULTS}/{store.file_name(key, run.row['run'])}"] = store.encode(key, run)
    return files


def _requirements(versions: dict[str, str]) -> str:
    programs = {"python": "Python", "metabench": "metabench", "octave": "Octave"}
    used = [f"{title} {versions[name]}" for name, title in programs.items() if name in versions]
    pins = [f"{name}=={version}\n" for name, version in versions.items() if name not in programs]
    return f"# With {', '.join(used)}\n{''.join(pins)}"


def _omissions(manifest: dict[str, Any], code: PackedCode) -> list[str]:
    """Return a sentence on each thing that the pack does not hold."""
    lines = []
    if withheld := [about["name"] for about in manifest["datasets"] if about.get("withheld")]:
        lines.append(f"The data of {', '.join(withheld)} is not included. {CONFIG} says where it goes.")
    if code.left_out:
        lines.append(f"The code reads {', '.join(code.left_out)}, which the pack does not hold.")
    if missing := sum(entry["runs"] for entry in manifest.get("missing") or []):
        lines.append(f"{missing:,} runs failed and are missing. The report says which and why.")
    return lines


def _readme(manifest: dict[str, Any], code: PackedCode, has_trials: bool) -> str:
    paragraphs = tuning_sentences(manifest)
    if paragraphs:
        where = f"are in {RESULTS}/{TRIALS}" if has_trials else "could not be found, and are not included"
        paragraphs.append(f"The trials {where}.")
    if code.working_folder != ".":
        paragraphs.append(
            f"The code opens files from the folder {code.working_folder}, so run it from there."
        )
    head = _README.format(name=manifest["name"], version=manifest["versions"]["metabench"])
    return head + "".join(f"\n{text}\n" for text in (*paragraphs, *_omissions(manifest, code)))


def pack(folder: str | Path, *, out: str | Path | None = None, with_data: bool = False) -> Path:
    """Write the archive, and return its path. Users' data goes in only `with_data`."""
    folder = Path(folder)
    manifest = results.read_manifest(folder / results.MANIFEST) if folder.is_dir() else {}
    if not manifest.get("cells"):
        raise InputError(f"{folder} is not the folder of one experiment, as `metabench run` writes it.")
    path = Path(out or f"{safe_name(manifest['name'])}.zip")
    archive.claim(path)
    runs, config = _stored_runs(folder, manifest), deepcopy(manifest["config"])
    read = {}
    for run in itertools.chain(*runs.values()):
        read.update(run.made_with.files if run.made_with else {})
    code = pack_code(folder, manifest, config, read, with_data)
    sources = _add_data(folder, manifest, config, with_data) | _store_files(manifest, runs)
    for name in (PRINTED, TRIALS):
        if name in (*written(folder, "audit"), *written(folder, "about")) and (folder / name).is_file():
            sources[f"{RESULTS}/{name}"] = (folder / name).read_bytes()
    if f"{RESULTS}/{PRINTED}" in sources:  # the paper was a file, of which the results hold the values
        config["paper"] = f"{RESULTS}/{PRINTED}"
    manifest |= {"config": config, "read": {}, "left_out": code.left_out}
    manifest |= {"working_folder": code.working_folder, "packed_with": packing_versions()}
    sources[f"{RESULTS}/{results.MANIFEST}"] = json.dumps(manifest, indent=1, ensure_ascii=False).encode()
    texts = {
        CONFIG: to_yaml(config),
        "requirements.txt": _requirements(manifest["versions"]),
        "README.md": _readme(manifest, code, f"{RESULTS}/{TRIALS}" in sources),
    }
    files = (
        code.files | sources | derived_files(sources) | {name: text.encode() for name, text in texts.items()}
    )
    archive.write(path, files, code.executables)
    for line in _omissions(manifest, code):
        messages().print(line)
    if not with_data and (code.left_out or any(about.get("withheld") for about in manifest["datasets"])):
        messages().print(
            "--with-data puts in your datasets, and the files near the config that the code reads."
        )
    return path
