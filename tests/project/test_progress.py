from support import TERMS, import_text, mirror_sheet
from termloop import (
    Shares,
    progress,
)
from termloop.project.review.tasks import TaskRecord, TaskState
from termloop.report.advice import build_advice


def test_the_advice_follows_the_estimates_and_ignores_glossary_terms_that_the_documents_lack(project):
    def answer_and_advise(question_count):
        project.record({question.term: question.term in TERMS for question in project.ask(question_count)})
        return build_advice(progress(project))[0]

    project.shares = Shares(audit=0.5)
    import_text(project, "old.txt", "\n".join(f"absent term {position}" for position in range(500)))
    assert answer_and_advise(20).startswith("Keep going. Estimates begin after about 40")
    assert "You have checked about" in answer_and_advise(20)
    status = progress(project)
    assert (status.estimate.audited, status.estimate.found, status.not_in_documents) == (20, status.accepted - 500, [])
    assert answer_and_advise(10_000).startswith("You are done")


def test_status_counts_passages_separately_from_sheets(project, cli):
    mirror_sheet(project, TaskRecord("sheet:a", (), TaskState.ANSWERED, passage="An impeller."), {"impeller": True})
    lines = [" ".join(line.split()) for line in cli("status")[1].splitlines()]
    assert {"Passages 1 answered", "Annotators lead: 1 verdict"} <= set(lines)
    assert not [line for line in lines if line.startswith("Sheets")]
