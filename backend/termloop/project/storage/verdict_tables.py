"""The SQL for submissions, verdicts and tasks. Only `VerdictWriter` writes verdicts through it."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from termloop.candidates.edits import Edit
from termloop.project.review.tasks import TaskRecord
from termloop.project.verdicts.decisions import Verdict
from termloop.project.verdicts.submissions import SourceKind, Submission, format_timestamp


class StoredSubmission(NamedTuple):
    """The columns that match a submission to a Label Studio annotation."""

    id: int
    annotation_id: int | None
    """None if format version 1 stored it, until `VerdictTables.link_annotation`."""
    annotator: str
    at: str


class VerdictTables:
    """The verdict tables, within one transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        """Use the connection `db`, whose transaction the caller manages."""
        self._db = db

    def select_verdicts(self, origin: str | None = None) -> list[Verdict]:
        """Return the verdicts that are not withdrawn, oldest first; with `origin`, only that origin's."""
        query = "SELECT sent_back, max(id) FROM submissions WHERE sent_back NOT NULL AND withdrawn_at IS NULL"
        last_send_back = dict(self._db.execute(f"{query} GROUP BY sent_back"))
        rows = self._db.execute(
            "SELECT term, accepted, annotator, source, origin, verdicts.at, submission, verdicts.id, is_explicit, "
            "is_superseded, is_tie_break, is_asked_again FROM verdicts JOIN submissions ON submissions.id = submission "
            "WHERE submissions.withdrawn_at IS NULL AND verdicts.withdrawn_at IS NULL "
            f"{'' if origin is None else 'AND origin = ?'} ORDER BY verdicts.id",
            () if origin is None else (origin,),
        )
        sources, verdicts = {source.value: source for source in SourceKind}, []
        for term, accepted, annotator, source, row_origin, timestamp, submission_id, verdict_id, *flags in rows:
            provenance = annotator, sources[source], row_origin, timestamp, submission_id, verdict_id
            verdict = Verdict(term, bool(accepted), *provenance, *map(bool, flags))
            is_sent_back = verdict.submission < last_send_back.get(annotator, 0) and verdict.was_queried
            verdicts.append(replace(verdict, sent_back=True) if is_sent_back else verdict)
        return verdicts

    def select_submissions(self, origin: str) -> list[StoredSubmission]:
        """Return the submissions of `origin` that are not withdrawn, oldest first."""
        query = "SELECT id, annotation_id, annotator, at FROM submissions WHERE origin = ? AND withdrawn_at IS NULL"
        return [StoredSubmission(*row) for row in self._db.execute(f"{query} ORDER BY id", (origin,))]

    def select_edits(self, origin: str | None = None) -> tuple[Edit, ...]:
        """Return the edits that are not withdrawn, oldest first; with `origin`, only that origin's."""
        query = (
            "SELECT kind, term, other FROM edits JOIN submissions ON submissions.id = submission "
            "WHERE withdrawn_at IS NULL AND origin = coalesce(?, origin) ORDER BY edits.id"
        )
        return tuple(Edit(*row) for row in self._db.execute(query, (origin,)))

    def get_last_verdict_id(self) -> int:
        """Return the highest verdict id, withdrawn or not; 0 if there is no verdict."""
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM verdicts").fetchone()[0])

    def insert_submission(self, submission: Submission, verdicts: Sequence[Verdict] = ()) -> int:
        """Insert `submission` with its edits, and `verdicts` in place of its answers. Returns its id."""
        timestamp = submission.at or format_timestamp()
        columns = ("source", "origin", "annotator", "annotation_id", "seconds", "flips", "sent_back")
        statement = f"INSERT INTO submissions (at, {', '.join(columns)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id"
        (submission_id,) = self._db.execute(statement, (timestamp, *attrgetter(*columns)(submission))).fetchone()
        verdict_columns = ("id", "term", "accepted", "is_explicit", "is_superseded", "is_tie_break")
        self._db.executemany(
            f"INSERT INTO verdicts (submission, at, {', '.join(verdict_columns)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((submission_id, timestamp, *values) for values in map(attrgetter(*verdict_columns), verdicts)),
        )
        self._db.executemany(
            "INSERT INTO edits (submission, kind, term, other) VALUES (?, ?, ?, ?)",
            ((submission_id, edit.kind, edit.term, edit.other) for edit in submission.edits),
        )
        return int(submission_id)

    def link_annotation(self, submission_id: int, annotation_id: int) -> None:
        """Record that the submission `submission_id` came from the annotation `annotation_id`."""
        self._db.execute("UPDATE submissions SET annotation_id = ? WHERE id = ?", (annotation_id, submission_id))

    def withdraw_submission(self, submission_id: int) -> None:
        """Withdraw the submission `submission_id`, and with it its verdicts and edits."""
        self._db.execute("UPDATE submissions SET withdrawn_at = ? WHERE id = ?", (format_timestamp(), submission_id))

    def withdraw_verdicts(self, verdict_ids: Iterable[int]) -> None:
        """Withdraw `verdict_ids`. The caller must also change a submission, which `get_revision` counts."""
        rows = ((format_timestamp(), verdict_id) for verdict_id in verdict_ids)
        self._db.executemany("UPDATE verdicts SET withdrawn_at = ? WHERE id = ?", rows)

    def mark_asked_again(self, verdict_ids: Iterable[int]) -> None:
        """Set `Verdict.is_asked_again` for `verdict_ids`."""
        self._db.executemany("UPDATE verdicts SET is_asked_again = 1 WHERE id = ?", zip(verdict_ids))

    def save_task(self, task: TaskRecord) -> int:
        """Insert `task` or update its state. Returns its `last_known_verdict`, for `VerdictWriter.write`."""
        last_known_verdict = self.get_last_verdict_id() if task.purpose.repeats_judged_terms else 0
        self._db.execute(
            "INSERT INTO sheets (origin, terms, state, purpose, passage, last_known_verdict) VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (origin) DO UPDATE SET state = excluded.state WHERE state != excluded.state",
            (task.origin, json.dumps(task.terms), task.state, task.purpose, task.passage, last_known_verdict),
        )
        query = "SELECT last_known_verdict FROM sheets WHERE origin = ?"
        return int(self._db.execute(query, (task.origin,)).fetchone()[0])
