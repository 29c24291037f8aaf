"""Reading packs, and forging them as an author with a text editor could."""

import io
import json
import zipfile

import pandas as pd

import metabench
from metabench.api.pack_results import derived_files, is_source
from metabench.experiment import archive, store

MANIFEST = "results/manifest.json"


def members(path):
    with zipfile.ZipFile(path) as packed:
        return {name: packed.read(name) for name in packed.namelist() if name != archive.CONTENTS}


def verdict(files, path, capsys, **options):
    """Write an archive with fresh checksums, verify it, and return the last line."""
    archive.write(path, files)
    holds = metabench.verify(path, jobs=1, **options)
    last = capsys.readouterr().out.splitlines()[-1]
    assert last.startswith(("Verified", "Partly verified", "NOT VERIFIED"))
    assert holds != last.startswith("NOT VERIFIED")
    return last


def with_table(files, name, edit):
    """`edit` changes a table of text in place, or returns another."""
    table = pd.read_csv(io.BytesIO(files[name]), dtype=str, keep_default_na=False)
    edited = edit(table)
    return files | {name: (table if edited is None else edited).to_csv(index=False).encode()}


def with_manifest(files, edit):
    manifest = json.loads(files[MANIFEST])
    edit(manifest)
    return files | {MANIFEST: json.dumps(manifest).encode()}


def on_another_cpu(files):
    return with_manifest(files, lambda manifest: manifest["machine"].update(cpu="other"))


def stored_runs(files, scratch):
    """The pack's runs, by key and number."""
    for name, content in files.items():
        if name.startswith("results/store/"):
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(content)
    contents = store.contents(scratch / "results")
    return {(key, n): store.read(scratch / "results", key, n) for key in contents for n in contents[key]}


def with_runs(files, runs):
    """The pack with these runs in its store."""
    others = {name: content for name, content in files.items() if not name.startswith("results/store/")}
    return others | {
        f"results/{store.file_name(key, number)}": store.encode(key, run)
        for (key, number), run in runs.items()
    }


def with_tables_remade(files):
    """As a thorough forger would, so that every table agrees with the store."""
    kept = {
        name: content for name, content in files.items() if is_source(name) or not name.startswith("results/")
    }
    return kept | derived_files({name: content for name, content in kept.items() if is_source(name)})
