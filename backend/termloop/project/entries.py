"""The entries of the term list, built from decisions and from the model's probabilities."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from termloop.candidates.contexts import Context
from termloop.candidates.index import Attestation, CandidateIndex
from termloop.nlp.normalizer import fold_text
from termloop.project.snapshot import Snapshot
from termloop.project.training import TrainedModel
from termloop.project.verdicts.decisions import Decision, Decisions, Status

Scope = Literal["accepted", "predicted", "all"]

_DECISION_SCORES = {Status.ACCEPTED: 1.0, Status.DISPUTED: 0.5, Status.REJECTED: 0.0}
_BATCH_SIZE = 4096


@dataclass(frozen=True)
class Entry:
    """One row of the term list."""

    term: str
    status: Status
    score: float
    """The probability of being a term: 1 if accepted, 0.5 if disputed, 0 if rejected, and otherwise the model's."""
    frequency: int
    documents: int
    """The number of documents that contain the term."""
    forms: tuple[str, ...]
    contexts: tuple[Context, ...] = ()
    """Best first: up to three for a decided term, and one for a prediction."""
    abbreviations: tuple[str, ...] = ()
    long_forms: tuple[str, ...] = ()
    note: str = ""
    """Termloop's own warning, such as that no document contains the term."""
    id: int = 0
    """The term's key. It stays the same when the term is renamed or gains a form."""

    @property
    def context(self) -> str:
        """The text of the best context; empty if there is none."""
        return str(self.contexts[0]) if self.contexts else ""

    @property
    def source(self) -> str:
        """The document that `context` is from."""
        return self.contexts[0].source if self.contexts else ""

    @property
    def page(self) -> int | None:
        """The page that `context` is on; None for a document without pages."""
        return self.contexts[0].page if self.contexts else None


def iter_entries(
    snapshot: Snapshot, decisions: Decisions, model: TrainedModel | None, scope: Scope, *, new: bool = False
) -> Iterator[Entry]:
    """Return the entries of `snapshot` in `scope`, by descending score.

    Decided entries follow `decisions`; with `new`, those of imported glossaries are omitted. Unjudged candidates are
    scored by `model`, and omitted if it is None.
    """
    groups: list[Iterable[Entry]] = []
    for status in _DECISION_SCORES if scope == "all" else [Status.ACCEPTED]:
        selected = [decision for decision in decisions.filter_status(status) if not (new and decision.in_glossary)]
        groups.append(build_decided_entries(snapshot, selected))
    if model:
        groups.insert(1, iter_predicted_entries(snapshot.index, model, decisions, include_unlikely=scope == "all"))
    return heapq.merge(*groups, key=lambda entry: -entry.score)


def build_decided_entries(snapshot: Snapshot, decisions: list[Decision]) -> list[Entry]:
    """Return the entry of each of `decisions` in `snapshot`, most frequent first. `Entry.id` is `Decision.key`."""
    attestations = snapshot.attest_terms([decision.term for decision in decisions])
    entries = map(_build_decided_entry, decisions, attestations, strict=True)
    return sorted(entries, key=lambda entry: (-entry.frequency, entry.term.casefold(), entry.term))


def iter_predicted_entries(
    index: CandidateIndex, model: TrainedModel, decisions: Decisions, include_unlikely: bool
) -> Iterator[Entry]:
    """Yield the entries of the candidates of `index` that have none of `decisions`, most probable first.

    Those below the threshold of `model` are included only if `include_unlikely` is true.
    """
    is_included = include_unlikely | (model.probabilities >= model.threshold)
    is_included[decisions.judged] = False
    candidates = np.flatnonzero(is_included)
    candidates = candidates[np.argsort(-model.probabilities[candidates], kind="stable")]
    for start in range(0, len(candidates), _BATCH_SIZE):
        batch = candidates[start : start + _BATCH_SIZE]
        for pair in zip(index.get_attestations(batch, 1), model.probabilities[batch].tolist(), strict=True):
            yield build_predicted_entry(*pair, model.threshold)


def build_predicted_entry(attestation: Attestation, probability: float, threshold: float) -> Entry:
    """Return the entry of the unjudged term of `attestation`: predicted if `probability` >= `threshold`.

    Scores of exactly 0 and 1 are reserved for decisions, so that an import can detect a changed status by its score.
    """
    status = Status.PREDICTED if probability >= threshold else Status.UNLIKELY
    return _build_entry(attestation, status, min(max(round(probability, 4), 0.0001), 0.9999))


def _build_decided_entry(decision: Decision, attestation: Attestation | None) -> Entry:
    score, spelling = _DECISION_SCORES[decision.status], decision.chosen_spelling
    if attestation is None:
        note = "Not in the documents" + ("" if decision.in_glossary else ": check the spelling")
        return Entry(decision.term, decision.status, score, 0, 0, (), note=note, id=decision.key)
    if spelling:
        # The chosen spelling is shown, in the documents' letter case if they have that form.
        forms = (form for form in (attestation.term, *attestation.forms) if fold_text(form) == fold_text(spelling))
        attestation = replace(attestation, term=next(forms, spelling))
    return _build_entry(attestation, decision.status, score)


def _build_entry(attestation: Attestation, status: Status, score: float) -> Entry:
    evidence = attestation.frequency, attestation.documents, attestation.forms, attestation.contexts
    related = attestation.abbreviations, attestation.long_forms
    return Entry(attestation.term, status, score, *evidence, *related, id=attestation.key)
