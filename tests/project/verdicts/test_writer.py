"""Verdict attribution without Label Studio. `tests/studio/sync/test_authorship.py` tests it with Label Studio."""

import pytest

from support import get_statuses, import_text, mirror_sheet, read_rows, write_table
from termloop import (
    TermloopError,
    export_questions,
    import_verdicts,
    merge_terms,
    rename_term,
    send_back,
    settle,
)
from termloop.project.review.tasks import TaskRecord, TaskState


def fill_verdicts(path, verdict):
    write_table(path, [row | {"verdict": verdict} for row in read_rows(path)])


def test_answers_after_a_send_back_count_but_the_old_file_does_not(project, tmp_path):
    path = tmp_path / "review.csv"
    export_questions(project, path, 2, "harvest", "ann")
    fill_verdicts(path, "yes")
    import_verdicts(project, path)
    terms = set(get_statuses(project))
    send_back(project, "ann")
    assert (import_verdicts(project, path).new, get_statuses(project)) == (0, {})
    export_questions(project, tmp_path / "other.csv", 4)
    (tmp_path / "moved").mkdir()
    path = path.rename(tmp_path / "moved/review.csv")
    assert (import_verdicts(project, path).new, get_statuses(project)) == (0, {})
    export_questions(project, path, 4, "harvest", "ann", force=True)
    fill_verdicts(path, "yes")
    assert import_verdicts(project, path).new == 4
    assert terms < set(get_statuses(project))


def test_a_table_names_its_annotator_without_its_suggestions(project):
    assert import_text(project, "a.csv", "term,verdict,forms,annotator\nimpeller,yes,impeller,bob\n").annotator == "bob"


def test_a_file_that_is_imported_again_does_not_undo_a_merge(project):
    table = "term,verdict\nimpeller,yes\ncavitation,no\nFuel pump,no\nfuel pump,yes\nfuel pumps,yes\n"
    import_text(project, "a.csv", table)
    merge_terms(project, "impeller", "cavitation")
    verdict_count = len(project.verdicts.list_verdicts())
    assert (import_text(project, "a.csv", table).edits, len(project.verdicts.list_verdicts())) == (0, verdict_count)
    assert get_statuses(project) == {"impeller": "accepted", "fuel pump": "accepted"}


def test_a_file_with_one_changed_row_rewrites_no_other(project):
    import_text(project, "a.csv", "term,verdict\nimpeller,yes\nweekly,yes\n")
    project.record({"impeller": False})
    assert import_text(project, "a.csv", "term,verdict\nimpeller,yes\nweekly,no\n").new == 1
    assert get_statuses(project) == {"impeller": "rejected", "weekly": "rejected"}


def test_every_source_has_the_same_limit_on_a_terms_length(project):
    term = "x" * 351
    writes = [
        lambda: project.record({term: True}),
        lambda: settle(project, [term], accepted=False),
        lambda: import_text(project, "a.txt", term),
        lambda: rename_term(project, "impeller", term),
    ]
    for write in writes:
        with pytest.raises(TermloopError, match="over 300 characters"):
            write()
    mirror_sheet(project, TaskRecord("sheet:a", ("impeller",), TaskState.ANSWERED), {"impeller": True, term: True})
    assert get_statuses(project) == {"impeller": "accepted"}


def test_a_verdict_must_be_a_boolean(project):
    with pytest.raises(TermloopError, match="not 'no'"):
        project.record({"impeller": "no"})
