"""Detecting that a review table has only imported verdicts, so that `next` can overwrite it."""

import hashlib
import os
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from termloop.errors import TermloopError
from termloop.io.decoding import read_bytes
from termloop.project.project import Project
from termloop.termlists.schema.headings import ColumnRole
lazy from termloop.termlists.readers.registry import ZIP_SIGNATURE, read_tables, read_term_list


def get_file_origin(path: Path) -> str:
    """Return the origin of the verdicts that are imported from `path`."""
    return os.fsencode(path.resolve()).decode(errors="replace")


def record_review_table(project: Project, path: Path) -> None:
    """Record in `project` the cell digest of the table that `next` has just written to `path`."""
    project.exports.add_review_table(get_file_origin(path), _compute_cell_digest(path, project.settings.lang))


def is_fully_imported(project: Project, path: Path) -> bool:
    """Return whether `path` is the recorded table, changed only by verdicts that `project` has imported from it."""
    origin, lang = get_file_origin(path), project.settings.lang
    recorded = project.exports.get_review_table(origin)
    try:
        if not (recorded and path.is_file() and _compute_cell_digest(path, lang) == recorded.cell_digest):
            return False
        rows = read_term_list(path, lang)
    except TermloopError:
        return False
    verdicts = (verdict for verdict in project.verdicts.list_verdicts() if verdict.id > recorded.last_verdict_id)
    imported = {verdict.term: verdict.accepted for verdict in verdicts if verdict.origin == origin}
    return bool(imported) and all(row.accepted is None or imported.get(row.term) == row.accepted for row in rows)


def _compute_cell_digest(path: Path, lang: str) -> str:
    """Return a digest of the headings, the cells outside the verdict column, and whether there are comments.

    Projects store this digest, so the hashed representation must not change.
    """
    data = read_bytes(path)
    columns = [
        (heading.text, list(table.get_cells(column).values()))
        for table in read_tables(data, path, lang)
        for column, heading in enumerate(table.headings)
        if heading.role != ColumnRole.VERDICT
    ]
    part_names = ZipFile(BytesIO(data)).namelist() if data.startswith(ZIP_SIGNATURE) else []
    has_comments = any("comment" in name.lower() for name in part_names)
    return hashlib.sha256(repr((columns, has_comments)).encode()).hexdigest()
