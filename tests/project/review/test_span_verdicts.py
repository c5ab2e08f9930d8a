import re

import pytest

from support import get_statuses, mirror_sheet, predict_terms
from termloop import Project
from termloop.project.agreement import compute_annotator_statistics
from termloop.project.corrections import send_back
from termloop.project.review.span_verdicts import ShownSpan, derive_span_answers, find_unmarked_candidates
from termloop.project.review.tasks import TaskRecord, TaskState

TEXT = "A worn impeller stops the fuel pump relay. Two fuel pumps lower the flow  rate weekly."


@pytest.fixture(scope="module")
def index(template_directory):
    return Project(template_directory).snapshot.index


def find_span(phrase):
    return re.search(phrase, TEXT).span()


@pytest.mark.parametrize(
    ("predicted", "accepted", "marked", "expected"),
    [
        (["impeller", "weekly"], [], ["impeller"], {"impeller": True, "weekly": False}),
        ([], [], ["flow  rate", "stops the"], {"flow rate": True, "stops the": True}),
        (["fuel pump"], [], ["fuel pump relay"], {"fuel pump relay": True}),
        (["worn impeller"], [], ["impeller"], {"impeller": True}),
        (["fuel pump", "fuel pumps"], [], ["fuel pumps"], {"fuel pumps": True}),
        (["relay"], ["impeller"], ["impeller"], {"relay": False}),
        ([], ["impeller"], [], {}),
        ([], ["fuel pumps"], ["fuel pumps", "fuel pump"], {}),
    ],
    ids=[
        "deleted",
        "missed",
        "lengthened",
        "trimmed",
        "one of two",
        "accepted",
        "accepted and deleted",
        "accepted in another form",
    ],
)
def test_marks_are_converted_to_answers(index, predicted, accepted, marked, expected):
    shown = [ShownSpan(*find_span(phrase), phrase in accepted) for phrase in predicted + accepted]
    answers = derive_span_answers(TEXT, shown, list(map(find_span, marked)), index)
    assert {answer.term: answer.accepted for answer in answers} == expected


@pytest.mark.parametrize(
    ("selection", "term"),
    [
        (" fuel pump. ", "fuel pump"),
        ("(“fuel pump”),", "fuel pump"),
        ("fuel pump).", "fuel pump"),
        ("…cafe\u0301\r\nfilter", "café filter"),
        *((term, term) for term in ["poly(A)", "(R)-limonene", "C++", ".NET", "U.S.", "Ohm's law"]),
        *((non_term, None) for non_term in [" ", "12.", "😀", "very " * 70]),
    ],
)
def test_a_mark_is_trimmed_and_normalized(index, selection, term):
    assert derive_span_answers(selection, [], [(0, len(selection))], index) == ([(term, True, True)] if term else [])


def test_unmarked_candidates_are_negative_examples_but_have_no_decision(project):
    def get_unmarked_terms():
        index, decisions = project.snapshot.index, project.verdicts.get_decisions()
        return set(map(index.get_term, find_unmarked_candidates(project.tasks.list_tasks(), index, decisions).tolist()))

    verdicts = (("fuel pump relay", True), ("weekly", False))
    project.record(dict(verdicts))
    project.run_round()
    (before,) = predict_terms(project, ["worn impeller"])[1]
    project.verdicts.withdraw_action(project.verdicts.list_actions()[0])

    answered = TaskRecord("sheet:1", (), TaskState.ANSWERED, passage="A worn impeller, a fuel pump relay, weekly.")
    skipped = TaskRecord("sheet:2", (), TaskState.SKIPPED, passage="The brake disc.")
    mirror_sheet(project, answered, verdicts, "ann")
    mirror_sheet(project, skipped)
    assert get_unmarked_terms() == {"worn", "impeller", "worn impeller"}
    project.run_round()
    assert 0 < predict_terms(project, ["worn impeller"])[1][0] < before
    assert get_statuses(project) == {"fuel pump relay": "accepted", "weekly": "rejected"}

    send_back(project, "ann")
    assert get_unmarked_terms() == set()


def test_a_passage_with_many_terms_is_not_a_glossary_and_has_no_flip_rate(project):
    verdicts = tuple((project.snapshot.index.get_term(candidate), True) for candidate in range(25))
    passage = TaskRecord("sheet:1", ("impeller",), TaskState.ANSWERED, passage=TEXT)
    mirror_sheet(project, passage, verdicts, "ann", 30, 9)
    snapshot, decisions, _ = project.trainer.get_state()
    assert (len(decisions.labels), len(decisions.labels.unqueried)) == (25, 0)
    tasks, efforts = project.tasks.list_tasks(), project.verdicts.get_annotation_metrics()
    statistics = compute_annotator_statistics(project.verdicts.list_verdicts(), snapshot.index, tasks, efforts)
    assert statistics["ann"].flip_rate is None
