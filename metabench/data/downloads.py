"""The files of built-in sets that are not bundled: fetched once, and checked by SHA-256 at every use."""

import hashlib
import os
import time
from pathlib import Path

from platformdirs import user_cache_path

from metabench.core.errors import Unavailable
from metabench.core.files import write_atomic
from metabench.data.catalogue import Listing

TIMEOUT = 5.0
"""Seconds of silence after which a server counts as unreachable."""
PAUSES = (0.3, 1.0)
"""Seconds before the second try and the third."""


def cache_folder() -> Path:
    return Path(os.environ.get("METABENCH_DATA") or user_cache_path("metabench") / "data").expanduser()


def _sound(path: Path, sha256: str) -> bytes | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    return content if hashlib.sha256(content).hexdigest() == sha256 else None


def fetch(entry: Listing) -> list[bytes]:
    """The contents of an entry's files. The cache is written to only if one is absent or damaged."""
    folder = cache_folder()
    mirror = os.environ.get("METABENCH_MIRROR")  # never printed: it may hold a password
    base = (mirror or entry.copy).rstrip("/")
    found = {name: _sound(folder / name, sha256) for name, sha256 in entry.files.items()}
    for name in [name for name, content in found.items() if content is None]:
        if reason := _download(f"{base}/{name}", entry.files[name], folder / name):
            wanted = [name for name, content in found.items() if content is None]
            damaged = "".join(f" The {name} there is damaged." for name in wanted if (folder / name).exists())
            origin = " from METABENCH_MIRROR" if mirror else ""
            raise Unavailable(
                f"Dataset {entry.name} could not be downloaded{origin}: {reason}. "
                f"Put {' and '.join(entry.copy + name for name in wanted)} into {folder}, "
                f"or set METABENCH_DATA to a folder that holds the dataset's files.{damaged}"
            )
        found[name] = (folder / name).read_bytes()
    return [content or b"" for content in found.values()]


def _download(url: str, sha256: str, path: Path) -> str | None:
    """Download one file, in up to three tries. Returns why that failed, or None."""
    import requests

    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            response = requests.get(url, timeout=TIMEOUT)
            if response.ok and hashlib.sha256(response.content).hexdigest() == sha256:
                part = path.with_name(f".{path.name}.{os.getpid()}")  # other commands may fetch it too
                write_atomic(part, response.content)
                part.replace(path)
                return None
        except requests.RequestException:
            reason = "the server could not be reached, or the transfer broke off"
            continue
        except OSError as error:
            return f"the cache folder cannot be written ({error.strerror or 'no permission'})"
        status = response.status_code
        reason = "what arrived has the wrong checksum" if response.ok else f"the server answered {status}"
        if 400 <= status < 500 and status not in (408, 429):  # asking again would change nothing
            break
    return reason
