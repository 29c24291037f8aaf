"""A user's code in a pack. Files keep their places around the config, so that relative paths still hold."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from metabench.core.errors import InputError
from metabench.experiment import originals
from metabench.experiment.sources import SOURCES
from metabench.experiment.sources.code import Code

_TAKEN = {"results", "config.yaml", "requirements.txt", "readme.md", "pack.json"}
_MOST_LEVELS = 2  # above the config's folder; the names of higher ones would tell about the user's disk


def _code_entries(
    manifest: dict[str, Any], config: dict[str, Any]
) -> list[tuple[dict[str, Any], list[dict[str, Any]]]]:
    """Each entry of the config that names a user's code, with what the manifest says of all such code."""
    algorithms = {about["label"]: about for about in manifest["algorithms"]}
    pairs = [(entry, [algorithms[entry["label"]]]) for entry in config["algorithms"]]
    pairs = [(entry, about) for entry, about in pairs if about[0]["origin"] == "plug-in"]
    for key, listed in (("objective", "objectives"), ("functions", "functions")):
        own = [about for about in manifest[listed] if "code" in about]
        pairs += [
            (entry, own) for entry in config.get(key, []) if isinstance(entry, dict) and "name" in entry
        ]
    return pairs


def _find(folder: Path, written: str, candidates: list[dict[str, Any]], base: Path) -> Code:
    file, _ = originals.split_name(written)
    if not Path(file).suffix:
        raise InputError(
            f"{written} was a function in Python. Put it in a file, and run it as FILE.py:FUNCTION."
        )
    for digest in dict.fromkeys(about["code"] for about in candidates if "code" in about):
        if code := originals.find_code(folder, written, digest, base):
            return code
    raise InputError(
        f"Cannot find {file} as it was when the runs were made. "
        "Run the config again, which keeps the runs that still hold, and then pack."
    )


def _root(base: Path, paths: Sequence[Path]) -> Path:
    """The folder that the pack mirrors: the config's own, or one a little higher if files lie there."""
    folders = [base, *(parent for parent in base.parents[:_MOST_LEVELS] if parent.name)]
    return max(folders, key=lambda top: sum(path.is_relative_to(top) for path in paths))


def _place(path: Path, homes: dict[Path, str]) -> str | None:
    for folder, home in homes.items():
        if path.is_relative_to(folder):
            place = Path(home, path.relative_to(folder))
            if not place.parts or place.parts[0].lower() not in _TAKEN:
                return place.as_posix()
    return None


def code_files(
    folder: Path, manifest: dict[str, Any], config: dict[str, Any], with_data: bool
) -> tuple[dict[str, bytes], list[str]]:
    """The files, at which the config is pointed, and the names of those that are read but left out."""
    base = originals.find_base(folder, manifest)
    found = [
        (entry, _find(folder, entry["name"], known, base)) for entry, known in _code_entries(manifest, config)
    ]
    read = [
        (name, originals.find_file(folder, name, digest)) for digest, name in manifest.get("read", {}).items()
    ]
    own = {Path(file).resolve(): content for _, code in found for file, content in code.files.values()}
    homes = {_root(base, [*own, *(path for _, path in read if path)]): ""}
    files: dict[str, bytes] = {}
    left_out = []
    for entry, code in found:
        layout = SOURCES[code.source].layout(code)
        main = next(name for name in layout if Path(name).name == Path(str(code.path)).name)
        top = Path(str(code.path)).resolve().parents[main.count("/")]
        if _place(top / main, homes) is None:
            homes[top] = f"code/{len(homes)}"
        files |= {str(_place(top / name, homes)): content for name, content in layout.items()}
        entry["name"] = f"{_place(top / main, homes)}{originals.split_name(entry['name'])[1]}"
    files |= {
        place: content for path, content in own.items() if path.is_file() and (place := _place(path, homes))
    }
    for name, path in read:
        place = _place(path, homes) if path else None
        if path and place and (with_data or path.suffix == ".py"):
            files.setdefault(place, path.read_bytes())
        elif path not in own:
            left_out.append(name)
    return files, left_out
