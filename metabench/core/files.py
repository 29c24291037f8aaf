"""Writing into an output folder: atomically, one command at a time, and never over a user's own file."""

from __future__ import annotations

import hashlib
import json
import os
import re
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from metabench.core.errors import Advice, InputError
from metabench.core.events import say

if TYPE_CHECKING:
    import pandas as pd

LEDGER = "written.json"
"""The digest of each file that metabench wrote in a folder, by section. No other is replaced or removed."""

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_FOLDERS = re.compile(
    r"""(?<=['"])(?:[A-Za-z]:|~)?[/\\][^'"\n]*[/\\]|(?<![^\s(=])(?:[A-Za-z]:|~)?[/\\]\S*[/\\]"""
)
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def without_paths(text: str) -> str:
    """Shorten each absolute path in a text to its last name, so that it tells nothing of the user's disk."""
    if PureWindowsPath(text).is_absolute() or text.startswith(("/", "~/")):
        return PureWindowsPath(text).name
    return _FOLDERS.sub("", text)


def safe_name(text: str) -> str:
    """Return a file name for any text. Plain names stay as they are, and others get a hash."""
    text = unicodedata.normalize("NFC", text)
    if re.fullmatch(r"\w[\w.+-]{0,59}", text) and not text.endswith(".") and not _RESERVED.fullmatch(text):
        return text
    stem = re.sub(r"[^\w-]+", "_", text).strip("_-")[:40] or "name"
    return f"{stem}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def from_text(cell: str) -> str:
    """Remove the apostrophe that `as_text` put before a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """Return a data frame as UTF-8 CSV at full precision, in which users' text stays text."""
    safe = frame.set_axis([as_text(name) for name in frame.columns], axis="columns")
    for place, dtype in enumerate(safe.dtypes):
        if dtype.kind == "O":
            safe.isetitem(place, safe.iloc[:, place].map(as_text))
    return safe.to_csv(index=False, lineterminator="\n").encode()


def _stage(path: Path, content: bytes) -> Path:
    """Write the content to a hidden file beside `path`, flushed to disk, and return that file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{path.name}.part")
    try:
        with part.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        part.unlink(missing_ok=True)
        raise
    return part


def write_atomic(path: Path, content: bytes) -> None:
    """Write a file so that it appears whole or not at all."""
    _stage(path, content).replace(path)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other commands out of a folder. Re-entrant; the system frees the lock if we are killed."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.resolve() / ".lock", timeout=0, is_singleton=True)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another metabench command is writing to {folder}. Wait for it, or choose another --out."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another --out.") from None
    try:
        yield
    finally:
        lock.release()


def _ledger(folder: Path) -> dict[str, dict[str, str]]:
    """Read the digests of the files that metabench wrote in a folder, by section and name."""
    path = folder / LEDGER
    if not path.exists():
        return {}
    try:
        return {
            section: {
                name: digest
                for name, digest in held.items()
                if not Path(name).is_absolute() and ".." not in Path(name).parts
            }
            for section, held in json.loads(path.read_bytes())["metabench"].items()
        }
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            f"{path} should list the files that metabench wrote here, but it cannot be read as that "
            "list. Choose another --out."
        ) from None


def written(folder: Path, section: str) -> list[str]:
    """List the files of one section that metabench wrote in a folder."""
    return list(_ledger(folder).get(section, {}))


def content_digest(content: bytes) -> str:
    """Return a short digest of a file's content that does not depend on its line ends."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:12]  # git may change line ends


def holds(folder: Path, files: Mapping[str, bytes]) -> bool:
    """Return whether the folder already has all these files, with exactly this content."""
    return all(
        (folder / name).is_file() and (folder / name).read_bytes() == content
        for name, content in files.items()
    )


def _keep_if_edited(path: Path, digest: str) -> None:
    if digest and path.is_file() and (found := content_digest(path.read_bytes())) != digest:
        kept = path.replace(path.with_name(f"{path.stem}.edited-{found}{path.suffix}"))
        say(f"{path} had been edited, so it is kept as {kept.name}.")


def check_writable(path: Path) -> None:
    """Refuse a path that cannot be written to, before any work is done."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    try:
        tempfile.TemporaryFile(dir=folder).close()
        if path.exists():
            path.open("r+b").close()  # fails for a folder, and on Windows for a file open in Excel
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror}. Choose another --out.") from None


def guard_overwrite(path: Path, objection: Callable[[Path], str | None], *advice: Advice) -> None:
    """Refuse to replace a file unless it is known to be an earlier output. Every command asks this.

    `objection` looks at the existing file, and says why it must stay, such as "is not a pack", or gives None.
    """
    if os.path.lexists(path) and (reason := objection(path)):
        raise InputError(f"{path} exists, and {reason}. Move it, or choose another --out.", *advice)


def refuse_foreign(folder: Path, names: Iterable[str]) -> None:
    """Stop if writing these files into an output folder would replace one that metabench did not write."""
    ours = {name for section in _ledger(folder).values() for name in section}
    for name in names:
        if name not in ours:
            guard_overwrite(folder / name, lambda path: "was not written by metabench")


def publish(folder: Path, section: str, files: Mapping[str, bytes], *, outdates_rest: bool = False) -> None:
    """Replace one section of a folder's output, such as the statistics, with `files` (relative POSIX paths).

    Files that the section held before and holds no longer are removed; with `outdates_rest`, so are those
    of all other sections. Every new file is on disk before any old one goes, so a full disk changes
    nothing, and old files go before new ones arrive, so a kill never leaves a mixture of the two.
    A file that someone edited since we wrote it is set aside.
    """

    def note(sections: dict[str, dict[str, str]]) -> None:
        write_atomic(folder / LEDGER, json.dumps({"metabench": sections}, indent=1, sort_keys=True).encode())

    with locked(folder):
        refuse_foreign(folder, files)
        before = _ledger(folder)
        kept = {} if outdates_rest else {name: held for name, held in before.items() if name != section}
        old = {
            name: digest for part, held in before.items() if part not in kept for name, digest in held.items()
        }
        staged: dict[str, Path] = {}
        try:
            for name, content in files.items():
                staged[name] = _stage(folder / name, content)
            for name, digest in old.items():
                _keep_if_edited(folder / name, digest)
            note(
                {**kept, section: dict.fromkeys([*old, *files], "")}
            )  # ours, whichever version a kill leaves
            for name in old:
                (folder / name).unlink(missing_ok=True)
            for name, part in staged.items():
                part.replace(folder / name)
        finally:
            for part in staged.values():
                part.unlink(missing_ok=True)
        note({**kept, section: {name: content_digest(content) for name, content in files.items()}})
        for emptied in sorted({parent for name in old for parent in Path(name).parents[:-1]}, reverse=True):
            with suppress(OSError):
                (folder / emptied).rmdir()
