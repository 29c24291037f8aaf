"""A pack as a file: a zip archive that lists the SHA-256 of each of its members."""

import hashlib
import io
import json
import stat
import zipfile
import zlib
from collections.abc import Collection, Mapping
from pathlib import Path, PureWindowsPath

from metabench.core.errors import InputError
from metabench.core.files import check_writable, guard_overwrite, write_atomic

CONTENTS = "pack.json"
FORMAT = 2
"""A pack of format 1 has no store, so its runs are known only from runs.csv."""
MOST_BYTES, MOST_FILES = 2**31, 100_000
"""Unpacked."""
_MOST_LISTED_BYTES = 2**25


def _check_size(name: Path, size: int, files: int) -> None:
    """Refuse a pack that has too many bytes or files."""
    if size > MOST_BYTES or files > MOST_FILES:
        raise InputError(
            f"{name} unpacks to {size:,} bytes in {files:,} files. "
            f"The limit for a pack is {MOST_BYTES:,} bytes in {MOST_FILES:,} files."
        )


def _not_a_pack(path: Path) -> str | None:
    is_pack = path.is_file() and zipfile.is_zipfile(path) and zipfile.Path(path, CONTENTS).exists()
    return None if is_pack else "is not a pack"


def claim(path: Path) -> None:
    """Refuse a path at which a pack cannot be written, or would replace anything but an earlier pack."""
    guard_overwrite(path, _not_a_pack)
    check_writable(path)


def write(path: Path, files: Mapping[str, bytes], executables: Collection[str] = ()) -> None:
    """Write an archive of these files with their checksums. The same files give the same bytes."""
    _check_size(path, sum(map(len, files.values())), len(files) + 1)
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in sorted(files.items())}
    listed = json.dumps({"format": FORMAT, "sha256": digests}, indent=1).encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in {CONTENTS: listed, **dict(sorted(files.items()))}.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFREG | (0o755 if name in executables else 0o644)) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    write_atomic(path, packed.getvalue())


def _members(path: Path, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """List the files to unpack. Refuses an archive that is too large or has an unsafe path."""
    members = archive.infolist()
    _check_size(path, sum(member.file_size for member in members), len(members))
    for member in members:
        place = PureWindowsPath(member.filename)  # it knows both kinds of slash
        if place.anchor or ".." in place.parts or stat.S_ISLNK(member.external_attr >> 16):
            raise InputError(
                f"{path} is unsafe to unpack: {member.filename!r} would be written outside its folder. "
                "Ask its author for a new pack."
            )
    if CONTENTS not in archive.namelist() or archive.getinfo(CONTENTS).file_size > _MOST_LISTED_BYTES:
        raise InputError(f"{path} is not a pack: it has no list of its files, {CONTENTS}.")
    return [member for member in members if not member.is_dir() and member.filename != CONTENTS]


def _extract(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], folder: Path) -> None:
    """Extract members of a zip file into a folder, keeping executable files executable."""
    for member in members:
        path = Path(archive.extract(member, folder))
        if member.external_attr >> 16 & stat.S_IXUSR:
            path.chmod(0o755)


def unpack(path: Path, folder: Path) -> list[str]:
    """Unpack an archive, unless files were altered, added or removed since packing. Returns those files."""
    try:
        with zipfile.ZipFile(path) as archive:
            members, contents = _members(path, archive), json.loads(archive.read(CONTENTS))
            if contents["format"] > FORMAT:
                raise InputError(f"{path} is from a later metabench. Upgrade to verify it.")
            altered = contents["sha256"].keys() - {member.filename for member in members}
            for member in members:
                with archive.open(member) as file:
                    digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
                if digest != contents["sha256"].get(member.filename):
                    altered.add(member.filename)
            if not altered:
                _extract(archive, members, folder)
            return sorted(altered)
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
    ):
        raise InputError(
            f"{path} is damaged, or was not written by `metabench pack`. Get a new copy of it."
        ) from None
