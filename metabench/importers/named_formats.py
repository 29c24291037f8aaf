"""Read the files whose layout is fixed by a program or a competition, and find the files in a folder."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from metabench.analysis.directions import HIGHER, LOWER
from metabench.core.errors import InputError
from metabench.core.files import LEDGER
from metabench.core.names import name_key
from metabench.records.tolerances import NEAR_ZERO
from metabench.tables import numerals
from metabench.tables.formats import read_bytes
from metabench.tables.text import decode

CEC_2022_ROWS = 17

_CEC_NAME = re.compile(r"(.+?)_+[fF]?(\d{1,2})_+[dD]?(\d{1,4})[dD]?\.(txt|csv|dat)")
_IOH_JSON = "IOHprofiler_f*.json"


class Series(NamedTuple):
    """The final values of one algorithm's runs on one benchmark function."""

    algorithm: str
    dataset: str
    dimension: int
    value: list[float]
    better: str
    reading: str
    """How such files are read."""
    suite: str = ""
    """The suite that files of this format are about, if the format tells."""


def read_named(path: Path) -> list[Series]:
    """Return the runs in a file of a named format, or none if the file has no such format."""
    try:
        if path.match(_IOH_JSON):
            return list(_ioh_json(path))
        if path.suffix == ".info":
            return list(_ioh_info(path))
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not a file that IOHprofiler finished writing ({error!r}).") from None
    return _cec(path) if _CEC_NAME.fullmatch(path.name) else []


def _cec(path: Path) -> list[Series]:
    """Read `ALG_F_D.txt`, which has a column for each run and a row of errors for each checkpoint.

    There are 14 checkpoints in 2014 and 2017, and 16 since 2020. In 2022 a last row counts evaluations.
    """
    lines = [
        re.split(r"[\s,;]+", line.strip(" \t,;"))
        for line in decode(read_bytes(path)).splitlines()
        if line.strip()
    ]
    if not lines or len(set(map(len, lines))) > 1:
        return []
    values, is_text = numerals.parse(numerals.JOIN.join(cell for line in lines for cell in line), "point")
    matrix = values.reshape(len(lines), -1)
    for errors in (matrix, matrix.T):  # some entrants wrote a row for each run
        curves = errors[:16]
        falls = (
            np.mean(curves[1:] <= curves[:-1]) > 0.9 if len(errors) in (11, 14, 16, CEC_2022_ROWS) else False
        )
        if falls and not is_text.any():
            algorithm, function, dimension, _ = _CEC_NAME.findall(path.name)[0]
            final = np.where(np.abs(curves[-1]) <= NEAR_ZERO, 0.0, curves[-1])
            sentence = (
                "The files named ALG_F_D are read as the CEC competitions' errors: a run's result is "
                "its error at "
                f"checkpoint {len(curves)}, and an error up to {NEAR_ZERO:g} is 0."
            )
            suite = "cec2017" if len(errors) == 14 else "cec2022" if len(curves) == 16 else "cec"
            return [
                Series(algorithm, f"F{int(function)}", int(dimension), final.tolist(), LOWER, sentence, suite)
            ]
    return []


_IOH = (
    "The files are read as IOHprofiler's: a run's result is its best value, and the instances of a "
    "function are its runs."
)


def _ioh_json(path: Path) -> Iterator[Series]:
    """Read the summary that IOHexperimenter writes for one algorithm on one function."""
    about = json.loads(read_bytes(path))
    name = about["algorithm"]["name"]
    function = f"f{about['function_id']}_{about['function_name']}"
    for scenario in about["scenarios"]:
        values = [float(run["best"]["y"]) for run in scenario["runs"]]
        algorithm = path.parent.name if name in ("", "algorithm_name") else str(name)
        yield Series(
            algorithm,
            function,
            int(scenario["dimension"]),
            values,
            HIGHER if about["maximization"] else LOWER,
            _IOH,
        )


def _ioh_info(path: Path) -> Iterator[Series]:
    """Read a `.info` file of COCO or of an older IOHexperimenter: settings, and then a line of runs."""
    about: dict[str, str] = {}
    for line in decode(read_bytes(path)).splitlines():
        if values := re.findall(r"\d+:\d+\|([^,;\s]+)", line):
            better = HIGHER if about.get("maximization", "F").startswith("T") else LOWER
            function = "_".join(filter(None, [f"f{about['funcId']}", about.get("funcName")]))
            yield Series(about["algId"], function, int(about["DIM"]), list(map(float, values)), better, _IOH)
        elif "funcId" in line:
            about = {
                key: value.strip("'\" ")
                for key, value in re.findall(r"(\w+) = ('[^']*'|\"[^\"]*\"|[^,]*)", line)
            }


def result_files(folder: Path) -> list[Path]:
    """Return the files in a folder that may hold results, or else those in its subfolders.

    Beside EvoCluster's and EvoloPy's runs lie their means and labels, and mealpy keeps its curves deeper.
    """
    for pattern in (f"**/{_IOH_JSON}", "**/*.info", "experiment_details.csv", "*/experiment_details.csv"):
        if found := sorted(folder.glob(pattern)):
            return found
    for pattern in ("[!.~]*", "[!.]*/[!.~]*", "[!.]*/[!.]*/[!.~]*", "[!.]*/[!.]*/[!.]*/[!.~]*"):
        files = [file for file in sorted(folder.glob(pattern)) if file.is_file()]
        files = [
            file
            for file in files
            if not any((up / LEDGER).exists() for up in file.parents[: pattern.count("/") + 1])
        ]
        for suffixes in ((".csv", ".tsv", ".xlsx"), (".txt", ".dat", ".tex", ".md")):
            found = [file for file in files if file.suffix.lower() in suffixes]
            if found := [
                file for file in found if name_key(file.stem) not in ("readme", "license", "requirements")
            ]:
                return found
    return []


def stated_directions(path: Path) -> dict[str, str]:
    """Return which way each measure is better, if the file is SAES's metrics.csv."""
    if path.stat().st_size > 10_000:
        return {}
    header, *rows = [line.split(",") for line in decode(path.read_bytes()).splitlines() if line] or [[]]
    if list(map(name_key, header)) != ["metricname", "maximize"]:
        return {}
    return {row[0]: HIGHER if name_key(row[-1]) == "true" else LOWER for row in rows}
