"""The project's record of what has been assigned to annotators, and in which Label Studio project."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from termloop.learning.audit import AuditSample
from termloop.project.review.tasks import Purpose, TaskRecord, TaskState
from termloop.project.storage.document_tables import RESERVATION_PREFIX, RESERVATIONS_QUERY
from termloop.project.storage.store import Store


class TaskLog:
    """Tasks, audit samples, rechecks, reserved terms, and the Label Studio projects that show the tasks."""

    def __init__(self, store: Store) -> None:
        """Keep the records in `store`."""
        self._store = store

    def list_tasks(self) -> list[TaskRecord]:
        """Return all sheets and passages as last seen, oldest first."""
        rows = self._store.query("SELECT origin, terms, state, purpose, passage FROM sheets ORDER BY number")
        return [
            TaskRecord(origin, tuple(json.loads(terms)), TaskState(state), Purpose(purpose), passage)
            for origin, terms, state, purpose, passage in rows
        ]

    def close_tasks(self, origins: Iterable[str]) -> None:
        """Mark the open tasks with these `origins` as deleted. No verdict changes."""
        with self._store.open_transaction() as db:
            db.executemany(f"UPDATE sheets SET state = '{TaskState.DELETED}' WHERE origin = ?", zip(origins))

    def get_audit_samples(self) -> dict[str, AuditSample]:
        """Return the audit samples by term, oldest first."""
        rows = self._store.query("SELECT term, record FROM draws ORDER BY id")
        return {term: AuditSample(**json.loads(record)) for term, record in rows}

    def add_audit_samples(self, samples: Mapping[str, AuditSample]) -> None:
        """Store `samples` by term. A term that was sampled before keeps its first record."""
        if samples:
            with self._store.open_transaction() as db:
                rows = ((term, json.dumps(asdict(sample))) for term, sample in samples.items())
                db.executemany("INSERT OR IGNORE INTO draws (term, record) VALUES (?, ?)", rows)

    def get_rechecks(self) -> dict[int, int]:
        """Return `ReviewHistory.rechecks`."""
        return dict(self._store.get_property("rechecks") or ())

    def add_rechecks(self, rechecks: Mapping[int, int]) -> None:
        """Add `rechecks` to those of `get_rechecks`."""
        if rechecks:
            self._store.set_property("rechecks", list((self.get_rechecks() | dict(rechecks)).items()))

    def get_reservations(self) -> dict[str, list[str]]:
        """Return the terms of each annotator's open review table."""
        rows = self._store.query(RESERVATIONS_QUERY)
        return {name.removeprefix(RESERVATION_PREFIX): json.loads(terms) for name, terms in rows}

    def set_reservation(self, annotator: str, terms: Sequence[str]) -> None:
        """Replace the `terms` that are reserved for `annotator`."""
        self._store.set_property(RESERVATION_PREFIX + annotator, list(terms))

    def get_remote_identity(self, kind: str) -> str:
        """Return the identity of the Label Studio project that last served tasks of this `kind`; empty if none has."""
        return self._store.get_property(f"label-studio {kind}") or ""

    def set_remote_identity(self, kind: str, identity: str) -> None:
        """Record that the Label Studio project `identity` serves tasks of this `kind`."""
        self._store.set_property(f"label-studio {kind}", identity)

    def get_installed_digests(self) -> dict[str, str]:
        """Map the digest of each text installed in Label Studio, as stored there, to the digest of its source file."""
        return self._store.get_property("label-studio installed") or {}

    def add_installed_digest(self, stored_digest: str, source_digest: str) -> None:
        """Record that the source with `source_digest` was installed, and stored as a text with `stored_digest`."""
        digests = self.get_installed_digests() | {stored_digest: source_digest}
        self._store.set_property("label-studio installed", digests)
