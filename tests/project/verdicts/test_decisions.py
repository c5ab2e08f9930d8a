from hypothesis import given
from hypothesis import strategies as st

from support import OFFLINE_SETTINGS, get_accepted_terms, get_statuses, mirror_sheet
from termloop import Document, Project
from termloop.project.review.tasks import TaskRecord, TaskState
from termloop.project.verdicts.decisions import Verdict, aggregate_verdicts


def test_an_annotators_latest_verdict_on_any_spelling_counts(project):
    project.record({"fuel pump": False})
    project.record({"Fuel Pumps": True})
    assert get_accepted_terms(project) == {"fuel pump"}
    assert len(project.verdicts.list_verdicts()) == 2


def test_a_disputed_term_is_not_exported_trained_on_or_queried(project):
    project.record({"impeller": True}, "first")
    project.record({"impeller": False}, "second")
    assert get_statuses(project) == {"impeller": "disputed"}
    assert not get_accepted_terms(project)
    assert len(project.verdicts.get_decisions().labels) == 0
    assert "impeller" not in [question.term for question in project.ask(10_000)]


@given(
    st.lists(st.tuples(st.sampled_from(["fuel pump", "FUEL-PUMPS"]), st.booleans(), st.sampled_from("abc")), min_size=1)
)
def test_a_decision_is_the_majority_of_the_annotators_latest_verdicts(template_directory, rows):
    verdicts = [Verdict(*row) for row in rows]
    (decision,) = aggregate_verdicts(verdicts, Project(template_directory).snapshot.index).by_key.values()
    latest_answers = list({annotator: answer for _, answer, annotator in rows}.values())
    accept_count, reject_count = latest_answers.count(True), latest_answers.count(False)
    assert decision.status == (
        "accepted" if accept_count > reject_count else "disputed" if accept_count == reject_count else "rejected"
    )


def test_a_rejection_does_not_affect_overlapping_terms(project):
    project.record({"annual report": False, "system": False})
    statuses = {entry.term: entry.status for entry in project.entries("all")}
    assert statuses["annual report"] == statuses["system"] == "rejected"
    assert {statuses["annual ring"], statuses["brake system"]} <= {"predicted", "unlikely"}


def test_a_word_and_an_acronym_have_separate_decisions(tmp_path):
    project = Project.create([Document("a", "The US market.")], tmp_path / "p", OFFLINE_SETTINGS)
    project.record({"us": False, "US": True})
    decided = [(entry.term, entry.status, entry.frequency) for entry in project.entries("all") if entry.score in (0, 1)]
    assert decided == [("US", "accepted", 1), ("us", "rejected", 0)]


def test_a_spelling_typed_in_place_of_a_row_names_the_term(project):
    sheet = TaskRecord("sheet:a", ("brake pads",), TaskState.ANSWERED)
    mirror_sheet(project, sheet, {"brake pads": False, "brake pad": True})
    assert get_accepted_terms(project) == {"brake pad"}
