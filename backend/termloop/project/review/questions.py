"""The scheduler's choices as questions: the rows of a review table, or of sheets."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import batched, chain
from math import ceil

from termloop.candidates.index import Attestation
from termloop.constants import DEFAULT_STRATEGY, ROWS_PER_SHEET
from termloop.errors import TermloopError, require_choice
from termloop.learning.query_strategies import STRATEGIES
from termloop.project.review.scheduler import QueryBatch, QueryScheduler, ReviewHistory
from termloop.project.review.tasks import Purpose
from termloop.project.training import PRE_TICK_THRESHOLD
from termloop.type_aliases import Ints
lazy from termloop.project.project import Project

_MAX_OPEN_SHEETS = 2
"""The limit for each `RequeryGroup`."""


@dataclass(frozen=True)
class Question:
    """A term for an annotator to judge."""

    term: str
    attestation: Attestation
    probability: float
    purpose: Purpose = Purpose.TRAINING

    @property
    def suggestion(self) -> bool | None:
        """The pre-tick; None for any purpose but teaching, because a pre-tick would bias the answer."""
        return self.probability >= PRE_TICK_THRESHOLD if self.purpose == Purpose.TRAINING else None

    @property
    def related(self) -> tuple[str, ...]:
        """The term's abbreviations and long forms."""
        return self.attestation.abbreviations + self.attestation.long_forms


@dataclass(frozen=True)
class SheetPlan:
    """The content of a sheet that is to be created."""

    purpose: Purpose
    questions: list[Question]
    excluded_annotators: tuple[str, ...] = ()
    """The annotators who have already judged these terms."""


def plan_table(project: Project, count: int, strategy: str, annotator: str | None) -> list[Question]:
    """Return `count` questions of `project` by `strategy`, for `annotator`'s table.

    Runs a quick round if one is due, and starts the encoder in the background if that is.
    """
    if count < 1:
        raise TermloopError(f"count must be >= 1, got {count}. Ask for at least one candidate.")
    require_choice("strategy", strategy, STRATEGIES)
    project.trainer.ensure_updated()
    planner = _Planner(project, annotator)
    requeries = []
    for group in planner.scheduler.find_requeries():
        if group.purpose == Purpose.REANNOTATION or (annotator and annotator not in group.excluded_annotators):
            requeries += planner.build_requeries(group.waiting_terms[:count], group.purpose)
    requeries = requeries[: ceil(count / 2)]
    batch = planner.scheduler.select_for_table(count - len(requeries), strategy, annotator)
    questions = [*requeries, *chain.from_iterable(planner.build_batch(batch))]
    project.encoding.start_background()
    return questions


def plan_sheets(
    project: Project, count: int, strategy: str = DEFAULT_STRATEGY, annotators: Collection[str] = ()
) -> list[SheetPlan]:
    """Return `count` sheets of `project` by `strategy`, and any that are due for one of `annotators`. Never trains."""
    require_choice("strategy", strategy, STRATEGIES)
    planner, plans = _Planner(project), []
    for group in planner.scheduler.find_requeries():
        is_answerable = bool(set(annotators) - set(group.excluded_annotators))
        if is_answerable or group.purpose == Purpose.REANNOTATION:
            sheet_count = max(_MAX_OPEN_SHEETS - ceil(len(group.open_terms) / ROWS_PER_SHEET), 0)
            questions = planner.build_requeries(group.waiting_terms[: sheet_count * ROWS_PER_SHEET], group.purpose)
            plans += _split_sheets(questions, group.excluded_annotators if is_answerable else ())
    plans = [plan for plan in plans if len(plan.questions) == ROWS_PER_SHEET or plan.purpose != Purpose.SECOND_OPINION]
    batch = planner.scheduler.select_for_sheets(max(count, 0) * ROWS_PER_SHEET, strategy)
    return plans + [plan for questions in planner.build_batch(batch) for plan in _split_sheets(questions)]


class _Planner:
    """A scheduler over a project's stored history, for `annotator`'s table or else for sheets. Single use."""

    def __init__(self, project: Project, annotator: str | None = None) -> None:
        self._tasks, shares, seed = project.tasks, project.shares, project.settings.seed
        reservations = self._tasks.get_reservations()
        reserved_terms = [term for name, terms in reservations.items() if name != annotator for term in terms]
        # Tasks are read before decisions, so a sheet that is answered in between is in both and never in neither.
        tasks, samples = self._tasks.list_tasks(), self._tasks.get_audit_samples()
        history = ReviewHistory(tasks, samples, reserved_terms, self._tasks.get_rechecks())
        self._snapshot, decisions, self._model = project.trainer.get_state()
        self.scheduler = QueryScheduler(self._snapshot.index, decisions, self._model, history, shares, seed)

    def build_batch(self, batch: QueryBatch) -> list[list[Question]]:
        """Store what `batch` adds to the history, and return its teaching, recheck and audit questions, apart."""
        self._tasks.add_audit_samples(batch.new_samples)
        self._tasks.add_rechecks(batch.new_rechecks)
        return [
            self._build_questions(batch.training, Purpose.TRAINING),
            self.build_requeries(list(map(self._snapshot.index.get_term, batch.rechecks.tolist())), Purpose.RECHECK),
            self._build_questions(batch.audit, Purpose.AUDIT),
        ]

    def build_requeries(self, terms: Sequence[str], purpose: Purpose) -> list[Question]:
        """Return a question with `purpose` for each of `terms`, which need not be candidates."""
        pairs = zip(terms, self._snapshot.attest_terms(terms), strict=True)
        attestations = (attestation or Attestation.create_absent(term) for term, attestation in pairs)
        return [Question(attestation.term, attestation, 0.5, purpose) for attestation in attestations]

    def _build_questions(self, candidates: Ints, purpose: Purpose) -> list[Question]:
        attestations, probabilities = self._snapshot.index.get_attestations(candidates), self._model.probabilities
        pairs = zip(attestations, probabilities[candidates].tolist(), strict=True)
        return [Question(attestation.term, attestation, probability, purpose) for attestation, probability in pairs]


def _split_sheets(questions: list[Question], excluded_annotators: tuple[str, ...] = ()) -> list[SheetPlan]:
    sheets = batched(questions, ROWS_PER_SHEET, strict=False)
    return [SheetPlan(rows[0].purpose, list(rows), excluded_annotators) for rows in sheets]
