from dataclasses import replace

import pytest

from termloop.candidates.index import Attestation, Context
from termloop.project.review.questions import Question, SheetPlan
from termloop.project.review.tasks import Purpose
from termloop.studio.tasks.sheet_data import build_sheet_data
from termloop.studio.tasks.sheets import SheetTasks

TERMS = [f"term {letter}" for letter in "abcdefghij"]


def build_question(term, probability=0.1, before="", after=""):
    return Question(term, Attestation(term, (term,), 1, 1, (Context(before, term, after, "a.txt"),)), probability)


def build_task(*questions, purpose=Purpose.TRAINING):
    plan = SheetPlan(purpose, [replace(question, purpose=purpose) for question in questions])
    return {"id": 1, "data": build_sheet_data(1, plan) | {"termloop": "key"}, "annotations": []}


def build_ticks(*rows):
    return {"from_name": "ticks", "value": {"choices": list(rows)}}


def build_unsure(*rows):
    return build_ticks(*rows) | {"from_name": "unsure"}


def build_typed(*texts):
    return {"from_name": "missed", "value": {"text": list(texts)}}


def read_sheet(*results, predictions=(), purpose=Purpose.TRAINING, **fields):
    """Parse a sheet whose first row was queued as ticked, and whose one annotation has `results` and `fields`."""
    task = build_task(*(build_question(term, 0.9 if term == "term a" else 0.1) for term in TERMS), purpose=purpose)
    annotation = {"id": 1, "result": list(results), "completed_by": 1, "updated_at": "2026-05-01T12:00:00+02:00"}
    task |= {"annotations": [annotation | fields], "predictions": predictions}
    return SheetTasks(project=None, strategy="learn").parse_task(task, {1: "lead"})


def test_ticked_rows_are_accepted_and_the_rest_rejected():
    results = [build_ticks("r2", "r10", "r99"), build_typed(" flow  meter ", "a; t(3;21)", " ")]
    (annotation,) = read_sheet(*results, lead_time=9).annotations
    accepted_terms = [term for term, accepted, _ in annotation.answers if accepted]
    assert accepted_terms == ["term b", "term j", "flow meter", "a", "t(3;21)"]
    assert len(annotation.answers) == 13
    assert (annotation.author, annotation.updated_at) == ("lead", "2026-05-01T10:00:00.000000Z")
    assert (annotation.seconds, annotation.flips) == (9, 3)


@pytest.mark.parametrize("results", [[], [build_ticks()], [{"from_name": "ticks"}, "junk"]])
def test_no_ticks_are_ten_rejections(results):
    assert read_sheet(*results).annotations[0].answers == tuple((term, False, term == "term a") for term in TERMS)


def test_an_unsure_row_gives_no_verdict_ticked_or_not():
    (annotation,) = read_sheet(build_ticks("r2", "r3"), build_unsure("r1", "r2", "r99"), lead_time=9).annotations
    assert annotation.answers == tuple((term, term == "term c", term == "term c") for term in TERMS[2:])
    assert annotation.flips == 1


def test_a_skip_gives_no_verdict_even_with_ticks():
    sheet = read_sheet(build_ticks("r1"), was_cancelled=True)
    assert (sheet.record.state, sheet.annotations) == ("skipped", [])


@pytest.mark.parametrize(
    ("results", "seconds", "state"),
    [
        ([build_ticks("r1")], 0.4, "unread"),
        ([build_ticks("r1")], 6, "answered"),
        ([build_ticks("r1")], None, "answered"),
        ([build_ticks("r1", "r2")], 0.4, "answered"),
        ([build_ticks("r1"), build_typed("pump")], 0.4, "answered"),
        ([build_ticks("r1"), build_unsure("r5")], 0.4, "answered"),
    ],
)
def test_only_an_unchanged_and_quickly_submitted_sheet_is_unread(results, seconds, state):
    sheet = read_sheet(*results, lead_time=seconds)
    assert (sheet.record.state, bool(sheet.annotations[0].answers)) == (state, state == "answered")


def test_unchanged_means_equal_to_the_prediction_that_was_shown():
    shown = {"predictions": [{"id": 4, "result": [build_ticks("r3")]}, {"id": 5, "result": []}], "parent_prediction": 4}
    assert read_sheet(build_ticks("r3"), lead_time=0.4, **shown).record.state == "unread"
    assert read_sheet(build_ticks("r1"), lead_time=0.4, **shown).record.state == "answered"


@pytest.mark.parametrize("purpose", [purpose for purpose in Purpose if purpose != Purpose.TRAINING])
def test_a_quality_control_sheet_is_unticked_and_titled_with_its_purpose(project, purpose):
    top_term = next(project.entries("predicted")).term
    task = build_task(build_question(top_term, 0.9), purpose=purpose)
    assert task["data"]["title"] == f"Sheet 1: {purpose}"
    assert not task["data"]["candidates"][0]["selected"]
    unticked, ticked = SheetTasks(project, "learn").predict("", [task, build_task(build_question(top_term))])
    assert (unticked["result"], ticked["result"][0]["value"]) == ([], {"choices": ["r1"]})
    fast, slow = (read_sheet(purpose=purpose, lead_time=seconds).record for seconds in (0.4, 8))
    assert (fast.state, slow.state, slow.purpose) == ("unread", "answered", purpose)
