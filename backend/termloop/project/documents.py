"""A project's documents, and the snapshot of their candidates."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property

from filelock import FileLock

from termloop.corpus.document import Document, fingerprint_text
from termloop.project.ingestion import IngestionManifest, analyze_for_learner, extend_for_learner
from termloop.project.settings import Settings
from termloop.project.snapshot import Snapshot
from termloop.project.storage.analysis_cache import AnalysisCache
from termloop.project.storage.document_tables import insert_documents
from termloop.project.storage.store import Store, write_properties
from termloop.project.storage.verdict_tables import VerdictTables
from termloop.project.verdicts.submissions import SourceKind, Submission
lazy from termloop.features.priors.distillation import DistilledModel
lazy from termloop.pipeline.build import Analysis


class DocumentSet:
    """Stores documents, and keeps their analysis current."""

    def __init__(self, store: Store, device: str) -> None:
        """Keep documents in `store`. `device` is where the encoder and the rounds run."""
        self._store, self.device = store, device
        self.lock = FileLock(store.path.with_name(".add.lock"))
        """Held while the documents change."""
        self.last_snapshot: Snapshot | None = None
        """`get_snapshot` returns this for as long as it is current."""

    @property
    def settings(self) -> Settings:
        """The stored settings. Any process may switch the encoder, and no other setting changes."""
        return Settings(**self._store.get_property("settings"))

    @cached_property
    def initial_model(self) -> DistilledModel | None:
        """The saved model that the project was created with."""
        text = self._store.get_property("model")
        return DistilledModel.loads(text) if text else None

    def get_manifest(self) -> IngestionManifest:
        """Return the record of how the documents were analyzed."""
        return IngestionManifest(**self._store.get_property("intake"))

    def get_snapshot(self) -> Snapshot:
        """Return the current candidates, whichever process last added documents or edited terms."""
        manifest, snapshot = self.get_manifest(), self.last_snapshot
        with self._store.connect() as db:
            edits = VerdictTables(db).select_edits()
        if snapshot is None or (snapshot.stamp, snapshot.edits) != (manifest.stamp, edits):
            snapshot = self.last_snapshot = Snapshot(self._open_cache(manifest), edits)
        return snapshot

    def list_documents(self) -> list[Document]:
        """Return all documents, oldest first."""
        rows = self._store.query("SELECT source, text, pages FROM documents ORDER BY id")
        return [Document(source, text, tuple(json.loads(pages))) for source, text, pages in rows]

    def list_sources(self) -> list[str]:
        """Return the source of each document, oldest first."""
        return [source for (source,) in self._store.query("SELECT source FROM documents ORDER BY id")]

    def filter_new(self, documents: Sequence[Document]) -> list[Document]:
        """Return those of `documents` whose text is neither in the project nor in an earlier one of `documents`."""
        with self._store.connect() as db:
            stored = {fingerprint_text(text) for (text,) in db.execute("SELECT text FROM documents")}
        first_by_text: dict[bytes, Document] = {}
        for document in documents:
            first_by_text.setdefault(fingerprint_text(document.text), document)
        return [document for fingerprint, document in first_by_text.items() if fingerprint not in stored]

    def add_documents(self, documents: Sequence[Document]) -> None:
        """Analyze and store `documents`, as an action that can be withdrawn. The caller holds `lock`."""
        previous, snapshot = self.get_manifest(), self.get_snapshot()
        manifest, model = previous.append_batch(documents), self.initial_model
        if manifest.can_keep_batches(self.settings):
            analysis = extend_for_learner(snapshot.load_analysis(), documents, self.settings, model)
        else:
            manifest = manifest.merge_batches()
            analysis = analyze_for_learner([*self.list_documents(), *documents], self.settings, model)
        cache = self._open_cache(manifest)
        cache.save(analysis)
        with self._store.open_transaction() as db:
            ((last_document_id,),) = db.execute("SELECT max(id) FROM documents")
            addition = Submission(SourceKind.ADDITION, f"{len(documents):,} document(s)")
            number = VerdictTables(db).insert_submission(addition)
            insert_documents(db, documents)
            previous_state = [last_document_id, {"intake": asdict(previous)}]
            write_properties(db, {"intake": asdict(manifest), f"before {number}": previous_state})
        cache.remove_stale_files()
        self.last_snapshot = Snapshot(cache, snapshot.edits)

    def _open_cache(self, manifest: IngestionManifest) -> AnalysisCache:
        def rebuild() -> Analysis:
            return manifest.rebuild_analysis(self.list_documents(), self.settings, self.initial_model)

        return AnalysisCache(self._store.path.parent, manifest.stamp, rebuild)
