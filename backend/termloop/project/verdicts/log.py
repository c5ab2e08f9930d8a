"""The project's verdicts: reading, writing and withdrawing them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from termloop.project.documents import DocumentSet
from termloop.project.snapshot import Snapshot
from termloop.project.storage.document_tables import erase_documents
from termloop.project.storage.store import Store, write_properties
from termloop.project.storage.verdict_tables import VerdictTables
from termloop.project.verdicts.decisions import Decisions, Verdict, aggregate_verdicts
from termloop.project.verdicts.submissions import SourceKind, Submission
from termloop.project.verdicts.writer import VerdictWriter


@dataclass(frozen=True)
class Action:
    """An import, a correction or an addition of documents, which `undo` can withdraw."""

    number: int
    """The submission's id."""
    source: SourceKind
    origin: str
    annotator: str
    at: str
    """The timestamp."""
    verdicts: int
    """The number of verdicts that it stored."""


class AnnotationMetrics(NamedTuple):
    """How long a task was open, and how many of its pre-ticks were changed. None if unknown."""

    seconds: float | None
    flips: int | None


class VerdictLog:
    """The append-only history of submissions, and the decisions that currently follow from it."""

    def __init__(self, store: Store, documents: DocumentSet) -> None:
        """Keep verdicts in `store`, and group them by the candidates of `documents`."""
        self._store, self._documents = store, documents
        self._cache: dict[tuple[Snapshot, int], Decisions] = {}  # at most one entry

    def get_revision(self) -> int:
        """Return a number that grows whenever a verdict, an edit or a document is added or withdrawn."""
        return int(self._store.query("SELECT count(*) + count(withdrawn_at) FROM submissions")[0][0])

    def list_verdicts(self) -> list[Verdict]:
        """Return the verdicts that have not been withdrawn, oldest first."""
        with self._store.connect() as db:
            db.execute("BEGIN")
            return VerdictTables(db).select_verdicts()

    def get_decisions(self, snapshot: Snapshot | None = None) -> Decisions:
        """Return the current decisions, with the candidate indices of `snapshot` (by default the current one)."""
        snapshot = snapshot or self._documents.get_snapshot()
        cache_key = snapshot, self.get_revision()
        decisions = self._cache.get(cache_key)
        if decisions is None:
            decisions = aggregate_verdicts(self.list_verdicts(), snapshot.index)
            self._cache = {cache_key: decisions}
        return decisions

    def get_annotation_metrics(self) -> dict[int, AnnotationMetrics]:
        """Return the effort of each submission, by its id."""
        rows = self._store.query("SELECT id, seconds, flips FROM submissions")
        return {submission_id: AnnotationMetrics(seconds, flips) for submission_id, seconds, flips in rows}

    @contextmanager
    def open_writer(self) -> Iterator[VerdictWriter]:
        """Yield a writer. All that the block writes is stored, or none of it. Other writers wait."""
        self.get_decisions()  # This may rebuild the cache, which must not happen while the store is locked.
        with self._store.open_transaction() as db:
            snapshot = self._documents.get_snapshot()
            yield VerdictWriter(VerdictTables(db), snapshot.index, self.get_decisions(snapshot).history)

    def record_submission(self, submission: Submission) -> int:
        """Write one `submission` that is not from Label Studio. See `VerdictWriter.write`."""
        with self.open_writer() as writer:
            return writer.write(submission)

    def reopen_sent_back(self, terms: Sequence[str], file_name: str) -> None:
        """Record that a new table named `file_name` asks about `terms`, so the same answers from it count again."""
        history, keys = self.get_decisions().history, self._documents.get_snapshot().index.compute_keys(terms)
        sent_back = (verdict for key in keys.tolist() for verdict in history.get(key, ()) if verdict.sent_back)
        verdict_ids = [verdict.id for verdict in sent_back if Path(verdict.origin).name == file_name]
        if verdict_ids:
            with self._store.open_transaction() as db:
                VerdictTables(db).mark_asked_again(verdict_ids)

    def list_actions(self) -> list[Action]:
        """Return the actions that have not been withdrawn, oldest first."""
        rows = self._store.query(
            "SELECT id, source, origin, annotator, at, (SELECT count(*) FROM verdicts WHERE submission = s.id) "
            f"FROM submissions AS s WHERE withdrawn_at IS NULL AND source != '{SourceKind.TASK}' ORDER BY id"
        )
        return [Action(number, SourceKind(source), *fields) for number, source, *fields in rows]

    def withdraw_action(self, action: Action) -> None:
        """Withdraw `action`. Documents that it added are erased from the store and the cache."""
        previous_state = self._store.get_property(f"before {action.number}")
        with self._store.open_transaction() as db:
            VerdictTables(db).withdraw_submission(action.number)
            if previous_state:
                last_document_id, properties = previous_state
                erase_documents(db, last_document_id)
                write_properties(db, properties)
        if action.source == SourceKind.ADDITION:
            self._documents.get_snapshot().remove_stale_caches()
