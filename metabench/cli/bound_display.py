"""`metabench bound` in the terminal: its progress, its result, and stopping it."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from metabench.api.bound import certificates, existing_certificate, is_weak, refuse_bad_request
from metabench.cli.terminal import print_line, print_message
from metabench.clustering.bounds.certificate import (
    Certificate,
    CertificateRefused,
    check_certificate,
    read_certificate,
)
from metabench.core.errors import Advice, InputError
from metabench.core.files import safe_name, write_atomic
from metabench.data.load import describe, load
from metabench.data.spec import DatasetSpec
from metabench.records.tolerances import SOLVED

_QUIET_SECONDS = 10


@contextmanager
def _stopper() -> Iterator[Callable[[], bool]]:
    """Provide a function that says whether Ctrl-C or SIGTERM has come, and now and then shows a sign of life.

    An exception could be lost inside compiled code, so the first signal only sets a flag. A second one acts.
    """
    asked, start, signs = False, time.monotonic(), 0

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def ask(*_: object) -> None:
        nonlocal asked
        asked = True
        restore()

    def stop() -> bool:
        """Return whether the user has pressed Ctrl-C, and print a sign of life now and then."""
        nonlocal signs
        if (passed := int(time.monotonic() - start)) // _QUIET_SECONDS > signs:
            signs = passed // _QUIET_SECONDS
            print_message(f"  still working after {passed} s; Ctrl-C stops")
        return asked

    before = {number: signal.signal(number, ask) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        restore()


def _percent(gap: float) -> str:
    return f"{100 * gap:.2g}%" if gap < 0.1 else f"{gap:.0%}"


def _print_result(certificate: Certificate, name: str) -> None:
    """Print the lower bound, the best value found and the gap between them."""
    print_line(f"{name}, {certificate.objective}, k = {certificate.k}")
    print_line(f"Lower bound  {certificate.lower_bound:.10g}")
    print_line(f"Best found   {certificate.best_found:.10g}")
    print_line(f"Gap          {_percent(certificate.gap)}")
    if certificate.gap <= SOLVED:
        print_line(f"Solved, since the gap is at most {SOLVED:.1%}. No algorithm can gain more than the gap.")


def _subject(certificate: Certificate) -> tuple[str, int, str]:
    return certificate.checksum, certificate.k, certificate.objective


def prove_bound(
    spec: DatasetSpec, k: int | None, objective: str, seconds: float | None, out: Path | None
) -> None:
    """Compute a lower bound, write each better certificate as it comes, and print the result."""
    data = load(spec)
    if k is None:
        raise InputError(
            "A lower bound needs k, the number of clusters.", Advice("Give it as {}.", "k", data.classes or 3)
        )
    refuse_bad_request(data, k, objective, seconds)
    parts = [safe_name(data.name), spec.scale, f"k{k}", objective, "bound.json"]
    path = out.expanduser() if out else Path("-".join(part for part in parts if part != "none"))
    earlier = existing_certificate(path)
    print_message(describe(data))
    shown, kept = 0.0, None
    with _stopper() as stop:
        for certificate in certificates(data, k, objective, seconds, stop):
            same = earlier and not out and _subject(earlier) == _subject(certificate)
            kept = earlier if earlier and same and earlier.lower_bound > certificate.lower_bound else None
            if not kept:
                write_atomic(path, certificate.to_bytes())
            if time.monotonic() > shown + 0.5:
                shown = time.monotonic()
                print_message(
                    f"  so far: lower bound {certificate.lower_bound:.10g}, gap {_percent(certificate.gap)}"
                )
        stopped = stop()
    _print_result(certificate, data.name)
    if stopped:
        print_line("Stopped early. The bound is valid, and a longer run may raise it.")
    elif is_weak(certificate, data):
        features = data.points.shape[1]
        print_line(
            f"The bound is valid but weak: {features:,} features are too many for a close one in this time."
        )
    if kept:
        print_message(f"Kept {path}, which claims a higher bound, {kept.lower_bound:.10g}.")
    else:
        print_message(f"Wrote {path}")


def certificate_holds(
    spec: DatasetSpec, path: Path, k: int | None, objective: str | None, seconds: float | None
) -> bool:
    """Check a certificate, and print the verdict. Where k or the objective is given, it must be for them."""
    if not path.expanduser().is_file():
        raise InputError(
            f"{path} is not a file. Give --check the certificate file that `metabench bound` wrote."
        )
    data = load(spec)
    try:
        certificate = read_certificate(path.expanduser(), len(data.points))
        if k not in (None, certificate.k) or objective not in (None, certificate.objective):
            raise CertificateRefused(f"It is for {certificate.objective} with k = {certificate.k}.")
        deadline = time.thread_time() + (float("inf") if seconds is None else seconds)
        with _stopper() as stop:
            check_certificate(certificate, data, lambda: stop() or time.thread_time() > deadline)
    except CertificateRefused as refusal:
        print_line(f"{path} is refused for {data.name}. {refusal}")
        return False
    _print_result(certificate, data.name)
    print_line("The certificate holds: its bound was proven, and its solution scored, again from the data.")
    return True
