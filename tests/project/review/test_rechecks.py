from dataclasses import replace

import numpy as np
import pytest

from support import get_statuses, mirror_sheet
from termloop import settle
from termloop.project.model_registry import ModelRegistry
from termloop.project.review import rechecks
from termloop.project.review.questions import plan_sheets
from termloop.project.review.tasks import Purpose, TaskRecord, TaskState


@pytest.fixture
def terms(project, monkeypatch):
    """Thirty terms that "ann" has judged. The model gives the first twelve a falling probability of being a slip."""
    monkeypatch.setattr(rechecks, "MIN_LABEL_COUNT", 20)
    index, get_model = project.snapshot.index, ModelRegistry.get_model
    candidates = np.flatnonzero(np.diff(index.form_offsets) == 1)[:30]
    slip_probabilities = np.zeros(len(index))
    slip_probabilities[candidates[:12]] = np.linspace(0.8, 0.6, 12)
    monkeypatch.setattr(
        ModelRegistry, "get_model", lambda *a: replace(get_model(*a), slip_probabilities=slip_probabilities)
    )
    terms = list(map(index.get_term, candidates.tolist()))
    project.record({term: position % 2 == 0 for position, term in enumerate(terms)}, "ann")
    return terms


def list_rechecks(project, count=20, strategy="learn", annotator=None):
    questions = project.ask(count, strategy, annotator=annotator)
    assert len({question.term for question in questions}) == count
    assert all(question.suggestion is None for question in questions if question.purpose == Purpose.RECHECK)
    return [question.term for question in questions if question.purpose == Purpose.RECHECK]


def test_a_table_rechecks_the_least_believable_verdicts_once_in_a_fifth_of_its_rows(project, terms):
    assert list_rechecks(project) == list_rechecks(project) == terms[:4]
    project.record({terms[0]: False, terms[1]: False, terms[2]: True, terms[3]: True}, "ann")
    assert [get_statuses(project)[term] for term in terms[:4]] == ["rejected", "rejected", "accepted", "accepted"]
    assert list_rechecks(project) == terms[4:8]


def test_rechecks_stop_when_they_change_nothing(project, terms):
    asked = list_rechecks(project, 40)
    project.record({term: terms.index(term) % 2 == 0 for term in asked} | {"a new term": True}, "ann")
    assert (asked, list_rechecks(project, 40)) == (terms[:8], [])


def test_rulings_confirmed_verdicts_and_other_peoples_tables_get_no_recheck(project, terms):
    settle(project, terms[:1], True)
    project.record({terms[1]: False}, "bob")
    assert list_rechecks(project, annotator="ann") == terms[2:6]
    assert list_rechecks(project, annotator="eve") == list_rechecks(project, strategy="harvest") == []


def test_a_recheck_sheet_is_full_is_planned_once_and_overrides_the_first_answer(project, terms):
    (plan,) = (plan for plan in plan_sheets(project, 3) if plan.purpose == Purpose.RECHECK)
    assert [question.term for question in plan.questions] == terms[:10]
    sheet = TaskRecord("sheet:a", tuple(terms[:10]), TaskState.OPEN, Purpose.RECHECK)
    mirror_sheet(project, sheet)
    assert Purpose.RECHECK not in [plan.purpose for plan in plan_sheets(project, 3)]
    mirror_sheet(project, replace(sheet, state=TaskState.ANSWERED), dict.fromkeys(terms[:10], True), "ann")
    assert {get_statuses(project)[term] for term in terms[:10]} == {"accepted"}
