"""Download the built-in datasets that are not bundled, and check their SHA-256 at every use."""

import hashlib
import os
import time
from pathlib import Path

from platformdirs import user_cache_path

from metabench.core.errors import Unavailable
from metabench.core.files import write_atomic
from metabench.data.catalogue import Listing

TIMEOUT = 5.0
"""The number of seconds without a response after which a server counts as unreachable."""
PAUSES = (0.3, 1.0)
"""The number of seconds to wait before the second attempt and before the third."""


def cache_folder() -> Path:
    """Return the folder that holds downloaded datasets: METABENCH_DATA if it is set, or the user's cache."""
    return Path(os.environ.get("METABENCH_DATA") or user_cache_path("metabench") / "data").expanduser()


def _read_if_valid(path: Path, sha256: str) -> bytes | None:
    """Return the contents of a file, or None if it cannot be read or has the wrong checksum."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    return content if hashlib.sha256(content).hexdigest() == sha256 else None


def fetch(entry: Listing) -> list[bytes]:
    """Return the contents of a dataset's files, downloading any that is absent from the cache or damaged.

    The cache is not written to otherwise. Raises Unavailable if a download fails.
    """
    folder = cache_folder()
    mirror = os.environ.get("METABENCH_MIRROR")  # never printed: it may hold a password
    base = (mirror or entry.copy).rstrip("/")
    found = {name: _read_if_valid(folder / name, sha256) for name, sha256 in entry.files.items()}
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
    """Download one file in up to three attempts. Return the reason for a failure, or None on success."""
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
        reason = (
            "the downloaded file has the wrong checksum" if response.ok else f"the server answered {status}"
        )
        if status in range(400, 500) and status not in (408, 429):  # asking again would change nothing
            break
    return reason
