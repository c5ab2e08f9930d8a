"""Verdicts, and their aggregation into decisions."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from termloop.candidates.index import CandidateIndex
from termloop.learning.labels import Labels
from termloop.nlp.spans import find_sorted
from termloop.project.verdicts.grouping import group_by_key
from termloop.project.verdicts.submissions import SourceKind
from termloop.type_aliases import Ints

# A submission with at least this count and this fraction of accepted terms is treated as a glossary.
_MIN_ACCEPTED_COUNT, _MIN_ACCEPTED_FRACTION = 20, 0.95


class Status(StrEnum):
    """A term's decision; or, for an unjudged candidate, its side of the model's threshold."""

    ACCEPTED = "accepted"
    REJECTED = "rejected"
    DISPUTED = "disputed"
    PREDICTED = "predicted"
    UNLIKELY = "unlikely"


@dataclass(frozen=True, slots=True)
class Verdict:
    """A stored `Answer`, with its annotator and provenance. The field names are the keys of `show --json`."""

    term: str
    accepted: bool
    annotator: str
    source: SourceKind = SourceKind.API
    origin: str = ""
    at: str = ""
    """The submission's timestamp."""
    submission: int = 0
    """The submission's id."""
    id: int = 0
    """Increases in the order in which verdicts reached the store."""
    is_explicit: bool = True
    """False if the person left the row as it was shown."""
    is_superseded: bool = False
    """If true it is ignored: the row was left as shown, and another verdict arrived after its sheet was created."""
    is_tie_break: bool = False
    """Whether it was given on a disputed term or a recheck sheet, which excludes it from agreement statistics."""
    is_asked_again: bool = False
    """Whether it was sent back, and `next` has since put its term into a table with the file name of `origin`."""
    sent_back: bool = False
    """Whether the lead has discounted it with `send_back`."""

    @property
    def is_effective(self) -> bool:
        """Whether it counts toward a decision."""
        return not (self.sent_back or self.is_superseded)

    @property
    def is_ruling(self) -> bool:
        """Whether it is a correction by the lead, which overrides other verdicts."""
        return self.source == SourceKind.RULING

    @property
    def was_queried(self) -> bool:
        """Whether it answers a query, unlike a glossary's row or a ruling."""
        return self.source not in (SourceKind.GLOSSARY, SourceKind.RULING)


@dataclass(frozen=True)
class Decision:
    """The aggregate of one term's effective verdicts."""

    term: str
    """The name that an edit gave it, or else the spelling of its last verdict."""
    candidate: int
    """The candidate index; -1 for a term that is not a candidate."""
    verdicts: dict[str, Verdict]
    """Each annotator's latest."""
    in_glossary: bool = False
    """Whether an imported glossary has it."""
    chosen_spelling: str = ""
    """The spelling that a glossary gave it, or that someone typed to correct its row. Empty once it is renamed."""
    key: int = 0

    @cached_property
    def status(self) -> Status:
        """Accepted, rejected or disputed."""
        return compute_status(self.verdicts.values())


@dataclass(frozen=True)
class Decisions:
    """All decisions of a project, with the candidate indices of one snapshot."""

    by_key: dict[int, Decision]
    labels: Labels
    """The accepted and rejected candidates. Disputed ones are not trained on."""
    judged: Ints
    """The candidates that have a decision, including disputed ones."""
    sent_back_by_key: dict[int, Verdict]
    """By key: the terms whose only verdicts have been sent back, each with the last of those."""
    history: dict[int, list[Verdict]]
    """By key, oldest first: every verdict that is not withdrawn, whether or not it counts."""

    def filter_status(self, status: Status) -> list[Decision]:
        """Return the decisions that have `status`."""
        return [decision for decision in self.by_key.values() if decision.status == status]


