from collections import Counter
from itertools import count

import pytest

from support import TERMS, get_statuses, mirror_sheet
from termloop import Shares, TermloopError, progress, send_back, undo
from termloop.project.review.questions import plan_sheets
from termloop.project.review.tasks import TaskRecord, TaskState
from termloop.report.advice import build_advice

SHEET_NUMBERS = count()


def store_sheet(project, plan, annotator=None, answer=True, unsure_count=0, seconds=None, flips=0):
    """Store the sheet of `plan`: open, or answered by `annotator` except for its first `unsure_count` rows."""
    origin, terms = f"sheet:{next(SHEET_NUMBERS)}", tuple(question.term for question in plan.questions)
    state = TaskState.ANSWERED if annotator else TaskState.OPEN
    verdicts = tuple((term, answer) for term in terms[unsure_count:])
    sheet = TaskRecord(origin, terms, state, plan.purpose)
    mirror_sheet(project, sheet, verdicts if annotator else None, annotator, seconds, flips)
    return terms


def test_a_share_of_the_sheets_is_an_unticked_audit(project):
    project.shares = Shares(audit=0.25)
    plans = []
    for _ in range(8):
        plans += plan_sheets(project, 1)
        store_sheet(project, plans[-1])
    assert [plan.purpose for plan in plans] == ["teach", "teach", "teach", "audit"] * 2
    assert {question.suggestion for question in plans[3].questions} == {None}
    assert len({question.term for plan in plans for question in plan.questions}) == 80
    assert set(project.tasks.get_audit_samples()) == {
        question.term for plan in plans[3::4] for question in plan.questions
    }


def test_ask_repeats_unanswered_audit_samples_and_harvest_has_none(project):
    assert {question.purpose for question in project.ask(30, "harvest")} == {"teach"}
    first, second = ({question.term for question in project.ask(30) if question.purpose == "audit"} for _ in range(2))
    assert first == second == set(project.tasks.get_audit_samples())
    assert len(first) == 3


def test_second_opinions_and_tie_breaks_go_to_another_annotator(project):
    project.shares = Shares(audit=0, second_opinions=1)
    terms = store_sheet(project, plan_sheets(project, 1)[0], "first")
    assert plan_sheets(project, 0, annotators=["first"]) == []
    (plan,) = plan_sheets(project, 0, annotators=["first", "second"])
    assert (plan.purpose, plan.excluded_annotators) == ("second opinion", ("first",))
    assert set(store_sheet(project, plan, "second", answer=False)) == set(terms) == set(progress(project).disputes)

    assert plan_sheets(project, 0, annotators=["first", "second"]) == []
    assert not set(terms) & {q.term for name in (None, "first") for q in project.ask(20, annotator=name)}
    assert [question.purpose for question in project.ask(20, annotator="third")][:10] == ["tie-break"] * 10
    (plan,) = plan_sheets(project, 0, annotators=["first", "second", "third"])
    assert (plan.purpose, plan.excluded_annotators) == ("tie-break", ("first", "second"))
    store_sheet(project, plan, "third")
    assert set(get_statuses(project).values()) == {"accepted"}
    assert [(pair.first, pair.second, pair.shared, pair.agreed) for pair in progress(project).agreement] == [
        ("first", "second", 10, 0)
    ]


def test_second_opinions_follow_their_share_and_the_open_sheet_limit(project):
    project.shares = Shares(audit=0, second_opinions=0.25)
    terms = [question.term for question in project.ask(10_000)]
    project.record({term: position % 2 == 0 for position, term in enumerate(terms)}, "first")
    assert 0.15 < len(project.ask(10_000, annotator="second")) / len(terms) < 0.35
    for plan in plan_sheets(project, 0, annotators=["first", "second"]):
        store_sheet(project, plan)
    assert len(project.tasks.list_tasks()) == 2
    assert plan_sheets(project, 0, annotators=["first", "second"]) == []


def test_an_unsure_term_is_queried_last(project):
    project.shares = Shares(audit=0)
    unsure_term = store_sheet(project, plan_sheets(project, 1)[0], "first", unsure_count=1)[0]
    assert unsure_term not in get_statuses(project)
    assert [question.term for question in project.ask(10_000)][-1] == unsure_term


def test_sent_back_verdicts_stop_counting_and_go_to_another_annotator(project):
    project.shares = Shares(audit=0, second_opinions=0)
    for _ in range(5):
        store_sheet(project, plan_sheets(project, 1)[0], "hasty", seconds=3.0)
    careful_terms = store_sheet(project, plan_sheets(project, 1)[0], "careful", seconds=40.0, flips=4)
    statistics = progress(project).annotators
    assert [(statistics[name].seconds_per_sheet, statistics[name].flip_rate) for name in statistics] == [
        (3, 0),
        (40, 0.4),
    ]
    assert [line[:21] for line in build_advice(progress(project)) if "send-back" in line] == ["hasty changes only 0%"]

    assert send_back(project, "Hasty") == 50
    assert set(get_statuses(project)) == set(careful_terms)
    plans = plan_sheets(project, 0, annotators=["hasty", "careful"])
    assert {(plan.purpose, plan.excluded_annotators) for plan in plans} == {("review", ("hasty",))}
    reviewed_terms = store_sheet(project, plans[0], "careful", answer=False)
    assert {get_statuses(project)[term] for term in reviewed_terms} == {"rejected"}
    undo(project)
    assert Counter(get_statuses(project).values()) == {"accepted": 50, "disputed": 10}
    with pytest.raises(TermloopError, match="Those who have: careful, hasty"):
        send_back(project, "nobody")


def test_ask_returns_every_candidate_once(project):
    queried_terms = []
    while questions := project.ask(70):
        queried_terms += [question.term for question in questions]
        project.record({question.term: question.term in TERMS for question in questions})
    assert len(queried_terms) == len(set(queried_terms)) == len(project.snapshot.index)


def test_open_terms_are_not_queried_and_skipped_terms_come_last(project):
    first, second = (question.term for question in project.ask(2))
    sheets = [TaskRecord("sheet:a", (first,), TaskState.OPEN), TaskRecord("sheet:b", (second,), TaskState.SKIPPED)]
    for sheet in sheets:
        mirror_sheet(project, sheet)
    plans = [plan for plan in plan_sheets(project, 1000) if plan.purpose == "teach"]
    planned_terms = [question.term for plan in plans for question in plan.questions]
    assert first not in planned_terms
    assert planned_terms[-1] == second
    assert [question.term for question in project.ask(10_000) if question.purpose == "teach"][-2:] == [second, first]
