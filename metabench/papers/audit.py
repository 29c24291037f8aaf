"""A verdict on every printed cell of a paper, and on its claims."""

from typing import NamedTuple

import pandas as pd

from metabench.analysis.results import Results
from metabench.analysis.summary import MARKS
from metabench.core.errors import InputError, unknown
from metabench.papers import autotlbo, firefly, mfo
from metabench.papers.cells import frame
from metabench.papers.claims import Claim
from metabench.papers.evidence import Evidence

PAPERS = {"mfo": mfo, "firefly": firefly, "autotlbo": autotlbo}


class Audit(NamedTuple):
    cells: pd.DataFrame
    claims: pd.DataFrame
    """Only the claims that some comparable runs bear on."""


def audit_paper(results: Results) -> Audit:
    paper = results.manifest["paper"]
    if not isinstance(paper, str) or paper not in PAPERS:
        raise InputError(f"{results.folder}: its manifest names an {unknown('paper', paper, PAPERS)}")
    cells, claims = PAPERS[paper].audit(Evidence(results, paper))
    table = frame(cells)
    for mark in results.runs.columns.intersection(MARKS):
        marked = set(results.runs["dataset"][results.runs[mark]])
        table[mark] = table["dataset"].isin(marked) & table["ours"].notna()
    return Audit(table, pd.DataFrame(claims, columns=Claim._fields))
