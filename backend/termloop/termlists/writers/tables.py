"""Writers of the table formats: XLSX, CSV, TSV and JSON Lines."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from termloop.candidates.index import MAX_CONTEXTS
from termloop.project.entries import Entry
from termloop.project.project import Project
from termloop.termlists.schema.cells import FORM_SEPARATOR, escape_formula
from termloop.termlists.writers.text import encode_json, open_text
lazy from termloop.termlists.writers.xlsx import write_workbook

TABLE_FORMATS = ("xlsx", "csv", "tsv", "jsonl")
"""The formats with a status column. In any other format, a reader takes every listed entry for a term."""
ENTRY_COLUMNS = [
    *("term", "status", "score", "frequency", "documents", "forms", "context", "source"),
    *("page", "abbreviations", "long_forms", "note"),
    *(f"{name}_{number}" for number in range(2, MAX_CONTEXTS + 1) for name in ("context", "source", "page")),
]

Cell = str | float | tuple[str, ...] | None


def write_entry_table(format: str, path: Path, entries: Iterable[Entry], project: Project) -> None:
    """Write `entries` to `path` as a table in `format`, with `ENTRY_COLUMNS`. `project` is unused."""
    write_table(path, format, ENTRY_COLUMNS, map(_build_entry_row, entries))


def write_table(path: Path, format: str, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write `rows` under the headings `columns` to `path`, in `format`, which is one of `TABLE_FORMATS`.

    A tuple is an array in JSON Lines, and is joined with `FORM_SEPARATOR` in the other formats.
    """
    flat_rows = ([FORM_SEPARATOR.join(cell) if isinstance(cell, tuple) else cell for cell in row] for row in rows)
    if format == "xlsx":
        write_workbook(path, columns, flat_rows)
    elif format == "jsonl":
        with open_text(path) as file:
            file.writelines(encode_json(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
    else:
        # Without the byte-order mark, Excel decodes a CSV file with the local code page.
        with open_text(path, "utf-8-sig" if format == "csv" else "utf-8") as file:
            writer = csv.writer(file, delimiter="," if format == "csv" else "\t")
            writer.writerow(columns)
            for row in flat_rows:
                writer.writerow([escape_formula(cell) if cell and isinstance(cell, str) else cell for cell in row])


def _build_entry_row(entry: Entry) -> list[Cell]:
    row: list[Cell] = [entry.term, entry.status.value, entry.score, entry.frequency, entry.documents, entry.forms]
    row += entry.context, entry.source, entry.page, entry.abbreviations, entry.long_forms, entry.note
    for context in entry.contexts[1:]:
        row += str(context), context.source, context.page
    return row + [None] * (len(ENTRY_COLUMNS) - len(row))
