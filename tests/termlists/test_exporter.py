import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import TERMS, VERDICTS, get_statuses, read_rows, write_table
from termloop import Project, TermloopError, export_questions, export_terms, import_verdicts
from termloop.candidates.contexts import Context
from termloop.corpus.document import normalize_term
from termloop.io.output_guard import write_output
from termloop.project.entries import Entry
from termloop.project.review.questions import plan_sheets
from termloop.project.verdicts.decisions import Status
from termloop.termlists.exporter import write_entries
from termloop.termlists.readers.registry import read_term_list
from termloop.termlists.writers.text import open_text

FRAGMENTS = [*"ab é𝛽=-+@'\",;|\\$<&#", "term", "verdict", "yes", "English", "_x0041_", "]]>", "deprecated", "accepted"]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=6).map("".join).map(normalize_term).filter(bool)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.xlsx", "a.tbx"])
def test_importing_an_export_restores_decisions_and_no_guesses(project, template_directory, tmp_path, name):
    project.record(VERDICTS | {"=SUM(A1)": True, "-ase": True})
    export_terms(project, tmp_path / name, "all")
    new_project = Project(shutil.copytree(template_directory, tmp_path / "new_project"))
    assert import_verdicts(new_project, tmp_path / name).not_judged > 0
    restored = {"accepted"} if name == "a.tbx" else {"accepted", "rejected"}
    expected = {term: status for term, status in get_statuses(project).items() if status in restored}
    assert get_statuses(new_project) == expected


@pytest.mark.parametrize("format", ["csv", "tsv", "jsonl", "xlsx", "tbx"])
@given(data=st.data())
def test_arbitrary_entries_round_trip_with_their_decisions(template_directory, tmp_path_factory, format, data):
    allowed_statuses = [Status.ACCEPTED, Status.PREDICTED] if format == "tbx" else list(Status)
    statuses = data.draw(st.dictionaries(TEXTS, st.sampled_from(allowed_statuses), min_size=1, max_size=6))
    related = st.lists(st.sampled_from(list(statuses)) | TEXTS, max_size=2).map(tuple)
    scores = {Status.ACCEPTED: 1.0, Status.REJECTED: 0.0}
    entries = [
        Entry(
            *(term, status, scores.get(status, 0.5), 1, 1, (term,)),
            contexts=(Context("", data.draw(TEXTS), "", data.draw(TEXTS), 1),) * data.draw(st.integers(0, 3)),
            abbreviations=data.draw(related),
            long_forms=data.draw(related),
        )
        for term, status in statuses.items()
    ]
    path = tmp_path_factory.getbasetemp() / f"a.{format}"
    project = Project(shutil.copytree(template_directory, path.with_name("formats"), dirs_exist_ok=True))
    write_entries(project, path, format, entries)
    rows, answers = read_term_list(path, "en"), {Status.ACCEPTED: True, Status.REJECTED: False}
    assert {(row.term, row.accepted) for row in rows} == {
        (term, answers.get(status)) for term, status in statuses.items()
    }
    assert not any(row.is_manual_verdict for row in rows)


@pytest.mark.parametrize(
    ("name", "format"), [("a.txt", None), ("a.tbx", None), ("a.ttl", None), ("a.jsonl", "spacy"), ("a.iob", None)]
)
def test_only_table_formats_list_non_terms(project, tmp_path, caplog, name, format):
    project.record(VERDICTS)
    path = tmp_path / name
    entry_count = export_terms(project, path, "predicted", format=format)
    expected_bytes = path.read_bytes()
    assert export_terms(project, path, "all", format=format) == entry_count
    assert entry_count < len(list(project.entries("all")))
    assert path.read_bytes() == expected_bytes
    assert "they would pass as terms" in caplog.text


def test_a_named_annotator_gets_a_dispute_with_no_suggestion(project, cli, tmp_path):
    project.record({"impeller": True}, "first")
    project.record({"impeller": False}, "second")
    cli("next", "-n", 4, "-o", "a.csv", "--annotator", "third")
    row = read_rows(tmp_path / "a.csv")[0]
    assert (row["term"], row["suggestion"]) == ("impeller", "")
    cli("next", "-n", 4, "-o", "a.csv")
    assert "impeller" not in [row["term"] for row in read_rows(tmp_path / "a.csv")]


