"""A small bilingual glossary, and helpers that write and read tables."""

import csv
import io

import openpyxl

from termloop.termlists.readers.registry import read_term_list

ENGLISH = {"fuel pump": True, "shaft seal": True}
FRENCH = {"pompe à carburant": True, "joint d'arbre": True}
PAIRS = list(zip(ENGLISH, FRENCH, strict=True))


def write_rows(path, rows, **sheets):
    """Write `rows` in the format of the suffix of `path`. A workbook gets the other `sheets` too, by name."""
    if path.suffix != ".xlsx":
        text = io.StringIO()
        csv.writer(text, delimiter=";" if path.suffix == ".csv" else "\t").writerows(rows)
        path.write_text(text.getvalue(), "utf-8")
        return path
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, sheet_rows in ({"Sheet": rows} | sheets).items():
        sheet = workbook.create_sheet(name)
        for row in sheet_rows:
            sheet.append(row)
    workbook.save(path)
    return path


def read_answers(path, lang="en", column=None):
    return {row.term: row.accepted for row in read_term_list(path, lang, column)}
