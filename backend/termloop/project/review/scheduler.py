"""Query scheduling: review tables, sheets and the simulation all select candidates through `QueryScheduler`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from termloop.candidates.index import CandidateIndex
from termloop.constants import ROWS_PER_SHEET
from termloop.learning.audit import AuditSample, count_due_audits, sample_audit
from termloop.learning.query_strategies import apply_strategy
from termloop.nlp.spans import find_sorted
from termloop.project.review.rechecks import find_last_answer_id, rank_suspects
from termloop.project.review.tasks import Purpose, TaskRecord, TaskState
from termloop.project.settings import Shares
from termloop.project.training import TrainedModel
from termloop.project.verdicts.decisions import Decisions, Status
from termloop.type_aliases import Ints

_COOLDOWN_TASKS = 30
"""A term that was skipped or marked unsure is withheld for this many other tasks."""
# ANSWERED counts as a skip: a term that still needs the verdict for which it was on that sheet was marked unsure.
_SKIPPED_STATES = (TaskState.SKIPPED, TaskState.ANSWERED)
_MAX_RECHECK_SHARE = 0.2
_RECHECKING_STRATEGIES = ("learn", "balanced")


class ReviewHistory(NamedTuple):
    """What has been assigned to annotators so far."""

    tasks: Sequence[TaskRecord]
    """Oldest first."""
    audit_samples: Mapping[str, AuditSample]
    reserved_terms: Sequence[str]
    """The terms of other annotators' open review tables."""
    rechecks: Mapping[int, int] = MappingProxyType({})
    """By key, the terms that were selected for a recheck, each with the id of the last answer to any query by then."""


class QueryBatch(NamedTuple):
    """The candidates to query next."""

    training: Ints
    """Those that the query strategy selected, the most useful first."""
    audit: Ints
    new_samples: dict[str, AuditSample]
    """By term. The caller adds them to the history."""
    rechecks: Ints
    """Judged candidates whose verdict may be a slip."""
    new_rechecks: dict[int, int]
    """As in `ReviewHistory`, to which the caller adds them."""


@dataclass(frozen=True)
class RequeryGroup:
    """Terms that need another verdict for one purpose, from anyone but `excluded_annotators`."""

    purpose: Purpose
    excluded_annotators: tuple[str, ...]
    waiting_terms: list[str] = field(default_factory=list)
    open_terms: list[str] = field(default_factory=list)
    """Those that are on an open task already."""


