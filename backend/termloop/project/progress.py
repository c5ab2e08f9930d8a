"""A project's status: counts, quality estimates and annotator statistics."""

from collections import Counter
from dataclasses import asdict, dataclass

import numpy as np

from termloop.learning.audit import Estimate, estimate_quality
from termloop.project.agreement import Agreement, AnnotatorStatistics, compute_agreements, compute_annotator_statistics
from termloop.project.encoding import EncoderStatus
from termloop.project.project import Project
from termloop.project.review.tasks import TaskState
from termloop.project.rounds import Round
from termloop.project.settings import Shares
from termloop.project.verdicts.decisions import Status

YIELD_WINDOW = 100


@dataclass(frozen=True)
class Progress:
    """The result of `progress`. Every integer field is a count."""

    project: str
    """The project directory."""
    settings: dict[str, object]
    documents: int
    candidates: int
    verdicts: int
    """Only each annotator's latest on each term."""
    accepted: int
    rejected: int
    disputed: int
    predicted: int
    """Unjudged candidates at or above the published model's threshold."""
    unjudged: int
    not_in_documents: list[str]
    """Accepted terms that no document contains, which may be typos. Those of imported glossaries are omitted."""
    disputes: list[str]
    """The disputed terms."""
    recent_yield: float | None
    """The accepted fraction of the last `YIELD_WINDOW` answers; None while there are fewer."""
    estimate: Estimate | None
    shares: Shares
    annotators: dict[str, AnnotatorStatistics]
    agreement: list[Agreement]
    sheets: dict[str, int]
    passages: dict[str, int]
    """Like `sheets`, the number of tasks in each `TaskState`."""
    model_version: str
    model_is_current: bool
    rounds: int
    last_round: Round | None
    encoder: EncoderStatus


def progress(project: Project) -> Progress:
    """Return the counts, estimates and annotator statistics of `project`, which `status` prints. Never trains."""
    snapshot, decisions, model = project.trainer.get_state()
    index, rounds, samples = snapshot.index, project.rounds(), project.tasks.get_audit_samples()
    verdicts, tasks = project.verdicts.list_verdicts(), project.tasks.list_tasks()
    status_counts = Counter(decision.status for decision in decisions.by_key.values())
    task_counts = Counter((bool(task.passage), task.state) for task in tasks)
    recent = [verdict.accepted for verdict in verdicts if verdict.was_queried and verdict.is_effective][-YIELD_WINDOW:]
    sampled = zip(samples.values(), map(decisions.by_key.get, index.compute_keys(list(samples)).tolist()), strict=True)
    audit = [(sample, d.status == Status.ACCEPTED) for sample, d in sampled if d and d.status != Status.DISPUTED]
    unjudged = np.delete(model.probabilities, decisions.judged)
    typed = [d.term for d in decisions.filter_status(Status.ACCEPTED) if d.candidate < 0 and not d.in_glossary]
    return Progress(
        project=str(project.folder),
        settings=asdict(project.settings),
        documents=len(index.sources),
        candidates=len(index),
        verdicts=sum(len(decision.verdicts) for decision in decisions.by_key.values()),
        accepted=status_counts[Status.ACCEPTED],
        rejected=status_counts[Status.REJECTED],
        disputed=status_counts[Status.DISPUTED],
        predicted=int((unjudged >= model.threshold).sum()),
        unjudged=len(unjudged),
        not_in_documents=[term for term, match in zip(typed, snapshot.attest_terms(typed), strict=True) if not match],
        disputes=[decision.term for decision in decisions.filter_status(Status.DISPUTED)],
        recent_yield=sum(recent) / YIELD_WINDOW if len(recent) == YIELD_WINDOW else None,
        estimate=estimate_quality(unjudged, model.threshold, int(decisions.labels.accepted.sum()), audit),
        shares=project.shares,
        annotators=compute_annotator_statistics(verdicts, index, tasks, project.verdicts.get_annotation_metrics()),
        agreement=compute_agreements(verdicts, index),
        sheets={state.value: task_counts[False, state] for state in TaskState},
        passages={state.value: task_counts[True, state] for state in TaskState},
        model_version=model.version,
        model_is_current=not project.trainer.is_round_due(),
        rounds=len(rounds),
        last_round=rounds[-1] if rounds else None,
        encoder=project.encoding.get_status(),
    )
