"""Our runs as evidence on a paper: which of them can stand beside a printed cell, and what they say."""

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
import pandas as pd

from metabench.analysis.results import Results
from metabench.analysis.summary import CELL, Samples, samples
from metabench.audit import feasibility, verdicts
from metabench.clustering.records import BEATEN, records
from metabench.core.errors import InputError, Unavailable
from metabench.data.catalogue import CATALOGUE
from metabench.data.dataset import Dataset
from metabench.data.load import load
from metabench.papers.cells import Cell, Key, rule_out, spans
from metabench.papers.protocol import Protocol


class Evidence:
    def __init__(self, results: Results, paper: str) -> None:
        self._runs = results.runs
        try:
            self._ours = Protocol.of(results.manifest.get("config"))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise InputError(
                f"The config in the manifest of {results.folder} cannot be read. Run the experiment again."
            ) from None
        self._paper = Protocol.bundled(paper)
        self.paper_runs = self._paper.runs
        self.unidentified: dict[str, str] = {}
        """Why our data may not be the paper's, by dataset."""
        self._samples = cache(self._read_samples)
        self.dataset = cache(self._load)

    def _read_samples(self, column: str) -> Samples:
        return samples(self._runs, column) if column in self._runs else {}

    def _load(self, name: str) -> Dataset | None:
        """The data as the paper prepared it. Nothing is downloaded for a set that was not run."""
        if CATALOGUE[name].origin == "download" and name not in self._runs["dataset"].to_numpy():
            return None
        try:
            return load(self._paper.specs[name])
        except Unavailable:
            return None

    def values(self, key: Key, column: str = "value") -> np.ndarray:
        return self._samples(column).get(key, np.empty(0))

    def follows_protocol(self, key: Key) -> bool:
        return self.values(key).size > 0 and not self._ours.departure(self._paper, key)

    def _unfit(self, key: Key, column: str) -> str | None:
        values = self.values(key, column)
        if not self.values(key).size:
            return "We did not run this."
        if departure := self._ours.departure(self._paper, key):
            return f"Our runs follow another protocol: {departure}."
        if not values.size:
            return f"Our runs have no {column}."
        if values.size < verdicts.FEWEST_RUNS:
            return f"A comparison needs {verdicts.FEWEST_RUNS} runs, and we have {values.size}."
        return None if np.isfinite(values).all() else f"Some of our runs have an infinite {column}."

    def obstacle(self, key: Key, column: str = "value") -> str | None:
        """Why our runs cannot be compared with the printed cell, if they cannot."""
        return self._unfit(key, column) or self.unidentified.get(key[1])

    def runs_of(self, keys: Iterable[Key], column: str = "value") -> pd.DataFrame:
        """The runs that bear on a claim. Our algorithms meet on equal terms even on unidentified data."""
        rows = [(*key, v) for key in keys if not self._unfit(key, column) for v in self.values(key, column)]
        return pd.DataFrame(rows, columns=[*CELL, "value"]).astype({"value": float})

    def marks(self, runs: pd.DataFrame) -> str:
        """Sentences, each after a space, on the true labels and the stand-ins behind these runs."""
        used = self._runs.merge(runs[CELL].drop_duplicates()) if len(runs) else self._runs[:0]
        words = {"uses_labels": "our runs saw the true labels", "stand_in": "our data is a stand-in"}
        counts = {name: used["dataset"][used[name]].nunique() for name in words if name in used}
        total = used["dataset"].nunique()
        return "".join(f" On {n} of {total} datasets {words[name]}." for name, n in counts.items() if n)

    def judge_summary(
        self, group: Mapping[str, Cell], column: str = "value", *, maximise: bool = False, step: float = 0.0
    ) -> None:
        """Check the cells of a best, worst, mean and std against each other, then against our runs."""
        key, printed = next(iter(group.values())).key, spans(group)
        conflict = feasibility.check(printed, self.paper_runs, minimised=not maximise)
        if conflict:
            rule_out(group, conflict)
        values = self.values(key, column)
        if obstacle := self.obstacle(key, column):
            ours = verdicts.describe(values, maximise=maximise) if values.size else {}
            for name, cell in group.items():
                cell.ours = ours.get(name, np.nan)
                cell.notes.append(obstacle)
            return
        found = verdicts.judge_summary(
            printed, values, self.paper_runs, maximise=maximise, consistent=not conflict, step=step
        )
        for name, cell in group.items():
            cell.judge(found[name])

    def note_record(self, best: Cell) -> None:
        """A record is found by name here, so that the data need not be at hand."""
        setting = self._paper.datasets[best.dataset]
        key = best.objective, setting["name"], setting["scale"], setting["k"]
        found = (r["value"] for r in records() if (r["objective"], r["dataset"], r["scale"], r["k"]) == key)
        record = next(found, None)
        if record is not None and best.span.high < record * (1 - BEATEN):
            best.extra["record"] = record
            if best.judgement:  # the normal law behind an interval knows no floor, but our runs do
                low, high = best.judgement.expected
                expected = feasibility.Span(max(low, min(record, best.ours)), high)
                best.judge(verdicts.place(best.span, best.ours, expected))
            best.notes.append(
                f"It is below the record, {record:.10g}. A record is the lowest value known, not a proof."
            )
