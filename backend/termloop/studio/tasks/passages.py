"""Span annotation: passages as Label Studio tasks, and span predictions for any project with span labels.

Label Studio counts offsets in code points, as Python does. End offsets are exclusive.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from werkzeug.exceptions import RequestEntityTooLarge

from termloop.errors import TermloopError
from termloop.io.archives import parse_xml
from termloop.project.review.passage_selection import Passage, select_passages
from termloop.project.review.span_verdicts import ShownSpan, derive_span_answers
from termloop.project.review.tasks import TaskRecord
from termloop.project.review.term_matcher import Mention, TermMatcher, select_highlights
from termloop.project.verdicts.mirroring import MirroredTask, ParsedAnnotation
from termloop.studio.tasks.annotations import (
    INITIAL_STATE_FIELD,
    build_annotation,
    iter_result_values,
    list_annotations,
)
from termloop.studio.tasks.base import Json, NewTask, TaskKind, get_task_origin, get_task_state

MAX_CHARACTERS = 5_000_000
"""The limit on the total length of the texts in one request."""
# Holding Ctrl+Enter gives about 0.4 s a task. This rate is a thousand words a minute.
_READING_SECONDS_PER_CHARACTER = 0.01
_MIN_READING_SECONDS = 1


class PassageTasks(TaskKind):
    """Passages in which annotators correct the highlighted terms. "asks" lists the terms that a passage queries."""

    name = "passages"
    config_file = "passage.xml"
    instructions_file = "passage-instructions.html"
    hidden_columns = ("asks",)

    def plan_tasks(self, count: int, annotators: Sequence[str]) -> list[NewTask]:
        """Return up to `count` passages. None is restricted, so `annotators` is unused."""
        if count < 1:
            return []
        # Tasks are read before decisions, so a task that is answered in between is in both and never in neither.
        records, seed = self._project.tasks.list_tasks(), self._project.settings.seed
        snapshot, decisions, model = self._project.trainer.get_state()
        passages = select_passages(snapshot.index, model, decisions, records, count, self._strategy, seed)
        first_number = sum(bool(record.passage) for record in records) + 1
        return [NewTask(_build_task_data(number, passage)) for number, passage in enumerate(passages, first_number)]

    def parse_task(self, task: Json, annotators: Mapping[int, str]) -> MirroredTask | None:
        """Return `task` parsed, or None if it is not a passage. `annotators` maps account ids to names."""
        match task:
            case {"data": {"termloop": str(), "passage": str(text), "asks": [*terms]}}:
                annotations = [self._read_annotation(task, item, annotators) for item in list_annotations(task)]
                state = get_task_state(task, annotations)
                record = TaskRecord(get_task_origin(task), tuple(map(str, terms)), state, passage=text)
                return MirroredTask(record, annotations)
        return None

    def predict(self, label_config: str, tasks: Sequence[Any]) -> list[Json] | None:
        """Return the highlights for each of `tasks`, or None if `label_config` has no span labels on a plain text."""
        schema = _parse_span_schema(label_config)
        if not schema:
            return None
        texts = list(map(schema.get_text, tasks))
        if sum(map(len, texts)) > MAX_CHARACTERS:
            raise RequestEntityTooLarge(f"Send at most {MAX_CHARACTERS:,} characters of text at a time.")
        snapshot, decisions, model = self._project.trainer.get_state()
        networks = model.networks or self._project.encoding.saved_networks
        new_terms = self._project.tagger.find_new_terms(texts, snapshot.index, networks, self._project.settings)
        matcher = TermMatcher(snapshot.index, model.probabilities, decisions, new_terms=new_terms)
        mentions_by_text = matcher.find_mentions(texts)
        return [
            schema.build_prediction(text, select_highlights(mentions), model.version)
            for text, mentions in zip(texts, mentions_by_text, strict=True)
        ]

    def _read_annotation(self, task: Json, annotation: Json, annotators: Mapping[int, str]) -> ParsedAnnotation:
        text, parent_id = task["data"]["passage"], annotation.get("parent_prediction", 0)
        parents = [prediction for prediction in task.get("predictions") or [] if prediction.get("id") == parent_id]
        shown_spans = next(filter(None, map(_parse_shown_spans, [annotation, *parents])), [])
        marked_spans = {(start, end) for start, end in _iter_marked_spans(annotation) if 0 <= start < end <= len(text)}
        flip_count = len(marked_spans ^ {(span.start, span.end) for span in shown_spans})
        min_seconds = 0 if flip_count else max(_READING_SECONDS_PER_CHARACTER * len(text), _MIN_READING_SECONDS)
        answers = derive_span_answers(text, shown_spans, marked_spans, self._project.snapshot.index)
        return build_annotation(annotation, annotators, answers, flip_count, min_seconds)


def _build_task_data(number: int, passage: Passage) -> Json:
    source = passage.source + (f", page {passage.page}" if passage.page else "")
    return {"title": f"Passage {number}", "passage": passage.text, "document": source, "asks": list(passage.terms)}


def _iter_marked_spans(annotation: Json) -> Iterator[tuple[int, int]]:
    for value in iter_result_values(annotation):
        match value:
            case {"start": int(start), "end": int(end), "labels": [_, *_]}:
                yield start, end


def _parse_shown_spans(annotation: Json) -> list[ShownSpan]:
    """Return the spans in the hidden field of `annotation`, which may also be a prediction."""
    for value in iter_result_values(annotation, INITIAL_STATE_FIELD):
        match value:
            case {"text": [str(serialized)]}:
                with suppress(ValueError, TypeError, OverflowError, RecursionError):
                    triples = json.loads(serialized)
                    return [ShownSpan(int(start), int(end), bool(accepted)) for start, end, accepted in triples]
    return []


@dataclass(frozen=True)
class _SpanSchema:
    """The names that a labeling configuration uses for its text and its spans."""

    from_name: str
    """The name of the Labels tag."""
    to_name: str
    """The name of the Text tag."""
    data_key: str
    """The key of the text in a task's data. Dots separate nested keys."""
    label: str
    has_shown_field: bool
    """True for Termloop's own configuration, which also has the label "Accepted"."""

    def get_text(self, task: object) -> str:
        """Return the text of `task`, or an empty string if it has none."""
        value = task
        for key in ("data", *self.data_key.split(".")):
            value = value.get(key) if isinstance(value, Mapping) else None
        return value if isinstance(value, str) else ""

    def build_prediction(self, text: str, spans: Sequence[Mention], version: str) -> Json:
        """Return the prediction, by the model `version`, that highlights `spans` in `text`."""
        results: list[Json] = [
            {
                "id": f"term-{span.start}",
                "from_name": self.from_name,
                "to_name": self.to_name,
                "type": "labels",
                "score": round(span.probability, 4),
                "value": {
                    "start": span.start,
                    "end": span.end,
                    "text": text[span.start : span.end],
                    "labels": ["Accepted" if span.accepted and self.has_shown_field else self.label],
                },
            }
            for span in spans
        ]
        if self.has_shown_field and spans:
            value = {"text": [json.dumps([ShownSpan(span.start, span.end, span.accepted) for span in spans])]}
            results.append(
                {"from_name": INITIAL_STATE_FIELD, "to_name": self.to_name, "type": "textarea", "value": value}
            )
        score = {"score": round(sum(span.probability for span in spans) / len(spans), 4)} if spans else {}
        return {"result": results, **score, "model_version": version}


def _parse_span_schema(label_config: str) -> _SpanSchema | None:
    """Of the labels on a plain text, use the first that is called Term or Terms, or else the first."""
    try:
        root = parse_xml(label_config.encode(errors="replace"), "The labeling configuration")
    except TermloopError:
        return None
    keys = {
        text.get("name"): text.get("value")[1:]
        for text in root.iter("Text")
        if text.get("value", "").startswith("$") and text.get("valueType") != "url"
    }
    has_shown_field = any(field.get("name") == INITIAL_STATE_FIELD for field in root.iter("TextArea"))
    first_schema = None
    for control in root.iter("Labels"):
        from_name, to_name = control.get("name"), control.get("toName")
        for label in control.iter("Label"):
            value = label.get("value")
            if from_name and to_name and to_name in keys and value:
                schema = _SpanSchema(from_name, to_name, keys[to_name], label.get("alias") or value, has_shown_field)
                if value.lower() in ("term", "terms"):
                    return schema
                first_schema = first_schema or schema
    return first_schema
