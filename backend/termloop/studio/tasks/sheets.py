"""Sheets as Label Studio tasks: planning, pre-ticks and parsing of annotations."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Any

from termloop.nlp.term_splitting import split_typed_terms
from termloop.project.review.questions import plan_sheets
from termloop.project.review.tasks import Purpose, TaskRecord
from termloop.project.training import PRE_TICK_THRESHOLD
from termloop.project.verdicts.decisions import Status
from termloop.project.verdicts.mirroring import MirroredTask, ParsedAnnotation
from termloop.project.verdicts.submissions import Answer
from termloop.studio.tasks.annotations import (
    INITIAL_STATE_FIELD,
    build_annotation,
    iter_result_values,
    list_annotations,
)
from termloop.studio.tasks.base import Json, NewTask, TaskKind, get_task_origin, get_task_state
from termloop.studio.tasks.sheet_data import build_sheet_data, get_sheet_terms

# Holding Ctrl+Enter gives about 0.4 s a sheet; reading ten terms and no context takes over 3 s.
_READING_SECONDS_PER_ROW = 0.2
_DECIDED_PROBABILITIES = {Status.ACCEPTED: 1.0, Status.REJECTED: 0.0}
_SHOWN_PREFIX = "ticked:"
"""Keeps the hidden field from being empty, since Label Studio drops an empty text."""


class SheetTasks(TaskKind):
    """Sheets of candidates, in which annotators tick the terms."""

    name = "sheets"
    config_file = "sheet.xml"
    instructions_file = "instructions.html"
    hidden_columns = ("purpose", "hint", "candidates", "unsure")

    def plan_tasks(self, count: int, annotators: Sequence[str]) -> list[NewTask]:
        """Return up to `count` unrestricted sheets, plus any restricted sheets that are due for `annotators`."""
        plans = plan_sheets(self._project, count, self._strategy, annotators)
        first_number = len(self._project.tasks.list_tasks()) + 1 if plans else 0
        numbered_plans = enumerate(plans, first_number)
        return [NewTask(build_sheet_data(number, plan), plan.excluded_annotators) for number, plan in numbered_plans]

    def parse_task(self, task: Json, annotators: Mapping[int, str]) -> MirroredTask | None:
        """Return `task` parsed, or None if it is not a sheet. `annotators` maps account ids to names."""
        terms = get_sheet_terms(task)
        if not terms:
            return None
        annotations = [_read_annotation(task, annotation, annotators) for annotation in list_annotations(task)]
        record = TaskRecord(get_task_origin(task), terms, get_task_state(task, annotations), _get_purpose(task))
        return MirroredTask(record, annotations)

    def predict(self, label_config: str, tasks: Sequence[Any]) -> list[Json] | None:
        """Return the pre-ticks for each of `tasks`, or None if `label_config` is neither empty nor a sheet's.

        A row shows its term's current decision, or else the model's prediction. Audits and reviews show only
        decisions. Second opinions, tie-breaks and rechecks show nothing.
        """
        if label_config and "$candidates" not in label_config:
            return None
        terms_by_task = list(map(_get_predictable_terms, tasks))
        all_terms = list(chain.from_iterable(terms_by_task))
        snapshot, decisions, model = self._project.trainer.get_state()
        model_probabilities = model.get_probabilities(snapshot.index.find_candidates(all_terms))
        row_decisions = map(decisions.by_key.get, snapshot.index.compute_keys(all_terms).tolist())
        overrides = (_DECIDED_PROBABILITIES.get(decision.status) if decision else None for decision in row_decisions)
        rows = zip(overrides, model_probabilities, strict=True)
        predictions = []
        for task, terms in zip(tasks, terms_by_task, strict=True):
            uses_model = bool(terms) and _get_purpose(task) == Purpose.TRAINING
            probabilities = [
                probability * uses_model if override is None else override
                for override, probability in islice(rows, len(terms))
            ]
            if uses_model or any(probabilities):
                predictions.append(_build_prediction(probabilities, model.version, INITIAL_STATE_FIELD in label_config))
            else:
                predictions.append({"result": [], "model_version": model.version})
        return predictions


def _get_purpose(task: Json) -> Purpose:
    return next((purpose for purpose in Purpose if purpose == task["data"].get("purpose")), Purpose.TRAINING)


def _get_predictable_terms(task: Any) -> tuple[str, ...]:
    terms = get_sheet_terms(task)
    return terms if terms and not _get_purpose(task).repeats_judged_terms else ()


def _build_prediction(probabilities: Sequence[float], version: str, has_shown_field: bool) -> Json:
    ticks = [f"r{number}" for number, probability in enumerate(probabilities, 1) if probability >= PRE_TICK_THRESHOLD]
    confidences = [max(probability, 1 - probability) for probability in probabilities]
    results = [{"from_name": "ticks", "to_name": "sheet", "type": "choices", "value": {"choices": ticks}}]
    if has_shown_field:
        value = {"text": [" ".join([_SHOWN_PREFIX, *ticks])]}
        results.append({"from_name": INITIAL_STATE_FIELD, "to_name": "sheet", "type": "textarea", "value": value})
    return {"result": results, "score": round(sum(confidences) / len(confidences), 4), "model_version": version}


def parse_typed_terms(annotation: Json) -> list[str]:
    """Return the terms in the missed-term field of `annotation`."""
    return [term for text in _get_strings(annotation, "missed", "text") for term in split_typed_terms(text)]


def _read_annotation(task: Json, annotation: Json, annotators: Mapping[int, str]) -> ParsedAnnotation:
    """A row that is marked unsure gives no verdict, ticked or not."""
    terms_by_row = {f"r{number}": term for number, term in enumerate(get_sheet_terms(task), 1)}
    unsure_rows = terms_by_row.keys() & _get_strings(annotation, "unsure", "choices")
    judged = {row: term for row, term in terms_by_row.items() if row not in unsure_rows}
    ticked_rows = judged.keys() & _get_strings(annotation, "ticks", "choices")
    flipped_rows = ticked_rows ^ (judged.keys() & _get_pre_ticks(task, annotation))
    typed_terms = parse_typed_terms(annotation)
    answers = {term: Answer(term, row in ticked_rows, row in flipped_rows) for row, term in judged.items()}
    answers |= {term: Answer(term, True) for term in typed_terms}
    min_seconds = 0 if flipped_rows or typed_terms or unsure_rows else _READING_SECONDS_PER_ROW * len(terms_by_row)
    return build_annotation(annotation, annotators, answers.values(), len(flipped_rows), min_seconds)


def _get_pre_ticks(task: Json, annotation: Json) -> list[str]:
    """Return the rows that were ticked when the sheet opened: from the hidden field, the prediction or the data."""
    for text in _get_strings(annotation, INITIAL_STATE_FIELD, "text"):
        return text.split()
    for prediction in task.get("predictions") or []:
        if prediction["id"] == annotation.get("parent_prediction"):
            return _get_strings(prediction, "ticks", "choices")
    return [row["value"] for row in task["data"].get("candidates", []) if row.get("selected")]


def _get_strings(annotation: Json, control: str, key: str) -> list[str]:
    """Return the strings under `key` in the results of `control`. Each result has one string or a list."""
    entries = (value.get(key) for value in iter_result_values(annotation, control))
    items = chain.from_iterable(entry if isinstance(entry, list) else [entry] for entry in entries)
    return [item for item in items if isinstance(item, str)]