def test_new_omits_glossary_terms_but_not_reviewed_terms(project, cli, tmp_path):
    (tmp_path / "old.txt").write_text("fuel pumps\nimpeller\n")
    (tmp_path / "review.csv").write_text("term,verdict\nimpeller,yes\ncavitation,yes\n")
    cli("import", "old.txt")
    cli("import", "review.csv")
    assert cli("export", "--new", "-o", "new.txt")[0] == 0
    assert (tmp_path / "new.txt").read_text() == "cavitation\n"


def test_guesses_in_plain_text_are_not_imported_as_verdicts(project, tmp_path):
    export_terms(project, tmp_path / "a.txt", "predicted")
    with pytest.raises(TermloopError, match="unchecked guesses"):
        import_verdicts(project, tmp_path / "a.txt")
    assert get_statuses(project) == {}


def test_a_failed_export_preserves_the_existing_file(tmp_path):
    def iter_lines():
        yield "new\n"
        raise OSError(28, "No space left on device")

    (tmp_path / "a.txt").write_text("old\n")
    with (
        pytest.raises(TermloopError, match="No space left"),
        write_output(tmp_path / "a.txt", force=True) as temporary_path,
        open_text(temporary_path) as file,
    ):
        file.writelines(iter_lines())
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.txt", "old\n")]


def test_a_review_table_is_exported_without_verdicts_and_imported_with_them(project, tmp_path):
    path = tmp_path / "review.csv"
    export_questions(project, path, 20)
    rows = read_rows(path)
    assert list(rows[0]) == ["term", "verdict", "suggestion", "forms", "context", "related"]
    assert {row["verdict"] for row in rows} == {""}
    assert {row["suggestion"] for row in rows} >= {"yes", "no"}
    assert import_verdicts(project, path).new == 0

    write_table(path, [row | {"verdict": "yes" if row["term"] in TERMS else "no"} for row in rows])
    with pytest.raises(TermloopError, match="termloop import"):
        export_questions(project, path, 20)
    assert import_verdicts(project, path).new == 20
    export_questions(project, path, 20)
    assert not {row["term"] for row in rows} & {row["term"] for row in read_rows(path)}


def test_a_correction_that_was_not_imported_is_not_overwritten(project, tmp_path):
    project.record({"fuel pump": True})
    (tmp_path / "a.csv").write_text("Term;Verdict\nfuel pump;no\n", "utf-16")
    with pytest.raises(TermloopError, match="termloop import"):
        export_terms(project, tmp_path / "a.csv")
    assert "fuel pump;no" in (tmp_path / "a.csv").read_text("utf-16")


def test_an_annotators_table_reserves_its_terms_until_it_is_imported(project, tmp_path):
    def export_next_terms(annotator):
        export_questions(project, tmp_path / "a.csv", 4, "harvest", annotator)
        return [row["term"] for row in read_rows(tmp_path / "a.csv")]

    reserved = export_next_terms("First")
    assert export_next_terms("first") == reserved
    sheet_terms = [question.term for plan in plan_sheets(project, 1, "harvest") for question in plan.questions]
    assert not set(reserved) & {*export_next_terms(None), *export_next_terms("second"), *sheet_terms}
    (tmp_path / "b.csv").write_text(f"term,verdict\n{reserved[0]},yes\n")
    import_verdicts(project, tmp_path / "b.csv", "first")
    assert project.tasks.get_reservations()["first"] == []


def test_imported_verdicts_are_attributed_to_the_annotator_column(project, cli, tmp_path):
    cli("next", "-n", 4, "-o", "a.csv", "--annotator", "Second")
    rows = [row | {"verdict": "yes"} for row in read_rows(tmp_path / "a.csv")]
    write_table(tmp_path / "a.csv", [*rows, dict.fromkeys(rows[0], "") | {"term": "rotor", "verdict": "yes"}])
    assert "verdicts of second" in cli("import", "a.csv")[2]
    assert "; 0 new" in cli("import", "a.csv", "--annotator", "second")[1]
    assert [verdict.annotator for verdict in project.verdicts.list_verdicts()] == ["second"] * 5
    write_table(tmp_path / "a.csv", [rows[0], rows[1] | {"annotator": "third"}])
    assert "several annotators (second, third)" in cli("import", "a.csv")[2]
