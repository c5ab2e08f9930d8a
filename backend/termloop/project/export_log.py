"""The project's record of the files that it has written."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from termloop.project.storage.store import Store
from termloop.project.storage.verdict_tables import VerdictTables
from termloop.project.verdicts.decisions import Status

_MAX_OUTPUT_DIGESTS = 200


class ExportedRow(NamedTuple):
    """A row as an export wrote it."""

    term: str
    status: Status
    forms: tuple[str, ...] | None
    """None for a verdict of format version 1, which may have been exported."""
    export_number: int = 0
    last_verdict_id: int = 0
    """Like `export_number`, as of the last export that had this row."""


class ReviewTableRecord(NamedTuple):
    """A review table as it was written."""

    cell_digest: str
    """The digest of all cells but the verdict column."""
    last_verdict_id: int
    """The highest verdict id when the table was written."""


class ExportLog:
    """Lets an import tell a person's edits from Termloop's own output. Implements `OutputLog`."""

    def __init__(self, store: Store) -> None:
        """Keep the records in `store`."""
        self._store, self.project_directory = store, store.path.parent

    def has_output(self, digest: str) -> bool:
        """Return whether a recently written file had the SHA-256 `digest`."""
        return digest in (self._store.get_property("written") or ())

    def add_output(self, digest: str) -> None:
        """Record the SHA-256 `digest` of a file that a command has written."""
        digests = dict.fromkeys([digest, *(self._store.get_property("written") or ())])
        self._store.set_property("written", list(digests)[:_MAX_OUTPUT_DIGESTS])

    def list_rows(self) -> list[ExportedRow]:
        """Return every decided or renamed row that has been exported."""
        return [
            ExportedRow(term, Status(status), None if forms == "null" else tuple(json.loads(forms)), *numbers)
            for term, status, forms, *numbers in self._store.query("SELECT * FROM exported_rows")
        ]

    def add_rows(self, rows: Iterable[ExportedRow]) -> None:
        """Record the decided and renamed `rows` of one export, under a new export number."""
        with self._store.open_transaction() as db:
            ((number,),) = db.execute("SELECT coalesce(max(export_number), 0) + 1 FROM exported_rows")
            last_verdict_id = VerdictTables(db).get_last_verdict_id()
            values = ((row.term, row.status, json.dumps(row.forms), number, last_verdict_id) for row in rows)
            db.executemany("INSERT OR REPLACE INTO exported_rows VALUES (?, ?, ?, ?, ?)", values)

    def has_unmarked_predictions(self, digest: str) -> bool:
        """Return whether format version 1 exported predictions as plain text whose sorted terms have this `digest`."""
        return bool(self._store.query("SELECT 1 FROM unmarked_guesses WHERE digest = ?", digest))

    def get_review_table(self, origin: str) -> ReviewTableRecord | None:
        """Return the record of the last review table that was written to the path `origin`."""
        record = self._store.get_property(f"review table {origin}")
        return ReviewTableRecord(*record) if record else None

    def add_review_table(self, origin: str, cell_digest: str) -> None:
        """Record that a review table with `cell_digest` has just been written to the path `origin`."""
        with self._store.connect() as db:
            record = ReviewTableRecord(cell_digest, VerdictTables(db).get_last_verdict_id())
        self._store.set_property(f"review table {origin}", record)
