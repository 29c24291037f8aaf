"""One small table, and ways to write files for the reader."""

import io

import numpy as np
import openpyxl

X = np.random.default_rng(0).normal(size=(2, 30)).round(2).tolist()
NAMES = ["länge", "width", "species"]
POINTS = [[5.1, 1200.0], [-4.9, 15.0], [6.125, 0.1 + 0.2], [1234.5, 7.0]]
ROWS = [[*point, kind] for point, kind in zip(POINTS, ["setosa"] * 2 + ["virginica"] * 2, strict=True)]
BODY = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
HEAD = ",".join(NAMES) + "\n"
CSV = HEAD + BODY
GERMAN = CSV.replace(",", ";").replace(".", ",")
ARFF = "% a note\n@RELATION r\n\n@attribute\t'länge' REAL\n@attribute width integer\n"
ARFF += "@attribute species { setosa, virginica }\n@data\n"


def lines(*columns, header=None):
    return "".join(
        ",".join(map(str, row)) + "\n" for row in [*([header] if header else []), *zip(*columns, strict=True)]
    )


def saved(save, *arguments, **options):
    save(file := io.BytesIO(), *arguments, **options)
    return file.getvalue()


def save_workbook(path, sheets):
    """Write a workbook that has the given rows under each sheet's title, and return its path."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path