def select_latest(history: Iterable[Verdict]) -> dict[str, Verdict]:
    """Return each annotator's latest effective verdict. `history` is one term's verdicts, oldest first.

    Only a ruling replaces a ruling, since the lead's name is also on glossaries and on sheets.
    """
    latest: dict[str, Verdict] = {}
    for verdict in history:
        earlier = latest.get(verdict.annotator)
        is_outranked = earlier and ((earlier.is_ruling and not verdict.is_ruling) or _is_correction(earlier, verdict))
        if verdict.is_effective and not is_outranked:
            latest[verdict.annotator] = verdict
    return latest


def compute_status(latest: Collection[Verdict]) -> Status:
    """Return the status by the last ruling among the annotators' `latest` verdicts, or else by their majority."""
    rulings = [verdict for verdict in latest if verdict.is_ruling]
    deciding = [max(rulings, key=lambda ruling: ruling.id)] if rulings else latest
    margin = sum(1 if verdict.accepted else -1 for verdict in deciding)
    return Status.ACCEPTED if margin > 0 else Status.REJECTED if margin < 0 else Status.DISPUTED


def aggregate_verdicts(verdicts: Sequence[Verdict], index: CandidateIndex) -> Decisions:
    """Return the decisions that follow from `verdicts`, oldest first, with the keys and candidates of `index`.

    An annotator's latest verdict on any spelling of a term replaces their earlier ones.
    """
    history, unqueried_submissions = group_by_key(verdicts, index), _find_unqueried_submissions(verdicts)
    candidates = find_sorted(index.keys, np.array(list(history), np.uint64)).tolist()
    by_key, label_rows, sent_back = {}, [], dict[int, Verdict]()
    for (key, term_history), candidate in zip(history.items(), candidates, strict=True):
        effective = [verdict for verdict in term_history if verdict.is_effective]
        if not effective:
            sent_back.update((key, verdict) for verdict in term_history if verdict.sent_back)
            continue
        name = index.names_by_key.get(key)
        in_glossary = any(verdict.accepted and verdict.source == SourceKind.GLOSSARY for verdict in effective)
        spelling = "" if name else _find_chosen_spelling(effective, term_history)
        decision = Decision(name or effective[-1].term, candidate, select_latest(effective), in_glossary, spelling, key)
        by_key[key] = decision
        if candidate >= 0 and decision.status != Status.DISPUTED:
            is_unqueried = all(verdict.submission in unqueried_submissions for verdict in effective)
            label_rows.append((candidate, decision.status == Status.ACCEPTED, is_unqueried))
    labeled, accepted, unqueried = np.array(sorted(label_rows), np.int64).reshape(-1, 3).T
    judged = np.array([decision.candidate for decision in by_key.values() if decision.candidate >= 0], np.int64)
    return Decisions(by_key, Labels(labeled, accepted > 0, labeled[unqueried > 0]), judged, sent_back, history)


def _is_correction(typed: Verdict, row: Verdict) -> bool:
    """Return whether `typed` accepts another spelling of `row`'s term on the same sheet."""
    return typed.source == SourceKind.TASK and typed.origin == row.origin and typed.accepted and typed.term != row.term


def _find_chosen_spelling(effective: Sequence[Verdict], history: Sequence[Verdict]) -> str:
    """Return the last spelling among `effective` that a glossary gave or that corrects a row; empty if none does."""
    for verdict in reversed(effective):
        is_glossary_term = verdict.accepted and verdict.source == SourceKind.GLOSSARY
        rows = (row for row in history if row.id < verdict.id or not row.accepted)
        if is_glossary_term or (verdict.is_explicit and any(_is_correction(verdict, row) for row in rows)):
            return verdict.term
    return ""


def _find_unqueried_submissions(verdicts: Sequence[Verdict]) -> set[int]:
    """Return the ids of glossaries and rulings, and of tables and API calls that accept nearly every row."""
    counts = Counter((v.submission, v.accepted) for v in verdicts if v.source != SourceKind.TASK)
    submission_ids = {verdict.submission for verdict in verdicts if not verdict.was_queried}
    for (submission, accepted), count in counts.items():
        if accepted and count >= max(_MIN_ACCEPTED_COUNT, _MIN_ACCEPTED_FRACTION * (count + counts[submission, False])):
            submission_ids.add(submission)
    return submission_ids