class QueryScheduler:
    """Selects candidates for annotation from one snapshot. Does no I/O."""

    def __init__(
        self,
        index: CandidateIndex,
        decisions: Decisions,
        model: TrainedModel,
        history: ReviewHistory,
        shares: Shares,
        seed: int,
    ) -> None:
        """`decisions` and `model` refer to the candidates of `index`. `history` has the earlier queries.

        `shares` sets the rates of audits and second opinions, and `seed` fixes every random choice.
        """
        self._index, self._decisions, self._model, self._shares, self._seed = index, decisions, model, shares, seed
        self._tasks, self._samples, self._rechecks = history.tasks, history.audit_samples, history.rechecks
        self._task_positions: dict[int, list[int]] = defaultdict(list)  # by key: the indices of its tasks
        for position, task in enumerate(history.tasks):
            for key in index.compute_keys(task.terms).tolist():
                self._task_positions[key].append(position)
        # These are all arrays of candidates.
        self._open = np.setdiff1d(self._find_on_tasks(TaskState.OPEN), decisions.judged)
        reserved = self._find_candidates(index.compute_keys(history.reserved_terms))
        self._open_or_reserved = np.union1d(self._open, reserved)
        self._judged_or_sent_back = np.union1d(decisions.judged, self._find_candidates(decisions.sent_back_by_key))
        self._sampled = self._find_candidates(index.compute_keys(list(self._samples)))
        withheld = self._find_candidates(key for key, seen in self._task_positions.items() if self._is_withheld(seen))
        self._unavailable = np.unique(np.concatenate([self._judged_or_sent_back, self._open_or_reserved, withheld]))

    def select_for_table(self, count: int, strategy: str, annotator: str | None = None) -> QueryBatch:
        """Select `count` candidates by `strategy`. When no others are left, those on open tasks are repeated.

        With an `annotator`, only that person's own verdicts are rechecked.
        """
        return self._select_batch(count, strategy, 1, self._open, annotator)

    def select_for_sheets(self, count: int, strategy: str) -> QueryBatch:
        """Select `count` candidates by `strategy`. Audit samples and rechecks fill whole sheets."""
        # Before any verdict the uncertain candidates are mostly common words, which make a poor first sheet.
        if strategy == "learn" and not self._tasks and not self._decisions.by_key:
            strategy = "balanced"
        return self._select_batch(count, strategy, min(max(count, 1), ROWS_PER_SHEET), self._open[:0])

    def find_requeries(self) -> list[RequeryGroup]:
        """Return the terms that were sent back, are disputed, or are due a second opinion, in that order."""
        groups: dict[tuple[str, ...], RequeryGroup] = {}

        def add_term(key: int, term: str, purpose: Purpose, annotators: Collection[str]) -> None:
            tasks = [(position, self._tasks[position]) for position in self._task_positions.get(key, ())]
            if not self._is_withheld([i for i, t in tasks if t.purpose == purpose and t.state in _SKIPPED_STATES]):
                group = groups.setdefault((purpose, *annotators), RequeryGroup(purpose, tuple(annotators)))
                is_open = any(task.state == TaskState.OPEN for _, task in tasks)
                (group.open_terms if is_open else group.waiting_terms).append(term)

        for key, verdict in self._decisions.sent_back_by_key.items():
            add_term(key, verdict.term, Purpose.REANNOTATION, [verdict.annotator])
        for decision in self._decisions.filter_status(Status.DISPUTED):
            add_term(decision.key, decision.term, Purpose.TIE_BREAK, sorted(decision.verdicts))
        for key, decision in self._decisions.by_key.items():
            # Fibonacci hashing makes the key a uniform number, independent of the model and of the first answer.
            is_sampled = key * 0x9E3779B97F4A7C15 % 2**64 < self._shares.second_opinions * 2**64
            if is_sampled and len(decision.verdicts) == 1 and all(v.was_queried for v in decision.verdicts.values()):
                add_term(key, decision.term, Purpose.SECOND_OPINION, decision.verdicts)
        return list(groups.values())

    def _select_batch(
        self, count: int, strategy: str, block_size: int, fallback: Ints, annotator: str | None = None
    ) -> QueryBatch:
        """Audit samples and rechecks come in multiples of `block_size`. `fallback` fills what is left."""
        audit, new_samples = self._select_audit(count, strategy, block_size)
        training_count = count - ceil(len(audit) / block_size) * block_size
        recheck_share = _MAX_RECHECK_SHARE if strategy in _RECHECKING_STRATEGIES else 0
        recheck_limit = min(training_count, ceil(recheck_share * count / block_size) * block_size)
        rechecks = self._select_rechecks(recheck_limit, block_size, annotator)
        training_count -= len(rechecks)
        ranked = self._rank_training_candidates(training_count, strategy, audit, new_samples)
        samples_by_term = {self._index.get_term(candidate): sample for candidate, sample in new_samples.items()}
        last_answer_id = find_last_answer_id(self._decisions) if len(rechecks) else 0
        new_rechecks = dict.fromkeys(self._index.keys[rechecks].tolist(), last_answer_id)
        training = np.concatenate([ranked, fallback])[:training_count]
        return QueryBatch(training, audit, samples_by_term, rechecks, new_rechecks)

    def _select_rechecks(self, count: int, block_size: int, annotator: str | None) -> Ints:
        """Return up to `count` candidates, in blocks whose mean expected gain exceeds that of a new question."""
        candidates, gains = rank_suspects(self._index, self._decisions, self._model, self._rechecks, annotator)
        tasks = (task for task in self._tasks if task.state == TaskState.OPEN or task.purpose == Purpose.RECHECK)
        on_tasks = self._find_candidates(self._index.compute_keys([term for task in tasks for term in task.terms]))
        is_available = ~np.isin(candidates, np.r_[on_tasks, self._open_or_reserved])
        block_count = min(count, int(is_available.sum())) // block_size
        block_gains = gains[is_available][: block_count * block_size].reshape(-1, block_size).mean(axis=1)
        return np.asarray(candidates[is_available][: int((block_gains >= 1).sum()) * block_size])

    def _select_audit(self, count: int, strategy: str, block_size: int) -> tuple[Ints, dict[int, AuditSample]]:
        """Return the audit's part of `count` queries, unanswered earlier samples first, and the new samples."""
        decisions, model, sample_count = self._decisions, self._model, len(self._samples)
        pending = np.setdiff1d(self._sampled, self._unavailable)
        queried_count = sum(any(v.was_queried for v in d.verdicts.values()) for d in decisions.by_key.values())
        queried_count += len(np.setdiff1d(self._open_or_reserved, decisions.judged))
        due = count_due_audits(self._shares.audit, strategy, queried_count + count, sample_count - len(pending))
        due = min(due, count // 2 + block_size - 1, count) // block_size * block_size
        excluded = np.concatenate([self._unavailable, pending])
        new_samples = sample_audit(
            model.probabilities, model.threshold, excluded, due - len(pending), self._seed, queried_count, sample_count
        )
        return np.array([*pending.tolist(), *new_samples][:due], np.int64), new_samples

    def _rank_training_candidates(self, count: int, strategy: str, audit: Ints, new_samples: Iterable[int]) -> Ints:
        """Return the candidates of unread tasks, then up to `count` new ones, and last those reserved or withheld."""
        unavailable = np.concatenate([self._unavailable, self._sampled, np.fromiter(new_samples, np.int64)])
        unread = np.setdiff1d(self._find_on_tasks(TaskState.UNREAD), unavailable)
        excluded = np.concatenate([unavailable, unread])
        selected = select_candidates(self._index, self._model, excluded, count, strategy, self._seed)
        last_resort = np.setdiff1d(unavailable, np.concatenate([self._judged_or_sent_back, audit, self._open]))
        return np.concatenate([unread, selected, last_resort])

    def _is_withheld(self, task_positions: Sequence[int]) -> bool:
        """Return whether a term on these tasks was skipped twice, or was skipped once and shown recently."""
        skip_count = sum(self._tasks[position].state in _SKIPPED_STATES for position in task_positions)
        return skip_count > 1 or (skip_count == 1 and len(self._tasks) - task_positions[-1] <= _COOLDOWN_TASKS)

    def _find_on_tasks(self, state: TaskState) -> Ints:
        terms = [term for task in self._tasks if task.state == state for term in task.terms]
        return self._find_candidates(self._index.compute_keys(terms))

    def _find_candidates(self, keys: Iterable[int]) -> Ints:
        candidates = find_sorted(self._index.keys, np.fromiter(keys, np.uint64))
        return np.asarray(candidates[candidates >= 0])


def select_candidates(
    index: CandidateIndex, model: TrainedModel, excluded: Ints, count: int, strategy: str, seed: int
) -> Ints:
    """Return up to `count` candidates of `index` that are not `excluded`, the most useful first.

    `strategy` ranks them by the predictions of `model`. Its random numbers depend on `seed` and `len(excluded)`.
    """
    # Each form is a row of a gold list, so the form count weighs more than the frequency.
    log_impact = np.log(index.frequency) + 4 * np.log(np.diff(index.form_offsets))
    seeds = [seed, len(excluded)]
    return apply_strategy(strategy, model.probabilities, log_impact, excluded, count, seeds, model.covariance)
