"""Parsing of Label Studio's annotations, for every kind of task."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

from termloop.project.verdicts.mirroring import ParsedAnnotation
from termloop.project.verdicts.submissions import Answer, format_timestamp
from termloop.studio.tasks.base import Json

INITIAL_STATE_FIELD = "termloop_shown"
"""A hidden field in which a prediction lists what it shows, and which the annotation inherits.

The annotation's "parent_prediction" is unreliable: it is lost when a draft is resumed or the prediction is deleted.
"""


def list_annotations(task: Json) -> list[Json]:
    """Return the annotations of `task` without the skips, which give no verdicts even if they have results."""
    return [annotation for annotation in task["annotations"] if not annotation.get("was_cancelled")]


def iter_result_values(annotation: Json, control: str | None = None) -> Iterator[Json]:
    """Yield the "value" of each well-formed result of `annotation`, which may also be a prediction.

    With `control`, yield only the results of the control tag of that name.
    """
    results = annotation.get("result")
    for result in results if isinstance(results, list) else ():
        match result:
            case {"value": Mapping() as value} if control in (None, result.get("from_name")):
                yield value


def build_annotation(
    annotation: Json, annotators: Mapping[int, str], answers: Iterable[Answer], flip_count: int, min_seconds: float
) -> ParsedAnnotation:
    """Return Label Studio's `annotation` with its parsed `answers`, of which `flip_count` changed what was shown.

    `annotators` maps account ids to names. The answers are dropped if the task was unread: if it was open for under
    `min_seconds`, or if "Create Annotations From Predictions" made the annotation, which then has a parent prediction
    and no lead time. A script's annotation has neither, and counts as read.
    """
    seconds = annotation.get("lead_time")
    was_read = not annotation.get("parent_prediction") if seconds is None else not 0 < seconds < min_seconds
    author_id, editor_id = annotation["completed_by"], annotation.get("updated_by")
    # The id is null if the account has been deleted.
    author = annotators.get(author_id, f"user {author_id}" if author_id else f"author of annotation {annotation['id']}")
    return ParsedAnnotation(
        id=annotation["id"],
        author=author,
        editor=annotators.get(editor_id, f"user {editor_id}") if editor_id else author,
        updated_at=format_timestamp(datetime.fromisoformat(annotation["updated_at"])),
        answers=tuple(answers) if was_read else (),
        seconds=seconds,
        flips=flip_count,
        was_read=was_read,
    )
