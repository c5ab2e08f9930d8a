"""Label Studio's annotations as verdicts. Only the rows that differ from the stored ones are written."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

from termloop.errors import TermloopError
from termloop.project.project import Project
from termloop.project.review.tasks import Purpose, TaskRecord
from termloop.project.storage.verdict_tables import StoredSubmission
from termloop.project.verdicts.decisions import Verdict
from termloop.project.verdicts.submissions import Answer, SourceKind, Submission, validate_answer
from termloop.project.verdicts.writer import VerdictWriter

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ParsedAnnotation:
    """The current state of one submitted annotation."""

    id: int
    author: str
    editor: str
    """The annotator who saved it last."""
    updated_at: str
    """By Label Studio's clock, in the format of `format_timestamp`."""
    answers: tuple[Answer, ...]
    seconds: float | None = None
    flips: int = 0
    """As in `AnnotationMetrics`."""
    was_read: bool = True
    """False if it was submitted too quickly to have been read, or created from a prediction. It then has no answers."""


@dataclass(frozen=True)
class MirroredTask:
    """A task with all of its current annotations."""

    record: TaskRecord
    annotations: Sequence[ParsedAnnotation] = ()


def mirror_tasks(project: Project, tasks: Iterable[MirroredTask]) -> None:
    """Record `tasks` in `project`, and make their verdicts agree with their annotations. Idempotent."""
    with project.verdicts.open_writer() as writer:
        mirrors = [_TaskMirror(writer, task) for task in tasks]
        pending = [(annotation, mirror) for mirror in mirrors for annotation in mirror.annotations]
        # Timestamps are compared only within one pull, so they are all from one clock.
        for annotation, mirror in sorted(pending, key=lambda pair: pair[0].updated_at):
            mirror.write_changes(annotation)


class _TaskMirror:
    """The stored verdicts of one task, by annotation id."""

    def __init__(self, writer: VerdictWriter, task: MirroredTask) -> None:
        """Record `task` through `writer`, and withdraw the submissions of its deleted annotations."""
        self._writer, self._record, self.annotations = writer, task.record, task.annotations
        self._last_known_verdict_id = writer.tables.save_task(task.record)
        self._stored: dict[int, list[Verdict]] = {}
        submissions = writer.tables.select_submissions(task.record.origin)
        task_verdicts = writer.tables.select_verdicts(task.record.origin) if submissions else []
        links = _link_version_1_submissions(submissions, task.annotations)
        for submission in submissions:
            verdicts = [verdict for verdict in task_verdicts if verdict.submission == submission.id]
            annotation_id = links.get(submission.id, submission.annotation_id)
            if annotation_id is None or all(annotation.id != annotation_id for annotation in task.annotations):
                writer.withdraw(verdicts)
                writer.tables.withdraw_submission(submission.id)
                continue
            if submission.id in links:
                writer.tables.link_annotation(submission.id, annotation_id)
            self._stored.setdefault(annotation_id, []).extend(verdicts)

    def write_changes(self, annotation: ParsedAnnotation) -> None:
        """Withdraw the stored verdicts that `annotation` no longer has, and write its new rows.

        Label Studio keeps no history, so all rows of an annotation that is seen for the first time are attributed to
        its author. Later changes are attributed to its editor.
        """
        is_new, stored = annotation.id not in self._stored, self._stored.get(annotation.id, [])
        answers, errors = _validate_answers(annotation.answers)
        current_rows = {(answer.term, answer.accepted) for answer in answers}
        stored_rows = {(verdict.term, verdict.accepted) for verdict in stored}
        if not is_new and current_rows == stored_rows:
            return
        for error in errors:
            log.warning("An entry by %s in annotation %d gives no verdict. %s", annotation.editor, annotation.id, error)
        self._writer.withdraw([verdict for verdict in stored if (verdict.term, verdict.accepted) not in current_rows])
        annotator = annotation.author if is_new else annotation.editor
        changed = tuple(answer for answer in answers if (answer.term, answer.accepted) not in stored_rows)
        submission = Submission(SourceKind.TASK, self._record.origin, annotator, changed, at=annotation.updated_at)
        if stored:
            # An edit changes a row from its stored value, so it is explicit whatever the task first showed.
            submission = replace(submission, answers=tuple(one._replace(is_explicit=True) for one in changed))
        else:
            submission = replace(submission, seconds=annotation.seconds, flips=annotation.flips)
        is_tie_break = self._record.purpose in (Purpose.TIE_BREAK, Purpose.RECHECK)
        self._writer.write(replace(submission, annotation_id=annotation.id), self._last_known_verdict_id, is_tie_break)


def _link_version_1_submissions(
    submissions: Sequence[StoredSubmission], annotations: Sequence[ParsedAnnotation]
) -> dict[int, int]:
    """Map submission ids to annotation ids, which format version 1 did not store: by timestamp, or else by author."""
    linked_ids = {submission.annotation_id for submission in submissions}
    links: dict[int, int] = {}
    for submission_field, annotation_field in (("at", "updated_at"), ("annotator", "author")):
        for submission, annotation in product(submissions, annotations):
            is_unlinked = submission.annotation_id is None and submission.id not in links
            is_match = getattr(submission, submission_field) == getattr(annotation, annotation_field)
            if is_unlinked and is_match and annotation.id not in linked_ids:
                links[submission.id] = annotation.id
                linked_ids.add(annotation.id)
    return links


def _validate_answers(answers: Iterable[Answer]) -> tuple[list[Answer], list[TermloopError]]:
    """Label Studio has accepted the annotation already, so an invalid entry must not block its other rows."""
    valid_answers, errors = [], []
    for answer in answers:
        try:
            valid_answers.append(validate_answer(answer))
        except TermloopError as error:
            errors.append(error)
    return valid_answers, errors
