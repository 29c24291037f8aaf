"""`metabench pack`: an experiment as one archive, from which a reviewer can make its runs again."""

import json
import tempfile
from copy import deepcopy
from pathlib import Path
from typing import Any

from metabench.analysis import results
from metabench.analysis.from_store import restore
from metabench.api.pack_code import code_files
from metabench.api.report import report
from metabench.api.run import messages
from metabench.api.stats import stats
from metabench.audit.tidy import PRINTED
from metabench.core.errors import InputError
from metabench.core.files import safe_name, without_paths, written
from metabench.experiment import archive, originals
from metabench.experiment.entries import DatasetEntry
from metabench.experiment.yamlfile import to_yaml

CONFIG, RESULTS = "config.yaml", "results"

_README = """\
# {name}

An experiment of metabench {version}. Open results/report.html for its findings. With metabench installed:

    pip install -r requirements.txt    # the versions that made the runs
    metabench verify THIS.zip          # makes a sample of the runs again
    metabench run config.yaml          # makes them all, in the unpacked folder

The last two run the code that the config names.
"""

Files = dict[str, bytes]


def _add_data(folder: Path, manifest: dict[str, Any], config: dict[str, Any], with_data: bool) -> Files:
    """Without `with_data`, the config names the places where the files would go."""
    files, described = {}, {about["name"]: about for about in manifest["datasets"]}
    for number, entry in enumerate(config.get("datasets", []), 1):
        if "path" not in entry:
            continue
        title = entry["label"] = DatasetEntry.model_validate(entry).title
        name = without_paths(entry["path"]).replace("\\", "/").rpartition("/")[2]
        entry["path"] = f"data/{number}/{name}"
        if not with_data:
            described[title]["withheld"] = True
        elif (found := originals.find_dataset(folder, manifest, title)) and found[1]:
            files[entry["path"]] = found[1].read_bytes()
        else:
            raise InputError(f"Cannot find {name} as it was when the runs were made. Run the config again.")
    return files


def _results(folder: Path, manifest: dict[str, Any]) -> Files:
    """The report is drawn anew, so that it shows no point of a dataset that is withheld."""
    withheld = {f"{safe_name(about['name'])}.csv" for about in manifest["datasets"] if about.get("withheld")}
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, RESULTS)
        for name in {results.RUNS, *written(folder, "runs"), *written(folder, "audit")}:
            private = name.startswith(("centres/", "labels/")) and Path(name).name in withheld
            if not private and (folder / name).is_file():
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                (copy / name).write_bytes((folder / name).read_bytes())
        (copy / results.MANIFEST).write_text(json.dumps(manifest, indent=1, ensure_ascii=False), "utf-8")
        stats(copy, show=False)
        report(copy, show=False)
        paths = [path for path in copy.rglob("[!.]*") if path.is_file()]
        return {path.relative_to(scratch).as_posix(): path.read_bytes() for path in paths}


def pack(folder: str | Path, *, out: str | Path | None = None, with_data: bool = False) -> Path:
    """Write the archive, and return its path. Users' data goes in only `with_data`."""
    folder = Path(folder)
    restore(folder)
    manifest = results.read_manifest(folder / results.MANIFEST) if folder.is_dir() else {}
    if not manifest.get("cells") or not (folder / results.RUNS).is_file():
        raise InputError(f"{folder} is not the folder of one experiment, as `metabench run` writes it.")
    path = Path(out or f"{safe_name(manifest['name'])}.zip")
    archive.claim(path)
    config = deepcopy(manifest["config"])
    files, manifest["left_out"] = code_files(folder, manifest, config, with_data)
    files |= _add_data(folder, manifest, config, with_data)
    if PRINTED in written(folder, "audit"):  # the paper was a file, of which the results hold the figures
        config["paper"] = f"{RESULTS}/{PRINTED}"
    pins = {
        name: version for name, version in manifest["versions"].items() if name not in ("python", "metabench")
    }
    head = (
        f"# With Python {manifest['versions']['python']} and metabench {manifest['versions']['metabench']}\n"
    )
    texts = {
        CONFIG: to_yaml(config),
        "requirements.txt": head + "".join(f"{name}=={version}\n" for name, version in pins.items()),
        "README.md": _README.format(name=manifest["name"], version=manifest["versions"]["metabench"]),
    }
    if withheld := [about["name"] for about in manifest["datasets"] if about.get("withheld")]:
        texts["README.md"] += (
            f"\nThe data of {', '.join(withheld)} is not included. {CONFIG} says where it goes.\n"
        )
        messages().print(f"Leaving out the data of {', '.join(withheld)}; --with-data puts it in.")
    if manifest["left_out"]:
        lacking = f"The code reads {', '.join(manifest['left_out'])}, which the pack does not hold."
        texts["README.md"] += f"\n{lacking}\n"
        messages().print(f"{lacking} --with-data puts in such files if they lie near the config.")
    shown = manifest | {"config": config}
    files |= _results(folder, shown) | {name: text.encode() for name, text in texts.items()}
    archive.write(path, files)
    return path
